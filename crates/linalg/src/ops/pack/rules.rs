//! The rules for `linalg.pack` and `linalg.unpack`.

use foldir_ir::{
    DYNAMIC, Index, Indices, Matched, Op, Rewrite, Shape, Value, extents_agree, require,
};
use foldir_numeric::Tensor;
use foldir_tensor::{Cast, ExtractSlice, cast_to};

use super::tiling::Tiling;
use super::{Pack, UnPack};
use crate::constraints::shape_of;
use crate::ops::fill::{are_equal, filling, refill};

/// `pack(splat)` → a splat, if any padding is the same, and likewise `unpack`
pub(super) fn repack_splat(op: Op, rewrite: &mut Rewrite) -> Matched {
    let source = op.operand(0).dense_constant()?;
    let (extents, bits) = (op.ty().extents()?, source.splat_value()?);
    let padding = op.to::<Pack>().and_then(Pack::padding_value);
    require(padding.is_none_or(|padding| padding.splat_bits().as_ref() == Some(&bits)))?;
    rewrite.replace_with_constants([Tensor::splat(source.element(), &extents, bits)])
}

/// `pack(unpack(x))` → `x`, if there is no padding
pub(super) fn pack_of_unpack(op: Pack, rewrite: &mut Rewrite) -> Matched {
    let inner = op.source().defined_by::<UnPack>().filter(|_| op.padding_value().is_none())?;
    require(Tiling::of(*op).is_like(&Tiling::of(*inner)))?;
    rewrite.replace(inner.source())
}

/// `unpack(pack(x))` → `x`, if that is sure to have the shape of the result
pub(super) fn unpack_of_pack(op: UnPack, rewrite: &mut Rewrite) -> Matched {
    let (inner, tiling) = (op.source().defined_by::<Pack>()?, Tiling::of(*op));
    let shape = shape_of(op.ty());
    let is_cut_alike = tiling.inner.iter().all(|&dim| shape[dim as usize] != DYNAMIC);
    require(tiling.is_like(&Tiling::of(*inner)) && (is_cut_alike || op.dest() == inner.source()))?;
    rewrite.replace(inner.source())
}

/// `pack(fill(v) into y)` → `fill(v into y)`, if any padding is `v`
pub(super) fn pack_of_fill(op: Pack, rewrite: &mut Rewrite) -> Matched {
    let scalar = filling(op.source())?;
    require(op.padding_value().is_none_or(|padding| are_equal(padding, scalar)))?;
    refill(rewrite, op.source(), op.dest())
}

/// `pack(x, padding)` → `pack(x)`, if all tiles are whole
pub(super) fn needless_padding(op: Pack, rewrite: &mut Rewrite) -> Matched {
    require(op.padding_value().is_some() && Tiling::of(*op).is_exact()?)?;
    let mut new = op.to_new();
    new.operands.remove(2);
    new.set_group_sizes(&[1, 1, 0, op.inner_tiles().len() as i64]);
    rewrite.replace_with(new)
}

/// `unpack(x into update(y))` → `unpack(x into y)`
pub(super) fn unpack_over_update(op: UnPack, rewrite: &mut Rewrite) -> Matched {
    rewrite.set_operand(*op, 1, op.dest().destination().filter(|own| own.ty() == op.ty())?)
}

/// `extract_slice(unpack(x into y))` → `unpack(x into extract_slice(y))`, if the slice only cuts
/// into the last tiles
pub(super) fn slice_of_unpack(op: UnPack, rewrite: &mut Rewrite) -> Matched {
    let result = op.result().next().filter(|result| result.has_one_use())?;
    let slice = result.users().next()?.to::<ExtractSlice>()?;
    require(slice.operands().len() == 1 && slice.ty().rank() == op.ty().rank())?;
    require(slice.static_offsets().iter().all(|&offset| offset == 0))?;
    require(slice.static_strides().iter().all(|&stride| stride == 1))?;
    // With static types, the new op verifies only if it needs the same tiles.
    require(op.source().ty().has_static_shape() && op.inner_tiles().is_empty())?;
    let (mut smaller, mut new) = (slice.to_new(), op.to_new());
    smaller.operands[0] = op.dest().id();
    new.operands[1] = rewrite.add(smaller).id();
    new.result_types[0] = slice.ty();
    let unpacked = rewrite.add(new);
    rewrite.replace_op(*slice, [unpacked])
}

/// `pack(cast(x))` → `cast(pack(x))`, with each extent that one operand knows given to the other,
/// and likewise `unpack`
pub(super) fn static_tiling<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let tiling = Tiling::of(op);
    require(op.results().len() == 1)?;
    let found = [tiling.plain, tiling.packed];
    let precise = found.map(|value| value.precise_source().unwrap_or(value));
    let [mut plain, mut packed] = precise.map(|value| Shape::from(shape_of(value.ty())));
    let along = tiling.along(tiling.sides.numbers);
    for (outer, dim) in tiling.outer().enumerate().filter(|&(_, dim)| along[dim].is_none()) {
        require(extents_agree(plain[dim], packed[outer]))?;
        plain[dim] = plain[dim].max(packed[outer]);
        packed[outer] = plain[dim];
    }
    require(
        precise != found || found.map(|value| shape_of(value.ty())) != [&plain[..], &packed[..]],
    )?;
    let in_type = tiling.sides.iter().zip(&packed[tiling.rank()..]);
    let sides: Indices = in_type.map(|(side, &extent)| side.refined(extent)).collect();
    let mut operands = [(precise[0], plain), (precise[1], packed)]
        .map(|(value, shape)| cast_to(rewrite, value, value.ty().with_shape(&shape)));
    let (numbers, tiles) = (Index::numbers(&sides), Index::values(&sides));
    let mut new = match op.to::<Pack>() {
        Some(pack) => {
            let ([source, dest], padding) = (operands, pack.padding_value().map(Value::id));
            Pack::new(
                source,
                dest,
                padding,
                tiles,
                pack.outer_dims_perm(),
                tiling.inner,
                &numbers,
                [dest.ty()],
            )
        }
        None => {
            operands.reverse();
            let ([source, dest], outer) = (operands, op.to::<UnPack>()?.outer_dims_perm());
            UnPack::new(source, dest, tiles, outer, tiling.inner, &numbers, [dest.ty()])
        }
    };
    new.add_discardable(op.discardable().to_vec());
    rewrite.replace_with_casts(Cast::DEF, new)
}
