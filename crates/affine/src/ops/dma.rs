//! Copies that run in the background.
//!
//! Their operands start with some places, each a memref and the inputs of a map. LLVM 22 keeps those
//! maps among the undeclared attributes. A copy writes at any time until it is waited for, so
//! neither op says what it touches.

use foldir_ir::{
    ANY, AffineMap, Attribute, DictionaryStyle, NewOp, Op, OperandNames, Operands, Parsed, Parser,
    Printer, Type, Value, Verified, ensure, ops,
};

use super::memory::MEMREF;
use super::scope::verify_inputs;
use super::syntax::{parse_subscripts, print_results};
use crate::AFFINE;

ops! {
    /// An op on a copy in the background.
    Dma in AFFINE {
        operands: (inputs: [ANY]),
        traits: CHECKS_ORIGINS,
        parse: parse_dma,
        print: print_dma,
        verify: verify_dma,
    }
    /// Starts to copy a number of elements, perhaps with a stride, and sets a tag when that is done.
    DmaStart = "affine.dma_start" {}
    /// Waits until the copy with a tag is done.
    DmaWait = "affine.dma_wait" {}
}

fn map_names(is_start: bool) -> &'static [&'static str] {
    if is_start { &["src_map", "dst_map", "tag_map"] } else { &["tag_map"] }
}

type Place<'a> = (Value<'a>, &'a AffineMap, Operands<'a>);

/// The places and the counts that follow them, if the op has all its maps and their operands.
fn parts(op: Op<'_>) -> Option<(Vec<Place<'_>>, Operands<'_>)> {
    let mut rest = op.operands();
    let mut places = Vec::new();
    for name in map_names(op.is::<DmaStart>()) {
        let Attribute::AffineMap(map) = op.attribute(name)? else { return None };
        let end = Some(1 + map.dims + map.symbols).filter(|&end| end <= rest.len())?;
        places.push((rest.get(0)?, &**map, rest.slice(1..end)));
        rest = rest.slice(end..rest.len());
    }
    Some((places, rest))
}

fn parse_dma(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    let mut places = Vec::new();
    for name in map_names(op.def == DmaStart::DEF) {
        let (memref, mut inputs) = (parser.operand()?, OperandNames::new());
        op.set_attribute(name, parse_subscripts(parser, &mut inputs)?);
        places.push((memref, inputs));
        parser.expect(",")?;
    }
    let counts = parser.operands()?;
    parser.attribute_dict(op)?;
    for (index, (memref, inputs)) in places.into_iter().enumerate() {
        parser.expect(if index == 0 { ":" } else { "," })?;
        let ty = parser.ty()?;
        parser.add_operands_of(op, &[memref], ty)?;
        parser.add_operands_of(op, &inputs, Type::INDEX)?;
    }
    parser.add_operands_of(op, &counts, Type::INDEX)
}

fn print_dma(op: Op, printer: &mut Printer) {
    let Some((places, counts)) = parts(op) else { return };
    printer.text(" ");
    for (memref, map, inputs) in &places {
        printer.value(*memref);
        print_results(printer, ["[", "], "], &map.results, map.dims, inputs.clone());
    }
    printer.values(counts);
    printer.attribute_dict(op, DictionaryStyle::Plain, map_names(op.is::<DmaStart>()));
    printer.text(" : ");
    printer.types(places.iter().map(|place| place.0.ty()));
}

fn verify_dma(op: Op) -> Verified {
    let (places, counts) =
        parts(op).ok_or("needs a memref, a map and its operands for each place")?;
    for (memref, map, inputs) in places {
        ensure!((MEMREF.accepts)(memref.ty()), "needs a ranked memref, not {}", memref.ty());
        verify_inputs(op, inputs, (map.dims + map.symbols, 0))?;
    }
    let is_strided = op.is::<DmaStart>() && counts.len() == 3;
    ensure!(
        (counts.len() == 1 || is_strided) && counts.types().all(|ty| ty == Type::INDEX),
        "needs an index for the number of elements, and two more if it starts a copy with a stride"
    );
    Ok(())
}
