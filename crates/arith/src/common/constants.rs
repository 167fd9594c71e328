//! Reading and making constants.

use foldir_ir::{
    Attribute, Index, Matched, Rewrite, STORED_INDEX_WIDTH, Type, TypeKind, Value, require,
};
use foldir_numeric::{Int, Tensor};

use super::lanes::width;
use crate::{Constant, Poison};

/// Plans an `arith.constant` of type `ty` that holds `value`, if there can be one.
pub fn materialize<'a>(rewrite: &mut Rewrite<'a>, ty: Type, value: Tensor) -> Option<Value<'a>> {
    // The numbers of a dialect's type, such as a quantized one, have no dense syntax.
    require(!matches!(ty.element().kind(), TypeKind::Dialect(_)))?;
    require(!matches!(ty.kind(), TypeKind::Complex(_)))?;
    let attribute = rewrite.constant_attribute(ty, value)?;
    Some(rewrite.add(Constant::new(attribute, ty)))
}

/// `index` as a value: a number needs a new `arith.constant`.
pub fn index_value<'a>(rewrite: &mut Rewrite<'a>, index: Index<'a>) -> Value<'a> {
    match index {
        Index::Static(number) => {
            rewrite.add(Constant::new(Attribute::int(Type::INDEX, number), Type::INDEX))
        }
        Index::Dynamic(value) => value,
    }
}

#[inline]
pub(crate) fn is_poison(value: Value<'_>) -> bool {
    value.defined_by::<Poison>().is_some()
}

/// Whether `value` is a constant whose data is not in a resource.
#[inline]
pub(crate) fn is_inline_constant(value: Value<'_>) -> bool {
    let is_inline = |own: &Attribute| own.as_elements().is_none_or(|all| all.resource().is_none());
    value.constant_attribute().is_some_and(is_inline)
}

/// The bits of a constant scalar or splat, with `index` at its true width.
#[inline]
pub fn splat(value: Value<'_>) -> Option<Int> {
    let op = value.defining_op()?;
    let bits = op.constant_attribute()?.splat_bits()?;
    match op.index_width() {
        STORED_INDEX_WIDTH => Some(bits),
        _ => Some(bits.sign_extend(width(op, value.ty()))),
    }
}

/// Like [`splat`], for the rules that MLIR applies to scalars alone.
#[inline]
pub(crate) fn scalar(value: Value<'_>) -> Option<Int> {
    splat(value).filter(|_| !value.ty().is_shaped())
}

/// Whether `value` is a constant scalar or splat whose bits pass `test`.
#[inline]
pub(crate) fn is_splat(value: Value<'_>, test: impl FnOnce(&Int) -> bool) -> bool {
    splat(value).is_some_and(|bits| test(&bits))
}

/// Plans a constant of `ty` with `bits` in each element. There is none of a dynamic shape.
#[inline]
pub(crate) fn add_splat<'a>(rewrite: &mut Rewrite<'a>, ty: Type, bits: Int) -> Option<Value<'a>> {
    if ty.is_int() {
        return Some(rewrite.add(Constant::new(Attribute::Int(ty, bits), ty)));
    }
    let element = ty.storage()?;
    require(bits.significant_bits() <= element.width())?;
    let stored = bits.sign_extend(element.width());
    materialize(rewrite, ty, Tensor::splat(element, &ty.extents()?, stored))
}

/// Plans a constant of `ty` that has no bit set.
pub(crate) fn add_zero<'a>(rewrite: &mut Rewrite<'a>, ty: Type) -> Option<Value<'a>> {
    add_splat(rewrite, ty, Int::zero(ty.storage()?.width()))
}

/// Replaces the root by a constant with `bits` in each element.
#[inline]
pub fn replace_with_splat(rewrite: &mut Rewrite<'_>, bits: Int) -> Matched {
    let constant = add_splat(rewrite, rewrite.root().ty(), bits)?;
    rewrite.replace(constant)
}

/// Replaces the root by a constant that has no bit set.
pub(crate) fn replace_with_zero(rewrite: &mut Rewrite<'_>) -> Matched {
    let zero = add_zero(rewrite, rewrite.root().ty())?;
    rewrite.replace(zero)
}
