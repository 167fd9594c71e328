//! Two's-complement arithmetic on [`Int`].

use std::cmp::Ordering;

use num_bigint::BigUint;

use super::{Int, Repr};

impl Int {
    /// Applies an operation whose low bits depend only on its operands' low bits.
    #[inline]
    fn combine(
        &self,
        other: &Self,
        word: impl FnOnce(u64, u64) -> u64,
        wide: fn(&BigUint, &BigUint) -> BigUint,
    ) -> Self {
        debug_assert_eq!(self.width(), other.width());
        match self.0 {
            Repr::Word { width, bits } => Self::from_u64(width, word(bits, other.low_u64())),
            Repr::Wide { width, ref bits } => {
                Self::from_unsigned(width, wide(bits, &other.unsigned()))
            }
        }
    }

    /// The negation, modulo 2 to the width.
    #[inline]
    pub fn wrapping_neg(&self) -> Self {
        match self.0 {
            Repr::Word { width, bits } => Self::from_u64(width, bits.wrapping_neg()),
            Repr::Wide { width, ref bits } => {
                Self::from_unsigned(width, (BigUint::from(1u8) << width) - &**bits)
            }
        }
    }

    /// The magnitude of the signed value, to be read as unsigned.
    pub fn wrapping_abs(&self) -> Self {
        if self.is_negative() { self.wrapping_neg() } else { self.clone() }
    }

    /// The sum, modulo 2 to the width.
    #[inline]
    pub fn wrapping_add(&self, other: &Self) -> Self {
        self.combine(other, u64::wrapping_add, |a, b| a + b)
    }

    /// The difference, modulo 2 to the width.
    #[inline]
    pub fn wrapping_sub(&self, other: &Self) -> Self {
        self.wrapping_add(&other.wrapping_neg())
    }

    /// The product, modulo 2 to the width.
    #[inline]
    pub fn wrapping_mul(&self, other: &Self) -> Self {
        self.combine(other, u64::wrapping_mul, |a, b| a * b)
    }

    /// Whether the sum of the signed or the unsigned readings does not fit.
    pub fn add_overflows(&self, other: &Self, signed: bool) -> bool {
        let sum = self.wrapping_add(other);
        if signed {
            self.is_negative() == other.is_negative() && sum.is_negative() != self.is_negative()
        } else {
            sum.compare(self, false).is_lt()
        }
    }

    /// Whether the difference of the signed or the unsigned readings does not fit.
    pub fn sub_overflows(&self, other: &Self, signed: bool) -> bool {
        self.wrapping_sub(other).add_overflows(other, signed)
    }

    /// Whether the product of the signed or the unsigned readings does not fit.
    pub fn mul_overflows(&self, other: &Self, signed: bool) -> bool {
        let sign_of_low_half = signed && self.wrapping_mul(other).is_negative();
        self.mul_high(other, signed) != Self::from_i64(self.width(), -i64::from(sign_of_low_half))
    }

    /// The upper half of the double-width product.
    pub fn mul_high(&self, other: &Self, signed: bool) -> Self {
        let width = self.width();
        if width <= 64 {
            let widen = |value: &Self| match signed {
                true => value.sign_extend(64).low_u64() as i64 as u128,
                false => value.low_u128(),
            };
            return Self::from_u128(width, widen(self).wrapping_mul(widen(other)) >> width);
        }
        let product = self.extend(2 * width, signed).wrapping_mul(&other.extend(2 * width, signed));
        product.lshr(width).zero_extend(width)
    }

    /// The quotient, rounded toward zero, and the remainder; `None` for a zero divisor. The least
    /// signed value divided by -1 wraps to itself.
    pub fn div_rem(&self, divisor: &Self, signed: bool) -> Option<(Self, Self)> {
        if divisor.is_zero() {
            return None;
        }
        let quotient = if signed {
            let (magnitude, _) = self.wrapping_abs().div_rem(&divisor.wrapping_abs(), false)?;
            let is_negative = self.is_negative() != divisor.is_negative();
            if is_negative { magnitude.wrapping_neg() } else { magnitude }
        } else {
            self.combine(divisor, |a, b| a / b, |a, b| a / b)
        };
        let remainder = self.wrapping_sub(&quotient.wrapping_mul(divisor));
        Some((quotient, remainder))
    }

    /// The bitwise and.
    #[inline]
    pub fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    /// The bitwise or.
    #[inline]
    pub fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    /// The bitwise exclusive or.
    #[inline]
    pub fn xor(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    /// The bitwise complement.
    #[inline]
    pub fn not(&self) -> Self {
        self.xor(&Self::all_ones(self.width()))
    }

    /// Shifts left. A shift by the width or more gives zero.
    pub fn shl(&self, amount: u32) -> Self {
        match self.0 {
            Repr::Word { width, bits } => Self::from_u64(width, bits.unbounded_shl(amount)),
            Repr::Wide { width, ref bits } => {
                Self::from_unsigned(width, &**bits << amount.min(width))
            }
        }
    }

    /// Shifts right, filling with zeros.
    pub fn lshr(&self, amount: u32) -> Self {
        match self.0 {
            Repr::Word { width, bits } => Self::from_u64(width, bits.unbounded_shr(amount)),
            Repr::Wide { width, ref bits } => Self::from_unsigned(width, &**bits >> amount),
        }
    }

    /// Shifts right, filling with copies of the top bit.
    pub fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    /// Orders the signed or the unsigned readings.
    #[inline]
    pub fn compare(&self, other: &Self, signed: bool) -> Ordering {
        if signed && self.is_negative() != other.is_negative() {
            return other.is_negative().cmp(&self.is_negative());
        }
        match (&self.0, &other.0) {
            (Repr::Word { bits: a, .. }, Repr::Word { bits: b, .. }) => a.cmp(b),
            _ => self.unsigned().cmp(&other.unsigned()),
        }
    }
}
