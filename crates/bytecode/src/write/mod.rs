//! The writer: the file's sections, and the tables that its ops refer to.
//!
//! It uses the forms that mean the same to every release of LLVM. An op's own attributes go by
//! name, since the layout of its properties changes between releases, and for an unknown op is
//! not known.

mod attributes;
mod distinct;
mod entries;
mod locations;
mod ops;
mod output;
mod resources;
mod types;

use std::collections::BTreeMap;
use std::hash::Hash;
use std::io;
use std::sync::Arc;

use foldhash::HashMap;
use foldir_ir::{
    Attribute, LocationKind, Module, OpDef, Registry, Resource, SourceFile, Text, Type,
};

use self::distinct::Identities;
pub use self::distinct::SharedIdentity;
use self::entries::Entries;
use self::output::{Output, Payload};
use crate::format::{LATEST_VERSION, MAGIC, MERGED_PROPERTIES, PRODUCER, section};

/// Writes `module` as bytecode. `out` needs no buffer of its own, and constants are streamed to it.
/// The bytes do not depend on the registry.
///
/// # Errors
/// If `out` fails, or a resource asks for an alignment of over a mebibyte. If bytecode cannot
/// hold the module, the error is a [`SharedIdentity`], and nothing has been written.
pub fn write(module: &Module, _: &Registry, out: &mut dyn io::Write) -> io::Result<()> {
    let mut writer = Writer { file: module.file(), ..Writer::default() };
    module.kept_resources().iter().for_each(|kept| _ = writer.resource(kept));
    let ir = writer.top_level(module.op());
    if writer.identities.is_any_split {
        return Err(io::Error::other(SharedIdentity));
    }

    let mut file = Output::default();
    file.bytes(MAGIC);
    file.varint(LATEST_VERSION);
    let (own, release) = (env!("CARGO_PKG_VERSION"), module.version() as u8);
    file.bytes(format!("{PRODUCER} {own} for MLIR{release}\0").as_bytes());
    file.section(section::IR, ir);
    writer.resource_sections(module.resource_groups(), &mut file)?;
    writer.finish(module.dialect_versions(), &mut file);
    Payload::Nested(file).write(out)
}

/// Numbers distinct items in the order in which they come.
struct Table<T>(HashMap<T, u64>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Eq + Hash + Clone> Table<T> {
    #[inline]
    fn number(&mut self, item: &T) -> u64 {
        self.0.get(item).copied().unwrap_or_else(|| {
            let next = self.0.len() as u64;
            self.0.insert(item.clone(), next);
            next
        })
    }

    fn in_order(&self) -> Vec<T> {
        let mut items = vec![None; self.0.len()];
        self.0.iter().for_each(|(item, &number)| items[number as usize] = Some(item.clone()));
        items.into_iter().flatten().collect()
    }
}

#[derive(Default)]
struct Writer<'m> {
    file: Option<&'m SourceFile>,
    strings: Table<Text>,
    dialects: Table<Text>,
    op_names: Table<&'static OpDef>,
    /// The properties that cannot go by name: native ones, and those of unknown ops that are no
    /// dictionary.
    properties: Table<Vec<u8>>,
    /// The number of the dictionary that merges an unknown op's properties and other attributes,
    /// by the numbers of those two.
    merged: BTreeMap<[u64; 2], u64>,
    resources: Table<Arc<Resource>>,
    /// The one that is written for every `__elided__`.
    placeholder: Option<Arc<Resource>>,
    identities: Identities,
    types: Entries,
    type_numbers: HashMap<Type, u64>,
    attributes: Entries,

    // What saves encoding an attribute again, each with the attribute's number.
    /// By the number of the string.
    names: Vec<Option<u64>>,
    slot_names: HashMap<(&'static OpDef, usize), u64>,
    last_file: Option<(Text, u64)>,
    /// By address, which the module keeps from being used again.
    chains: HashMap<*const LocationKind, u64>,
    kept: HashMap<(u64, Attribute), u64>,

    first_by_hash: HashMap<u64, Attribute>,
    spare_outputs: Vec<Output>,
}

impl Writer<'_> {
    /// Adds the sections that hold the tables.
    fn finish(mut self, versions: &[(Text, Text)], file: &mut Output) {
        let builtin = self.dialects.number(&"builtin".into());
        let names = self.names_section(versions);
        let properties = self.properties_section();

        // A dialect only matters to a binary entry, and those are all builtin.
        let (mut sizes, mut data) = (Output::default(), Output::default());
        sizes.varint(self.attributes.count);
        sizes.varint(self.types.count);
        for entries in [self.attributes, self.types].into_iter().filter(|entries| entries.count > 0)
        {
            sizes.varint(builtin);
            sizes.varint(entries.count);
            sizes.append(entries.sizes);
            data.append(entries.data);
        }
        file.section(section::DIALECTS, names);
        file.section(section::ENTRY_SIZES, sizes);
        file.section(section::ENTRIES, data);
        file.section(section::PROPERTIES, properties);
        file.section(section::STRINGS, strings_section(&self.strings.in_order()));
    }

    fn names_section(&mut self, versions: &[(Text, Text)]) -> Output {
        let (ops, mut groups) = (self.op_names.in_order(), Output::default());
        for def in &ops {
            let (dialect, name) = def.name.split_once('.').unwrap_or((def.name, ""));
            groups.varint(self.dialects.number(&dialect.into()));
            groups.count(1);
            groups.flagged(self.strings.number(&name.into()), def.is_registered());
        }
        versions.iter().for_each(|(dialect, _)| _ = self.dialects.number(dialect));
        let versions: HashMap<_, _> = versions.iter().cloned().collect();
        let (dialects, mut out) = (self.dialects.in_order(), Output::default());
        out.count(dialects.len());
        for name in &dialects {
            out.flagged(self.strings.number(name), versions.contains_key(name));
            if let Some(version) = versions.get(name) {
                out.byte(section::DIALECT_VERSION);
                out.sized(|out| out.bytes(version));
            }
        }
        out.count(ops.len());
        out.append(groups);
        out
    }

    fn properties_section(&self) -> Output {
        let (entries, mut out) = (self.properties.in_order(), Output::default());
        out.count(entries.len() + usize::from(!self.merged.is_empty()));
        for entry in entries {
            out.sized(|out| out.bytes(&entry));
        }
        if !self.merged.is_empty() {
            out.sized(|out| {
                out.bytes(MERGED_PROPERTIES);
                for (&[properties, others], &merged) in &self.merged {
                    [merged, properties, others].into_iter().for_each(|number| out.varint(number));
                }
            });
        }
        out
    }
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
