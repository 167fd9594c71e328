//! Multiplication, which may widen or shift.

use foldir_ir::{
    Axiswise, Eval, Evaluated, Latitude, Matched, Rewrite, ScalarFunction, Value, Verified,
    Version, ensure, op, require,
};
use foldir_numeric::{Element, Fault, FloatOp, Int, Operation, Rounding, Tensor};

use super::peepholes::{merge_integer_constants, stretch_by_broadcast};
use super::{broadcast_shape, broadcasting, infer_broadcast, is_never_stretched};
use crate::TOSA;
use crate::common::axes::elementwise;
use crate::common::checks::wrong_type;
use crate::common::checks::{verifies_constants, verify_result};
use crate::common::constants::{fold_splats, only_element, splat};
use crate::constraints::{FORMAT, SCALAR_I8, TENSOR};
use crate::types::is_signed;

op! {
    /// The product. Integers may give a wider result, and wrap; those of 32 bits may instead be
    /// shifted right, with rounding.
    Mul = "tosa.mul" in TOSA {
        operands: (lhs: TENSOR, rhs: TENSOR, shift: SCALAR_I8),
        results: (output: TENSOR),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [
            ScalarFunction: product,
            Axiswise: elementwise::<2>,
            Latitude = Latitude::ZeroSigns,
        ],
        verify: verify_mul,
        infer: infer_broadcast::<2>,
        evaluate: evaluate_mul,
        rules: [multiply_by_zero_or_one, fold_splats],
        peepholes: [merge_integer_constants, stretch_by_broadcast],
    }
}

fn verify_mul(op: Mul) -> Verified {
    let (lhs, rhs, ty) = (op.lhs().ty(), op.rhs().ty(), op.ty());
    let (factor, product) = (lhs.element(), ty.element());
    ensure!(factor == rhs.element(), "needs factors of one element type, not {lhs} and {rhs}");
    if product.is_int() {
        let fits = factor.is_int() && factor.width() <= product.width();
        ensure!(fits, "cannot give {product} as a product of {factor}");
    } else {
        ensure!(factor == product, "cannot give {product} as a product of {factor}");
        let is_shifted = op.shift().splat_bits().is_some_and(|shift| !shift.is_zero());
        ensure!(!is_shifted || !verifies_constants(*op), "cannot shift a product of {factor}");
    }
    if let (Some(common), Some(rank)) = (broadcast_shape([lhs, rhs].into_iter())?, ty.rank()) {
        ensure!(common.len() == rank, "needs a result of rank {}, not {ty}", common.len());
        if op.version() >= Version::Llvm24 && lhs.is_ranked_tensor() && rhs.is_ranked_tensor() {
            verify_result(ty, Some(&common))?;
        }
    }
    Ok(())
}

/// The function of an op whose shift is a constant.
fn product(op: Mul) -> Option<ScalarFunction> {
    shifted_product(op, &op.shift().constant()?).ok()
}

fn evaluate_mul(op: Mul, eval: &mut Eval) -> Evaluated {
    let [_, _, shift] = eval.operands();
    shifted_product(op, shift)?.evaluate(*op, eval)
}

fn shifted_product(op: Mul, shift: &Tensor) -> Result<ScalarFunction, Fault> {
    let (shift, factors) = (only_element(shift)?.to_i64().unwrap_or(-1), op.lhs().ty());
    match factors.storage().zip(op.ty().storage()).ok_or_else(|| wrong_type(*op))? {
        (_, Element::Float(_)) if shift != 0 => Err(Fault::undefined("a float product is shifted")),
        (_, Element::Float(_)) => Ok(broadcasting(FloatOp::Mul(Rounding::NearestEven))),
        (factor, product) => {
            Operation::scaled_mul(factor, shift, is_signed(factors), product).map(broadcasting)
        }
    }
}

/// `x * 0` → `0` for integers, and `x * 1` → `x`, where 1 is two to the shift
fn multiply_by_zero_or_one(op: Mul, rewrite: &mut Rewrite) -> Matched {
    multiply_by_splat(op, op.rhs(), op.lhs(), rewrite)
        .or_else(|| multiply_by_splat(op, op.lhs(), op.rhs(), rewrite))
}

fn multiply_by_splat(op: Mul, value: Value, factor: Value, rewrite: &mut Rewrite) -> Matched {
    let (bits, ty) = (splat(factor)?, op.ty());
    require(value.ty() == ty && is_never_stretched(value, factor))?;
    let (element, width) = (ty.storage()?, ty.element().width()?);
    // Any other product is defined only for a shift of 0.
    let can_shift = element == Element::Int(32);
    let shift = match op.shift().splat_bits() {
        Some(shift) => u32::try_from(shift.to_i64()?).ok().filter(|&shift| shift < 64)?,
        None => require(!can_shift).map(|()| 0)?,
    };
    require(can_shift || shift == 0)?;
    match element {
        Element::Float(format) => require(bits == format.from_f64(1.0)?)?,
        Element::Complex(_) => return None,
        Element::Int(_) if bits.is_zero() => {
            return rewrite.replace_with_constants([Tensor::zeros(element, &ty.extents()?)]);
        }
        Element::Int(_) => require(!bits.is_negative() && bits == Int::one(width).shl(shift))?,
    }
    rewrite.replace(value)
}
