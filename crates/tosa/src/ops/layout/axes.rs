//! What the ops that move elements tell the choice of layouts.

use foldir_ir::{
    Axiswise, Matched, NewAxes, NewOp, Op, Rearranger, Rearranges, Rewrite, Shape, Type, Value,
    require,
};

use super::IMPLIED;
use crate::common::axes::{along_listed, is_movable, relist};
use crate::common::extent::{constant_shape, extent, known};
use crate::{Pad, Reshape, Slice, Tile, Transpose, shape_constant};

static BUILDER: Rearranger = Rearranger {
    transpose: Some(|_, input, order, ty| {
        Some(Transpose::new(input, &order.iter().map(|&axis| axis as i64).collect::<Shape>(), ty))
    }),
    reshape: |rewrite, input, ty| reshape_to(rewrite, input, ty.shape()?, ty),
    halfway: |_, _| None,
};

/// A reshape of `input` to `shape`, of which at most one extent is dynamic.
pub(super) fn reshape_to(
    rewrite: &mut Rewrite,
    input: Value,
    shape: &[i64],
    ty: Type,
) -> Option<NewOp> {
    let sizes: Shape = shape.iter().map(|&n| known(n).unwrap_or(IMPLIED)).collect();
    Some(Reshape::new(input, shape_constant(rewrite, &sizes)?, ty))
}

pub(super) fn rearranges(op: Op<'_>) -> Option<Rearranges<'_>> {
    let order = op.to::<Transpose>().map(|op| op.perms().iter().map(|&n| n as usize).collect());
    is_movable(op.ty()).then(|| Rearranges { input: op.operand(0), order, builder: &BUILDER })
}

/// The constant shape at `index`, if it has `per_axis` entries for each axis of the input.
fn list(op: Op, index: usize, per_axis: usize) -> Option<Shape> {
    let rank = op.operand(0).ty().rank()?;
    constant_shape(op.operand(index)).filter(|list| list.len() == rank * per_axis)
}

pub(super) fn pad_axes(op: Pad) -> Option<Axiswise> {
    let padding = list(*op, 1, 2)?;
    let declared = along_listed(*op, |axis| padding.as_chunks().0[axis] == [0, 0])?;
    Some(Axiswise { adapt: move_padding, ..declared })
}

fn move_padding(op: Op, axes: NewAxes, new: &mut NewOp, rewrite: &mut Rewrite) -> Matched {
    let padding = list(op, 1, 2)?;
    relist((new, 1), axes, rewrite, |_, old| old.map_or([0, 0], |old| padding.as_chunks().0[old]))
}

pub(super) fn tile_axes(op: Tile) -> Option<Axiswise> {
    let multiples = list(*op, 1, 1)?;
    Some(Axiswise { adapt: move_multiples, ..along_listed(*op, |axis| multiples[axis] == 1)? })
}

fn move_multiples(op: Op, axes: NewAxes, new: &mut NewOp, rewrite: &mut Rewrite) -> Matched {
    let multiples = list(op, 1, 1)?;
    relist((new, 1), axes, rewrite, |_, old| [old.map_or(1, |old| multiples[old])])
}

pub(super) fn slice_axes(op: Slice) -> Option<Axiswise> {
    let (starts, sizes) = (list(*op, 1, 1)?, list(*op, 2, 1)?);
    require(op.ty().rank() == Some(sizes.len()))?;
    let is_whole =
        |axis| starts[axis] == 0 && [IMPLIED, extent(op.input().ty(), axis)].contains(&sizes[axis]);
    Some(Axiswise { adapt: move_box, ..along_listed(*op, is_whole)? })
}

fn move_box(op: Op, axes: NewAxes, new: &mut NewOp, rewrite: &mut Rewrite) -> Matched {
    let (starts, sizes, ty) = (list(op, 1, 1)?, list(op, 2, 1)?, new.result_types[0]);
    relist((new, 1), axes, rewrite, |_, old| [old.map_or(0, |old| starts[old])])?;
    relist((new, 2), axes, rewrite, |axis, old| [old.map_or(extent(ty, axis), |old| sizes[old])])
}
