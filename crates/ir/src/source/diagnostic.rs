//! Errors, and their places in the input.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldir_numeric::Source;

use crate::{Location, Origin, Text};

/// How much of a line an excerpt shows on each side of the error.
const EXCERPT_REACH: usize = 60;
/// The longest message, in bytes. Messages quote the input, which can be any size.
const MAX_MESSAGE: usize = 1000;

#[derive(Debug)]
struct SourceFileData {
    name: Text,
    source: Source,
    line_starts: OnceLock<Vec<usize>>,
    /// The text that this file was made from, if offsets stand for positions in that.
    original: Option<Text>,
}

/// An input and its name. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct SourceFile(Arc<SourceFileData>);

impl SourceFile {
    /// An input called `name`.
    pub fn new(name: &str, source: Source) -> Self {
        let line_starts = OnceLock::new();
        Self(Arc::new(SourceFileData { name: name.into(), source, line_starts, original: None }))
    }

    /// This file as one without lines, such as bytecode, that was made from the text called `original`.
    /// An op may then have [an offset that stands for](Self::offset_for) its position in that text, which
    /// saves making a [`Location`] for each.
    #[must_use]
    pub fn made_from(&self, original: Text) -> Self {
        let (name, source) = (self.name().clone(), self.source().clone());
        let (line_starts, original) = (OnceLock::new(), Some(original));
        Self(Arc::new(SourceFileData { name, source, line_starts, original }))
    }

    /// Whether this file is [made from](Self::made_from) a text.
    pub(crate) fn is_made_from_text(&self) -> bool {
        self.0.original.is_some()
    }

    /// The offset that stands for a position in the text that a file is [made from](Self::made_from).
    #[inline]
    pub fn offset_for(line: u32, column: u32) -> Option<usize> {
        let both = u64::from(line) << 32 | u64::from(column);
        both.try_into().ok().filter(|&offset| offset < usize::MAX)
    }

    /// The name of the text that offsets refer to: this file, or the one that it was made from.
    #[inline]
    pub fn text_name(&self) -> &Text {
        self.0.original.as_ref().unwrap_or(self.name())
    }

    /// The name that errors and locations give.
    pub fn name(&self) -> &Text {
        &self.0.name
    }

    /// The contents.
    pub fn source(&self) -> &Source {
        &self.0.source
    }

    /// The line and column of a byte offset, both counted from 1.
    #[inline]
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        if self.0.original.is_some() {
            return ((offset as u64 >> 32) as usize, offset as u32 as usize);
        }
        let starts = self.0.line_starts.get_or_init(|| self.line_starts());
        let line = starts.partition_point(|&start| start <= offset);
        (line, offset - starts[line - 1] + 1)
    }

    fn line_starts(&self) -> Vec<usize> {
        const STRETCH: usize = 1 << 20;
        let mut starts = vec![0];
        for (stretch, at) in self.source().bytes().chunks(STRETCH).zip((0..).step_by(STRETCH)) {
            starts.extend(memchr::memchr_iter(b'\n', stretch).map(|end| at + end + 1));
            self.source().release(at..at + stretch.len());
        }
        starts
    }

    /// The part of the line around `offset` that is worth showing.
    fn excerpt(&self, offset: usize) -> Range<usize> {
        let text = self.source().bytes();
        let near = offset.saturating_sub(EXCERPT_REACH)..text.len().min(offset + EXCERPT_REACH);
        let start = memchr::memrchr(b'\n', &text[near.start..offset]);
        let end = memchr::memchr2(b'\n', b'\r', &text[offset..near.end]);
        start.map_or(near.start, |at| near.start + at + 1)..end.map_or(near.end, |at| offset + at)
    }
}

#[derive(Clone, Debug)]
struct DiagnosticData {
    message: String,
    origin: Origin,
    file: Option<SourceFile>,
}

/// An error in the IR or its text. It displays as `file:line:column: error: message`, with a
/// short excerpt, as far as those are known.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<DiagnosticData>);

impl Diagnostic {
    /// An error about what came from `origin`.
    #[cold]
    pub fn new(origin: Origin, message: impl fmt::Display) -> Self {
        let mut message = message.to_string();
        if message.len() > MAX_MESSAGE {
            message.truncate(message.floor_char_boundary(MAX_MESSAGE));
            message.push('…');
        }
        Self(Box::new(DiagnosticData { message, origin, file: None }))
    }

    /// Says which file the error's offset refers to.
    #[must_use]
    pub fn in_file(mut self, file: Option<&SourceFile>) -> Self {
        if file.is_some_and(|file| file.0.original.is_some()) && self.0.origin.offset.is_some() {
            let location = Some(self.0.origin.to_location(file));
            self.0.origin = Origin { offset: None, location };
        }
        self.0.file = file.cloned();
        self
    }

    /// The same error, with `context` before its message.
    #[must_use]
    pub fn prefixed(mut self, context: &str) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The location that the input gave to the op at fault.
    pub fn location(&self) -> Option<&Location> {
        self.0.origin.location.as_ref()
    }

    /// The line and column in the input, both counted from 1.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.place().map(|(file, offset)| file.line_and_column(offset))
    }

    fn place(&self) -> Option<(&SourceFile, usize)> {
        let file = self.0.file.as_ref()?;
        Some((file, self.0.origin.offset?.min(file.source().bytes().len())))
    }
}

/// `bytes` as text that cannot steer a terminal.
fn printable(bytes: &[u8]) -> String {
    let harmless = |c: char| match c {
        '\t' => ' ',
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    String::from_utf8_lossy(bytes).chars().map(harmless).collect()
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.0.file {
            write!(f, "{}:", printable(file.name()))?;
            if let Some((line, column)) = self.line_and_column() {
                write!(f, "{line}:{column}:")?;
            }
            f.write_str(" ")?;
        }
        write!(f, "error: {}", printable(self.message().as_bytes()))?;
        if let Some((file, offset)) = self.place() {
            let (text, shown) = (file.source().bytes(), file.excerpt(offset));
            let before = printable(&text[shown.start..offset]);
            let (after, indent) = (printable(&text[offset..shown.end]), before.chars().count());
            write!(f, "\n{before}{after}\n{:indent$}^", "")?;
        }
        self.location().map_or(Ok(()), |location| write!(f, "\nnote: at {location:.300}"))
    }
}

impl std::error::Error for Diagnostic {}
