//! The checks that verifiers and evaluators share.

use foldir_ir::{Op, Type, Verified, Version, ensure, shapes_agree};
use foldir_numeric::{Fault, FloatFormat};

use super::extent::axis_in;
use crate::types::block_scaled::is_block_scaled;
use crate::types::quant::is_per_tensor;
use crate::{TOSA, shape_rank};

/// Checks that two types have the same elements. Like MLIR, it lets any pair pass in which one is
/// `!tosa.mxint8` or has more than one scale.
pub(crate) fn verify_same_elements(a: Type, b: Type) -> Verified {
    let (a, b) = (a.element(), b.element());
    let is_compared = |element: Type| element.width().is_some() || is_per_tensor(element);
    ensure!(
        a == b || !(is_compared(a) && is_compared(b)),
        "needs one element type, but has both {a} and {b}"
    );
    Ok(())
}

/// Checks that a result of type `ty` can have the shape that the operands imply, if they do.
pub(crate) fn verify_result(ty: Type, implied: Option<&[i64]>) -> Verified {
    if let (Some(shape), Some(implied)) = (ty.shape(), implied) {
        ensure!(shapes_agree(shape, implied), "gives {}, not {ty}", ty.with_shape(implied));
    }
    Ok(())
}

/// Checks that `ty` has `axis`, if it is ranked.
pub(crate) fn verify_axis(axis: i64, ty: Type) -> Verified {
    ensure!(ty.rank().is_none_or(|rank| axis_in(axis, rank).is_ok()), "has no axis {axis} in {ty}");
    Ok(())
}

/// Checks that each `!tosa.shape` operand is the result of a shape op, and so can be worked out
/// before the program runs.
pub(crate) fn verify_shape_operands(op: Op<'_>) -> Verified {
    for operand in op.operands().filter(|operand| shape_rank(operand.ty()).is_some()) {
        ensure!(
            operand.defining_op().is_some_and(is_tosa),
            "needs each shape to be the result of a TOSA shape op"
        );
    }
    Ok(())
}

/// Whether a value could be of both types.
pub(crate) fn types_agree(a: Type, b: Type) -> bool {
    a.element() == b.element() && a.shape_agrees_with(b)
}

/// Checks that no element of the attribute called `name` is below `least`.
pub(crate) fn verify_at_least(name: &str, values: &[i64], least: i64) -> Verified {
    ensure!(
        values.iter().all(|&value| value >= least),
        "needs each {name} to be {least} or more, not {values:?}"
    );
    Ok(())
}

/// Checks that the op's version has this [`Accumulator`](crate::Accumulator).
pub(crate) fn verify_accumulator(op: Op<'_>, ty: Type) -> Verified {
    let is_new = ty == Type::I64 || ty.float_format() == Some(FloatFormat::BF16);
    ensure!(!is_new || op.version() >= Version::Llvm24, "cannot sum in {ty} in {}", op.version());
    Ok(())
}

/// Checks that neither the first operand of `op` nor its result is block-scaled.
pub(crate) fn verify_not_block_scaled(op: Op<'_>) -> Verified {
    let has_blocks = is_block_scaled(op.operand(0).ty()) || is_block_scaled(op.ty());
    ensure!(!has_blocks, "cannot work on block-scaled elements");
    Ok(())
}

/// Whether the verifier checks the values of `op`'s constant operands. For some ops LLVM 24 leaves
/// that to TOSA's validation, and a wrong value then makes the op undefined.
pub(crate) fn verifies_constants(op: Op<'_>) -> bool {
    op.version() < Version::Llvm24
}

/// The fault of an op on a type for which TOSA gives it no meaning.
pub(crate) fn wrong_type(op: Op) -> Fault {
    Fault::unsupported(format!("{} on {}", op.name(), op.operand(0).ty().element()))
}

pub(crate) fn is_tosa(op: Op) -> bool {
    std::ptr::eq(op.def().dialect, &raw const TOSA)
}
