//! The `quant` dialect's types: integers that stand for real numbers.
//!
//! TOSA computes on the stored integers alone. Only the dialect's casts use scales and zero points.
//!
//! A range is its two bounds. A third word marks the storage `ui8`, which MLIR keeps apart from `u8`
//! though both hold the values of a `ui8`.

pub(crate) mod bytecode;
mod checks;
mod parse;
mod print;

use foldir_ir::{AnyType, I64Array, Optional, Type, Version, dialect_type};
use foldir_numeric::FloatFormat;

use self::parse::{parse_any, parse_calibrated, parse_quantile, parse_uniform};
use self::print::{print_any, print_calibrated, print_quantile, print_uniform};

dialect_type! {
    /// Its `scales` are the bits of each as an `f64`, with its zero point. Its `axes` are absent if
    /// there is one scale, an axis, or each axis with its block size if the scales have a `shape`.
    pub(crate) Uniform = "quant.uniform" {
        parameters: (
            stored: AnyType,
            range: I64Array,
            expressed: AnyType,
            scales: I64Array,
            axes: Optional<I64Array>,
            shape: Optional<I64Array>,
        ),
        parse: |parser| parser.enclosed("<", ">", parse_uniform),
        print: print_uniform,
        storage: |own| Some(own.stored()),
        since: |own| since(own.stored()),
    }

    /// Quantized in a way that is left open.
    pub(crate) Any = "quant.any" {
        parameters: (stored: AnyType, range: I64Array, expressed: Optional<AnyType>),
        parse: |parser| parser.enclosed("<", ">", parse_any),
        print: print_any,
        storage: |own| Some(own.stored()),
        since: |own| since(own.stored()),
    }

    /// Floats that have been seen to lie within `bounds`, the bits of two `f64`s.
    pub(crate) Calibrated = "quant.calibrated" {
        parameters: (expressed: AnyType, bounds: I64Array),
        parse: |parser| parser.enclosed("<", ">", parse_calibrated),
        print: print_calibrated,
    }

    /// A storage type whose values index a `table` of numbers, each the bits of an `f64`.
    pub(crate) Quantile = "quant.quantile" {
        parameters: (stored: AnyType, number: AnyType, table: I64Array, range: Optional<I64Array>),
        parse: |parser| parser.enclosed("<", ">", parse_quantile),
        print: print_quantile,
        since: |_| Version::Llvm24,
    }
}

impl Uniform<'_> {
    /// How many scales there are along each axis of a tensor of this rank, if it has their axes.
    pub(crate) fn scales_shape(self, rank: usize) -> Option<Vec<i64>> {
        let mut counts = vec![1; rank];
        match (self.shape(), self.axes()) {
            (Some(shape), _) => return (shape.len() == rank).then(|| shape.to_vec()),
            (_, Some(&[axis])) => *counts.get_mut(axis as usize)? = self.scales().len() as i64 / 2,
            _ => {}
        }
        Some(counts)
    }
}

/// For a quantized type, the float type that it stands for, if it names one.
pub(crate) fn expressed_by(ty: Type) -> Option<Option<Type>> {
    let named =
        Uniform::of(ty).map(Uniform::expressed).or(Calibrated::of(ty).map(Calibrated::expressed));
    named.map(Some).or_else(|| Any::of(ty).map(Any::expressed))
}

/// Whether `ty` is a `!quant.uniform` with one scale for the whole tensor.
pub(crate) fn is_per_tensor(ty: Type) -> bool {
    Uniform::of(ty).is_some_and(|own| own.axes().is_none())
}

/// The float formats that LLVM 24 can store quantized values in.
const FLOAT_STORAGE: [FloatFormat; 3] =
    [FloatFormat::F4E2M1FN, FloatFormat::F8E4M3FN, FloatFormat::F8E5M2];

fn since(storage: Type) -> Version {
    if storage.is_int() { Version::Llvm22 } else { Version::Llvm24 }
}

/// The least and greatest values of `storage`.
fn whole_range(storage: Type) -> [i64; 2] {
    match (storage.float_format(), storage.width()) {
        (Some(format), _) => [-1, 1].map(|sign| sign * format.to_f64(&format.largest()) as i64),
        (None, Some(width)) if storage.is_unsigned() => [0, (1 << width) - 1],
        (None, Some(width)) => [-1 << (width - 1), (1 << (width - 1)) - 1],
        (None, None) => Quantile::of(storage).map_or([0; 2], |own| match own.range() {
            Some(&[min, max]) => [min, max],
            _ => whole_range(own.stored()),
        }),
    }
}
