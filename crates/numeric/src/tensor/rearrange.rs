//! Rearrangements that share their operand's storage.

use super::lanes::has_room;
use super::layout::{Axes, Axis, Layout};
use super::strided::View;
use super::{Shape, Tensor, element_count};
use crate::context::too_much_memory;
use crate::{Context, Fault, Limits};

/// The indices `start`, `start + step`, ... that a slice takes along one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The first index.
    pub start: i64,
    /// How many indices there are.
    pub len: usize,
    /// The distance between neighbours. It may be zero or negative.
    pub step: i64,
}

impl Span {
    /// `len` consecutive indices.
    pub fn new(start: i64, len: usize) -> Self {
        Self { start, len, step: 1 }
    }

    pub(crate) fn whole(shape: &[usize]) -> Vec<Self> {
        shape.iter().map(|&len| Self::new(0, len)).collect()
    }

    pub(super) fn point(coordinates: &[i64]) -> Vec<Self> {
        coordinates.iter().map(|&start| Self::new(start, 1)).collect()
    }

    /// Checks that there is one span for each dimension of `shape`, and that each lies within it.
    pub(super) fn check(spans: &[Self], shape: &[usize]) -> Result<(), Fault> {
        let fits = |(span, &extent): (&Self, &usize)| {
            let first = i128::from(span.start);
            let last = first.saturating_add((span.len as i128 - 1) * i128::from(span.step));
            match span.len {
                0 => (0..=extent as i128).contains(&first),
                _ => [first, last].iter().all(|index| (0..extent as i128).contains(index)),
            }
        };
        if spans.len() == shape.len() && spans.iter().zip(shape).all(fits) {
            return Ok(());
        }
        Err(Fault::undefined("the slice is out of bounds"))
    }
}

/// A layout with its loops grouped by the dimension that they run over.
pub(super) struct Strides {
    offset: usize,
    dims: Vec<Axes>,
}

impl Strides {
    /// Row-major order, for a shape that has elements and fits in memory.
    pub(super) fn row_major(shape: &[usize]) -> Self {
        let mut stride = element_count(shape);
        let dims = shape.iter().map(|&extent| {
            stride /= extent;
            Axes::from_slice(&[Axis { extent, stride: stride as isize }])
        });
        Self { offset: 0, dims: dims.collect() }
    }

    /// Narrows to checked, non-empty `spans`; `None` if that cuts a dimension of several loops.
    pub(super) fn slice(mut self, spans: &[Span]) -> Option<Self> {
        for (loops, span) in self.dims.iter_mut().zip(spans) {
            let whole = Layout::new(self.offset, loops.iter().copied());
            self.offset = whole.locate(span.start as usize);
            *loops = whole.axes.clone();
            if span.len == 1 || span.step == 0 {
                *loops = Axes::from_slice(&[Axis { extent: span.len, stride: 0 }]);
            } else if loops.len() == 1 || span.len == whole.len() {
                loops.iter_mut().for_each(|axis| axis.stride *= span.step as isize);
                if let [axis] = &mut loops[..] {
                    axis.extent = span.len;
                }
            } else {
                return None;
            }
        }
        Some(self)
    }

    pub(super) fn into_layout(self) -> Layout {
        Layout::new(self.offset, self.dims.into_iter().flatten())
    }
}

impl Tensor {
    /// The same elements in the same row-major order, under another shape.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self, Fault> {
        let len = self.len();
        if len != element_count(shape) {
            return Err(Fault::undefined("a reshape must keep the number of elements"));
        }
        if len == usize::MAX && self.shape() != shape {
            return Err(Fault::limit("the number of elements overflows"));
        }
        let poison =
            self.poison_mask().map(|mask| mask.reshape(shape)).transpose()?.map(Into::into);
        let (element, data) = (self.element, self.data.clone());
        Ok(Self { element, shape: Shape::from_slice(shape), data, poison })
    }

    /// Permutes the dimensions: dimension `i` of the result is dimension `perms[i]` of this one.
    pub fn transpose(&self, perms: &[usize]) -> Result<Self, Fault> {
        let mut sorted = Shape::from_slice(perms);
        sorted.sort_unstable();
        if !sorted.into_iter().eq(0..self.rank()) {
            return Err(Fault::undefined("a transpose must name each dimension once"));
        }
        let shape: Shape = perms.iter().map(|&dim| self.shape[dim]).collect();
        self.restrided(&shape, &|Strides { offset, dims }| {
            Some(Strides { offset, dims: perms.iter().map(|&dim| dims[dim].clone()).collect() })
        })
    }

    /// The elements at `spans`, one for each dimension. The rank is kept.
    pub fn slice(&self, spans: &[Span]) -> Result<Self, Fault> {
        Span::check(spans, &self.shape)?;
        let shape: Shape = spans.iter().map(|span| span.len).collect();
        self.restrided(&shape, &|strides| strides.slice(spans))
    }

    /// Reverses the order along `axis`.
    pub fn reverse(&self, axis: usize) -> Result<Self, Fault> {
        let len = self.extent(axis)?;
        self.restrided(&self.shape, &|strides| {
            let mut spans = Span::whole(&self.shape);
            spans[axis] = Span { start: len as i64 - 1, len, step: -1 };
            strides.slice(&spans)
        })
    }

    /// Stretches dimensions of extent 1, and adds leading ones, to give `shape`.
    pub fn broadcast(&self, shape: &[usize]) -> Result<Self, Fault> {
        if self.shape() == shape {
            return Ok(self.clone());
        }
        let stretches = |(&from, &to): (&usize, &usize)| from == to || from == 1;
        let added = shape.len().checked_sub(self.rank());
        let added = added
            .filter(|&added| self.shape.iter().zip(&shape[added..]).all(stretches))
            .ok_or(Fault::undefined("the shapes do not broadcast"))?;
        self.restrided(shape, &|mut strides| {
            strides.dims.splice(..0, vec![Axes::new(); added]);
            for (loops, &extent) in strides.dims.iter_mut().zip(shape) {
                if loops.iter().all(|axis| axis.extent == 1) {
                    loops.push(Axis { extent, stride: 0 });
                }
            }
            Some(strides)
        })
    }

    /// Repeats the whole tensor `multiples[i]` times along each dimension `i`.
    pub fn tile(&self, multiples: &[usize]) -> Result<Self, Fault> {
        if multiples.len() != self.rank() {
            return Err(Fault::undefined("a tile needs one multiple for each dimension"));
        }
        let extents = self.shape.iter().zip(multiples);
        let shape: Option<Shape> =
            extents.map(|(extent, &times)| extent.checked_mul(times)).collect();
        self.restrided(&shape.ok_or(Fault::limit("a tiled extent overflows"))?, &|mut strides| {
            for (loops, &extent) in strides.dims.iter_mut().zip(multiples) {
                loops.insert(0, Axis { extent, stride: 0 });
            }
            Some(strides)
        })
    }

    /// A view of `shape` that has at each point `p` the element at some `start + steps · p` along
    /// each dimension. That covers transposes, broadcasts, diagonals and sliding windows.
    pub fn reindexed(
        &self,
        shape: &[usize],
        coordinates: &[(i64, Vec<i64>)],
    ) -> Result<Self, Fault> {
        let fits = |((start, steps), &extent): (&(i64, Vec<i64>), &usize)| {
            let reach =
                steps.iter().zip(shape).map(|(&step, &len)| i128::from(step) * (len as i128 - 1));
            let end = |is_down: bool| {
                reach
                    .clone()
                    .filter(|&own| (own < 0) == is_down)
                    .fold(i128::from(*start), i128::saturating_add)
            };
            steps.len() == shape.len()
                && (shape.contains(&0) || (end(true) >= 0 && end(false) < extent as i128))
        };
        if coordinates.len() != self.rank() || !coordinates.iter().zip(&self.shape).all(fits) {
            return Err(Fault::undefined("an index is out of bounds"));
        }
        self.restrided(shape, &|Strides { mut offset, dims }| {
            let mut axes = Vec::from_iter(shape.iter().map(|&extent| Axis { extent, stride: 0 }));
            for (loops, (start, steps)) in dims.into_iter().zip(coordinates) {
                let stride = match Layout::new(0, loops).axes[..] {
                    [] => 0,
                    [axis] => axis.stride,
                    _ => return None,
                };
                offset = offset.wrapping_add_signed(*start as isize * stride);
                for (axis, &step) in axes.iter_mut().zip(steps).filter(|(axis, _)| axis.extent > 1)
                {
                    axis.stride += step as isize * stride;
                }
            }
            Some(Strides {
                offset,
                dims: axes.into_iter().map(|axis| Axes::from_slice(&[axis])).collect(),
            })
        })
    }

    pub(crate) fn extent(&self, axis: usize) -> Result<usize, Fault> {
        self.shape.get(axis).copied().ok_or(Fault::undefined("the axis is beyond the rank"))
    }

    /// A view of `shape` whose strides `change` derives from this tensor's. If it cannot, the
    /// elements are first copied into row-major order, from which it must be able to.
    fn restrided(
        &self,
        shape: &[usize],
        change: &dyn Fn(Strides) -> Option<Strides>,
    ) -> Result<Self, Fault> {
        Self::moving_poison(&[self], |operands| {
            let tensor = operands[0];
            let Some(view) = tensor.view().filter(|_| !shape.contains(&0)) else {
                return Ok(Self::splat(tensor.element, shape, tensor.get(0)));
            };
            if !has_room(tensor.element, shape, operands, Limits::RUN) {
                let value = tensor.splat_value().ok_or_else(|| too_much_memory(Limits::RUN))?;
                return Ok(Self::splat(tensor.element, shape, value));
            }
            let dims = view.layout.split(&tensor.shape);
            match dims.and_then(|dims| change(Strides { offset: view.layout.offset, dims })) {
                Some(strides) => {
                    let view = View::new(view.cells.clone(), strides.into_layout());
                    Ok(Self::from_view(tensor.element, shape, view))
                }
                None => tensor.copied(&Context::default())?.restrided(shape, change),
            }
        })
    }
}
