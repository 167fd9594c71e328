//! Locations.

use foldhash::HashMap;

use super::{Parsed, Parser, shown};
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
            && !self.attribute_aliases.contains_key(name)
        {
            let stand_in = || (Location::unknown(), start);
            return Ok(self.later_locations.entry(name).or_insert_with(stand_in).0.clone());
        }
        self.at = start;
        self.location()
    }

    /// Replaces each stand-in in `body` by the location that its alias has turned out to be.
    pub(super) fn resolve_later_locations(&self, body: &mut Body) -> Parsed {
        let adopted = self.adopted_locations.iter().map(|(name, stand_in)| (name, stand_in));
        let mut uses: Vec<_> = self.later_locations.iter().chain(adopted).collect();
        uses.sort_unstable_by_key(|(_, (_, first_use))| *first_use);
        let mut resolved = HashMap::default();
        for (name, (stand_in, first_use)) in uses {
            let Some(Attribute::Location(location)) =
                self.attribute_aliases.get(name).map(|alias| &alias.value)
            else {
                let message = format_args!("{} is not defined as a location", shown(name));
                return Err(self.error_at(*first_use, message));
            };
            resolved.insert(stand_in.identity(), location);
        }
        if !resolved.is_empty() {
            body.update_locations(&|location| {
                if let Some(&actual) = resolved.get(&location.identity()) {
                    *location = actual.clone();
                }
            });
        }
        Ok(())
    }

    pub(super) fn location(&mut self) -> Parsed<Location> {
        self.nested(|parser| match parser.peek() {
            b'"' => parser.file_or_name_location(),
            b'#' => {
                let start = parser.at;
                match parser.attribute()? {
                    Attribute::Location(location) => Ok(location),
                    _ => Err(parser.error_at(start, "this attribute is not a location")),
                }
            }
            _ if parser.eat("unknown") => Ok(Location::unknown()),
            _ if parser.eat("callsite") => parser.enclosed("(", ")", |parser| {
                let callee = parser.location()?;
                parser.expect("at")?;
                Ok(Location::new(LocationKind::CallSite { callee, caller: parser.location()? }))
            }),
            _ if parser.eat("fused") => {
                let metadata =
                    parser.is_at("<").then(|| parser.enclosed("<", ">", Self::attribute));
                let metadata = metadata.transpose()?;
                Ok(Location::fused(parser.list::<_, Vec<_>>("[", "]", Self::location)?, metadata))
            }
            _ => Err(parser.expected("a location")),
        })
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
