//! Source locations that travel with the IR.

use std::sync::Arc;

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
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location(Arc<LocationKind>);

impl Location {
    /// The location with this structure.
    pub fn new(kind: LocationKind) -> Self {
        Self(Arc::new(kind))
    }

    /// `unknown`
    pub fn unknown() -> Self {
        Self::new(LocationKind::Unknown)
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
        &self.0
    }

    /// Tells apart locations that are equal but were made separately.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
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
            Some(Location::new(LocationKind::File { name: file.name().clone(), start, end: start }))
        };
        self.location.clone().or_else(in_file).unwrap_or_else(Location::unknown)
    }
}
