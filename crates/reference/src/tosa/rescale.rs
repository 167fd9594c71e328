//! Scaling by a fixed-point number.

use num_bigint::BigInt;
use num_traits::Signed;

use super::kind::Kind;
use crate::step::Step;
use crate::{Latitude, Outcome, Scalar, Value, require};

/// The specification's `apply_scale_32` and, without `is_32`, its `apply_scale_16`.
pub(super) fn scale(
    value: BigInt,
    multiplier: &Scalar,
    shift: &Scalar,
    is_32: bool,
    mode: &str,
) -> Outcome<Scalar> {
    let (multiplier, shift) = (multiplier.to_i64()?, shift.to_i64()?);
    require(multiplier >= 0 && (2..=62).contains(&shift), "the scale is out of range")?;
    let half = BigInt::from(1) << (shift - 1);
    require(!is_32 || (-&half <= value && value < half), "a value is too large for its shift")?;
    let nudge = match mode {
        "DOUBLE_ROUND" if shift > 31 && value.is_negative() => -(1 << 30),
        "DOUBLE_ROUND" if shift > 31 => 1 << 30,
        _ => 0,
    };
    let result = Kind::I32.fitting((value * multiplier + half + nudge) >> shift)?;
    Ok(if mode == "INEXACT_ROUND" { result.allowing(Latitude::Within(1.0)) } else { result })
}

pub(super) fn rescale(step: &Step<'_>) -> Outcome<Value> {
    let [input, multipliers, shifts, input_zp, output_zp] = step.operands()?;
    let (is_32, mode) = (step.is_set("scale32"), step.case("rounding_mode")?);
    let from = Kind::of_operand(step, 0)?.unsigned_if(step.is_set("input_unsigned"));
    let to = Kind::of(step.op.ty())?.unsigned_if(step.is_set("output_unsigned"));
    let (input_zp, output_zp) = (zero_point(from, input_zp)?, zero_point(to, output_zp)?);
    require(!(is_32 && from.is_int(48)), "48-bit values take a 16-bit scale")?;
    require(is_32 || mode != "DOUBLE_ROUND", "only a 32-bit scale rounds twice")?;
    let is_narrow = from.element.width() < 32 && to.element.width() < 32;
    let unsigned_sides = u8::from(from.is_unsigned) + u8::from(to.is_unsigned);
    require(unsigned_sides <= is_narrow.into(), "these types cannot be unsigned")?;

    let per_channel = step.is_set("per_channel");
    let channels = if per_channel { input.shape().last().copied() } else { Some(1) };
    let has_all = |list: &Value| channels.is_some_and(|channels| list.shape() == [channels]);
    require(has_all(multipliers) && has_all(shifts), "each channel needs one scale")?;
    step.tabulate(input.shape(), |at| {
        let (x, channel) = (input.at(at)?, if per_channel { &at[at.len() - 1..] } else { &[0] });
        let (multiplier, shift) = (multipliers.at(channel)?, shifts.at(channel)?);
        Scalar::derive(to.element, &[x], || {
            let scaled = scale(from.int(x) - &input_zp, multiplier, shift, is_32, mode)?;
            let moved = Kind::I32.fitting(scaled.signed() + &output_zp)?;
            Ok(to.clipped(moved.signed()).allowing(scaled.latitude()))
        })
    })
}

/// Unsigned 16-bit values may also have their midpoint as a zero point.
fn zero_point(kind: Kind, operand: &Value) -> Outcome<BigInt> {
    let value = kind.int(operand.only()?.decisive()?);
    if !(kind.is_int(16) && value == BigInt::from(32768)) {
        kind.zero_point(operand)?;
    }
    Ok(value)
}
