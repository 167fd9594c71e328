//! The `quant` dialect's binary encoding of its types. Each is turned into its text, whose reader
//! has all the checks.

use foldir_ir::{Attribute, EncodedFields, Type, ensure};

type Read<T> = Result<T, String>;

const ANY: u64 = 1;
const ANY_WITH_EXPRESSED_TYPE: u64 = 2;
const CALIBRATED: u64 = 3;
const PER_TENSOR: u64 = 4;
const PER_AXIS: u64 = 5;
const PER_BLOCK: u64 = 6;

/// The text of the type that `fields` encode, if that is of a known kind.
pub(crate) fn spell_encoded_type(fields: &mut dyn EncodedFields) -> Read<Option<String>> {
    let code = fields.unsigned()?;
    if code == CALIBRATED {
        let (expressed, min, max) = (fields.ty()?, real(fields.signed()?), real(fields.signed()?));
        return Ok(Some(format!("!quant.calibrated<{expressed}<{min}:{max}>>")));
    }
    if !(ANY..=PER_BLOCK).contains(&code) {
        return Ok(None);
    }
    let (is_signed, storage) = (fields.unsigned()? & 1 == 1, fields.ty()?);
    let storage = match storage.width().filter(|_| storage.is_signless_int() && !is_signed) {
        Some(width) => format!("u{width}"),
        None => storage.to_string(),
    };
    let expressed = if code == ANY { String::new() } else { format!(":{}", fields.ty()?) };
    let mut grouping = match code {
        PER_TENSOR => format!(", {}", scale(fields.signed()?, fields.signed()?)),
        PER_AXIS => format!(":{}", fields.unsigned()?),
        _ => String::new(),
    };
    let types = format!("{storage}<{}:{}>{expressed}", fields.signed()?, fields.signed()?);
    match code {
        ANY | ANY_WITH_EXPRESSED_TYPE => return Ok(Some(format!("!quant.any<{types}>"))),
        PER_AXIS => grouping += &format!(", {{{}}}", pairs(fields, scale)?),
        PER_BLOCK => {
            let blocks = pairs(fields, |axis, size| format!("{axis}:{size}"))?;
            grouping = format!(":{{{blocks}}}, {}", scales_of_blocks(fields)?);
        }
        _ => {}
    }
    Ok(Some(format!("!quant.uniform<{types}{grouping}>")))
}

/// An `f64`, from its bits.
fn real(bits: i64) -> String {
    format!("0x{bits:016X}")
}

fn scale(bits: i64, zero_point: i64) -> String {
    format!("{}:{zero_point}", real(bits))
}

/// Two lists of one length, spelled pair by pair.
fn pairs(fields: &mut dyn EncodedFields, spell: fn(i64, i64) -> String) -> Read<String> {
    let mut list = || (0..fields.unsigned()?).map(|_| fields.signed()).collect::<Read<Vec<_>>>();
    let (first, second) = (list()?, list()?);
    ensure!(first.len() == second.len(), "a quantized type has lists of different lengths");
    Ok(first.into_iter().zip(second).map(|(a, b)| spell(a, b)).collect::<Vec<_>>().join(","))
}

/// A tensor of scales and one of zero points, in nested braces.
fn scales_of_blocks(fields: &mut dyn EncodedFields) -> Read<String> {
    let [scales, zero_points] = [fields.attribute()?, fields.attribute()?];
    let format = scales.ty().map(Type::element).and_then(Type::float_format);
    let parts = format.zip(scales.to_tensor()).zip(Attribute::to_tensor(&zero_points));
    let ((format, scales), zero_points) = parts
        .filter(|((_, scales), zero_points)| {
            scales.shape() == zero_points.shape() && !scales.is_empty()
        })
        .ok_or("a quantized type needs a zero point for each of its scales")?;
    // A splat takes no room in the file, and each of its elements takes this many bytes below.
    fields.charge(scales.len().saturating_mul(64 + 2 * scales.rank()))?;
    let spell = |(bits, zero_point): (_, foldir_numeric::Int)| {
        scale(format.to_f64(&bits).to_bits() as i64, zero_point.to_i64().unwrap_or(i64::MAX))
    };
    let mut rows: Vec<_> = scales.iter().zip(zero_points.iter()).map(spell).collect();
    for &extent in scales.shape().iter().rev() {
        rows = rows.chunks(extent).map(|row| format!("{{{}}}", row.join(","))).collect();
    }
    Ok(rows.concat())
}
