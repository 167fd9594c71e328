//! The types that the ops take.

use foldir_ir::{Type, TypeConstraint};

fn has_dimensions(ty: Type) -> bool {
    ty.is_vector() && ty.rank() > Some(0)
}

fn is_row(ty: Type) -> bool {
    ty.is_vector() && ty.rank() == Some(1)
}

pub(crate) fn is_integer(ty: Type) -> bool {
    ty.is_int() || ty == Type::INDEX
}

pub(crate) const ANY_VECTOR: TypeConstraint = TypeConstraint::new("a vector", Type::is_vector);

pub(crate) const FIXED: TypeConstraint =
    TypeConstraint::new("a vector of fixed size", |ty| ty.is_vector() && !ty.is_scalable());

pub(crate) const LANES: TypeConstraint =
    TypeConstraint::new("a vector of rank 1 or more", has_dimensions);

pub(crate) const ROW: TypeConstraint = TypeConstraint::new("a vector of rank 1", is_row);

pub(crate) const SCALABLE_ROW: TypeConstraint =
    TypeConstraint::new("a scalable vector of rank 1", |ty| is_row(ty) && ty.is_scalable());

pub(crate) const FLOATS: TypeConstraint =
    TypeConstraint::new("a vector of floats", |ty| ty.is_vector() && ty.element().is_float());

pub(crate) const BOOLS: TypeConstraint =
    TypeConstraint::new("a vector of i1", |ty| ty.is_vector() && ty.element() == Type::BOOL);

pub(crate) const MASK: TypeConstraint =
    TypeConstraint::new("a vector of i1 of rank 1 or more", |ty| {
        has_dimensions(ty) && ty.element() == Type::BOOL
    });

pub(crate) const OFFSETS: TypeConstraint =
    TypeConstraint::new("a vector of integers of rank 1 or more", |ty| {
        has_dimensions(ty) && is_integer(ty.element())
    });

pub(crate) const MEMREF: TypeConstraint =
    TypeConstraint::new("a ranked memref", |ty| ty.is_memref() && ty.rank().is_some());

pub(crate) const ARRAY: TypeConstraint =
    TypeConstraint::new("a ranked tensor or memref", |ty| !ty.is_vector() && ty.rank().is_some());

pub(crate) const PRINTABLE: TypeConstraint = TypeConstraint::new("a number or a vector", |ty| {
    ty.is_vector() || is_integer(ty) || ty.is_float()
});
