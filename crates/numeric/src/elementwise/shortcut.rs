//! Vector loops, and how they are chained between stored lanes.

use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};
use smallvec::SmallVec;

use super::Native;
use crate::simd::vectorized;
use crate::storage::Scratch;
use crate::{Element, Rounding};

/// A flag for each element that says whether it is deferred, if any is.
pub(crate) type Deferred = Option<Scratch<u8>>;

/// One loop over runs of equal length, with its types erased so that all else is compiled once.
pub(crate) struct Stage<'a>(Box<dyn Step + 'a>);

/// The body of a loop.
trait Step: Sync {
    fn run(&self, inputs: &[&[u8]], out: &mut [u8]) -> Deferred;

    /// The result for one element, unless it is deferred. Each number is in the low bytes of a word.
    fn run_once(&self, a: u64, b: u64, c: u64) -> Option<u64>;
}

struct TypedStep<F, T, U, const N: usize>(F, PhantomData<fn(T) -> U>);

impl<F, T: Pod, U: Pod, const N: usize> Step for TypedStep<F, T, U, N>
where
    F: Fn([T; N]) -> (U, bool) + Copy + Sync,
{
    fn run(&self, inputs: &[&[u8]], out: &mut [u8]) -> Deferred {
        let inputs: [&[T]; N] = std::array::from_fn(|index| cast_slice(inputs[index]));
        let (out, step): (&mut [U], F) = (cast_slice_mut(out), self.0);
        vectorized(
            #[inline(always)]
            move || {
                if !sweep(inputs, out, step) {
                    return None;
                }
                let mut deferred = Scratch::new(out.len());
                sweep(
                    inputs,
                    &mut deferred,
                    #[inline(always)]
                    |values| (u8::from(step(values).1), false),
                );
                Some(deferred)
            },
        )
    }

    fn run_once(&self, a: u64, b: u64, c: u64) -> Option<u64> {
        let number = |at: usize| pod_read_unaligned(&[a, b, c][at].to_le_bytes()[..size_of::<T>()]);
        let ((result, is_deferred), mut word) = (self.0(std::array::from_fn(number)), [0; 8]);
        word[..size_of::<U>()].copy_from_slice(bytes_of(&result));
        (!is_deferred).then_some(u64::from_le_bytes(word))
    }
}

impl<'a> Stage<'a> {
    /// A loop that applies `step`, which gives a result and whether to defer it. It should not
    /// branch, and must not panic on any input.
    pub(crate) fn new<T: Pod, U: Pod, const N: usize>(
        step: impl Fn([T; N]) -> (U, bool) + Copy + Sync + 'a,
    ) -> Self {
        Self(Box::new(TypedStep(step, PhantomData)))
    }

    /// Fills `out`.
    pub(crate) fn run(&self, inputs: &[&[u8]], out: &mut [u8]) -> Deferred {
        self.0.run(inputs, out)
    }

    /// The `bytes` of output from a stage that has one input and defers nothing.
    pub(crate) fn collect(&self, input: &[u8], bytes: usize) -> Scratch<u8> {
        let mut out = Scratch::new(bytes);
        self.run(&[input], &mut out);
        out
    }
}

/// Fills `out`, and tells whether any of it is deferred.
#[inline(always)]
fn sweep<T: Pod, U, const N: usize>(
    mut inputs: [&[T]; N],
    out: &mut [U],
    step: impl Fn([T; N]) -> (U, bool),
) -> bool {
    for input in &mut inputs {
        *input = &input[..out.len()];
    }
    let mut is_deferred = false;
    for index in 0..out.len() {
        let mut values = [T::zeroed(); N];
        for (value, input) in values.iter_mut().zip(&inputs) {
            *value = input[index];
        }
        let (result, defers) = step(values);
        out[index] = result;
        is_deferred |= defers;
    }
    is_deferred
}

/// An op's loop on machine numbers.
pub(crate) struct Shortcut<'a> {
    stage: Stage<'a>,
    input_bytes: usize,
    output_bytes: usize,
    decoder: fn(Element) -> Option<Stage<'static>>,
    encoder: fn(Element, Rounding) -> Option<Stage<'static>>,
    rounding: Rounding,
    /// The work for one element, where copying a byte is 1.
    pub(crate) cost: usize,
    /// Whether it defers only elements that have no value, and all for the same reason.
    pub(super) defers_only_failures: bool,
}

impl<'a> Shortcut<'a> {
    /// See [`Stage::new`]. `T` must be able to hold every operand, and `U` the result.
    pub(crate) fn new<T: Native, U: Native, const N: usize>(
        step: impl Fn([T; N]) -> (U, bool) + Copy + Sync + 'a,
    ) -> Self {
        Self {
            stage: Stage::new(step),
            input_bytes: size_of::<T>(),
            output_bytes: size_of::<U>(),
            decoder: T::decoder,
            encoder: U::encoder,
            rounding: Rounding::NearestEven,
            cost: size_of::<T>(),
            defers_only_failures: false,
        }
    }

    /// Marks a loop that takes nanoseconds an element, so that it is threaded sooner.
    pub(crate) fn slow(self) -> Self {
        Self { cost: 64, ..self }
    }

    /// Marks a loop that defers only elements that have no value, all for the same reason. So if
    /// one of them is poison, the rest need not go to the definition.
    pub(crate) fn deferring_only_failures(self) -> Self {
        Self { defers_only_failures: true, ..self }
    }

    /// Says how results are rounded to a narrower float format.
    pub(crate) fn rounding(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }

    /// Adds the stages that read `operands` and write `result`.
    pub(crate) fn between(self, operands: &[Element], result: Element) -> Option<Pipeline<'a>> {
        operands.iter().chain([&result]).all(|element| element.width() > 0).then(|| {
            let decoders: SmallVec<_> = operands.iter().copied().map(self.decoder).collect();
            let encoder = (self.encoder)(result, self.rounding);
            let is_direct = decoders.iter().chain([&encoder]).all(Option::is_none);
            Pipeline { decoders, shortcut: self, encoder, is_direct }
        })
    }
}

/// A shortcut from stored lanes to stored lanes.
pub(crate) struct Pipeline<'a> {
    decoders: SmallVec<[Option<Stage<'static>>; 3]>,
    pub(crate) shortcut: Shortcut<'a>,
    encoder: Option<Stage<'static>>,
    /// Whether the lanes are the machine numbers.
    is_direct: bool,
}

impl Pipeline<'_> {
    /// Computes one element from lanes of up to a word, unless it is deferred.
    #[inline(always)]
    pub(crate) fn run_once(&self, [a, b, c]: [u64; 3]) -> Option<u64> {
        if self.is_direct {
            self.shortcut.stage.0.run_once(a, b, c)
        } else {
            self.convert_once([a, b, c])
        }
    }

    fn convert_once(&self, mut words: [u64; 3]) -> Option<u64> {
        let convert = |stage: &Option<Stage>, word| match stage {
            Some(stage) => stage.0.run_once(word, 0, 0),
            None => Some(word),
        };
        for (word, decoder) in words.iter_mut().zip(&self.decoders) {
            *word = convert(decoder, *word)?;
        }
        let [a, b, c] = words;
        convert(&self.encoder, self.shortcut.stage.0.run_once(a, b, c)?)
    }

    /// Computes `len` elements.
    pub(crate) fn run(&self, inputs: &[&[u8]], out: &mut [u8], len: usize) -> Deferred {
        let Shortcut { stage, input_bytes, output_bytes, .. } = &self.shortcut;
        let decode = |(decoder, lanes): (&Option<Stage>, &&[u8])| {
            decoder.as_ref().map(|decoder| decoder.collect(lanes, len * input_bytes))
        };
        let decoded: SmallVec<[_; 3]> = self.decoders.iter().zip(inputs).map(decode).collect();
        let numbers = decoded.iter().zip(inputs);
        let numbers: SmallVec<[&[u8]; 3]> =
            numbers.map(|(decoded, &lanes)| decoded.as_deref().unwrap_or(lanes)).collect();
        let Some(encoder) = &self.encoder else { return stage.run(&numbers, out) };
        let mut results = Scratch::<u8>::new(len * output_bytes);
        match (stage.run(&numbers, &mut results), encoder.run(&[&results], out)) {
            (Some(mut deferred), Some(more)) => {
                deferred.iter_mut().zip(more.iter()).for_each(|(defers, more)| *defers |= more);
                Some(deferred)
            }
            (deferred, more) => deferred.or(more),
        }
    }
}
