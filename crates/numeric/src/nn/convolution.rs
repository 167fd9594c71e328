//! Convolutions of every kind.

use bytemuck::Zeroable;

use super::accumulator::{Accumulator, Precision, convert, with_accumulator};
use super::product::{all_finite, convolve};
use super::window::{Slide, Window};
use super::{F32, Quantized, dimensions, require, spread_poison};
use crate::tensor::element_count;
use crate::{Context, Element, Fault, FloatOp, IntOp, NoWrap, Rounding, Tensor};

/// The kinds of convolution. Inputs and outputs are `[N, spatial.., channels]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConvolutionKind {
    /// `conv2d` and `conv3d`, with weights `[OC, kernel.., IC]`.
    Dense,
    /// `depthwise_conv2d`, with weights `[KH, KW, C, M]`.
    Depthwise,
    /// `transpose_conv2d`, with weights `[OC, KH, KW, IC]`.
    Transposed,
}

/// A convolution over as many spatial dimensions as there are strides, at most three.
///
/// TOSA leaves open whether padding is multiplied by the weights, which shows if one is infinite
/// or NaN. Here it is, as if the input had been padded first, unless the convolution is transposed.
#[derive(Clone, Copy, Debug)]
pub struct Convolution<'a> {
    /// How the weights are applied.
    pub kind: ConvolutionKind,
    /// Before and after each spatial dimension: of the input, or of the output if transposed.
    pub pad: &'a [i64],
    /// One for each spatial dimension.
    pub stride: &'a [i64],
    /// One for each spatial dimension; not read if transposed.
    pub dilation: &'a [i64],
    /// The type in which the sums are made.
    pub accumulator: Element,
    /// The type of the bias and of the result.
    pub output: Element,
}

/// The sizes of one convolution.
struct Geometry {
    window: Window,
    output_channels: usize,
    /// The number of products in one output.
    terms: usize,
}

impl Convolution<'_> {
    /// The number of multiplications for operands of these shapes; 0 if they do not match.
    pub fn work(&self, input: &[usize], weight: &[usize]) -> u64 {
        self.geometry(input, weight).map_or(0, |Geometry { window, output_channels, terms }| {
            super::work(&window.output_shape(output_channels), terms)
        })
    }

    /// Convolves `input` with `weight` and adds `bias`, which has one element or one per channel.
    pub fn apply(
        &self,
        input: Quantized,
        weight: Quantized,
        bias: &Tensor,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let geometry = self.geometry(input.tensor.shape(), weight.tensor.shape())?;
        let [biases] = dimensions(bias.shape())?;
        require(
            biases == 1 || biases == geometry.output_channels,
            "the bias has the wrong length",
        )?;
        let converts = match (self.accumulator, self.output) {
            (Element::Int(from), Element::Int(to)) => from <= to,
            (from, to) => matches!((from, to), (Element::Float(_), Element::Float(_))),
        };
        if !converts || bias.element() != self.output {
            return Err(Fault::unsupported("these types of accumulator, bias and result"));
        }
        let sums =
            convert(&self.sums(&geometry, input, weight, context)?, self.output, false, context)?;
        let sums = spread_poison(
            sums,
            [input.tensor, weight.tensor],
            |operands| {
                let in_f32 = Self { accumulator: F32, ..*self };
                in_f32.sums(&geometry, (&operands[0]).into(), (&operands[1]).into(), context)
            },
            context,
        )?;
        match self.output {
            Element::Int(_) => IntOp::Add(NoWrap { signed: true, unsigned: false })
                .apply_strictly(&sums, bias, context),
            _ => FloatOp::Add(Rounding::NearestEven).apply(&sums, bias, context),
        }
    }

    fn geometry(&self, input: &[usize], weight: &[usize]) -> Result<Geometry, Fault> {
        let rank = self.stride.len();
        let is_transposed = self.kind == ConvolutionKind::Transposed;
        let has_rank = [input.len(), weight.len()] == [rank + 2; 2]
            && self.pad.len() == 2 * rank
            && (is_transposed || self.dilation.len() == rank);
        require(rank <= 3 && has_rank, "an operand or parameter has the wrong rank")?;
        let channels = input[rank + 1];
        let (kernel, weight_channels, output_channels, depth) = match self.kind {
            ConvolutionKind::Depthwise => (weight, weight[rank], element_count(&weight[rank..]), 1),
            _ => (&weight[1..], weight[rank + 1], weight[0], channels),
        };
        require(channels == weight_channels, "the input and the weights differ in channels")?;
        let slides = self.pad.as_chunks().0.iter().enumerate().map(|(axis, &pad)| {
            let (extent, kernel, stride) = (input[axis + 1], kernel[axis], self.stride[axis]);
            match is_transposed {
                true => Slide::transposed(extent, kernel, pad, stride),
                false => Slide::forward(extent, kernel, pad, stride, self.dilation[axis]),
            }
        });
        let window = Window { batches: input[0], slides: slides.collect::<Result<_, _>>()? };
        Ok(Geometry { terms: window.taps().saturating_mul(depth), window, output_channels })
    }

    /// The sums, in the lanes that they were made in.
    fn sums(
        &self,
        geometry: &Geometry,
        input: Quantized,
        weight: Quantized,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let precision = Precision::of(self.accumulator, &[input, weight], geometry.terms, context)?;
        if input.tensor.is_empty() || weight.tensor.is_empty() {
            let shape = geometry.window.output_shape(geometry.output_channels);
            return Ok(Tensor::zeros(self.accumulator, &shape));
        }
        with_accumulator!(precision, |accumulator| match self.kind {
            ConvolutionKind::Depthwise => geometry.depthwise(accumulator, input, weight, context),
            _ => geometry.dense(accumulator, input, weight, context),
        })
    }
}

impl Geometry {
    fn dense<A: Accumulator>(
        &self,
        accumulator: A,
        input: Quantized,
        weight: Quantized,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let weight = weight.widen_lazily::<A::Lane>(context)?;
        let weight =
            weight.reshape(&[1, self.output_channels, self.terms])?.transpose(&[0, 2, 1])?;
        convolve(accumulator, &self.window, &input.widen::<A::Lane>(context)?, &weight, context)
    }

    fn depthwise<A: Accumulator>(
        &self,
        accumulator: A,
        input: Quantized,
        weight: Quantized,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        // With each input channel repeated for its outputs, input and weights line up lane by lane.
        let channels = self.output_channels;
        let multiplier = weight.tensor.shape()[weight.tensor.rank() - 1];
        let repeated = input.tensor.reshape(&[input.tensor.len(), 1])?.tile(&[1, multiplier])?;
        let input = Quantized { tensor: &repeated, ..input }.widen::<A::Lane>(context)?;
        let weight = weight.widen::<A::Lane>(context)?;
        let values = &*input.lanes::<A::Lane>(0..input.len());
        let weights = &*weight.lanes::<A::Lane>(0..weight.len());
        let (zero, is_finite) = (A::Lane::zeroed(), all_finite(weights));
        let sums = self.window.map_pixels(
            &input,
            channels,
            #[inline(always)]
            |reads, sums| {
                for &(tap, source) in reads {
                    let factors =
                        values[source * channels..].iter().zip(&weights[tap * channels..]);
                    for (sum, (&value, &weight)) in sums.iter_mut().zip(factors) {
                        *sum = accumulator.add(*sum, accumulator.mul(value, weight));
                    }
                }
                if is_finite {
                    return;
                }
                for (tap, weights) in weights.chunks_exact(channels).enumerate() {
                    if reads.binary_search_by_key(&tap, |read| read.0).is_err() {
                        for (sum, &weight) in sums.iter_mut().zip(weights) {
                            *sum = accumulator.add(*sum, accumulator.mul(zero, weight));
                        }
                    }
                }
            },
            context,
        );
        accumulator.check().and(sums)
    }
}
