//! The types that the ops take.

use foldir_ir::{Type, TypeConstraint};

pub(crate) const TENSOR_TYPE: TypeConstraint = TypeConstraint::new("a tensor", Type::is_tensor);

pub(crate) const STATIC: TypeConstraint =
    TypeConstraint::new("a tensor of static shape", |ty| ty.is_tensor() && ty.has_static_shape());

pub(crate) const WITH_DIMENSIONS: TypeConstraint =
    TypeConstraint::new("a tensor that is not of rank 0", |ty| {
        ty.is_tensor() && ty.rank() != Some(0)
    });

pub(crate) const NUMBERS: TypeConstraint =
    TypeConstraint::new("a tensor of integers or floats", |ty| {
        ty.is_tensor() && ty.element().width().is_some()
    });

pub(crate) const COORDINATES: TypeConstraint =
    TypeConstraint::new("a ranked tensor of signless integers or indices", holds_indices);

pub(crate) const EXTENTS: TypeConstraint =
    TypeConstraint::new("a 1-D tensor of signless integers or indices", |ty| {
        holds_indices(ty) && ty.rank() == Some(1)
    });

fn holds_indices(ty: Type) -> bool {
    ty.is_ranked_tensor() && (ty.element() == Type::INDEX || ty.element().is_signless_int())
}

/// The extents of a type that its op declares to be ranked.
#[inline]
pub(crate) fn shape_of(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}
