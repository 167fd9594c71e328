//! Vector loops for arithmetic that does not round to nearest even.
//!
//! The CPU rounds only that way, but in `f64` the error of a sum, product or quotient can be
//! computed too, and tells on which side of the result the exact value lies.

use super::{Real, Shortcut};
use crate::float::Arithmetic;
use crate::{FloatFormat, Rounding};

/// The errors are exact for operands whose exponents lie within this of zero.
const SAFE_EXPONENT: u64 = 450;

pub(super) fn shortcut(
    op: Arithmetic,
    format: FloatFormat,
    rounding: Rounding,
) -> Option<Shortcut<'static>> {
    let target = Target { rounding, is_narrower: format.width() < 64 };
    format.machine_format()?;
    Some(match op {
        Arithmetic::Add | Arithmetic::Sub => {
            let sign = if matches!(op, Arithmetic::Sub) { -1.0 } else { 1.0 };
            target.shortcut(move |a, b| sum(a, b * sign, rounding))
        }
        Arithmetic::Mul => target.shortcut(product),
        Arithmetic::Div => target.shortcut(quotient),
        Arithmetic::Rem => return None,
    })
}

/// Knuth's two-sum.
#[inline(always)]
fn sum(a: f64, b: f64, rounding: Rounding) -> (f64, f64) {
    // Opposite values cancel to -0 when rounding downward, and to +0 otherwise.
    let sum = if rounding == Rounding::Downward { -(-a - b) } else { a + b };
    let share_of_b = sum - a;
    (sum, (a - (sum - share_of_b)) + (b - share_of_b))
}

#[inline(always)]
fn product(a: f64, b: f64) -> (f64, f64) {
    (a * b, a.mul_add(b, -(a * b)))
}

/// Only the sign of the error is right, which is enough since a quotient is never a tie.
#[inline(always)]
fn quotient(a: f64, b: f64) -> (f64, f64) {
    let residue = (a / b).mul_add(-b, a) * 1f64.copysign(b);
    (a / b, residue.clamp(-f64::MIN_POSITIVE, f64::MIN_POSITIVE))
}

#[derive(Clone, Copy)]
struct Target {
    rounding: Rounding,
    /// Whether the result is rounded again, to a narrower format.
    is_narrower: bool,
}

impl Target {
    /// `op` gives the nearest result, and what the exact one exceeds it by or else a NaN.
    fn shortcut(
        self,
        op: impl Fn(f64, f64) -> (f64, f64) + Copy + Sync + 'static,
    ) -> Shortcut<'static> {
        let power = |exponent: u64| f64::from_bits(exponent << f64::FRACTION);
        let [least, greatest] = [1023 - SAFE_EXPONENT, 1023 + SAFE_EXPONENT].map(power);
        let is_extreme =
            move |x: f64| ((x != 0.0) & (x.abs() < least)) | (x.is_finite() & (x.abs() > greatest));
        Shortcut::new(
            #[inline(always)]
            move |[a, b]: [f64; 2]| {
                let (nearest, error) = op(a, b);
                (self.round(nearest, error).settled([a, b]), is_extreme(a) | is_extreme(b))
            },
        )
        .rounding(self.rounding)
    }

    #[inline(always)]
    fn round(self, nearest: f64, error: f64) -> f64 {
        let outward = error * 1f64.copysign(nearest);
        let (is_short, is_long) = (outward > 0.0, outward < 0.0);
        let (bits, is_negative) = (nearest.to_bits(), nearest.is_sign_negative());
        let (inner, outer) =
            (bits.wrapping_sub(is_long.into()), bits.wrapping_add(is_short.into()));
        let is_tie = 2.0 * outward == (f64::from_bits(outer) - nearest).abs();
        let is_away = self.rounding == Rounding::NearestAway;
        let growing = if is_negative { Rounding::Downward } else { Rounding::Upward };
        let directed = if self.rounding == growing { outer } else { inner };
        let rounded =
            if is_away { bits.wrapping_add((is_short & is_tie).into()) } else { directed };
        // An odd last bit records the loss, so a second rounding never sees a false tie.
        let odd = inner | u64::from(is_short | is_long);
        f64::from_bits(if self.is_narrower { odd } else { rounded })
    }
}
