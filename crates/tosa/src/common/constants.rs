//! Reading and making constants.

use foldir_ir::{Elements, Matched, Op, Rewrite, Type, Value, fold_constants, require};
use foldir_numeric::{Element, Fault, Int, Tensor};
use foldir_tensor::cast_to;

use crate::types::stored_element;
use crate::{Const, ConstShape, shape_rank, shape_type};

/// Plans a `tosa.const` or `tosa.const_shape` of type `ty` that holds `value`, if there can be one.
/// Where `ty` is not static, a `tensor.cast` follows the constant.
pub fn materialize<'a>(rewrite: &mut Rewrite<'a>, ty: Type, value: Tensor) -> Option<Value<'a>> {
    if shape_rank(ty).is_some() {
        let listed = Type::tensor(&[value.len().try_into().ok()?], Type::INDEX);
        return Some(rewrite.add(ConstShape::new(&Elements::dense(listed, value)?, ty)));
    }
    let exact = ty.with_extents(value.shape()).filter(|_| ty.is_tensor())?;
    let values = rewrite.constant_attribute(exact.with_element(stored_element(ty)), value)?;
    let constant = rewrite.add(Const::new(values.as_elements()?, exact));
    Some(cast_to(rewrite, constant, ty))
}

/// Plans a `tosa.const_shape` of `extents`.
pub fn shape_constant<'a>(rewrite: &mut Rewrite<'a>, extents: &[i64]) -> Option<Value<'a>> {
    let values = extents.iter().map(|&extent| Int::from_i64(64, extent));
    let value = Tensor::from_ints(Element::Int(64), &[extents.len()], values).ok()?;
    materialize(rewrite, shape_type(extents.len().try_into().ok()?), value)
}

/// The bits that all elements of an inline constant share.
#[inline]
pub(crate) fn splat(value: Value<'_>) -> Option<Int> {
    value.dense_constant()?.splat_value()
}

/// The element of an operand that must have just one.
pub(crate) fn only_element(operand: &Tensor) -> Result<Int, Fault> {
    if operand.len() != 1 || operand.has_poison() {
        return Err(Fault::undefined("a scalar operand is not one number"));
    }
    Ok(operand.get(0))
}

/// `op(splats…)` → `splat`, for a result of integers or floats
pub(crate) fn fold_splats(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operands().all(|operand| splat(operand).is_some()))?;
    op.ty().element().width()?;
    fold_constants(op, rewrite)
}
