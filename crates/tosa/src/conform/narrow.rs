//! Replaces f64 by f32, and i64 by i32.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldir_ir::{Attribute, Body, Diagnostic, Op, OpId, Traits, Value};
use foldir_numeric::{Context, Element, Int, Tensor};
use foldir_passes::Narrowing;

use super::Losses;
use crate::{
    Add, ArithmeticRightShift, Clamp, Clz, Comparison, Extremum, LogicalLeftShift,
    LogicalRightShift, Pad, Reshape, Select, Tile, Transpose,
};

/// Narrows all numbers of 64 bits in `body` and those nested in it, in signatures too.
///
/// The least and the greatest number stand for "below all" and "above all" in a mask or a bound,
/// and become those of the narrow type there.
///
/// # Errors
/// If another constant does not fit, or an op's meaning depends on the width. `body` is then invalid.
pub fn narrow(body: &mut Body, losses: &mut Losses) -> Result<(), Diagnostic> {
    body.nested_mut().try_for_each(|nested| narrow(nested, losses))?;
    for narrowing in [Narrowing::FLOATS, Narrowing::INTEGERS] {
        let (mut ops, mut attributes) = (Vec::new(), Vec::new());
        body.walk(|op| ops.push(op.id()));
        for op in ops.iter().map(|&op| body.op(op)) {
            let values = || op.operands().chain(op.results());
            let works = !op.has(Traits::CONSTANT | Traits::TERMINATOR);
            if works && values().any(|value| narrowing.applies_to(value)) {
                match narrowing.from.is_float() {
                    true => losses.float_ops += 1,
                    false => losses.integer_ops += check_width(op).map(|()| 1)?,
                }
            }
            attributes.extend(narrow_attributes(op, narrowing, losses)?);
        }
        attributes.into_iter().for_each(|(op, slot, new)| body.set_slot(op, slot, Some(new)));
        narrowing.retype_all(body);
    }
    Ok(())
}

/// Refuses an op that gives another result in 32 bits even where all values fit in them.
fn check_width(op: Op<'_>) -> Result<(), Diagnostic> {
    let all = |value: Value, holds: fn(i64) -> bool| {
        value.constant().is_some_and(|own| own.iter().all(|bits| bits.to_i64().is_some_and(holds)))
    };
    let is_shift = op.is::<LogicalLeftShift>() || op.is::<ArithmeticRightShift>();
    if op.is::<Clz>() || op.is::<LogicalRightShift>() {
        return Err(op.error("depends on the width of i64, so it cannot work on i32"));
    }
    if is_shift && !all(op.operand(1), |places| places < 32) {
        return Err(op.error("may shift by 32 or more, so it cannot work on i32"));
    }
    Ok(())
}

fn narrow_attributes(
    op: Op<'_>,
    narrowing: Narrowing,
    losses: &mut Losses,
) -> Result<Vec<(OpId, usize, Attribute)>, Diagnostic> {
    let mut narrowed = Vec::new();
    for (slot, old) in op.slots().iter().enumerate() {
        // Other lone integers are not data, but parameters such as an axis.
        let is_parameter = |old: &Attribute| {
            matches!(old, Attribute::Int(..)) && !op.is::<Clamp>() && !op.has(Traits::CONSTANT)
        };
        let Some(old) = old.as_ref().filter(|old| !is_parameter(old)) else { continue };
        let is_mask = op.has(Traits::CONSTANT)
            && narrowing.applies_to(op.result_at(0))
            && only_masks(op.result_at(0), 0);
        let (is_clamp, is_saturated) = (op.is::<Clamp>(), AtomicBool::new(false));
        let new = narrowing.attribute(old, |bits| {
            let (is_low, is_huge) = side(narrowing.from.storage()?, bits);
            let is_end = *bits == end(narrowing.from.storage()?, is_low)?;
            // A clamp's first attribute is its lower bound.
            let is_loose = is_clamp && is_huge && is_low == (slot == 0);
            is_saturated.store(true, Relaxed);
            end(narrowing.to.storage()?, is_low).filter(|_| is_loose || (is_mask && is_end))
        });
        let Some(new) = new.map_err(|why| op.error(why))? else { continue };
        if is_saturated.into_inner() {
            losses.saturated_constants += 1;
        } else if let Some((old, new)) = old.to_tensor().zip(new.to_tensor()) {
            losses.rounded_constants += usize::from(is_rounded(&old, &new));
        }
        narrowed.push((op.id(), slot, new));
    }
    Ok(narrowed)
}

fn is_rounded(wide: &Tensor, narrow: &Tensor) -> bool {
    let widen = foldir_numeric::Cast::tosa((narrow.element(), true), (wide.element(), true));
    widen.apply(narrow, wide.element(), &Context::default()).is_ok_and(|widened| widened != *wide)
}

/// For a number that does not fit: whether it is negative, and whether it is too large.
fn side(element: Element, bits: &Int) -> (bool, bool) {
    match element {
        Element::Float(format) => (format.is_negative(bits), format.to_f64(bits).abs() > 1.0),
        _ => (bits.is_negative(), true),
    }
}

/// The least or the greatest finite number.
fn end(element: Element, is_low: bool) -> Option<Int> {
    match element {
        Element::Float(format) if is_low => format.negate(&format.largest()),
        Element::Float(format) => Some(format.largest()),
        Element::Complex(_) => None,
        Element::Int(width) => {
            Some(Int::from_i64(width, if is_low { i64::MIN } else { i64::MAX } >> (64 - width)))
        }
    }
}

/// Whether `value` is only selected, compared or padded with, or as a float added, perhaps after a
/// few ops that move it.
fn only_masks(value: Value<'_>, moves: usize) -> bool {
    const MAX_MOVES: usize = 4;
    value.users().all(|user| {
        let is_move = user.is::<Tile>() || user.is::<Reshape>() || user.is::<Transpose>();
        user.is::<Select>()
            || user.is::<Extremum>()
            || user.is::<Comparison>()
            || user.is::<Pad>()
            || (user.is::<Add>() && value.ty().element().is_float())
            || (moves < MAX_MOVES && is_move && only_masks(user.result_at(0), moves + 1))
    })
}
