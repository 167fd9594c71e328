//! The types that the ops take.

use foldir_ir::{Type, TypeConstraint};

pub(crate) const SHAPED: TypeConstraint =
    TypeConstraint::new("a ranked tensor or memref", is_array);

/// Whether `ty` is a ranked tensor or memref. An op sees any other operand as one scalar.
#[inline]
pub(crate) fn is_array(ty: Type) -> bool {
    !ty.is_vector() && ty.shape().is_some()
}

/// The extents over which an op indexes a value of `ty`.
#[inline]
pub(crate) fn shape_of(ty: Type) -> &'static [i64] {
    ty.shape().filter(|_| !ty.is_vector()).unwrap_or_default()
}

/// The type in which an op's region sees a value of `ty`.
#[inline]
pub(crate) fn scalar_of(ty: Type) -> Type {
    if is_array(ty) { ty.element() } else { ty }
}
