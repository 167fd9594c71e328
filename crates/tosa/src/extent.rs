//! Shapes and their extents, as verifiers, evaluators and shape inference read them.
#![allow(dead_code)]

use foldir_ir::{DYNAMIC, Op, Shape, Type, TypeKind, Value, Verified, ensure};
use foldir_numeric::Tensor;

use crate::types::{shape_rank, signless_storage};

/// The longest shape whose extents are read. A splat can stand for billions.
const MAX_SHAPE_RANK: usize = 1 << 16;

/// The extents that the value of a `!tosa.shape` lists.
pub(crate) fn extents_of(value: &Tensor) -> Option<Shape> {
    (value.len() <= MAX_SHAPE_RANK).then(|| value.iter().map(|extent| extent.to_i64()).collect())?
}

/// The extents of a `!tosa.shape` that is a constant.
pub(crate) fn constant_shape(shape: Value<'_>) -> Option<Shape> {
    extents_of(&shape.constant()?)
}

/// The extent of `ty` along `axis`; dynamic if it is unranked or has no such axis.
pub(crate) fn extent(ty: Type, axis: usize) -> i64 {
    ty.shape().and_then(|shape| shape.get(axis).copied()).unwrap_or(DYNAMIC)
}

/// `extent`, if it is static.
pub(crate) fn known(extent: i64) -> Option<i64> {
    (extent != DYNAMIC).then_some(extent)
}

/// The one extent, called `name`, that all of `extents` may be; dynamic if they all are.
pub(crate) fn common_extent(name: &str, extents: &[i64]) -> Result<i64, String> {
    let common = first_known(extents);
    match extents.iter().find(|&&extent| extent != DYNAMIC && extent != common) {
        Some(other) => Err(format!("has both {common} and {other} as its {name}")),
        None => Ok(common),
    }
}

/// The first of `extents` that is static; dynamic if none is.
pub(crate) fn first_known(extents: &[i64]) -> i64 {
    extents.iter().copied().find_map(known).unwrap_or(DYNAMIC)
}

/// The result type of an op that keeps the shape of its first operand.
pub(crate) fn shaped_like_input(op: Op<'_>) -> foldir_ir::InferredTypes {
    Some(smallvec::smallvec![tensor_like(op.ty(), op.operand(0).ty().shape())])
}

/// The tensor type of `shape`, or unranked without one, that has the elements of `like`.
pub(crate) fn tensor_like(like: Type, shape: Option<&[i64]>) -> Type {
    match shape {
        Some(shape) => like.with_shape(shape),
        None => Type::new(TypeKind::UnrankedTensor(like.element())),
    }
}

/// Checks that the elements of two types are held alike. A quantized type counts as its storage.
pub(crate) fn verify_same_storage(a: Type, b: Type) -> Verified {
    ensure!(
        a.element() == b.element() || signless_storage(a) == signless_storage(b),
        "needs one element type, but has both {} and {}",
        a.element(),
        b.element()
    );
    Ok(())
}

/// Checks that each `!tosa.shape` operand is the result of a shape op, and so can be worked out
/// before the program runs.
pub(crate) fn verify_shape_operands<'a>(op: impl std::ops::Deref<Target = Op<'a>>) -> Verified {
    let is_shape_op =
        |op: Op<'_>| std::ptr::eq(op.def().dialect, &raw const crate::TOSA) && !op.has_regions();
    for operand in op.operands().filter(|operand| shape_rank(operand.ty()).is_some()) {
        ensure!(
            operand.defining_op().is_some_and(is_shape_op),
            "needs each shape to be the result of a TOSA shape op"
        );
    }
    Ok(())
}
