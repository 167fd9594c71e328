//! Batched matrix multiplication.

use super::accumulator::{Accumulator, Precision, convert, with_accumulator};
use super::product::{all_finite, convolve, convolve_onto};
use super::window::Window;
use super::{F32, Quantized, dimensions, require, spread_poison};
use crate::{Context, Element, Fault, IntOp, NoWrap, Span, Tensor};

/// `[N, H, C]` times `[N, C, W]`, giving `[N, H, W]`.
#[derive(Clone, Copy, Debug)]
pub struct MatMul {
    /// The type of the result, in which the sums are also made.
    pub output: Element,
}

impl MatMul {
    /// The number of multiplications for operands of these shapes; 0 if they do not match.
    pub fn work(&self, a: &[usize], b: &[usize]) -> u64 {
        output_shape(a, b).map_or(0, |shape| super::work(&shape, a[2]))
    }

    /// The product of `a` and `b`.
    pub fn apply(&self, a: Quantized, b: Quantized, context: &Context) -> Result<Tensor, Fault> {
        spread_poison(
            self.values(a, b, context)?,
            [a.tensor, b.tensor],
            |operands| {
                Self { output: F32 }.values((&operands[0]).into(), (&operands[1]).into(), context)
            },
            context,
        )
    }

    /// `initial + a × b` for tensors of one kind of element, with each product added in its turn.
    ///
    /// # Errors
    /// It declines what another way of adding might settle otherwise: poison, floats that are not
    /// finite, and integer products whose sum overflows.
    pub fn accumulate(
        initial: &Tensor,
        a: &Tensor,
        b: &Tensor,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let (kernel, shape) =
            (Self { output: initial.element() }, output_shape(a.shape(), b.shape())?);
        require(shape == initial.shape(), "the matrices do not match")?;
        if [initial, a, b].iter().any(|own| own.has_poison() || own.is_empty()) {
            return Err(Fault::unsupported("a product of poison, or of nothing"));
        }
        context.charge(kernel.work(a.shape(), b.shape()))?;
        if let Element::Int(_) = kernel.output {
            let products = kernel.values(a.into(), b.into(), context)?;
            return IntOp::Add(NoWrap::NONE).apply(initial, &products, context);
        }
        let precision = Precision::of(kernel.output, &[a.into(), b.into()], a.shape()[2], context)?;
        let sums =
            with_accumulator!(precision, |own| multiply_onto(own, initial, [a, b], context))?;
        convert(&sums.reshape(&shape)?, kernel.output, false, context)
    }

    fn values(&self, a: Quantized, b: Quantized, context: &Context) -> Result<Tensor, Fault> {
        let shape = output_shape(a.tensor.shape(), b.tensor.shape())?;
        let [mut batches, mut height, mut width] = shape;
        let depth = a.tensor.shape()[2];
        // A splat operand makes rows or columns of the result equal, so only one is computed.
        let is_splat = |operand: Quantized| operand.tensor.stored_splat().is_some();
        for (extent, repeats) in [
            (&mut batches, is_splat(a) && is_splat(b)),
            (&mut height, is_splat(a)),
            (&mut width, is_splat(b)),
        ] {
            *extent = if repeats { 1.min(*extent) } else { *extent };
        }
        let a =
            Quantized { tensor: &a.tensor.slice(&Span::whole(&[batches, height, depth]))?, ..a };
        let b = Quantized { tensor: &b.tensor.slice(&Span::whole(&[batches, depth, width]))?, ..b };
        let precision = Precision::of(self.output, &[a, b], depth, context)?;
        if shape.contains(&0) || depth == 0 {
            return Ok(Tensor::zeros(self.output, &shape));
        }
        let sums =
            with_accumulator!(precision, |accumulator| multiply(accumulator, a, b, context))?;
        convert(&sums.reshape(&[batches, height, width])?, self.output, false, context)?
            .broadcast(&shape)
    }
}

fn multiply<A: Accumulator>(
    accumulator: A,
    a: Quantized,
    b: Quantized,
    context: &Context,
) -> Result<Tensor, Fault> {
    let a = a.widen::<A::Lane>(context)?;
    let window = Window::pointwise(a.shape()[0] * a.shape()[1]);
    convolve(accumulator, &window, &a, &b.widen_lazily::<A::Lane>(context)?, context)
}

fn multiply_onto<A: Accumulator>(
    accumulator: A,
    initial: &Tensor,
    [a, b]: [&Tensor; 2],
    context: &Context,
) -> Result<Tensor, Fault> {
    let lanes = |own| Quantized::from(own).widen_lazily::<A::Lane>(context);
    let a = Quantized::from(a).widen::<A::Lane>(context)?;
    let window = Window::pointwise(a.shape()[0] * a.shape()[1]);
    let sums =
        convolve_onto(accumulator, &window, [&a, &lanes(b)?], Some(&lanes(initial)?), context)?;
    let is_finite = all_finite(&sums.lanes::<A::Lane>(0..sums.len()));
    is_finite.then_some(sums).ok_or(Fault::unsupported("a sum that is not finite"))
}

fn output_shape(a: &[usize], b: &[usize]) -> Result<[usize; 3], Fault> {
    let ([batches, height, depth], [b_batches, b_depth, width]) = (dimensions(a)?, dimensions(b)?);
    require(batches == b_batches && depth == b_depth, "the matrices do not match")?;
    Ok([batches, height, width])
}
