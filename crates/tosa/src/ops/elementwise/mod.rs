//! Ops that work element by element, and stretch dimensions of extent 1 to fit.

mod binary;
mod cast;
mod clamp;
mod compare;
mod mul;
mod peepholes;
mod unary;

use foldir_ir::{
    DYNAMIC, InferredTypes, Op, ScalarFunction, Shape, Type, Value, Verified, ensure, shapes_agree,
};
use foldir_numeric::Operation;

pub use self::binary::*;
pub use self::cast::*;
pub use self::clamp::*;
pub use self::compare::*;
pub use self::mul::*;
pub use self::unary::*;
use crate::common::extent::{broadcast_extent, extent};
use crate::common::inference::inferred;

/// The shape to which the ranked ones among `types` broadcast, if any is ranked.
fn broadcast_shape(types: impl Iterator<Item = Type>) -> Result<Option<Shape>, String> {
    let mut shapes = types.filter_map(Type::shape);
    let Some(mut common) = shapes.next().map(Shape::from_slice) else { return Ok(None) };
    for shape in shapes {
        let (rank, other) = (common.len(), shape.len());
        ensure!(rank == other, "needs operands of one rank, not of {rank} and {other}");
        for (common, &extent) in common.iter_mut().zip(shape) {
            *common = broadcast_extent(*common, extent)?;
        }
    }
    Ok(Some(common))
}

/// Checks that the operands broadcast to the result.
#[inline]
fn verify_broadcast(op: Op) -> Verified {
    let ty = op.ty();
    if op.operands().all(|operand| operand.ty() == ty) {
        return Ok(());
    }
    if let (Some(common), Some(shape)) = (broadcast_shape(op.operands().types())?, ty.shape()) {
        ensure!(shapes_agree(&common, shape), "has operands that do not broadcast to {ty}");
    }
    Ok(())
}

/// Checks that all operands have elements of type `element`.
#[inline]
fn verify_elements(op: Op, element: Type) -> Verified {
    match op.operands().types().find(|ty| ty.element() != element) {
        Some(odd) => Err(format!("needs elements of type {element} throughout, not {odd}")),
        None => Ok(()),
    }
}

/// Checks an op whose operands broadcast to its result, and have the same elements.
fn verify_uniform(op: Op) -> Verified {
    verify_elements(op, op.ty().element())?;
    verify_broadcast(op)
}

/// Checks that the result has the shape of the first operand.
fn verify_same_shape(op: Op) -> Verified {
    let (input, output) = (op.operand(0).ty(), op.ty());
    ensure!(input.shape_agrees_with(output), "cannot change the shape from {input} to {output}");
    Ok(())
}

/// The result's type, from the first `N` operands. As in MLIR, nothing is said where a dynamic
/// extent meets a static one other than 1.
fn infer_broadcast<const N: usize>(op: Op) -> InferredTypes {
    let types = || op.operands().types().take(N);
    let common = broadcast_shape(types()).ok().flatten().filter(|common| {
        let is_part = |shape: &[i64]| shape.iter().zip(common).all(|(&n, &m)| n == m || n == 1);
        types().all(|ty| ty.shape().is_some_and(is_part))
    });
    inferred(op.ty(), common)
}

/// `operation` on operands that broadcast.
#[inline]
fn broadcasting(operation: impl Into<Operation>) -> ScalarFunction {
    ScalarFunction::of(operation).broadcasting()
}

/// Whether broadcasting `value` with `other` is sure to leave its shape as it is, for a result of
/// its own type. A dynamic extent may turn out to be 1, and be stretched.
fn is_never_stretched(value: Value, other: Value) -> bool {
    let is_kept = |(axis, &own): (usize, &i64)| own != DYNAMIC || extent(other.ty(), axis) == 1;
    value.ty().shape().is_some_and(|shape| shape.iter().enumerate().all(is_kept))
}
