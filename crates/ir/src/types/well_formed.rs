//! Which builtin types are well formed.

use crate::{Attribute, DYNAMIC, Shape, Type, TypeKind, Verified, ensure};

/// The widest integer type.
const MAX_INT_WIDTH: u32 = (1 << 24) - 1;

impl TypeKind {
    /// A memref type, unranked if there is no `shape`. A layout or space that is the default is
    /// left out, so that equal types are spelled alike.
    pub fn memref(
        shape: Option<Shape>,
        element: Type,
        layout: Option<Attribute>,
        space: Option<Attribute>,
    ) -> Self {
        let space = space.filter(|space| space.as_i64() != Some(0));
        let Some(shape) = shape else { return Self::UnrankedMemRef { element, space } };
        let is_default = |layout: &Attribute| matches!(layout, Attribute::AffineMap(map) if map.is_identity() && map.dims == shape.len());
        Self::MemRef { layout: layout.filter(|layout| !is_default(layout)), shape, element, space }
    }

    /// Checks that MLIR has such a type. Readers call this before [`Type::new`].
    #[inline]
    pub fn check(&self) -> Verified {
        match self {
            Self::Int { width, .. } => {
                ensure!(*width <= MAX_INT_WIDTH, "integers are limited to {MAX_INT_WIDTH} bits");
                Ok(())
            }
            Self::Index | Self::Float(_) => Ok(()),
            _ => self.check_composite(),
        }
    }

    fn check_composite(&self) -> Verified {
        let is_number = |ty: Type| ty.is_int() || ty.is_float() || ty == Type::INDEX;
        let is_extension = |ty: Type| matches!(ty.kind(), Self::Dialect(_) | Self::Opaque(_));
        let is_storable = |ty: Type| {
            is_number(ty)
                || is_extension(ty)
                || ty.is_vector()
                || matches!(ty.kind(), Self::Complex(_))
        };
        if let Self::Tensor { shape, .. } | Self::MemRef { shape, .. } = self {
            ensure!(shape.iter().all(|&n| n >= 0 || n == DYNAMIC), "an extent cannot be negative");
        }
        match self {
            Self::Complex(part) => {
                ensure!(
                    part.is_int() || part.is_float(),
                    "a complex number cannot consist of {part}"
                );
            }
            Self::Tensor { element, .. } | Self::UnrankedTensor(element) => {
                ensure!(is_storable(*element), "a tensor cannot have elements of type {element}");
            }
            Self::Vector { shape, element, .. } => {
                ensure!(
                    shape.iter().all(|&extent| extent > 0),
                    "a vector's extents must be positive"
                );
                let is_allowed = is_number(*element) || matches!(element.kind(), Self::Opaque(_));
                ensure!(is_allowed, "a vector cannot have elements of type {element}");
            }
            Self::MemRef { element, space, .. } | Self::UnrankedMemRef { element, space } => {
                let is_allowed = is_storable(*element) || element.is_memref();
                ensure!(is_allowed, "a memref cannot have elements of type {element}");
                ensure!(
                    space.as_ref().is_none_or(is_memory_space),
                    "a memory space is an integer, a string, a dictionary or a dialect's attribute"
                );
            }
            _ => {}
        }
        if let Self::MemRef { shape, layout: Some(layout), .. } = self {
            let (rank, covered) = match layout {
                Attribute::AffineMap(map) => (shape.len(), map.dims),
                Attribute::Strided(strided) => (shape.len(), strided.strides.len()),
                _ => return Ok(()),
            };
            ensure!(
                rank == covered,
                "a memref of rank {rank} cannot have a layout of rank {covered}"
            );
        }
        Ok(())
    }
}

fn is_memory_space(space: &Attribute) -> bool {
    use Attribute::{Dialect, Dictionary, Enum, Int, Opaque, String};
    matches!(space, Int(..) | String(..) | Dictionary(_) | Enum(..) | Dialect(_) | Opaque(..))
}
