//! Rules for `scf.if`.

use std::iter::successors;

use foldhash::{HashMap, HashSet};
use foldir_arith::Select;
use foldir_ir::{Body, Matched, Op, Place, Region, RegionId, Rewrite, Value, ValueId, require};

use super::If;
use crate::common::batch::{LONG_RUN, one_or_many};
use crate::common::known::{assume_condition, bool_constant, negated, truth};
use crate::common::structured::{block_of, is_idle, terminator_of};

/// `if not(c) { a } else { b }` → `if c { b } else { a }`
pub(super) fn swap_negated_branches(op: If, rewrite: &mut Rewrite) -> Matched {
    let (condition, first) = (negated(op.condition())?, op.else_region().entry()?.id());
    let (second, [then_region, else_region]) =
        (block_of(op.then_region()).id(), [0, 1].map(|index| op.region(index).id()));
    rewrite.set_operand(*op, 0, condition)?;
    rewrite.edit(move |body| {
        body.place_block(first, then_region, None);
        body.place_block(second, else_region, None);
    })
}

/// `if c { a } else { b }  if c { x } else { y }` → `if c { a x } else { b y }`
pub(super) fn merge_adjacent_ifs<'a>(op: If<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let first = op.prev()?.to::<If>()?;
    // Each `if`, with its regions for when the first one's condition holds and when it does not.
    let aligned = |next: Op<'a>| {
        let (ours, theirs) = (next.to::<If>()?.condition(), first.condition());
        let is_opposite = negated(ours) == Some(theirs) || negated(theirs) == Some(ours);
        require(ours == theirs || is_opposite)?;
        Some((next, [0, 1].map(|side| next.region(side ^ usize::from(is_opposite)))))
    };
    let following = successors(Some(*op), |op| op.next()).filter(|op| !op.is_dead());
    let later = one_or_many(following.map_while(aligned))?;
    let run: Vec<_> = aligned(*first).into_iter().chain(later).collect();
    let sides = [0, 1].map(|side| run.iter().map(move |&(op, regions)| (op, regions[side])));
    for side in sides.clone() {
        pass_results_along(side, rewrite)?;
    }

    let types = run.iter().flat_map(|(op, _)| op.results()).map(Value::ty);
    let mut merged = If::new(first.condition(), types);
    merged.origin = run.last()?.0.origin();
    let old: Vec<_> = run.iter().map(|(op, _)| op.id()).collect();
    let sides = sides.map(|side| side.map(|(_, region)| region.id()).collect::<Vec<_>>());
    rewrite.edit(move |body| {
        for regions in sides {
            merged.add_region(join_regions(body, &regions));
        }
        let merged = body.insert(Place::Before(old[1]), merged);
        let results: Vec<_> = body.op(merged).results().map(Value::id).collect();
        let mut results = results.into_iter();
        for op in old {
            let count = body.op(op).results().len();
            body.replace(op, results.by_ref().take(count));
        }
    })
}

/// For ops with one region each that will run in a row: makes the later regions use what the
/// earlier ones yield, in place of their ops' results.
fn pass_results_along<'a>(
    side: impl Iterator<Item = (Op<'a>, Region<'a>)> + Clone,
    rewrite: &mut Rewrite<'a>,
) -> Matched {
    let regions: HashSet<RegionId> = side.clone().map(|(_, region)| region.id()).collect();
    let is_inside = |user: Op| {
        let mut around = successors(Some(user), |op| op.parent());
        around.any(|op| regions.contains(&op.block().region().id()))
    };
    let mut passed = HashMap::<ValueId, Value>::default();
    for (op, region) in side {
        let yielded = region.terminator().into_iter().flat_map(Op::operands);
        for (result, value) in op.results().zip(yielded) {
            let value = passed.get(&value.id()).copied().unwrap_or(value);
            passed.insert(result.id(), value);
            for inside in result.uses().filter(|usage| is_inside(usage.user())) {
                rewrite.set_operand(inside.user(), inside.position(), value)?;
            }
        }
    }
    Some(())
}

/// Moves the ops of all `regions` into one of them, which then yields the values of all.
fn join_regions(body: &mut Body, regions: &[RegionId]) -> RegionId {
    let ends: Vec<_> = regions.iter().filter_map(|&id| body.region(id).terminator()).collect();
    let Some(joined) = ends.first().map(|end| end.block().region().id()) else { return regions[0] };
    let yielded: Vec<_> = ends.iter().flat_map(|end| end.operands().ids()).collect();
    let ends: Vec<_> = ends.into_iter().map(Op::id).collect();
    for &[earlier, later] in ends.array_windows() {
        body.inline_block(body.op(later).block().id(), Place::After(earlier));
        body.erase(earlier);
    }
    body.set_operands(ends[ends.len() - 1], &yielded);
    joined
}

/// `if a { if b { x } }` → `if select(a, b, false) { x }`
///
/// Unlike `andi`, the select hides a `b` that is poison only where `a` is false.
pub(super) fn merge_nested_ifs<'a>(op: If<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let last = terminator_of(op.then_region());
    let inner = last.prev().filter(|inner| inner.prev().is_none())?.to::<If>()?;
    require(is_idle(op.else_region()) && is_idle(inner.else_region()))?;
    let outer = op.condition();
    let both = if inner.condition() == outer {
        outer
    } else {
        let never = bool_constant(rewrite, false);
        rewrite.add(Select::new(outer, inner.condition(), never, outer.ty()))
    };
    for (index, (result, yes, no)) in outcomes(op).enumerate() {
        if yes.defining_op() == Some(*inner) {
            let (_, inner_yes, inner_no) = outcome(inner, yes.position()?);
            require(inner_no == no)?;
            rewrite.set_operand(last, index, inner_yes)?;
        } else {
            let selected = rewrite.add(Select::new(outer, yes, no, yes.ty()));
            rewrite.replace_uses(result, selected)?;
        }
    }
    rewrite.set_operand(*op, 0, both)?;
    rewrite.replace_with_block(*inner, block_of(inner.then_region()), &[])
}

/// The result at `index`, with what the two regions yield for it.
fn outcome(op: If<'_>, index: usize) -> (Value<'_>, Value<'_>, Value<'_>) {
    let [yes, no] = [0, 1].map(|side| terminator_of(op.region(side)).operand(index));
    (op.result_at(index), yes, no)
}

fn outcomes(op: If<'_>) -> impl Iterator<Item = (Value<'_>, Value<'_>, Value<'_>)> {
    (0..op.outputs().len()).map(move |index| outcome(op, index))
}

/// `if c { f(c) } else { g(c) }` → `if c { f(true) } else { g(false) }`
pub(super) fn propagate_to_regions<'a>(op: If<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let condition = op.condition();
    require(!condition.has_one_use() && truth(condition).is_none())?;
    let users_in = |region: Region<'a>| {
        let mut users = Vec::new();
        region.walk(&mut |inside| {
            users.extend(inside.operands().any(|value| value == condition).then_some(inside));
        });
        users
    };
    let mut branches = [(users_in(op.then_region()), true), (users_in(op.else_region()), false)];
    require(branches.iter().any(|(users, _)| !users.is_empty()))?;
    // MLIR makes the constant for the latest use first. As text is read, that is in the `else`.
    let side_of = |user: Op| op.regions().position(|own| own.contains(user.block()));
    branches.rotate_left(condition.users().take(LONG_RUN).find_map(side_of).unwrap_or(1));
    for (users, holds) in branches {
        assume_condition(rewrite, users, condition, holds);
    }
    Some(())
}

/// `if c { yield x } else { yield y }`, for `x` and `y` from outside → `select(c, x, y)`
pub(super) fn select_outer_values<'a>(op: If<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let is_outer =
        |value: Value| value.block().is_none_or(|block| block.region().parent() != Some(*op));
    let mut matched = None;
    for (result, yes, no) in outcomes(op) {
        if !result.is_unused() && is_outer(yes) && is_outer(no) {
            let select = Select::new(op.condition(), yes, no, yes.ty());
            let selected = if yes == no { yes } else { rewrite.add(select) };
            matched = rewrite.replace_uses(result, selected);
        }
    }
    matched
}

/// `if c { a } else { }` → `if c { a }`
pub(super) fn drop_empty_else(op: If, rewrite: &mut Rewrite) -> Matched {
    let region = op.else_region();
    require(op.outputs().len() == 0 && !region.is_empty() && is_idle(region))?;
    let (id, region) = (op.id(), region.id());
    rewrite.edit(move |body| {
        body.clear_region(region);
        body.touch(id);
    })
}

/// `if true { a } else { b }` → `a`
pub(super) fn inline_taken_branch(_: If, rewrite: &mut Rewrite) -> Matched {
    rewrite.inline_choice(None)
}
