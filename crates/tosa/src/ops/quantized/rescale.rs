//! Scaling.

use foldir_ir::{
    Axes, Axiswise, Bool, DYNAMIC, Eval, Evaluated, Op, Type, Value, Verified, Version, ensure,
    one, op,
};
use foldir_numeric::{Fault, Int};

use super::require_signed;
use crate::common::axes::{along, elementwise};
use crate::common::checks::{verifies_constants, verify_result};
use crate::common::extent::{common_extent, extent};
use crate::common::inference::shaped_like_input;
use crate::common::zero_point::{constant_zero_point, zero_point_bits};
use crate::constraints::{
    FORMAT, I8_LIKE, I8_LIST, I16_OR_I32_LIST, INT_LIKE, SCALAR_INT_OR_FLOAT, TENSOR,
};
use crate::types::stored_element;
use crate::{RoundingMode, TOSA};

op! {
    /// Moves integers from one scale and zero point to another, and saturates them.
    Rescale = "tosa.rescale" in TOSA {
        operands: (
            input: TENSOR,
            multiplier: I16_OR_I32_LIST,
            shift: I8_LIST,
            input_zp: SCALAR_INT_OR_FLOAT,
            output_zp: SCALAR_INT_OR_FLOAT,
        ),
        attributes: (
            scale32: Bool,
            rounding_mode: RoundingMode,
            per_channel: Bool,
            input_unsigned: Bool,
            output_unsigned: Bool,
        ),
        results: (output: TENSOR),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [Axiswise: rescale_axes],
        verify: verify_rescale,
        infer: shaped_like_input,
        evaluate: evaluate_rescale,
    }
}

op! {
    /// `value * multiplier / 2^shift`, rounded: the step of `tosa.rescale` that scales.
    ApplyScale = "tosa.apply_scale" in TOSA {
        operands: (value: INT_LIKE, multiplier: INT_LIKE, shift: I8_LIKE),
        attributes: (rounding_mode: RoundingMode),
        results: (output: INT_LIKE),
        traits: PURE,
        format: FORMAT,
        verify: verify_apply_scale,
        evaluate: evaluate_apply_scale,
    }
}

/// Multipliers that differ by channel belong to the last axis, which must stay last.
fn rescale_axes(op: Rescale) -> Option<Axiswise> {
    if !op.per_channel() {
        return elementwise::<1>(*op);
    }
    let channels = op.input().ty().rank()?.checked_sub(1)?;
    Some(Axiswise {
        allows: |op: Op, axes| axes.0.last().copied().flatten().map(|n| n + 1) == op.ty().rank(),
        ..along(*op, 1, Axes::from_iter([channels]))?
    })
}

/// Any byte may be a zero point, and for unsigned 16-bit values so may the middle of their range.
fn is_zero_point(bits: &Int, is_unsigned: bool) -> bool {
    bits.is_zero()
        || bits.width() == 8
        || (bits.width() == 16 && is_unsigned && bits.is_signed_min())
}

fn verify_side(op: Rescale, ty: Type, zero_point: Value<'_>, is_unsigned: bool) -> Verified {
    let (element, own) = (stored_element(ty), zero_point.ty().element());
    ensure!(element.is_int(), "works on integers, not on {element}");
    ensure!(
        own.is_int() && own.width() == element.width(),
        "has a zero point of {own} for elements of {element}"
    );
    ensure!(
        !verifies_constants(*op)
            || constant_zero_point(zero_point).is_none_or(|bits| is_zero_point(&bits, is_unsigned)),
        "needs a zero point of 0 for elements of {element}, or 32768 if they are unsigned i16"
    );
    Ok(())
}

fn verify_rescale(op: Rescale) -> Verified {
    verify_side(op, op.input().ty(), op.input_zp(), op.input_unsigned())?;
    verify_side(op, op.ty(), op.output_zp(), op.output_unsigned())?;
    let (scale32, multiplier) = (op.scale32(), op.multiplier().ty().element());
    ensure!(
        scale32 == (multiplier == Type::I32),
        "cannot have multipliers of {multiplier} when scale32 is {scale32}"
    );
    let lists = [op.multiplier().ty(), op.shift().ty()];
    if op.version() >= Version::Llvm24 {
        verify_result(op.ty(), op.input().ty().shape())?;
    } else {
        let are_ranked = lists.iter().all(|list| list.is_ranked_tensor());
        ensure!(are_ranked, "needs a ranked multiplier and shift in {}", op.version());
    }
    let channels = match (op.input().ty().shape(), op.per_channel()) {
        (None, _) => return Ok(()),
        (Some([]), true) => return Err("is per channel, but its input has no axis".into()),
        (Some(&[.., channels]), true) => channels,
        (Some(_), false) => 1,
    };
    for list in lists {
        ensure!(
            [channels, DYNAMIC].contains(&extent(list, 0)),
            "needs one multiplier and shift, or one per channel if per_channel is set, not {list}"
        );
    }
    Ok(())
}

fn evaluate_rescale(op: Rescale, eval: &mut Eval) -> Evaluated {
    let [input, multiplier, shift, input_zp, output_zp] = eval.operands();
    let kernel = foldir_numeric::Rescale {
        input_zero_point: zero_point_bits(input_zp)?,
        output_zero_point: zero_point_bits(output_zp)?,
        input_unsigned: op.input_unsigned(),
        output_unsigned: op.output_unsigned(),
        scale32: op.scale32(),
        double_round: op.rounding_mode() == RoundingMode::Double,
    };
    let (from, to) = (kernel.input_zero_point.width(), kernel.output_zero_point.width());
    let channels = if op.per_channel() { input.shape().last().copied() } else { Some(1) };
    let errors = [
        (
            !is_zero_point(&kernel.input_zero_point, kernel.input_unsigned)
                || !is_zero_point(&kernel.output_zero_point, kernel.output_unsigned),
            "a zero point is not allowed for its type",
        ),
        (kernel.scale32 && from > 32, "a 32-bit multiplier cannot scale more than 32 bits"),
        (kernel.double_round && !kernel.scale32, "double rounding needs a 32-bit multiplier"),
        (kernel.input_unsigned && kernel.output_unsigned, "only one side can be unsigned"),
        (
            (kernel.input_unsigned || kernel.output_unsigned) && from.max(to) >= 32,
            "unsigned values can be rescaled only between types of up to 16 bits",
        ),
        (
            [multiplier.len(), shift.len()].map(Some) != [channels; 2],
            "there must be one multiplier and shift for each channel",
        ),
    ];
    match errors.into_iter().find(|&(holds, _)| holds) {
        Some((_, cause)) => Err(Fault::undefined(cause)),
        None => one(kernel.apply(input, multiplier, shift, eval.context())),
    }
}

fn verify_apply_scale(op: ApplyScale) -> Verified {
    let (result, mut shaped) = (op.ty(), op.operands().types().filter(|ty| ty.is_shaped()));
    ensure!(
        result.is_shaped() == shaped.clone().next().is_some(),
        "must give a scalar exactly when all of its operands are scalars"
    );
    for axis in 0..result.rank().unwrap_or(0) {
        let extents: Vec<_> = shaped.clone().chain([result]).map(|ty| extent(ty, axis)).collect();
        common_extent("extent", &extents)?;
    }
    let is_alike = |ty: Type| match ty.is_vector() {
        true => ty.with_element(result.element()) == result,
        false => result.is_tensor() && ty.rank() == result.rank(),
    };
    ensure!(shaped.all(is_alike), "needs its shaped operands to be shaped like {result}");
    Ok(())
}

fn evaluate_apply_scale(op: ApplyScale, eval: &mut Eval) -> Evaluated {
    require_signed(*op)?;
    let [value, multiplier, shift] = eval.operands();
    let double_round = op.rounding_mode() == RoundingMode::Double;
    one(value.apply_scale(multiplier, shift, double_round, eval.element(op.ty())?, eval.context()))
}
