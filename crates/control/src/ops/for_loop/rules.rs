//! Rules for `scf.for`.

use std::iter::{once, successors};

use foldir_ir::{Index, Matched, Place, Rewrite, Value, require};

use super::For;
use crate::common::batch::one_or_many;
use crate::common::known::Trips;
use crate::common::structured::{block_of, is_idle, narrow_argument, terminator_of};

/// `for` that runs never or once, or only yields values from outside → its initial values, its
/// body, or those values
pub(super) fn drop_trivial_loop<'a>(op: For<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let block = block_of(op.code());
    match Trips::of(
        *op,
        [op.lower(), op.upper(), op.step()].map(Index::Dynamic),
        !op.is_unsigned(),
    )? {
        Trips::Zero => rewrite.replace_all(op.initial()),
        Trips::One => {
            let arguments: Vec<_> = once(op.lower()).chain(op.initial()).collect();
            rewrite.replace_with_block(*op, block, &arguments)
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
    let lanes = op.carried().zip(op.initial()).enumerate();
    let lanes = one_or_many(lanes.filter_map(|(lane, (carried, initial))| {
        let source = initial.precise_source()?;
        require(source.ty() != carried.ty() && op.result_at(lane).has_one_use())?;
        // In a graph region around the loop, the values of one shape may form a cycle.
        let alike = successors(Some(last.operand(lane)), |value| {
            value.cast_source().or_else(|| value.destination())
        });
        let keeps_shape = |value: Value| value == carried || value.ty() == source.ty();
        require(alike.take(op.body().value_id_bound()).any(keeps_shape))?;
        Some((lane, carried, source))
    }))?;
    let cast = op.initial().get(lanes[0].0)?.defining_op()?.def();
    let mut new = op.to_new();
    for &(lane, _, source) in &lanes {
        new.operands[op.position_of(&op.initial()) + lane] = source.id();
        new.result_types[lane] = source.ty();
    }
    rewrite.replace_with_casts(cast, new)?;
    rewrite.set_place(Place::Before(last.id()));
    for (lane, carried, source) in lanes {
        let yielded = rewrite.cast(cast, last.operand(lane), source.ty());
        rewrite.set_operand(last, lane, yielded)?;
        narrow_argument(rewrite, cast, carried, source.ty())?;
    }
    Some(())
}
