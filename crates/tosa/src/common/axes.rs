//! How ops take their tensors in another layout.

use foldir_ir::{
    Attribute, Axes, Axiswise, Matched, NewAxes, NewOp, Op, Rewrite, Shape, Type, require,
};

use super::constants::shape_constant;
use super::extent::axis_of;
use crate::types::quant::is_per_tensor;

/// Whether the elements of `ty` mean the same wherever they stand. Those with a scale for each
/// channel or block do not.
pub(crate) fn is_movable(ty: Type) -> bool {
    ty.element().width().is_some() || is_per_tensor(ty.element())
}

/// An op that works element by element on its first `N` operands.
pub(crate) fn elementwise<const N: usize>(op: Op) -> Option<Axiswise> {
    along(op, N, Axes::new())
}

/// An op that works along `axes` of its first `operands`.
pub(crate) fn along(op: Op, operands: usize, axes: Axes) -> Option<Axiswise> {
    require(op.operands().types().take(operands).chain([op.ty()]).all(is_movable))?;
    Some(Axiswise { along: axes, ..Axiswise::elementwise(operands) })
}

/// An op that works on all its operands along the axis that is its first attribute.
pub(crate) fn along_axis(op: Op) -> Option<Axiswise> {
    let axis = usize::try_from(axis_of(op)).ok()?;
    require(axis < op.operand(0).ty().rank()?)?;
    let declared = along(op, op.operands().len(), Axes::from_iter([axis]))?;
    Some(Axiswise { adapt: move_axis, ..declared })
}

fn move_axis(op: Op, axes: NewAxes, new: &mut NewOp, _: &mut Rewrite) -> Matched {
    let axis = axes.position(axis_of(op) as usize)?;
    new.set_slot(0, Some(Attribute::int(Type::I32, axis as i64)));
    Some(())
}

/// An op whose shape operands say what it does along each axis of its first operand, and which
/// leaves alone those that are `idle`.
pub(crate) fn along_listed(op: Op, is_idle: impl Fn(usize) -> bool) -> Option<Axiswise> {
    let axes = (0..op.operand(0).ty().rank()?).filter(|&axis| !is_idle(axis));
    Some(Axiswise { allows: |_, axes| !axes.0.is_empty(), ..along(op, 1, axes.collect())? })
}

/// Makes the operand of `new` at `index` a shape that lists what `entry` gives for each axis. It is
/// told the axis' position, and which it was if that is whole.
pub(crate) fn relist<E: IntoIterator<Item = i64>>(
    (new, index): (&mut NewOp, usize),
    axes: NewAxes,
    rewrite: &mut Rewrite,
    entry: impl Fn(usize, Option<usize>) -> E,
) -> Matched {
    let entries = axes.0.iter().enumerate().flat_map(|(position, &old)| entry(position, old));
    new.operands[index] = shape_constant(rewrite, &entries.collect::<Shape>())?.id();
    Some(())
}
