//! Puts a file together: aliases, ops and the resource section, with every hole filled.

use std::io::{self, Write};
use std::sync::Arc;

use foldhash::HashMap;
use foldir_numeric::{Piece, write_pieces};

use super::aliases::Aliases;
use super::{Chunk, Hole, PrintOptions, Printer};
use crate::{
    Module, Op, Resource, ResourceData, ResourceGroup, ResourceNames, ResourceValue, SourceFile,
};

pub(crate) fn write_module(
    module: &Module,
    options: &PrintOptions,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut printer = Printer { version: module.version(), ..Printer::new(options, module.file()) };
    printer.op(module.op());
    printer.text(if options.local_scope { "" } else { "\n" });

    let aliases = Aliases::of(&mut printer);
    let mut above = printer.fork();
    aliases.define(&mut above, false);
    aliases.define(&mut printer, true);
    let blank = printer.fork();
    let mut chunks: Vec<Chunk> = above.into_chunks().chain(printer.into_chunks()).collect();
    aliases.fill(&mut chunks, &blank);
    let mut hole_texts = HoleTexts::default();
    hole_texts.complete(module.kept_resources(), &chunks);

    let mut section =
        Section { printer: Printer::new(options, None), blobs: Vec::new(), open: None };
    if !options.local_scope {
        section.write(&hole_texts.resources, module.resource_groups());
    }
    let text = chunks.iter().flat_map(|chunk| hole_texts.pieces(chunk));
    write_pieces(text.chain(section.pieces()).chain([Piece::Bytes(b"\n")]), out)
}

pub(crate) fn write_op(
    op: Op<'_>,
    file: Option<&SourceFile>,
    options: &PrintOptions,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_local(
        options,
        file,
        HoleTexts::default(),
        |printer| {
            printer.version = op.version();
            printer.op(op);
        },
        out,
    )?;
    out.write_all(b"\n")
}

fn write_local(
    options: &PrintOptions,
    file: Option<&SourceFile>,
    mut hole_texts: HoleTexts,
    print: impl FnOnce(&mut Printer<'_>),
    out: &mut dyn Write,
) -> io::Result<()> {
    let options = PrintOptions { local_scope: true, ..options.clone() };
    let mut printer = Printer::new(&options, file);
    print(&mut printer);
    let chunks: Vec<Chunk> = printer.into_chunks().collect();
    hole_texts.complete(&[], &chunks);
    write_pieces(chunks.iter().flat_map(|chunk| hole_texts.pieces(chunk)), out)
}

impl Printer<'_> {
    fn into_chunks(self) -> impl Iterator<Item = Chunk> {
        self.finished.into_iter().chain([self.chunk])
    }

    /// The text that `print` writes, without aliases. Distinct attributes show their ids.
    pub fn render(
        options: &PrintOptions,
        print: impl FnOnce(&mut Printer<'_>),
    ) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        let hole_texts = HoleTexts { keeps_ids: true, ..HoleTexts::default() };
        write_local(options, None, hole_texts, print, &mut text)?;
        Ok(text)
    }
}

/// What goes in the holes that are left once those for aliases are filled.
#[derive(Default)]
struct HoleTexts {
    /// Whether distinct attributes are written with their ids, and not numbered from 0.
    keeps_ids: bool,
    distinct: HashMap<u64, String>,
    /// In the order of first use, each with its name as it is written.
    resources: Vec<(Arc<Resource>, Vec<u8>)>,
    resource_positions: HashMap<usize, usize>,
}

impl HoleTexts {
    /// Numbers the distinct attributes in `chunks`, and names their resources after those `kept`.
    fn complete(&mut self, kept: &[Arc<Resource>], chunks: &[Chunk]) {
        let (options, mut names) = (PrintOptions::default(), ResourceNames::default());
        let kept: Vec<_> = kept.iter().cloned().map(Hole::ResourceName).collect();
        let holes = chunks.iter().flat_map(|chunk| &chunk.holes).map(|(_, hole)| hole);
        for hole in kept.iter().chain(holes) {
            match hole {
                &Hole::DistinctNumber(id) => {
                    let number = if self.keeps_ids { id } else { self.distinct.len() as u64 };
                    self.distinct.entry(id).or_insert_with(|| number.to_string());
                }
                Hole::ResourceName(resource) => {
                    self.resource_positions.entry(Arc::as_ptr(resource).addr()).or_insert_with(
                        || {
                            let mut name = Printer::new(&options, None);
                            name.keyword_or_string(&names.claim(resource));
                            self.resources.push((resource.clone(), name.chunk.text));
                            self.resources.len() - 1
                        },
                    );
                }
                Hole::Alias(_) | Hole::Hex(_) => {}
            }
        }
    }

    fn pieces<'a>(&'a self, chunk: &'a Chunk) -> impl Iterator<Item = Piece<'a>> {
        let fill = |hole: &'a Hole| match hole {
            Hole::Alias(_) => unreachable!("aliases are filled first"),
            Hole::DistinctNumber(id) => Piece::Bytes(self.distinct[id].as_bytes()),
            Hole::ResourceName(resource) => Piece::Bytes(
                &self.resources[self.resource_positions[&Arc::as_ptr(resource).addr()]].1,
            ),
            Hole::Hex(value) => Piece::TensorHex(value),
        };
        interleave(&chunk.text, chunk.holes.iter().map(move |(offset, hole)| (*offset, fill(hole))))
    }
}

/// `text`, with each of `insertions` at its offset.
fn interleave<'a>(
    text: &'a [u8],
    insertions: impl Iterator<Item = (usize, Piece<'a>)>,
) -> impl Iterator<Item = Piece<'a>> {
    let mut written = 0;
    insertions.chain([(text.len(), Piece::Bytes(&[]))]).flat_map(move |(offset, piece)| {
        [Piece::Bytes(&text[std::mem::replace(&mut written, offset)..offset]), piece]
    })
}

/// The resource section. A heading is written only once something comes under it.
struct Section<'a> {
    printer: Printer<'a>,
    blobs: Vec<(usize, Piece<'a>)>,
    /// The group of the last entry: whether it is external, and its owner.
    open: Option<(bool, &'a [u8])>,
}

impl<'a> Section<'a> {
    fn write(&mut self, resources: &'a [(Arc<Resource>, Vec<u8>)], groups: &'a [ResourceGroup]) {
        for (resource, name) in resources {
            let (alignment, len, bytes) = match resource.data() {
                Some(ResourceData::Blob { alignment, bytes }) => {
                    (*alignment, bytes.len(), Piece::BlobHex(bytes))
                }
                Some(data @ ResourceData::Computed(value)) => {
                    let len = value.len().saturating_mul(value.element().stored_bytes());
                    (data.alignment(), len, Piece::TensorHex(value))
                }
                None => continue,
            };
            if self.has_room_for_blob(len) {
                self.start_entry((false, b"builtin"));
                self.printer.bytes(name);
                self.blob(alignment, bytes);
            }
        }
        for is_external in [false, true] {
            for group in groups.iter().filter(|group| group.is_external == is_external) {
                group.entries.iter().for_each(|(key, value)| self.foreign_entry(group, key, value));
            }
        }
        if self.open.is_some() {
            self.printer.text("\n    }\n  }\n#-}\n");
        }
    }

    fn foreign_entry(&mut self, group: &'a ResourceGroup, key: &[u8], value: &'a ResourceValue) {
        if matches!(value, ResourceValue::Blob { bytes, .. } if !self.has_room_for_blob(bytes.len()))
        {
            return;
        }
        self.start_entry((group.is_external, &group.owner));
        self.printer.keyword_or_string(key);
        match value {
            ResourceValue::Bool(value) => {
                self.printer.text(if *value { ": true" } else { ": false" })
            }
            ResourceValue::String(text) => self.printer.list(": ", "", [&**text], Printer::string),
            ResourceValue::Blob { alignment, bytes } => {
                self.blob(*alignment, Piece::BlobHex(bytes))
            }
        }
    }

    fn has_room_for_blob(&self, len: usize) -> bool {
        let text = (len as u64).saturating_mul(2).saturating_add("\"0x01000000\"".len() as u64);
        self.printer.options.elide_resources_over.is_none_or(|limit| text <= limit)
    }

    fn start_entry(&mut self, group: (bool, &'a [u8])) {
        let heading =
            if group.0 { "  external_resources: {\n" } else { "  dialect_resources: {\n" };
        match self.open.replace(group) {
            Some(open) if open == group => return self.printer.text(",\n      "),
            Some(open) if open.0 == group.0 => self.printer.text("\n    },\n"),
            Some(_) => self.printer.list("\n    }\n  },\n", "", [heading], Printer::text),
            None => self.printer.list("\n{-#\n", "", [heading], Printer::text),
        }
        self.printer.list("    ", ": {\n      ", [group.1], Printer::keyword_or_string);
    }

    fn blob(&mut self, alignment: u32, bytes: Piece<'a>) {
        self.printer.text(&format!(": \"0x{:08X}", alignment.swap_bytes()));
        self.blobs.push((self.printer.chunk.text.len(), bytes));
        self.printer.text("\"");
    }

    fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        interleave(&self.printer.chunk.text, self.blobs.iter().copied())
    }
}
