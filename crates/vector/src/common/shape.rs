//! The dimensions of vector types, and the checks on them.

use foldir_ir::{Op, Type, TypeKind, Value, Verified, ensure};

/// One dimension of a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Extent {
    pub(crate) size: i64,
    /// Whether the size is multiplied by `vector.vscale`.
    pub(crate) is_scalable: bool,
}

impl Extent {
    pub(crate) const fn fixed(size: i64) -> Self {
        Self { size, is_scalable: false }
    }
}

/// The dimensions of a vector type. Any other has none.
pub(crate) fn extents(ty: Type) -> Vec<Extent> {
    let TypeKind::Vector { shape, scalable, .. } = ty.kind() else { return Vec::new() };
    let extent = |(dim, &size)| Extent { size, is_scalable: scalable.binary_search(&dim).is_ok() };
    shape.iter().enumerate().map(extent).collect()
}

/// The sizes of a vector type, scalable or not. Any other has none.
pub(crate) fn sizes(ty: Type) -> &'static [i64] {
    ty.shape().filter(|_| ty.is_vector()).unwrap_or_default()
}

pub(crate) fn vector_of(extents: &[Extent], element: Type) -> Type {
    let shape = extents.iter().map(|extent| extent.size).collect();
    let scalable = (0..extents.len()).filter(|&dim| extents[dim].is_scalable).collect();
    Type::new(TypeKind::Vector { shape, scalable, element })
}

/// Like [`vector_of`], but a scalar if there are no `extents`.
pub(crate) fn vector_or_scalar(extents: &[Extent], element: Type) -> Type {
    if extents.is_empty() { element } else { vector_of(extents, element) }
}

/// The element type of a vector, and any other type itself.
pub(crate) fn lane(ty: Type) -> Type {
    if ty.is_vector() { ty.element() } else { ty }
}

/// The bits in the last dimension of a vector or in a scalar, if its elements are numbers.
pub(crate) fn row_bits(op: Op, ty: Type) -> Option<i128> {
    let width = if lane(ty) == Type::INDEX { op.index_width() } else { lane(ty).width()? };
    Some(i128::from(width) * i128::from(*sizes(ty).last().unwrap_or(&1)))
}

/// Checks that `value` is a scalar or vector of the elements of `other`.
pub(crate) fn verify_lanes(value: Value, other: Type) -> Verified {
    let (ty, element) = (value.ty(), lane(other));
    ensure!(lane(ty) == element, "needs a scalar or vector of {element}, not {ty}");
    Ok(())
}

pub(crate) fn verify_result(op: Op, expected: Type) -> Verified {
    ensure!(op.ty() == expected, "gives {expected}, not {}", op.ty());
    Ok(())
}
