//! Matrix multiplication.

use foldir_ir::{Eval, Evaluated, InferredTypes, Verified, ensure, one, op};
use smallvec::smallvec;

use crate::TOSA;
use crate::constraints::{FORMAT, SCALAR_INT_OR_FLOAT, TENSOR_3D};
use crate::extent::{extent, first_known};
use crate::quant::is_per_tensor;
use crate::window::signed_element;
use crate::zero_point::{quantized, verify_zero_point};

op! {
    /// `[N, H, C]` times `[N, C, W]`, summed in the result's type.
    MatMul = "tosa.matmul" in TOSA {
        operands: (a: TENSOR_3D, b: TENSOR_3D, a_zp: SCALAR_INT_OR_FLOAT, b_zp: SCALAR_INT_OR_FLOAT),
        results: (output: TENSOR_3D),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        verify: verify,
        infer: infer,
        evaluate: evaluate,
    }
}

fn verify(op: MatMul) -> Verified {
    let (a, b) = (op.a().ty().element(), op.b().ty().element());
    ensure!(
        is_per_tensor(a) == is_per_tensor(b) && (!is_per_tensor(a) || a.storage() == b.storage()),
        "cannot multiply {a} by {b}, which are not quantized alike"
    );
    verify_zero_point(a, op.a_zp())?;
    verify_zero_point(b, op.b_zp())
}

fn infer(op: MatMul) -> InferredTypes {
    let (a, b) = (op.a().ty(), op.b().ty());
    let batches = first_known(&[extent(a, 0), extent(b, 0)]);
    Some(smallvec![op.ty().with_shape(&[batches, extent(a, 1), extent(b, 2)])])
}

fn evaluate(op: MatMul, eval: &mut Eval) -> Evaluated {
    let [a, b, a_zp, b_zp] = eval.operands();
    let kernel = foldir_numeric::MatMul { output: signed_element(op.ty())? };
    eval.machine().charge(kernel.work(a.shape(), b.shape()))?;
    one(kernel.apply(quantized(op.a().ty(), a, a_zp)?, quantized(op.b().ty(), b, b_zp)?))
}
