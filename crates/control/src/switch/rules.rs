//! Rules for `cf.switch`.

use foldhash::HashSet;
use foldir_ir::{Matched, Rewrite, require};
use foldir_numeric::Int;

use super::{Switch, values_attribute};
use crate::branch::edge::{Edge, only_predecessor, rewire};

type Case<'a> = (Int, Edge<'a>);

/// The cases, but for those that an earlier one with the same value hides.
fn cases(op: Switch<'_>) -> Vec<Case<'_>> {
    let mut seen = HashSet::default();
    let visible = op.values().into_iter().zip(1..).filter(|(value, _)| seen.insert(value.clone()));
    visible.map(|(value, index)| (value, Edge::of(*op, index))).collect()
}

fn replace_cases(op: Switch, default: Edge, cases: Vec<Case>, rewrite: &mut Rewrite) -> Matched {
    let (values, edges): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let values = values_attribute(op.flag().ty(), values);
    let values = values.as_ref().and_then(|values| values.as_elements());
    let sizes: Vec<i64> = edges.iter().map(|edge| edge.values.len() as i64).collect();
    let passed = edges.iter().flat_map(|edge| edge.values.iter().copied());
    let mut new = Switch::new(op.flag(), default.values, passed, values, &sizes);
    new.add_successor(default.target.id());
    edges.iter().for_each(|edge| new.add_successor(edge.target.id()));
    rewire(rewrite, new)
}

fn drop_cases<'a>(
    op: Switch<'a>,
    rewrite: &mut Rewrite,
    is_needless: impl Fn(&Case<'a>) -> bool,
) -> Matched {
    let mut cases = cases(op);
    require(cases.iter().any(&is_needless))?;
    cases.retain(|case| !is_needless(case));
    replace_cases(op, Edge::of(*op, 0), cases, rewrite)
}

/// `switch x [default: ^a]` → `br ^a`
pub(super) fn take_only_edge(op: Switch, rewrite: &mut Rewrite) -> Matched {
    require(op.successors().len() == 1)?;
    Edge::of(*op, 0).take(rewrite)
}

/// `switch x [default: ^a, 1: ^a, …]` → `switch x [default: ^a, …]`
pub(super) fn drop_cases_like_default(op: Switch, rewrite: &mut Rewrite) -> Matched {
    let default = Edge::of(*op, 0);
    drop_cases(op, rewrite, |(_, edge)| *edge == default)
}

/// `switch 1 [1: ^a, …]` → `br ^a`
pub(super) fn take_constant_case(op: Switch, rewrite: &mut Rewrite) -> Matched {
    Edge::of(*op, op.successor_for(&op.flag().splat_bits()?)).take(rewrite)
}

/// `switch x [1: ^a, …]  ^a: br ^b` → `switch x [1: ^b, …]`
pub(super) fn skip_forwarding_cases(op: Switch, rewrite: &mut Rewrite) -> Matched {
    let (mut default, mut cases) = (Edge::of(*op, 0), cases(op));
    require(cases.iter_mut().fold(default.shorten(), |any, (_, edge)| edge.shorten() | any))?;
    replace_cases(op, default, cases, rewrite)
}

/// `switch x [1: ^a, …]  ^a: switch x [1: ^b, …]` → `…  ^a: br ^b`; and after the default, the
/// earlier switch's cases cannot occur.
pub(super) fn repeat_switch(op: Switch, rewrite: &mut Rewrite) -> Matched {
    let earlier = only_predecessor(op.block())?.to::<Switch>()?;
    require(earlier.flag() == op.flag() && *earlier != *op)?;
    let values = earlier.values();
    if let Some(case) = earlier.successors().skip(1).position(|target| target == op.block()) {
        return Edge::of(*op, op.successor_for(&values[case])).take(rewrite);
    }
    let excluded: HashSet<Int> = values.into_iter().collect();
    drop_cases(op, rewrite, |(value, _)| excluded.contains(value))
}
