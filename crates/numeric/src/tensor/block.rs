//! Copying between two strided arrangements of elements.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use smallvec::SmallVec;

/// A row shorter than this costs more to start than to copy.
const SHORT_ROW: usize = 8;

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
            let half = if extent > 32 { (extent / 2).next_multiple_of(16) } else { extent / 2 };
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
            1 => self.copy_lanes::<u8, 16>(source, target),
            2 => self.copy_lanes::<u16, 8>(cast_slice(source), cast_slice_mut(target)),
            4 => self.copy_lanes::<u32, 4>(cast_slice(source), cast_slice_mut(target)),
            _ => {
                let words = lane_bytes / 8;
                (self.from, self.to) = (self.from * words, self.to * words);
                for dim in &mut self.dims {
                    (dim.from, dim.to) = (dim.from * words as isize, dim.to * words as isize);
                }
                self.dims.push(Dim { extent: words, ..UNIT });
                self.copy_lanes::<u64, 2>(cast_slice(source), cast_slice_mut(target));
            }
        }
    }

    /// `SIDE` lanes fill a 128-bit vector.
    fn copy_lanes<T: Pod, const SIDE: usize>(mut self, source: &[T], target: &mut [T]) {
        self.dims.retain(|dim| dim.extent > 1);
        let mut row = self.dims.pop().unwrap_or(UNIT);
        let is_column = |dim: &Dim| dim.from == 1 && dim.extent >= SIDE;
        if let Some(column) = self.dims.iter().position(is_column)
            && (row.to == 1 && row.from != 1 && row.extent >= SIDE)
        {
            let column = self.dims.remove(column);
            return self.for_each(|from, to| {
                for j in square_starts(row.extent, SIDE) {
                    for i in square_starts(column.extent, SIDE) {
                        let (from, to) = (step(from + i, j, row.from), step(to + j, i, column.to));
                        let lines = std::array::from_fn(|k| {
                            *source[step(from, k, row.from)..].first_chunk().expect("in bounds")
                        });
                        for (k, line) in transposed::<T, SIDE>(lines).iter().enumerate() {
                            target[step(to, k, column.to)..][..SIDE].copy_from_slice(line);
                        }
                    }
                }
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

/// Where squares of `side` start to cover `extent`. The last may overlap the one before.
fn square_starts(extent: usize, side: usize) -> impl Iterator<Item = usize> {
    (0..extent.div_ceil(side)).map(move |square| (square * side).min(extent - side))
}

/// Transposes a square by interleaving its halves again and again, which compiles to shuffles.
#[inline(always)]
fn transposed<T: Pod, const SIDE: usize>(mut lines: [[T; SIDE]; SIDE]) -> [[T; SIDE]; SIDE] {
    for _ in 0..SIDE.ilog2() {
        let before = lines;
        let (upper, lower) = before.as_flattened().split_at(SIDE * SIDE / 2);
        let pairs = lines.as_flattened_mut().as_chunks_mut().0.iter_mut();
        pairs.zip(upper.iter().zip(lower)).for_each(|(pair, (&a, &b))| *pair = [a, b]);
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
        _ => (0..len).for_each(|i| target[step(to, i, row.to)] = source[step(from, i, row.from)]),
    }
}
