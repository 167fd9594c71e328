//! The folds and canonicalizations of `tensor.pad`.

use foldir_affine::Apply;
use foldir_arith::index_value;
use foldir_ir::AffineExpr::Dim;
use foldir_ir::{
    AffineMap, DYNAMIC, Index, IndexList, Indices, Matched, NewOp, Rewrite, Type, Value, require,
};

use super::{Pad, padded_shape};
use crate::common::casts::replace_with_cast;
use crate::common::indices::set_lists;
use crate::constraints::shape_of;
use crate::ops::slice::window::Window;
use crate::{Cast, ExtractSlice, cast_to, fold_cast_into_consumer};

impl<'a> Pad<'a> {
    /// What the region yields, if that does not depend on the position.
    fn uniform_value(self) -> Option<Value<'a>> {
        let value = self.region().terminator()?.operand(0);
        (value.block() != self.region().entry()).then_some(value)
    }

    /// Whether no amount is known to be negative, which would crop the source if anything.
    fn only_adds(self) -> bool {
        let mut amounts = self.before().iter().chain(self.after().iter());
        amounts.all(|amount| amount.constant().is_none_or(|count| count >= 0))
    }

    /// The result type, with the extents that this source and these amounts add to it.
    fn refined_type(self, source: Type, low: &[i64], high: &[i64]) -> Option<Type> {
        let mut shape = padded_shape(shape_of(source), low, high)?;
        for (extent, &declared) in shape.iter_mut().zip(shape_of(self.ty())) {
            *extent = if *extent == DYNAMIC { declared } else { *extent };
        }
        Some(self.ty().with_shape(&shape))
    }

    /// An op like this one, with another source and other amounts.
    fn rebuilt(self, source: Value, amounts: &[Indices; 2]) -> Option<NewOp> {
        let ty = self.refined_type(
            source.ty(),
            &Index::numbers(&amounts[0]),
            &Index::numbers(&amounts[1]),
        )?;
        let mut new = self.to_new();
        (new.operands[0], new.result_types[0]) = (source.id(), ty);
        set_lists(&mut new, amounts);
        Some(new)
    }
}

/// `pad(t)` → `cast(t)`, if the amounts are 0 or the static shape stays the same
pub(super) fn no_padding<'a>(op: Pad<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let keeps_shape = op.source().ty() == op.ty() && op.ty().has_static_shape() && op.only_adds();
    require(!op.nofold() && (keeps_shape || op.before().is_all(0) && op.after().is_all(0)))?;
    let cast = cast_to(rewrite, op.source(), op.ty());
    rewrite.replace(cast)
}

/// `pad(cast(t))` → `cast(pad(t))`
pub(super) fn pad_of_cast(op: Pad, rewrite: &mut Rewrite) -> Matched {
    fold_cast_into_consumer(*op, rewrite, |pad, types| {
        pad.result_types[0] = op.refined_type(types[0], op.static_low(), op.static_high())?;
        Some(())
    })
}

/// `cast(pad(t): ?): 4` → `pad(t): 4`, if the cast is the only user and runs whenever the pad does
pub(super) fn pad_then_cast(op: Pad, rewrite: &mut Rewrite) -> Matched {
    require(op.result().has_one_use())?;
    let cast = op.result().users().next()?.to::<Cast>()?;
    require(cast.block() == op.block() && cast.ty().refines(op.ty()))?;
    let mut new = op.to_new();
    new.result_types[0] = cast.ty();
    let padded = rewrite.add(new);
    rewrite.replace_op(*cast, [padded])?;
    rewrite.erase(*op)
}

/// `pad(t, low[%c1] high[2]): ?` → `cast(pad(t, low[1] high[2]))`, if that tells an extent
pub(super) fn constant_padding(op: Pad, rewrite: &mut Rewrite) -> Matched {
    let lists = [op.before(), op.after()];
    require(lists.iter().any(|list| list.can_fold(i64::MIN)))?;
    let new = op.rebuilt(op.source(), &lists.map(|list| list.folded(i64::MIN)))?;
    require(new.result_types[0] != op.ty())?;
    replace_with_cast(rewrite, new)
}

/// `pad(pad(t, a), b)` → `pad(t, a + b)`, if both pad with one value
pub(super) fn pad_of_pad<'a>(op: Pad<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let first = op.source().defined_by::<Pad>()?;
    require(!op.nofold() && !first.nofold() && op.only_adds() && first.only_adds())?;
    require(op.uniform_value()? == first.uniform_value()?)?;
    let mut sums = |a: IndexList<'a>, b: IndexList<'a>| -> Option<Indices<'a>> {
        a.iter().zip(b.iter()).map(|(a, b)| sum(rewrite, a.folded(0), b.folded(0))).collect()
    };
    let high = sums(op.after(), first.after())?;
    let low = sums(op.before(), first.before())?;
    replace_with_cast(rewrite, op.rebuilt(first.source(), &[low, high])?)
}

fn sum<'a>(rewrite: &mut Rewrite<'a>, a: Index<'a>, b: Index<'a>) -> Option<Index<'a>> {
    match (a, b) {
        (Index::Static(a), Index::Static(b)) => a.checked_add(b).map(Index::Static),
        (Index::Static(0), other) | (other, Index::Static(0)) => Some(other),
        _ => {
            let terms = [a, b].map(|term| index_value(rewrite, term));
            let sum = AffineMap::new(2, 0, [Dim(0) + Dim(1)]);
            Some(Index::Dynamic(rewrite.add(Apply::new(terms, &sum, Type::INDEX))))
        }
    }
}

/// A slice with unit strides and all its dimensions, padded at the high end with a constant.
struct Tile<'a> {
    pad: Pad<'a>,
    slice: ExtractSlice<'a>,
}

/// One dimension of a [`Tile`].
struct TileDim<'a> {
    offset: Index<'a>,
    size: Index<'a>,
    padding: Index<'a>,
}

impl<'a> Tile<'a> {
    fn of(pad: Pad<'a>) -> Option<Self> {
        let slice = pad.source().defined_by::<ExtractSlice>()?;
        require(slice.source().ty().rank() == slice.ty().rank())?;
        require(pad.before().is_all(0) && pad.only_adds() && Window::of(*slice).strides.is_all(1))?;
        Some(Self { pad, slice })
    }

    fn dims(&self) -> impl Iterator<Item = TileDim<'a>> {
        let Window { offsets, sizes, .. } = Window::of(*self.slice);
        let dims = offsets.iter().zip(sizes.iter()).zip(self.pad.after().iter());
        dims.map(|((offset, size), padding)| TileDim { offset, size, padding })
    }
}

impl TileDim<'_> {
    fn is_padded(&self) -> bool {
        self.padding.constant() != Some(0)
    }

    /// Whether the tile at most shortens this dimension.
    fn is_prefix(&self) -> bool {
        !self.is_padded() && self.offset.constant() == Some(0)
    }
}

/// `pad(extract_slice(pad(extract_slice(t))))` → `pad(extract_slice(t))`, if the two tiles pad
/// different dimensions with one constant
pub(super) fn merge_orthogonal_pads<'a>(op: Pad<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let second = Tile::of(op)?;
    let first = Tile::of(second.slice.source().defined_by()?)?;
    let fill = |pad: Pad<'a>| pad.uniform_value()?.constant_attribute();
    require(!first.pad.nofold() && fill(op)? == fill(first.pad)?)?;

    let [mut offsets, mut sizes, mut high] = [const { Indices::new_const() }; 3];
    for ((a, b), &extent) in first.dims().zip(second.dims()).zip(shape_of(first.pad.ty())) {
        require(a.is_prefix() || b.is_prefix())?;
        require(!a.is_padded() || b.size.constant() == Some(extent))?;
        offsets.push(if b.is_prefix() { a.offset } else { b.offset });
        let padded = if a.is_padded() { &a } else { &b };
        sizes.push(padded.size);
        high.push(if padded.is_padded() { padded.padding } else { Index::Static(0) });
    }
    let mut slice = first.slice.to_new();
    slice.result_types[0] = second.slice.ty().with_shape(&Index::numbers(&sizes));
    set_lists(&mut slice, &[offsets, sizes, Window::of(*second.slice).strides.iter().collect()]);
    let slice = rewrite.add(slice);
    replace_with_cast(rewrite, op.rebuilt(slice, &[op.before().iter().collect(), high])?)
}
