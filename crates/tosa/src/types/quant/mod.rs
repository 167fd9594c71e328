//! The `quant` dialect's types: integers that stand for real numbers.
//!
//! TOSA computes on the stored integers alone, so scales and zero points are only kept.

pub(crate) mod bytecode;
mod parse;
mod print;

use foldir_ir::{Attribute, ParametricDef, Type, Version};

use self::parse::{parse_any, parse_calibrated, parse_uniform};
use self::print::{print_calibrated, print_types, print_uniform};

/// Its parameters are the storage type, its range, the expressed type, each scale's bits with its
/// zero point, and then nothing, an axis, or each axis with its block size and the scales' shape.
pub(crate) static UNIFORM: ParametricDef = ParametricDef {
    name: "quant.uniform",
    parse: |parser| parser.enclosed("<", ">", parse_uniform),
    print: print_uniform,
    storage: Some(first_type),
    since: |_| Version::Llvm22,
};

/// Its parameters are the storage type, its range, and perhaps the expressed type.
pub(crate) static ANY: ParametricDef = ParametricDef {
    name: "quant.any",
    parse: |parser| parser.enclosed("<", ">", parse_any),
    print: |parameters, printer| {
        print_types(parameters, printer);
        printer.text(">");
    },
    storage: Some(first_type),
    since: |_| Version::Llvm22,
};

/// Its parameters are the expressed type and the bits of the two bounds.
pub(crate) static CALIBRATED: ParametricDef = ParametricDef {
    name: "quant.calibrated",
    parse: |parser| parser.enclosed("<", ">", parse_calibrated),
    print: print_calibrated,
    storage: None,
    since: |_| Version::Llvm22,
};

/// Whether `ty` is a `!quant.uniform` with one scale for the whole tensor.
pub(crate) fn is_per_tensor(ty: Type) -> bool {
    matches!(ty.parameters_of(&UNIFORM), Some([_, _, _, _]))
}

fn first_type(parameters: &[Attribute]) -> Option<Type> {
    if let Some(Attribute::Type(ty)) = parameters.first() { Some(*ty) } else { None }
}

fn whole_range(storage: Type) -> [i64; 2] {
    let count = 1 << storage.width().unwrap_or_default();
    let least = if storage.is_unsigned() { 0 } else { -count / 2 };
    [least, least + count - 1]
}
