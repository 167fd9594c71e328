//! Equality, hashing and the test for splats, all of which read as little as they can.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::quality::FixedState;

use super::Tensor;
use super::strided::View;
use crate::Int;

/// A hash reads this many runs, spread over the tensor, of this many bytes.
const SAMPLES: usize = 4;
const SAMPLE_BYTES: usize = 128;

/// A digest reads runs of this many elements, however they are stored.
const DIGEST_RUN: usize = 8192;

impl Tensor {
    /// The value of all the elements, if there are some and they are equal, however they are
    /// stored. Poison is not considered.
    #[inline]
    pub fn splat_value(&self) -> Option<Int> {
        let is_uniform =
            |view: &View| *view.memo.is_uniform.get_or_init(|| self.distinct().is_uniform());
        (!self.is_empty() && self.view().is_none_or(is_uniform)).then(|| self.get(0))
    }

    /// A hash of all the values, where [`Hash`] takes only a sample. It tells apart tensors that
    /// differ in few places, so that each need not be compared with all the others.
    pub fn digest(&self) -> u64 {
        let Some(view) = self.view().filter(|_| self.splat_value().is_none()) else { return 0 };
        *view.memo.digest.get_or_init(|| {
            let len = self.len();
            self.hash_runs((0..len).step_by(DIGEST_RUN).map(|at| at..len.min(at + DIGEST_RUN)))
        })
    }

    /// The first element of the tensor's `view`, and a hash of a sample unless that only repeats it.
    pub(super) fn sample<'a>(&self, view: &'a View) -> &'a (Int, Option<u64>) {
        view.memo.sample.get_or_init(|| {
            let first = self.lanes::<u8>(0..1);
            let varies = self.samples().any(|run| !repeats(&self.lanes(run), &first));
            if varies {
                view.memo.is_uniform.get_or_init(|| false);
            }
            let first = Int::from_le_bytes(self.element.width(), &first);
            (first, varies.then(|| self.hash_runs(self.samples())))
        })
    }

    fn hash_runs(&self, runs: impl Iterator<Item = Range<usize>>) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        runs.for_each(|run| hasher.write(&self.lanes(run)));
        hasher.finish()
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
        if self.sample(ours) != other.sample(theirs) {
            return false;
        }
        // A tensor that has met one lookalike is likely to meet more, so its digest pays.
        let marks = [ours, theirs].map(|view| &view.memo.has_lookalike);
        if marks.iter().any(|mark| mark.load(Relaxed)) && self.digest() != other.digest() {
            return false;
        }
        let is_same = |run: Range<usize>| *self.lanes::<u8>(run.clone()) == *other.lanes::<u8>(run);
        let are_same = self.growing_runs().all(is_same);
        marks.iter().for_each(|mark| _ = mark.fetch_or(!are_same, Relaxed));
        are_same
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
        let Some(view) = self.view() else { return self.get(0).hash(state) };
        let (first, sample) = self.sample(view);
        first.hash(state);
        // A sample that only repeats the first element is left out, as it is for a splat.
        sample.iter().for_each(|&sample| state.write_u64(sample));
    }
}
