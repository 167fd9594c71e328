//! Integers of any width.

mod arithmetic;
mod text;

use std::borrow::Cow;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint, Sign};

/// An integer of a fixed width, from 0 bits up, with no sign of its own.
///
/// It is also how one element of any kind is passed around: a float is its bit pattern. Up to 64
/// bits it allocates nothing. Operations on two integers expect them to have the same width.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

/// The width alone picks the case, and bits above the width are zero, so equal values are stored
/// alike.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Word { width: u32, bits: u64 },
    Wide { width: u32, bits: Arc<BigUint> },
}

const _: () = assert!(size_of::<Int>() == 16);

/// A word whose low `width` bits are set.
#[inline(always)]
pub(crate) const fn low_mask(width: u32) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

/// Reads the low `width` bits of a word as a signed number.
#[inline(always)]
const fn as_signed(bits: u64, width: u32) -> i64 {
    if width == 0 { 0 } else { ((bits << (64 - width)) as i64) >> (64 - width) }
}

impl Int {
    /// Zero.
    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::from_u64(width, 0)
    }

    /// One, or zero if the width is zero.
    #[inline]
    pub fn one(width: u32) -> Self {
        Self::from_u64(width, 1)
    }

    /// The value with every bit set: -1, and the unsigned maximum.
    #[inline]
    pub fn all_ones(width: u32) -> Self {
        Self::from_i64(width, -1)
    }

    /// The least signed value.
    pub fn signed_min(width: u32) -> Self {
        Self::one(width).shl(width.saturating_sub(1))
    }

    /// The greatest signed value.
    pub fn signed_max(width: u32) -> Self {
        Self::all_ones(width).lshr(1)
    }

    /// An `i1`.
    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::from_u64(1, value.into())
    }

    /// `value`, truncated or zero-extended to `width`.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Self {
        if width <= 64 {
            Self(Repr::Word { width, bits: value & low_mask(width) })
        } else {
            Self::from_unsigned(width, value.into())
        }
    }

    /// `value`, truncated or sign-extended to `width`.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        if width <= 64 {
            Self::from_u64(width, value as u64)
        } else {
            Self::from_signed(width, value.into())
        }
    }

    /// `value`, truncated or zero-extended to `width`.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 {
            Self::from_u64(width, value as u64)
        } else {
            Self::from_unsigned(width, value.into())
        }
    }

    /// Reads little-endian bytes. Missing bits are zero, and those above the width are ignored.
    #[inline]
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        let bytes = &bytes[..bytes.len().min(width.div_ceil(8) as usize)];
        if width <= 64 {
            let word = match *bytes {
                [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
                _ => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
            };
            Self::from_u64(width, word)
        } else {
            Self::from_unsigned(width, BigUint::from_bytes_le(bytes))
        }
    }

    /// Appends the value as `ceil(width / 8)` little-endian bytes.
    #[inline]
    pub fn write_le_bytes(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.width().div_ceil(8) as usize;
        match &self.0 {
            Repr::Word { bits, .. } => out.extend_from_slice(&bits.to_le_bytes()),
            Repr::Wide { bits, .. } => out.extend_from_slice(&bits.to_bytes_le()),
        }
        out.resize(end, 0);
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        let (Repr::Word { width, .. } | Repr::Wide { width, .. }) = self.0;
        width
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    /// Whether the lowest bit alone is set.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.width()
    }

    /// Whether the top bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.width().checked_sub(1).is_some_and(|top| self.bit(top))
    }

    /// Whether this is the least signed value.
    pub fn is_signed_min(&self) -> bool {
        self.trailing_zeros() + 1 >= self.width() && (self.width() == 0 || self.is_negative())
    }

    /// Whether this is the greatest signed value.
    pub fn is_signed_max(&self) -> bool {
        !self.is_negative() && self.count_ones() + 1 >= self.width()
    }

    /// Whether the bit at `index` is set, counting from the lowest.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        match &self.0 {
            Repr::Word { bits, .. } => bits.unbounded_shr(index) & 1 == 1,
            Repr::Wide { bits, .. } => bits.bit(index.into()),
        }
    }

    /// The number of set bits.
    #[inline]
    pub fn count_ones(&self) -> u32 {
        match &self.0 {
            Repr::Word { bits, .. } => bits.count_ones(),
            Repr::Wide { bits, .. } => bits.count_ones() as u32,
        }
    }

    /// The number of clear bits below the lowest set one; the width, for zero.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.0 {
            Repr::Word { width, bits } => bits.trailing_zeros().min(*width),
            Repr::Wide { width, bits } => bits.trailing_zeros().map_or(*width, |n| n as u32),
        }
    }

    /// The fewest bits that hold the value, read as unsigned.
    #[inline]
    pub fn active_bits(&self) -> u32 {
        match &self.0 {
            Repr::Word { bits, .. } => u64::BITS - bits.leading_zeros(),
            Repr::Wide { bits, .. } => bits.bits() as u32,
        }
    }

    /// The fewest bits that hold the value, read as signed. Zero needs none.
    pub fn significant_bits(&self) -> u32 {
        if self.is_negative() {
            self.not().active_bits() + 1
        } else {
            self.active_bits() + u32::from(!self.is_zero())
        }
    }

    /// The value read as unsigned, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.0 {
            Repr::Word { bits, .. } => Some(*bits),
            Repr::Wide { bits, .. } => u64::try_from(&**bits).ok(),
        }
    }

    /// The value read as signed, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Word { width, bits } => Some(as_signed(bits, width)),
            Repr::Wide { .. } => i64::try_from(self.signed()).ok(),
        }
    }

    /// The lowest 64 bits.
    #[inline]
    pub fn low_u64(&self) -> u64 {
        match &self.0 {
            Repr::Word { bits, .. } => *bits,
            Repr::Wide { bits, .. } => bits.iter_u64_digits().next().unwrap_or(0),
        }
    }

    /// The lowest 128 bits.
    #[inline]
    pub fn low_u128(&self) -> u128 {
        let high = match &self.0 {
            Repr::Word { .. } => 0,
            Repr::Wide { bits, .. } => bits.iter_u64_digits().nth(1).unwrap_or(0),
        };
        u128::from(high) << 64 | u128::from(self.low_u64())
    }

    /// The value at another width: truncated, or filled with zeros.
    #[inline]
    pub fn zero_extend(&self, width: u32) -> Self {
        if width <= 64 {
            Self::from_u64(width, self.low_u64())
        } else {
            Self::from_unsigned(width, self.unsigned().into_owned())
        }
    }

    /// The value at another width: truncated, or filled with copies of the top bit.
    #[inline]
    pub fn sign_extend(&self, width: u32) -> Self {
        match self.0 {
            Repr::Word { width: from, bits } => Self::from_i64(width, as_signed(bits, from)),
            Repr::Wide { .. } => Self::from_signed(width, self.signed()),
        }
    }

    /// [`sign_extend`](Self::sign_extend) or [`zero_extend`](Self::zero_extend).
    #[inline]
    pub fn extend(&self, width: u32, signed: bool) -> Self {
        if signed { self.sign_extend(width) } else { self.zero_extend(width) }
    }

    /// `value` modulo 2 to the `width`.
    pub(crate) fn from_unsigned(width: u32, mut value: BigUint) -> Self {
        if width <= 64 {
            return Self::from_u64(width, value.iter_u64_digits().next().unwrap_or(0));
        }
        if value.bits() > width.into() {
            value &= (BigUint::from(1u8) << width) - 1u8;
        }
        Self(Repr::Wide { width, bits: Arc::new(value) })
    }

    /// `value` modulo 2 to the `width`.
    pub(crate) fn from_signed(width: u32, value: BigInt) -> Self {
        let (sign, magnitude) = value.into_parts();
        let magnitude = Self::from_unsigned(width, magnitude);
        if sign == Sign::Minus { magnitude.wrapping_neg() } else { magnitude }
    }

    pub(crate) fn unsigned(&self) -> Cow<'_, BigUint> {
        match &self.0 {
            Repr::Word { bits, .. } => Cow::Owned((*bits).into()),
            Repr::Wide { bits, .. } => Cow::Borrowed(bits),
        }
    }

    pub(crate) fn signed(&self) -> BigInt {
        let sign = if self.is_negative() { Sign::Minus } else { Sign::Plus };
        BigInt::from_biguint(sign, self.wrapping_abs().unsigned().into_owned())
    }
}
