//! Reading the quant types, with all their checks.

use foldir_ir::{Attribute, Parsed, Parser, Signedness, Type, TypeKind};
use foldir_numeric::{FloatFormat, Int};

use super::{FLOAT_STORAGE, is_quantile, whole_range};

const MAX_STORAGE_WIDTH: u32 = 32;

/// How deep the braces around scales may nest.
const MAX_SCALES_RANK: usize = 64;

fn words(values: &[i64]) -> Attribute {
    Attribute::dense_array(Type::I64, values)
}

/// `i8`, `u8` or another storage type, and perhaps `<min:max>`.
fn parse_storage(parser: &mut Parser<'_>) -> Parsed<(Type, Vec<Attribute>)> {
    let start = parser.offset();
    let is_short = parser.peek_keyword().starts_with(b"u") && !parser.is_at_type();
    let storage = if is_short {
        let width = String::from_utf8_lossy(&parser.keyword()?[1..]).parse().ok();
        width.map(|width| Type::new(TypeKind::Int { width, signedness: Signedness::Unsigned }))
    } else {
        Some(parser.ty()?)
    };
    let Some(storage) = storage.filter(|&ty| is_storage(ty)) else {
        let message = "quantized values are stored as 1 to 32-bit integers, \
                       f4E2M1FN, f8E4M3FN, f8E5M2 or a !quant.quantile";
        return Err(parser.error_at(start, message));
    };
    let [least, greatest] = whole_range(storage);
    let [min, max] = match parser.is_at("<") {
        true => parser.enclosed("<", ">", |parser| pair(parser, Parser::integer))?,
        false => [least, greatest],
    };
    if !(least <= min && min < max && max <= greatest) {
        return Err(parser.error_at(start, format_args!("{min}:{max} is no range of {storage}")));
    }
    let is_marked = storage.is_unsigned() && !is_short;
    let range = if is_marked { words(&[min, max, 1]) } else { words(&[min, max]) };
    Ok((storage, vec![Attribute::Type(storage), range]))
}

fn is_storage(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Int { width, .. } => (1..=MAX_STORAGE_WIDTH).contains(width),
        TypeKind::Float(format) => FLOAT_STORAGE.contains(format),
        _ => is_quantile(ty),
    }
}

/// `a:b`
fn pair<'s, T>(
    parser: &mut Parser<'s>,
    item: impl Fn(&mut Parser<'s>) -> Parsed<T>,
) -> Parsed<[T; 2]> {
    let first = item(parser)?;
    parser.expect(":")?;
    Ok([first, item(parser)?])
}

fn parse_expressed(parser: &mut Parser<'_>) -> Parsed<FloatFormat> {
    let start = parser.offset();
    let format = parser.ty()?.float_format();
    format.ok_or_else(|| parser.error_at(start, "a quantized type expresses a float type"))
}

fn parse_real(parser: &mut Parser<'_>) -> Parsed<f64> {
    parser.scalar(Type::F64).map(|bits| f64::from_bits(bits.low_u64()))
}

pub(super) fn parse_any(parser: &mut Parser<'_>) -> Parsed<Vec<Attribute>> {
    let (_, mut parameters) = parse_storage(parser)?;
    if parser.eat(":") {
        parameters.push(Attribute::Type(Type::float(parse_expressed(parser)?)));
    }
    Ok(parameters)
}

pub(super) fn parse_calibrated(parser: &mut Parser<'_>) -> Parsed<Vec<Attribute>> {
    let (expressed, start) = (Type::float(parse_expressed(parser)?), parser.offset());
    let [min, max] = parser.enclosed("<", ">", |parser| pair(parser, parse_real))?;
    if max <= min {
        return Err(parser.error_at(start, "a calibrated range must rise"));
    }
    Ok(vec![Attribute::Type(expressed), words(&[min, max].map(|bound| bound.to_bits() as i64))])
}

pub(super) fn parse_uniform(parser: &mut Parser<'_>) -> Parsed<Vec<Attribute>> {
    let (storage, mut parameters) = parse_storage(parser)?;
    parser.expect(":")?;
    let mut scales = Scales { expressed: parse_expressed(parser)?, entries: Vec::new() };
    let grouping = if !parser.eat(":") {
        parser.expect(",")?;
        scales.parse_one(parser)?;
        Vec::new()
    } else if parser.is_at("{") {
        let blocks: Vec<_> = parser.list("{", "}", parse_block)?;
        parser.expect(",")?;
        let shape = scales.parse_braced(parser, 0)?;
        scales.narrow_to(storage);
        vec![words(blocks.as_flattened()), words(&shape)]
    } else {
        let axis = parse_axis(parser)?;
        parser.expect(",")?;
        scales.parse_braced(parser, 0)?;
        vec![words(&[axis])]
    };
    let expressed = Attribute::Type(Type::float(scales.expressed));
    parameters.extend([expressed, words(scales.entries.as_flattened())]);
    parameters.extend(grouping);
    Ok(parameters)
}

fn parse_axis(parser: &mut Parser<'_>) -> Parsed<i64> {
    let start = parser.offset();
    match parser.integer::<i32>()? {
        ..0 => Err(parser.error_at(start, "a quantized axis cannot be negative")),
        axis => Ok(axis.into()),
    }
}

/// `axis:size`
fn parse_block(parser: &mut Parser<'_>) -> Parsed<[i64; 2]> {
    let (start, axis) = (parser.offset(), parse_axis(parser)?);
    parser.expect(":")?;
    match parser.integer()? {
        ..=0 => Err(parser.error_at(start, "a block's size must be positive")),
        size => Ok([axis, size]),
    }
}

/// The scales of a uniform type, as they are read.
struct Scales {
    expressed: FloatFormat,
    /// The bits of each scale as an `f64`, and its zero point.
    entries: Vec<[i64; 2]>,
}

impl Scales {
    /// `scale` or `scale:zero_point`
    fn parse_one(&mut self, parser: &mut Parser<'_>) -> Parsed {
        let (start, scale, format) = (parser.offset(), parse_real(parser)?, self.expressed);
        let has_denormals = format.zero(false).is_some();
        let least = format.to_f64(&Int::from_u64(format.width(), has_denormals.into()));
        if scale < least || scale > format.to_f64(&format.largest()) {
            let message = format_args!("a scale must be a positive {}", format.name());
            return Err(parser.error_at(start, message));
        }
        let zero_point = if parser.eat(":") { parser.integer()? } else { 0 };
        self.entries.push([scale.to_bits() as i64, zero_point]);
        Ok(())
    }

    /// Scales in nested braces. Gives their shape.
    fn parse_braced(&mut self, parser: &mut Parser<'_>, depth: usize) -> Parsed<Vec<i64>> {
        if depth == MAX_SCALES_RANK {
            return Err(parser.error("these scales are nested too deeply"));
        }
        let (mut count, mut inner) = (0, None);
        parser.expect("{")?;
        parser.separated(|parser| {
            let start = parser.offset();
            let shape = match parser.is_at("{") {
                true => self.parse_braced(parser, depth + 1)?,
                false => self.parse_one(parser).map(|()| Vec::new())?,
            };
            count += 1;
            if *inner.get_or_insert_with(|| shape.clone()) != shape {
                return Err(parser.error_at(start, "this row of scales is unlike the first"));
            }
            Ok(())
        })?;
        parser.expect("}")?;
        Ok([vec![count], inner.unwrap_or_default()].concat())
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
