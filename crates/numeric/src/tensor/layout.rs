//! The order in which a view visits stored elements.

use std::ops::Range;

use smallvec::SmallVec;

use super::block::{Block, Dim};

/// One loop of a [`Layout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Axis {
    pub(super) extent: usize,
    pub(super) stride: isize,
}

pub(super) type Axes = SmallVec<[Axis; 4]>;

/// A nest of loops over stored elements, outermost first.
///
/// The loops need not match the tensor's shape, so any view can be reshaped or tiled in place. No
/// loop has an extent below 2, and neighbours that could be one loop are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) offset: usize,
    pub(super) axes: Axes,
}

impl Layout {
    pub(super) fn new(offset: usize, loops: impl IntoIterator<Item = Axis>) -> Self {
        let mut axes = Axes::new();
        for axis in loops.into_iter().filter(|axis| axis.extent != 1) {
            match axes.last_mut() {
                Some(outer) if outer.stride == axis.stride * axis.extent as isize => {
                    *outer = Axis { extent: outer.extent * axis.extent, stride: axis.stride };
                }
                _ => axes.push(axis),
            }
        }
        Self { offset, axes }
    }

    pub(super) fn contiguous(len: usize) -> Self {
        Self::new(0, [Axis { extent: len, stride: 1 }])
    }

    pub(super) fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.extent).product()
    }

    pub(super) fn is_contiguous(&self) -> bool {
        matches!(self.axes[..], [] | [Axis { stride: 1, .. }])
    }

    /// Whether stored elements are visited in a single sweep, none of them twice.
    pub(super) fn is_sweep(&self) -> bool {
        let strides = self.axes.iter().map(|axis| axis.stride.unsigned_abs());
        strides.chain([0]).is_sorted_by(|outer, inner| outer > inner)
    }

    /// The layout without the loops that only repeat elements.
    pub(super) fn distinct(&self) -> Self {
        Self::new(self.offset, self.axes.iter().copied().filter(|axis| axis.stride != 0))
    }

    /// Where the element at `index` is stored.
    pub(super) fn locate(&self, mut index: usize) -> usize {
        let mut position = self.offset;
        for axis in self.axes.iter().rev() {
            position = position.wrapping_add_signed((index % axis.extent) as isize * axis.stride);
            index /= axis.extent;
        }
        position
    }

    /// The loops of each dimension of `shape`, or `None` if a dimension's edge cuts a loop unevenly.
    pub(super) fn split(&self, shape: &[usize]) -> Option<Vec<Axes>> {
        let mut rest = self.axes.clone();
        let mut groups = vec![Axes::new(); shape.len()];
        for (group, mut extent) in groups.iter_mut().zip(shape.iter().copied()).rev() {
            while extent > 1 {
                let mut axis = rest.pop()?;
                if axis.extent > extent && axis.extent.is_multiple_of(extent) {
                    let stride = axis.stride * extent as isize;
                    rest.push(Axis { extent: axis.extent / extent, stride });
                    axis.extent = extent;
                } else if !extent.is_multiple_of(axis.extent) {
                    return None;
                }
                extent /= axis.extent;
                group.insert(0, axis);
            }
        }
        Some(groups)
    }

    /// Covers the elements in `range` with blocks that copy them from storage to a packed run.
    pub(super) fn for_each_block(&self, range: Range<usize>, mut visit: impl FnMut(Block)) {
        let mut index = range.start;
        while index < range.end {
            let mut dims = SmallVec::new();
            let mut len = 1;
            for axis in self.axes.iter().rev() {
                let to_edge = axis.extent - index / len % axis.extent;
                let extent = to_edge.min((range.end - index) / len);
                if extent > 1 {
                    dims.insert(0, Dim { extent, from: axis.stride, to: len as isize });
                    len *= extent;
                }
                if extent < axis.extent {
                    break;
                }
            }
            visit(Block { from: self.locate(index), to: index - range.start, dims });
            index += len;
        }
    }
}
