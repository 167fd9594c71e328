//! TOSA's own types, and how it reads element types.

pub(crate) mod block_scaled;
pub(crate) mod quant;

use foldir_ir::{Attribute, ParametricDef, Type, TypeKind, Version};

/// `!tosa.shape<4>`
pub(crate) static SHAPE_TYPE: ParametricDef = ParametricDef {
    name: "tosa.shape",
    parse: |parser| {
        parser.expect("<")?;
        let start = parser.offset();
        let rank: i32 = parser.integer()?;
        if rank < 0 {
            return Err(parser.error_at(start, "the rank of a shape cannot be negative"));
        }
        parser.expect(">")?;
        Ok(vec![Attribute::int(Type::I32, rank.into())])
    },
    print: |rank, printer| {
        printer.list("<", ">", rank, |printer, rank| printer.attribute_without_type(rank));
    },
    storage: Some(|_| Some(Type::INDEX)),
    since: |_| Version::Llvm22,
};

/// `!tosa.mxint8`
pub(crate) static MXINT8_TYPE: ParametricDef = ParametricDef {
    name: "tosa.mxint8",
    parse: |_| Ok(Vec::new()),
    print: |_, _| {},
    storage: None,
    since: |_| Version::Llvm22,
};

/// The type `!tosa.shape<rank>`, whose values are lists of `rank` indices.
pub fn shape_type(rank: u32) -> Type {
    Type::dialect(&SHAPE_TYPE, &[Attribute::int(Type::I32, rank.into())])
}

/// How many indices a value of `ty` lists, if that is a `!tosa.shape`.
pub fn shape_rank(ty: Type) -> Option<usize> {
    ty.parameters_of(&SHAPE_TYPE)?.first()?.as_i64()?.try_into().ok()
}

pub(crate) fn is_mxint8(ty: Type) -> bool {
    ty.parameters_of(&MXINT8_TYPE).is_some()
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
