//! Constants, and the op that passes its operand on.

use foldir_ir::{AnyElements, Eval, Verified, ensure, one, op, same_type};

use crate::common::inference::shaped_like_input;
use crate::constraints::{FORMAT, SHAPE, TENSOR};
use crate::types::block_scaled::{is_block_scaled, verify_encoding, verify_scaled_values};
use crate::types::quantized_storage;
use crate::{IndexElements, TOSA, shape_rank};

op! {
    /// A tensor. One of a quantized type is given by its stored integers.
    Const = "tosa.const" in TOSA {
        attributes: (values: AnyElements),
        results: (output: TENSOR),
        traits: PURE | CONSTANT | CUSTOM_SINCE_24,
        format: FORMAT,
        verify: verify_const,
    }
}

op! {
    /// A shape.
    ConstShape = "tosa.const_shape" in TOSA {
        attributes: (values: IndexElements),
        results: (output: SHAPE),
        traits: PURE | CONSTANT,
        format: FORMAT,
        verify: verify_const_shape,
    }
}

op! {
    /// Its operand.
    Identity = "tosa.identity" in TOSA {
        operands: (input: TENSOR),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        infer: shaped_like_input,
        evaluate: |_: Identity, eval: &mut Eval| one(Ok(eval.all_operands()[0].clone())),
        peepholes: [same_type],
    }
}

fn verify_const(op: Const) -> Verified {
    let (given, ty) = (op.values().ty(), op.ty());
    ensure!(
        given.is_tensor() && given.shape() == ty.shape(),
        "cannot give {ty} from values of type {given}"
    );
    if is_block_scaled(given) {
        return verify_scaled_values(op.values(), ty);
    }
    verify_encoding(op.values(), given.element())?;
    let is_storage = quantized_storage(ty.element()) == Some(given.element());
    ensure!(
        given.element() == ty.element() || is_storage,
        "cannot give elements of type {} from values of type {given}",
        ty.element()
    );
    Ok(())
}

fn verify_const_shape(op: ConstShape) -> Verified {
    let (given, ty) = (op.values().ty(), op.ty());
    let fits = match (given.shape(), shape_rank(ty)) {
        (Some([1]), Some(0)) => true,
        (Some(&[count]), Some(rank)) => usize::try_from(count) == Ok(rank),
        _ => false,
    };
    ensure!(fits, "needs a 1-D list of as many values as {ty} has, not {given}");
    Ok(())
}
