//! Spelling floats as `mlir-opt` does.

use std::iter::repeat_n;

use num_bigint::BigUint;
use num_traits::PrimInt;

use crate::{FloatFormat, Int};

/// The significant digits of the spelling that is tried first.
const SHORT_DIGITS: u32 = 6;

/// The most zeros that may stand between the digits and the point in a plain spelling.
const MAX_PADDING: i32 = 3;

impl FloatFormat {
    /// Appends the literal for `bits`, and tells whether it is in hex.
    ///
    /// The spelling is the first of `1.000000e+00`, `0.333333343` and `0x7FC00000` that reads back
    /// as the same bits, whether it is rounded once or through `f64`.
    pub fn write(self, bits: &Int, out: &mut Vec<u8>) -> bool {
        let start = out.len();
        if self.write_decimal(bits, out) && self.survives_f64(&out[start..], bits) {
            return false;
        }
        out.truncate(start);
        out.extend_from_slice(format!("{:#X}", bits.low_u128()).as_bytes());
        true
    }

    /// Appends a decimal spelling, and tells whether it is a float literal for `bits`.
    fn write_decimal(self, bits: &Int, out: &mut Vec<u8>) -> bool {
        let value = self.unpack(bits);
        let Some((significand, exponent)) = value.reduced() else { return false };
        let start = out.len();
        if value.negative {
            out.push(b'-');
        }
        let digits_start = out.len();
        let enough_digits = 2 + digits_in(self.precision().into());
        let long = Decimal::new(significand, exponent, enough_digits);
        if long.may_be_short(self.precision()) || self.is_denormal(bits) {
            Decimal::new(significand, exponent, SHORT_DIGITS).write_short(out);
            if self.parse(&out[start..]).is_some_and(|(read, _)| read == *bits) {
                return true;
            }
            out.truncate(digits_start);
        }
        long.write_long(enough_digits, out)
    }

    fn survives_f64(self, literal: &[u8], bits: &Int) -> bool {
        let read = || self.from_f64(fast_float2::parse(literal).ok()?);
        self.width() <= 64 || read().as_ref() == Some(bits)
    }
}

/// The powers of `base`, as far as they fit.
const fn powers<const N: usize>(base: u128) -> [u128; N] {
    let (mut powers, mut exponent) = ([1; N], 1);
    while exponent < N {
        powers[exponent] = powers[exponent - 1] * base;
        exponent += 1;
    }
    powers
}

static FIVES: [u128; 56] = powers(5);
static TENS: [u128; 39] = powers(10);

/// The decimal digits that `bits` binary ones are sure to fill, by LLVM's estimate.
fn digits_in(bits: u64) -> u32 {
    (bits * 59 / 196) as u32
}

fn digits_of(number: u128) -> u32 {
    u64::try_from(number).map_or_else(|_| number.ilog10(), u64::ilog10) + 1
}

/// `number / unit` to the nearest, without its trailing zeros, and how many those were.
fn rounded<T: PrimInt + From<u8> + Into<u128>>(number: T, unit: T) -> (u128, u32) {
    let (mut rest, mut zeros, ten) = ((number + (unit >> 1)) / unit, 0, <T as From<u8>>::from(10));
    while (rest % ten).is_zero() {
        (rest, zeros) = (rest / ten, zeros + 1);
    }
    (rest.into(), zeros)
}

/// `digits * 10^power`, with no trailing zero in the digits.
struct Decimal {
    digits: u128,
    power: i32,
}

impl Decimal {
    /// `significand * 2^exponent` to at most `length` digits.
    ///
    /// This is not always the nearest such number, because LLVM's is not: it cuts the exact digits
    /// down by an estimate, and rounds only if that left too many.
    fn new(significand: u128, exponent: i32, length: u32) -> Self {
        if significand == 0 {
            return Self { digits: 0, power: 0 };
        }
        let surplus =
            |bits: u64| digits_in(bits.saturating_sub((length * 196).div_ceil(59).into()));
        // A power of one half is the same power of five, with the point moved.
        let (base, count) = (if exponent < 0 { 5u128 } else { 2 }, exponent.unsigned_abs());
        let scale = if exponent < 0 {
            FIVES.get(count as usize).copied()
        } else {
            1u128.checked_shl(count)
        };
        let exact = scale.and_then(|scale| scale.checked_mul(significand));
        let (digits, cut) = if let Some(exact) = exact {
            let cut = surplus(u64::from(exact.ilog2()) + 1);
            // Tens are taken out as fives and twos where they can be, since dividing is slow.
            match count.checked_sub(cut).filter(|_| exponent < 0) {
                Some(fives) => ((significand * FIVES[fives as usize]) >> cut, cut),
                None => (exact / TENS[cut as usize], cut),
            }
        } else {
            let exact = BigUint::from(base).pow(count) * significand;
            let cut = surplus(exact.bits());
            (Int::from_unsigned(128, exact / BigUint::from(10u8).pow(cut)).low_u128(), cut)
        };
        let (power, count) = (exponent.min(0) + cut as i32, digits_of(digits));
        let extra = count.saturating_sub(length);
        let (digits, dropped) = match u64::try_from(digits) {
            Ok(narrow @ ..0x8000_0000_0000_0000) => rounded(narrow, TENS[extra as usize] as u64),
            _ => rounded(digits, TENS[extra as usize]),
        };
        Self { digits, power: power + (extra + dropped) as i32 }
    }

    /// Whether a number of [`SHORT_DIGITS`] lies within the last of `precision` bits of this one,
    /// which must have all the digits that they need. If not, the short spelling need not be tried.
    fn may_be_short(&self, precision: u32) -> bool {
        let Ok(digits) = u64::try_from(self.digits) else { return true };
        let beyond = digits.checked_ilog10().unwrap_or(0).saturating_sub(SHORT_DIGITS - 1);
        let unit = TENS[beyond as usize] as u64;
        let distance = (digits % unit).min(unit - digits % unit);
        distance <= digits.unbounded_shr(precision) + 2
    }

    /// Writes the form `1.500000e+00`.
    fn write_short(&self, out: &mut Vec<u8>) {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(self.digits).as_bytes();
        let power = self.power + digits.len() as i32 - 1;
        write_pointed(digits, 1, out);
        out.extend(repeat_n(b'0', SHORT_DIGITS as usize + 1 - digits.len()));
        write_power(b'e', power, 2, out);
    }

    /// Writes the form `1.5`, `0.0015` or `1.5E-4`. Declines a number that would have no point.
    fn write_long(&self, max_length: u32, out: &mut Vec<u8>) -> bool {
        let mut buffer = itoa::Buffer::new();
        let digits = match u64::try_from(self.digits) {
            Ok(narrow) => buffer.format(narrow).as_bytes(),
            Err(_) => buffer.format(self.digits).as_bytes(),
        };
        let whole_digits = self.power + digits.len() as i32;
        if (0..=MAX_PADDING).contains(&self.power) && whole_digits <= max_length as i32 {
            return false;
        }
        if self.power >= 0 || whole_digits <= -MAX_PADDING {
            write_pointed(digits, 1, out);
            out.extend((digits.len() == 1).then_some(b'0'));
            write_power(b'E', whole_digits - 1, 1, out);
        } else if whole_digits > 0 {
            write_pointed(digits, whole_digits as usize, out);
        } else {
            out.extend_from_slice(b"0.");
            out.extend(repeat_n(b'0', -whole_digits as usize));
            out.extend_from_slice(digits);
        }
        true
    }
}

fn write_pointed(digits: &[u8], whole_digits: usize, out: &mut Vec<u8>) {
    let (whole, fraction) = digits.split_at(whole_digits);
    out.extend_from_slice(whole);
    out.push(b'.');
    out.extend_from_slice(fraction);
}

fn write_power(letter: u8, power: i32, min_length: usize, out: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(power.unsigned_abs()).as_bytes();
    out.extend([letter, if power < 0 { b'-' } else { b'+' }]);
    out.extend(repeat_n(b'0', min_length.saturating_sub(digits.len())));
    out.extend_from_slice(digits);
}
