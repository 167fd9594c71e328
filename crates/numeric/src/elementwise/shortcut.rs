//! Vector loops, and how they are chained between stored lanes.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::Machine;
use crate::storage::Scratch;
use crate::{Element, Tensor};

/// Runs `body` with the widest vector instructions that this CPU has. Only code that is inlined
/// into it gains, so mark the closure `#[inline(always)]`.
#[multiversion::multiversion(targets(
    "x86_64+avx2+fma+bmi2+lzcnt+avx512f+avx512bw+avx512cd+avx512dq+avx512vl",
    "x86_64+avx2+fma+bmi2+lzcnt",
))]
pub(crate) fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    body()
}

type Sweep<'a> = dyn Fn(&[&[u8]], &mut [u8]) -> bool + Sync + 'a;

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
                move || sweep(inputs, out, step),
            )
        }))
    }

    /// Fills `out`, and tells whether all of it is beyond doubt.
    pub(crate) fn run(&self, inputs: &[&[u8]], out: &mut [u8]) -> bool {
        self.0(inputs, out)
    }

    /// The `bytes` of output from a stage that has one input and doubts nothing.
    pub(crate) fn collect(&self, input: &[u8], bytes: usize) -> Scratch<u8> {
        let mut out = Scratch::new(bytes);
        self.run(&[input], &mut out);
        out
    }
}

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
    !is_doubted
}

/// What the rest of a pipeline needs to know of a [`Machine`] type.
#[derive(Clone, Copy)]
struct Port {
    bytes: usize,
    adapter: fn(Element) -> Option<Stage<'static>>,
}

/// An op's loop on machine numbers.
pub(crate) struct Shortcut<'a> {
    stage: Stage<'a>,
    input: Port,
    output: Port,
    cost: usize,
}

impl<'a> Shortcut<'a> {
    /// See [`Stage::new`]. `T` must be able to hold every operand, and `U` the result.
    pub(crate) fn new<T: Machine, U: Machine, const N: usize>(
        step: impl Fn([T; N]) -> (U, bool) + Copy + Sync + 'a,
    ) -> Self {
        Self {
            stage: Stage::new(step),
            input: Port { bytes: size_of::<T>(), adapter: T::decoder },
            output: Port { bytes: size_of::<U>(), adapter: U::encoder },
            cost: size_of::<T>(),
        }
    }

    /// Marks a loop that takes nanoseconds an element, so that it is threaded sooner.
    pub(crate) fn slow(self) -> Self {
        Self { cost: 32, ..self }
    }

    /// Adds the stages that read `operands` and write `result`.
    pub(super) fn between(self, operands: &[&Tensor], result: Element) -> Option<Pipeline<'a>> {
        let elements = operands.iter().map(|operand| operand.element());
        elements.clone().chain([result]).all(|element| element.width() > 0).then(|| Pipeline {
            decoders: elements.map(self.input.adapter).collect(),
            encoder: (self.output.adapter)(result),
            shortcut: self,
        })
    }
}

/// A shortcut from stored lanes to stored lanes.
pub(super) struct Pipeline<'a> {
    decoders: SmallVec<[Option<Stage<'static>>; 3]>,
    shortcut: Shortcut<'a>,
    encoder: Option<Stage<'static>>,
}

impl Pipeline<'_> {
    /// The work for one element, where copying a byte is 1.
    pub(super) fn cost(&self) -> usize {
        self.shortcut.cost
    }

    /// Computes `len` elements, and tells whether all are beyond doubt.
    pub(super) fn run(&self, inputs: &[&[u8]], out: &mut [u8], len: usize) -> bool {
        let Shortcut { stage, input, output, .. } = &self.shortcut;
        let decode = |(decoder, lanes): (&Option<Stage>, &&[u8])| {
            decoder.as_ref().map(|decoder| decoder.collect(lanes, len * input.bytes))
        };
        let decoded: SmallVec<[_; 3]> = self.decoders.iter().zip(inputs).map(decode).collect();
        let numbers = decoded.iter().zip(inputs);
        let numbers: SmallVec<[&[u8]; 3]> =
            numbers.map(|(decoded, &lanes)| decoded.as_deref().unwrap_or(lanes)).collect();
        let Some(encoder) = &self.encoder else { return stage.run(&numbers, out) };
        let mut results = Scratch::<u8>::new(len * output.bytes);
        stage.run(&numbers, &mut results) && encoder.run(&[&results], out)
    }
}
