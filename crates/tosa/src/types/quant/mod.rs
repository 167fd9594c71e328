//! The `quant` dialect's types: integers that stand for real numbers.
//!
//! TOSA computes on the stored integers alone, so scales and zero points are only kept.
//!
//! A range is its two bounds. A third word marks the storage `ui8`, which MLIR keeps apart from `u8`
//! though both hold the values of a `ui8`.

pub(crate) mod bytecode;
mod parse;
mod print;

use foldir_ir::{Attribute, ParametricDef, Type, TypeKind, Version};
use foldir_numeric::FloatFormat;

use self::parse::{parse_any, parse_calibrated, parse_uniform};
use self::print::{print_calibrated, print_types, print_uniform};

/// Its parameters are the storage type, its range, the expressed type, each scale's bits with its
/// zero point, and then nothing, an axis, or each axis with its block size and the scales' shape.
pub(crate) static UNIFORM: ParametricDef = ParametricDef {
    name: "quant.uniform",
    parse: |parser| parser.enclosed("<", ">", parse_uniform),
    print: print_uniform,
    storage: Some(first_type),
    since,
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
    since,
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

/// The float formats that LLVM 24 can store quantized values in.
const FLOAT_STORAGE: [FloatFormat; 3] =
    [FloatFormat::F4E2M1FN, FloatFormat::F8E4M3FN, FloatFormat::F8E5M2];

/// Whether `ty` is a `!quant.quantile`: a table of numbers, which the stored integers index.
fn is_quantile(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Opaque(text) if text.starts_with(b"quant.quantile<"))
}

fn since(parameters: &[Attribute]) -> Version {
    if first_type(parameters).is_some_and(Type::is_int) { Version::Llvm22 } else { Version::Llvm24 }
}

/// The least and greatest values of `storage`. Those of a quantile type are its own affair.
fn whole_range(storage: Type) -> [i64; 2] {
    match (storage.float_format(), storage.width()) {
        (Some(format), _) => [-1, 1].map(|sign| sign * format.to_f64(&format.largest()) as i64),
        (None, Some(width)) if storage.is_unsigned() => [0, (1 << width) - 1],
        (None, Some(width)) => [-1 << (width - 1), (1 << (width - 1)) - 1],
        (None, None) => [i64::MIN, i64::MAX],
    }
}
