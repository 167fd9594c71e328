//! Correctly rounded scalar arithmetic.

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round, Status, StatusAnd};

use super::Rounding;
use crate::{FloatFormat, Int};

/// An operation that IEEE 754 defines to the last bit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    /// The remainder with the sign of the dividend, as C's `fmod`.
    Rem,
}

impl Arithmetic {
    #[inline]
    fn native(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => libm::fmod(a, b),
        }
    }

    fn soft(self, a: Quad, b: Quad, round: Round) -> StatusAnd<Quad> {
        match self {
            Self::Add => a.add_r(b, round),
            Self::Sub => a.sub_r(b, round),
            Self::Mul => a.mul_r(b, round),
            Self::Div => a.div_r(b, round),
            Self::Rem => a.c_fmod(b),
        }
    }
}

impl FloatFormat {
    /// `a op b`, rounded once. Gives `None` if the format cannot hold the result.
    #[inline]
    pub(crate) fn compute(
        self,
        op: Arithmetic,
        a: &Int,
        b: &Int,
        rounding: Rounding,
    ) -> Option<Int> {
        if self.width() > 64 || rounding != Rounding::NearestEven {
            return self.compute_softly([a, b], rounding, |[a, b], round| op.soft(a, b, round));
        }
        // Rounding twice is harmless when the first keeps two bits more than twice the second's.
        self.round_result(op.native(self.to_f64(a), self.to_f64(b)), &[a, b])
    }

    /// `a * b + c`, rounded once. Gives `None` if the format cannot hold the result.
    pub(crate) fn fuse(self, operands: [&Int; 3], rounding: Rounding) -> Option<Int> {
        self.compute_softly(operands, rounding, |[a, b, c], round| a.mul_add_r(b, c, round))
    }

    /// Rounds what was computed from `operands` in `f64`, with the rule for NaNs.
    #[inline]
    pub(crate) fn round_result(self, result: f64, operands: &[&Int]) -> Option<Int> {
        if result.is_nan() { self.nan_result(operands) } else { self.from_f64(result) }
    }

    /// The first NaN among `operands`, quieted, or else the positive quiet NaN.
    pub(crate) fn nan_result(self, operands: &[&Int]) -> Option<Int> {
        let first = operands.iter().find(|operand| self.is_nan(operand));
        first.map_or_else(|| self.nan(), |nan| self.quiet(nan))
    }

    fn compute_softly<const N: usize>(
        self,
        operands: [&Int; N],
        rounding: Rounding,
        op: impl Fn([Quad; N], Round) -> StatusAnd<Quad>,
    ) -> Option<Int> {
        let round = match rounding {
            Rounding::NearestEven => Round::NearestTiesToEven,
            Rounding::Downward => Round::TowardNegative,
            Rounding::Upward => Round::TowardPositive,
            Rounding::TowardZero => Round::TowardZero,
            Rounding::NearestAway => Round::NearestTiesToAway,
        };
        let values = operands.map(|operand| self.to_quad(operand));
        let result = op(values, round);
        if result.value.is_nan() {
            return self.nan_result(&operands);
        }
        let bits = if self != Self::F128 && result.status.contains(Status::INEXACT) {
            // An odd last bit records the loss, so the second rounding never sees a false tie.
            op(values, Round::TowardZero).value.to_bits() | 1
        } else {
            result.value.to_bits()
        };
        Self::F128.convert(&Int::from_u128(128, bits), self, rounding)
    }

    pub(super) fn to_quad(self, bits: &Int) -> Quad {
        let widened = self.convert(bits, Self::F128, Rounding::NearestEven);
        widened.map_or(Quad::NAN, |bits| Quad::from_bits(bits.low_u128()))
    }
}
