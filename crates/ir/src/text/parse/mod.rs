//! The reader. It works on bytes without a token stream, and always rests at the start of a token.

mod affine;
mod ahead;
mod attribute;
mod elements;
mod file;
mod location;
mod number;
mod op;
mod scope;
mod symbol;
mod token;
mod types;
mod value_names;
mod version;

use std::fmt;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use foldir_numeric::Source;

pub(crate) use self::file::parse_module;
use self::scope::Scope;
pub use self::scope::{Argument, OperandName, OperandNames};
pub use self::types::Types;
use self::version::Signs;
use crate::{
    Attribute, Body, Diagnostic, Distinct, Location, Origin, Registry, Resource, Text, Type,
    Version,
};

/// How deep regions, types and attributes may nest, aliases expanded.
pub const MAX_NESTING: usize = 256;

/// Aliases may expand to this many types and attributes, and this many more for each byte read.
const EXPANSION_ALLOWANCE: (usize, usize) = (1 << 22, 64);

/// What was read, or why nothing could be.
pub type Parsed<T = ()> = Result<T, Diagnostic>;

/// What an alias stands for, and how large that is once expanded.
#[derive(Clone)]
struct Alias<T> {
    value: T,
    depth: usize,
    size: usize,
}

/// Reads MLIR text. An op, type or attribute with syntax of its own is handed one.
pub struct Parser<'s> {
    text: &'s [u8],
    at: usize,
    source: &'s Source,
    registry: &'s Registry,

    depth: usize,
    deepest: usize,
    /// How many types and attributes have been read, aliases expanded.
    size: usize,

    type_aliases: Arc<HashMap<&'s [u8], Alias<Type>>>,
    attribute_aliases: Arc<HashMap<&'s [u8], Alias<Attribute>>>,
    /// Stand-ins for location aliases that are defined further down, with where each is first used.
    later_locations: HashMap<&'s [u8], (Location, usize)>,
    /// The same, from the pieces that were read ahead.
    adopted_locations: Vec<(&'s [u8], (Location, usize))>,
    types_by_spelling: HashMap<&'s [u8], Type>,
    last_file_name: Text,
    distinct: HashMap<u64, Distinct>,
    resources: Arc<Mutex<HashMap<Text, Arc<Resource>>>>,
    /// Whether this reader is reading ahead of another.
    is_guessing: bool,
    signs: Signs,
    /// The version by which a constant that is in doubt is read.
    presumed: Version,

    body: Body,
    scope: Scope<'s>,
    /// Empty ones whose memory serves the next isolated op.
    spares: Vec<(Scope<'s>, Body)>,
    default_dialect: &'static str,
}

impl<'s> Parser<'s> {
    /// A reader of `source[range]`.
    pub fn new(source: &'s Source, range: std::ops::Range<usize>, registry: &'s Registry) -> Self {
        let mut parser = Self {
            text: &source.bytes()[..range.end],
            at: range.start,
            source,
            registry,
            depth: 0,
            deepest: 0,
            size: 0,
            type_aliases: Arc::default(),
            attribute_aliases: Arc::default(),
            adopted_locations: Vec::new(),
            later_locations: HashMap::default(),
            types_by_spelling: HashMap::default(),
            last_file_name: Text::default(),
            distinct: HashMap::default(),
            resources: Arc::default(),
            is_guessing: false,
            signs: Signs::default(),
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
        let depth = self.depth;
        self.reach(1)?;
        self.depth += 1;
        self.size += 1;
        let result = read(self);
        self.depth = depth;
        result
    }

    #[inline]
    fn reach(&mut self, levels: usize) -> Parsed {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels > MAX_NESTING {
            return Err(self.error(format_args!("nesting is limited to {MAX_NESTING} levels")));
        }
        Ok(())
    }

    fn define_alias<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Alias<T>> {
        let size_before = self.size;
        self.deepest = 0;
        let value = read(self)?;
        Ok(Alias { value, depth: self.deepest.saturating_sub(1), size: self.size - size_before })
    }

    fn expand<T>(&mut self, alias: Alias<T>) -> Parsed<T> {
        self.reach(alias.depth)?;
        self.size += alias.size;
        if self.size > EXPANSION_ALLOWANCE.0 + EXPANSION_ALLOWANCE.1 * self.at {
            return Err(self.error("aliases expand to far more than the size of the file"));
        }
        Ok(alias.value)
    }
}

/// Input bytes, to quote in an error.
fn shown(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(&bytes[..bytes.len().min(200)])
}
