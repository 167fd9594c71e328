//! Taking floats apart, and rounding exact values back into bits.

use std::cmp::Ordering;

use super::Rounding;
use crate::{FloatFormat, Int};

/// Which bit patterns are not ordinary numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Specials {
    /// The top exponent holds the infinities and NaNs.
    Ieee,
    /// There is no infinity, and the top code is NaN.
    NanOnTop,
    /// There is no infinity, and the only NaN takes the place of negative zero.
    NanForNegativeZero,
    /// Every pattern is a number.
    None,
    /// There is no sign, zero or infinity: the bits are an exponent, and the top one is NaN.
    PowersOfTwo,
}

/// How a format spends its bits.
///
/// A *code* is the biased exponent followed by the fraction. Codes count the magnitudes in order,
/// so rounding up is adding one, whatever the exponent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) width: u32,
    pub(crate) precision: u32,
    pub(crate) exponent_bits: u32,
    pub(crate) bias: i32,
    pub(crate) specials: Specials,
}

/// A float's value, free of any format.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unpacked {
    pub(super) negative: bool,
    pub(super) magnitude: Magnitude,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Magnitude {
    /// `significand * 2^exponent`. To stand for an inexact value, a significand has at least two
    /// bits more than the format it is bound for, and its lowest bit set.
    Finite {
        significand: u128,
        exponent: i32,
    },
    Infinite,
    /// The payload is the fraction, moved to the top of the word.
    Nan {
        payload: u128,
    },
}

impl FloatFormat {
    #[inline(always)]
    pub(crate) const fn layout(self) -> Layout {
        let (exponent_bits, precision, bias, specials) = match self {
            Self::F4E2M1FN => (2, 2, 1, Specials::None),
            Self::F6E2M3FN => (2, 4, 1, Specials::None),
            Self::F6E3M2FN => (3, 3, 3, Specials::None),
            Self::F8E3M4 => (3, 5, 3, Specials::Ieee),
            Self::F8E4M3 => (4, 4, 7, Specials::Ieee),
            Self::F8E4M3FN => (4, 4, 7, Specials::NanOnTop),
            Self::F8E4M3FNUZ => (4, 4, 8, Specials::NanForNegativeZero),
            Self::F8E4M3B11FNUZ => (4, 4, 11, Specials::NanForNegativeZero),
            Self::F8E5M2 => (5, 3, 15, Specials::Ieee),
            Self::F8E5M2FNUZ => (5, 3, 16, Specials::NanForNegativeZero),
            Self::F8E5M3FNU => (5, 4, 15, Specials::NanOnTop),
            Self::F8E8M0FNU => (8, 1, 127, Specials::PowersOfTwo),
            Self::BF16 => (8, 8, 127, Specials::Ieee),
            Self::F16 => (5, 11, 15, Specials::Ieee),
            Self::TF32 => (8, 11, 127, Specials::Ieee),
            Self::F32 => (8, 24, 127, Specials::Ieee),
            Self::F64 => (11, 53, 1023, Specials::Ieee),
            Self::F80 => (15, 64, 16383, Specials::Ieee),
            Self::F128 => (15, 113, 16383, Specials::Ieee),
        };
        Layout { width: self.width(), precision, exponent_bits, bias, specials }
    }

    #[inline]
    pub(super) fn unpack(self, bits: &Int) -> Unpacked {
        let layout = self.layout();
        let fraction_bits = layout.precision - 1;
        let Some((negative, code)) = layout.disassemble(bits) else { return Unpacked::NAN };
        let fraction = code & ((1 << fraction_bits) - 1);
        let field = (code >> fraction_bits) as i32;
        let magnitude = if code <= layout.largest() {
            let is_normal = field >= layout.least_normal_field();
            Magnitude::Finite {
                significand: fraction | u128::from(is_normal) << fraction_bits,
                exponent: field.max(layout.least_normal_field())
                    - layout.bias
                    - fraction_bits as i32,
            }
        } else if layout.specials == Specials::Ieee && fraction == 0 {
            Magnitude::Infinite
        } else {
            Magnitude::Nan { payload: fraction.unbounded_shl(u128::BITS - fraction_bits) }
        };
        Unpacked { negative, magnitude }
    }

    /// Rounds `value` to this format. See [`FloatFormat::convert`] for the edge cases.
    pub(super) fn pack(self, value: Unpacked, rounding: Rounding) -> Option<Int> {
        let layout = self.layout();
        let negative = value.negative;
        let past_largest = layout.largest() + 1;
        let code = match value.magnitude {
            Magnitude::Finite { significand: 0, .. } => 0,
            Magnitude::Finite { .. } if negative && !layout.has_sign() => {
                return None;
            }
            Magnitude::Finite { significand, exponent } => {
                let code = layout.round(negative, significand, exponent, rounding);
                let may_overflow = layout.specials != Specials::None
                    && rounding.goes_away_from_zero(negative, Ordering::Greater, false);
                code.min(if may_overflow { past_largest } else { layout.largest() })
            }
            _ if layout.specials == Specials::None => return None,
            Magnitude::Nan { payload } if layout.specials == Specials::Ieee => {
                let quiet = 1 << (u128::BITS - 1);
                past_largest | (payload | quiet) >> (u128::BITS + 1 - layout.precision)
            }
            Magnitude::Infinite | Magnitude::Nan { .. } => past_largest,
        };
        Some(layout.assemble(negative, code))
    }
}

impl Layout {
    /// Whether a code leaves a bit for the sign.
    #[inline(always)]
    pub(crate) const fn has_sign(self) -> bool {
        self.exponent_bits + self.precision <= self.width
    }

    /// The code of the greatest finite magnitude. The next is infinity, or failing that NaN.
    #[inline(always)]
    pub(crate) const fn largest(self) -> u128 {
        let top = (1 << (self.exponent_bits + self.precision - 1)) - 1;
        match self.specials {
            Specials::Ieee => top - (1 << (self.precision - 1)),
            Specials::NanOnTop | Specials::PowersOfTwo => top - 1,
            Specials::NanForNegativeZero | Specials::None => top,
        }
    }

    #[inline(always)]
    fn least_normal_field(self) -> i32 {
        (self.specials != Specials::PowersOfTwo).into()
    }

    /// The code of a nonzero magnitude, as if the exponent had no upper bound.
    #[inline]
    fn round(self, negative: bool, significand: u128, exponent: i32, rounding: Rounding) -> u128 {
        let fraction_bits = self.precision - 1;
        let field = exponent + significand.ilog2() as i32 + self.bias;
        let field = field.max(self.least_normal_field());
        if field >> self.exponent_bits != 0 {
            return u128::MAX;
        }
        let unit = field - self.bias - fraction_bits as i32;
        let rounded = match u32::try_from(unit - exponent) {
            Ok(excess) => rounding.shift_right(negative, significand, excess),
            Err(_) => significand << (exponent - unit),
        };
        (((field as u128) << fraction_bits) + rounded).saturating_sub(1 << fraction_bits)
    }

    /// The sign and code in `bits`, or `None` for a NaN that has neither.
    #[inline(always)]
    fn disassemble(self, bits: &Int) -> Option<(bool, u128)> {
        let bits = bits.low_u128();
        let sign = 1 << (self.width - 1);
        match self.specials {
            _ if !self.has_sign() => Some((false, bits)),
            Specials::NanForNegativeZero if bits == sign => None,
            _ if self.width == X87_WIDTH => {
                let (field, significand) = ((bits & !sign) >> 64, bits as u64);
                let has_unit = significand >> 63 == 1;
                let code = field.max(has_unit.into()) << 63 | u128::from(significand << 1 >> 1);
                (has_unit || field == 0).then_some((bits & sign != 0, code))
            }
            _ => Some((bits & sign != 0, bits & !sign)),
        }
    }

    #[inline(always)]
    pub(super) fn assemble(self, negative: bool, code: u128) -> Int {
        let sign = u128::from(negative) << (self.width - 1);
        let bits = match self.specials {
            _ if !self.has_sign() => code,
            Specials::NanForNegativeZero if code == 0 => 0,
            _ if self.width == X87_WIDTH => {
                let field = code >> 63;
                sign | field << 64 | u128::from(field != 0) << 63 | code & ((1 << 63) - 1)
            }
            _ => sign | code,
        };
        Int::from_u128(self.width, bits)
    }
}

/// The width of the one format that stores the leading bit of its significand.
const X87_WIDTH: u32 = 80;

impl Rounding {
    /// Whether an inexact magnitude rounds up, given how its excess compares with one half.
    #[inline(always)]
    fn goes_away_from_zero(self, negative: bool, excess: Ordering, is_odd: bool) -> bool {
        match self {
            Self::NearestEven => excess.is_gt() | (excess.is_eq() & is_odd),
            Self::NearestAway => excess.is_ge(),
            Self::Downward => negative,
            Self::Upward => !negative,
            Self::TowardZero => false,
        }
    }

    /// `magnitude / 2^amount`, rounded.
    #[inline(always)]
    fn shift_right(self, negative: bool, magnitude: u128, amount: u32) -> u128 {
        let kept = magnitude.unbounded_shr(amount);
        let excess = magnitude - kept.unbounded_shl(amount);
        if excess == 0 {
            return kept;
        }
        let order = 1u128.checked_shl(amount - 1).map_or(Ordering::Less, |half| excess.cmp(&half));
        kept + u128::from(self.goes_away_from_zero(negative, order, kept & 1 == 1))
    }
}

impl Unpacked {
    pub(super) const NAN: Self = Self { negative: false, magnitude: Magnitude::Nan { payload: 0 } };

    pub(super) fn finite(negative: bool, significand: u128, exponent: i32) -> Self {
        Self { negative, magnitude: Magnitude::Finite { significand, exponent } }
    }

    /// A finite magnitude as an odd significand and its exponent, or two zeros.
    pub(super) fn reduced(self) -> Option<(u128, i32)> {
        let Magnitude::Finite { significand, exponent } = self.magnitude else { return None };
        let zeros = significand.trailing_zeros();
        Some(significand.checked_shr(zeros).map_or((0, 0), |odd| (odd, exponent + zeros as i32)))
    }

    /// Whether both are one number with one sign.
    pub(super) fn is_same(self, other: Self) -> bool {
        let is_nan = |value: Self| matches!(value.magnitude, Magnitude::Nan { .. });
        self.negative == other.negative
            && self.reduced() == other.reduced()
            && !is_nan(self)
            && !is_nan(other)
    }

    /// A finite value rounded to a whole number: its sign, and a significand to shift left.
    pub(super) fn to_integer(self, rounding: Rounding) -> Option<(bool, u128, u32)> {
        let Magnitude::Finite { significand, exponent } = self.magnitude else { return None };
        let whole =
            rounding.shift_right(self.negative, significand, exponent.min(0).unsigned_abs());
        Some((self.negative, whole, exponent.max(0).unsigned_abs()))
    }
}
