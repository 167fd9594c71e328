//! Matrix multiplication.

use foldir_ir::{
    Eval, Evaluated, InferredTypes, Latitude, Linear, Shape, Verified, Version, ensure, one, ops,
};
use foldir_numeric::{Fault, Tensor};
use smallvec::smallvec;

use super::linear;
use crate::TOSA;
use crate::common::checks::verify_result;
use crate::common::extent::{broadcast_extent, common_extent, extent, first_known};
use crate::common::inference::inferred;
use crate::common::zero_point::{quantized, signed_element, verify_zero_point};
use crate::constraints::{FORMAT, SCALAR_INT_OR_FLOAT, TENSOR};
use crate::types::quant::is_per_tensor;

ops! {
    /// Products of matrices, summed in the result's type. LLVM 22 has one dimension of batches;
    /// LLVM 24 has any number, and broadcasts them.
    MatrixProduct in TOSA {
        operands: (a: TENSOR, b: TENSOR, a_zp: SCALAR_INT_OR_FLOAT, b_zp: SCALAR_INT_OR_FLOAT),
        results: (output: TENSOR),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [Latitude = Latitude::Rounding, Linear: linear::matrix_product],
        verify: verify,
        infer: infer,
        evaluate: evaluate,
    }
    /// `[N, H, C]` times `[N, C, W]`.
    MatMul = "tosa.matmul" {}
    /// `[N, H, C]` times the transpose of `[N, W, C]`.
    MatMulT = "tosa.matmul_t" { traits: SINCE_24, }
}

/// The shape of the product of ranked operands, as LLVM 24 has it.
fn product_shape(op: MatrixProduct, a: &[i64], b: &[i64]) -> Result<Shape, String> {
    let ([a @ .., height, depth], &[ref b @ .., rows, columns]) = (a, b) else {
        return Err("needs operands of rank 2 or more".into());
    };
    let (b_depth, width) = if op.is::<MatMulT>() { (columns, rows) } else { (rows, columns) };
    common_extent("number of channels", &[*depth, b_depth])?;
    let (longer, shorter) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let mut shape = Shape::from_slice(longer);
    for (common, &extent) in shape.iter_mut().rev().zip(shorter.iter().rev()) {
        *common = broadcast_extent(*common, extent)?;
    }
    shape.extend([*height, width]);
    Ok(shape)
}

fn implied_shape(op: MatrixProduct) -> Result<Option<Shape>, String> {
    let shapes = op.a().ty().shape().zip(op.b().ty().shape());
    shapes.map(|(a, b)| product_shape(op, a, b)).transpose()
}

fn verify(op: MatrixProduct) -> Verified {
    let is_old = op.version() == Version::Llvm22;
    for ty in [op.a().ty(), op.b().ty(), op.ty()] {
        let fits = |rank| if is_old { rank == 3 } else { rank >= 2 };
        ensure!(ty.rank().is_none_or(fits), "needs batches of matrices, not {ty}");
    }
    if !is_old {
        verify_result(op.ty(), implied_shape(op)?.as_deref())?;
    }
    let (a, b) = (op.a().ty().element(), op.b().ty().element());
    ensure!(
        is_per_tensor(a) == is_per_tensor(b) && (!is_per_tensor(a) || a.storage() == b.storage()),
        "cannot multiply {a} by {b}, which are not quantized alike"
    );
    verify_zero_point(a, op.a_zp())?;
    verify_zero_point(b, op.b_zp())
}

fn infer(op: MatrixProduct) -> InferredTypes {
    let (a, b) = (op.a().ty(), op.b().ty());
    let shape = match op.version() {
        Version::Llvm22 => {
            Some(smallvec![first_known(&[extent(a, 0), extent(b, 0)]), extent(a, 1), extent(b, 2)])
        }
        Version::Llvm24 => implied_shape(op).ok()?,
    };
    inferred(op.ty(), shape)
}

/// The matrices of `operand`, broadcast to `batches`, in one dimension of batches.
fn in_one_batch(operand: &Tensor, batches: &[usize]) -> Result<Tensor, Fault> {
    let matrix = &operand.shape()[operand.rank() - 2..];
    let count = batches.iter().try_fold(1usize, |count, &extent| count.checked_mul(extent));
    let count = count.ok_or(Fault::limit("the number of matrices"))?;
    operand.broadcast(&[batches, matrix].concat())?.reshape(&[&[count], matrix].concat())
}

fn evaluate(op: MatrixProduct, eval: &mut Eval) -> Evaluated {
    let [a, b, a_zp, b_zp] = eval.operands();
    let kernel = foldir_numeric::MatMul { output: signed_element(op.ty())? };
    let multiply = |a: &Tensor, b: &Tensor| {
        eval.charge(kernel.work(a.shape(), b.shape()))?;
        kernel.apply(
            quantized(op.a().ty(), a, a_zp)?,
            quantized(op.b().ty(), b, b_zp)?,
            eval.context(),
        )
    };
    if op.version() == Version::Llvm22 {
        return one(multiply(a, b));
    }
    let signed = |operand: &Tensor| operand.shape().iter().map(|&n| n as i64).collect::<Shape>();
    let shape = product_shape(op, &signed(a), &signed(b)).map_err(Fault::undefined)?;
    let shape: Vec<usize> = shape.iter().map(|&extent| extent as usize).collect();
    let batches = &shape[..shape.len() - 2];
    let (a, b) = (in_one_batch(a, batches)?, in_one_batch(b, batches)?);
    let b = if op.is::<MatMulT>() { b.transpose(&[0, 2, 1])? } else { b };
    one(multiply(&a, &b)?.reshape(&shape))
}
