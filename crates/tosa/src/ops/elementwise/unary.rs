//! Functions of one tensor.

use foldir_ir::{
    Axiswise, Eval, Evaluated, Latitude, Matched, Op, Rewrite, Value, Verified, ensure, one, op,
    ops, require,
};
use foldir_numeric::{Element, FloatUnary, Int, IntUnary};

use super::binary::verify_booleans;
use super::peepholes::{not_of_not, stretch_by_broadcast};
use super::{verify_same_shape, verify_uniform};
use crate::TOSA;
use crate::common::axes::elementwise;
use crate::common::checks::{verify_not_block_scaled, verify_same_elements, wrong_type};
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
        interfaces: [Axiswise: elementwise::<1>, Latitude = Latitude::Rounding],
        verify: verify_uniform,
        infer: shaped_like_input,
        peepholes: [stretch_by_broadcast],
    }
    /// The magnitude. That of the least integer is undefined.
    Abs = "tosa.abs" {
        interfaces: [Latitude = Latitude::ZeroSigns],
        evaluate: evaluate_abs,
        rules: [abs_of_abs],
    }
    /// The complement of each bit.
    BitwiseNot = "tosa.bitwise_not" {
        evaluate: on_integers(IntUnary::Not),
        peepholes: [not_of_not],
    }
    /// The least whole number that is not below.
    Ceil = "tosa.ceil" {
        interfaces: [Latitude = Latitude::ZeroSigns],
        evaluate: on_floats(FloatUnary::Ceil),
    }
    /// The number of clear bits above the highest set one.
    Clz = "tosa.clz" { evaluate: on_integers(IntUnary::LeadingZeros), }
    /// The cosine.
    Cos = "tosa.cos" { verify: verify_floats, evaluate: on_floats(FloatUnary::Cos), }
    /// The error function.
    Erf = "tosa.erf" { evaluate: on_floats(FloatUnary::Erf), }
    /// The natural exponential.
    Exp = "tosa.exp" { evaluate: on_floats(FloatUnary::Exp), }
    /// The greatest whole number that is not above.
    Floor = "tosa.floor" {
        interfaces: [Latitude = Latitude::ZeroSigns],
        evaluate: on_floats(FloatUnary::Floor),
    }
    /// The natural logarithm.
    Log = "tosa.log" { evaluate: on_floats(FloatUnary::Log), }
    /// The opposite truth value.
    LogicalNot = "tosa.logical_not" {
        verify: verify_booleans,
        evaluate: on_integers(IntUnary::Not),
        peepholes: [not_of_not],
    }
    /// `1 / x`.
    Reciprocal = "tosa.reciprocal" {
        evaluate: on_floats(FloatUnary::Reciprocal),
        rules: [fold_splats],
    }
    /// `1 / sqrt(x)`.
    Rsqrt = "tosa.rsqrt" { evaluate: on_floats(FloatUnary::Rsqrt), }
    /// `1 / (1 + exp(-x))`.
    Sigmoid = "tosa.sigmoid" { evaluate: on_floats(FloatUnary::Sigmoid), }
    /// The sine.
    Sin = "tosa.sin" { verify: verify_floats, evaluate: on_floats(FloatUnary::Sin), }
    /// The hyperbolic tangent.
    Tanh = "tosa.tanh" { evaluate: on_floats(FloatUnary::Tanh), }
}

op! {
    /// The negation, between two zero points. Below 32 bits an integer saturates.
    Negate = "tosa.negate" in TOSA {
        operands: (input: TENSOR, input_zp: SCALAR_INT_OR_FLOAT, output_zp: SCALAR_INT_OR_FLOAT),
        results: (output: TENSOR),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [Axiswise: elementwise::<1>, Latitude = Latitude::ZeroSigns],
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

fn on_floats(function: FloatUnary) -> impl Fn(Op, &mut Eval) -> Evaluated {
    move |op, eval| match eval.operands() {
        [input] if op.ty().element().is_float() => one(function.apply(input)),
        _ => Err(wrong_type(op)),
    }
}

fn on_integers(function: IntUnary) -> impl Fn(Op, &mut Eval) -> Evaluated {
    move |op, eval| match eval.operands() {
        [input] if !op.ty().element().is_float() => one(function.apply(input)),
        _ => Err(wrong_type(op)),
    }
}

fn evaluate_abs(op: Abs, eval: &mut Eval) -> Evaluated {
    let [input] = eval.operands();
    one(match input.element() {
        Element::Float(_) => FloatUnary::Abs.apply(input),
        Element::Int(_) if is_signed(op.ty()) => IntUnary::Abs.apply(input),
        Element::Int(_) => Ok(input.clone()),
    })
}

fn evaluate_negate(op: Negate, eval: &mut Eval) -> Evaluated {
    let [input, input_zp, output_zp] = eval.operands();
    let (from, to) = (zero_point_of(op.ty(), input_zp)?, zero_point_of(op.ty(), output_zp)?);
    one(match input.element() {
        Element::Float(_) => FloatUnary::Neg.apply(input),
        Element::Int(width) => {
            let [from, to] = [from, to].map(|point| Int::from_i64(width, point));
            input.negate_about(&from, &to, is_signed(op.ty()))
        }
    })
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
