//! The writer: the file's sections, and the tables that its ops refer to.
//!
//! It uses the forms that mean the same to every release of LLVM. An op's own attributes go by
//! name, since the layout of its properties changes between releases, and a type goes as text.

mod attributes;
mod ops;
mod output;
mod resources;

use std::hash::Hash;
use std::io;
use std::sync::Arc;

use foldhash::HashMap;
use foldir_ir::{Attribute, Module, OpDef, Registry, Resource, SourceFile, Text, Type};

use self::output::Output;
use crate::format::{LATEST_VERSION, MAGIC, section};

/// Writes `module` as bytecode. `out` needs no buffer of its own, and constants are streamed to it.
///
/// `registry` tells which undeclared ops MLIR knows, and so takes the properties of by name.
///
/// # Errors
/// If `out` fails, or a resource asks for an alignment of over a mebibyte.
pub fn write(module: &Module, registry: &Registry, out: &mut dyn io::Write) -> io::Result<()> {
    let mut writer = Writer::new(module.file(), registry);
    module.kept_resources().iter().for_each(|kept| _ = writer.resources.number(kept));
    let ir = writer.top_level(module.op());

    let mut file = Output::default();
    file.bytes(MAGIC);
    file.varint(LATEST_VERSION);
    let (own, release) = (env!("CARGO_PKG_VERSION"), module.version() as u8);
    file.bytes(format!("foldir {own} for MLIR{release}\0").as_bytes());
    file.section(section::IR, ir);
    writer.resource_sections(module.resource_groups(), &mut file)?;
    writer.finish(&mut file);
    file.write(out)
}

/// Numbers distinct items in the order in which they come.
struct Table<T>(HashMap<T, u64>);

impl<T: Eq + Hash + Clone> Table<T> {
    fn new() -> Self {
        Self(HashMap::default())
    }

    #[inline]
    fn number(&mut self, item: &T) -> u64 {
        self.0.get(item).copied().unwrap_or_else(|| {
            let next = self.0.len() as u64;
            self.0.insert(item.clone(), next);
            next
        })
    }

    fn in_order(&self) -> Vec<T> {
        let mut items: Vec<_> = self.0.iter().collect();
        items.sort_unstable_by_key(|&(_, number)| number);
        items.into_iter().map(|(item, _)| item.clone()).collect()
    }
}

/// Encoded attributes or types.
#[derive(Default)]
struct Entries {
    count: u64,
    sizes: Output,
    data: Output,
}

impl Entries {
    fn add(&mut self, entry: Output, is_binary: bool) -> u64 {
        self.sizes.flagged(entry.len(), is_binary);
        self.data.append(entry);
        self.count += 1;
        self.count - 1
    }

    fn add_text(&mut self, item: impl std::fmt::Display) -> u64 {
        let mut entry = Output::default();
        entry.bytes(format!("{item}\0").as_bytes());
        self.add(entry, false)
    }
}

struct Writer<'m> {
    file: Option<&'m SourceFile>,
    registry: &'m Registry,
    strings: Table<Text>,
    dialects: Table<Text>,
    op_names: Table<&'static OpDef>,
    /// The numbers of the attributes that unregistered ops have as their properties.
    properties: Table<u64>,
    resources: Table<Arc<Resource>>,
    types: Table<Type>,
    attribute_numbers: HashMap<Attribute, u64>,
    attributes: Entries,
}

impl<'m> Writer<'m> {
    fn new(file: Option<&'m SourceFile>, registry: &'m Registry) -> Self {
        Self {
            file,
            registry,
            strings: Table::new(),
            dialects: Table::new(),
            op_names: Table::new(),
            properties: Table::new(),
            resources: Table::new(),
            types: Table::new(),
            attribute_numbers: HashMap::default(),
            attributes: Entries::default(),
        }
    }

    /// Adds the sections that hold the tables.
    fn finish(mut self, file: &mut Output) {
        let mut types = Entries::default();
        for ty in self.types.in_order() {
            types.add_text(ty);
        }
        let builtin = self.dialects.number(&"builtin".into());
        let names = self.names_section();

        // A dialect only matters to a binary entry, and those are all builtin.
        let (mut sizes, mut data) = (Output::default(), Output::default());
        sizes.varint(self.attributes.count);
        sizes.varint(types.count);
        for entries in [self.attributes, types].into_iter().filter(|entries| entries.count > 0) {
            sizes.varint(builtin);
            sizes.varint(entries.count);
            sizes.append(entries.sizes);
            data.append(entries.data);
        }
        file.section(section::DIALECTS, names);
        file.section(section::ENTRY_SIZES, sizes);
        file.section(section::ENTRIES, data);
        file.section(section::PROPERTIES, properties_section(&self.properties.in_order()));
        file.section(section::STRINGS, strings_section(&self.strings.in_order()));
    }

    fn names_section(&mut self) -> Output {
        let (ops, mut groups) = (self.op_names.in_order(), Output::default());
        for def in &ops {
            let (dialect, name) = def.name.split_once('.').unwrap_or((def.name, ""));
            groups.varint(self.dialects.number(&dialect.into()));
            groups.count(1);
            groups.flagged(self.strings.number(&name.into()), def.is_registered());
        }
        let (dialects, mut out) = (self.dialects.in_order(), Output::default());
        out.count(dialects.len());
        dialects.iter().for_each(|name| out.flagged(self.strings.number(name), false));
        out.count(ops.len());
        out.append(groups);
        out
    }
}

fn properties_section(attributes: &[u64]) -> Output {
    let mut out = Output::default();
    out.count(attributes.len());
    for &attribute in attributes {
        let mut entry = Output::default();
        entry.varint(attribute);
        out.varint(entry.len());
        out.append(entry);
    }
    out
}

fn strings_section(strings: &[Text]) -> Output {
    let mut out = Output::default();
    out.list(strings.iter().rev().map(|string| string.len() as u64 + 1));
    for string in strings {
        out.bytes(string);
        out.byte(0);
    }
    out
}
