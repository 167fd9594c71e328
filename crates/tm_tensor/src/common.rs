//! What all the ops share: their first operands are inputs, and the rest are outputs that they update.

use foldir_ir::{
    Access, Effects, Eval, GridArgument, Matched, Memory, Op, Operands, Region, Rewrite, Type,
    TypeConstraint, Value, Verified, ensure,
};
use foldir_numeric::{Fault, Grid, Span, Tensor};
use foldir_tensor::fold_cast_into_consumer;

pub(crate) const RANKED: TypeConstraint =
    TypeConstraint::new("a ranked tensor or memref", |ty| ty.rank().is_some() && !ty.is_vector());

pub(crate) fn outputs(op: Op<'_>) -> Operands<'_> {
    op.operand_group(1)
}

pub(crate) fn shape_of(value: Value<'_>) -> &'static [i64] {
    value.ty().shape().unwrap_or_default()
}

/// On buffers an op reads all its operands, and writes its outputs.
pub(crate) fn effects(op: Op<'_>) -> Effects<'_> {
    let read = op.operands().map(|value| (Access::Read, value));
    let all = read.chain(outputs(op).map(|value| (Access::Write, value)));
    let on_buffers = all.filter(|(_, value)| value.ty().is_memref());
    Effects(on_buffers.map(|(access, value)| (access, Memory::Of(value))).collect())
}

/// Checks that the op has some of these numbers of inputs, and this many outputs.
pub(crate) fn verify_operands(op: Op<'_>, inputs: &[usize], output_count: usize) -> Verified {
    let given = op.operand_group(0).len();
    ensure!(inputs.contains(&given), "cannot take {given} inputs");
    ensure!(outputs(op).len() == output_count, "needs {output_count} outputs");
    if op.operands().all(|value| value.ty().is_memref()) && op.results().len() == 0 {
        return Ok(());
    }
    ensure!(op.operands().all(|value| value.ty().is_tensor()), "takes either tensors or buffers");
    ensure!(
        op.results().map(Value::ty).eq(outputs(op).types()),
        "needs a result of the type of each output"
    );
    Ok(())
}

/// `dimension` as a position in the shape of `value`.
pub(crate) fn verify_dimension(dimension: i64, value: Value<'_>) -> Result<usize, String> {
    let position = usize::try_from(dimension).ok().filter(|&at| at < shape_of(value).len());
    position.ok_or_else(|| format!("{} has no dimension {dimension}", value.ty()))
}

/// Checks that `region` takes two of each of `elements`, and yields one `result`.
pub(crate) fn verify_region(
    region: Region<'_>,
    elements: impl Iterator<Item = Type>,
    result: Type,
) -> Verified {
    let takes = region.entry().into_iter().flat_map(|block| block.arguments().map(Value::ty));
    ensure!(
        takes.eq(elements.flat_map(|ty| [ty, ty])),
        "needs a region that takes pairs of its elements"
    );
    let last = region.terminator().and_then(Op::to::<crate::Yield>);
    ensure!(
        last.is_some_and(|last| last.values().types().eq([result])),
        "needs a region that yields one {result}"
    );
    Ok(())
}

/// All of a tensor of `shape`.
pub(crate) fn whole(shape: &[usize]) -> Vec<Span> {
    shape.iter().map(|&extent| Span::new(0, extent)).collect()
}

/// What `region` makes of each pair of elements of two tensors of one shape.
pub(crate) fn combine(eval: &mut Eval, region: Region, pair: [Tensor; 2]) -> Result<Tensor, Fault> {
    let shape = pair[0].shape().to_vec();
    let (grid, arguments) = (Grid { shape: &shape, reduced: 0 }, pair.map(GridArgument::Element));
    Ok(eval.run_over(region, grid, &arguments, |_| true)?.remove(0))
}

/// `op(cast(t))` → `op(t)`, with casts for the results whose types change
pub(crate) fn absorb_operand_casts(op: Op, rewrite: &mut Rewrite) -> Matched {
    fold_cast_into_consumer(op, rewrite, |new, types| {
        let outputs = &types[op.position_of(&outputs(op))..];
        new.result_types.iter_mut().zip(outputs).for_each(|(result, &output)| *result = output);
        Some(())
    })
}
