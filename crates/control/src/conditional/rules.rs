//! Rules for `scf.if`.

use foldir_arith::Select;
use foldir_ir::{Body, Matched, Op, Place, RegionId, Rewrite, Value, require};

use super::If;
use crate::known::{assume_condition, bool_constant, negated, truth};
use crate::structured::{block_of, is_idle, replace_with_block, terminator_of};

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
    let (ours, theirs) = (op.condition(), first.condition());
    let is_opposite = negated(ours) == Some(theirs) || negated(theirs) == Some(ours);
    require(ours == theirs || is_opposite)?;
    let pairs =
        [0, 1].map(|index| (first.region(index), op.region(index ^ usize::from(is_opposite))));
    for (earlier, later) in pairs {
        let yielded = earlier.terminator().into_iter().flat_map(Op::operands);
        for (result, value) in first.outputs().zip(yielded) {
            for inside in result.uses().filter(|usage| later.contains(usage.user().block())) {
                rewrite.set_operand(inside.user(), inside.position(), value)?;
            }
        }
    }
    let mut merged = If::new(theirs, first.outputs().chain(op.outputs()).map(Value::ty));
    merged.origin = op.origin();
    let (old, pairs) = ([first.id(), op.id()], pairs.map(|(a, b)| (a.id(), b.id())));
    rewrite.edit(move |body| {
        for (earlier, later) in pairs {
            append_region(body, earlier, later);
            merged.add_region(earlier);
        }
        let merged = body.insert(Place::Before(old[1]), merged);
        let results: Vec<_> = body.op(merged).results().map(Value::id).collect();
        let (of_first, of_second) = results.split_at(body.op(old[0]).results().len());
        body.replace(old[0], of_first.iter().copied());
        body.replace(old[1], of_second.iter().copied());
    })
}

/// Moves the ops of `later` to the end of `earlier`, which then yields the values of both.
fn append_region(body: &mut Body, earlier: RegionId, later: RegionId) {
    let [Some(first), Some(second)] = [earlier, later].map(|id| body.region(id).terminator())
    else {
        return body.move_blocks(later, earlier, None);
    };
    let yielded: Vec<_> = first.operands().ids().chain(second.operands().ids()).collect();
    let (block, first, second) = (second.block().id(), first.id(), second.id());
    body.inline_block(block, Place::After(first));
    body.set_operands(second, &yielded);
    body.erase(first);
}

/// `if a { if b { x } }` → `if select(a, b, false) { x }`
///
/// Unlike `andi`, the select hides a `b` that is poison only where `a` is false.
pub(super) fn merge_nested_ifs<'a>(op: If<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let last = terminator_of(op.then_region());
    let inner = last.prev().filter(|inner| inner.prev().is_none())?.to::<If>()?;
    require(is_idle(op.else_region()) && is_idle(inner.else_region()))?;
    let (outer, never) = (op.condition(), bool_constant(rewrite, false));
    let both = rewrite.add(Select::new(outer, inner.condition(), never, outer.ty()));
    for (index, (result, yes, no)) in outcomes(op).enumerate() {
        if yes.defining_op() == Some(*inner) {
            let (_, inner_yes, inner_no) = outcomes(inner).find(|outcome| outcome.0 == yes)?;
            require(inner_no == no)?;
            rewrite.set_operand(last, index, inner_yes)?;
        } else {
            let selected = rewrite.add(Select::new(outer, yes, no, yes.ty()));
            rewrite.replace_uses(result, selected)?;
        }
    }
    rewrite.set_operand(*op, 0, both)?;
    replace_with_block(rewrite, *inner, block_of(inner.then_region()), &[])
}

/// Each result, with what the two regions yield for it.
fn outcomes(op: If<'_>) -> impl Iterator<Item = (Value<'_>, Value<'_>, Value<'_>)> {
    let yielded = move |region, index| terminator_of(op.region(region)).operand(index);
    op.outputs()
        .enumerate()
        .map(move |(index, result)| (result, yielded(0, index), yielded(1, index)))
}

/// `if c { f(c) } else { g(c) }` → `if c { f(true) } else { g(false) }`
pub(super) fn propagate_to_regions<'a>(op: If<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(!op.condition().has_one_use() && truth(op.condition()).is_none())?;
    let mut branches =
        [(op.then_region(), true), (op.else_region(), false)].map(|(region, holds)| {
            let mut users = Vec::new();
            region.walk(&mut |inside| {
                users.extend(
                    inside.operands().any(|value| value == op.condition()).then_some(inside),
                );
            });
            (users, holds)
        });
    require(branches.iter().any(|(users, _)| !users.is_empty()))?;
    // MLIR makes the constant for the latest use first.
    if branches.iter().all(|(users, _)| !users.is_empty()) {
        let latest = op
            .condition()
            .users()
            .find_map(|user| op.regions().position(|own| own.contains(user.block())));
        branches.rotate_left(latest?);
    }
    for (users, holds) in branches {
        assume_condition(rewrite, users, op.condition(), holds);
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
pub(super) fn inline_taken_branch<'a>(op: If<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    match op.region((!truth(op.condition())?).into()).entry() {
        Some(taken) => replace_with_block(rewrite, *op, taken, &[]),
        None => rewrite.erase(*op),
    }
}
