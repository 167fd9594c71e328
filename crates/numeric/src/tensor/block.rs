//! Copying between two strided arrangements of elements.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use crate::simd::vectorized;

/// A row shorter than this costs more to start than to copy.
const SHORT_ROW: usize = 16;

/// The side of the squares that are transposed in vector registers. Smaller ones compile to scalars.
const SIDE: usize = 16;

const UNIT: Dim = Dim { extent: 1, from: 1, to: 1 };

/// One loop of a [`Block`], with its stride in the source and in the destination.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dim {
    pub(super) extent: usize,
    pub(super) from: isize,
    pub(super) to: isize,
}

/// A box of elements to copy: where it starts on each side, and its loops, outermost first.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) dims: SmallVec<[Dim; 6]>,
}

impl Block {
    pub(super) fn len(&self) -> usize {
        self.dims.iter().map(|dim| dim.extent).product()
    }

    /// The source positions between the lowest and the highest that are read.
    pub(super) fn span(&self) -> Range<usize> {
        let (mut low, mut high) = (self.from, self.from);
        for dim in &self.dims {
            let reach = (dim.extent - 1) * dim.from.unsigned_abs();
            if dim.from < 0 { low -= reach } else { high += reach }
        }
        low..high + 1
    }

    /// The block that copies the same elements back.
    pub(super) fn inverse(mut self) -> Self {
        self.dims.iter_mut().for_each(|dim| std::mem::swap(&mut dim.from, &mut dim.to));
        Self { from: self.to, to: self.from, dims: self.dims }
    }

    /// Cuts the block into tiles of at most `max_len` elements, keeping runs long on both sides.
    pub(super) fn for_each_tile(mut self, max_len: usize, visit: &mut impl FnMut(Block)) {
        while self.len() > max_len.max(1) {
            let reach = |dim: &Dim| {
                (dim.extent - 1) * dim.from.unsigned_abs().min(dim.to.unsigned_abs()).max(1)
            };
            let Some(widest) = (0..self.dims.len()).max_by_key(|&at| reach(&self.dims[at])) else {
                break;
            };
            let Dim { extent, from, to } = self.dims[widest];
            let half =
                if extent > 2 * SIDE { (extent / 2).next_multiple_of(SIDE) } else { extent / 2 };
            let mut first = self.clone();
            first.dims[widest].extent = half;
            first.for_each_tile(max_len, visit);
            self.dims[widest].extent -= half;
            self.from = step(self.from, half, from);
            self.to = step(self.to, half, to);
        }
        visit(self);
    }

    /// Calls `visit` with the source and destination position of each element.
    pub(super) fn for_each(&self, mut visit: impl FnMut(usize, usize)) {
        let mut counters = SmallVec::<[usize; 6]>::from_elem(0, self.dims.len());
        let (mut from, mut to) = (self.from, self.to);
        'elements: loop {
            visit(from, to);
            for (dim, counter) in self.dims.iter().zip(&mut counters).rev() {
                if *counter + 1 < dim.extent {
                    *counter += 1;
                    (from, to) = (step(from, 1, dim.from), step(to, 1, dim.to));
                    continue 'elements;
                }
                (from, to) = (step(from, *counter, -dim.from), step(to, *counter, -dim.to));
                *counter = 0;
            }
            return;
        }
    }

    /// Copies elements of `lane_bytes` each. Both sides must be aligned for their lanes.
    pub(super) fn copy(mut self, lane_bytes: usize, source: &[u8], target: &mut [u8]) {
        match lane_bytes {
            1 => self.copy_lanes::<u8>(source, target),
            2 => self.copy_lanes::<u16>(cast_slice(source), cast_slice_mut(target)),
            4 => self.copy_lanes::<u32>(cast_slice(source), cast_slice_mut(target)),
            _ => {
                let words = lane_bytes / 8;
                (self.from, self.to) = (self.from * words, self.to * words);
                for dim in &mut self.dims {
                    (dim.from, dim.to) = (dim.from * words as isize, dim.to * words as isize);
                }
                self.dims.push(Dim { extent: words, ..UNIT });
                self.copy_lanes::<u64>(cast_slice(source), cast_slice_mut(target));
            }
        }
    }

    fn copy_lanes<T: Pod>(mut self, source: &[T], target: &mut [T]) {
        self.dims.retain(|dim| dim.extent > 1);
        let mut row = self.dims.pop().unwrap_or(UNIT);
        let is_column = |dim: &Dim| dim.from == 1 && dim.extent >= SIDE;
        if let Some(column) = self.dims.iter().position(is_column)
            && (size_of::<T>() < 8 && row.to == 1 && row.from != 1 && row.extent >= SIDE)
        {
            let column = self.dims.remove(column);
            return self.for_each(|from, to| {
                vectorized(
                    #[inline(always)]
                    || copy_squares(row, column, source, from, target, to),
                );
            });
        }
        // Blocks stay in cache, so a long innermost loop matters more than a contiguous one.
        if row.extent < SHORT_ROW
            && let Some(longest) = self.dims.iter_mut().max_by_key(|dim| dim.extent)
            && longest.extent > row.extent
        {
            std::mem::swap(longest, &mut row);
        }
        self.for_each(|from, to| copy_row(row, source, from, target, to));
    }
}

/// Copies a matrix whose `column` is contiguous in the source and whose `row` is in the target.
#[inline(always)]
fn copy_squares<T: Pod>(
    row: Dim,
    column: Dim,
    source: &[T],
    from: usize,
    target: &mut [T],
    to: usize,
) {
    // The last square may overlap the one before.
    let starts = |dim: Dim| (0..dim.extent).step_by(SIDE).map(move |at| at.min(dim.extent - SIDE));
    for j in starts(row) {
        for i in starts(column) {
            let (from, to) = (step(from + i, j, row.from), step(to + j, i, column.to));
            let mut lines = [[T::zeroed(); SIDE]; SIDE];
            for (k, line) in lines.iter_mut().enumerate() {
                line.copy_from_slice(&source[step(from, k, row.from)..][..SIDE]);
            }
            for (k, line) in transposed(lines).iter().enumerate() {
                target[step(to, k, column.to)..][..SIDE].copy_from_slice(line);
            }
        }
    }
}

/// Transposes a square by interleaving its halves again and again, which compiles to shuffles.
#[inline(always)]
fn transposed<T: Pod>(mut lines: [[T; SIDE]; SIDE]) -> [[T; SIDE]; SIDE] {
    for _ in 0..SIDE.ilog2() {
        let before = lines;
        let (upper, lower) = before.as_flattened().split_at(SIDE * SIDE / 2);
        let pairs = lines.as_flattened_mut().as_chunks_mut().0;
        for at in 0..SIDE * SIDE / 2 {
            pairs[at] = [upper[at], lower[at]];
        }
    }
    lines
}

#[inline(always)]
fn step(position: usize, count: usize, stride: isize) -> usize {
    position.wrapping_add_signed(count as isize * stride)
}

#[inline(always)]
fn copy_row<T: Pod>(row: Dim, source: &[T], from: usize, target: &mut [T], to: usize) {
    let len = row.extent;
    match (row.from, row.to) {
        (1, 1) => target[to..][..len].copy_from_slice(&source[from..][..len]),
        (0, 1) => target[to..][..len].fill(source[from]),
        (-1, 1) => {
            let reversed = source[from + 1 - len..=from].iter().rev();
            target[to..][..len].iter_mut().zip(reversed).for_each(|(slot, lane)| *slot = *lane);
        }
        (1.., 1..) => {
            // Whole chunks need no bounds checks, and only the last element lacks one.
            let (last_from, last_to) = (step(from, len - 1, row.from), step(to, len - 1, row.to));
            let lanes = source[from..last_from].chunks_exact(row.from as usize);
            let slots = target[to..last_to].chunks_exact_mut(row.to as usize);
            slots.zip(lanes).for_each(|(slot, lane)| slot[0] = lane[0]);
            target[last_to] = source[last_from];
        }
        _ => (0..len).for_each(|i| target[step(to, i, row.to)] = source[step(from, i, row.from)]),
    }
}
