//! Sums of products: convolutions and matrix products.

use super::kind::Kind;
use super::{broadcast_shape, window_count};
use crate::step::Step;
use crate::value::{count, positions, shape_of};
use crate::{Latitude, Outcome, Scalar, Value, require};

/// How the elements of the first two operands are multiplied and added up.
struct Products<'a> {
    accumulator: Kind,
    kinds: [Kind; 2],
    zero_points: [&'a Scalar; 2],
}

impl<'a> Products<'a> {
    /// The zero points are the last two operands.
    fn of(step: &'a Step<'_>, accumulator: Kind) -> Outcome<Self> {
        let kinds = [Kind::of_operand(step, 0)?, Kind::of_operand(step, 1)?];
        let [a, b] = step.operands.last_chunk().ok_or_else(|| step.unknown())?;
        Ok(Self {
            accumulator,
            kinds,
            zero_points: [kinds[0].zero_point(a)?, kinds[1].zero_point(b)?],
        })
    }

    fn add(&self, sum: &Scalar, factors: [&Scalar; 2]) -> Outcome<Scalar> {
        let wide = self.accumulator;
        let factor = |i: usize| wide.centered(factors[i], self.zero_points[i], self.kinds[i]);
        wide.add(sum, &wide.multiply(&factor(0)?, &factor(1)?)?)
    }
}

pub(super) fn multiply_matrices(step: &Step<'_>, is_transposed: bool) -> Outcome<Value> {
    let [a, b] = step.operands()?;
    let products = Products::of(step, Kind::of(step.op.ty())?)?;
    let (a_batches, &[rows, depth]) = a.shape().split_last_chunk().ok_or_else(|| step.unknown())?;
    let (b_batches, &[x, y]) = b.shape().split_last_chunk().ok_or_else(|| step.unknown())?;
    let (b_depth, columns) = if is_transposed { (y, x) } else { (x, y) };
    require(depth == b_depth, "the inner dimensions differ")?;
    let batches = broadcast_shape(&[a_batches, b_batches])?;
    step.tabulate(&[&batches[..], &[rows, columns]].concat(), |at| {
        step.charge(depth as u64)?;
        let (batch, row, column) = (&at[..batches.len()], at[at.len() - 2], at[at.len() - 1]);
        (0..depth as i64).try_fold(products.accumulator.number(0), |sum, k| {
            let in_b = if is_transposed { [column, k] } else { [k, column] };
            let (in_a, in_b) = ([batch, &[row, k]].concat(), [batch, &in_b].concat());
            products.add(&sum, [a.broadcast_at(&in_a)?, b.broadcast_at(&in_b)?])
        })
    })
}

/// One spatial axis of a convolution.
struct Axis {
    is_transposed: bool,
    stride: i64,
    dilation: i64,
    before: i64,
    after: i64,
}

impl Axis {
    fn all(step: &Step<'_>, is_transposed: bool) -> Outcome<Vec<Self>> {
        let strides = step.integers("stride")?;
        let pad = step.integers(if is_transposed { "out_pad" } else { "pad" })?;
        let dilations = if is_transposed { vec![1; 2] } else { step.integers("dilation")? };
        let axes = strides.into_iter().zip(dilations).zip(pad.as_chunks().0);
        Ok(axes
            .map(|((stride, dilation), &[before, after])| Self {
                is_transposed,
                stride,
                dilation,
                before,
                after,
            })
            .collect())
    }

    fn output_size(&self, input: usize, kernel: usize) -> Outcome<i128> {
        let (input, kernel) = (input as i128, kernel as i128);
        let least = i128::from(self.before.min(self.after));
        let padding = i128::from(self.before) + i128::from(self.after);
        require(self.stride >= 1 && self.dilation >= 1, "a stride or dilation is not positive")?;
        if self.is_transposed {
            require(least > -kernel, "padding removes a whole kernel")?;
            return Ok((input - 1) * i128::from(self.stride) + padding + kernel);
        }
        require(least >= 0, "padding is negative")?;
        window_count(input - 1 + padding - (kernel - 1) * i128::from(self.dilation), self.stride)
    }

    /// Where weight `k` meets the input for `output`. That may be outside it.
    fn input(&self, output: i64, k: i64) -> Option<i64> {
        let [output, k, stride, dilation, before] =
            [output, k, self.stride, self.dilation, self.before].map(i128::from);
        if self.is_transposed {
            let spread = output - before - k;
            (spread % stride == 0).then(|| (spread / stride).try_into().ok())?
        } else {
            (output * stride - before + k * dilation).try_into().ok()
        }
    }
}

pub(super) fn convolve(step: &Step<'_>, name: &str) -> Outcome<Value> {
    let [input, weights, bias] = step.operands()?;
    let (products, to) =
        (Products::of(step, Kind::of_accumulator(step)?)?, Kind::of(step.op.ty())?);
    let (axes, bias_kind) =
        (Axis::all(step, name == "transpose_conv2d")?, Kind::of_operand(step, 2)?);
    let (rank, is_depthwise) = (axes.len(), name == "depthwise_conv2d");
    let (shape, weight_shape) = (input.shape(), weights.shape());
    require(shape.len() == rank + 2 && weight_shape.len() == rank + 2, "a rank is wrong")?;

    // A depthwise kernel is [KH, KW, C, M] and sums over its first two axes. Any other is
    // [OC, K…, IC] and sums over all but the first.
    let (summed, input_channels, channels) = match *weight_shape {
        [_, _, c, m] if is_depthwise => (&weight_shape[..2], c, count(&[c, m])),
        _ => (&weight_shape[1..], weight_shape[rank + 1], weight_shape[0] as u64),
    };
    require(input_channels == shape[rank + 1], "the input has the wrong channels")?;
    require(bias.shape() == [1] || bias.shape() == [channels as usize], "the bias is wrong")?;
    let mut sizes = vec![shape[0] as i128];
    for (i, axis) in axes.iter().enumerate() {
        sizes.push(axis.output_size(shape[i + 1], summed[i])?);
    }
    sizes.push(channels.into());

    step.tabulate(&shape_of(sizes)?, |at| {
        step.charge(count(summed))?;
        let (channel, multiplier) = (at[rank + 1], weight_shape[3] as i64);
        let mut sum = products.accumulator.number(0);
        for k in positions(summed) {
            let (input_channel, weight) = match is_depthwise {
                true => (
                    channel / multiplier,
                    vec![k[0], k[1], channel / multiplier, channel % multiplier],
                ),
                false => (k[rank], [&[channel], &k[..]].concat()),
            };
            let weight = weights.at(&weight)?;
            let place: Option<Vec<_>> = (0..rank).map(|i| axes[i].input(at[i + 1], k[i])).collect();
            let x = place
                .and_then(|place| input.at(&[&at[..1], &place, &[input_channel]].concat()).ok());
            sum = match x {
                Some(x) => products.add(&sum, [x, weight])?,
                None if sum.is_poison() || adds_nothing(weight) => sum,
                // Like foldir, multiply: then a pad that is merged into the op changes no bit.
                None => products
                    .add(&sum, [&products.kinds[0].number(0), weight])?
                    .allowing(Latitude::Any),
            };
        }
        let bias = to.cast(bias.broadcast_at(&[channel])?, bias_kind)?;
        to.add(&to.cast(&sum, products.accumulator)?, &bias)
    })
}

/// Whether it makes no difference if padding is multiplied by `weight`, as TOSA allows.
fn adds_nothing(weight: &Scalar) -> bool {
    !(weight.is_poison() || weight.real().is_nan() || weight.real().is_infinite())
}
