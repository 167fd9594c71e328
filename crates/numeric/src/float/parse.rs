//! Reading decimal literals.

use num_bigint::BigUint;

use super::{Rounding, Unpacked};
use crate::{FloatFormat, Int};

/// No tie between two neighbouring floats has more significant digits than this.
const DECISIVE_DIGITS: usize = 11_600;

/// Ten to this power overflows every format, and its reciprocal underflows them all.
const EXTREME_POWER: i64 = 5_000;

impl FloatFormat {
    /// Reads the literal at the start of `text`: an optional `-`, digits, `.`, optional digits and
    /// an optional exponent. Gives its value, rounded once to nearest even, and its length.
    ///
    /// Gives `None` if there is no such literal, or if it is negative and the format has no sign.
    #[inline]
    pub fn parse(self, text: &[u8]) -> Option<(Int, usize)> {
        let unsigned = text.strip_prefix(b"-").unwrap_or(text);
        let whole_digits = unsigned.iter().position(|byte| !byte.is_ascii_digit())?;
        if whole_digits == 0 || unsigned[whole_digits] != b'.' {
            return None;
        }
        let (nearest, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
        if self.width() <= 64 && nearest.is_finite() {
            // Going through `f64` can mislead only by landing on a tie, which has one more
            // significant bit than the format, or fewer, and yet is not one of its values.
            let bits = self.from_f64(nearest)?;
            let is_short = nearest.to_bits().trailing_zeros() + self.precision() >= 52;
            if !is_short || self.to_f64(&bits) == nearest {
                return Some((bits, length));
            }
        }
        Some((self.pack(read_exactly(&text[..length])?, Rounding::NearestEven)?, length))
    }
}

/// The value of a well-formed literal, precise enough to be rounded to any format.
#[cold]
fn read_exactly(literal: &[u8]) -> Option<Unpacked> {
    let negative = literal.starts_with(b"-");
    let (mut digits, mut power) = significant_digits(literal);
    if digits.is_empty() {
        return Some(Unpacked::finite(negative, 0, 0));
    }
    if digits.len() > DECISIVE_DIGITS {
        let is_inexact = digits.drain(DECISIVE_DIGITS..).any(|digit| digit != 0);
        digits.push(is_inexact.into());
    }
    power = power.clamp(-EXTREME_POWER, EXTREME_POWER) - digits.len() as i64;

    let ten_to = |power: i64| BigUint::from(10u8).pow(power.max(0) as u32);
    let numerator = BigUint::from_radix_be(&digits, 10)? * ten_to(power);
    let denominator = ten_to(-power);
    let exponent = numerator.bits() as i32 - denominator.bits() as i32 - 126;
    let numerator = numerator << (-exponent).max(0);
    let denominator = denominator << exponent.max(0);
    let quotient = &numerator / &denominator;
    let is_inexact = &quotient * denominator != numerator;
    let significand = u128::try_from(quotient).ok()? | u128::from(is_inexact);
    Some(Unpacked::finite(negative, significand, exponent))
}

/// The digits from the first nonzero one, and the power of ten that scales `0.digits`.
fn significant_digits(literal: &[u8]) -> (Vec<u8>, i64) {
    fn digits_of(text: &[u8]) -> impl Iterator<Item = u8> {
        text.iter().filter(|byte| byte.is_ascii_digit()).map(|digit| digit - b'0')
    }
    let mut parts = literal.split(|byte| b".eE".contains(byte));
    let [whole, fraction, exponent] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    let digits: Vec<u8> =
        digits_of(whole).chain(digits_of(fraction)).skip_while(|&digit| digit == 0).collect();
    let power = digits_of(exponent)
        .fold(0i64, |power, digit| power.saturating_mul(10).saturating_add(digit.into()));
    let power = if exponent.starts_with(b"-") { -power } else { power };
    let power = power.saturating_add(digits.len() as i64 - fraction.len() as i64);
    (digits, power)
}
