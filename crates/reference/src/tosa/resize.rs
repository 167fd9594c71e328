//! `tosa.resize`

use std::cmp::Ordering;

use super::kind::Kind;
use super::{sizes, window_count};
use crate::real::Real;
use crate::step::Step;
use crate::value::shape_of;
use crate::{Outcome, Scalar, Value, require};

/// No side of an image is this long.
const SIDE_BOUND: i64 = 16384;

/// One spatial axis, scaled by `numerator / denominator`.
struct Axis {
    size: i64,
    numerator: i64,
    denominator: i64,
    offset: i64,
    border: i64,
}

/// The two inputs around an output.
struct Neighbours {
    positions: [i64; 2],
    weights: [Scalar; 2],
    nearest: i64,
}

impl Axis {
    fn output_size(&self) -> Outcome<i128> {
        let Self { size, numerator: n, denominator: d, offset, border } = *self;
        require((1..=1 << 11).contains(&n) && (1..16 * n).contains(&d), "a scale is out of range")?;
        require((-n..16 * n).contains(&offset), "an offset is out of range")?;
        require((-16 * n..n).contains(&border), "a border is out of range")?;
        require(size < SIDE_BOUND, "the input is too large")?;
        let output = window_count(((size - 1) * n - offset + border).into(), d)?;
        require(output < SIDE_BOUND.into(), "the output is too large")?;
        Ok(output)
    }

    fn neighbours(&self, output: i64, kind: Kind) -> Outcome<Neighbours> {
        let scaled = output * self.denominator + self.offset;
        let (whole, rest) = (scaled.div_euclid(self.numerator), scaled.rem_euclid(self.numerator));
        let positions = [whole.max(0), (whole + 1).min(self.size - 1)];
        let (unit, rest) = (kind.number(self.numerator), kind.number(rest));
        let (unit, distance, is_past_half) = if kind.is_float() {
            let distance = kind.round(&rest.real().divide(&unit.real()));
            let order = distance.real().compare(&Real::from_f64(0.5));
            (kind.number(1), distance, order.is_some_and(Ordering::is_ge))
        } else {
            (unit, rest, 2 * scaled.rem_euclid(self.numerator) >= self.numerator)
        };
        let weights = [kind.subtract(&unit, &distance)?, distance];
        Ok(Neighbours { positions, weights, nearest: positions[usize::from(is_past_half)] })
    }
}

pub(super) fn resize(step: &Step<'_>) -> Outcome<Value> {
    let [input, scale, offset, border] = step.operands()?;
    let (from, to) = (Kind::of_operand(step, 0)?, Kind::of(step.op.ty())?);
    let [batches, height, width, channels] = sizes(input)?;
    let axis = |i: i64, size| -> Outcome<_> {
        let entry = |list: &Value, at| list.at(&[at])?.to_i64();
        let (numerator, denominator) = (entry(scale, 2 * i)?, entry(scale, 2 * i + 1)?);
        Ok(Axis {
            size,
            numerator,
            denominator,
            offset: entry(offset, i)?,
            border: entry(border, i)?,
        })
    };
    let (rows, columns) = (axis(0, height)?, axis(1, width)?);
    let shape = [batches.into(), rows.output_size()?, columns.output_size()?, channels.into()];
    let is_bilinear = step.case("mode")? == "BILINEAR";
    let weight_kind = if to.is_float() { to } else { Kind::I32 };
    step.tabulate(&shape_of(shape)?, |at| {
        let (y, x) =
            (rows.neighbours(at[1], weight_kind)?, columns.neighbours(at[2], weight_kind)?);
        let read = |y, x| input.at(&[at[0], y, x, at[3]]);
        if !is_bilinear {
            let nearest = read(y.nearest, x.nearest)?;
            return if from.element == to.element {
                Ok(nearest.clone())
            } else {
                to.cast(nearest, from)
            };
        }
        let term = |i: usize, j: usize| {
            let corner = to.cast(read(y.positions[i], x.positions[j])?, from)?;
            let weigh = |x, weight| to.multiply(&x, &to.cast(weight, weight_kind)?);
            [&y.weights[i], &x.weights[j]].into_iter().try_fold(corner, weigh)
        };
        let rest = [(0, 1), (1, 0), (1, 1)];
        rest.into_iter().try_fold(term(0, 0)?, |sum, (i, j)| to.add(&sum, &term(i, j)?))
    })
}
