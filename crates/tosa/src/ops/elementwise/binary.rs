//! Arithmetic and logic on two tensors.

use foldir_ir::{
    Axiswise, Bool, Defaulted, Eval, Evaluated, Latitude, Matched, Op, Rewrite, ScalarFunction,
    Type, Value, Verified, ensure, op, ops, require,
};
use foldir_numeric::{Fault, FloatOp, IntOp, NoWrap, Operation, Rounding};

use super::peepholes::{
    add_zero_to_sum, bounds_into_clamp, drop_neutral_integer, merge_integer_constants,
    stretch_by_broadcast,
};
use super::{broadcasting, infer_broadcast, is_never_stretched, verify_uniform};
use crate::common::axes::elementwise;
use crate::common::constants::{fold_splats, splat};
use crate::constraints::{FORMAT, I32_OR_I64_TENSOR, TENSOR};
use crate::ops::network::peepholes::offset_into_bias;
use crate::types::is_signed;
use crate::{NanPropagation, TOSA};

ops! {
    /// A function of each pair of elements, which keeps their type.
    Binary in TOSA {
        operands: (lhs: TENSOR, rhs: TENSOR),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        interfaces: [Axiswise: elementwise::<2>, Latitude = Latitude::ZeroSigns],
        verify: verify_uniform,
        infer: infer_broadcast::<2>,
        peepholes: [stretch_by_broadcast],
    }
    /// The sum. Integer overflow is undefined.
    Add = "tosa.add" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction: on_numbers(IntOp::Add, FloatOp::Add)],
        rules: [add_zero, fold_splats],
        peepholes: [add_zero_to_sum, offset_into_bias, merge_integer_constants],
    }
    /// The difference. Integer overflow is undefined.
    Sub = "tosa.sub" {
        interfaces: [ScalarFunction: on_numbers(IntOp::Sub, FloatOp::Sub)],
        rules: [subtract_zero, fold_splats],
        peepholes: [offset_into_bias, merge_integer_constants],
    }
    /// The quotient, rounded toward zero. Division by zero and overflow are undefined.
    IntDiv = "tosa.intdiv" {
        interfaces: [ScalarFunction: on_integers(IntOp::Div { signed: true, exact: false })],
        verify: verify_wide_integers,
        rules: [divide_zero_or_by_one, fold_splats],
        peepholes: [drop_neutral_integer],
    }
    /// The power. Where TOSA leaves it undefined, as for a negative base, it is C's.
    Pow = "tosa.pow" {
        interfaces: [ScalarFunction = broadcasting(FloatOp::Pow)],
        evaluate: evaluate_pow,
    }
    /// The bitwise and.
    BitwiseAnd = "tosa.bitwise_and" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction: on_integers(IntOp::And)],
        peepholes: [drop_neutral_integer, merge_integer_constants],
    }
    /// The bitwise or.
    BitwiseOr = "tosa.bitwise_or" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction: on_integers(IntOp::Or)],
        peepholes: [drop_neutral_integer, merge_integer_constants],
    }
    /// The bitwise exclusive or.
    BitwiseXor = "tosa.bitwise_xor" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction: on_integers(IntOp::Xor)],
        peepholes: [drop_neutral_integer, merge_integer_constants],
    }
    /// Whether both are true.
    LogicalAnd = "tosa.logical_and" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction: on_integers(IntOp::And)],
        verify: verify_booleans,
        peepholes: [drop_neutral_integer],
    }
    /// Whether either is true.
    LogicalOr = "tosa.logical_or" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction: on_integers(IntOp::Or)],
        verify: verify_booleans,
        peepholes: [drop_neutral_integer],
    }
    /// Whether just one is true.
    LogicalXor = "tosa.logical_xor" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction: on_integers(IntOp::Xor)],
        verify: verify_booleans,
        peepholes: [drop_neutral_integer],
    }
    /// The left shift, by less than the width.
    LogicalLeftShift = "tosa.logical_left_shift" {
        interfaces: [ScalarFunction: on_integers(IntOp::Shl(NoWrap::NONE))],
        peepholes: [drop_neutral_integer],
    }
    /// The right shift that fills with zeros, by less than the width.
    LogicalRightShift = "tosa.logical_right_shift" {
        interfaces: [ScalarFunction: on_integers(IntOp::Shr { signed: false, exact: false })],
        peepholes: [drop_neutral_integer],
    }
}

op! {
    /// The right shift that keeps the sign, by less than the width. With `round`, halves go up.
    ArithmeticRightShift = "tosa.arithmetic_right_shift" in TOSA {
        operands: (lhs: TENSOR, rhs: TENSOR),
        attributes: (round: Bool),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        interfaces: [ScalarFunction: right_shift, Axiswise: elementwise::<2>],
        verify: verify_uniform,
        infer: infer_broadcast::<2>,
        peepholes: [drop_neutral_integer, stretch_by_broadcast],
    }
}

ops! {
    /// One of each pair of elements. TOSA allows either zero; here -0 is less than +0.
    Extremum in TOSA {
        operands: (lhs: TENSOR, rhs: TENSOR),
        attributes: (nan_mode: Defaulted<NanPropagation>),
        results: (output: TENSOR),
        traits: PURE | COMMUTATIVE,
        format: FORMAT,
        interfaces: [
            ScalarFunction: extremum,
            Axiswise: elementwise::<2>,
            Latitude = Latitude::ZeroSigns,
        ],
        verify: verify_uniform,
        infer: infer_broadcast::<2>,
        peepholes: [bounds_into_clamp, merge_integer_constants, stretch_by_broadcast],
    }
    /// The greater.
    Maximum = "tosa.maximum" {}
    /// The lesser.
    Minimum = "tosa.minimum" {}
}

pub(super) fn verify_booleans(op: Op) -> Verified {
    ensure!(op.ty().element() == Type::BOOL, "needs tensors of i1, not {}", op.ty());
    Ok(())
}

fn verify_wide_integers(op: Op) -> Verified {
    ensure!((I32_OR_I64_TENSOR.accepts)(op.ty()), "needs tensors of i32 or i64, not {}", op.ty());
    Ok(())
}

/// Whichever kernel suits the elements.
#[inline]
fn by_element(op: Op, integers: IntOp, floats: Option<FloatOp>) -> Option<ScalarFunction> {
    match op.ty().element().is_float() {
        true => floats.map(broadcasting),
        false => Some(broadcasting(Operation::StrictInt(integers))),
    }
}

fn on_integers(kernel: IntOp) -> impl Fn(Op) -> Option<ScalarFunction> {
    move |op| by_element(op, kernel, None)
}

fn on_numbers(
    integers: fn(NoWrap) -> IntOp,
    floats: fn(Rounding) -> FloatOp,
) -> impl Fn(Op) -> Option<ScalarFunction> {
    move |op| {
        let no_wrap = NoWrap::reading(is_signed(op.ty()));
        by_element(op, integers(no_wrap), Some(floats(Rounding::NearestEven)))
    }
}

/// Exporters write `x ** 2` this way, and every backend gives what C does. A run warns of it.
fn evaluate_pow(op: Op, eval: &mut Eval) -> Evaluated {
    match broadcasting(FloatOp::StrictPow).evaluate(op, eval) {
        Err(fault @ Fault::Undefined(_)) => {
            let powers = broadcasting(FloatOp::Pow).evaluate(op, eval)?;
            eval.host().warn(op.id(), fault);
            Ok(powers)
        }
        strict => strict,
    }
}

fn right_shift(op: ArithmeticRightShift) -> Option<ScalarFunction> {
    let signed = is_signed(op.ty());
    let kernel = if op.round() {
        IntOp::RoundingShr { signed }
    } else {
        IntOp::Shr { signed, exact: false }
    };
    by_element(*op, kernel, None)
}

fn extremum(op: Extremum) -> Option<ScalarFunction> {
    let (signed, nans) = (is_signed(op.ty()), op.nan_mode().into());
    if op.is::<Maximum>() {
        by_element(*op, IntOp::Max { signed }, Some(FloatOp::Max(nans)))
    } else {
        by_element(*op, IntOp::Min { signed }, Some(FloatOp::Min(nans)))
    }
}

/// Replaces the op by `value`, if `other` is a splat of zero: for floats, the zero of that sign.
fn drop_zero(value: Value, other: Value, negative: bool, rewrite: &mut Rewrite) -> Matched {
    let (bits, element) = (splat(other)?, other.ty().element());
    require(match element.float_format() {
        Some(format) => Some(bits) == format.zero(negative).or(format.zero(false)),
        None => element.is_int() && bits.is_zero(),
    })?;
    require(value.ty() == rewrite.root().ty() && is_never_stretched(value, other))?;
    rewrite.replace(value)
}

/// `x + 0` → `x`, where a float's zero is -0
fn add_zero(op: Add, rewrite: &mut Rewrite) -> Matched {
    drop_zero(op.lhs(), op.rhs(), true, rewrite)
        .or_else(|| drop_zero(op.rhs(), op.lhs(), true, rewrite))
}

/// `x - 0` → `x`, where a float's zero is +0
fn subtract_zero(op: Sub, rewrite: &mut Rewrite) -> Matched {
    drop_zero(op.lhs(), op.rhs(), false, rewrite)
}

/// `0 / x` → `0`, and `x / 1` → `x`
fn divide_zero_or_by_one(op: IntDiv, rewrite: &mut Rewrite) -> Matched {
    require(op.lhs().ty() == op.rhs().ty())?;
    require(match splat(op.rhs()) {
        Some(divisor) => divisor.is_one(),
        None => splat(op.lhs())?.is_zero(),
    })?;
    rewrite.replace(op.lhs())
}
