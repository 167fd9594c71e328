//! Locations.

use std::borrow::Cow;

use foldir_ir::{Attribute, Level, Location, LocationKind, Origin, SourceFile, Text};
use smallvec::SmallVec;

use super::tables::Entry;
use super::{Cursor, Read, Reader};
use crate::format::attribute::*;

pub(super) fn is_location(code: u64) -> bool {
    matches!(code, CALL_SITE..=UNKNOWN_LOCATION | FILE_RANGE)
}

impl<'s> Reader<'s> {
    /// Takes the file that the first position is in for the text that all was made from.
    pub(super) fn find_original(&mut self) -> Read<Option<Text>> {
        let first = self.tables.attributes.entries.iter().find_map(|entry| self.position(entry));
        let Some(mut fields) = first else { return Ok(None) };
        let (number, name) = (fields.clone().varint()?, self.name(&mut fields)?);
        self.original = Some((number, Level::Location.weigh(name.len())));
        Ok(Some(name))
    }

    /// The fields of `entry`, if it is a position in a file.
    #[inline]
    fn position(&self, entry: &Entry) -> Option<Cursor<'s>> {
        let mut data = Cursor::within(self.tables.source.bytes(), entry.range.clone());
        (entry.kept.is_none() && data.varint().is_ok()).then_some(data)
    }

    /// The origin of an op or argument whose location has the number that comes next.
    #[inline]
    pub(super) fn origin(&mut self, input: &mut Cursor) -> Read<Origin> {
        let mut past = *input;
        if let Some(mut fields) = self.position(past.one_of(&self.tables.attributes.entries)?)
            && let Some((name, weight)) = self.original
            && fields.varint()? == name
            && let offset @ Some(_) = SourceFile::offset_for(fields.number()?, fields.number()?)
        {
            fields.finish()?;
            self.allowance.spend(weight)?;
            *input = past;
            return Ok(Origin { offset, location: None });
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
