//! The reader: the file's sections, and the tables that its ops refer to.

mod affine;
mod attributes;
mod cursor;
mod entries;
mod ops;
mod properties;
mod resources;
mod types;

use std::sync::Arc;

use foldhash::HashSet;
use foldir_ir::{
    Attribute, Diagnostic, Expansion, Level, Module, OpDef, Origin, Registry, Resource, SourceFile,
    Text, Type, Version, ensure,
};
use foldir_numeric::Source;

use self::cursor::{Cursor, Read};
use self::entries::Entry;
use crate::format::{LATEST_VERSION, MAGIC, section, since};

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

/// An op's name, and whether the file's producer knew that op.
#[derive(Clone, Copy)]
struct OpName {
    def: &'static OpDef,
    was_registered: bool,
}

struct Reader<'s> {
    source: &'s Source,
    registry: &'s Registry,
    version: u64,
    strings: Vec<Text>,
    dialects: Vec<Text>,
    op_names: Vec<OpName>,
    properties: Vec<Cursor<'s>>,
    /// By handle. Only the builtin dialect's can be used.
    resources: Vec<Option<Arc<Resource>>>,
    attributes: Vec<Entry<'s, Attribute>>,
    types: Vec<Entry<'s, Type>>,
    expansion: Expansion,
    /// The names of resources that the text of an unknown dialect mentions.
    quoted_resources: HashSet<Text>,
}

fn decode(file: &SourceFile, registry: &Registry) -> Read<(Module, Option<Version>)> {
    let source = file.source();
    let mut input = Cursor::new(source.bytes());
    ensure!(crate::is_bytecode(input.rest()), "this is not MLIR bytecode");
    input.take(MAGIC.len() as u64)?;
    let version = input.varint()?;
    ensure!(
        version <= LATEST_VERSION,
        "bytecode version {version} is too new; write it with --emit-bytecode-version={LATEST_VERSION}"
    );
    let told = version_told_by(input.terminated()?.rest());

    let mut sections = [None; section::COUNT];
    while !input.is_empty() {
        let (id, contents) = input.section()?;
        let earlier = contents.pick(&sections, id.into())?;
        contents.check(earlier.is_none(), "a section is given twice")?;
        sections[usize::from(id)] = Some(contents);
    }
    let optional = |id: u8| sections[usize::from(id)];
    let required = |id| optional(id).ok_or_else(|| input.corrupt("a section is missing"));

    let mut reader = Reader {
        source,
        registry,
        version,
        strings: read_strings(required(section::STRINGS)?)?,
        dialects: Vec::new(),
        op_names: Vec::new(),
        properties: match optional(section::PROPERTIES).filter(|all| !all.is_empty()) {
            Some(mut all) => all.list(Cursor::blob)?,
            None => Vec::new(),
        },
        resources: Vec::new(),
        attributes: Vec::new(),
        types: Vec::new(),
        expansion: Expansion::default(),
        quoted_resources: HashSet::default(),
    };
    reader.read_names(required(section::DIALECTS)?)?;
    let groups = match optional(section::RESOURCE_SIZES) {
        Some(sizes) => reader.read_resources(sizes, required(section::RESOURCES)?)?,
        None => Vec::new(),
    };
    reader.locate_entries(required(section::ENTRY_SIZES)?, required(section::ENTRIES)?)?;
    let (body, region) = ops::read_top_level(&mut reader, required(section::IR)?)?;
    let mut module = Module::assemble(body, region, Some(file.clone()), groups);
    let builtin = reader.resources.into_iter().flatten();
    module.keep_resources(builtin.filter(|own| reader.quoted_resources.contains(own.name())));
    Ok((module, told))
}

/// A producer such as `MLIR24.0.0git` tells that the file is of LLVM 24. Any other leaves it open.
fn version_told_by(producer: &[u8]) -> Option<Version> {
    let release = str::from_utf8(producer).ok()?.split_once("MLIR")?.1;
    let major: u32 = release.split('.').next()?.parse().ok()?;
    (major >= Version::Llvm24 as u32).then_some(Version::Llvm24)
}

/// The lengths come first, and in reverse. Each counts a final zero.
fn read_strings(mut input: Cursor) -> Read<Vec<Text>> {
    let lengths: Vec<u64> = input.list(Cursor::varint)?;
    let string = |&len: &u64| {
        let string = input.take(len)?.rest().split_last();
        string.map(|(_, text)| text.into()).ok_or_else(|| input.corrupt("a string has no end"))
    };
    let strings = lengths.iter().rev().map(string).collect::<Read<_>>()?;
    input.finish().map(|()| strings)
}

impl Reader<'_> {
    /// Most strings are in locations, and so all are weighed like those.
    fn string(&mut self, input: &mut Cursor) -> Read<Text> {
        let string = input.one_of(&self.strings)?.clone();
        self.expand(Level::Location.weigh(string.len())).map(|()| string)
    }

    fn read_names(&mut self, mut input: Cursor) -> Read {
        self.dialects = input.list(|input| {
            let (name, has_version) = input.flagged_if(self.version >= since::DIALECT_VERSIONS)?;
            if has_version == Some(true) {
                input.section_of(section::DIALECT_VERSION)?;
            }
            input.pick(&self.strings, name).cloned()
        })?;
        if self.version >= since::OP_NAME_COUNT {
            input.varint()?;
        }
        while !input.is_empty() {
            let dialect = input.one_of(&self.dialects)?.clone();
            for _ in 0..input.varint()? {
                let (name, was_registered) = input.flagged_if(self.version >= since::PROPERTIES)?;
                let name = match &**input.pick(&self.strings, name)? {
                    [] => dialect.to_vec(),
                    name => [&*dialect, name].join(&b'.'),
                };
                self.expand(name.len())?;
                let def = self.registry.op_or_undeclared(&name)?;
                self.op_names.push(OpName { def, was_registered: was_registered == Some(true) });
            }
        }
        Ok(())
    }
}

/// The error for `what`, which only its own dialect can decode.
fn undecodable(what: impl std::fmt::Display, dialect: &str, other_way: &str) -> String {
    format!(
        "{what} in an encoding of the {dialect} dialect that foldir does not know; \
         have the file printed as text with --mlir-print-op-generic{other_way}"
    )
}
