//! The writer.
//!
//! Ops are printed in one pass, in parallel, to [`Chunk`]s of text with holes. A hole stands for
//! what depends on the whole file, such as an alias's name, or is too large to copy. The holes are
//! filled as the chunks are written out.

mod affine;
mod aliases;
mod attribute;
mod document;
mod elements;
mod names;
mod op;
mod types;
mod version;

use std::fmt;
use std::sync::Arc;

use foldir_numeric::Tensor;
use rayon::prelude::*;

use self::aliases::Mention;
pub(crate) use self::document::{write_module, write_op};
use self::names::Names;
pub use self::op::{DictionaryStyle, RegionStyle};
use super::{is_identifier_byte, starts_identifier};
use crate::{Attribute, Location, Resource, SourceFile, Type, Version};

/// How IR is written. The default is what `mlir-opt` does without flags.
#[derive(Clone, Debug)]
pub struct PrintOptions {
    /// Use generic syntax for every op.
    pub generic: bool,
    /// Give the location of each op and argument.
    pub locations: bool,
    /// Use no aliases, and write no resource section.
    pub local_scope: bool,
    /// Write a constant of more elements than this, unless a splat, as elided.
    pub elide_elements_over: Option<u64>,
    /// Leave out a resource whose text is longer than this.
    pub elide_resources_over: Option<u64>,
    /// Write a constant of more elements than this in hex.
    pub hex_over: Option<u64>,
}

impl Default for PrintOptions {
    fn default() -> Self {
        Self {
            generic: false,
            locations: false,
            local_scope: false,
            elide_elements_over: None,
            elide_resources_over: None,
            hex_over: Some(100),
        }
    }
}

enum Hole {
    Alias(Attribute),
    DistinctNumber(u64),
    ResourceName(Arc<Resource>),
    Hex(Box<Tensor>),
}

#[derive(Default)]
struct Chunk {
    text: Vec<u8>,
    /// By offset in `text`.
    holes: Vec<(usize, Hole)>,
}

/// Writes MLIR text. An op, type or attribute with syntax of its own is handed one.
pub struct Printer<'p> {
    options: &'p PrintOptions,
    file: Option<&'p SourceFile>,
    finished: Vec<Chunk>,
    chunk: Chunk,
    mentions: Vec<Mention>,
    /// Whether what is being written uses only the aliases that something else brings about.
    borrows_aliases: bool,
    names: Option<Arc<Names>>,
    indent: usize,
    default_dialect: &'static str,
    version: Version,
}

impl<'p> Printer<'p> {
    fn new(options: &'p PrintOptions, file: Option<&'p SourceFile>) -> Self {
        Self {
            options,
            file,
            finished: Vec::new(),
            chunk: Chunk::default(),
            mentions: Vec::new(),
            borrows_aliases: false,
            names: None,
            indent: 0,
            default_dialect: "builtin",
            version: Version::default(),
        }
    }

    /// An empty printer at the same place in the IR.
    fn fork(&self) -> Self {
        let (names, indent, default_dialect) =
            (self.names.clone(), self.indent, self.default_dialect);
        Self {
            names,
            indent,
            default_dialect,
            version: self.version,
            ..Self::new(self.options, self.file)
        }
    }

    /// Has `print` write each of `parts`, in that order, on as many threads as there are.
    fn in_parallel<T: Send>(&mut self, parts: Vec<T>, print: impl Fn(&mut Self, T) + Sync) {
        let print = |part| {
            let mut fork = self.fork();
            print(&mut fork, part);
            fork.chunk.text.shrink_to_fit();
            fork
        };
        for mut fork in parts.into_par_iter().map(print).collect::<Vec<Self>>() {
            self.finished.push(std::mem::replace(&mut self.chunk, fork.chunk));
            self.finished.append(&mut fork.finished);
            self.mentions.append(&mut fork.mentions);
        }
    }

    /// The options in force.
    pub fn options(&self) -> &PrintOptions {
        self.options
    }

    /// Writes `text` as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    #[inline]
    fn bytes(&mut self, bytes: &[u8]) {
        self.chunk.text.extend_from_slice(bytes);
    }

    fn hole(&mut self, hole: Hole) {
        self.chunk.holes.push((self.chunk.text.len(), hole));
    }

    /// Writes an integer in decimal.
    #[inline]
    pub fn integer(&mut self, value: impl itoa::Integer) {
        self.text(itoa::Buffer::new().format(value));
    }

    /// Starts a new line, indented like the current op and `extra` spaces more.
    pub fn newline(&mut self, extra: usize) {
        let text = &mut self.chunk.text;
        text.push(b'\n');
        text.resize(text.len() + self.indent + extra, b' ');
    }

    /// Writes each of `items` with `print`, and commas between them.
    #[inline]
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            print(self, item);
        }
    }

    /// [`Printer::separated`], between `open` and `close`.
    #[inline]
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        items: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) {
        self.text(open);
        self.separated(items, print);
        self.text(close);
    }

    /// `[1, 2]`
    pub(crate) fn integer_list(&mut self, values: &[i64]) {
        self.list("[", "]", values, |printer, &value| printer.integer(value));
    }

    /// Writes a string literal.
    pub fn string(&mut self, contents: &[u8]) {
        const HEX: &[u8; 16] = b"0123456789ABCDEF";
        self.text("\"");
        for &byte in contents {
            match byte {
                b'\\' => self.text("\\\\"),
                b' '..=b'~' if byte != b'"' => self.chunk.text.push(byte),
                _ => self.bytes(&[b'\\', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]),
            }
        }
        self.text("\"");
    }

    /// Writes `name` bare if it is an identifier, and else as a string.
    fn keyword_or_string(&mut self, name: &[u8]) {
        match name {
            [first, rest @ ..]
                if starts_identifier(*first) && rest.iter().all(|&b| is_identifier_byte(b)) =>
            {
                self.bytes(name);
            }
            _ => self.string(name),
        }
    }

    /// `@name`
    pub fn symbol_name(&mut self, name: &[u8]) {
        self.text("@");
        self.keyword_or_string(name);
    }
}

/// Displays what `print` prints, without aliases. A precision cuts it short.
fn display(f: &mut fmt::Formatter<'_>, print: impl FnOnce(&mut Printer<'_>)) -> fmt::Result {
    let elide_elements_over = f.precision().map(|limit| limit as u64);
    let options =
        PrintOptions { local_scope: true, elide_elements_over, ..PrintOptions::default() };
    let text = Printer::render(&options, print).map_err(|_| fmt::Error)?;
    f.pad(&String::from_utf8_lossy(&text))
}

macro_rules! display_with {
    ($($name:ident: |$printer:ident, $value:ident| $print:expr,)*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let $value = self;
                display(f, |$printer| $print)
            }
        }
    )*};
}

display_with! {
    Type: |printer, ty| printer.ty(*ty),
    Attribute: |printer, attribute| printer.attribute(attribute),
    Location: |printer, location| printer.location_in_full(location),
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
