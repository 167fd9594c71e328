//! The parallel loop with reductions.

mod rules;

use std::iter::repeat;

use foldir_ir::{
    ANY, DictionaryStyle, INDEX, NewOp, OperandNames, Parsed, Parser, Printer, RegionFlow,
    RegionStyle, Runs, Type, Value, Verified, ensure, op,
};

use self::rules::*;
use crate::SCF;
use crate::common::structured::{
    block_of, parse_body, print_body, terminator_of, verify_flow, verify_indices,
};

op! {
    /// Runs its region for each point of a grid, in any order, and combines what they give.
    Parallel = "scf.parallel" in SCF {
        operands: (lower: [INDEX], upper: [INDEX], step: [INDEX], initial: [ANY]),
        results: (outputs: [ANY]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE | CHECKS_CONSTANTS,
        implicit_terminator: Reduce,
        parse: parse_parallel,
        print: print_parallel,
        interfaces: [RegionFlow = RegionFlow::new([], Runs::AnyNumber)],
        verify: verify_parallel,
        rules: [drop_trivial_parallel_axes, merge_nested_parallels],
    }
}

op! {
    /// Ends an iteration, with a value for each reduction and a region that combines two such.
    Reduce = "scf.reduce" in SCF {
        operands: (values: [ANY]),
        regions: (reductions: [OneBlock]),
        traits: PURE_IF_REGIONS_ARE | TERMINATOR,
        parents: ["scf.parallel"],
        parse: parse_reduce,
        print: print_reduce,
        verify: verify_reduce,
    }
}

op! {
    /// Gives the combination of two values.
    ReduceReturn = "scf.reduce.return" in SCF {
        operands: (value: ANY),
        traits: PURE | TERMINATOR,
        parents: ["scf.reduce"],
        format: "$value attr-dict `:` type($value)",
    }
}

fn parse_parallel(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    let counters: OperandNames = parser.list("(", ")", Parser::value_name)?;
    let mut sizes = Vec::new();
    for token in ["=", "to", "step"] {
        parser.expect(token)?;
        let bounds = parser.enclosed("(", ")", Parser::operands)?;
        parser.add_operands_of(op, &bounds, Type::INDEX)?;
        sizes.push(bounds.len() as i64);
    }
    let has_initial = parser.eat("init");
    let initial =
        if has_initial { parser.enclosed("(", ")", Parser::operands)? } else { Default::default() };
    let types = parser.arrow_types()?;
    parser.add_operands(op, &initial, &types)?;
    sizes.push(initial.len() as i64);
    op.set_group_sizes(&sizes);
    op.result_types.extend(types);
    parse_body(parser, op, counters, repeat(Type::INDEX))?;
    parser.attribute_dict(op)
}

fn print_parallel(op: Parallel, printer: &mut Printer) {
    printer.list(" (", ")", block_of(op.code()).arguments(), Printer::value);
    for (open, bounds) in [(" = (", op.lower()), (" to (", op.upper()), (" step (", op.step())] {
        printer.list(open, ")", bounds, Printer::value);
    }
    if !op.initial().is_empty() {
        printer.list(" init (", ")", op.initial(), Printer::value);
        printer.arrow_types(op.outputs().map(Value::ty));
    }
    print_body(printer, op.code(), true);
    printer.attribute_dict(*op, DictionaryStyle::Plain, &[]);
}

fn verify_parallel(op: Parallel) -> Verified {
    let (rank, block) = (op.step().len(), block_of(op.code()));
    ensure!(rank > 0, "needs at least one dimension");
    ensure!(
        [op.lower().len(), op.upper().len(), block.arguments().len()] == [rank; 3],
        "needs as many bounds and induction variables as it has steps, {rank}"
    );
    ensure!(op.step().filter_map(Value::constant_i64).all(|step| step > 0), "needs positive steps");
    verify_indices(block, rank)?;
    verify_flow(("initial values", op.initial()), ("results", op.outputs()))?;
    verify_flow(("reductions of", terminator_of(op.code()).operands()), ("results", op.outputs()))
}

fn parse_reduce(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    if parser.eat("(") {
        let names = parser.operands()?;
        parser.expect(":")?;
        let types = parser.types()?;
        parser.expect(")")?;
        parser.add_operands(op, &names, &types)?;
    }
    if parser.is_at("{") {
        parser.separated(|parser| parser.region(op, &[]))?;
    }
    parser.attribute_dict(op)
}

fn print_reduce(op: Reduce, printer: &mut Printer) {
    if !op.values().is_empty() {
        printer.list("(", " : ", op.values(), Printer::value);
        printer.list("", ")", op.values().types(), Printer::ty);
    }
    printer.list(" ", "", op.reductions(), |printer, region| {
        printer.region(region, RegionStyle { entry_arguments: true, terminator: true });
    });
    printer.attribute_dict(*op, DictionaryStyle::Plain, &[]);
}

fn verify_reduce(op: Reduce) -> Verified {
    let (values, regions) = (op.values().len(), op.reductions().len());
    ensure!(values == regions, "has {values} values, but {regions} regions");
    for (ty, region) in op.values().types().zip(op.reductions()) {
        let takes = block_of(region).arguments().map(Value::ty);
        ensure!(takes.eq([ty, ty]), "needs a region that takes two values of type {ty}");
        let given = terminator_of(region).to::<ReduceReturn>().map(|last| last.value().ty());
        ensure!(given == Some(ty), "needs a region that ends with scf.reduce.return of {ty}");
    }
    Ok(())
}
