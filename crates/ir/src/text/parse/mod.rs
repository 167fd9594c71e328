//! The reader. It works on bytes without a token stream, and always rests at the start of a token.

mod affine;
mod ahead;
mod attribute;
mod elements;
mod file;
mod location;
mod long_list;
mod name_table;
mod number;
mod op;
mod scope;
mod symbol;
mod token;
mod types;
mod version;

use std::fmt;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use foldir_numeric::Source;

pub(crate) use self::file::parse_module;
use self::name_table::NameTable;
use self::scope::Scope;
pub use self::scope::{Argument, OperandName, OperandNames};
pub use self::types::Types;
use self::version::VersionClues;
use crate::source::limits::{Bulk, Excess, Expansion, Level};
use crate::{
    Attribute, Body, Diagnostic, Distinct, Origin, Registry, Resource, Text, Type, Version,
};

/// What was read, or why nothing could be.
pub type Parsed<T = ()> = Result<T, Diagnostic>;

/// What an alias stands for, and how large that is once expanded.
#[derive(Clone)]
struct Alias<T> {
    value: T,
    bulk: Bulk,
}

/// Reads MLIR text. An op, type or attribute with syntax of its own is handed one.
pub struct Parser<'s> {
    text: &'s [u8],
    at: usize,
    source: &'s Source,
    registry: &'s Registry,

    expansion: Expansion,

    type_aliases: Arc<NameTable<'s, Alias<Type>>>,
    attribute_aliases: Arc<NameTable<'s, Alias<Attribute>>>,
    /// Whether a location is given by an alias that is defined further down.
    has_later_locations: bool,
    types_by_spelling: HashMap<&'s [u8], Alias<Type>>,
    last_file_name: Text,
    distinct: HashMap<u64, Distinct>,
    resources: Arc<Mutex<HashMap<Text, Arc<Resource>>>>,
    /// The names of resources that the text of an unknown dialect mentions.
    quoted_resources: Vec<Text>,
    /// An error for each property that its op does not have.
    unknown_properties: Vec<Diagnostic>,
    /// Whether this reader is reading ahead of another.
    is_guessing: bool,
    version_clues: VersionClues,
    /// The version by which a constant that is in doubt is read.
    presumed: Version,

    body: Body,
    scope: Scope<'s>,
    /// Empty ones whose memory serves the next isolated op.
    spares: Vec<(Scope<'s>, Body)>,
    default_dialect: &'static str,
}

impl<'s> Parser<'s> {
    /// A reader of `source[range]`, which must exist.
    pub fn new(source: &'s Source, range: std::ops::Range<usize>, registry: &'s Registry) -> Self {
        let mut parser = Self {
            text: &source.bytes()[..range.end],
            at: range.start,
            source,
            registry,
            expansion: Expansion::default(),
            type_aliases: Arc::default(),
            attribute_aliases: Arc::default(),
            has_later_locations: false,
            types_by_spelling: HashMap::default(),
            last_file_name: Text::default(),
            distinct: HashMap::default(),
            resources: Arc::default(),
            quoted_resources: Vec::new(),
            unknown_properties: Vec::new(),
            is_guessing: false,
            version_clues: VersionClues::default(),
            presumed: Version::default(),
            body: Body::new(crate::builtin::ModuleOp::DEF),
            scope: Scope::default(),
            spares: Vec::new(),
            default_dialect: "builtin",
        };
        let rest = &parser.text[parser.at..];
        parser.advance(if rest.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
        parser
    }

    /// The byte offset of the next token.
    #[inline]
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The body that ops are being read into.
    pub fn body(&mut self) -> &mut Body {
        &mut self.body
    }

    /// How deep the reader is, and how far what it has read expands.
    pub fn expansion(&mut self) -> &mut Expansion {
        &mut self.expansion
    }

    /// An error at a byte offset.
    #[cold]
    pub fn error_at(&self, offset: usize, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::new(Origin { offset: Some(offset), location: None }, message)
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl fmt::Display) -> Diagnostic {
        self.error_at(self.at, message)
    }

    /// The error that `what` should come next. If the line has ended, it points at that end.
    #[cold]
    pub fn expected(&self, what: impl fmt::Display) -> Diagnostic {
        // A no-break space or a colour code does not show in the excerpt.
        let next = shown(self.rest()).chars().next();
        if let Some(odd) = next.filter(|next| !next.is_ascii_graphic()) {
            let code = u32::from(odd);
            return self.error(format_args!("expected {what}, not the character U+{code:04X}"));
        }
        let before = self.text[..self.at].trim_ascii_end().len();
        let has_ended = self.text[before..self.at].contains(&b'\n') || self.is_at_end();
        self.error_at(if has_ended { before } else { self.at }, format_args!("expected {what}"))
    }

    /// Runs `read`. If it fails, goes back to where it started.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = self.at;
        read(self).inspect_err(|_| self.at = start).ok()
    }

    /// Runs `read` at `offset`, and comes back.
    #[inline]
    fn reread<T>(&mut self, offset: usize, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let resume = std::mem::replace(&mut self.at, offset);
        let result = read(self);
        self.at = resume;
        result
    }

    /// Runs `read` one level deeper.
    #[inline]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.nested_by(Level::Whole, read)
    }

    #[inline]
    fn nested_by<T>(
        &mut self,
        level: Level,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.within_bounds(|expansion, _| expansion.enter(level))?;
        let result = read(self);
        self.expansion.leave(level);
        result
    }

    /// Runs `count` on the expansion and the number of bytes that have been read.
    #[inline]
    fn within_bounds(
        &mut self,
        count: impl FnOnce(&mut Expansion, usize) -> Result<(), Excess>,
    ) -> Parsed {
        count(&mut self.expansion, self.at).map_err(|excess| self.error(excess))
    }

    /// What `read` reads, with the bulk that its own text does not show.
    #[inline]
    fn measured<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Alias<T>> {
        let mark = self.expansion.mark();
        let value = read(self)?;
        Ok(Alias { value, bulk: self.expansion.since(mark) })
    }

    fn define_alias<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Alias<T>> {
        let (start, level) =
            (self.at, if self.is_at("loc") { Level::Location } else { Level::Whole });
        let Alias { value, bulk } = self.measured(read)?;
        Ok(Alias { value, bulk: bulk.inside().plus(level.weigh(self.at - start)) })
    }

    #[inline]
    fn expand<T>(&mut self, alias: Alias<T>) -> Parsed<T> {
        self.within_bounds(|expansion, read| expansion.repeat(alias.bulk, read))?;
        Ok(alias.value)
    }
}

/// Input bytes, to quote in an error.
fn shown(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(&bytes[..bytes.len().min(200)])
}
