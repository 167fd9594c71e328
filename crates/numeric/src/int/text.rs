//! Reading and writing the digits of an [`Int`].

use std::fmt;

use num_bigint::BigUint;

use super::{Int, Repr, as_signed, low_mask};

impl Int {
    /// Reads a magnitude in base 10 or 16. Gives `None` if there are no digits, if a byte is not
    /// a digit, or if the magnitude needs more than `width` bits.
    #[inline]
    pub fn parse(digits: &[u8], radix: u32, width: u32) -> Option<Self> {
        match digits.len() {
            0 => None,
            1..=16 => {
                let value = digits.iter().try_fold(0, |value: u64, &digit| {
                    Some(value * u64::from(radix) + u64::from(char::from(digit).to_digit(radix)?))
                })?;
                (value <= low_mask(width)).then(|| Self::from_u64(width, value))
            }
            _ => Self::parse_long(digits, radix, width),
        }
    }

    fn parse_long(digits: &[u8], radix: u32, width: u32) -> Option<Self> {
        if !digits.iter().all(|&digit| char::from(digit).is_digit(radix)) {
            return None;
        }
        if let Ok(value) = u64::from_str_radix(str::from_utf8(digits).ok()?, radix) {
            return (value <= low_mask(width)).then(|| Self::from_u64(width, value));
        }
        // Every digit after the first adds over three bits, which bounds the work by the width.
        let digits = &digits[digits.iter().position(|&digit| digit != b'0')?..];
        if digits.len() - 1 > width as usize / 3 {
            return None;
        }
        let value = parse_by_halves(digits, radix)?;
        (value.bits() <= width.into()).then(|| Self::from_unsigned(width, value))
    }

    /// Appends the signed or the unsigned reading in decimal.
    #[inline]
    pub fn write_decimal(&self, signed: bool, out: &mut Vec<u8>) {
        let mut buffer = itoa::Buffer::new();
        match self.0 {
            Repr::Word { width, bits } if signed => {
                out.extend_from_slice(buffer.format(as_signed(bits, width)).as_bytes());
            }
            Repr::Word { bits, .. } => out.extend_from_slice(buffer.format(bits).as_bytes()),
            Repr::Wide { .. } if signed => out.extend(self.signed().to_string().bytes()),
            Repr::Wide { ref bits, .. } => out.extend(bits.to_string().bytes()),
        }
    }
}

/// Splits long runs of digits, since reading them one after another takes quadratic time.
fn parse_by_halves(digits: &[u8], radix: u32) -> Option<BigUint> {
    if digits.len() <= 4096 || radix.is_power_of_two() {
        return BigUint::parse_bytes(digits, radix);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    let scale = BigUint::from(radix).pow(low.len() as u32);
    Some(parse_by_halves(high, radix)? * scale + parse_by_halves(low, radix)?)
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}:i{}", *self.unsigned(), self.width())
    }
}
