//! The offsets, sizes and strides that all slice ops have.

use foldir_ir::{
    AttributeSlot, DYNAMIC, Eval, I64Array, Index, IndexList, Indices, Op, Shape, Type, Verified,
    ensure,
};
use foldir_numeric::{Fault, Span};
use smallvec::SmallVec;

use crate::common::indices::{Extents, to_extents};
use crate::constraints::shape_of;

/// Which elements of the whole tensor make up the part.
#[derive(PartialEq)]
pub struct Window<'a> {
    /// Where it starts along each dimension.
    pub offsets: IndexList<'a>,
    /// How many elements it takes.
    pub sizes: IndexList<'a>,
    /// How far apart they are.
    pub strides: IndexList<'a>,
}

impl<'a> Window<'a> {
    /// The window of a slice op: its attributes, and its last three groups of operands.
    #[inline]
    pub fn of(op: Op<'a>) -> Self {
        let first_group = op.def().operands.len() - 3;
        let list = |slot| IndexList {
            numbers: I64Array::read(op.slot(slot)),
            values: op.operand_group(first_group + slot),
        };
        Self { offsets: list(0), sizes: list(1), strides: list(2) }
    }

    /// The offsets, sizes and strides, for a rule to alter.
    pub(super) fn lists(&self) -> [Indices<'a>; 3] {
        [&self.offsets, &self.sizes, &self.strides].map(|list| list.iter().collect())
    }

    /// The lists with numbers for their constant operands, if there are any. They are taken in
    /// turn, up to the first that would put the window outside `whole` for all to see.
    pub(super) fn folded(&self, whole: Type) -> Option<[Indices<'a>; 3]> {
        let stages = [(&self.offsets, 0), (&self.sizes, 0), (&self.strides, i64::MIN)];
        let first = stages.iter().position(|&(list, least)| list.can_fold(least))?;
        let mut lists = self.lists();
        let mut known = stages.map(|(list, _)| Shape::from_slice(list.numbers));
        for (stage, (list, least)) in stages.into_iter().enumerate().skip(first) {
            let folded = list.folded(least);
            known[stage] = Index::numbers(&folded);
            let fits = |(dim, &extent): (usize, &i64)| {
                is_in_bounds(extent, known[0][dim], known[1][dim], known[2][dim])
            };
            if !shape_of(whole).iter().enumerate().all(fits) {
                return (stage > first).then_some(lists);
            }
            lists[stage] = folded;
        }
        Some(lists)
    }

    /// Checks that it lies in the ranked type `whole`, and has the shape and elements of `part`.
    pub fn verify(&self, whole: Type, part: Type) -> Verified {
        let (shape, sizes) = (shape_of(whole), self.sizes.numbers);
        self.offsets.verify("offsets", shape.len())?;
        self.sizes.verify("sizes", shape.len())?;
        self.strides.verify("strides", shape.len())?;
        for (dim, &extent) in shape.iter().enumerate() {
            let (offset, size) = (self.offsets.numbers[dim], sizes[dim]);
            let is_valid = |number| number >= 0 || number == DYNAMIC;
            ensure!(is_valid(offset) && is_valid(size), "cannot have a negative offset or size");
            ensure!(
                is_in_bounds(extent, offset, size, self.strides.numbers[dim]),
                "reaches past the end of dimension {dim} of {whole}"
            );
        }
        ensure!(
            part.element() == whole.element() && is_reduction(sizes, shape_of(part)),
            "has a slice of type {}, less any dimensions of size 1, not {part}",
            whole.with_shape(sizes)
        );
        Ok(())
    }

    pub(super) fn evaluate(&self, eval: &Eval) -> Result<SmallVec<[Span; 6]>, Fault> {
        let (offsets, strides) = (self.offsets.evaluate(eval)?, self.strides.evaluate(eval)?);
        let dims = offsets.into_iter().zip(to_extents(self.sizes.evaluate(eval)?)?).zip(strides);
        Ok(dims.map(|((start, len), step)| Span { start, len, step }).collect())
    }

    /// The shape at run time of a part of type `part`.
    pub(super) fn part_extents(&self, part: Type, spans: &[Span]) -> Extents {
        kept_dims(self.sizes.numbers, shape_of(part)).map(|dim| spans[dim].len).collect()
    }
}

/// Whether a window may lie inside a dimension, for all that is static.
fn is_in_bounds(extent: i64, offset: i64, size: i64, stride: i64) -> bool {
    if extent == DYNAMIC || offset == DYNAMIC {
        return true;
    }
    let last = || offset.wrapping_add((size - 1).wrapping_mul(stride));
    offset < extent && (size == DYNAMIC || stride == DYNAMIC || last() < extent)
}

/// The dimension of `sizes` for each extent of `part`: the first that is left and equals it.
pub(super) fn kept_dims(sizes: &[i64], part: &[i64]) -> impl Iterator<Item = usize> {
    let mut part = part.iter().peekable();
    (0..sizes.len()).filter(move |&dim| part.next_if_eq(&&sizes[dim]).is_some())
}

/// Whether `part` is `sizes` without some of its 1s.
fn is_reduction(sizes: &[i64], mut part: &[i64]) -> bool {
    let is_covered = |size: &i64| {
        let is_kept = part.first() == Some(size);
        part = &part[usize::from(is_kept)..];
        is_kept || *size == 1
    };
    sizes.iter().all(is_covered) && part.is_empty()
}
