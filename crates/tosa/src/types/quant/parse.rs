//! Reading the quant types from text.

use foldir_ir::{Parsed, Parser, Type};
use foldir_numeric::FloatFormat;

use super::checks::{self, Checked, Grouping, MAX_SCALES_RANK, Scales, Storage};

/// What `check` makes of what `read` reads. A fault is shown where that starts.
fn checked<'s, T, U>(
    parser: &mut Parser<'s>,
    read: impl FnOnce(&mut Parser<'s>) -> Parsed<T>,
    check: impl FnOnce(T) -> Checked<U>,
) -> Parsed<U> {
    let start = parser.offset();
    check(read(parser)?).map_err(|why| parser.error_at(start, why))
}

/// `i8`, `u8` or another storage type, and perhaps `<min:max>`.
fn parse_storage(parser: &mut Parser<'_>) -> Parsed<Storage> {
    let start = parser.offset();
    let storage = if parser.peek_keyword().starts_with(b"u") && !parser.is_at_type() {
        checked(parser, Parser::keyword, |word| {
            Storage::short_unsigned(String::from_utf8_lossy(&word[1..]).parse().unwrap_or(0))
        })
    } else {
        checked(parser, Parser::ty, Storage::new)
    }?;
    if !parser.is_at("<") {
        return Ok(storage);
    }
    let range = pair(parser, Parser::integer)?;
    storage.within(range).map_err(|why| parser.error_at(start, why))
}

/// `<a:b>`
fn pair<'s, T>(
    parser: &mut Parser<'s>,
    item: impl Fn(&mut Parser<'s>) -> Parsed<T>,
) -> Parsed<[T; 2]> {
    let pair = [parser.enclosed("<", ":", &item)?, item(parser)?];
    parser.expect(">").map(|()| pair)
}

fn parse_expressed(parser: &mut Parser<'_>) -> Parsed<FloatFormat> {
    checked(parser, Parser::ty, checks::expressed)
}

fn parse_real(parser: &mut Parser<'_>) -> Parsed<f64> {
    parser.scalar(Type::F64).map(|bits| f64::from_bits(bits.low_u64()))
}

pub(super) fn parse_any(parser: &mut Parser<'_>) -> Parsed<Type> {
    let storage = parse_storage(parser)?;
    Ok(storage.any(parser.eat(":").then(|| parse_expressed(parser)).transpose()?))
}

pub(super) fn parse_quantile(parser: &mut Parser<'_>) -> Parsed<Type> {
    let (start, stored, number) = (parser.offset(), parser.ty()?, parser.colon_type()?);
    parser.expect(",")?;
    let table: Vec<_> = parser.list("{", "}", parse_real)?;
    let range = parser.eat(",").then(|| pair(parser, Parser::integer)).transpose()?;
    checks::quantile(stored, number, &table, range).map_err(|why| parser.error_at(start, why))
}

pub(super) fn parse_calibrated(parser: &mut Parser<'_>) -> Parsed<Type> {
    let expressed = parse_expressed(parser)?;
    checked(parser, |parser| pair(parser, parse_real), |range| checks::calibrated(expressed, range))
}

pub(super) fn parse_uniform(parser: &mut Parser<'_>) -> Parsed<Type> {
    let storage = parse_storage(parser)?;
    parser.expect(":")?;
    let mut scales = Scales::new(parse_expressed(parser)?);
    let grouping = if !parser.eat(":") {
        parser.expect(",")?;
        parse_scale(parser, &mut scales)?;
        Grouping::Tensor
    } else if parser.is_at("{") {
        let blocks = parser.list("{", "}", parse_block)?;
        parser.expect(",")?;
        Grouping::Block(blocks, parse_braced(parser, &mut scales, 0)?)
    } else {
        let axis = checked(parser, Parser::integer, checks::axis)?;
        parser.expect(",")?;
        parse_braced(parser, &mut scales, 0)?;
        Grouping::Axis(axis)
    };
    scales.uniform(storage, grouping).map_err(|why| parser.error(why))
}

/// `axis:size`
fn parse_block(parser: &mut Parser<'_>) -> Parsed<[i64; 2]> {
    let axis = checked(parser, Parser::integer, checks::axis)?;
    parser.expect(":")?;
    Ok([axis, checked(parser, Parser::integer, checks::block_size)?])
}

/// `scale` or `scale:zero_point`
fn parse_scale(parser: &mut Parser<'_>, scales: &mut Scales) -> Parsed {
    let read = |parser: &mut Parser<'_>| {
        Ok((parse_real(parser)?, if parser.eat(":") { parser.integer()? } else { 0 }))
    };
    checked(parser, read, |(scale, zero_point)| scales.push(scale, zero_point))
}

/// Scales in nested braces. Gives their shape.
fn parse_braced(parser: &mut Parser<'_>, scales: &mut Scales, depth: usize) -> Parsed<Vec<i64>> {
    if depth == MAX_SCALES_RANK {
        return Err(parser.error("these scales are nested too deeply"));
    }
    let (mut count, mut inner) = (0, None);
    parser.expect("{")?;
    parser.separated(|parser| {
        let start = parser.offset();
        let shape = match parser.is_at("{") {
            true => parse_braced(parser, scales, depth + 1)?,
            false => parse_scale(parser, scales).map(|()| Vec::new())?,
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
