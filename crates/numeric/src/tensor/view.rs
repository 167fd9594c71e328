//! Stored elements seen through a layout, and how they are loaded as lanes.

use std::ops::Range;
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::block::{Block, Dim};
use super::layout::Layout;
use crate::storage::{Contents, Scratch};
use crate::{Blob, Element, Int};

/// The size of a tile that is decoded and rearranged within the first-level cache.
const TILE_BYTES: usize = 32 << 10;

/// The least that is worth fetching at once: decoding a gap this small beats skipping it.
const FETCH_BYTES: usize = 32;

/// How much consecutive storage a transposed view should read at once, for prefetching to work.
const BURST_BYTES: usize = 512;

/// The usual and the largest size of a run that one task loads.
const RUN_BYTES: usize = 256 << 10;
const MAX_RUN_BYTES: usize = 8 << 20;

/// A flat sequence of stored elements.
#[derive(Clone)]
pub(super) struct Cells {
    pub(super) blob: Blob,
    width: u32,
    lane_bytes: usize,
    /// The bytes that one element takes in the blob.
    cell_bytes: usize,
    /// Whether the cells are lanes as they stand: the same size, with no stray high bits.
    are_lanes: bool,
}

impl Cells {
    /// Elements in MLIR's dense layout.
    pub(super) fn dense(element: Element, blob: Blob) -> Self {
        let lanes = Self::lanes(element, blob);
        let are_lanes = element.width() as usize == 8 * lanes.lane_bytes;
        Self { cell_bytes: element.stored_bytes(), are_lanes, ..lanes }
    }

    /// Elements that a kernel wrote as lanes.
    pub(super) fn lanes(element: Element, blob: Blob) -> Self {
        let lane_bytes = element.lane_bytes();
        Self { blob, width: element.width(), lane_bytes, cell_bytes: lane_bytes, are_lanes: true }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.cell_bytes == other.cell_bytes && self.blob.is_same(&other.blob)
    }

    /// All the elements, if they can be read in place.
    fn in_place(&self) -> Option<&[u8]> {
        let Contents::Bytes(bytes) = self.blob.contents() else { return None };
        let aligned = bytes.as_ptr().addr().is_multiple_of(self.lane_bytes.min(8));
        (self.are_lanes && aligned).then_some(bytes)
    }

    /// Fills `out` with the lanes from `first` on.
    fn load(&self, first: usize, out: &mut [u8]) {
        let &Self { cell_bytes, lane_bytes, .. } = self;
        if self.are_lanes {
            return self.blob.read(first * cell_bytes, out);
        }
        let top_mask = u8::MAX >> (8 * cell_bytes - self.width as usize);
        if lane_bytes == 1 {
            self.blob.read(first, out);
            return out.iter_mut().for_each(|lane| *lane &= top_mask);
        }
        let mut cells = Scratch::<u8>::new(out.len() / lane_bytes * cell_bytes);
        self.blob.read(first * cell_bytes, &mut cells);
        out.fill(0);
        for (lane, cell) in out.chunks_exact_mut(lane_bytes).zip(cells.chunks_exact(cell_bytes)) {
            lane[..cell_bytes].copy_from_slice(cell);
            lane[cell_bytes - 1] &= top_mask;
        }
    }

    /// Copies a block to `out`, a tile at a time.
    fn copy(&self, block: Block, out: &mut [u8]) {
        let lane_bytes = self.lane_bytes;
        if let [] | [Dim { from: 1, to: 1, .. }] = block.dims[..] {
            let out = &mut out[block.to * lane_bytes..][..block.len() * lane_bytes];
            return self.load(block.from, out);
        }
        block.for_each_tile(TILE_BYTES / lane_bytes, &mut |mut tile| match self.in_place() {
            Some(lanes) => tile.copy(lane_bytes, lanes, out),
            None => {
                let staged = self.stage(&mut tile);
                tile.copy(lane_bytes, &staged, out);
            }
        });
    }

    /// Loads the rows of storage that `tile` reads, and points the tile at the loaded copy.
    fn stage(&self, tile: &mut Block) -> Scratch<u8> {
        let lane_bytes = self.lane_bytes;
        let mut rows = Block { from: tile.span().start, to: 0, dims: Default::default() };
        let (mut row_len, mut staged_len) = (1, 1);
        let mut by_stride: SmallVec<[_; 6]> = tile.dims.iter_mut().collect();
        by_stride.sort_unstable_by_key(|dim| dim.from.unsigned_abs());
        tile.from = 0;
        for dim in by_stride {
            let mut stride = dim.from.unsigned_abs();
            if rows.dims.is_empty() && stride <= row_len + FETCH_BYTES / lane_bytes {
                row_len += (dim.extent - 1) * stride;
                staged_len = row_len;
            } else {
                let (from, to) = (stride as isize, staged_len as isize);
                rows.dims.insert(0, Dim { extent: dim.extent, from, to });
                stride = staged_len;
                staged_len *= dim.extent;
            }
            tile.from += if dim.from < 0 { (dim.extent - 1) * stride } else { 0 };
            dim.from = dim.from.signum() * stride as isize;
        }
        let mut staged = Scratch::new(staged_len * lane_bytes);
        let bytes = &mut staged[..];
        rows.for_each(|from, to| {
            self.load(from, &mut bytes[to * lane_bytes..][..row_len * lane_bytes]);
        });
        staged
    }

    fn byte_range(&self, cells: Range<usize>) -> Range<usize> {
        cells.start * self.cell_bytes..cells.end * self.cell_bytes
    }
}

/// At least two elements of some cells, in the order of a layout.
pub(super) struct View {
    pub(super) cells: Cells,
    pub(super) layout: Layout,
    /// Whether all the elements are equal, once someone has asked.
    pub(super) is_uniform: OnceLock<bool>,
}

impl View {
    pub(super) fn new(cells: Cells, layout: Layout) -> Self {
        Self { cells, layout, is_uniform: OnceLock::new() }
    }

    pub(super) fn get(&self, index: usize) -> Int {
        let cells = &self.cells;
        let position = self.layout.locate(index);
        let bytes = cells.byte_range(position..position + 1);
        let mut cell = SmallVec::<[u8; 16]>::from_elem(0, cells.cell_bytes);
        cells.blob.read(bytes.start, &mut cell);
        cells.blob.release(bytes);
        Int::from_le_bytes(cells.width, &cell)
    }

    /// The lanes of the elements in `range`, if they lie ready in memory.
    pub(super) fn in_place(&self, range: Range<usize>) -> Option<&[u8]> {
        let lanes = self.cells.in_place().filter(|_| self.layout.is_contiguous())?;
        let offset = self.layout.offset;
        let bytes = self.cells.byte_range(offset + range.start..offset + range.end);
        self.cells.blob.release(bytes.clone());
        Some(&lanes[bytes])
    }

    /// Whether the elements are read without decoding.
    pub(super) fn is_decoded(&self) -> bool {
        self.cells.in_place().is_some()
    }

    /// The elements in MLIR's dense layout, if that is how they are stored.
    pub(super) fn as_dense(&self, element: Element) -> Option<Blob> {
        let Self { cells, layout, .. } = self;
        let is_dense = cells.cell_bytes == element.stored_bytes()
            && (cells.are_lanes || cells.width.is_multiple_of(8));
        let range = cells.byte_range(layout.offset..layout.offset + layout.len());
        (is_dense && layout.is_contiguous()).then(|| cells.blob.slice(range))
    }

    /// Fills `out`, which must be aligned, with the lanes from `start` on.
    ///
    /// A view that sweeps its storage lets go of the mapped pages it passes. Any other will be
    /// back for them, so its reader calls [`Self::release`] when done.
    pub(super) fn load(&self, start: usize, out: &mut [u8]) {
        let Self { cells, layout, .. } = self;
        layout.for_each_block(start..start + out.len() / cells.lane_bytes, |block| {
            let span = block.span();
            let is_done = layout.is_sweep() || span.len() <= 2 * block.len();
            cells.copy(block, out);
            if is_done {
                cells.blob.release(cells.byte_range(span));
            }
        });
    }

    /// Lets go of all the mapped pages under the view.
    pub(super) fn release(&self) {
        self.layout.for_each_block(0..self.layout.len(), |block| {
            self.cells.blob.release(self.cells.byte_range(block.span()));
        });
    }

    /// How many elements to load at once. A transposed view needs a run long enough to read its
    /// storage in bursts.
    pub(super) fn run_len(&self) -> usize {
        let lane_bytes = self.cells.lane_bytes;
        let (mut inner, mut needed) = (1, 1);
        for axis in self.layout.axes.iter().rev() {
            let stride_bytes = axis.stride.unsigned_abs() * lane_bytes;
            if (1..BURST_BYTES).contains(&stride_bytes) {
                needed = inner * axis.extent.min(BURST_BYTES / stride_bytes);
            }
            inner *= axis.extent;
        }
        (RUN_BYTES / lane_bytes).next_multiple_of(needed).min(MAX_RUN_BYTES / lane_bytes).max(1)
    }
}
