//! Locations.

use foldir_ir::{Location, LocationKind, Origin, Text};

use super::Writer;
use crate::format::attribute::*;

impl Writer<'_> {
    /// The number of the location of an op or argument.
    #[inline]
    pub(super) fn origin(&mut self, origin: &Origin) -> u64 {
        if let Some(location) = &origin.location {
            return match location.kind() {
                LocationKind::File { name, start, end } if start == end => {
                    self.position(name, *start)
                }
                _ => self.location(location),
            };
        }
        let Some((file, offset)) = self.file.zip(origin.offset) else {
            return self.shared(UNKNOWN_LOCATION, |_, _| {});
        };
        let (line, column) = file.line_and_column(offset);
        self.position(file.text_name(), (line as u32, column as u32))
    }

    /// Two ops seldom have one position, so it is not worth a search for an equal entry.
    #[inline]
    fn position(&mut self, file: &Text, (line, column): (u32, u32)) -> u64 {
        let name = match &self.last_file {
            Some((last, number)) if last == file => *number,
            _ => self.name(file),
        };
        if self.last_file.as_ref().is_none_or(|last| last.1 != name) {
            self.last_file = Some((file.clone(), name));
        }
        self.attributes.add(true, |out| {
            for field in [FILE_POSITION, name, line.into(), column.into()] {
                out.varint(field);
            }
        })
    }

    pub(super) fn location(&mut self, location: &Location) -> u64 {
        match location.kind() {
            LocationKind::Unknown => self.shared(UNKNOWN_LOCATION, |_, _| {}),
            LocationKind::File { name, start, end } if start == end => {
                self.shared(FILE_POSITION, |writer, out| {
                    out.varint(writer.name(name));
                    out.varint(start.0.into());
                    out.varint(start.1.into());
                })
            }
            LocationKind::File { name, start, end } => self.shared(FILE_RANGE, |writer, out| {
                out.varint(writer.name(name));
                out.list([start.0, start.1, end.0, end.1].map(u64::from));
            }),
            LocationKind::Name { name, child } => self.shared(NAMED_LOCATION, |writer, out| {
                out.varint(writer.name(name));
                out.varint(writer.location(child));
            }),
            LocationKind::CallSite { callee, caller } => self.remembered(location, |writer| {
                writer.shared(CALL_SITE, |writer, out| {
                    out.varint(writer.location(callee));
                    out.varint(writer.location(caller));
                })
            }),
            LocationKind::Fused { parts, metadata } => self.remembered(location, |writer| {
                let code = if metadata.is_some() { FUSED_WITH_METADATA } else { FUSED };
                writer.shared(code, |writer, out| {
                    out.list(parts.iter().map(|part| writer.location(part)));
                    metadata.iter().for_each(|metadata| out.varint(writer.attribute(metadata)));
                })
            }),
        }
    }

    /// Many ops may share a long chain of locations, which is encoded only once.
    fn remembered(&mut self, location: &Location, encode: impl FnOnce(&mut Self) -> u64) -> u64 {
        let address = std::ptr::from_ref(location.kind());
        self.chains.get(&address).copied().unwrap_or_else(|| {
            let number = encode(self);
            self.chains.insert(address, number);
            number
        })
    }
}
