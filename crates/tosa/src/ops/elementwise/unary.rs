//! Functions of one tensor.

use foldir_ir::{
    Axiswise, Eval, Evaluated, Latitude, Matched, Op, Rewrite, ScalarFunction, Value, Verified,
    ensure, op, ops, require,
};
use foldir_numeric::{Element, Fault, FloatUnary, Int, IntUnary, Operation, Tensor};

use super::binary::verify_booleans;
use super::peepholes::{not_of_not, stretch_by_broadcast};
use super::{verify_same_shape, verify_uniform};
use crate::TOSA;
use crate::common::axes::elementwise;
use crate::common::checks::{verify_not_block_scaled, verify_same_elements};
use crate::common::constants::fold_splats;
use crate::common::inference::shaped_like_input;
use crate::common::zero_point::{constant_zero_point, verify_zero_point, zero_point_of};
use crate::constraints::{FLOAT_TENSOR, FORMAT, SCALAR_INT_OR_FLOAT, TENSOR};
use crate::types::{is_signed, stored_element};

ops! {
    /// A function of each element, which keeps the type.
    Unary in TOSA {
        operands: (input: TENSOR),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        interfaces: [Axiswise: elementwise::<1>, Latitude = Latitude::ZeroSigns],
        verify: verify_uniform,
        infer: shaped_like_input,
        peepholes: [stretch_by_broadcast],
    }
    /// The magnitude. That of the least integer is undefined.
    Abs = "tosa.abs" {
        interfaces: [ScalarFunction: magnitude],
        rules: [abs_of_abs],
    }
    /// The complement of each bit.
    BitwiseNot = "tosa.bitwise_not" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntUnary::Not)],
        peepholes: [not_of_not],
    }
    /// The least whole number that is not below.
    Ceil = "tosa.ceil" {
        interfaces: [ScalarFunction = ScalarFunction::of(FloatUnary::Ceil)],
    }
    /// The number of clear bits above the highest set one.
    Clz = "tosa.clz" { interfaces: [ScalarFunction = ScalarFunction::of(IntUnary::LeadingZeros)], }
    /// The cosine.
    Cos = "tosa.cos" {
        interfaces: [ScalarFunction = ScalarFunction::of(FloatUnary::Cos)],
        verify: verify_floats,
    }
    /// The error function.
    Erf = "tosa.erf" { interfaces: [ScalarFunction = ScalarFunction::of(FloatUnary::Erf)], }
    /// The natural exponential.
    Exp = "tosa.exp" { interfaces: [ScalarFunction = ScalarFunction::of(FloatUnary::Exp)], }
    /// The greatest whole number that is not above.
    Floor = "tosa.floor" {
        interfaces: [ScalarFunction = ScalarFunction::of(FloatUnary::Floor)],
    }
    /// The natural logarithm.
    Log = "tosa.log" { interfaces: [ScalarFunction = ScalarFunction::of(FloatUnary::Log)], }
    /// The opposite truth value.
    LogicalNot = "tosa.logical_not" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntUnary::Not)],
        verify: verify_booleans,
        peepholes: [not_of_not],
    }
    /// `1 / x`.
    Reciprocal = "tosa.reciprocal" {
        interfaces: [
            ScalarFunction = ScalarFunction::of(FloatUnary::Reciprocal),
            Latitude = Latitude::Rounding,
        ],
        rules: [fold_splats],
    }
    /// `1 / sqrt(x)`.
    Rsqrt = "tosa.rsqrt" { interfaces: [ScalarFunction = ScalarFunction::of(FloatUnary::Rsqrt)], }
    /// `1 / (1 + exp(-x))`.
    Sigmoid = "tosa.sigmoid" {
        interfaces: [ScalarFunction = ScalarFunction::of(FloatUnary::Sigmoid)],
    }
    /// The sine.
    Sin = "tosa.sin" {
        interfaces: [ScalarFunction = ScalarFunction::of(FloatUnary::Sin)],
        verify: verify_floats,
    }
    /// The hyperbolic tangent.
    Tanh = "tosa.tanh" { interfaces: [ScalarFunction = ScalarFunction::of(FloatUnary::Tanh)], }
}

op! {
    /// The negation, between two zero points. Below 32 bits an integer saturates.
    Negate = "tosa.negate" in TOSA {
        operands: (input: TENSOR, input_zp: SCALAR_INT_OR_FLOAT, output_zp: SCALAR_INT_OR_FLOAT),
        results: (output: TENSOR),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [
            ScalarFunction: negation,
            Axiswise: elementwise::<1>,
            Latitude = Latitude::ZeroSigns,
        ],
        verify: verify_negate,
        infer: shaped_like_input,
        evaluate: evaluate_negate,
        rules: [negate_of_negate],
    }
}

fn verify_floats(op: Op) -> Verified {
    ensure!((FLOAT_TENSOR.accepts)(op.ty()), "needs tensors of floats, not {}", op.ty());
    Ok(())
}

fn verify_negate(op: Negate) -> Verified {
    verify_not_block_scaled(*op)?;
    verify_same_elements(op.input().ty(), op.ty())?;
    verify_same_shape(*op)?;
    verify_zero_point(op.input().ty(), op.input_zp())?;
    verify_zero_point(op.ty(), op.output_zp())
}

fn magnitude(op: Abs) -> Option<ScalarFunction> {
    Some(match op.ty().storage()? {
        Element::Float(_) => ScalarFunction::of(FloatUnary::Abs),
        _ if is_signed(op.ty()) => ScalarFunction::of(IntUnary::Abs),
        _ => ScalarFunction::of(Operation::Identity),
    })
}

/// The function of an op whose zero points are constants.
fn negation(op: Negate) -> Option<ScalarFunction> {
    negation_about(op, &op.input_zp().constant()?, &op.output_zp().constant()?).ok()
}

fn evaluate_negate(op: Negate, eval: &mut Eval) -> Evaluated {
    let [_, input_zp, output_zp] = eval.operands();
    negation_about(op, input_zp, output_zp)?.evaluate(*op, eval)
}

fn negation_about(op: Negate, from: &Tensor, to: &Tensor) -> Result<ScalarFunction, Fault> {
    let points = [zero_point_of(op.ty(), from)?, zero_point_of(op.ty(), to)?];
    let Some(Element::Int(width)) = op.ty().storage() else {
        return Ok(ScalarFunction::of(FloatUnary::Neg));
    };
    let [from, to] = points.map(|point| Int::from_i64(width, point));
    Operation::negate_about(&from, &to, is_signed(op.ty())).map(ScalarFunction::of)
}

/// `abs(abs(x))` → `abs(x)`
fn abs_of_abs(op: Abs, rewrite: &mut Rewrite) -> Matched {
    op.input().defined_by::<Abs>()?;
    rewrite.replace(op.input())
}

/// `negate(negate(x))` → `x`, about zero and where nothing saturates
fn negate_of_negate(op: Negate, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<Negate>()?;
    let element = stored_element(op.ty());
    require(element.is_float() || element.width()? >= 32)?;
    let zero_points = [op.input_zp(), op.output_zp(), inner.input_zp(), inner.output_zp()];
    let is_zero = |point: Value| constant_zero_point(point).is_some_and(|bits| bits.is_zero());
    require(zero_points.into_iter().all(is_zero))?;
    rewrite.replace(inner.input())
}
