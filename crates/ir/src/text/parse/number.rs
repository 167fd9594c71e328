//! Integer and float literals.

use foldir_numeric::{FloatFormat, Int};

use super::{Parsed, Parser};
use crate::{Signedness, Type, TypeKind};

impl<'s> Parser<'s> {
    #[inline]
    fn is_at_hex(&self) -> bool {
        matches!(self.rest(), [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit())
    }

    /// Whether a number, perhaps negative, comes next.
    pub(crate) fn is_at_number(&self) -> bool {
        matches!(self.peek(), b'0'..=b'9' | b'-')
    }

    /// The digits of an integer literal without a sign, and their radix.
    #[inline]
    fn digits(&mut self) -> Parsed<(&'s [u8], u32)> {
        if self.is_at_hex() {
            let end = self.end_of(self.at + 2, |byte| byte.is_ascii_hexdigit());
            return Ok((&self.take_until(end)[2..], 16));
        }
        match self.end_of(self.at, |byte| byte.is_ascii_digit()) {
            end if end > self.at && self.byte_at(end) != b'.' => Ok((self.take_until(end), 10)),
            _ => Err(self.expected("an integer")),
        }
    }

    /// A plain decimal integer of a few digits, as nearly all are.
    #[inline]
    fn small_integer(&mut self) -> Option<u32> {
        let (mut value, mut len) = (0, 0);
        for &byte in self.rest().iter().take(9) {
            match byte {
                b'0'..=b'9' => (value, len) = (value * 10 + u32::from(byte - b'0'), len + 1),
                b'.' | b'x' => return None,
                _ => return (len > 0).then(|| self.advance(len)).map(|()| value),
            }
        }
        None
    }

    /// An integer that fits `T`.
    #[inline]
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let start = self.at;
        if let Some(small) = self.small_integer()
            && let Ok(value) = T::try_from(small.into())
        {
            return Ok(value);
        }
        self.at = start;
        let sign = if self.eat("-") { -1 } else { 1 };
        let (digits, radix) = self.digits()?;
        Int::parse(digits, radix, 64)
            .and_then(|magnitude| T::try_from(sign * i128::from(magnitude.to_u64()?)).ok())
            .ok_or_else(|| self.error_at(start, "this integer is out of range"))
    }

    /// Moves past a number whose type is not yet known, and says whether it is a float.
    #[inline]
    pub(super) fn skip_number(&mut self) -> Parsed<bool> {
        self.eat("-");
        let whole = self.end_of(self.at, |byte| byte.is_ascii_digit());
        if whole == self.at || self.byte_at(whole) != b'.' {
            return self.digits().map(|_| false);
        }
        let mut end = self.end_of(whole + 1, |byte| byte.is_ascii_digit());
        if matches!(self.byte_at(end), b'e' | b'E') {
            let digits = end + 1 + usize::from(matches!(self.byte_at(end + 1), b'+' | b'-'));
            if self.byte_at(digits).is_ascii_digit() {
                end = self.end_of(digits, |byte| byte.is_ascii_digit());
            }
        }
        self.take_until(end);
        Ok(true)
    }

    /// The bits of a literal of `ty`, an integer, index or float type.
    #[inline]
    pub fn scalar(&mut self, ty: Type) -> Parsed<Int> {
        match *ty.kind() {
            TypeKind::Float(format) => self.float(format),
            TypeKind::Int { width: 1, .. } if self.eat("true") => Ok(Int::from_bool(true)),
            TypeKind::Int { width: 1, .. } if self.eat("false") => Ok(Int::from_bool(false)),
            TypeKind::Int { width, signedness } => self.int(ty, width, signedness),
            TypeKind::Index => self.int(ty, 64, Signedness::Signed),
            _ => Err(self.error(format_args!("a number cannot have the type {ty}"))),
        }
    }

    #[inline]
    fn int(&mut self, ty: Type, width: u32, signedness: Signedness) -> Parsed<Int> {
        let start = self.at;
        let is_negative = self.eat("-");
        let (digits, radix) = self.digits()?;
        if width > 64 {
            // One digit can stand for megabytes.
            self.within_bounds(|expansion, read| expansion.add(width as usize / 8, read))?;
        }
        let value = Int::parse(digits, radix, width).and_then(|magnitude| match signedness {
            Signedness::Unsigned if is_negative => None,
            _ if is_negative => Some(magnitude.wrapping_neg()).filter(Int::is_negative),
            Signedness::Signed if magnitude.is_negative() => None,
            _ => Some(magnitude),
        });
        value.ok_or_else(|| {
            self.error_at(start, format_args!("this integer is out of range for {ty}"))
        })
    }

    #[inline]
    fn float(&mut self, format: FloatFormat) -> Parsed<Int> {
        match format.parse(self.rest()) {
            Some((bits, len)) => {
                self.advance(len);
                Ok(bits)
            }
            None => self.unusual_float(format),
        }
    }

    /// A float given by its bits in hex, or with space after its sign.
    fn unusual_float(&mut self, format: FloatFormat) -> Parsed<Int> {
        let (start, name) = (self.at, format.name());
        if self.is_at_hex() {
            let (digits, radix) = self.digits()?;
            return Int::parse(digits, radix, format.width()).ok_or_else(|| {
                self.error_at(start, format_args!("these are too many bits for {name}"))
            });
        }
        if self.eat("-")
            && self.peek() != b'-'
            && let Some((bits, len)) = format.parse(self.rest())
            && let Some(negated) = format.negate(&bits)
        {
            self.advance(len);
            return Ok(negated);
        }
        Err(match self.reread(start, Self::skip_number) {
            Ok(true) => self.error_at(start, format_args!("{name} cannot hold this number")),
            _ => self.error_at(
                start,
                format_args!("expected an {name} literal: a number with a '.', or bits in hex"),
            ),
        })
    }
}
