//! Shapes and their extents, as verifiers, evaluators and shape inference read them.

use foldir_ir::{AttributeSlot, DYNAMIC, I32, Op, Shape, Type, Value};
use foldir_numeric::{Fault, Tensor};

/// The longest shape whose extents are read. A splat can stand for billions.
pub(crate) const MAX_SHAPE_RANK: usize = 1 << 16;

/// The extents that the value of a `!tosa.shape` lists.
pub(crate) fn extents_of(value: &Tensor) -> Option<Shape> {
    (value.len() <= MAX_SHAPE_RANK).then(|| value.iter().map(|extent| extent.to_i64()).collect())?
}

/// The extents of a `!tosa.shape` that is a constant.
pub(crate) fn constant_shape(shape: Value<'_>) -> Option<Shape> {
    extents_of(shape.dense_constant()?)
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

/// The `axis` of an op that declares it as its first attribute.
pub(crate) fn axis_of(op: Op<'_>) -> i64 {
    <I32 as AttributeSlot>::read(op.slot(0))
}

/// `axis` as an index among `rank` dimensions.
pub(crate) fn axis_in(axis: i64, rank: usize) -> Result<usize, Fault> {
    let index = usize::try_from(axis).ok().filter(|&index| index < rank);
    index.ok_or(Fault::undefined("the axis is beyond the rank"))
}

/// The extent to which two broadcast.
pub(crate) fn broadcast_extent(a: i64, b: i64) -> Result<i64, String> {
    match (a, b) {
        (_, 1) => Ok(a),
        (1 | DYNAMIC, _) => Ok(b),
        _ if b == a || b == DYNAMIC => Ok(a),
        _ => Err(format!("cannot broadcast the extents {a} and {b} together")),
    }
}

/// Whether the op's axis is known to have extent 1.
pub(crate) fn has_unit_axis(op: Op) -> bool {
    usize::try_from(axis_of(op)).is_ok_and(|axis| extent(op.operand(0).ty(), axis) == 1)
}
