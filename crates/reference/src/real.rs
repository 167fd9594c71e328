//! Exact arithmetic on the values that floats stand for. Nothing here rounds to a format.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{Signed, Zero};

/// Which neighbour stands in for a number that falls between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rounding {
    NearestEven,
    Downward,
    Upward,
    TowardZero,
    NearestAway,
}

/// A dyadic number, a signed zero, an infinity or NaN.
#[derive(Clone, Debug)]
pub(super) enum Real {
    Nan,
    Infinite {
        negative: bool,
    },
    /// `±magnitude × 2^exponent`
    Finite {
        negative: bool,
        magnitude: BigUint,
        exponent: i64,
    },
}

use Real::{Finite, Infinite, Nan};

/// The least number of bits in a quotient: more than any format's precision plus two.
const QUOTIENT_BITS: u64 = 120;

impl Real {
    pub(super) fn zero(negative: bool) -> Self {
        Finite { negative, magnitude: BigUint::ZERO, exponent: 0 }
    }

    pub(super) fn from_int(value: impl Into<BigInt>) -> Self {
        let (sign, magnitude) = value.into().into_parts();
        Finite { negative: sign == Sign::Minus, magnitude, exponent: 0 }
    }

    pub(super) fn is_nan(&self) -> bool {
        matches!(self, Nan)
    }

    pub(super) fn is_infinite(&self) -> bool {
        matches!(self, Infinite { .. })
    }

    pub(super) fn is_zero(&self) -> bool {
        matches!(self, Finite { magnitude, .. } if magnitude.is_zero())
    }

    pub(super) fn is_negative(&self) -> bool {
        matches!(self, Infinite { negative: true } | Finite { negative: true, .. })
    }

    pub(super) fn with_sign(mut self, is_negative: bool) -> Self {
        if let Infinite { negative } | Finite { negative, .. } = &mut self {
            *negative = is_negative;
        }
        self
    }

    pub(super) fn negated(&self) -> Self {
        self.clone().with_sign(!self.is_negative())
    }

    /// Two finite numbers as multiples of one power of two, and its exponent.
    fn align(&self, other: &Self) -> Option<(BigInt, BigInt, i64)> {
        let (Finite { exponent: a, .. }, Finite { exponent: b, .. }) = (self, other) else {
            return None;
        };
        let unit = *a.min(b);
        let exactly = |real: &Self| real.in_units(unit, Rounding::TowardZero);
        Some((exactly(self)?, exactly(other)?, unit))
    }

    /// A finite number divided by `2^unit` and rounded to an integer.
    pub(super) fn in_units(&self, unit: i64, rounding: Rounding) -> Option<BigInt> {
        let Finite { negative, magnitude, exponent } = self else { return None };
        let sign = if *negative { Sign::Minus } else { Sign::Plus };
        let shift = exponent.abs_diff(unit);
        if *exponent >= unit {
            return Some(BigInt::from_biguint(sign, magnitude << shift));
        }
        let whole = magnitude >> shift;
        let half = magnitude.bit(shift - 1);
        let below_half = magnitude.trailing_zeros().is_some_and(|zeros| zeros < shift - 1);
        let away = match rounding {
            Rounding::NearestEven => half && (below_half || whole.bit(0)),
            Rounding::NearestAway => half,
            Rounding::Downward => *negative && (half || below_half),
            Rounding::Upward => !*negative && (half || below_half),
            Rounding::TowardZero => false,
        };
        Some(BigInt::from_biguint(sign, whole + u8::from(away)))
    }

    /// The sum. Only the sign of an exact cancellation depends on `rounding`.
    pub(super) fn add(&self, other: &Self, rounding: Rounding) -> Self {
        let same_sign = self.is_negative() == other.is_negative();
        match (self.align(other), self, other) {
            (Some((a, b, exponent)), ..) => {
                let sum = a + b;
                let negative = match sum.is_zero() {
                    true if same_sign => self.is_negative(),
                    true => rounding == Rounding::Downward,
                    false => sum.is_negative(),
                };
                Finite { negative, magnitude: sum.into_parts().1, exponent }
            }
            (_, Nan, _) | (_, _, Nan) => Nan,
            (_, Infinite { .. }, Infinite { .. }) if !same_sign => Nan,
            (_, Infinite { .. }, _) => self.clone(),
            _ => other.clone(),
        }
    }

    pub(super) fn multiply(&self, other: &Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (
                Finite { magnitude: a, exponent: x, .. },
                Finite { magnitude: b, exponent: y, .. },
            ) => Finite { negative, magnitude: a * b, exponent: x + y },
            (Nan, _) | (_, Nan) => Nan,
            _ if self.is_zero() || other.is_zero() => Nan,
            _ => Infinite { negative },
        }
    }

    /// The quotient, with its last bit set if it is inexact: it then rounds as the true one would.
    pub(super) fn divide(&self, other: &Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Nan, _) | (_, Nan) | (Infinite { .. }, Infinite { .. }) => Nan,
            (Infinite { .. }, _) => Infinite { negative },
            (_, Infinite { .. }) => Self::zero(negative),
            _ if other.is_zero() && self.is_zero() => Nan,
            _ if other.is_zero() => Infinite { negative },
            (
                Finite { magnitude: a, exponent: x, .. },
                Finite { magnitude: b, exponent: y, .. },
            ) => {
                let shift = QUOTIENT_BITS + b.bits();
                let scaled = a << shift;
                let is_inexact = !(&scaled % b).is_zero();
                let magnitude = (scaled / b) | BigUint::from(is_inexact);
                Finite { negative, magnitude, exponent: x - y - shift.cast_signed() }
            }
        }
    }

    /// C's `fmod`: what is left after a division that rounds toward zero.
    pub(super) fn remainder(&self, other: &Self) -> Self {
        match (self.align(other), self, other) {
            (Some((a, b, exponent)), ..) if !b.is_zero() => {
                Finite { negative: self.is_negative(), magnitude: (a % b).into_parts().1, exponent }
            }
            (_, Finite { .. }, Infinite { .. }) => self.clone(),
            _ => Nan,
        }
    }

    /// The order, in which both zeros are equal and NaN has no place.
    pub(super) fn compare(&self, other: &Self) -> Option<Ordering> {
        let side = |real: &Self| match real {
            Nan => None,
            Infinite { negative } => Some(if *negative { -1 } else { 1 }),
            Finite { .. } => Some(0),
        };
        match self.align(other) {
            Some((a, b, _)) => Some(a.cmp(&b)),
            None => Some(side(self)?.cmp(&side(other)?)),
        }
    }
}
