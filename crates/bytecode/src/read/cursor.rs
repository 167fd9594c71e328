//! The format's primitives: variable-width integers, lists and sections.

use std::fmt::Display;
use std::ops::Range;

use foldir_numeric::Int;

use crate::format::{PADDING, section};

/// What was read, or why nothing could be.
pub(super) type Read<T = ()> = Result<T, String>;

/// A part of the file that is yet to be read.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor<'s> {
    rest: &'s [u8],
    /// Where that starts in the file.
    offset: usize,
}

impl<'s> Cursor<'s> {
    pub(super) fn within(file: &'s [u8], range: Range<usize>) -> Self {
        Self { offset: range.start, rest: &file[range] }
    }

    pub(super) fn rest(self) -> &'s [u8] {
        self.rest
    }

    pub(super) fn range(self) -> Range<usize> {
        self.offset..self.offset + self.rest.len()
    }

    /// What lies before `later`, which is this cursor after it has moved on.
    pub(super) fn until(self, later: Self) -> Self {
        Self { rest: &self.rest[..later.offset - self.offset], ..self }
    }

    pub(super) fn is_empty(self) -> bool {
        self.rest.is_empty()
    }

    #[cold]
    pub(super) fn corrupt(self, why: impl Display) -> String {
        format!("the bytecode is corrupt at byte {}: {why}", self.offset)
    }

    /// Fails, for the reason `why`, unless `condition` holds.
    #[inline]
    pub(super) fn check(self, condition: bool, why: &str) -> Read {
        if condition { Ok(()) } else { Err(self.corrupt(why)) }
    }

    #[inline]
    pub(super) fn finish(self) -> Read {
        self.check(self.is_empty(), "bytes are left over")
    }

    /// Splits off the next `len` bytes.
    #[inline]
    pub(super) fn take(&mut self, len: u64) -> Read<Self> {
        let split = usize::try_from(len).ok().and_then(|len| self.rest.split_at_checked(len));
        let (taken, rest) = split.ok_or_else(|| self.corrupt("the data ends too soon"))?;
        let taken = Self { rest: taken, offset: self.offset };
        *self = Self { rest, offset: taken.range().end };
        Ok(taken)
    }

    #[inline]
    pub(super) fn byte(&mut self) -> Read<u8> {
        Ok(self.take(1)?.rest[0])
    }

    /// The zeros at the low end of the first byte count the bytes that follow.
    #[inline(always)]
    pub(super) fn varint(&mut self) -> Read<u64> {
        let (bits, len) = match *self.rest {
            [a, ..] if a & 1 != 0 => (a.into(), 1),
            [a, b, ..] if a & 2 != 0 => (u32::from_le_bytes([a, b, 0, 0]), 2),
            [a, b, c, ..] if a & 4 != 0 => (u32::from_le_bytes([a, b, c, 0]), 3),
            _ => return self.long_varint(),
        };
        *self = Self { rest: &self.rest[len..], offset: self.offset + len };
        Ok((bits >> len).into())
    }

    fn long_varint(&mut self) -> Read<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let high =
            self.take(more.into())?.rest.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        Ok(if more == 8 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    pub(super) fn signed(&mut self) -> Read<i64> {
        self.varint().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// A number, with a flag in its lowest bit.
    #[inline]
    pub(super) fn flagged(&mut self) -> Read<(u64, bool)> {
        self.varint().map(|both| (both >> 1, both & 1 == 1))
    }

    /// A number that has a flag if `has_flag`.
    pub(super) fn flagged_if(&mut self, has_flag: bool) -> Read<(u64, Option<bool>)> {
        if has_flag {
            self.flagged().map(|(number, flag)| (number, Some(flag)))
        } else {
            Ok((self.varint()?, None))
        }
    }

    #[inline]
    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Read<T> {
        self.varint()?.try_into().map_err(|_| self.corrupt("a number is out of range"))
    }

    /// An integer or the bits of a float, of a width that is known from elsewhere.
    pub(super) fn bits(&mut self, width: u32) -> Read<Int> {
        Ok(match width {
            ..=8 => Int::from_u64(width, self.byte()?.into()),
            9..=64 => Int::from_i64(width, self.signed()?),
            _ => {
                let words: Vec<_> = self.list(|words| words.signed().map(i64::to_le_bytes))?;
                Int::from_le_bytes(width, words.as_flattened())
            }
        })
    }

    /// The item of `table` at `index`.
    #[inline]
    pub(super) fn pick<T>(self, table: &[T], index: u64) -> Read<&T> {
        let item = usize::try_from(index).ok().and_then(|index| table.get(index));
        item.ok_or_else(|| self.corrupt("an index is out of range"))
    }

    /// The item of `table` whose index comes next.
    #[inline]
    pub(super) fn one_of<'t, T>(&mut self, table: &'t [T]) -> Read<&'t T> {
        let index = self.varint()?;
        self.pick(table, index)
    }

    /// A count and that many items. Each takes at least a byte, so the data bounds the work.
    #[inline]
    pub(super) fn list<T, C: FromIterator<T>>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<C> {
        (0..self.varint()?).map(|_| item(self)).collect()
    }

    /// A length and that many bytes.
    pub(super) fn blob(&mut self) -> Read<Self> {
        let len = self.varint()?;
        self.take(len)
    }

    /// The bytes before the next zero, which is passed too.
    pub(super) fn terminated(&mut self) -> Read<Self> {
        let len = self.rest.iter().position(|&byte| byte == 0).unwrap_or(self.rest.len());
        let text = self.take(len as u64)?;
        self.byte().map(|_| text)
    }

    pub(super) fn align(&mut self, alignment: u32) -> Read {
        self.check(alignment.is_power_of_two(), "an alignment is no power of two")?;
        let padding = self.take((self.offset as u64).wrapping_neg() % u64::from(alignment))?;
        padding.check(padding.rest.iter().all(|&byte| byte == PADDING), "expected padding")
    }

    /// A section's id and contents.
    pub(super) fn section(&mut self) -> Read<(u8, Self)> {
        let (id, len) = (self.byte()?, self.varint()?);
        if id & section::IS_ALIGNED != 0 {
            let alignment = self.number()?;
            self.align(alignment)?;
        }
        Ok((id & !section::IS_ALIGNED, self.take(len)?))
    }

    /// The contents of a section that must have the id `expected`.
    pub(super) fn section_of(&mut self, expected: u8) -> Read<Self> {
        let (id, contents) = self.section()?;
        contents.check(id == expected, "a section is out of place").map(|()| contents)
    }
}
