//! What the ops with regions share: `scf.yield`, and the syntax and checks of values that flow
//! into and out of a region.

use foldir_ir::{
    ANY, Argument, Block, NewOp, Op, OperandName, Parsed, Parser, Printer, Region, RegionStyle,
    Type, Value, Verified, ensure, op,
};

use crate::SCF;

op! {
    /// Ends a region, and gives values to the op that has it.
    Yield = "scf.yield" in SCF {
        operands: (values: [ANY]),
        traits: PURE | TERMINATOR,
        parents: ["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"],
        format: "attr-dict ($values^ `:` type($values))?",
    }
}

/// The block of a region that is declared to have one.
pub(crate) fn block_of(region: Region<'_>) -> Block<'_> {
    region.entry().expect("the op's regions have been verified")
}

/// The terminator of a region that is declared to have one block.
pub(crate) fn terminator_of(region: Region<'_>) -> Op<'_> {
    region.terminator().expect("the op's regions have been verified")
}

/// Reads a region whose block takes `names` with `types`, and whose terminator may be left out.
pub(crate) fn parse_body(
    parser: &mut Parser,
    op: &mut NewOp,
    names: impl IntoIterator<Item = OperandName>,
    types: impl IntoIterator<Item = Type>,
) -> Parsed {
    let declare = |(name, ty)| parser.argument(name, ty);
    let arguments: Vec<Argument> = names.into_iter().zip(types).map(declare).collect();
    parser.region(op, &arguments)?;
    parser.complete_region(op);
    Ok(())
}

/// Writes a space and a region whose arguments the op has named.
pub(crate) fn print_body(printer: &mut Printer, region: Region, terminator: bool) {
    printer.text(" ");
    printer.region(region, RegionStyle { entry_arguments: false, terminator });
}

/// Writes ` -> (types)` if `op` has results.
pub(crate) fn print_result_list(printer: &mut Printer, op: Op) {
    if op.results().len() > 0 {
        printer.list(" -> (", ")", op.results().map(Value::ty), Printer::ty);
    }
}

/// Checks that values which flow from one place to another agree in number and type. Each place is
/// given with its name.
pub(crate) fn verify_flow<'a>(
    (from, given): (&str, impl Iterator<Item = Value<'a>> + Clone),
    (to, taken): (&str, impl Iterator<Item = Value<'a>> + Clone),
) -> Verified {
    let (given, taken) = (given.map(Value::ty), taken.map(Value::ty));
    ensure!(
        given.clone().eq(taken.clone()),
        "has {from} {:?}, but {to} {:?}",
        given.collect::<Vec<_>>(),
        taken.collect::<Vec<_>>()
    );
    Ok(())
}

/// Checks that each `scf.yield` directly in `op` gives its results.
pub(crate) fn verify_yields(op: Op) -> Verified {
    let terminators = op.regions().flat_map(Region::blocks).filter_map(Block::last_op);
    terminators
        .filter(|last| last.is::<Yield>())
        .try_for_each(|last| verify_flow(("yields", last.operands()), ("results", op.results())))
}

/// Checks that `block` starts with `rank` arguments of type `index`.
pub(crate) fn verify_indices(block: Block, rank: usize) -> Verified {
    let indices = block.arguments().take(rank).filter(|argument| argument.ty() == Type::INDEX);
    ensure!(indices.count() == rank, "needs {rank} induction variables of type index");
    Ok(())
}
