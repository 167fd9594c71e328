//! The structured ops that have a region of their own, but fixed loops.

use foldir_arith::FastMath;
use foldir_ir::{
    AffineMap, ArgumentNames, AttributeKind, Axiswise, Body, DictionaryStyle, I64Array, NewOp, Op,
    OpDef, Operands, Parsed, Parser, Place, Printer, RegionStyle, Shape, Types, Verified, ensure,
    require,
};

use super::generic::argument_names;
use crate::Yield;
use crate::common::declare::*;
use crate::common::layouts::axiswise;
use crate::common::verify::{distinct_dimensions, other_dimensions};
use crate::constraints::{scalar_of, shape_of};

structured! { op! {
    /// What `payload` yields for the elements at each position.
    Map = "linalg.map" {
        operands: (inputs: [SHAPED], init: SHAPED),
        parse: parse,
        print: print,
        result_name: "mapped",
        loops: map_loops,
        interfaces: [ArgumentNames: argument_names("init"), Axiswise: axiswise],
        verify: verify_map,
    }
}}

structured! { op! {
    /// Its inputs combined along `dimensions`, starting from as many outputs. `values` has both.
    Reduce = "linalg.reduce" {
        operands: (values: [SHAPED]),
        attributes: (dimensions: I64Array),
        parse: parse,
        print: print,
        result_name: "reduced",
        loops: reduce_loops,
        interfaces: [ArgumentNames: argument_names("init")],
        verify: verify_reduce,
    }
}}

impl<'a> Reduce<'a> {
    /// The operands that are reduced.
    pub fn inputs(self) -> Operands<'a> {
        self.values().slice(0..self.values().len() / 2)
    }

    /// The operands from which the results start.
    pub fn inits(self) -> Operands<'a> {
        self.values().slice(self.values().len() / 2..self.values().len())
    }
}

fn map_loops(op: Map<'_>) -> Loops<'_> {
    let rank = shape_of(op.init().ty()).len();
    Loops::owning(*op, op.operands().map(|_| AffineMap::identity(rank)))
}

fn reduce_loops(op: Reduce<'_>) -> Loops<'_> {
    let rank = shape_of(op.operand(0).ty()).len();
    let kept = AffineMap::projection(rank, other_dimensions(op.dimensions(), rank));
    let inputs = op.inputs().map(|_| AffineMap::identity(rank));
    Loops::owning(*op, inputs.chain(op.inits().map(|_| kept.clone())))
}

fn verify_map(op: Map<'_>) -> Verified {
    let init = op.init().ty();
    for input in op.inputs().types() {
        ensure!(input.shape() == init.shape(), "needs {input} to have the shape of {init}");
    }
    verify_loops(*op)
}

fn verify_reduce(op: Reduce<'_>) -> Verified {
    let count = op.values().len();
    ensure!(count > 0 && count.is_multiple_of(2), "needs one output for each input, and some");
    let (ty, dimensions) = (op.operand(0).ty(), op.dimensions());
    let shape = shape_of(ty);
    ensure!(
        dimensions.is_sorted() && distinct_dimensions(dimensions, shape.len()).is_some(),
        "needs dimensions of {ty} in rising order, not {dimensions:?}"
    );
    let kept: Shape =
        other_dimensions(dimensions, shape.len()).iter().map(|&dim| shape[dim]).collect();
    for (values, shape) in [(op.inputs(), shape), (op.inits(), &kept[..])] {
        for own in values.types() {
            ensure!(shape_of(own) == shape, "needs {}, not {own}", own.with_shape(shape));
        }
    }
    verify_loops(*op)
}

/// Which arguments of the region the op of the short form `{ arith.addf }` takes, of `count`.
fn short_form_operands(def: &OpDef, count: usize) -> impl Iterator<Item = usize> {
    let output = count.saturating_sub(1);
    (def == Reduce::DEF).then_some(output).into_iter().chain(0..output)
}

/// `{ op } ins(…) outs(…)`, or `ins(…) outs(…) (arguments) { … }`
fn parse(parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
    let mut scalar_op = None;
    if parser.eat("{") {
        let scalar_op = scalar_op.insert(NewOp::new(parser.op_name()?));
        parser.attribute_dict(scalar_op)?;
        parser.expect("}")?;
    }
    parser.attribute_dict(op)?;
    let (inputs, outputs) = (operands(parser, op, "ins")?, operands(parser, op, "outs")?);
    if outputs.len() != if op.def == Map::DEF { 1 } else { inputs.len() } {
        return Err(parser.error("this is the wrong number of outputs"));
    }
    op.result_types.extend(outputs.iter().copied().filter(|ty| ty.is_tensor()));
    if op.def == Reduce::DEF {
        parser.expect("dimensions")?;
        parser.expect("=")?;
        op.set_slot(0, Some((I64Array::SYNTAX.parse)(parser)?));
    }
    parser.attribute_dict(op)?;
    let Some(scalar_op) = scalar_op else {
        let arguments: Vec<_> =
            parser.list("(", ")", |parser| parser.typed_argument(|_| Ok(())))?;
        return parser.region(op, &arguments);
    };
    add_short_form(
        parser.body(),
        op,
        scalar_op,
        inputs.into_iter().chain(outputs).map(scalar_of).collect(),
    );
    Ok(())
}

/// `keyword(%a, %b : A, B)`, if that comes next. Gives the types.
fn operands(parser: &mut Parser<'_>, op: &mut NewOp, keyword: &str) -> Parsed<Types> {
    if !parser.eat(keyword) {
        return Ok(Types::new());
    }
    parser.enclosed("(", ")", |parser| {
        let names = parser.operands()?;
        parser.expect(":")?;
        let types = parser.types()?;
        parser.add_operands(op, &names, &types).map(|()| types)
    })
}

/// Gives `op` a region that takes `types`, and yields what `scalar_op` makes of them.
fn add_short_form(body: &mut Body, op: &mut NewOp, mut scalar_op: NewOp, types: Types) {
    let region = body.add_region();
    let block = body.append_block(region);
    let arguments =
        Vec::from_iter(types.iter().map(|&ty| body.add_argument(block, ty, op.origin.clone())));
    let taken = short_form_operands(op.def, arguments.len());
    scalar_op.operands.extend(taken.filter_map(|position| arguments.get(position).copied()));
    scalar_op.result_types.extend(types.last().copied());
    scalar_op.origin = op.origin.clone();
    let scalar_op = body.insert(Place::End(block), scalar_op);
    let mut terminator = Yield::new(body.op(scalar_op).results());
    terminator.origin = op.origin.clone();
    body.insert(Place::End(block), terminator);
    op.add_region(region);
}

/// The one op of the region, if the short form says all of that.
fn short_form(op: Op<'_>) -> Option<Op<'_>> {
    let block = op.region(0).entry()?;
    let (first, last) = (block.first_op()?, block.last_op()?);
    let taken = short_form_operands(op.def(), block.arguments().len());
    require(first.next() == Some(last) && !first.has_regions() && !first.operands().is_empty())?;
    require(first.operands().eq(taken.map(|position| block.argument(position))))?;
    (first.results().len() == 1 && last.operands().eq(first.results())).then_some(first)
}

fn print(op: Op<'_>, printer: &mut Printer<'_>) {
    let scalar_op = short_form(op);
    if let Some(scalar_op) = scalar_op {
        printer.list(" { ", "", [scalar_op.name()], Printer::text);
        printer.all_attributes(scalar_op, |value| {
            FastMath::from_attribute(value) != Some(FastMath::NONE)
        });
        printer.text(" }");
    }
    let (all, outputs) = (op.operands(), outputs_of(op));
    for (keyword, values) in
        [(" ins(", all.slice(0..all.len() - outputs.len())), (" outs(", outputs)]
    {
        if !values.is_empty() {
            printer.list(keyword, " : ", values.clone(), Printer::value);
            printer.list("", ")", values.types(), Printer::ty);
        }
    }
    if let Some(reduce) = op.to::<Reduce>() {
        printer.list(
            " dimensions = [",
            "] ",
            reduce.dimensions().iter().copied(),
            Printer::integer,
        );
    }
    printer.attribute_dict(op, DictionaryStyle::Plain, &["dimensions"]);
    if let Some(block) = op.region(0).entry().filter(|_| scalar_op.is_none()) {
        printer.indented(|printer| {
            printer.newline(0);
            printer.list("(", ") ", 0..block.arguments().len(), |printer, index| {
                printer.typed_argument(block, index, |_| {});
            });
            printer.region(op.region(0), RegionStyle { entry_arguments: false, terminator: true });
        });
    }
}
