//! Two-dimensional Fourier transforms of `[N, H, W]` tensors.
//!
//! The specification writes each output as a sum over all inputs, and bounds its error. A radix-2
//! transform in `f64`, rounded once, is well within the bound and takes far less work.

use std::f64::consts::TAU;

use super::accumulator::{Lane, convert};
use super::{F64, dimensions, require, spread_poison};
use crate::tensor::Output;
use crate::{Context, Element, Fault, FloatFormat, Span, Tensor};

type Complex = [f64; 2];

/// A row and a column.
type Pixel = (usize, usize);

/// A two-dimensional discrete Fourier transform, without normalization.
#[derive(Clone, Copy, Debug)]
pub struct Fourier {
    /// Whether the phase turns the other way.
    pub inverse: bool,
    /// Whether each output's error must be small beside its own terms, and not only beside the
    /// largest input. That takes the specification's sums, term by term.
    pub local_bound: bool,
}

impl Fourier {
    /// The number of multiplications in transforming a tensor of this shape.
    pub fn work(&self, input: &[usize]) -> u64 {
        if self.local_bound {
            return super::work(
                input,
                input.iter().skip(1).fold(4, |all, &n| n.saturating_mul(all)),
            );
        }
        let passes = input.iter().skip(1).map(|extent| extent.checked_ilog2().unwrap_or(0));
        super::work(input, 2 * passes.sum::<u32>() as usize)
    }

    /// `fft2d`: the real and imaginary parts of the transform of complex values.
    pub fn complex(
        &self,
        real: &Tensor,
        imaginary: &Tensor,
        context: &Context,
    ) -> Result<[Tensor; 2], Fault> {
        let is_alike = real.shape() == imaginary.shape() && real.element() == imaginary.element();
        require(is_alike, "the real and imaginary parts differ in type")?;
        let values = self.transform(real, Some(imaginary), context)?;
        split(spread_poison(
            values,
            [real, imaginary],
            |parts| self.transform(&parts[0], Some(&parts[1]), context),
            context,
        )?)
    }

    /// `rfft2d`: the first `W / 2 + 1` columns of the transform of real values.
    pub fn real(&self, input: &Tensor, context: &Context) -> Result<[Tensor; 2], Fault> {
        let values = self.transform(input, None, context)?;
        let values = spread_poison(
            values,
            [input],
            |parts| self.transform(&parts[0], None, context),
            context,
        )?;
        let [batches, height, width] = dimensions(input.shape())?;
        split(values.slice(&Span::whole(&[batches, height, width / 2 + 1, 2]))?)
    }

    /// The whole transform, as `[N, H, W, 2]`.
    fn transform(
        &self,
        real: &Tensor,
        imaginary: Option<&Tensor>,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let [batches, height, width] = dimensions(real.shape())?;
        require(
            height.is_power_of_two() && width.is_power_of_two(),
            "a size is not a power of two",
        )?;
        let element = real.element();
        if !matches!(element, Element::Float(format) if FloatFormat::F64.includes(format)) {
            return Err(Fault::unsupported("a Fourier transform of this type"));
        }
        if batches == 0 {
            return Ok(Tensor::zeros(element, &[0, height, width, 2]));
        }
        let zeros = Tensor::zeros(element, real.shape());
        let widen = |part: &Tensor| {
            convert(&part.clone().without_poison(), F64, false, context)?
                .reshape(&[batches, height, width, 1])
        };
        let input =
            Tensor::concat(&[&widen(real)?, &widen(imaginary.unwrap_or(&zeros))?], 3, context)?;
        let mut output = Output::new(F64, input.shape(), &[&input], context)?;
        let sign = if self.inverse { -1.0 } else { 1.0 };
        let plan =
            Plan { height, width, sign, is_real: imaginary.is_none(), is_direct: self.local_bound };
        let twiddles = twiddles(height.max(width), sign);
        output.fill(2 * height * width, 8, |start, plane: &mut [f64]| {
            input.load(start, bytemuck::cast_slice_mut(plane));
            plan.transform(plane.as_chunks_mut().0, &twiddles);
            Ok(())
        })?;
        convert(&output.finish(), element, false, context)
    }
}

fn split(values: Tensor) -> Result<[Tensor; 2], Fault> {
    let part = |index| {
        let mut spans = Span::whole(values.shape());
        spans[3] = Span::new(index, 1);
        values.slice(&spans)?.reshape(&values.shape()[..3])
    };
    Ok([part(0)?, part(1)?])
}

struct Plan {
    height: usize,
    width: usize,
    sign: f64,
    is_real: bool,
    /// Whether every term is added on its own.
    is_direct: bool,
}

impl Plan {
    fn transform(&self, plane: &mut [Complex], twiddles: &[Complex]) {
        // Infinities and NaNs would spread differently through butterflies than through the
        // specification's sums, so they are taken out and their terms added afterwards.
        let mut direct = Vec::new();
        for (index, value) in plane.iter_mut().enumerate() {
            if self.is_direct || !value.iter().all(|part| part.is_finite()) {
                direct.push(((index / self.width, index % self.width), std::mem::take(value)));
            }
        }
        plane.chunks_exact_mut(self.width).for_each(|row| butterflies(row, 1, twiddles));
        butterflies(plane, self.width, twiddles);
        for (output, sum) in plane.iter_mut().enumerate() {
            // The imaginary part of these outputs of a real transform has no terms at all.
            let is_real = self.is_real && self.is_on_real_axis(output, (1, 1));
            for &(input, value) in &direct {
                if sum[0].is_nan() && (is_real || sum[1].is_nan()) {
                    break;
                }
                self.add_term(sum, output, input, value);
            }
            *sum = sum.map(Lane::canonical);
        }
    }

    /// The phase of one input in one output, in steps of `1 / height` and `1 / width` turns.
    fn phase(&self, output: usize, (y, x): Pixel) -> (usize, usize) {
        let Self { height, width, .. } = *self;
        (y * (output / width) % height, x * (output % width) % width)
    }

    fn is_on_real_axis(&self, output: usize, input: Pixel) -> bool {
        let (down, across) = self.phase(output, input);
        (2 * down).is_multiple_of(self.height) && (2 * across).is_multiple_of(self.width)
    }

    fn add_term(&self, sum: &mut Complex, output: usize, input: Pixel, [re, im]: Complex) {
        let (down, across) = self.phase(output, input);
        let turns = down as f64 / self.height as f64 + across as f64 / self.width as f64;
        let (sin, cos) = libm::sincos(self.sign * TAU * turns);
        sum[0] += re * cos + im * sin;
        if !(self.is_real && self.is_on_real_axis(output, input)) {
            sum[1] += im * cos - re * sin;
        }
    }
}

/// The first half of the `len`-th roots of unity, exact on the axes.
fn twiddles(len: usize, sign: f64) -> Vec<Complex> {
    let root = |index| {
        let (sin, cos) = libm::sincos(TAU * index as f64 / len as f64);
        [if 4 * index == len { 0.0 } else { cos }, -sign * sin]
    };
    (0..len / 2).map(root).collect()
}

/// Transforms each column of `values`, a matrix with rows of `columns`, in place.
fn butterflies(values: &mut [Complex], columns: usize, twiddles: &[Complex]) {
    let rows = values.len() / columns;
    for row in 1..rows {
        let mirror = row.reverse_bits() >> (usize::BITS - rows.ilog2());
        if row < mirror {
            let (front, back) = values.split_at_mut(mirror * columns);
            front[row * columns..][..columns].swap_with_slice(&mut back[..columns]);
        }
    }
    for half in (0..rows.ilog2()).map(|pass| 1 << pass) {
        let roots = twiddles.iter().step_by(twiddles.len() / half);
        for block in values.chunks_exact_mut(2 * half * columns) {
            let (evens, odds) = block.split_at_mut(half * columns);
            let pairs = evens.chunks_mut(columns).zip(odds.chunks_mut(columns));
            for ((evens, odds), &[cos, sin]) in pairs.zip(roots.clone()) {
                for (even, odd) in evens.iter_mut().zip(odds) {
                    let turned = [odd[0] * cos - odd[1] * sin, odd[0] * sin + odd[1] * cos];
                    *odd = [even[0] - turned[0], even[1] - turned[1]];
                    *even = [even[0] + turned[0], even[1] + turned[1]];
                }
            }
        }
    }
}
