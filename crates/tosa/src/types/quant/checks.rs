//! The parts of the quant types, checked alike whether they come from text or from bytecode.

use foldir_ir::{Signedness, Type, TypeKind, ensure};
use foldir_numeric::{FloatFormat, Int};

use super::{Any, Calibrated, FLOAT_STORAGE, Quantile, Uniform, whole_range};

pub(super) type Checked<T> = Result<T, String>;

const MAX_STORAGE_WIDTH: u32 = 32;

/// How deep the braces around scales may nest.
pub(super) const MAX_SCALES_RANK: usize = 64;

/// A storage type with its range.
pub(super) struct Storage {
    ty: Type,
    range: Vec<i64>,
}

impl Storage {
    /// The whole range of `ty`.
    pub(super) fn new(ty: Type) -> Checked<Self> {
        let is_allowed = match ty.kind() {
            TypeKind::Int { width, .. } => (1..=MAX_STORAGE_WIDTH).contains(width),
            TypeKind::Float(format) => FLOAT_STORAGE.contains(format),
            _ => Quantile::of(ty).is_some(),
        };
        ensure!(
            is_allowed,
            "quantized values are stored as 1 to 32-bit integers, \
             f4E2M1FN, f8E4M3FN, f8E5M2 or a !quant.quantile"
        );
        let mark = ty.is_unsigned().then_some(1);
        Ok(Self { ty, range: whole_range(ty).into_iter().chain(mark).collect() })
    }

    /// `u8`, and not `ui8`.
    pub(super) fn short_unsigned(width: u32) -> Checked<Self> {
        let width = width.min(MAX_STORAGE_WIDTH + 1);
        let mut own =
            Self::new(Type::new(TypeKind::Int { width, signedness: Signedness::Unsigned }))?;
        own.range.truncate(2);
        Ok(own)
    }

    pub(super) fn within(mut self, [min, max]: [i64; 2]) -> Checked<Self> {
        let [least, greatest] = whole_range(self.ty);
        ensure!(
            least <= min && min < max && max <= greatest,
            "{min}:{max} is no range of {}",
            self.ty
        );
        self.range[..2].copy_from_slice(&[min, max]);
        Ok(self)
    }

    pub(super) fn any(self, expressed: Option<FloatFormat>) -> Type {
        Any::new(self.ty, &self.range, expressed.map(Type::float))
    }
}

pub(super) fn expressed(ty: Type) -> Checked<FloatFormat> {
    ty.float_format().ok_or_else(|| "a quantized type expresses a float type".into())
}

pub(super) fn calibrated(expressed: FloatFormat, [min, max]: [f64; 2]) -> Checked<Type> {
    ensure!(
        min.partial_cmp(&max).is_none_or(|order| order.is_lt()),
        "a calibrated range must rise"
    );
    Ok(Calibrated::new(Type::float(expressed), &[min, max].map(|bound| bound.to_bits() as i64)))
}

pub(super) fn quantile(
    stored: Type,
    number: Type,
    table: &[f64],
    range: Option<[i64; 2]>,
) -> Checked<Type> {
    let (storage, width) = (Storage::new(stored)?, stored.width().ok_or("tables do not nest")?);
    let count = match range {
        Some([min, max]) => storage.within([min, max]).map(|_| max - min + 1)?,
        None => 1 << width,
    };
    ensure!(table.len() as i64 == count, "the table needs {count} numbers, not {}", table.len());
    let table: Vec<_> = table.iter().map(|entry| entry.to_bits() as i64).collect();
    let range = range.as_ref().map(|range| &range[..]);
    Ok(Quantile::new(stored, Type::float(expressed(number)?), &table, range))
}

pub(super) fn axis(number: i64) -> Checked<i64> {
    ensure!(number >= 0, "a quantized axis cannot be negative");
    ensure!(i32::try_from(number).is_ok(), "a quantized axis must fit 31 bits");
    Ok(number)
}

pub(super) fn block_size(size: i64) -> Checked<i64> {
    ensure!(size > 0, "a block's size must be positive");
    Ok(size)
}

/// Which elements share a scale.
pub(super) enum Grouping {
    Tensor,
    Axis(i64),
    /// Each axis with its block size, and the shape of the scales.
    Block(Vec<[i64; 2]>, Vec<i64>),
}

/// The scales of a uniform type, as they are read.
pub(super) struct Scales {
    expressed: FloatFormat,
    /// The bits of each scale as an `f64`, and its zero point.
    entries: Vec<[i64; 2]>,
}

impl Scales {
    pub(super) fn new(expressed: FloatFormat) -> Self {
        Self { expressed, entries: Vec::new() }
    }

    pub(super) fn push(&mut self, scale: f64, zero_point: i64) -> Checked<()> {
        let format = self.expressed;
        let has_denormals = format.zero(false).is_some();
        let least = format.to_f64(&Int::from_u64(format.width(), has_denormals.into()));
        let is_outside = scale < least || scale > format.to_f64(&format.largest());
        ensure!(!is_outside, "a scale must be a positive {}", format.name());
        self.entries.push([scale.to_bits() as i64, zero_point]);
        Ok(())
    }

    pub(super) fn uniform(mut self, storage: Storage, grouping: Grouping) -> Checked<Type> {
        ensure!(!self.entries.is_empty(), "a quantized type needs a scale");
        let (axes, shape) = match &grouping {
            Grouping::Tensor => (None, None),
            Grouping::Axis(axis) => (Some(std::slice::from_ref(axis)), None),
            Grouping::Block(blocks, shape) => {
                self.narrow_to(storage.ty);
                (Some(blocks.as_flattened()), Some(&shape[..]))
            }
        };
        let (expressed, scales) = (Type::float(self.expressed), self.entries.as_flattened());
        Ok(Uniform::new(storage.ty, &storage.range, expressed, scales, axes, shape))
    }

    /// A sub-channel type holds its scales and zero points in its own two types.
    fn narrow_to(&mut self, storage: Type) {
        let spare_bits = 64 - storage.width().unwrap_or(64);
        for [scale, zero_point] in &mut self.entries {
            if let Some(rounded) = self.expressed.from_f64(f64::from_bits(*scale as u64)) {
                *scale = self.expressed.to_f64(&rounded).to_bits() as i64;
            }
            *zero_point = *zero_point << spare_bits >> spare_bits;
        }
    }
}
