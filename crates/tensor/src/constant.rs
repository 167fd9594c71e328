//! Constants: making them, and the ones that canonicalization looks into.

use foldir_ir::{ElementsData, Matched, Op, Rewrite, Type, Value};
use foldir_numeric::Tensor;

use crate::cast_to;

/// Plans an `arith.constant` that holds `value`, and a cast to `ty` if that is not static.
pub fn materialize<'a>(rewrite: &mut Rewrite<'a>, ty: Type, value: Tensor) -> Option<Value<'a>> {
    let exact = if ty.is_tensor() { ty.with_extents(value.shape())? } else { ty };
    let constant = foldir_arith::materialize(rewrite, exact, value)?;
    Some(cast_to(rewrite, constant, ty))
}

/// The elements of a `dense<…>` constant. As in MLIR, canonicalization leaves resources alone.
#[inline]
pub(crate) fn dense(value: Value<'_>) -> Option<&Tensor> {
    match value.constant_attribute()?.as_elements()?.data() {
        ElementsData::Dense(tensor) => Some(tensor),
        _ => None,
    }
}

/// `op(splat, …)` → a splat, if `op` only picks or moves elements and its shape is static
pub(crate) fn rearrange_splat(op: Op, rewrite: &mut Rewrite) -> Matched {
    let source = dense(op.operand(0))?;
    let (extents, bits) = (op.ty().extents()?, source.splat_value()?);
    rewrite.replace_with_constants([Tensor::splat(source.element(), &extents, bits)])
}
