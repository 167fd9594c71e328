//! Discrete Fourier transforms, summed term by term in `f64`.

use std::f64::consts::TAU;

use super::kind::Kind;
use super::sizes;
use crate::real::Real;
use crate::step::Step;
use crate::value::{count, positions, shape_of};
use crate::{Latitude, Outcome, Scalar, Value, require};

/// `fft2d`, or `rfft2d` if there is no imaginary operand.
pub(super) fn transform(step: &Step<'_>) -> Outcome<Vec<Value>> {
    let (parts, kind) = (&step.operands, Kind::of(step.op.ty())?);
    let [batches, height, width] = sizes(&parts[0])?;
    let plane = shape_of([height, width])?;
    require(parts.iter().all(|part| part.shape() == parts[0].shape()), "the shapes differ")?;
    require(plane.iter().all(|size| size.is_power_of_two()), "a side is no power of two")?;
    let shape = shape_of([batches, height, if parts.len() == 1 { width / 2 + 1 } else { width }])?;
    let turn = if step.is_set("inverse") { -TAU } else { TAU };

    let coefficient = |at: &[i64], part: usize| {
        step.charge(count(&plane))?;
        let (mut inputs, mut sums, mut bound) = (Vec::new(), [0.0; 2], 0.0);
        for i in positions(&plane) {
            let mut value = [0.0; 2];
            for (value, part) in value.iter_mut().zip(parts) {
                let input = part.at(&[at[0], i[0], i[1]])?;
                *value = input.real().to_f64();
                inputs.push(input);
            }
            let phase =
                |axis: usize, size: i64| (i[axis] * at[axis + 1] % size) as f64 / size as f64;
            let turns = phase(0, height) + phase(1, width);
            let (sin, cos) = libm::sincos(turn * turns);
            // The sine of a multiple of π must be zero, which that of its nearest `f64` is not.
            let sin = if (2.0 * turns).fract() == 0.0 { 0.0 } else { sin };
            let [real, imaginary] = value;
            sums[0] += real * cos + imaginary * sin;
            sums[1] += imaginary * cos - real * sin;
            bound += real.abs() + imaginary.abs();
        }
        let bound = kind.round(&Real::from_f64(bound));
        let latitude = match bound.real() {
            Real::Finite { .. } => Latitude::Within(count(&plane) as f64 * bound.last_place()),
            _ => Latitude::Any,
        };
        let result = kind.round(&Real::from_f64(sums[part])).allowing(latitude);
        Scalar::derive(kind.element, &inputs, || Ok(result))
    };
    (0..2).map(|part| step.tabulate(&shape, |at| coefficient(at, part))).collect()
}
