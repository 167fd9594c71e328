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
}

/// An input and its name. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct SourceFile(Arc<SourceFileData>);

impl SourceFile {
    /// An input called `name`.
    pub fn new(name: &str, source: Source) -> Self {
        Self(Arc::new(SourceFileData { name: name.into(), source, line_starts: OnceLock::new() }))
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
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let starts = self.0.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.source().bytes());
            std::iter::once(0).chain(ends.map(|end| end + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, offset - starts[line - 1] + 1)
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
        self.0.file = file.cloned();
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
