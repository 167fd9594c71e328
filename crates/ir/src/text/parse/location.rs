//! Locations.

use super::{Alias, Parsed, Parser, shown};
use crate::source::limits::Level;
use crate::{Attribute, Body, Location, LocationKind, Text};

impl Parser<'_> {
    /// The `loc(…)` after an op or argument, if one comes next.
    #[inline]
    pub fn trailing_location(&mut self) -> Parsed<Option<Location>> {
        if !self.eat("loc") {
            return Ok(None);
        }
        self.enclosed("(", ")", Self::location_or_later_alias).map(Some)
    }

    fn location_or_later_alias(&mut self) -> Parsed<Location> {
        let start = self.at;
        if self.peek() == b'#'
            && let Some(name) = self.alias_name()?
            && self.attribute_aliases.get(name).is_none()
        {
            self.has_later_locations = true;
            return Ok(Location::later(start));
        }
        self.at = start;
        self.location()
    }

    /// Replaces each stand-in in `body` by the location that its alias has turned out to be.
    pub(super) fn resolve_later_locations(&mut self, body: &mut Body) -> Parsed {
        let mut outcome = Ok(());
        if self.has_later_locations {
            body.update_locations(&mut |location| {
                if let (Some(offset), Ok(())) = (location.awaited(), &outcome) {
                    outcome = self.later_location(offset).map(|actual| *location = actual);
                }
            });
        }
        outcome
    }

    fn later_location(&mut self, offset: usize) -> Parsed<Location> {
        let name = &self.text[offset..self.reread(offset, |parser| parser.end_of_sigil_name())?];
        let Some(Alias { value: Attribute::Location(location), bulk }) =
            self.attribute_aliases.get(name)
        else {
            let message = format_args!("{} is not defined as a location", shown(name));
            return Err(self.error_at(offset, message));
        };
        self.expansion.repeat(*bulk, self.at).map_err(|excess| self.error_at(offset, excess))?;
        self.source.release(offset..offset + name.len());
        Ok(location.clone())
    }

    pub(super) fn location(&mut self) -> Parsed<Location> {
        if self.peek() != b'#' {
            return self.nested_by(Level::Location, Self::spelled_location);
        }
        match (self.at, self.dialect_attribute()?) {
            (_, Attribute::Location(location)) => Ok(location),
            (start, _) => Err(self.error_at(start, "this attribute is not a location")),
        }
    }

    fn spelled_location(&mut self) -> Parsed<Location> {
        match self.peek() {
            b'"' => self.file_or_name_location(),
            _ if self.eat("unknown") => Ok(Location::unknown()),
            _ if self.eat("callsite") => self.enclosed("(", ")", Self::call_site),
            _ if self.eat("fused") => self.fused_location(),
            _ => Err(self.expected("a location")),
        }
    }

    fn call_site(&mut self) -> Parsed<Location> {
        let callee = self.location()?;
        self.expect("at")?;
        Ok(Location::new(LocationKind::CallSite { callee, caller: self.location()? }))
    }

    fn fused_location(&mut self) -> Parsed<Location> {
        let metadata = self.is_at("<").then(|| self.enclosed("<", ">", Self::attribute));
        let metadata = metadata.transpose()?;
        Ok(Location::fused(self.list::<_, Vec<_>>("[", "]", Self::location)?, metadata))
    }

    fn file_or_name_location(&mut self) -> Parsed<Location> {
        let name = self.string_bytes()?;
        if !self.eat(":") {
            let child = self.is_at("(").then(|| self.enclosed("(", ")", Self::location));
            let child = child.transpose()?.unwrap_or_else(Location::unknown);
            return Ok(Location::new(LocationKind::Name { name: (*name).into(), child }));
        }
        if *name != *self.last_file_name {
            self.last_file_name = Text::from(&*name);
        }
        let line = self.integer()?;
        let start = (line, if self.eat(":") { self.integer()? } else { 0 });
        let mut end = start;
        if self.eat("to") {
            let line = if self.is_at(":") { line } else { self.integer()? };
            self.expect(":")?;
            end = (line, self.integer()?);
        }
        Ok(Location::new(LocationKind::File { name: self.last_file_name.clone(), start, end }))
    }
}
