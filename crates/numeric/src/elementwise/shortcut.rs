//! Vector loops, and how they are chained between stored lanes.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::Machine;
use crate::storage::Scratch;
use crate::vector::vectorized;
use crate::{Element, Rounding, Tensor};

/// A flag for each element that says whether it is doubted, if any is.
pub(crate) type Doubts = Option<Scratch<u8>>;

type Sweep<'a> = dyn Fn(&[&[u8]], &mut [u8]) -> Doubts + Sync + 'a;

/// One loop over runs of equal length, with its types erased so that all else is compiled once.
pub(crate) struct Stage<'a>(Box<Sweep<'a>>);

impl<'a> Stage<'a> {
    /// A loop that applies `step`, which gives a result and whether to doubt it. It should not
    /// branch, and must not panic on any input.
    pub(crate) fn new<T: Pod, U: Pod, const N: usize>(
        step: impl Fn([T; N]) -> (U, bool) + Copy + Sync + 'a,
    ) -> Self {
        Self(Box::new(move |inputs, out| {
            let inputs: [&[T]; N] = std::array::from_fn(|index| cast_slice(inputs[index]));
            let out: &mut [U] = cast_slice_mut(out);
            vectorized(
                #[inline(always)]
                move || {
                    if !sweep(inputs, out, step) {
                        return None;
                    }
                    let mut doubts = Scratch::new(out.len());
                    sweep(
                        inputs,
                        &mut doubts,
                        #[inline(always)]
                        |values| (u8::from(step(values).1), false),
                    );
                    Some(doubts)
                },
            )
        }))
    }

    /// Fills `out`.
    pub(crate) fn run(&self, inputs: &[&[u8]], out: &mut [u8]) -> Doubts {
        self.0(inputs, out)
    }

    /// The `bytes` of output from a stage that has one input and doubts nothing.
    pub(crate) fn collect(&self, input: &[u8], bytes: usize) -> Scratch<u8> {
        let mut out = Scratch::new(bytes);
        self.run(&[input], &mut out);
        out
    }
}

/// Fills `out`, and tells whether any of it is doubted.
#[inline(always)]
fn sweep<T: Pod, U, const N: usize>(
    mut inputs: [&[T]; N],
    out: &mut [U],
    step: impl Fn([T; N]) -> (U, bool),
) -> bool {
    for input in &mut inputs {
        *input = &input[..out.len()];
    }
    let mut is_doubted = false;
    for index in 0..out.len() {
        let mut values = [T::zeroed(); N];
        for (value, input) in values.iter_mut().zip(&inputs) {
            *value = input[index];
        }
        let (result, doubt) = step(values);
        out[index] = result;
        is_doubted |= doubt;
    }
    is_doubted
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
    pub(super) cost: usize,
    /// Whether it doubts only elements that have no value, and all for the same reason.
    pub(super) is_sharp: bool,
}

impl<'a> Shortcut<'a> {
    /// See [`Stage::new`]. `T` must be able to hold every operand, and `U` the result.
    pub(crate) fn new<T: Machine, U: Machine, const N: usize>(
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
            is_sharp: false,
        }
    }

    /// Marks a loop that takes nanoseconds an element, so that it is threaded sooner.
    pub(crate) fn slow(self) -> Self {
        Self { cost: 64, ..self }
    }

    /// Marks a loop that doubts only elements that have no value, all for the same reason. So if
    /// one of them is poison, the rest need not go to the definition.
    pub(crate) fn sharp(self) -> Self {
        Self { is_sharp: true, ..self }
    }

    /// Says how results are rounded to a narrower float format.
    pub(crate) fn rounding(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }

    /// Adds the stages that read `operands` and write `result`.
    pub(super) fn between(self, operands: &[&Tensor], result: Element) -> Option<Pipeline<'a>> {
        let elements = operands.iter().map(|operand| operand.element());
        elements.clone().chain([result]).all(|element| element.width() > 0).then(|| Pipeline {
            decoders: elements.map(self.decoder).collect(),
            encoder: (self.encoder)(result, self.rounding),
            shortcut: self,
        })
    }
}

/// A shortcut from stored lanes to stored lanes.
pub(super) struct Pipeline<'a> {
    decoders: SmallVec<[Option<Stage<'static>>; 3]>,
    pub(super) shortcut: Shortcut<'a>,
    encoder: Option<Stage<'static>>,
}

impl Pipeline<'_> {
    /// Computes `len` elements.
    pub(super) fn run(&self, inputs: &[&[u8]], out: &mut [u8], len: usize) -> Doubts {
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
            (Some(mut doubts), Some(more)) => {
                doubts.iter_mut().zip(more.iter()).for_each(|(doubt, more)| *doubt |= more);
                Some(doubts)
            }
            (doubts, more) => doubts.or(more),
        }
    }
}
