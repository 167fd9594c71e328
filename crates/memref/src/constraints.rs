//! The types that the ops take.

use foldir_ir::{Attribute, Type, TypeConstraint, TypeKind};

use crate::Strides;

pub(crate) const BUFFER: TypeConstraint = TypeConstraint::new("a memref", Type::is_memref);

pub(crate) const RANKED: TypeConstraint =
    TypeConstraint::new("a ranked memref", |ty| ty.is_memref() && ty.rank().is_some());

pub(crate) const STATIC: TypeConstraint =
    TypeConstraint::new("a memref of static shape", |ty| ty.is_memref() && ty.has_static_shape());

pub(crate) const STRIDED: TypeConstraint =
    TypeConstraint::new("a memref with strides", |ty| Strides::of(ty).is_some());

pub(crate) const FLAT: TypeConstraint = TypeConstraint::new("a 1-D memref", is_flat);

pub(crate) const BYTES: TypeConstraint =
    TypeConstraint::new("a 1-D memref of i8", |ty| is_flat(ty) && ty.element() == Type::I8);

pub(crate) const EXTENTS: TypeConstraint =
    TypeConstraint::new("a 1-D memref of signless integers or indices", |ty| {
        is_flat(ty) && (ty.element() == Type::INDEX || ty.element().is_signless_int())
    });

pub(crate) const WITH_DIMENSIONS: TypeConstraint =
    TypeConstraint::new("a memref that is not of rank 0", |ty| {
        ty.is_memref() && ty.rank() != Some(0)
    });

pub(crate) const NUMBER: TypeConstraint =
    TypeConstraint::new("a signless integer or a float", |ty| {
        ty.is_signless_int() || ty.is_float()
    });

fn is_flat(ty: Type) -> bool {
    ty.is_memref() && ty.rank() == Some(1)
}

/// The extents of a type that its op declares to be ranked.
pub(crate) fn shape_of(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}

/// The layout that a memref type spells.
pub(crate) fn layout_of(ty: Type) -> Option<&'static Attribute> {
    if let TypeKind::MemRef { layout, .. } = ty.kind() { layout.as_ref() } else { None }
}

/// Whether a memref type spells no layout, or one whose map is the identity: `strided<[1]>`.
pub(crate) fn has_identity_layout(ty: Type) -> bool {
    layout_of(ty).is_none_or(|layout| {
        matches!(layout, Attribute::Strided(own) if own.offset == 0 && *own.strides == [1])
    })
}

/// The memory space of a memref type, unless that is the default one.
pub(crate) fn space_of(ty: Type) -> Option<&'static Attribute> {
    match ty.kind() {
        TypeKind::MemRef { space, .. } | TypeKind::UnrankedMemRef { space, .. } => space.as_ref(),
        _ => None,
    }
}
