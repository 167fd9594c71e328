//! Moves that can be done at once, or not at all.

use foldir_ir::{Matched, Rewrite, Shape, Value, require};

use super::IMPLIED;
use crate::common::extent::{constant_shape, extent};
use crate::{Concat, Gather, Pad, Reverse, RowGather, Slice, Tile, shape_constant};

/// A splat can stand for billions of indices.
const MAX_READ_INDICES: usize = 1 << 20;

/// What `combine` makes of each pair of entries of two constant shapes, none of them negative.
fn combined<'a>(
    [first, second]: [Value; 2],
    combine: fn(i64, i64) -> Option<i64>,
    rewrite: &mut Rewrite<'a>,
) -> Option<Value<'a>> {
    let (first, second) = (constant_shape(first)?, constant_shape(second)?);
    require(first.len() == second.len() && first.iter().chain(&second).all(|&n| n >= 0))?;
    let both = first.into_iter().zip(second).map(|(a, b)| combine(a, b));
    shape_constant(rewrite, &both.collect::<Option<Shape>>()?)
}

/// `slice(slice(x))` → `slice(x)`
pub(super) fn slice_of_slice(op: Slice, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<Slice>()?;
    let (starts, room) = (constant_shape(op.start())?, constant_shape(inner.size())?);
    let mut sizes = constant_shape(op.size())?;
    require(starts.len() == sizes.len() && room.len() == sizes.len())?;
    for ((size, start), room) in sizes.iter_mut().zip(starts).zip(room) {
        if room != IMPLIED {
            let left = room.checked_sub(start)?;
            *size = if *size == IMPLIED { left } else { *size };
            require((1..=left).contains(size))?;
        }
    }
    let start = combined([inner.start(), op.start()], i64::checked_add, rewrite)?;
    let size = shape_constant(rewrite, &sizes)?;
    rewrite.replace_with(Slice::new(inner.input(), start, size, op.ty()))
}

/// `concat(slice(x), slice(x), …)` → `slice(x)`, if each slice starts where the last one ends
pub(super) fn concat_of_adjacent_slices(op: Concat, rewrite: &mut Rewrite) -> Matched {
    let first = op.operand(0).defined_by::<Slice>()?;
    let (mut next, axis) = (constant_shape(first.start())?, usize::try_from(op.axis()).ok()?);
    require(op.ty().has_static_shape())?;
    for part in op.inputs() {
        let slice = part.defined_by::<Slice>()?;
        require(slice.input() == first.input() && part.ty().has_static_shape())?;
        require(constant_shape(slice.start())? == next)?;
        let start = next.get_mut(axis)?;
        *start = start.checked_add(extent(part.ty(), axis))?;
    }
    let size = shape_constant(rewrite, op.ty().shape()?)?;
    rewrite.replace_with(Slice::new(first.input(), first.start(), size, op.ty()))
}

/// `pad(pad(x, c), c)` → `pad(x, c)`
pub(super) fn merge_pads(op: Pad, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<Pad>()?;
    require(inner.pad_const() == op.pad_const())?;
    let padding = combined([inner.padding(), op.padding()], i64::checked_add, rewrite)?;
    rewrite.replace_with(Pad::new(inner.input(), padding, op.pad_const(), op.ty()))
}

/// `tile(tile(x))` → `tile(x)`
pub(super) fn tile_of_tile(op: Tile, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<Tile>()?;
    let multiples = combined([inner.multiples(), op.multiples()], i64::checked_mul, rewrite)?;
    rewrite.replace_with(Tile::new(inner.input(), multiples, op.ty()))
}

/// `reverse(reverse(x))` → `x`, along one axis
pub(super) fn reverse_of_reverse(op: Reverse, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<Reverse>()?;
    require(inner.axis() == op.axis())?;
    rewrite.replace(inner.input())
}

/// `gather(x, [0, 1, …])` → `x`
pub(super) fn gather_in_order(op: Gather, rewrite: &mut Rewrite) -> Matched {
    require(op.values().ty() == op.ty())?;
    let (indices, rows) = (op.indices().constant()?, extent(op.ty(), 1));
    require(extent(op.indices().ty(), 1) == rows && indices.len() <= MAX_READ_INDICES)?;
    require(indices.iter().zip((0..rows).cycle()).all(|(index, row)| index.to_i64() == Some(row)))?;
    rewrite.replace(op.values())
}

/// `row_gather(x, indices, 1)` → `gather(x, indices)`
pub(super) fn gather_single_rows(op: RowGather, rewrite: &mut Rewrite) -> Matched {
    require(op.row_count().splat_bits()?.is_one())?;
    rewrite.replace_with(Gather::new(op.values(), op.indices(), op.ty()))
}
