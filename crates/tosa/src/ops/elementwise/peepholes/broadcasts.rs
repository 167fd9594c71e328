//! Operands that need not be stretched, or read at all.

use foldir_ir::{Axiswise, Matched, Op, Rewrite, Shape, Value, require};

use crate::ops::elementwise::{broadcast_shape, is_never_stretched};
use crate::{Select, Tile, shape_constant};

/// Whether `value`, an operand of `op`, has the type and the shape of the result.
pub(super) fn is_like_result(value: Value, op: Op) -> bool {
    let tensors = op.interface::<Axiswise>().map_or(usize::MAX, |declared| declared.operands);
    let mut others = op.operands().take(tensors).filter(|&other| other != value);
    value.ty() == op.ty() && others.all(|other| is_never_stretched(value, other))
}

/// `op(tile(x), y)` → `op(x, y)`, where the tile only stretches. What `y` does not stretch is
/// tiled afterwards
pub(crate) fn stretch_by_broadcast<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let as_stretch = |(index, operand): (usize, Value<'a>)| {
        let tile = operand.defined_by::<Tile>()?;
        let (from, to) = (tile.input().ty(), tile.ty());
        require(from.has_static_shape() && to.has_static_shape())?;
        require(from.shape()?.iter().zip(to.shape()?).all(|(&from, &to)| from == to || from == 1))?;
        Some((index, tile))
    };
    let (index, tile) = op.operands().enumerate().find_map(as_stretch)?;
    let tensors = op.interface::<Axiswise>()?.operands;
    require(index < tensors && op.ty().has_static_shape())?;
    let mut types: Vec<_> = op.operands().types().take(tensors).collect();
    require(types.iter().all(|ty| ty.has_static_shape()))?;
    types[index] = tile.input().ty();
    let (shape, whole) = (broadcast_shape(types.into_iter()).ok()??, op.ty().shape()?);
    if *shape == *whole {
        return rewrite.set_operand(op, index, tile.input());
    }
    let [tiled, result] = [tile.ty(), op.ty()].map(|ty| ty.storage().map(|own| own.width()));
    let is_whole = tile.ty().shape() == Some(whole);
    require(tile.output().has_one_use() && is_whole && result <= tiled)?;
    // Sinking it into a loop would repeat it.
    require(tile.block() == op.block())?;
    let mut smaller = op.to_new();
    (smaller.operands[index], smaller.result_types[0]) =
        (tile.input().id(), op.ty().with_shape(&shape));
    let smaller = rewrite.add(smaller);
    let multiples: Shape = whole.iter().zip(&shape).map(|(whole, own)| whole / own).collect();
    let multiples = shape_constant(rewrite, &multiples)?;
    rewrite.replace_with(Tile::new(smaller, multiples, op.ty()))
}

/// `select(c, x, x)` → `x`, and `select(true, x, y)` → `x`, where only the others are stretched
pub(crate) fn select_whole_side(op: Select, rewrite: &mut Rewrite) -> Matched {
    let takes_false = op.on_true() != op.on_false() && op.condition().splat_bits()?.is_zero();
    let side = if takes_false { op.on_false() } else { op.on_true() };
    require(is_like_result(side, *op))?;
    rewrite.replace(side)
}
