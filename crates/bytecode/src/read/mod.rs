//! The reader: the file's sections, and the bound on what they expand to.

mod affine;
mod attributes;
mod cursor;
mod entries;
mod locations;
mod ops;
mod properties;
mod resources;
mod tables;
mod types;

use foldhash::{HashMap, HashSet};
use foldir_ir::source::limits::Expansion;
use foldir_ir::{Diagnostic, Module, Origin, Registry, SourceFile, Text, Version, ensure};

use self::cursor::{Cursor, Read};
use self::tables::{Table, Tables, read_strings};
use crate::format::{LATEST_VERSION, MAGIC, PRODUCER, section};

/// A byte of bytecode may expand as far as this many of text.
const DENSITY: usize = 8;

/// Reads and verifies the bytecode in `file`.
///
/// # Errors
/// If the file is corrupt or invalid, or holds something in the encoding of a dialect that
/// `registry` lacks.
pub fn read(file: &SourceFile, registry: &Registry) -> Result<Module, Diagnostic> {
    let (module, told) = decode(file, registry)
        .map_err(|why| Diagnostic::new(Origin::default(), why).in_file(Some(file)))?;
    module.verified(told)
}

/// How far the file has expanded, were its shared entries written out, and how far it may.
#[derive(Clone, Copy)]
struct Allowance {
    expansion: Expansion,
    len_as_text: usize,
}

impl Allowance {
    #[inline]
    fn spend(&mut self, size: usize) -> Read {
        Ok(self.expansion.add(size, self.len_as_text)?)
    }
}

/// What one thread reads with.
struct Reader<'s> {
    tables: &'s Tables<'s>,
    allowance: Allowance,
    /// The name of the text that the file was made from.
    original: Option<Text>,
    /// The names of resources that the text of an unknown dialect mentions.
    quoted_resources: HashSet<Text>,
}

impl Reader<'_> {
    /// A reader for another thread, to [`Self::join`] later.
    fn fork(&self) -> Self {
        let allowance = Allowance { expansion: self.allowance.expansion.fork(), ..self.allowance };
        let (tables, original) = (self.tables, self.original.clone());
        Self { tables, allowance, original, quoted_resources: HashSet::default() }
    }

    fn join(&mut self, fork: Self) -> Read {
        self.quoted_resources.extend(fork.quoted_resources);
        self.allowance.expansion.join(fork.allowance.expansion);
        self.allowance.spend(0)
    }

    fn string(&mut self, input: &mut Cursor) -> Read<Text> {
        self.tables.string(input, &mut self.allowance)
    }
}

fn decode(file: &SourceFile, registry: &Registry) -> Read<(Module, Option<Version>)> {
    let source = file.source();
    let mut input = Cursor::within(source.bytes(), 0..source.bytes().len());
    ensure!(crate::is_bytecode(input.rest()), "this is not MLIR bytecode");
    input.take(MAGIC.len() as u64)?;
    let version = input.varint()?;
    ensure!(
        version <= LATEST_VERSION,
        "bytecode version {version} is too new; write it with --emit-bytecode-version={LATEST_VERSION}"
    );
    let producer = input.terminated()?.rest();
    let told = version_told_by(producer);

    let mut sections = [None; section::COUNT];
    while !input.is_empty() {
        let (id, contents) = input.section()?;
        let earlier = contents.pick(&sections, id.into())?;
        contents.check(earlier.is_none(), "a section is given twice")?;
        sections[usize::from(id)] = Some(contents);
    }
    let optional = |id: u8| sections[usize::from(id)];
    let required = |id| optional(id).ok_or_else(|| input.corrupt("a section is missing"));

    let mut tables = Tables {
        source,
        registry,
        version,
        has_file_wide_ids: producer.starts_with(PRODUCER.as_bytes()),
        strings: read_strings(required(section::STRINGS)?)?,
        dialects: Vec::new(),
        op_names: Vec::new(),
        properties: match optional(section::PROPERTIES).filter(|all| !all.is_empty()) {
            Some(mut all) => all.list(Cursor::blob)?,
            None => Vec::new(),
        },
        merged: HashMap::default(),
        resources: Vec::new(),
        attributes: Table::default(),
        types: Table::default(),
        original: None,
    };
    let len_as_text = source.bytes().len().saturating_mul(DENSITY);
    let mut allowance = Allowance { expansion: Expansion::default(), len_as_text };
    let dialect_versions = tables.read_names(required(section::DIALECTS)?, &mut allowance)?;
    tables.read_merged()?;
    let groups = match optional(section::RESOURCE_SIZES) {
        Some(sizes) => {
            tables.read_resources(sizes, required(section::RESOURCES)?, &mut allowance)?
        }
        None => Vec::new(),
    };
    tables.locate_entries(required(section::ENTRY_SIZES)?, required(section::ENTRIES)?)?;

    let mut reader =
        Reader { tables: &tables, allowance, original: None, quoted_resources: HashSet::default() };
    reader.read_original(input)?;
    let file = reader.original.clone().map_or_else(|| file.clone(), |name| file.made_from(name));
    let (body, region) = ops::read_top_level(&mut reader, required(section::IR)?)?;
    let mut module = Module::assemble(body, region, Some(file), groups);
    module.set_dialect_versions(dialect_versions);
    let builtin = tables.resources.iter().flatten();
    module.keep_resources(
        builtin.filter(|own| reader.quoted_resources.contains(own.name())).cloned(),
    );
    Ok((module, told))
}

/// A producer such as `MLIR24.0.0git` tells that the file is of LLVM 24. Any other leaves it open.
fn version_told_by(producer: &[u8]) -> Option<Version> {
    let release = str::from_utf8(producer).ok()?.split_once("MLIR")?.1;
    let major: u32 = release.split('.').next()?.parse().ok()?;
    (major >= Version::Llvm24 as u32).then_some(Version::Llvm24)
}

/// The error for `what`, which only its own dialect can decode.
fn undecodable(what: impl std::fmt::Display, dialect: &str, other_way: &str) -> String {
    format!(
        "{what} in an encoding of the {dialect} dialect that foldir does not know; \
         have the file printed as text with --mlir-print-op-generic{other_way}"
    )
}
