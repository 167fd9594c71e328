//! Stored elements, and how they are loaded as lanes.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_traits::PrimInt;
use smallvec::SmallVec;

use super::block::{Block, Dim};
use super::lanes::repeat_start;
use crate::storage::{Buffer, Contents, Scratch};
use crate::{Blob, Element, Int};

/// The size of a tile that is decoded and rearranged within the first-level cache.
const TILE_BYTES: usize = 32 << 10;

/// The least that is worth fetching at once: decoding a gap this small beats skipping it.
const FETCH_BYTES: usize = 32;

/// A flat sequence of stored elements.
#[derive(Clone)]
pub(super) struct Cells {
    pub(super) blob: Blob,
    width: u32,
    pub(super) lane_bytes: usize,
    /// The bytes that one element takes in the blob.
    cell_bytes: usize,
    encoding: Encoding,
}

/// How a cell stands for a lane.
#[derive(Clone)]
enum Encoding {
    /// It is the lane.
    Lanes,
    /// It has the lane's low bytes, and any bits above the width mean nothing.
    Dense,
    /// It is a byte that picks one of these 256 lanes.
    Palette(Arc<Buffer>),
}

impl Cells {
    /// Elements in MLIR's dense layout.
    pub(super) fn dense(element: Element, blob: Blob) -> Self {
        let lanes = Self::lanes(element, blob);
        if element.width() as usize == 8 * lanes.lane_bytes {
            return lanes;
        }
        Self { cell_bytes: element.stored_bytes(), encoding: Encoding::Dense, ..lanes }
    }

    /// Elements that a kernel wrote as lanes.
    pub(super) fn lanes(element: Element, blob: Blob) -> Self {
        let (width, lane_bytes) = (element.width(), element.lane_bytes());
        Self { blob, width, lane_bytes, cell_bytes: lane_bytes, encoding: Encoding::Lanes }
    }

    /// Elements that each byte of `blob` picks from `palette`, whose lanes take up to 8 bytes.
    pub(super) fn picking(element: Element, blob: Blob, palette: Buffer) -> Self {
        let encoding = Encoding::Palette(Arc::new(palette));
        Self { cell_bytes: 1, encoding, ..Self::lanes(element, blob) }
    }

    /// The cells 0 to 255, for cells that [are bytes](Self::are_bytes).
    pub(super) fn every_byte(&self) -> Self {
        let encoding = match self.encoding {
            Encoding::Lanes => Encoding::Dense,
            _ => self.encoding.clone(),
        };
        Self { blob: Vec::from_iter(0..=u8::MAX).into(), encoding, ..*self }
    }

    pub(super) fn are_bytes(&self) -> bool {
        self.cell_bytes == 1
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        let is_read_alike = match (&self.encoding, &other.encoding) {
            (Encoding::Palette(ours), Encoding::Palette(theirs)) => ours[..] == theirs[..],
            (Encoding::Palette(_), _) | (_, Encoding::Palette(_)) => false,
            _ => self.cell_bytes == other.cell_bytes,
        };
        is_read_alike && self.blob.is_same(&other.blob)
    }

    /// Whether the blob is in MLIR's dense layout, with no stray bits.
    pub(super) fn are_dense(&self) -> bool {
        match self.encoding {
            Encoding::Lanes => self.cell_bytes == self.width.div_ceil(8) as usize,
            Encoding::Dense => self.width.is_multiple_of(8),
            Encoding::Palette(_) => false,
        }
    }

    /// All the elements, if they can be read in place.
    pub(super) fn in_place(&self) -> Option<&[u8]> {
        let Contents::Bytes(bytes) = self.blob.contents() else { return None };
        let aligned = bytes.as_ptr().addr().is_multiple_of(self.lane_bytes.min(8));
        (matches!(self.encoding, Encoding::Lanes) && aligned).then_some(bytes)
    }

    pub(super) fn get(&self, position: usize) -> Int {
        let bytes = self.byte_range(position..position + 1);
        let mut cell = SmallVec::<[u8; 16]>::from_elem(0, self.cell_bytes);
        self.blob.read(bytes.start, &mut cell);
        self.blob.release(bytes);
        let bytes = match &self.encoding {
            Encoding::Palette(palette) => &palette[usize::from(cell[0]) * self.lane_bytes..],
            Encoding::Lanes | Encoding::Dense => &cell[..],
        };
        Int::from_le_bytes(self.width, bytes)
    }

    /// Fills `out` with the lanes from `first` on.
    fn load(&self, first: usize, out: &mut [u8]) {
        let &Self { width, cell_bytes, lane_bytes, .. } = self;
        let read_cells = || {
            let mut cells = Scratch::<u8>::new(out.len() / lane_bytes * cell_bytes);
            self.blob.read(first * cell_bytes, &mut cells);
            cells
        };
        match (&self.encoding, lane_bytes) {
            (Encoding::Lanes, _) => self.blob.read(first * cell_bytes, out),
            (Encoding::Palette(palette), 1) => pick::<u8>(palette, &read_cells(), out),
            (Encoding::Palette(palette), 2) => pick::<u16>(palette, &read_cells(), out),
            (Encoding::Palette(palette), 4) => pick::<u32>(palette, &read_cells(), out),
            (Encoding::Palette(palette), _) => pick::<u64>(palette, &read_cells(), out),
            (Encoding::Dense, _) => {
                if cell_bytes == lane_bytes {
                    self.blob.read(first * cell_bytes, out);
                } else {
                    respace(&read_cells(), cell_bytes, out, lane_bytes);
                }
                clear_above(width, lane_bytes, out);
            }
        }
    }

    /// Copies a block, which must be packed in `out`, a tile at a time.
    pub(super) fn copy(&self, mut block: Block, out: &mut [u8]) {
        let lane_bytes = self.lane_bytes;
        let packed = block.to * lane_bytes..(block.to + block.len()) * lane_bytes;
        match block.dims[..] {
            [] | [Dim { from: 1, .. }] => return self.load(block.from, &mut out[packed]),
            [Dim { from: 0, to, .. }, _, ..] => {
                block.dims.remove(0);
                self.copy(block, out);
                return repeat_start(&mut out[packed], to as usize * lane_bytes);
            }
            _ => {}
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

    pub(super) fn byte_range(&self, cells: Range<usize>) -> Range<usize> {
        cells.start * self.cell_bytes..cells.end * self.cell_bytes
    }
}

fn pick<T: Pod>(palette: &[u8], cells: &[u8], out: &mut [u8]) {
    let palette: &[T] = &cast_slice(palette)[..=u8::MAX.into()];
    let lanes = cast_slice_mut::<_, T>(out).iter_mut();
    lanes.zip(cells).for_each(|(lane, &cell)| *lane = palette[usize::from(cell)]);
}

/// Copies items of `from` bytes each to items of `to` bytes. Any added bytes are arbitrary.
pub(super) fn respace(source: &[u8], from: usize, target: &mut [u8], to: usize) {
    // Moving whole words is quick, and the next item overwrites what spills into its place.
    const WORD: usize = 8;
    let (count, kept) = (source.len() / from, from.min(to));
    let spilling = if kept <= WORD { count.saturating_sub(WORD) } else { 0 };
    for item in 0..spilling {
        target[item * to..item * to + WORD].copy_from_slice(&source[item * from..][..WORD]);
    }
    for item in spilling..count {
        target[item * to..][..kept].copy_from_slice(&source[item * from..][..kept]);
    }
}

/// Clears the bits of each lane from `width` on.
fn clear_above(width: u32, lane_bytes: usize, lanes: &mut [u8]) {
    fn clear<T: Pod + PrimInt>(width: u32, words_per_lane: usize, lanes: &mut [u8]) {
        let mask = !T::zero() >> (8 * size_of::<T>() * words_per_lane - width as usize);
        let words = cast_slice_mut::<_, T>(lanes);
        match words_per_lane {
            1 => words.iter_mut().for_each(|word| *word = *word & mask),
            wide => {
                words.iter_mut().skip(wide - 1).step_by(wide).for_each(|top| *top = *top & mask)
            }
        }
    }
    match lane_bytes {
        1 => clear::<u8>(width, 1, lanes),
        2 => clear::<u16>(width, 1, lanes),
        4 => clear::<u32>(width, 1, lanes),
        _ => clear::<u64>(width, lane_bytes / 8, lanes),
    }
}
