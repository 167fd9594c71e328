//! Source locations that travel with the IR.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::intern::hash_of;
use crate::{Attribute, SourceFile, Text};

/// The structure of a [`Location`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the fields are named as in MLIR")]
pub enum LocationKind {
    /// `unknown`
    Unknown,
    /// `"file":1:2` or `"file":1:2 to 3:4`; each end is a line and a column.
    File { name: Text, start: (u32, u32), end: (u32, u32) },
    /// `"name"` or `"name"(child)`
    Name { name: Text, child: Location },
    /// `callsite(callee at caller)`
    CallSite { callee: Location, caller: Location },
    /// `fused<metadata>[parts]`
    Fused { parts: Box<[Location]>, metadata: Option<Attribute> },
}

/// Where an op or a block argument came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location(Repr);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Repr {
    Unknown,
    /// With its hash, since a location may be a long chain of others.
    Known(Arc<(u64, LocationKind)>),
    /// A reader's stand-in for the alias that is named at this offset, and defined further down.
    Later(usize),
}

impl Hash for Location {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(if let Repr::Known(known) = &self.0 { known.0 } else { 0 });
    }
}

impl Location {
    /// The location with this structure.
    pub fn new(kind: LocationKind) -> Self {
        match kind {
            LocationKind::Unknown => Self::unknown(),
            _ => Self(Repr::Known(Arc::new((hash_of(&kind), kind)))),
        }
    }

    /// `unknown`
    pub fn unknown() -> Self {
        Self(Repr::Unknown)
    }

    /// A stand-in for the alias that is named at `offset` of the input.
    pub(crate) fn later(offset: usize) -> Self {
        Self(Repr::Later(offset))
    }

    /// The fusion of `locations` in its simplest form: flat, without repeats or unknown parts.
    pub fn fused(locations: impl IntoIterator<Item = Self>, metadata: Option<Attribute>) -> Self {
        let mut parts = Vec::new();
        for location in locations {
            match location.kind() {
                LocationKind::Fused { parts: inner, metadata: own } if *own == metadata => {
                    parts.extend_from_slice(inner);
                }
                LocationKind::Unknown => {}
                _ => parts.push(location),
            }
        }
        let mut seen = foldhash::HashSet::default();
        parts.retain(|part| seen.insert(part.clone()));
        if parts.is_empty() {
            parts.push(Self::unknown());
        }
        match (&*parts, &metadata) {
            ([only], None) => only.clone(),
            _ => Self::new(LocationKind::Fused { parts: parts.into(), metadata }),
        }
    }

    /// The location's structure.
    pub fn kind(&self) -> &LocationKind {
        if let Repr::Known(known) = &self.0 { &known.1 } else { &LocationKind::Unknown }
    }

    /// The offset that [`Location::later`] was given, if this is such a stand-in.
    pub(crate) fn awaited(&self) -> Option<usize> {
        if let Repr::Later(offset) = self.0 { Some(offset) } else { None }
    }
}

/// Where something stands in the input, and the location written on it, if any.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The byte offset in the input text.
    pub offset: Option<usize>,
    /// The location that the input gave it.
    pub location: Option<Location>,
}

impl Origin {
    /// The location that the input gave, or else the line and column in `file`.
    pub fn to_location(&self, file: Option<&SourceFile>) -> Location {
        let in_file = || {
            let (file, offset) = file.zip(self.offset)?;
            let (line, column) = file.line_and_column(offset);
            let start = (line as u32, column as u32);
            Some(Location::new(LocationKind::File {
                name: file.text_name().clone(),
                start,
                end: start,
            }))
        };
        self.location.clone().or_else(in_file).unwrap_or_else(Location::unknown)
    }
}
