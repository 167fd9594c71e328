//! `!tosa.block_scaled`: narrow numbers of which each 32 along the last axis share a scale.

use foldir_ir::{
    Attribute, DYNAMIC, Elements, ElementsData, ParametricDef, Parsed, Parser, Printer, Type,
    Verified, Version, ensure,
};

use super::is_mxint8;
use crate::constraints::{is_block_data, is_block_scale};

const BLOCK_SHAPE: &str = "BLOCK_SHAPE_32";
const BLOCK_LEN: i64 = 32;

/// Its parameters are the type of the scales, that of the numbers, and in a constant each scale.
pub(crate) static BLOCK_SCALED_TYPE: ParametricDef = ParametricDef {
    name: "tosa.block_scaled",
    parse,
    print,
    storage: None,
    since: |_| Version::Llvm24,
};

/// `#tosa.block_shape<BLOCK_SHAPE_32>`, the one shape of a block as an attribute.
pub(crate) static BLOCK_SHAPE_ATTRIBUTE: ParametricDef = ParametricDef {
    name: "tosa.block_shape",
    parse: |parser| parser.enclosed("<", ">", |own| own.expect(BLOCK_SHAPE)).map(|()| Vec::new()),
    print: |_, printer| printer.list("<", ">", [BLOCK_SHAPE], Printer::text),
    storage: None,
    since: |_| Version::Llvm24,
};

fn parse(parser: &mut Parser) -> Parsed<Vec<Attribute>> {
    parser.expect("<")?;
    parser.expect(BLOCK_SHAPE)?;
    let (start, scale, number) = (parser.offset(), parser.colon_type()?, parser.colon_type()?);
    if !is_block_scale(scale) || !is_block_data(number) {
        return Err(parser.error_at(start, "expected f8E8M0FNU, then a micro-scaling format"));
    }
    let mut parameters = vec![Attribute::Type(scale), Attribute::Type(number)];
    if parser.eat(",") {
        parser.enclosed("{", "}", |parser| {
            parser.separated(|parser| {
                parser.scalar(scale).map(|bits| parameters.push(Attribute::Float(scale, bits)))
            })
        })?;
    }
    parser.expect(">")?;
    Ok(parameters)
}

fn print(parameters: &[Attribute], printer: &mut Printer) {
    let Some(([scale, number], scales)) = parameters.split_first_chunk() else { return };
    printer.text("<");
    printer.text(BLOCK_SHAPE);
    for ty in [scale, number] {
        printer.list(":", "", [ty], Printer::attribute);
    }
    if !scales.is_empty() {
        printer.list(", {", "}", scales, Printer::attribute_without_type);
    }
    printer.text(">");
}

/// The type of the numbers, and the scales, if the elements of `ty` are block-scaled.
fn parts(ty: Type) -> Option<(Type, &'static [Attribute])> {
    match ty.element().parameters_of(&BLOCK_SCALED_TYPE)? {
        [_, Attribute::Type(number), scales @ ..] => Some((*number, scales)),
        _ => None,
    }
}

/// Whether the elements of `ty` are block-scaled.
pub(crate) fn is_block_scaled(ty: Type) -> bool {
    parts(ty).is_some()
}

/// Whether a value can have `ty`, if that is block-scaled: only a constant's data lists scales,
/// and the last axis must hold whole blocks.
#[inline]
pub(crate) fn has_whole_blocks(ty: Type) -> bool {
    let is_whole = |&last: &i64| last == DYNAMIC || last % BLOCK_LEN == 0;
    parts(ty).is_none_or(|(_, scales)| {
        scales.is_empty() && ty.shape().is_none_or(|shape| shape.last().is_some_and(is_whole))
    })
}

/// Checks that the block-scaled `values` of a constant give a value of type `ty`.
pub(crate) fn verify_scaled_values(values: &Elements, ty: Type) -> Verified {
    let (Some((number, scales)), Some((wanted, _))) = (parts(values.ty()), parts(ty)) else {
        return Err(format!("cannot give {ty} from block-scaled values"));
    };
    ensure!(number == wanted, "cannot give {ty} from numbers of type {number}");
    let blocks = ty.element_count().unwrap_or_default() / BLOCK_LEN as u64;
    ensure!(scales.len() as u64 == blocks, "needs {blocks} scales, not {}", scales.len());
    verify_encoding(values, number)
}

/// Checks that `values`, if they are encoded, are written as a `number` is.
pub(crate) fn verify_encoding(values: &Elements, number: Type) -> Verified {
    if let ElementsData::Encoded(numbers) = values.data() {
        let (given, needed) =
            (numbers.ty().element(), if is_mxint8(number) { Type::I8 } else { number });
        ensure!(given == needed, "needs its values to be written as {needed}, not as {given}");
    }
    Ok(())
}

/// The builtin type of the numbers in a constant of block-scaled or `!tosa.mxint8` elements.
pub(crate) fn encoded_number(element: Type) -> Option<Type> {
    match element.parameters_of(&BLOCK_SCALED_TYPE) {
        Some([_, Attribute::Type(number), ..]) => encoded_number(*number).or(Some(*number)),
        _ => is_mxint8(element).then_some(Type::I8),
    }
}
