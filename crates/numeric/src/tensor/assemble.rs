//! Tensors put together from boxes of others.

use super::indexed::out_of_bounds;
use super::views::{Span, Strides};
use super::{Output, Shape, Tensor, for_each_chunk};
use crate::{Element, Fault, Int};

impl Tensor {
    /// Joins `parts` along `axis`. They must agree in every other dimension.
    pub fn concat(parts: &[&Self], axis: usize) -> Result<Self, Fault> {
        let first = parts.first().ok_or(Fault::undefined("there is nothing to concatenate"))?;
        first.extent(axis)?;
        let mut shape = first.shape.clone();
        let mut total = 0_usize;
        for part in parts {
            first.common_element(part)?;
            shape[axis] = part.extent(axis)?;
            if shape != part.shape {
                return Err(Fault::undefined("the parts differ in a dimension that is not joined"));
            }
            total = total.checked_add(shape[axis]).ok_or_else(extent_overflow)?;
        }
        shape[axis] = total;
        Self::moving_poison(parts, |parts| {
            if let Some(whole) = parts.iter().find(|part| part.shape == shape) {
                return Ok((*whole).clone());
            }
            if let Some(value) = common_value(parts) {
                return Ok(Self::splat(parts[0].element, &shape, value));
            }
            let mut output = Output::new(parts[0].element, &shape, parts)?;
            let mut spans = Span::whole(&shape);
            for part in parts {
                spans[axis].len = part.shape[axis];
                output.place(part, &spans)?;
                spans[axis].start += part.shape[axis] as i64;
            }
            Ok(output.finish())
        })
    }

    /// A tensor of `shape` whose elements, in row-major order, are the one-element `scalars`.
    pub fn from_scalars(
        element: Element,
        shape: &[usize],
        scalars: &[&Self],
    ) -> Result<Self, Fault> {
        if scalars.iter().any(|scalar| scalar.element != element || scalar.len() != 1) {
            return Err(Fault::undefined("the values do not match the tensor's type"));
        }
        Self::moving_poison(scalars, |scalars| {
            let element = scalars.first().map_or(element, |scalar| scalar.element);
            Self::from_ints(element, shape, scalars.iter().map(|scalar| scalar.get(0)))
        })
    }

    /// Surrounds the tensor with the one-element `fill`, by `[before, after]` in each dimension.
    pub fn pad(&self, padding: &[[i64; 2]], fill: &Self) -> Result<Self, Fault> {
        if padding.len() != self.rank() || padding.as_flattened().iter().any(|&count| count < 0) {
            return Err(Fault::undefined("padding needs two counts per dimension, none negative"));
        }
        let (mut shape, mut spans) = (Shape::new(), Vec::new());
        for (&extent, &[before, after]) in self.shape.iter().zip(padding) {
            let padded = usize::try_from(before as u64 + after as u64).ok();
            shape.push(padded.and_then(|n| n.checked_add(extent)).ok_or_else(extent_overflow)?);
            spans.push(Span::new(before, extent));
        }
        fill.reshape(&[])?.broadcast(&shape)?.insert_slice(self, &spans)
    }

    /// This tensor with the elements at `spans` replaced by those of `source`, in row-major order.
    /// So `source` may leave out dimensions of extent 1.
    pub fn insert_slice(&self, source: &Self, spans: &[Span]) -> Result<Self, Fault> {
        self.common_element(source)?;
        Span::check(spans, &self.shape)?;
        let mut source = source.reshape(&spans.iter().map(|span| span.len).collect::<Shape>())?;
        if source.is_empty() {
            return Ok(self.clone());
        }
        let mut spans = spans.to_vec();
        for (axis, span) in spans.iter_mut().enumerate().filter(|(_, span)| span.len > 1) {
            if span.step == 0 {
                return Err(Fault::undefined("the slice overlaps itself"));
            } else if span.step < 0 {
                span.start += (span.len - 1) as i64 * span.step;
                span.step = span.step.saturating_neg();
                source = source.reverse(axis)?;
            }
        }
        if source.shape == self.shape {
            return Ok(source);
        }
        Self::moving_poison(&[self, &source], |operands| {
            if let Some(value) = common_value(operands) {
                return Ok(Self::splat(operands[0].element, &self.shape, value));
            }
            let mut output = Output::copy_of(operands[0])?;
            output.place(operands[1], &spans)?;
            Ok(output.finish())
        })
    }

    /// The element at `coordinates`, as a scalar.
    pub fn extract(&self, coordinates: &[i64]) -> Result<Self, Fault> {
        let index = self.index_of(coordinates)?;
        if self.is_poison_at(index) {
            return Ok(Self::poison(self.element, &[]));
        }
        Ok(Self::scalar(self.element, self.get(index)))
    }

    /// The row-major index of the element at `coordinates`. It wraps around in a splat that has
    /// too many elements to count.
    #[inline]
    pub(crate) fn index_of(&self, coordinates: &[i64]) -> Result<usize, Fault> {
        if coordinates.len() != self.rank() {
            return Err(Fault::undefined("an element needs one index for each dimension"));
        }
        coordinates.iter().zip(&self.shape).try_fold(0_usize, |index, (&coordinate, &extent)| {
            let inside = usize::try_from(coordinate).ok().filter(|&inside| inside < extent);
            let inside = inside.ok_or_else(|| out_of_bounds(coordinate, extent))?;
            Ok(index.wrapping_mul(extent).wrapping_add(inside))
        })
    }

    /// This tensor with the element at `coordinates` replaced by the one-element `value`.
    pub fn insert(&self, value: &Self, coordinates: &[i64]) -> Result<Self, Fault> {
        self.index_of(coordinates)?;
        self.insert_slice(value, &Span::point(coordinates))
    }
}

fn extent_overflow() -> Fault {
    Fault::limit("an extent of the result overflows")
}

/// The value that every element of every tensor has, if there is one.
pub(super) fn common_value(tensors: &[&Tensor]) -> Option<Int> {
    let mut values = tensors.iter().filter(|tensor| !tensor.is_empty()).map(|t| t.splat_value());
    let first = values.next().unwrap_or_else(|| Some(Int::zero(tensors[0].element.width())))?;
    values.all(|value| value.as_ref() == Some(&first)).then_some(first)
}

impl Output {
    /// Writes `source` over the elements at `spans`, which are in bounds and step forwards.
    fn place(&mut self, source: &Tensor, spans: &[Span]) -> Result<(), Fault> {
        if source.is_empty() {
            return Ok(());
        }
        let strides = Strides::row_major(self.shape()).slice(spans);
        let layout = strides.expect("row-major strides can be sliced").into_layout();
        let (len, run_len) = (source.len(), source.run_len());
        let lane_bytes = source.element.lane_bytes();

        // Later runs land further on, so each can be given its own part of the output.
        let mut rest = self.lanes_mut::<u8>();
        let mut runs = Vec::new();
        for start in (0..len).step_by(run_len).rev() {
            let first = layout.locate(start);
            let (before, target) = rest.split_at_mut(first * lane_bytes);
            runs.push((start..len.min(start + run_len), first, target));
            rest = before;
        }
        runs.reverse();
        for_each_chunk(&mut runs, 1, len * lane_bytes, &|_, runs| {
            let (run, first, target) = &mut runs[0];
            if layout.is_contiguous() {
                source.load(run.start, &mut target[..run.len() * lane_bytes]);
            } else {
                let lanes = source.lanes(run.clone());
                layout.for_each_block(run.clone(), |mut block| {
                    block.from -= *first;
                    block.inverse().copy(lane_bytes, &lanes, target);
                });
            }
            Ok(())
        })?;
        source.release();
        Ok(())
    }
}
