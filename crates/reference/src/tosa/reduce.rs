//! Reductions along an axis and over a window.

use foldir_ir::numeric::{Element, FloatFormat};

use super::kind::{Kind, Side};
use super::{rescale, sizes, window_count};
use crate::step::Step;
use crate::tensor::axis_of;
use crate::value::{count, positions, shape_of};
use crate::{Outcome, Scalar, Value, require, undefined};

pub(super) fn along_axis(step: &Step<'_>, name: &str) -> Outcome<Value> {
    let [input] = step.operands()?;
    let (kind, side) = (Kind::of_operand(step, 0)?, Side::of(step, name));
    let (axis, mut shape) = (axis_of(input, step.integer("axis")?)?, input.shape().to_vec());
    let length = std::mem::replace(&mut shape[axis], 1);
    step.charge(count(input.shape()))?;
    let result = step.tabulate(&shape, |at| {
        let element = |i| input.at(&[&at[..axis], &[i], &at[axis + 1..]].concat());
        let line = (0..length as i64).map(element).collect::<Outcome<Vec<_>>>()?;
        let truths = || line.iter().map(|x| x.is_true());
        match name {
            "reduce_all" => {
                Scalar::derive(kind.element, &line, || Ok(kind.number(truths().all(|x| x))))
            }
            "reduce_any" => {
                Scalar::derive(kind.element, &line, || Ok(kind.number(truths().any(|x| x))))
            }
            "reduce_max" | "reduce_min" => extreme(kind, side, &line),
            "reduce_product" => {
                line.iter().try_fold(kind.number(1), |all, x| kind.multiply(&all, x))
            }
            "reduce_sum" => sum(kind, &line),
            "argmax" | "argmin" => position_of_extreme(kind, side, &line, Kind::of(step.op.ty())?),
            _ => Err(step.unknown()),
        }
    })?;
    if name.starts_with("arg") {
        shape.remove(axis);
    }
    result.reshape(&shape)
}

fn sum(kind: Kind, terms: &[&Scalar]) -> Outcome<Scalar> {
    let wide = match kind.element {
        Element::Float(FloatFormat::BF16) => Kind::signed(Element::Float(FloatFormat::F32)),
        _ => kind,
    };
    let total =
        terms.iter().try_fold(wide.number(0), |sum, x| wide.add(&sum, &wide.cast(x, kind)?));
    kind.cast(&total?, wide)
}

fn extreme(kind: Kind, side: Side, candidates: &[&Scalar]) -> Outcome<Scalar> {
    let first = *candidates.first().ok_or_else(|| undefined("there is no element"))?;
    candidates.iter().try_fold(first.clone(), |best, x| kind.extreme(side, &best, x))
}

/// The first position of the extreme, or 0 if all are NaN.
fn position_of_extreme(kind: Kind, side: Side, line: &[&Scalar], to: Kind) -> Outcome<Scalar> {
    let best = extreme(kind, side, line)?;
    let is_best = |x: &&Scalar| match kind.compare(x, &best) {
        Some(order) => order.is_eq(),
        None => x.real().is_nan() && best.real().is_nan(),
    };
    Scalar::derive(to.element, line, || {
        to.fitting(line.iter().position(is_best).unwrap_or(0).into())
    })
}

pub(super) fn pool(step: &Step<'_>, name: &str) -> Outcome<Value> {
    let (input, kind) = (&step.operands[0], Kind::of_operand(step, 0)?);
    let list = |attribute, from_end: usize| match name.ends_with("adaptive") {
        true => step.operands[step.operands.len() - from_end].to_i64s(),
        false => step.integers(attribute),
    };
    let (kernel, stride, pad) = (list("kernel", 3)?, list("stride", 2)?, list("pad", 1)?);
    require([kernel.len(), stride.len(), pad.len()] == [2, 2, 4], "the window is not 2-D")?;
    let [batches, height, width, channels] = sizes(input)?;
    let windows = |axis: usize, size: i64| {
        let (before, after) = (pad[2 * axis], pad[2 * axis + 1]);
        let is_small = |pad| (0..kernel[axis]).contains(&pad);
        require(is_small(before) && is_small(after), "padding must be less than the kernel")?;
        let padded = size as i128 + before as i128 + after as i128;
        window_count(padded - kernel[axis] as i128, stride[axis])
    };
    let shape = [batches.into(), windows(0, height)?, windows(1, width)?, channels.into()];
    let window = shape_of(kernel.clone())?;
    step.tabulate(&shape_of(shape)?, |at| {
        step.charge(count(&window))?;
        let along = |axis: usize, k: &[i64]| at[axis + 1] * stride[axis] - pad[2 * axis] + k[axis];
        let element = |k: Vec<i64>| input.at(&[at[0], along(0, &k), along(1, &k), at[3]]).ok();
        let inside: Vec<_> = positions(&window).filter_map(element).collect();
        if name.starts_with("max") {
            extreme(kind, Side::of(step, name), &inside)
        } else {
            average(step, kind, &inside)
        }
    })
}

fn average(step: &Step<'_>, kind: Kind, terms: &[&Scalar]) -> Outcome<Scalar> {
    let [_, input_zp, output_zp] = step.operands()?;
    let (input_zp, output_zp) = (kind.zero_point(input_zp)?, kind.zero_point(output_zp)?);
    let (wide, count) = (Kind::of_accumulator(step)?, terms.len() as u64);
    require(count > 0, "the window is empty")?;
    let add = |sum, x: &&Scalar| wide.add(&sum, &wide.centered(x, input_zp, kind)?);
    let total = terms.iter().try_fold(wide.number(0), add)?;
    Scalar::derive(kind.element, &[&total], || {
        if kind.is_float() {
            let divisor = wide.number(count).real();
            return kind.cast(&wide.round(&total.real().divide(&divisor)), wide);
        }
        let bits = count.next_power_of_two().ilog2();
        let multiplier = Scalar::index((((1u128 << 30) + 1) << bits) / u128::from(count));
        let shift = Scalar::index(30 + bits);
        let mean = rescale::scale(total.signed(), &multiplier, &shift, true, "SINGLE_ROUND")?;
        Ok(kind.clipped(Kind::I32.fitting(mean.signed() + kind.int(output_zp))?.signed()))
    })
}
