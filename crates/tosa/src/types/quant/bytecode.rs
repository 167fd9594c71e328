//! The `quant` dialect's binary encoding of its types.

use foldir_ir::{Attribute, EncodedFields, Type, ensure};

use super::checks::{self, Checked, Grouping, MAX_SCALES_RANK, Scales, Storage};

const ANY: u64 = 1;
const ANY_WITH_EXPRESSED_TYPE: u64 = 2;
const CALIBRATED: u64 = 3;
const PER_TENSOR: u64 = 4;
const PER_AXIS: u64 = 5;
const PER_BLOCK: u64 = 6;
const QUANTILE: u64 = 7;

/// The type that `fields` encode, if that is of a known kind.
pub(crate) fn decode_type(fields: &mut dyn EncodedFields) -> Checked<Option<Type>> {
    let ty = match fields.unsigned()? {
        code @ (ANY | ANY_WITH_EXPRESSED_TYPE) => {
            let storage = storage(fields)?;
            let expressed = (code != ANY).then(|| checks::expressed(fields.ty()?)).transpose()?;
            storage.within([fields.signed()?, fields.signed()?])?.any(expressed)
        }
        CALIBRATED => {
            let expressed = checks::expressed(fields.ty()?)?;
            checks::calibrated(expressed, [fields.signed()?, fields.signed()?].map(real))?
        }
        code @ (PER_TENSOR | PER_AXIS | PER_BLOCK) => uniform(code, fields)?,
        QUANTILE => quantile(fields)?,
        _ => return Ok(None),
    };
    Ok(Some(ty))
}

/// An `f64`, from its bits.
fn real(bits: i64) -> f64 {
    f64::from_bits(bits as u64)
}

fn storage(fields: &mut dyn EncodedFields) -> Checked<Storage> {
    let (is_signed, ty) = (fields.unsigned()? & 1 == 1, fields.ty()?);
    match ty.width().filter(|_| ty.is_signless_int() && !is_signed) {
        Some(width) => Storage::short_unsigned(width),
        None => Storage::new(ty),
    }
}

fn quantile(fields: &mut dyn EncodedFields) -> Checked<Type> {
    let (stored, number, len) = (fields.ty()?, fields.ty()?, fields.unsigned()?);
    let table: Vec<_> = (0..len).map(|_| fields.signed().map(real)).collect::<Checked<_>>()?;
    let mut bound = || fields.bool()?.then(|| fields.signed()).transpose();
    let range = bound()?.zip(bound()?).map(<[i64; 2]>::from);
    checks::quantile(stored, number, &table, range)
}

fn uniform(code: u64, fields: &mut dyn EncodedFields) -> Checked<Type> {
    let (storage, mut scales) = (storage(fields)?, Scales::new(checks::expressed(fields.ty()?)?));
    let mut grouping = Grouping::Tensor;
    match code {
        PER_TENSOR => scales.push(real(fields.signed()?), fields.signed()?)?,
        PER_AXIS => grouping = Grouping::Axis(checks::axis(fields.unsigned()? as i64)?),
        _ => {}
    }
    let storage = storage.within([fields.signed()?, fields.signed()?])?;
    match code {
        PER_AXIS => pairs(fields)?.try_for_each(|(bits, zero)| scales.push(real(bits), zero))?,
        PER_BLOCK => {
            let block = |(axis, size)| Ok([checks::axis(axis)?, checks::block_size(size)?]);
            let blocks = pairs(fields)?.map(block).collect::<Checked<_>>()?;
            grouping = Grouping::Block(blocks, scales_of_blocks(fields, &mut scales)?);
        }
        _ => {}
    }
    scales.uniform(storage, grouping)
}

/// Two lists of one length, pair by pair.
fn pairs(fields: &mut dyn EncodedFields) -> Checked<impl Iterator<Item = (i64, i64)> + use<>> {
    let mut list = || (0..fields.unsigned()?).map(|_| fields.signed()).collect::<Checked<Vec<_>>>();
    let (first, second) = (list()?, list()?);
    ensure!(first.len() == second.len(), "a quantized type has lists of different lengths");
    Ok(first.into_iter().zip(second))
}

/// Adds a tensor of scales and one of zero points to `all`. Gives their shape.
fn scales_of_blocks(fields: &mut dyn EncodedFields, all: &mut Scales) -> Checked<Vec<i64>> {
    let [scales, zero_points] = [fields.attribute()?, fields.attribute()?];
    let format = scales.ty().map(Type::element).and_then(Type::float_format);
    let parts = format.zip(scales.to_tensor()).zip(Attribute::to_tensor(&zero_points));
    let ((format, scales), zero_points) = parts
        .filter(|((_, scales), zero_points)| scales.shape() == zero_points.shape())
        .ok_or("a quantized type needs a zero point for each of its scales")?;
    let rank = scales.rank();
    ensure!(
        (1..=MAX_SCALES_RANK).contains(&rank),
        "a quantized type cannot have scales of rank {rank}"
    );
    // A splat takes no room in the file, and each of its elements this many bytes once printed.
    fields.charge(scales.len().saturating_mul(64 + 2 * rank))?;
    for (bits, zero_point) in scales.iter().zip(zero_points.iter()) {
        all.push(format.to_f64(&bits), zero_point.to_i64().unwrap_or(i64::MAX))?;
    }
    Ok(scales.shape().iter().map(|&extent| extent as i64).collect())
}
