//! TOSA's own types, and how it reads element types.

pub(crate) mod block_scaled;
pub(crate) mod quant;

use foldir_ir::{I32, Type, TypeKind, dialect_type, ensure};

dialect_type! {
    /// `!tosa.shape<4>`
    pub(crate) ShapeType = "tosa.shape" {
        parameters: (rank: I32),
        format: "`<` $rank `>`",
        verify: |shape| {
            ensure!(shape.rank() >= 0, "cannot have a negative rank");
            Ok(())
        },
        storage: |_| Some(Type::INDEX),
    }

    /// `!tosa.mxint8`
    pub(crate) MxInt8 = "tosa.mxint8" {}
}

/// The type `!tosa.shape<rank>`, whose values are lists of `rank` indices.
pub fn shape_type(rank: u32) -> Type {
    ShapeType::new(rank.into())
}

/// How many indices a value of `ty` lists, if that is a `!tosa.shape`.
pub fn shape_rank(ty: Type) -> Option<usize> {
    ShapeType::of(ty)?.rank().try_into().ok()
}

pub(crate) fn is_mxint8(ty: Type) -> bool {
    MxInt8::of(ty).is_some()
}

/// The integer type that holds the values of a quantized type; unsigned if they are.
pub(crate) fn quantized_storage(ty: Type) -> Option<Type> {
    match ty.kind() {
        TypeKind::Dialect(ty) if ty.def.name.starts_with("quant.") => {
            (ty.def.storage?)(&ty.parameters)
        }
        _ => None,
    }
}

/// The element type of `ty`, or for a quantized one the type that holds its values.
pub(crate) fn stored_element(ty: Type) -> Type {
    let element = ty.element();
    quantized_storage(element).unwrap_or(element)
}

/// Whether the elements of `ty` can be negative. `i1` and unsigned elements cannot.
pub(crate) fn is_signed(ty: Type) -> bool {
    let element = stored_element(ty);
    element != Type::BOOL && !element.is_unsigned()
}
