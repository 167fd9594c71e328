//! The bit patterns of MLIR's float formats, and rounding into them.

use foldir_ir::numeric::FloatFormat;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::real::{Real, Rounding};

/// Which patterns do not stand for numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reserved {
    /// The highest exponent, for infinities and NaNs.
    TopExponent,
    /// The pattern of all ones, for NaN.
    AllOnes,
    /// Negative zero, for NaN.
    NegativeZero,
    Nothing,
}

/// The fields of a float format.
#[derive(Clone, Copy)]
pub(super) struct Format {
    name: FloatFormat,
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i64,
    reserved: Reserved,
}

impl Format {
    pub(super) fn of(name: FloatFormat) -> Self {
        use Reserved::{AllOnes, NegativeZero, Nothing, TopExponent};
        let (exponent_bits, fraction_bits, bias, reserved) = match name {
            FloatFormat::F4E2M1FN => (2, 1, 1, Nothing),
            FloatFormat::F6E2M3FN => (2, 3, 1, Nothing),
            FloatFormat::F6E3M2FN => (3, 2, 3, Nothing),
            FloatFormat::F8E3M4 => (3, 4, 3, TopExponent),
            FloatFormat::F8E4M3 => (4, 3, 7, TopExponent),
            FloatFormat::F8E4M3FN => (4, 3, 7, AllOnes),
            FloatFormat::F8E4M3FNUZ => (4, 3, 8, NegativeZero),
            FloatFormat::F8E4M3B11FNUZ => (4, 3, 11, NegativeZero),
            FloatFormat::F8E5M2 => (5, 2, 15, TopExponent),
            FloatFormat::F8E5M2FNUZ => (5, 2, 16, NegativeZero),
            FloatFormat::F8E5M3FNU => (5, 3, 15, AllOnes),
            FloatFormat::F8E8M0FNU => (8, 0, 127, AllOnes),
            FloatFormat::BF16 => (8, 7, 127, TopExponent),
            FloatFormat::F16 => (5, 10, 15, TopExponent),
            FloatFormat::TF32 => (8, 10, 127, TopExponent),
            FloatFormat::F32 => (8, 23, 127, TopExponent),
            FloatFormat::F64 => (11, 52, 1023, TopExponent),
            FloatFormat::F80 => (15, 63, 16383, TopExponent),
            FloatFormat::F128 => (15, 112, 16383, TopExponent),
        };
        Self { name, exponent_bits, fraction_bits, bias, reserved }
    }

    /// Whether the format has only positive powers of two: no sign, no zero and no denormals.
    fn is_scale(self) -> bool {
        self.name == FloatFormat::F8E8M0FNU
    }

    fn has_sign(self) -> bool {
        !matches!(self.name, FloatFormat::F8E5M3FNU | FloatFormat::F8E8M0FNU)
    }

    /// The bits below the exponent. `f80` stores the leading one that the others imply.
    fn significand_bits(self) -> u32 {
        self.fraction_bits + u32::from(self.name == FloatFormat::F80)
    }

    fn sign_bit(self) -> u128 {
        1 << (self.exponent_bits + self.significand_bits())
    }

    fn top_exponent(self) -> u128 {
        (1 << self.exponent_bits) - 1
    }

    /// The exponent of the least normal number.
    fn least_exponent(self) -> i64 {
        i64::from(!self.is_scale()) - self.bias
    }

    /// The exponent of the last place of a number of this size.
    pub(super) fn last_place(self, real: &Real) -> i64 {
        let leading = match real {
            Real::Finite { magnitude, exponent, .. } if !real.is_zero() => {
                exponent + magnitude.bits().cast_signed() - 1
            }
            _ => i64::MIN,
        };
        leading.max(self.least_exponent()) - i64::from(self.fraction_bits)
    }

    pub(super) fn is_denormal(self, bits: u128) -> bool {
        let size = bits & (self.sign_bit() - 1);
        !self.is_scale() && size != 0 && size >> self.fraction_bits == 0
    }

    /// `bits` with the other sign, if the format has signs. An unsigned zero or NaN stays.
    pub(super) fn negate(self, bits: u128) -> Option<u128> {
        let stays = self.reserved == Reserved::NegativeZero && bits & !self.sign_bit() == 0;
        self.has_sign().then(|| if stays { bits } else { bits ^ self.sign_bit() })
    }

    pub(super) fn decode(self, bits: u128) -> Real {
        let (negative, size) = (bits & self.sign_bit() != 0, bits & (self.sign_bit() - 1));
        let field = size >> self.significand_bits();
        let fraction = size & ((1 << self.fraction_bits) - 1);
        let leading = match self.name {
            FloatFormat::F80 => size >> self.fraction_bits & 1 == 1,
            _ => field != 0 || self.is_scale(),
        };
        match self.reserved {
            _ if field != 0 && !leading => Real::Nan,
            Reserved::TopExponent if field == self.top_exponent() && fraction != 0 => Real::Nan,
            Reserved::TopExponent if field == self.top_exponent() => Real::Infinite { negative },
            Reserved::AllOnes if size == self.sign_bit() - 1 => Real::Nan,
            Reserved::NegativeZero if negative && size == 0 => Real::Nan,
            _ => Real::Finite {
                negative,
                magnitude: BigUint::from(u128::from(leading) << self.fraction_bits | fraction),
                exponent: (field as i64 - self.bias).max(self.least_exponent())
                    - i64::from(self.fraction_bits),
            },
        }
    }

    /// The pattern of `real`, rounded once. There is none for a NaN or an infinity in a format of
    /// finite numbers, for less than zero in one without a sign, nor for zero in a format of scales.
    pub(super) fn encode(self, real: &Real, rounding: Rounding) -> Option<u128> {
        let negative = real.is_negative();
        let is_lacked = if real.is_zero() { self.is_scale() } else { negative && !self.has_sign() };
        if is_lacked {
            return None;
        }
        let unit = self.last_place(real);
        let Some(units) = real.in_units(unit, rounding) else {
            return if real.is_nan() { self.nan() } else { self.infinity(negative) };
        };
        // Numbers count up through the denormals and then through each binade in turn.
        let binade = unit + i64::from(self.fraction_bits) - self.least_exponent();
        let ordinal = (BigUint::try_from(binade).ok()? << self.fraction_bits) + units.magnitude();
        let ordinal = ordinal.to_u128().unwrap_or(u128::MAX).saturating_sub(self.is_scale().into());
        let rounds_inward = match rounding {
            Rounding::NearestEven | Rounding::NearestAway => false,
            Rounding::Downward => !negative,
            Rounding::Upward => negative,
            Rounding::TowardZero => true,
        };
        if ordinal > self.largest() && !rounds_inward && self.reserved != Reserved::Nothing {
            return self.infinity(negative);
        }
        let has_sign = ordinal != 0 || self.reserved != Reserved::NegativeZero;
        Some(self.pattern(negative && has_sign, ordinal.min(self.largest())))
    }

    /// The pattern of a sign and of the exponent and fraction fields side by side.
    fn pattern(self, negative: bool, ordinal: u128) -> u128 {
        let field = ordinal >> self.fraction_bits;
        let leading = u128::from(self.name == FloatFormat::F80 && field != 0);
        let fraction = ordinal & ((1 << self.fraction_bits) - 1);
        let sign = if negative && self.has_sign() { self.sign_bit() } else { 0 };
        sign | field << self.significand_bits() | leading << self.fraction_bits | fraction
    }

    /// The exponent and fraction fields of the largest finite number.
    fn largest(self) -> u128 {
        let all_ones = (1 << (self.exponent_bits + self.fraction_bits)) - 1;
        match self.reserved {
            Reserved::TopExponent => all_ones - (1 << self.fraction_bits),
            Reserved::AllOnes => all_ones - 1,
            Reserved::NegativeZero | Reserved::Nothing => all_ones,
        }
    }

    /// An infinity, for which NaN stands in where there is none.
    fn infinity(self, negative: bool) -> Option<u128> {
        match self.reserved {
            Reserved::TopExponent => Some(self.pattern(negative, self.largest() + 1)),
            _ => self.nan(),
        }
    }

    /// The positive quiet NaN.
    fn nan(self) -> Option<u128> {
        match self.reserved {
            Reserved::TopExponent => Some(self.infinity(false)? | 1 << (self.fraction_bits - 1)),
            Reserved::AllOnes => Some(self.sign_bit() - 1),
            Reserved::NegativeZero => Some(self.sign_bit()),
            Reserved::Nothing => None,
        }
    }
}

impl Real {
    pub(super) fn from_f64(value: f64) -> Self {
        Format::of(FloatFormat::F64).decode(value.to_bits().into())
    }

    pub(super) fn to_f64(&self) -> f64 {
        let bits = Format::of(FloatFormat::F64).encode(self, Rounding::NearestEven);
        bits.map_or(f64::NAN, |bits| f64::from_bits(bits as u64))
    }
}
