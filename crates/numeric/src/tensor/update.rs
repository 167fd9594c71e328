//! Replacing some elements of a tensor: in place if it has one owner, so that filling it in a loop
//! takes linear time.

use std::sync::Arc;

use super::assemble::common_value;
use super::rearrange::{Span, Strides};
use super::{Data, Shape, Tensor, fill_lanes, for_each_chunk};
use crate::{Context, Fault};

impl Tensor {
    /// This tensor with the elements at `spans` replaced by those of `source`, in row-major order.
    /// So `source` may leave out dimensions of extent 1.
    pub fn insert_slice(
        mut self,
        source: &Self,
        spans: &[Span],
        context: &Context,
    ) -> Result<Self, Fault> {
        self.common_element(source)?;
        context.charge(1)?;
        Span::check(spans, &self.shape)?;
        let mut source = source.reshape(&spans.iter().map(|span| span.len).collect::<Shape>())?;
        if source.is_empty() {
            return Ok(self);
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
        // A slice of this very tensor would keep it from being written in place.
        let source = source.unpinned(context)?;
        let mask = self.poison.take().map(Arc::unwrap_or_clone);
        let values = self.overwrite(&source, &spans, context)?;
        if mask.is_none() && !source.has_poison() {
            return Ok(values);
        }
        let (mask, added) = (mask.unwrap_or_else(|| values.poison_flags()), source.poison_flags());
        // Counting as it goes saves searching the whole mask for the last poison after each write.
        let kept = mask.true_count().saturating_sub(mask.slice(&spans)?.true_count());
        let mask = mask.overwrite(&added, &spans, context)?;
        if let Some(view) = mask.view() {
            let count = *view.memo.true_count.get_or_init(|| kept + added.true_count());
            view.memo.is_uniform.get_or_init(|| count == 0 || count == mask.len());
        }
        Ok(values.with_poison(mask))
    }

    /// This tensor with the element at `coordinates` replaced by the one-element `value`.
    pub fn insert(
        mut self,
        value: &Self,
        coordinates: &[i64],
        context: &Context,
    ) -> Result<Self, Fault> {
        let (index, lane_bytes) =
            (self.index_of(coordinates)?, self.common_element(value)?.lane_bytes());
        let is_plain = value.len() == 1 && !value.has_poison() && !self.has_poison();
        if is_plain && let Some(lanes) = self.unshared_lanes() {
            context.charge_each(1, lane_bytes)?;
            fill_lanes(&value.get(0), &mut lanes[index * lane_bytes..][..lane_bytes]);
            return Ok(self);
        }
        self.insert_slice(value, &Span::point(coordinates), context)
    }

    /// Whether the elements are in memory that nothing else refers to, as those of a new result are.
    pub fn is_unshared(&mut self) -> bool {
        let Data::View(view) = &mut self.data else { return false };
        Arc::get_mut(view).is_some_and(|view| view.cells.blob.unshared().is_some())
    }

    fn unshared_lanes(&mut self) -> Option<&mut [u8]> {
        let Data::View(view) = &mut self.data else { return None };
        Arc::get_mut(view)?.unshared_lanes()
    }

    /// The values, with those of `source` at `spans`, which leave some out.
    fn overwrite(
        mut self,
        source: &Self,
        spans: &[Span],
        context: &Context,
    ) -> Result<Self, Fault> {
        let (shape, lane_bytes) = (self.shape.clone(), self.element.lane_bytes());
        if self.unshared_lanes().is_none() {
            if let Some(value) = common_value(&[&self, source]) {
                return Ok(Self::splat(self.element, &shape, value));
            }
            self = self.copied(context)?;
            context.charge_each(self.len(), lane_bytes)?;
        }
        context.charge_each(source.len(), lane_bytes)?;
        place(source, spans, self.unshared_lanes().expect("a copy has one owner"), &shape)?;
        Ok(self)
    }

    /// How many of these booleans are true.
    fn true_count(&self) -> usize {
        let Some(view) = self.view() else { return self.len() * usize::from(self.get(0).is_one()) };
        let count = |run| self.lanes::<u8>(run).iter().filter(|&&flag| flag != 0).count();
        *view.memo.true_count.get_or_init(|| self.growing_runs().map(count).sum())
    }
}

/// Writes `source` over the elements at `spans`, which are in bounds and step forwards, among the
/// `lanes` of a tensor of `shape`.
pub(super) fn place(
    source: &Tensor,
    spans: &[Span],
    lanes: &mut [u8],
    shape: &[usize],
) -> Result<(), Fault> {
    if source.is_empty() {
        return Ok(());
    }
    let strides = Strides::row_major(shape).slice(spans);
    let layout = strides.expect("row-major strides can be sliced").into_layout();
    let (len, run_len) = (source.len(), source.run_len());
    let lane_bytes = source.element.lane_bytes();

    // Later runs land further on, so each can be given its own part of the output.
    let mut rest = lanes;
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
