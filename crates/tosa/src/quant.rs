//! The `quant` dialect's types: integers that stand for real numbers.
//!
//! TOSA computes on the stored integers alone, so scales and zero points are only kept.

use foldir_ir::{
    Attribute, Dialect, ParametricDef, Parsed, Parser, Printer, Signedness, Type, TypeKind, Version,
};
use foldir_numeric::{FloatFormat, Int};

/// The `quant` dialect. Its ops are kept in generic form.
pub static QUANT: Dialect = Dialect {
    types: &[&UNIFORM, &ANY, &CALIBRATED],
    is_partial: true,
    spell_encoded_type: Some(crate::quant_bytecode::spell_encoded_type),
    ..Dialect::new("quant")
};

/// Its parameters are the storage type, its range, the expressed type, each scale's bits with its
/// zero point, and then nothing, an axis, or each axis with its block size and the scales' shape.
static UNIFORM: ParametricDef = ParametricDef {
    name: "quant.uniform",
    parse: |parser| parser.enclosed("<", ">", parse_uniform),
    print: print_uniform,
    storage: Some(first_type),
    since: |_| Version::Llvm22,
};

/// Its parameters are the storage type, its range, and perhaps the expressed type.
static ANY: ParametricDef = ParametricDef {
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
static CALIBRATED: ParametricDef = ParametricDef {
    name: "quant.calibrated",
    parse: |parser| parser.enclosed("<", ">", parse_calibrated),
    print: print_calibrated,
    storage: None,
    since: |_| Version::Llvm22,
};

const MAX_STORAGE_WIDTH: u32 = 32;

/// How deep the braces around scales may nest.
const MAX_SCALES_RANK: usize = 64;

/// Whether `ty` is a `!quant.uniform` with one scale for the whole tensor.
pub(crate) fn is_per_tensor(ty: Type) -> bool {
    matches!(ty.parameters_of(&UNIFORM), Some([_, _, _, _]))
}

fn first_type(parameters: &[Attribute]) -> Option<Type> {
    if let Some(Attribute::Type(ty)) = parameters.first() { Some(*ty) } else { None }
}

fn words(values: &[i64]) -> Attribute {
    Attribute::dense_array(Type::I64, values)
}

fn words_of(attribute: &Attribute) -> &[i64] {
    attribute.as_dense_array(Type::I64).unwrap_or_default()
}

fn whole_range(storage: Type) -> [i64; 2] {
    let count = 1 << storage.width().unwrap_or_default();
    let least = if storage.is_unsigned() { 0 } else { -count / 2 };
    [least, least + count - 1]
}

/// `i8` or `u8`, and perhaps `<min:max>`.
fn parse_storage(parser: &mut Parser<'_>) -> Parsed<(Type, Vec<Attribute>)> {
    let start = parser.offset();
    let spelled = if parser.peek_keyword().starts_with(b"u") && !parser.is_at_type() {
        let digits = String::from_utf8_lossy(&parser.keyword()?[1..]);
        digits.parse().ok().map(|width| (width, true))
    } else {
        let ty = parser.ty()?;
        ty.width().filter(|_| ty.is_int()).map(|width| (width, ty.is_unsigned()))
    };
    let Some((width @ 1..=MAX_STORAGE_WIDTH, is_unsigned)) = spelled else {
        return Err(parser.error_at(start, "quantized values are stored as 1 to 32-bit integers"));
    };
    let signedness = if is_unsigned { Signedness::Unsigned } else { Signedness::Signless };
    let storage = Type::new(TypeKind::Int { width, signedness });
    let [least, greatest] = whole_range(storage);
    let [min, max] = match parser.is_at("<") {
        true => parser.enclosed("<", ">", |parser| pair(parser, Parser::integer))?,
        false => [least, greatest],
    };
    if !(least <= min && min < max && max <= greatest) {
        return Err(parser.error_at(start, format_args!("{min}:{max} is no range of {storage}")));
    }
    Ok((storage, vec![Attribute::Type(storage), words(&[min, max])]))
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

fn parse_any(parser: &mut Parser<'_>) -> Parsed<Vec<Attribute>> {
    let (_, mut parameters) = parse_storage(parser)?;
    if parser.eat(":") {
        parameters.push(Attribute::Type(Type::float(parse_expressed(parser)?)));
    }
    Ok(parameters)
}

fn parse_calibrated(parser: &mut Parser<'_>) -> Parsed<Vec<Attribute>> {
    let (expressed, start) = (Type::float(parse_expressed(parser)?), parser.offset());
    let [min, max] = parser.enclosed("<", ">", |parser| pair(parser, parse_real))?;
    if max <= min {
        return Err(parser.error_at(start, "a calibrated range must rise"));
    }
    Ok(vec![Attribute::Type(expressed), words(&[min, max].map(|bound| bound.to_bits() as i64))])
}

fn parse_uniform(parser: &mut Parser<'_>) -> Parsed<Vec<Attribute>> {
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

/// `<i8<-127:127>:f32`
fn print_types(parameters: &[Attribute], printer: &mut Printer<'_>) {
    let (Some(storage), [_, range, rest @ ..]) = (first_type(parameters), parameters) else {
        return;
    };
    printer.text(if storage.is_unsigned() { "<u" } else { "<i" });
    printer.integer(storage.width().unwrap_or_default());
    if words_of(range) != whole_range(storage) {
        printer.list("<", ">", words_of(range).as_chunks().0, print_pair);
    }
    if let Some(expressed) = first_type(rest) {
        printer.text(":");
        printer.ty(expressed);
    }
}

fn print_pair(printer: &mut Printer<'_>, &[first, second]: &[i64; 2]) {
    printer.integer(first);
    printer.text(":");
    printer.integer(second);
}

/// Writes the `f64` that has these bits as a number of `format`.
fn print_real(printer: &mut Printer<'_>, bits: i64, format: FloatFormat) {
    let number = format.from_f64(f64::from_bits(bits as u64));
    printer.scalar(Type::float(format), &number.unwrap_or_else(|| Int::zero(format.width())));
}

fn print_calibrated(parameters: &[Attribute], printer: &mut Printer<'_>) {
    let [Attribute::Type(expressed), bounds] = parameters else { return };
    printer.text("<");
    printer.ty(*expressed);
    for (before, &bound) in ["<", ":"].into_iter().zip(words_of(bounds)) {
        printer.text(before);
        print_real(printer, bound, FloatFormat::F64);
    }
    printer.text(">>");
}

#[derive(Clone, Copy)]
struct ScaleStyle {
    format: FloatFormat,
    separator: &'static str,
}

fn print_uniform(parameters: &[Attribute], printer: &mut Printer<'_>) {
    let [_, _, Attribute::Type(expressed), scales, grouping @ ..] = parameters else { return };
    let scales = words_of(scales).as_chunks().0;
    print_types(parameters, printer);
    let mut style = ScaleStyle { format: FloatFormat::F64, separator: "," };
    let shape = match grouping {
        [axis] => {
            printer.list(":", "", words_of(axis).iter().copied(), Printer::integer);
            &[scales.len() as i64][..]
        }
        [blocks, shape] => {
            printer.list(":{", "}", words_of(blocks).as_chunks().0, print_pair);
            style = ScaleStyle {
                format: expressed.float_format().unwrap_or(style.format),
                separator: ", ",
            };
            words_of(shape)
        }
        _ => &[],
    };
    printer.text(", ");
    print_scales(printer, scales, shape, style);
    printer.text(">");
}

fn print_scales(printer: &mut Printer<'_>, scales: &[[i64; 2]], shape: &[i64], style: ScaleStyle) {
    if let [rows, inner @ ..] = shape {
        for (index, row) in scales.chunks(scales.len() / *rows as usize).enumerate() {
            printer.text(if index == 0 { "{" } else { style.separator });
            print_scales(printer, row, inner, style);
        }
        printer.text("}");
    } else if let &[[scale, zero_point]] = scales {
        print_real(printer, scale, style.format);
        if zero_point != 0 {
            printer.text(":");
            printer.integer(zero_point);
        }
    }
}
