//! Scalar floats of every format, held as their bit patterns.
//!
//! One codec takes any format apart and rounds any exact value into it. Arithmetic runs in a wider
//! format, chosen so that the rounding which follows gives the same bits as a single one.

mod arithmetic;
mod codec;
mod parse;
mod write;

use std::cmp::Ordering;

pub(crate) use arithmetic::Arithmetic;
pub(crate) use codec::{Layout, Specials};
use codec::{Magnitude, Unpacked};

use crate::{FloatFormat, Int};

/// Which neighbour stands in for a value that the result type lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// The nearer one, and the even one on a tie.
    #[default]
    NearestEven,
    /// The lesser one.
    Downward,
    /// The greater one.
    Upward,
    /// The one nearer to zero.
    TowardZero,
    /// The nearer one, and the one farther from zero on a tie.
    NearestAway,
}

impl FloatFormat {
    /// The number of significant bits, counting the implicit one.
    pub const fn precision(self) -> u32 {
        self.layout().precision
    }

    /// Whether every value of `other` is also a value of this format, with the same sign.
    pub fn includes(self, other: Self) -> bool {
        let is_kept = |bits: Int| other.convert_exactly(&bits, self).is_some();
        let landmarks = [other.infinity(false), other.zero(true), other.zero(false)];
        self.precision() >= other.precision()
            && (self.layout().has_sign() || !other.layout().has_sign())
            && (self.nan().is_some() || other.nan().is_none())
            && landmarks.into_iter().flatten().all(is_kept)
            && is_kept(other.largest())
            && is_kept(Int::from_u64(other.width(), (other != Self::F8E8M0FNU).into()))
    }

    /// The zero of this sign, if the format has it.
    pub fn zero(self, negative: bool) -> Option<Int> {
        self.pack_exactly(Unpacked::finite(negative, 0, 0))
    }

    /// The infinity of this sign, if the format has it.
    pub fn infinity(self, negative: bool) -> Option<Int> {
        self.pack_exactly(Unpacked { negative, magnitude: Magnitude::Infinite })
    }

    /// The positive quiet NaN, if the format has a NaN.
    pub fn nan(self) -> Option<Int> {
        self.pack(Unpacked::NAN, Rounding::NearestEven)
    }

    /// The greatest finite value.
    pub fn largest(self) -> Int {
        self.layout().assemble(false, self.layout().largest())
    }

    /// Whether `bits` is a NaN.
    #[inline]
    pub fn is_nan(self, bits: &Int) -> bool {
        matches!(self.unpack(bits).magnitude, Magnitude::Nan { .. })
    }

    /// Whether `bits` is an infinity.
    #[inline]
    pub fn is_infinite(self, bits: &Int) -> bool {
        matches!(self.unpack(bits).magnitude, Magnitude::Infinite)
    }

    /// Whether `bits` is neither an infinity nor a NaN.
    #[inline]
    pub fn is_finite(self, bits: &Int) -> bool {
        matches!(self.unpack(bits).magnitude, Magnitude::Finite { .. })
    }

    /// Whether `bits` is a zero of either sign.
    #[inline]
    pub fn is_zero(self, bits: &Int) -> bool {
        matches!(self.unpack(bits).magnitude, Magnitude::Finite { significand: 0, .. })
    }

    /// Whether `bits` has a negative sign, as zeros and NaNs may too.
    #[inline]
    pub fn is_negative(self, bits: &Int) -> bool {
        self.unpack(bits).negative
    }

    /// Whether `bits` lies strictly between zero and the least normal magnitude.
    pub fn is_denormal(self, bits: &Int) -> bool {
        let Magnitude::Finite { significand, .. } = self.unpack(bits).magnitude else {
            return false;
        };
        significand != 0 && significand >> (self.precision() - 1) == 0
    }

    /// Orders two values. The zeros are equal, and a NaN has no order.
    #[inline]
    pub fn compare(self, a: &Int, b: &Int) -> Option<Ordering> {
        if self.width() <= 64 {
            self.to_f64(a).partial_cmp(&self.to_f64(b))
        } else {
            self.to_quad(a).partial_cmp(&self.to_quad(b))
        }
    }

    /// Flips the sign and keeps every other bit. A zero or NaN with no opposite stays as it is.
    /// Gives `None` if the format has no sign.
    #[inline]
    pub fn negate(self, bits: &Int) -> Option<Int> {
        let flipped = bits.xor(&Int::signed_min(self.width()));
        match self.layout().specials {
            _ if !self.layout().has_sign() => self.is_nan(bits).then(|| bits.clone()),
            Specials::NanForNegativeZero if bits.is_zero() || flipped.is_zero() => {
                Some(bits.clone())
            }
            _ => Some(flipped),
        }
    }

    /// Rounds to the format `to`. A NaN keeps its sign and the top of its payload, and is quieted.
    ///
    /// Where there is no infinity, overflow gives NaN, or failing that the greatest magnitude.
    /// Gives `None` for an infinity or NaN if `to` has neither, and for a negative value if it has
    /// no sign.
    #[inline]
    pub fn convert(self, bits: &Int, to: Self, rounding: Rounding) -> Option<Int> {
        to.pack(self.unpack(bits), rounding)
    }

    /// The same value and sign in the format `to`, if it has them. A NaN is never the same.
    pub fn convert_exactly(self, bits: &Int, to: Self) -> Option<Int> {
        to.pack_exactly(self.unpack(bits))
    }

    /// The nearest `f64`, which is exact for every format of up to 64 bits.
    #[inline]
    pub fn to_f64(self, bits: &Int) -> f64 {
        let native = match self {
            Self::F32 => f32::from_bits(bits.low_u64() as u32).into(),
            Self::F64 => return f64::from_bits(bits.low_u64()),
            _ => f64::NAN,
        };
        // Hardware differs in what it makes of a NaN.
        if !native.is_nan() {
            return native;
        }
        let converted = self.convert(bits, Self::F64, Rounding::NearestEven);
        converted.map_or(f64::NAN, |bits| f64::from_bits(bits.low_u64()))
    }

    /// Rounds `value` to nearest even, as [`convert`](Self::convert) does.
    #[inline]
    pub fn from_f64(self, value: f64) -> Option<Int> {
        let bits = Int::from_u64(64, value.to_bits());
        match self {
            Self::F32 if !value.is_nan() => {
                Some(Int::from_u64(32, (value as f32).to_bits().into()))
            }
            Self::F64 if !value.is_nan() => Some(bits),
            _ => Self::F64.convert(&bits, self, Rounding::NearestEven),
        }
    }

    /// Rounds the signed or unsigned reading of `value`, as [`convert`](Self::convert) does.
    pub fn from_int(self, value: &Int, signed: bool, rounding: Rounding) -> Option<Int> {
        let negative = signed && value.is_negative();
        let magnitude = if negative { value.wrapping_neg() } else { value.clone() };
        let excess = magnitude.active_bits().saturating_sub(u128::BITS);
        let is_inexact = magnitude.trailing_zeros() < excess;
        let significand = magnitude.lshr(excess).low_u128() | u128::from(is_inexact);
        self.pack(Unpacked::finite(negative, significand, excess as i32), rounding)
    }

    /// Rounds to a signed or unsigned integer of `width` bits. Gives `None` if that cannot hold it.
    pub fn to_int(self, bits: &Int, width: u32, signed: bool, rounding: Rounding) -> Option<Int> {
        let (negative, significand, shift) = self.unpack(bits).to_integer(rounding)?;
        if significand == 0 {
            return Some(Int::zero(width));
        }
        if significand.ilog2() + shift >= width || (negative && !signed) {
            return None;
        }
        let magnitude = Int::from_u128(width, significand).shl(shift);
        let value = if negative { magnitude.wrapping_neg() } else { magnitude };
        (!signed || value.is_negative() == negative).then_some(value)
    }

    /// Rounds to a whole number of the same format and sign.
    pub(crate) fn round_to_whole(self, bits: &Int, rounding: Rounding) -> Option<Int> {
        let value = self.unpack(bits);
        let whole = value.to_integer(rounding).map_or(value, |(negative, significand, shift)| {
            Unpacked::finite(negative, significand, shift as i32)
        });
        self.pack(whole, Rounding::NearestEven)
    }

    /// The NaN that arithmetic passes on for the NaN `bits`.
    pub(crate) fn quiet(self, bits: &Int) -> Option<Int> {
        self.convert(bits, self, Rounding::NearestEven)
    }

    fn pack_exactly(self, value: Unpacked) -> Option<Int> {
        self.pack(value, Rounding::NearestEven).filter(|bits| self.unpack(bits).is_same(value))
    }
}
