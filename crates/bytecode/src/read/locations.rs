//! Locations.

use std::borrow::Cow;

use foldir_ir::source::limits::Level;
use foldir_ir::{Attribute, Location, LocationKind, Origin, SourceFile, Text};
use smallvec::SmallVec;

use super::tables::Entry;
use super::{Cursor, Read, Reader};
use crate::format::attribute::*;

pub(super) fn is_location(code: u64) -> bool {
    matches!(code, CALL_SITE..=UNKNOWN_LOCATION | FILE_RANGE)
}

impl Reader<'_> {
    /// Reads the name that all of the tables' positions have.
    pub(super) fn read_original(&mut self, user: Cursor) -> Read {
        if let Some(number) = self.tables.original {
            self.original = self.entry_at::<Attribute>(user, number)?.as_text().cloned();
            self.original_name()?;
        }
        Ok(())
    }

    /// That name, for one more position.
    #[inline]
    pub(super) fn original_name(&mut self) -> Read<&Text> {
        let name =
            self.original.as_ref().ok_or("the bytecode is corrupt: a file's name is no string")?;
        self.allowance.spend(Level::Location.weigh(name.len())).map(|()| name)
    }

    /// The origin of an op or argument whose location has the number that comes next.
    #[inline]
    pub(super) fn origin(&mut self, input: &mut Cursor) -> Read<Origin> {
        let mut past = *input;
        if let Entry::Position(line, column) = *past.one_of(&self.tables.attributes.entries)?
            && let offset @ Some(_) = SourceFile::offset_for(line, column)
        {
            *input = past;
            return self.original_name().map(|_| Origin { offset, location: None });
        }
        Ok(Origin { offset: None, location: Some(self.location(input)?) })
    }

    fn location(&mut self, input: &mut Cursor) -> Read<Location> {
        self.part_of(input, |found| match found {
            Cow::Owned(Attribute::Location(own)) => Some(own),
            Cow::Borrowed(Attribute::Location(own)) => Some(own.clone()),
            _ => None,
        })
    }

    pub(super) fn location_kind(&mut self, code: u64, input: &mut Cursor) -> Read<LocationKind> {
        Ok(match code {
            CALL_SITE => LocationKind::CallSite {
                callee: self.location(input)?,
                caller: self.location(input)?,
            },
            FILE_POSITION | FILE_RANGE => return self.file_location(code, input),
            FUSED | FUSED_WITH_METADATA => {
                let parts = input.list(|input| self.location(input))?;
                let metadata =
                    (code == FUSED_WITH_METADATA).then(|| self.entry(input)).transpose()?;
                LocationKind::Fused { parts, metadata }
            }
            NAMED_LOCATION => {
                LocationKind::Name { name: self.name(input)?, child: self.location(input)? }
            }
            _ => LocationKind::Unknown,
        })
    }

    fn file_location(&mut self, code: u64, input: &mut Cursor) -> Read<LocationKind> {
        let name = self.name(input)?;
        if code == FILE_POSITION {
            let start = (input.number()?, input.number()?);
            return Ok(LocationKind::File { name, start, end: start });
        }
        let numbers: SmallVec<[u32; 4]> = input.list(Cursor::number)?;
        let (start, end) = match numbers[..] {
            [] => ((0, 0), (0, 0)),
            [line] => ((line, 0), (line, 0)),
            [line, column] => ((line, column), (line, column)),
            [line, column, end_column] => ((line, column), (line, end_column)),
            [line, column, end_line, end_column] => ((line, column), (end_line, end_column)),
            _ => return Err(input.corrupt("a range in a file has too many numbers")),
        };
        Ok(LocationKind::File { name, start, end })
    }
}
