//! How the operands of a map or set are written.

use foldir_ir::affine::AffineOperands;
use foldir_ir::{
    AffineExpr, AffineMap, Attribute, OperandNames, Operands, Parsed, Parser, Printer, directive,
};

use super::{Max, Min};

directive! {
    /// `(dimensions)[symbols]`, without the brackets if they are empty.
    pub(crate) MapOperands(inputs: Operands, map: Attribute) {
        parse: |parser, op, inputs, map| {
            // MLIR does not count the dimensions of these.
            let is_counted = op.def != Min::DEF && op.def != Max::DEF;
            parse_inputs(parser, inputs, map.as_ref().and_then(dims_of).filter(|_| is_counted))
        },
        print: |_, printer, inputs, map| print_inputs(printer, inputs, map.and_then(dims_of).unwrap_or(0)),
    }

    /// `[%i + 1, symbol(%n)]`
    pub(crate) Subscripts(inputs: Operands, map: Attribute) {
        parse: |parser, _, inputs, map| {
            *map = Some(parse_subscripts(parser, inputs)?);
            Ok(())
        },
        print: |_, printer, inputs, map| {
            if let Some(Attribute::AffineMap(map)) = map {
                print_results(printer, ["[", "]"], &map.results, map.dims, inputs);
            }
        },
    }
}

fn dims_of(map_or_set: &Attribute) -> Option<usize> {
    match map_or_set {
        Attribute::AffineMap(map) => Some(map.dims),
        Attribute::IntegerSet(set) => Some(set.dims),
        _ => None,
    }
}

pub(super) fn parse_inputs(
    parser: &mut Parser,
    inputs: &mut OperandNames,
    dims: Option<usize>,
) -> Parsed {
    inputs.extend(parser.enclosed("(", ")", |parser| parser.operands())?);
    if let Some(dims) = dims.filter(|&dims| dims != inputs.len()) {
        return Err(parser.error(format!("the map has {dims} dimensions")));
    }
    if parser.is_at("[") {
        inputs.extend(parser.enclosed("[", "]", |parser| parser.operands())?);
    }
    Ok(())
}

pub(super) fn print_inputs(printer: &mut Printer, inputs: Operands, dims: usize) {
    printer.list("(", ")", inputs.slice(0..dims), Printer::value);
    if inputs.len() > dims {
        printer.list("[", "]", inputs.skip(dims), Printer::value);
    }
}

/// Reads a map that is written on its operands, and adds those to `inputs`.
pub(super) fn parse_subscripts(
    parser: &mut Parser,
    inputs: &mut OperandNames,
) -> Parsed<Attribute> {
    let mut named = AffineOperands::default();
    let results: Vec<_> = parser.list("[", "]", |parser| parser.affine_expression(&mut named))?;
    Ok(map_on(named, results, inputs))
}

/// The map from `named` to `results`. Its operands are added to `inputs`.
pub(super) fn map_on(
    named: AffineOperands,
    results: Vec<AffineExpr>,
    inputs: &mut OperandNames,
) -> Attribute {
    let map = AffineMap::new(named.dims.len(), named.symbols.len(), results);
    inputs.extend(named.dims.into_iter().chain(named.symbols));
    Attribute::AffineMap(map.into())
}

pub(super) fn print_results(
    printer: &mut Printer,
    [open, close]: [&str; 2],
    results: &[AffineExpr],
    dims: usize,
    inputs: Operands,
) {
    printer.list(open, close, results, |printer, result| {
        printer.affine_expression(result, dims, inputs.clone())
    });
}
