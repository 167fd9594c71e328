//! Tensors put together from boxes of others.

use super::indexed::out_of_bounds;
use super::rearrange::Span;
use super::update::place;
use super::{Output, Shape, Tensor, element_count};
use crate::{Context, Element, Fault, Int};

impl Tensor {
    /// Joins `parts` along `axis`. They must agree in every other dimension.
    pub fn concat(parts: &[&Self], axis: usize, context: &Context) -> Result<Self, Fault> {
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
            let mut output = Output::new(parts[0].element, &shape, parts, context)?;
            context.charge_each(element_count(&shape), parts[0].element.lane_bytes())?;
            let mut spans = Span::whole(&shape);
            for part in parts {
                spans[axis].len = part.shape[axis];
                place(part, &spans, output.lanes_mut(), &shape)?;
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
    pub fn pad(&self, padding: &[[i64; 2]], fill: &Self, context: &Context) -> Result<Self, Fault> {
        if padding.len() != self.rank() || padding.as_flattened().iter().any(|&count| count < 0) {
            return Err(Fault::undefined("padding needs two counts per dimension, none negative"));
        }
        let (mut shape, mut spans) = (Shape::new(), Vec::new());
        for (&extent, &[before, after]) in self.shape.iter().zip(padding) {
            let padded = usize::try_from(before as u64 + after as u64).ok();
            shape.push(padded.and_then(|n| n.checked_add(extent)).ok_or_else(extent_overflow)?);
            spans.push(Span::new(before, extent));
        }
        fill.reshape(&[])?.broadcast(&shape)?.insert_slice(self, &spans, context)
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
