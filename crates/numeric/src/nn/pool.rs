//! Average and maximum pooling of `[N, H, W, C]` tensors.

use super::accumulator::{Accumulator, Lane, Native, Precision, convert, with_accumulator};
use super::window::{Pooling, Window};
use super::{Quantized, require, spread_poison};
use crate::tensor::Output;
use crate::{Context, Element, Fault, FloatFormat, Int, NanMode, Order, Tensor};

/// The mean of each window, not counting padding.
#[derive(Clone, Copy, Debug)]
pub struct AveragePool {
    /// The window.
    pub pooling: Pooling,
    /// The type in which the sums are made.
    pub accumulator: Element,
    /// Added to integer means, which are then clipped to the input's type.
    pub output_zero_point: i64,
}

impl AveragePool {
    /// Pools `input`. The result has the same element type.
    pub fn apply(&self, input: Quantized, context: &Context) -> Result<Tensor, Fault> {
        let window = self.pooling.window(input.tensor.shape())?;
        Quantized { zero_point: self.output_zero_point, ..input }.check_zero_point()?;
        let precision = Precision::of(self.accumulator, &[input], window.taps(), context)?;
        let element = input.tensor.element();
        let sums =
            with_accumulator!(precision, |accumulator| sum(accumulator, &window, input, context))?;
        let means = match element {
            Element::Int(_) => self.scale(&window, &sums, input, context)?,
            _ => sums,
        };
        spread_window_poison(
            convert(&means, element, false, context)?,
            &window,
            input.tensor,
            context,
        )
    }

    /// Divides integer sums by a fixed-point reciprocal, as the specification does.
    fn scale(
        &self,
        window: &Window,
        sums: &Tensor,
        input: Quantized,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let (width, channels) = (input.tensor.element().width(), sums.shape()[3]);
        let lowest = if input.unsigned { 0 } else { -1_i128 << width >> 1 };
        let [lowest, highest] = [lowest, lowest + (1 << width) - 1]
            .map(|bound| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        let sums = convert(sums, Element::Int(64), false, context)?;
        let mut means = Output::new(Element::Int(64), sums.shape(), &[&sums], context)?;
        means.fill(4096_usize.next_multiple_of(channels.max(1)), 1, |start, out: &mut [i64]| {
            let (sums, mut cursor) = (sums.lanes::<i64>(start..start + out.len()), window.cursor());
            let pixels = out.chunks_exact_mut(channels).zip(sums.chunks_exact(channels));
            for (position, (means, sums)) in (start / channels..).zip(pixels) {
                let count = cursor.reads(position).len();
                let log = count.next_power_of_two().ilog2();
                let multiplier = (((1 << 30) + 1) << log) / count as i64;
                let half: i64 = 1 << (29 + log);
                let scalable = -half.min(1 << 31)..half.min(1 << 31);
                let fits = sums.iter().all(|sum| scalable.contains(sum));
                require(fits, "the sum is too large to scale")?;
                for (mean, &sum) in means.iter_mut().zip(sums) {
                    let scaled = ((sum * multiplier + half) >> (30 + log)) + self.output_zero_point;
                    *mean = scaled.max(lowest).min(highest);
                }
            }
            Ok(())
        })?;
        Ok(means.finish())
    }
}

/// The sum of each window for integers, and its mean for floats.
fn sum<A: Accumulator>(
    accumulator: A,
    window: &Window,
    input: Quantized,
    context: &Context,
) -> Result<Tensor, Fault> {
    let input = input.widen::<A::Lane>(context)?;
    let (values, channels) = (&*input.lanes::<A::Lane>(0..input.len()), input.shape()[3]);
    let sums = window.map_pixels(
        &input,
        channels,
        #[inline(always)]
        |reads, sums| {
            for &(_, source) in reads {
                for (sum, &value) in sums.iter_mut().zip(&values[source * channels..]) {
                    *sum = accumulator.add(*sum, value);
                }
            }
            if let Element::Float(_) = A::Lane::ELEMENT {
                let count = A::Lane::from_i32(reads.len() as i32);
                sums.iter_mut().for_each(|sum| *sum = accumulator.round(sum.over(count)));
            }
        },
        context,
    );
    accumulator.check().and(sums)
}

/// The largest value in each window.
#[derive(Clone, Copy, Debug)]
pub struct MaxPool {
    /// The window.
    pub pooling: Pooling,
    /// How values are compared.
    pub order: Order,
}

impl MaxPool {
    /// Pools `input`. The result has the same element type.
    pub fn apply(&self, input: &Tensor, context: &Context) -> Result<Tensor, Fault> {
        let window = self.pooling.window(input.shape())?;
        let element = input.element();
        let is_nan =
            |value: &Int| matches!(element, Element::Float(format) if format.is_nan(value));
        if let Some(value) = input.splat_value().filter(|value| !is_nan(value)) {
            let maxima = Tensor::splat(element, &window.output_shape(input.shape()[3]), value);
            return spread_window_poison(maxima, &window, input, context);
        }
        let unsigned = !self.order.signed;
        let operand = Quantized { unsigned, ..input.into() };
        let maxima = match element {
            Element::Int(width) => match width + u32::from(unsigned) {
                ..=32 => self.maxima::<i32>(&window, operand, context),
                33..=64 => self.maxima::<i64>(&window, operand, context),
                _ => Err(Fault::unsupported("pooling integers this wide")),
            },
            Element::Float(format) if FloatFormat::F32.includes(format) => {
                self.maxima::<f32>(&window, operand, context)
            }
            Element::Float(FloatFormat::F64) => self.maxima::<f64>(&window, operand, context),
            Element::Float(_) => Err(Fault::unsupported("pooling floats this wide")),
            Element::Complex(_) => Err(Fault::unsupported("pooling complex numbers")),
        };
        spread_window_poison(convert(&maxima?, element, false, context)?, &window, input, context)
    }

    fn maxima<T: Lane>(
        &self,
        window: &Window,
        input: Quantized,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let input = input.widen::<T>(context)?;
        let (values, channels) = (&*input.lanes::<T>(0..input.len()), input.shape()[3]);
        let ignore_nan = self.order.nans == NanMode::Ignore;
        window.map_pixels(
            &input,
            channels,
            #[inline(always)]
            |reads, maxima| {
                maxima.copy_from_slice(&values[reads[0].1 * channels..][..channels]);
                for &(_, source) in &reads[1..] {
                    for (max, &value) in maxima.iter_mut().zip(&values[source * channels..]) {
                        let nan_decides = if ignore_nan { max.is_nan() } else { value.is_nan() };
                        *max = if (value > *max) | nan_decides { value } else { *max };
                    }
                }
            },
            context,
        )
    }
}

fn spread_window_poison(
    result: Tensor,
    window: &Window,
    input: &Tensor,
    context: &Context,
) -> Result<Tensor, Fault> {
    spread_poison(
        result,
        [input],
        |operands| sum(Native::<f32>::default(), window, (&operands[0]).into(), context),
        context,
    )
}
