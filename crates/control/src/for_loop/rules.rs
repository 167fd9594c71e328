//! Rules for `scf.for`.

use std::iter::{once, successors};

use foldir_ir::{Matched, Place, Rewrite, Value, require};
use foldir_tensor::{Cast, Insert, InsertSlice, cast_to, precise_source, replace_with_cast};

use super::For;
use crate::known::{Bound, Trips};
use crate::structured::{block_of, is_idle, narrow_argument, replace_with_block, terminator_of};

/// `for` that runs never or once, or only yields values from outside → its initial values, its
/// body, or those values
pub(super) fn drop_trivial_loop<'a>(op: For<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let block = block_of(op.code());
    match Trips::of([op.lower(), op.upper(), op.step()].map(Bound::Dynamic), !op.is_unsigned())? {
        Trips::Zero => rewrite.replace_all(op.initial()),
        Trips::One => {
            let arguments: Vec<_> = once(op.lower()).chain(op.initial()).collect();
            replace_with_block(rewrite, *op, block, &arguments)
        }
        Trips::Many => {
            let yielded = terminator_of(op.code()).operands();
            require(
                is_idle(op.code()) && yielded.clone().all(|value| value.block() != Some(block)),
            )?;
            rewrite.replace_all(yielded)
        }
    }
}

/// `for … iter_args(%a = cast(x))`, where each trip keeps the shape → `cast(for … iter_args(%a = x))`
pub(super) fn carry_uncast_tensor<'a>(op: For<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let last = terminator_of(op.code());
    let (lane, carried, source) = op.carried().enumerate().find_map(|(lane, carried)| {
        let source = precise_source(op.initial().get(lane)?)?;
        require(source.ty() != carried.ty() && op.result_at(lane).has_one_use())?;
        let mut alike = successors(Some(last.operand(lane)), |&value| same_shape_operand(value));
        alike
            .any(|value| value == carried || value.ty() == source.ty())
            .then_some((lane, carried, source))
    })?;
    let mut new = op.to_new();
    new.operands[op.position_of(&op.initial()) + lane] = source.id();
    new.result_types[lane] = source.ty();
    replace_with_cast(rewrite, new)?;
    rewrite.set_place(Place::Before(last.id()));
    let yielded = cast_to(rewrite, last.operand(lane), source.ty());
    rewrite.set_operand(last, lane, yielded)?;
    narrow_argument(rewrite, carried, source.ty())
}

/// An operand of the op that gives `value`, if it has the same shape at run time.
fn same_shape_operand(value: Value<'_>) -> Option<Value<'_>> {
    (value.defined_by().map(Cast::source))
        .or_else(|| value.defined_by().map(Insert::dest))
        .or_else(|| value.defined_by().map(InsertSlice::dest))
}
