//! Resampling of `[N, H, W, C]` images.

use super::accumulator::{Accumulator, Lane, Precision, convert, with_accumulator};
use super::{F32, Quantized, dimensions, require, spread_poison};
use crate::simd::vectorized;
use crate::tensor::Output;
use crate::{Context, Element, Fault, Indexing, Int, Tensor};

/// TOSA bounds the height and width of both images.
const EXTENT_LIMIT: usize = 16384;

/// The largest numerator of a scale, and so the largest weight of an integer sample.
const MAX_NUMERATOR: i64 = 1 << 11;

/// How a point between pixels gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResizeMode {
    /// That of the nearest pixel, bit for bit; of two equally near, the later.
    Nearest,
    /// A weighted sum of the four around it. Integer weights add up to the numerators' product.
    Bilinear,
}

/// A change of image size. Every pair is for the height, then the width.
#[derive(Clone, Copy, Debug)]
pub struct Resize {
    /// How pixels are sampled.
    pub mode: ResizeMode,
    /// The numerator and denominator for the height, then for the width.
    pub scale: [i64; 4],
    /// Where the first sample lies, in pixels times the numerator.
    pub offset: [i64; 2],
    /// How far the last sample lies past the last pixel, in the same unit.
    pub border: [i64; 2],
    /// The type of the result.
    pub output: Element,
    /// Whether integer inputs are unsigned.
    pub unsigned: bool,
}

/// A point along one dimension: `past / unit` of the way from pixel `low` to pixel `high`.
#[derive(Clone, Copy)]
struct Sample {
    low: usize,
    high: usize,
    past: i32,
    unit: i32,
}

impl Sample {
    /// The weights of `low` and `high`.
    fn weights<A: Accumulator>(self, accumulator: A) -> [A::Lane; 2] {
        let [past, unit] = [self.past, self.unit].map(|n| accumulator.round(A::Lane::from_i32(n)));
        if let Element::Int(_) = A::Lane::ELEMENT {
            return [unit.minus(past), past];
        }
        let fraction = accumulator.round(past.over(unit));
        [accumulator.round(A::Lane::from_i32(1).minus(fraction)), fraction]
    }
}

impl Resize {
    /// The number of elements read in resizing `input`; 0 if that is undefined.
    pub fn work(&self, input: &[usize]) -> u64 {
        let reads = if self.mode == ResizeMode::Nearest { 1 } else { 4 };
        self.samples(input).map_or(0, |[rows, columns]| {
            super::work(&[input[0], rows.len(), columns.len(), input[3]], reads)
        })
    }

    /// Resamples `input`.
    pub fn apply(&self, input: &Tensor, context: &Context) -> Result<Tensor, Fault> {
        let samples = self.samples(input.shape())?;
        if self.mode == ResizeMode::Nearest {
            if input.element() != self.output {
                return Err(Fault::unsupported("a nearest-neighbour resize that changes type"));
            }
            return nearest(&nearest(input, 2, &samples[1], context)?, 1, &samples[0], context);
        }
        let values = |input: Quantized, output: Element| {
            let total_weight = (self.scale[0] * self.scale[2]) as usize;
            let precision = Precision::of(output, &[input], total_weight, context)?;
            if let Precision::Checked(_) = precision {
                return Err(Fault::unsupported("a resize whose result type is too narrow"));
            }
            let sums = with_accumulator!(precision, |accumulator| {
                bilinear(accumulator, input, &samples, context)
            });
            convert(&sums?, output, false, context)
        };
        let result = values(Quantized { unsigned: self.unsigned, ..input.into() }, self.output)?;
        spread_poison(result, [input], |operands| values((&operands[0]).into(), F32), context)
    }

    fn samples(&self, input: &[usize]) -> Result<[Vec<Sample>; 2], Fault> {
        let [_, height, width, _] = dimensions(input)?;
        Ok([self.samples_along(0, height)?, self.samples_along(1, width)?])
    }

    fn samples_along(&self, axis: usize, extent: usize) -> Result<Vec<Sample>, Fault> {
        let (unit, step) = (self.scale[2 * axis], self.scale[2 * axis + 1]);
        let (offset, border) = (self.offset[axis], self.border[axis]);
        require((1..EXTENT_LIMIT).contains(&extent), "the image's size is out of range")?;
        let is_scale = (1..=MAX_NUMERATOR).contains(&unit) && (1..16 * unit).contains(&step);
        require(is_scale, "the scale is out of range")?;
        require((-unit..16 * unit).contains(&offset), "the offset is out of range")?;
        require((-16 * unit..unit).contains(&border), "the border is out of range")?;
        let last = extent as i64 - 1;
        let travel = last * unit - offset + border;
        require(travel % step == 0, "the scale does not divide the image")?;
        let count = travel / step + 1;
        require((0..EXTENT_LIMIT as i64).contains(&count), "the result's size is out of range")?;
        let sample = |index| {
            let point: i64 = index * step + offset;
            let pixel = point.div_euclid(unit);
            let (low, high) = (pixel.max(0) as usize, last.min(pixel + 1) as usize);
            Sample { low, high, past: point.rem_euclid(unit) as i32, unit: unit as i32 }
        };
        Ok((0..count).map(sample).collect())
    }
}

/// Picks the nearest pixel for each of `samples` along `axis`.
fn nearest(
    input: &Tensor,
    axis: usize,
    samples: &[Sample],
    context: &Context,
) -> Result<Tensor, Fault> {
    let pixels = samples.iter().map(|s| if 2 * s.past >= s.unit { s.high } else { s.low });
    let pixels = pixels.map(|pixel| Int::from_u64(32, pixel as u64));
    let pixels = Tensor::from_ints(Element::Int(32), &[samples.len(), 1], pixels)?;
    let picked = input.gather(&pixels, Indexing { batch_dims: 0, dims: &[axis] }, context)?;
    picked.transpose(if axis == 1 { &[1, 0, 2, 3] } else { &[1, 2, 0, 3] })
}

fn bilinear<A: Accumulator>(
    accumulator: A,
    input: Quantized,
    [rows, columns]: &[Vec<Sample>; 2],
    context: &Context,
) -> Result<Tensor, Fault> {
    let [batches, height, width, channels] = dimensions(input.tensor.shape())?;
    let input = input.widen::<A::Lane>(context)?;
    let values = &*input.lanes::<A::Lane>(0..input.len());
    let shape = [batches, rows.len(), columns.len(), channels];
    let mut output = Output::new(A::Lane::ELEMENT, &shape, &[&input], context)?;
    let column_weights: Vec<_> = columns.iter().map(|column| column.weights(accumulator)).collect();
    let row_len = columns.len().saturating_mul(channels);
    output.fill(row_len, 4, |start, out: &mut [A::Lane]| {
        let (batch, row) = (start / row_len / rows.len(), rows[start / row_len % rows.len()]);
        let [upper, lower] = row.weights(accumulator);
        let pixel = |y, x| &values[((batch * height + y) * width + x) * channels..][..channels];
        let term = |value, down, across| accumulator.mul(accumulator.mul(value, down), across);
        let pixels = out.chunks_exact_mut(channels).zip(columns).zip(&column_weights);
        vectorized(
            #[inline(always)]
            || {
                for ((out, column), &[left, right]) in pixels {
                    let (a, b) = (pixel(row.low, column.low), pixel(row.low, column.high));
                    let (c, d) = (pixel(row.high, column.low), pixel(row.high, column.high));
                    for i in 0..channels {
                        let sum =
                            accumulator.add(term(a[i], upper, left), term(b[i], upper, right));
                        let sum = accumulator.add(sum, term(c[i], lower, left));
                        out[i] = accumulator.add(sum, term(d[i], lower, right)).canonical();
                    }
                }
            },
        );
        Ok(())
    })?;
    Ok(output.finish())
}
