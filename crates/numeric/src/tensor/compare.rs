//! Equality, hashing and the test for splats, all of which read as little as they can.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::Tensor;
use super::view::View;
use crate::Int;

/// A hash reads this many runs, spread over the tensor, of this many bytes.
const SAMPLES: usize = 4;
const SAMPLE_BYTES: usize = 128;

impl Tensor {
    /// The value of all the elements, if there are some and they are equal, however they are
    /// stored. Poison is not considered.
    #[inline]
    pub fn splat_value(&self) -> Option<Int> {
        let is_uniform =
            |view: &View| *view.is_uniform.get_or_init(|| self.distinct().is_uniform());
        (!self.is_empty() && self.view().is_none_or(is_uniform)).then(|| self.get(0))
    }

    fn is_uniform(&self) -> bool {
        let first = self.lanes::<u8>(0..1);
        self.growing_runs().all(|run| repeats(&self.lanes(run), &first))
    }

    /// The values as a flat tensor, leaving out those that a broadcast only repeats.
    pub(super) fn distinct(&self) -> Self {
        let Some(view) = self.view() else { return self.clone().without_poison() };
        let layout = view.layout.distinct();
        Self::from_view(self.element, &[layout.len()], View::new(view.cells.clone(), layout))
    }

    /// Covers the tensor with runs that start short, for searches that tend to end early.
    pub(super) fn growing_runs(&self) -> impl Iterator<Item = Range<usize>> {
        let (len, longest) = (self.len(), self.run_len());
        std::iter::successors(Some(0..len.min(2)), move |run| {
            (run.end < len).then(|| run.end..len.min(run.end + longest.min(8 * run.len())))
        })
    }

    /// A few short runs that include both ends, and cover the whole of a small tensor.
    fn samples(&self) -> impl Iterator<Item = Range<usize>> {
        let len = self.len();
        let run_len = (SAMPLE_BYTES / self.element.lane_bytes()).clamp(1, len);
        let count = len.div_ceil(run_len).min(SAMPLES);
        (0..count).map(move |sample| {
            let start = (len - run_len).div_ceil((count - 1).max(1)).saturating_mul(sample);
            let start = start.min(len - run_len);
            start..start + run_len
        })
    }

    fn has_same_values(&self, other: &Self) -> bool {
        let (Some(ours), Some(theirs)) = (self.view(), other.view()) else {
            return self.splat_value() == other.splat_value();
        };
        if ours.layout == theirs.layout && ours.cells.is_same(&theirs.cells) {
            return true;
        }
        let mut runs = self.samples().chain(self.growing_runs());
        runs.all(|run| *self.lanes::<u8>(run.clone()) == *other.lanes::<u8>(run))
    }
}

/// Whether `lanes` holds nothing but `lane`.
fn repeats(lanes: &[u8], lane: &[u8]) -> bool {
    lanes.starts_with(lane) && lanes[lane.len()..] == lanes[..lanes.len() - lane.len()]
}

impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        self.element == other.element
            && self.shape == other.shape
            && self.poison == other.poison
            && self.has_same_values(other)
    }
}

impl Eq for Tensor {}

impl Hash for Tensor {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.element, self.shape()).hash(state);
        if self.is_empty() {
            return;
        }
        self.get(0).hash(state);
        if self.view().is_some() {
            // Runs that only repeat the first element are left out, as they are for a splat.
            let first = self.lanes::<u8>(0..1);
            for lanes in self.samples().map(|run| self.lanes(run)) {
                if !repeats(&lanes, &first) {
                    state.write(&lanes);
                }
            }
        }
    }
}
