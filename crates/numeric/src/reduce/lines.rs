//! How a dense tensor is read to reduce it.

use std::ops::Range;

use super::{Reduction, sweep};
use crate::elementwise::{RUN, definition_cost};
use crate::tensor::{Output, fill_lanes};
use crate::{Context, Fault, Int, Span, Tensor};

/// Rows shorter than this leave vectors idle, so those of several groups are laid side by side.
const SHORT_ROW: usize = 16;

/// The fewest lines in a task that lays them side by side.
const SIDE_BY_SIDE: usize = 64;

/// A dense tensor as groups of `len` rows of `inner` elements. Each column of a group is a line,
/// and gives one result.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    pub(super) tensor: &'a Tensor,
    pub(super) len: usize,
    pub(super) inner: usize,
}

impl Lines<'_> {
    pub(super) fn reduce(
        self,
        reduction: Reduction,
        shape: &[usize],
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let element = reduction.result(self.tensor.element());
        let lane_bytes = element.lane_bytes();
        let sweep = sweep::new(reduction, self.tensor.element())
            .filter(|_| u32::try_from(self.len).is_ok());
        let cost =
            if sweep.is_some() { 2 * lane_bytes } else { definition_cost(self.tensor.element()) };
        context.charge_each(self.tensor.len(), cost)?;
        let cost = self.len * cost.div_ceil(lane_bytes);
        let mut output = Output::new(element, shape, &[self.tensor], context)?;
        output.fill(self.lines_per_task(), cost, |first, out: &mut [u8]| {
            let lines = first..first + out.len() / lane_bytes;
            let deferred = match &sweep {
                Some(sweep) if self.is_regrouped() && lines.len() >= SHORT_ROW => {
                    let (tensor, inner) = (&self.side_by_side(lines.clone())?, lines.len());
                    let deferred = sweep(Lines { tensor, len: self.len, inner }, 0..inner, out);
                    tensor.release();
                    deferred
                }
                Some(sweep) => sweep(self, lines, out),
                None => (0..lines.len()).collect(),
            };
            deferred.into_iter().try_for_each(|at| {
                let result = reduction.of(self.tensor.element(), self.elements(first + at));
                let result = result.map_err(|fault| fault.at(first + at, shape))?;
                fill_lanes(&result, &mut out[at * lane_bytes..][..lane_bytes]);
                Ok(())
            })
        })?;
        self.tensor.release();
        Ok(output.finish())
    }

    fn is_regrouped(self) -> bool {
        self.inner < SHORT_ROW && self.tensor.is_contiguous()
    }

    /// Some whole groups as a single one.
    fn side_by_side(self, lines: Range<usize>) -> Result<Tensor, Fault> {
        let flat = self.tensor.reshape(&[self.tensor.len()])?;
        let groups =
            flat.slice(&[Span::new((lines.start * self.len) as i64, lines.len() * self.len)])?;
        groups.reshape(&[lines.len() / self.inner, self.len, self.inner])?.transpose(&[1, 0, 2])
    }

    /// Enough lines to read long runs of storage, and few enough to share among threads.
    fn lines_per_task(self) -> usize {
        if self.inner >= RUN / 2 {
            return RUN / 2;
        }
        let least = if self.is_regrouped() { SIDE_BY_SIDE.div_ceil(self.inner) } else { 1 };
        self.inner * (2 * RUN / (self.len * self.inner)).max(least)
    }

    /// The position in the tensor of an element of a line.
    pub(super) fn position(self, line: usize, row: usize) -> usize {
        (line / self.inner * self.len + row) * self.inner + line % self.inner
    }

    fn elements(self, line: usize) -> impl Iterator<Item = Int> {
        (0..self.len).map(move |row| self.tensor.get(self.position(line, row)))
    }

    /// Splits `lines` into ranges that are whole groups or part of one. Each comes with how many
    /// of its rows to read at once, which lie side by side in the tensor.
    pub(super) fn blocks(
        self,
        mut lines: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, usize)> {
        std::iter::from_fn(move || {
            let to_edge = self.inner - lines.start % self.inner;
            let (count, rows) = if to_edge < self.inner || lines.len() < self.inner {
                (to_edge.min(lines.len()), 1)
            } else {
                let groups = (RUN / (self.len * self.inner)).clamp(1, lines.len() / self.inner);
                (groups * self.inner, (RUN / self.inner).clamp(1, self.len))
            };
            lines.start += count;
            (count > 0).then_some((lines.start - count..lines.start, rows))
        })
    }
}
