//! Stored elements seen through a layout.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::Data;
use super::cells::Cells;
use super::layout::Layout;
use crate::{Blob, Int};

/// How much consecutive storage a transposed view should read at once, for prefetching to work.
const BURST_BYTES: usize = 512;

/// The usual size of a run that one task loads, and how far it is stretched to make bursts.
const RUN_BYTES: usize = 256 << 10;
const LONG_RUN_BYTES: usize = 8 << 20;

/// A run without bursts passes over all of the storage. So that the time stays linear, runs are
/// stretched further where there would be more than this many.
const MAX_PASSES: usize = 4;

/// At least two elements of some cells, in the order of a layout.
pub(super) struct View {
    pub(super) cells: Cells,
    pub(super) layout: Layout,
    pub(super) memo: Memo,
}

/// What has been found out about a view's elements, so that they need not be read again.
#[derive(Default)]
pub(super) struct Memo {
    /// Whether they are all equal.
    pub(super) is_uniform: OnceLock<bool>,
    /// The first, and a hash of a sample unless that only repeats the first.
    pub(super) sample: OnceLock<(Int, Option<u64>)>,
    /// Whether other elements with the same sample have turned out to differ.
    pub(super) has_lookalike: AtomicBool,
    /// How many are not zero, if they are booleans.
    pub(super) true_count: OnceLock<usize>,
    /// A hash of them all.
    pub(super) digest: OnceLock<u64>,
    /// How many kernels have had to decode or rearrange them.
    pub(super) passes: AtomicUsize,
    /// The result of that, once it has been needed several times.
    pub(super) repacked: OnceLock<Data>,
}

impl View {
    pub(super) fn new(cells: Cells, layout: Layout) -> Self {
        Self { cells, layout, memo: Memo::default() }
    }

    pub(super) fn get(&self, index: usize) -> Int {
        self.cells.get(self.layout.locate(index))
    }

    /// The lanes of the elements in `range`, if they lie ready in memory.
    pub(super) fn in_place(&self, range: Range<usize>) -> Option<&[u8]> {
        let lanes = self.cells.in_place().filter(|_| self.layout.is_contiguous())?;
        let offset = self.layout.offset;
        let bytes = self.cells.byte_range(offset + range.start..offset + range.end);
        self.cells.blob.release(bytes.clone());
        Some(&lanes[bytes])
    }

    /// All the lanes, if they lie in order in memory that nothing else refers to. What was known
    /// about them is forgotten.
    pub(super) fn unshared_lanes(&mut self) -> Option<&mut [u8]> {
        (self.is_decoded() && self.layout.is_contiguous()).then_some(())?;
        let bytes =
            self.cells.byte_range(self.layout.offset..self.layout.offset + self.layout.len());
        let lanes = self.cells.blob.unshared()?;
        self.memo = Memo::default();
        Some(&mut lanes[bytes])
    }

    /// Whether the elements are read without decoding.
    pub(super) fn is_decoded(&self) -> bool {
        self.cells.in_place().is_some()
    }

    /// The elements in MLIR's dense layout, if that is how they are stored.
    pub(super) fn as_dense(&self) -> Option<Blob> {
        let Self { cells, layout, .. } = self;
        let range = cells.byte_range(layout.offset..layout.offset + layout.len());
        (cells.are_dense() && layout.is_contiguous()).then(|| cells.blob.slice(range))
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
        let longest =
            self.layout.distinct().len().div_ceil(MAX_PASSES).max(LONG_RUN_BYTES / lane_bytes);
        (RUN_BYTES / lane_bytes).next_multiple_of(needed).min(longest).max(1)
    }
}
