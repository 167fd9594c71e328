//! Regions that give an element from its coordinates, as in `tensor.generate` and `tensor.pad`.

use foldir_ir::{Eval, GridArgument, Op, Type, Verified, ensure};
use foldir_numeric::{Fault, Grid, Tensor};

use super::indices::from_index;
use crate::constraints::shape_of;

/// Checks that the region of `op` maps the coordinates of an element of its result to a value.
pub(crate) fn verify_element_region(op: Op) -> Verified {
    let (ty, region) = (op.ty(), op.region(0));
    let arguments = region.blocks().flat_map(|block| block.arguments());
    ensure!(
        arguments.map(|argument| argument.ty()).eq(shape_of(ty).iter().map(|_| Type::INDEX)),
        "needs its region to take one index for each dimension of {ty}"
    );
    let yielded = region.terminator().and_then(|last| last.operands().next());
    let element = ty.element();
    ensure!(yielded.is_some_and(|value| value.ty() == element), "needs to yield {element}");
    Ok(())
}

/// A tensor of `extents` with what the region of `op` yields at the coordinates that `is_needed`
/// accepts, and any value at the others.
pub(crate) fn run_for_elements(
    op: Op,
    eval: &mut Eval,
    extents: &[usize],
    is_needed: impl Fn(&[i64]) -> bool,
) -> Result<Tensor, Fault> {
    let (zeros, region) = (Tensor::zeros(eval.element(op.ty())?, extents), op.region(0));
    if zeros.is_empty() {
        return Ok(zeros);
    }
    let ignores_position = region.blocks().flat_map(|b| b.arguments()).all(|a| a.is_unused());
    if ignores_position && region.blocks().flat_map(|block| block.ops()).all(Op::is_pure) {
        let origin = extents.iter().map(|_| from_index(0)).collect();
        return eval.run(region, origin)?.remove(0).broadcast(extents);
    }
    let coordinates = Vec::from_iter((0..extents.len()).map(GridArgument::Coordinate));
    let grid = Grid { shape: extents, reduced: 0 };
    Ok(eval.run_over(region, grid, &coordinates, is_needed)?.remove(0))
}
