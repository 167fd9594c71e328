//! Float formats held in a wider machine float, and the branch-free conversions both ways.

use std::hint::cold_path;

use bytemuck::{Pod, cast};
use num_traits::{AsPrimitive, One, PrimInt, WrappingAdd, WrappingShl, WrappingSub, Zero};

use super::{Real, Stage, Word};
use crate::float::{Layout, Specials};
use crate::{FloatFormat, Rounding};

/// A format of up to 32 bits as seen from `R`, which must hold all its values.
///
/// Magnitudes are counted in the codes of [`Layout`]. A format without a zero is given one, below
/// its least value, so that the same steps serve it.
#[derive(Clone, Copy)]
pub(crate) struct Narrow<R: Real> {
    /// The sign bit of a lane, or 0 if it has none.
    sign: R::Bits,
    /// What a code exceeds its lane's magnitude by: 1 if the format has no zero.
    offset: R::Bits,
    /// The code of the greatest finite magnitude.
    largest: R::Bits,
    /// The fraction bits in which a NaN has a payload, or 0 if it has none.
    payload: R::Bits,
    specials: Specials,
    /// How many more fraction bits `R` has.
    shift: u32,
    /// The exponent field, in `R`, of the least normal magnitude.
    least_field: R::Bits,
    /// For each sign, the binary fraction of the last place to add before cutting the rest off.
    increments: [R::Bits; 2],
    /// 1 if ties go to the even neighbour.
    to_even: R::Bits,
    /// For each sign, the code that finite values do not round beyond.
    limits: [R::Bits; 2],
}

impl<R: Real> Narrow<R> {
    pub(crate) fn new(format: FloatFormat, rounding: Rounding) -> Self {
        let Layout { width, precision, bias, specials, .. } = format.layout();
        let bits_if = |flag: bool, bits: u64| R::Bits::wrap(if flag { bits } else { 0 });
        let is_powers = specials == Specials::PowersOfTwo;
        let largest = format.layout().largest() as u64 + u64::from(is_powers);
        let half = 1 << (R::Bits::BITS - 1);
        let increments = match rounding {
            // A significand of one bit is always odd.
            Rounding::NearestEven if !is_powers => [half - 1; 2],
            Rounding::NearestEven | Rounding::NearestAway => [half; 2],
            Rounding::Downward => [0, u64::MAX],
            Rounding::Upward => [u64::MAX, 0],
            Rounding::TowardZero => [0; 2],
        };
        let limit = |increment| largest + u64::from(increment != 0 && specials != Specials::None);
        Self {
            sign: bits_if(format.layout().has_sign(), 1 << (width - 1)),
            offset: bits_if(is_powers, 1),
            largest: R::Bits::wrap(largest),
            payload: bits_if(specials == Specials::Ieee, (1 << (precision - 1)) - 1),
            specials,
            shift: R::FRACTION + 1 - precision,
            least_field: R::Bits::wrap((R::BIAS + 1 - bias - i32::from(is_powers)) as u64),
            increments: increments.map(R::Bits::wrap),
            to_even: bits_if(increments[0] == half - 1, 1),
            limits: increments.map(limit).map(R::Bits::wrap),
        }
    }

    /// The loop from lanes of type `L`.
    pub(super) fn decoder<L: Pod + Into<u64>>(self) -> Stage<'static> {
        Stage::new(
            #[inline(always)]
            move |[lane]: [L; 1]| (self.decode(R::Bits::wrap(lane.into())), false),
        )
    }

    /// The loop to lanes of type `L`. It defers what the format [lacks](Self::lacks).
    pub(super) fn encoder<L: Pod>(self) -> Stage<'static>
    where
        R::Bits: AsPrimitive<L>,
    {
        Stage::new(
            #[inline(always)]
            move |[value]: [R; 1]| (AsPrimitive::<L>::as_(self.encode(value)), self.lacks(value)),
        )
    }

    /// Whether nothing in the format can stand for `value`.
    #[inline(always)]
    fn lacks(self, value: R) -> bool {
        ((self.specials == Specials::None) & !value.is_finite())
            | (self.sign.is_zero() & (value < R::zero()))
    }

    /// A finite value, or a sum or product of the format's own values, rounded to the format.
    #[inline(always)]
    pub(crate) fn round(self, value: R) -> R {
        let bits: R::Bits = cast(value);
        let magnitude = value.abs();
        if (magnitude >= self.least_normal()) & (magnitude <= self.normal(self.largest)) {
            return cast(self.cut(bits, self.shift, value).wrapping_shl(self.shift));
        }
        cold_path();
        self.decode(self.encode(value))
    }

    /// The value in a lane. A NaN keeps its sign and payload.
    #[inline(always)]
    fn decode(self, lane: R::Bits) -> R {
        let code = (lane & !self.sign) + self.offset;
        let unit = R::Bits::one().wrapping_shl(R::FRACTION - self.shift);
        let denormal = self.normal(code + unit) - self.least_normal();
        let finite = if code < unit { denormal } else { self.normal(code) };
        let is_lone_nan = (self.specials == Specials::NanForNegativeZero) & (lane == self.sign);
        let top: R::Bits = cast(if self.payload.is_zero() { R::QUIET_NAN } else { R::infinity() });
        let special = cast(top | code.wrapping_shl(self.shift));
        let magnitude = if (code > self.largest) | is_lone_nan { special } else { finite };
        let is_negative = !(lane & self.sign).is_zero() & !is_lone_nan;
        if is_negative { -magnitude } else { magnitude }
    }

    /// The lane for `value`, rounded. A NaN keeps its sign and the top of its payload, quieted.
    #[inline(always)]
    fn encode(self, value: R) -> R::Bits {
        let (zero, one) = (R::Bits::zero(), R::Bits::one());
        let bits: R::Bits = cast(value.abs());
        // A denormal is left with its leading bit in place of an exponent, and loses more bits.
        let field = bits.unsigned_shr(R::FRACTION).max(one).min(self.least_field);
        let lost: u32 = (self.least_field - field).as_();
        let dropped = (self.shift + lost).min(R::FRACTION + 2);
        let rounded = self.cut(bits - (field - one).wrapping_shl(R::FRACTION), dropped, value);
        let limit = if value.is_sign_negative() { self.limits[1] } else { self.limits[0] };
        let payload = cast::<R, R::Bits>(value.quieted()).unsigned_shr(self.shift) & self.payload;
        let special = (self.largest + one) | if value.is_nan() { payload } else { zero };
        let code = if value.is_finite() { rounded.min(limit) } else { special };
        let has_sign = (self.specials != Specials::NanForNegativeZero) | (code != zero);
        let sign = if value.is_sign_negative() & has_sign { self.sign } else { zero };
        code.wrapping_sub(&self.offset).max(zero) | sign
    }

    /// `bits` without the last `dropped`, rounded as suits the sign of `value`.
    #[inline(always)]
    fn cut(self, bits: R::Bits, dropped: u32, value: R) -> R::Bits {
        let fraction =
            if value.is_sign_negative() { self.increments[1] } else { self.increments[0] };
        let increment = fraction.unsigned_shr((R::Bits::BITS - dropped) % R::Bits::BITS);
        let dropped = dropped % R::Bits::BITS;
        let tie_break = bits.unsigned_shr(dropped) & self.to_even;
        bits.wrapping_add(&(increment + tie_break)).unsigned_shr(dropped)
    }

    /// The magnitude that `code` has if it is normal.
    #[inline(always)]
    fn normal(self, code: R::Bits) -> R {
        let rebias = (self.least_field - R::Bits::one()).wrapping_shl(R::FRACTION);
        cast(code.wrapping_shl(self.shift).wrapping_add(&rebias))
    }

    #[inline(always)]
    fn least_normal(self) -> R {
        cast(self.least_field.wrapping_shl(R::FRACTION))
    }
}
