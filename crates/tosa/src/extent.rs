//! Shapes and their extents, as verifiers, evaluators and shape inference read them.

use foldir_ir::{
    AttributeSlot, DYNAMIC, I32, InferredTypes, Op, Shape, Type, TypeKind, Value, Verified, ensure,
    shapes_agree,
};
use foldir_numeric::{Fault, Tensor};

use crate::constant::inline_tensor;
use crate::quant::is_per_tensor;
use crate::types::shape_rank;

/// The longest shape whose extents are read. A splat can stand for billions.
pub(crate) const MAX_SHAPE_RANK: usize = 1 << 16;

/// The extents that the value of a `!tosa.shape` lists.
pub(crate) fn extents_of(value: &Tensor) -> Option<Shape> {
    (value.len() <= MAX_SHAPE_RANK).then(|| value.iter().map(|extent| extent.to_i64()).collect())?
}

/// The extents of a `!tosa.shape` that is a constant.
pub(crate) fn constant_shape(shape: Value<'_>) -> Option<Shape> {
    extents_of(inline_tensor(shape)?)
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
pub(crate) fn shaped_like_input(op: Op<'_>) -> InferredTypes {
    Some(smallvec::smallvec![tensor_like(op.ty(), op.operand(0).ty().shape())])
}

/// The tensor type of `shape`, or unranked without one, that has the elements of `like`.
pub(crate) fn tensor_like(like: Type, shape: Option<&[i64]>) -> Type {
    match shape {
        Some(shape) => like.with_shape(shape),
        None => Type::new(TypeKind::UnrankedTensor(like.element())),
    }
}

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

/// The `axis` of an op that declares it as its first attribute.
pub(crate) fn axis_of(op: Op<'_>) -> i64 {
    <I32 as AttributeSlot>::read(op.slot(0))
}

/// `axis` as an index among `rank` dimensions.
pub(crate) fn axis_in(axis: i64, rank: usize) -> Result<usize, Fault> {
    let index = usize::try_from(axis).ok().filter(|&index| index < rank);
    index.ok_or(Fault::undefined("the axis is beyond the rank"))
}

/// Checks that `ty` has `axis`, if it is ranked.
pub(crate) fn verify_axis(axis: i64, ty: Type) -> Verified {
    ensure!(ty.rank().is_none_or(|rank| axis_in(axis, rank).is_ok()), "has no axis {axis} in {ty}");
    Ok(())
}

/// Checks that each `!tosa.shape` operand is the result of a shape op, and so can be worked out
/// before the program runs.
pub(crate) fn verify_shape_operands(op: Op<'_>) -> Verified {
    let is_shape_op = |op: Op<'_>| op.def().dialect.name == crate::TOSA.name;
    for operand in op.operands().filter(|operand| shape_rank(operand.ty()).is_some()) {
        ensure!(
            operand.defining_op().is_some_and(is_shape_op),
            "needs each shape to be the result of a TOSA shape op"
        );
    }
    Ok(())
}
