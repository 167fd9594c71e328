//! Rules for `cf.switch`.

use std::iter::once;

use foldhash::HashSet;
use foldir_ir::{Matched, Op, Rewrite, require};
use foldir_numeric::Int;

use super::{Switch, values_attribute};
use crate::common::edge::{Edge, Shortcuts, only_predecessor, replace_branch, rewire};

type Case<'a> = (Int, Edge<'a>);

/// The cases, but for those that an earlier one with the same value hides.
fn cases(op: Switch<'_>) -> Vec<Case<'_>> {
    let mut seen = HashSet::default();
    let all = op.values().into_iter().zip(Edge::all_of(*op).skip(1));
    all.filter(|(value, _)| seen.insert(value.clone())).collect()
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
    let mut shortcuts = Shortcuts::default();
    let edges = once(&mut default).chain(cases.iter_mut().map(|(_, edge)| edge));
    require(edges.fold(false, |any, edge| shortcuts.shorten(edge, rewrite) | any))?;
    replace_cases(op, default, cases, rewrite)
}

/// `switch x [1: ^a, …]  ^a: switch x [1: ^b, …]` → `…  ^a: br ^b`; and after the default, the
/// earlier switch's cases cannot occur.
pub(super) fn repeat_switch(op: Switch, rewrite: &mut Rewrite) -> Matched {
    let earlier = only_predecessor(op.block())?.to::<Switch>()?;
    require(earlier.flag() == op.flag() && *earlier != *op)?;
    if earlier.successor(0) == op.block() {
        let excluded: HashSet<Int> = earlier.values().into_iter().collect();
        return drop_cases(op, rewrite, |(value, _)| excluded.contains(value));
    }
    // All cases are done at once, so that they are gone through once.
    for (value, target) in earlier.values().iter().zip(earlier.successors().skip(1)) {
        if let Some(later) = target.last_op().and_then(Op::to::<Switch>)
            && later.flag() == op.flag()
            && *later != *earlier
            && only_predecessor(target).is_some()
        {
            let taken = Edge::of(*later, later.successor_for(value));
            replace_branch(rewrite, *later, taken.into_branch())?;
        }
    }
    Some(())
}
