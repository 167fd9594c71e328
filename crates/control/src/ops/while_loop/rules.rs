//! Rules for `scf.while`.

use std::iter::once;

use foldhash::HashSet;
use foldir_arith::CmpI;
use foldir_ir::{BlockId, Body, Matched, Origin, Place, Rewrite, Value, ValueId, require};

use super::While;
use crate::If;
use crate::common::known::bool_constant;
use crate::common::structured::{block_of, is_idle, terminator_of};

/// Each value that the condition forwards, with the argument that receives it.
fn forwarded(op: While<'_>) -> impl Iterator<Item = (Value<'_>, Value<'_>)> {
    op.test().forwarded().zip(block_of(op.after()).arguments())
}

/// `condition(c) c } do { ^(%a): f(%a) }` → `… f(true)`
pub(super) fn propagate_to_body<'a>(op: While<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let mut matched = None;
    for (value, argument) in forwarded(op) {
        if value == op.test().condition() && !argument.is_unused() {
            let holds = bool_constant(rewrite, true);
            matched = rewrite.replace_uses(argument, holds);
        }
    }
    matched
}

/// `condition(x < y) x } do { ^(%a): %a < y }` → `… true`, and `false` for the opposite
pub(super) fn repeat_comparison<'a>(op: While<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let test = op.test().condition().defined_by::<CmpI>()?;
    let mut matched = None;
    for (value, argument) in forwarded(op) {
        for usage in argument.uses() {
            let (Some(again), side) = (usage.user().to::<CmpI>(), usage.position()) else {
                continue;
            };
            let holds = again.predicate() == test.predicate();
            if value == test.operand(side)
                && again.operand(1 - side) == test.operand(1 - side)
                && (holds || again.predicate() == test.predicate().inverted())
            {
                let known = bool_constant(rewrite, holds);
                matched = rewrite.replace_op(*again, [known]);
            }
        }
    }
    matched
}

/// `while (%a, %b) { condition(c) %b, %a }` → `while (%a, %b) { condition(c) %a, %b }`
pub(super) fn align_forwarded_values<'a>(op: While<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (before, after, test) = (block_of(op.before()), block_of(op.after()), op.test());
    require(before.arguments().len() == test.forwarded().len())?;
    require(!before.arguments().eq(test.forwarded()))?;
    let position = |value: Value| value.position().filter(|_| value.argument_of() == Some(before));
    let positions = test.forwarded().map(position).collect::<Option<Vec<_>>>()?;
    require(positions.iter().collect::<HashSet<_>>().len() == positions.len())?;

    let mut new = op.to_new();
    new.result_types = before.arguments().map(Value::ty).collect();
    let results = rewrite.add_all(new);
    rewrite.replace_all(positions.iter().map(|&position| results[position]))?;
    let aligned: Vec<_> = before.arguments().map(Value::id).collect();
    let operands: Vec<_> = once(test.condition().id()).chain(aligned.iter().copied()).collect();
    let (test, after, origin) = (test.id(), after.id(), op.origin());
    rewrite.edit(move |body| {
        body.set_operands(test, &operands);
        let arguments = add_arguments_for(body, after, &aligned, &origin);
        for (old, &position) in positions.iter().enumerate() {
            body.replace_uses(body.block(after).argument(old).id(), arguments[position]);
        }
        body.retain_arguments(after, |position| position >= positions.len());
    })
}

/// `while { if c { a }  condition(c) } do { b }` → `while { condition(c) } do { a b }`
pub(super) fn sink_guarded_ops<'a>(op: While<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (test, before, after) = (op.test(), block_of(op.before()), block_of(op.after()));
    let guarded = test.prev()?.to::<If>()?;
    require(guarded.condition() == test.condition() && is_idle(guarded.else_region()))?;
    let (mut captured, mut seen) = (Vec::new(), HashSet::default());
    guarded.then_region().walk(&mut |inside| {
        let from_before = inside.operands().filter(|value| value.block() == Some(before));
        captured.extend(from_before.filter(|value| seen.insert(value.id())));
    });
    // A constant must stay one for its users, and is about to be hoisted.
    require(captured.iter().all(|value| value.constant_attribute().is_none()))?;

    let last = terminator_of(guarded.then_region());
    for (lane, (value, argument)) in forwarded(op).enumerate() {
        if value.defining_op() == Some(*guarded) {
            let index = value.position()?;
            rewrite.set_operand(
                *test,
                1 + lane,
                terminator_of(guarded.else_region()).operand(index),
            )?;
            rewrite.replace_uses(argument, last.operand(index))?;
        }
    }
    rewrite.erase(last)?;
    rewrite.inline(last.block(), Place::Start(after.id()), None::<ValueId>)?;
    rewrite.erase(*guarded)?;
    let mut new = op.to_new();
    new.result_types.extend(captured.iter().map(|value| value.ty()));
    let results = rewrite.add_all(new);
    rewrite.replace_all(results)?;

    let captured: Vec<_> = captured.into_iter().map(Value::id).collect();
    let (test, after, origin) = (test.id(), after.id(), op.origin());
    rewrite.edit(move |body| {
        let arguments = add_arguments_for(body, after, &captured, &origin);
        for (&value, argument) in captured.iter().zip(arguments) {
            let region = body.block(after).region();
            let inside: Vec<_> = (body.value(value).uses())
                .filter(|usage| region.contains(usage.user().block()))
                .map(|usage| (usage.user().id(), usage.position()))
                .collect();
            inside.into_iter().for_each(|(user, index)| body.set_operand(user, index, argument));
        }
        let operands: Vec<_> = body.op(test).operands().ids().chain(captured).collect();
        body.set_operands(test, &operands);
    })
}

/// Gives `block` one more argument for each of `values`.
fn add_arguments_for(
    body: &mut Body,
    block: BlockId,
    values: &[ValueId],
    origin: &Origin,
) -> Vec<ValueId> {
    values
        .iter()
        .map(|&value| body.add_argument(block, body.value(value).ty(), origin.clone()))
        .collect()
}
