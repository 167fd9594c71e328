//! What the ops with regions share: the syntax, checks and rewrites of values that flow into and
//! out of a region.

use foldir_ir::{
    Argument, Block, Matched, NewOp, Op, OpDef, OperandName, Parsed, Parser, Place, Printer,
    Region, RegionStyle, Rewrite, Type, Value, Verified, ensure,
};

use crate::Yield;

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

/// Whether `region` is empty, or does nothing but yield.
pub(crate) fn is_idle(region: Region) -> bool {
    region.terminator().is_none_or(|last| last.prev().is_none())
}

/// Replaces each argument, all of one block and in order, by the value beside it, and removes it.
pub(crate) fn drop_arguments(rewrite: &mut Rewrite, pairs: Vec<(Value, Value)>) -> Matched {
    let block = pairs.first()?.0.argument_of()?;
    let mut dropped = pairs.iter().map(|&(argument, _)| argument).peekable();
    let is_kept: Vec<_> = block.arguments().map(|own| dropped.next_if_eq(&own).is_none()).collect();
    pairs.iter().try_for_each(|&(argument, value)| rewrite.replace_uses(argument, value))?;
    let block = block.id();
    rewrite.edit(move |body| body.retain_arguments(block, |position| is_kept[position]))
}

/// Gives `argument` the tensor type `ty`, and its users a cast, of kind `cast`, to its old type.
pub(crate) fn narrow_argument(
    rewrite: &mut Rewrite,
    cast: &'static OpDef,
    argument: Value,
    ty: Type,
) -> Matched {
    let mut cast = NewOp::new(cast);
    cast.operands.push(argument.id());
    cast.result_types.push(argument.ty());
    cast.origin = rewrite.root().origin();
    let (block, argument) = (argument.argument_of()?.id(), argument.id());
    rewrite.edit(move |body| {
        let cast = body.insert(Place::Start(block), cast);
        body.replace_uses(argument, body.op(cast).result_at(0).id());
        body.set_type(argument, ty);
        body.set_operand(cast, 0, argument);
    })
}
