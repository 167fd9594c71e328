//! Making constants.

use foldir_ir::{Matched, Op, Rewrite, Type, Value};
use foldir_numeric::Tensor;

use crate::cast_to;

/// Plans an `arith.constant` or `complex.constant` that holds `value`, and a cast to `ty` if that
/// is not static.
pub fn materialize<'a>(rewrite: &mut Rewrite<'a>, ty: Type, value: Tensor) -> Option<Value<'a>> {
    let exact = if ty.is_tensor() { ty.with_extents(value.shape())? } else { ty };
    let constant = foldir_math::complex::materialize(rewrite, exact, value)?;
    Some(cast_to(rewrite, constant, ty))
}

/// `op(splat, …)` → a splat, if `op` only picks or moves elements and its shape is static
pub(crate) fn rearrange_splat(op: Op, rewrite: &mut Rewrite) -> Matched {
    let source = op.operand(0).dense_constant()?;
    let (extents, bits) = (op.ty().extents()?, source.splat_value()?);
    rewrite.replace_with_constants([Tensor::splat(source.element(), &extents, bits)])
}
