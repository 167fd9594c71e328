//! The types that the ops take. Other dialects' elementwise ops take some of them too.

use std::mem::discriminant;

use foldir_ir::{Op, Type, TypeConstraint, Value, Verified, Version, ensure};

/// The element type of a vector or tensor, and any other type itself.
#[inline]
fn lane(ty: Type) -> Type {
    if ty.is_memref() { ty } else { ty.element() }
}

/// Like [`lane`], but also the element type of a ranked memref.
fn buffer_lane(ty: Type) -> Type {
    if ty.rank().is_some() { ty.element() } else { lane(ty) }
}

#[inline]
fn is_int_or_index(ty: Type) -> bool {
    ty.is_signless_int() || ty == Type::INDEX
}

pub(crate) const INTS: TypeConstraint =
    TypeConstraint::new("a signless integer, or a vector or tensor of them", |ty| {
        lane(ty).is_signless_int()
    });

/// What integer arithmetic takes.
pub const INTS_OR_INDICES: TypeConstraint =
    TypeConstraint::new("a signless integer or index, or a vector or tensor of them", |ty| {
        is_int_or_index(lane(ty))
    });

/// What float arithmetic takes.
pub const FLOATS: TypeConstraint =
    TypeConstraint::new("a float, or a vector or tensor of them", |ty| lane(ty).is_float());

/// What a comparison gives.
pub const BOOLS: TypeConstraint =
    TypeConstraint::new("i1, or a vector or tensor of i1", |ty| lane(ty) == Type::BOOL);

pub(crate) const INDEX_CASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or index, or a shaped type of them", |ty| {
        is_int_or_index(buffer_lane(ty))
    });

pub(crate) const BITCASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or float, or a shaped type of them", |ty| {
        buffer_lane(ty).is_signless_int() || buffer_lane(ty).is_float()
    });

/// LLVM 24 does not compute on `i0`.
#[inline]
pub fn check_widths(op: Op) -> Verified {
    let has_bits = |value: Value| value.ty().element().width() != Some(0);
    ensure!(
        op.version() < Version::Llvm24 || op.operands().chain(op.results()).all(has_bits),
        "cannot compute on i0 in LLVM 24"
    );
    Ok(())
}

/// Checks that an op can map each element of `from` to one of `to`.
pub fn check_same_layout(from: Type, to: Type) -> Verified {
    if from.is_shaped() || to.is_shaped() {
        let is_same_kind = discriminant(from.kind()) == discriminant(to.kind());
        ensure!(
            is_same_kind && from.is_scalable() == to.is_scalable() && from.shape_agrees_with(to),
            "works element by element, so {from} and {to} must be of one kind and shape"
        );
    }
    Ok(())
}
