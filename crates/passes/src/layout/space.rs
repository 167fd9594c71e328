//! How all of an op's tensors are laid out, given how one of them is.

use foldir_ir::{Axes, Axiswise, DYNAMIC, Op, Shape, Type, require};
use smallvec::SmallVec;

use super::rearrangement::{MAX_NEW_RANK, Rearrangement, common_parts, ordered_by};

/// Work on a shape grows with the square of its rank.
const MAX_RANK: usize = 16;

/// The extent of an axis that a tensor lacks.
const LACKING: i64 = 0;

/// The shape of a tensor that can be rearranged.
pub(super) fn plain_shape(ty: Type) -> Option<&'static [i64]> {
    let shape = ty.shape().filter(|shape| shape.len() <= MAX_RANK && !shape.contains(&0))?;
    let mut known = shape.iter().filter(|&&extent| extent != DYNAMIC);
    known.try_fold(1i64, |count, &extent| count.checked_mul(extent))?;
    (ty.is_ranked_tensor() && ty.encoding().is_none()).then_some(shape)
}

/// The axes of an [`Axiswise`] op.
pub(super) struct Space {
    /// The shape of each of its tensors, with all axes.
    shapes: SmallVec<[Shape; 4]>,
    /// How many leading axes each has been given.
    added: Axes,
    /// Whether each axis must stay whole. The others may be split, and merged with those that are
    /// stretched in the same tensors.
    are_whole: SmallVec<[bool; 8]>,
}

/// All or part of the elements along an axis, and along others that are stretched like it.
#[derive(Clone, Copy)]
struct Piece {
    axis: usize,
    extent: i64,
}

/// A layout of all of an op's tensors.
pub(super) struct Layout {
    /// In the old order.
    pieces: SmallVec<[Piece; 8]>,
    order: Axes,
    /// The new axes. One that is no piece has extent 1.
    axes: SmallVec<[Option<Piece>; 8]>,
}

impl Space {
    pub(super) fn of(op: Op<'_>, declared: &Axiswise) -> Option<Self> {
        let types = op.operands().types().take(declared.operands).chain([op.ty()]);
        let shapes = types.map(|ty| plain_shape(ty).map(Shape::from_slice));
        let mut shapes: SmallVec<[Shape; 4]> = shapes.collect::<Option<_>>()?;
        for &(tensor, axis) in &declared.lacking {
            let shape = shapes.get_mut(tensor).filter(|shape| axis <= shape.len())?;
            shape.insert(axis, LACKING);
        }
        let rank = shapes[declared.operands].len();
        let mut added = Axes::from_elem(0, shapes.len());
        for (shape, added) in
            shapes.iter_mut().zip(&mut added).filter(|_| declared.aligns_last_axes)
        {
            *added = rank.checked_sub(shape.len())?;
            shape.insert_many(0, std::iter::repeat_n(1, *added));
        }
        require(shapes.iter().all(|shape| shape.len() == rank))?;
        // A dynamic extent may turn out to be 1 in some of the tensors.
        let is_whole = |axis: usize| {
            let extents = shapes.iter().map(|shape| shape[axis]).filter(|&n| is_long(n));
            let is_uneven = |first| first == DYNAMIC || extents.clone().any(|n| n != first);
            declared.along.contains(&axis) || extents.clone().next().is_some_and(is_uneven)
        };
        Some(Self { are_whole: (0..rank).map(is_whole).collect(), shapes, added })
    }

    /// Whether one axis may hold pieces of both.
    fn can_merge(&self, a: usize, b: usize) -> bool {
        let is_alike = |shape: &Shape| shape[a].min(2) == shape[b].min(2);
        !self.are_whole[a] && !self.are_whole[b] && self.shapes.iter().all(is_alike)
    }

    /// The longest runs of axes that can be merged, unless `tensor` does not show them all.
    fn runs(&self, tensor: usize) -> Option<SmallVec<[Piece; 8]>> {
        let mut runs = SmallVec::<[Piece; 8]>::new();
        for (axis, &extent) in self.shapes[tensor].iter().enumerate() {
            let matters = || self.are_whole[axis] || self.shapes.iter().any(|s| is_long(s[axis]));
            match runs.last_mut() {
                _ if !is_long(extent) => require(!matters())?,
                Some(run) if self.can_merge(run.axis, axis) => run.extent *= extent,
                _ => runs.push(Piece { axis, extent }),
            }
        }
        Some(runs)
    }

    /// The layout in which the elements of `tensor` have the order that `wanted` gives them, and
    /// as much of its shape as the op allows.
    pub(super) fn layout(&self, tensor: usize, wanted: &Rearrangement) -> Option<Layout> {
        let runs = self.runs(tensor)?;
        let extents: Shape = runs.iter().map(|run| run.extent).collect();
        let parts = common_parts(&extents, &wanted.factors)?;
        let pieces: SmallVec<[Piece; 8]> =
            parts.iter().map(|part| Piece { extent: part.extent, ..runs[part.left] }).collect();
        let cuts_whole = |two: &[Piece]| two[0].axis == two[1].axis && self.are_whole[two[0].axis];
        require(!pieces.windows(2).any(cuts_whole))?;
        let order = ordered_by(parts.iter().map(|part| part.right), &wanted.order);
        let moved: SmallVec<[Piece; 8]> = order.iter().map(|&piece| pieces[piece]).collect();
        let axes = (self.grouped(&moved, &wanted.to))
            .unwrap_or_else(|| moved.iter().copied().map(Some).collect());
        (axes.len() <= MAX_NEW_RANK.max(self.are_whole.len())).then_some(Layout {
            pieces,
            order,
            axes,
        })
    }

    /// Makes axes of `pieces`, as near to `shape` as the op allows.
    fn grouped(&self, pieces: &[Piece], shape: &[i64]) -> Option<SmallVec<[Option<Piece>; 8]>> {
        let extents: Shape = pieces.iter().map(|piece| piece.extent).collect();
        let (mut axes, mut next) = (SmallVec::<[Option<Piece>; 8]>::new(), 0);
        for part in common_parts(&extents, shape)? {
            let axis = pieces[part.left].axis;
            let continues = |last: &Piece| match self.are_whole[axis] {
                true => last.axis == axis,
                false => part.right < next && self.can_merge(last.axis, axis),
            };
            match axes.last_mut() {
                Some(Some(last)) if continues(last) => last.extent *= part.extent,
                _ => {
                    axes.extend((next..part.right).map(|_| None));
                    axes.push(Some(Piece { axis, extent: part.extent }));
                }
            }
            next = part.right + 1;
        }
        axes.extend((next..shape.len()).map(|_| None));
        Some(axes)
    }

    /// What `layout` does to `tensor`.
    pub(super) fn rearrangement(&self, layout: &Layout, tensor: usize) -> Rearrangement {
        let shape = &self.shapes[tensor];
        let extent = |piece: &Piece| match shape[piece.axis] {
            own if self.are_whole[piece.axis] || !is_long(own) => own,
            _ => piece.extent,
        };
        let factors = layout.pieces.iter().map(extent);
        let factors: Shape = factors.map(|n| if n == LACKING { 1 } else { n }).collect();
        let to = layout.axes.iter().map(|axis| axis.as_ref().map_or(1, extent));
        let to: Shape = to.filter(|&n| n != LACKING).collect();
        let from: Shape =
            shape[self.added[tensor]..].iter().copied().filter(|&n| n != LACKING).collect();
        Rearrangement::new(&from, &factors, &layout.order, &to)
    }

    /// The contents of [`foldir_ir::NewAxes`].
    pub(super) fn new_axes(&self, layout: &Layout) -> Vec<Option<usize>> {
        let whole = |piece: &Option<Piece>| Some((*piece)?.axis).filter(|&n| self.are_whole[n]);
        layout.axes.iter().map(whole).collect()
    }
}

fn is_long(extent: i64) -> bool {
    extent != 1 && extent != LACKING
}
