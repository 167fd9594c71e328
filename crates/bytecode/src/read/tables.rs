//! What the file's ops refer to by number. All threads that read ops share it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use foldir_ir::source::limits::{Bulk, Level};
use foldir_ir::{Attribute, OpDef, Registry, Resource, Text, Type, require};
use foldir_numeric::Source;

use super::properties::Layouts;
use super::{Allowance, Cursor, Read};
use crate::format::{MERGED_PROPERTIES, attribute, section, since};

pub(super) struct Tables<'s> {
    pub(super) source: &'s Source,
    pub(super) registry: &'s Registry,
    pub(super) version: u64,
    /// Whether the id of a `distinct[…]` in text holds for the file, and not only for its entry.
    pub(super) has_file_wide_ids: bool,
    pub(super) strings: Vec<Text>,
    pub(super) dialects: Vec<Text>,
    pub(super) op_names: Vec<OpName>,
    pub(super) properties: Vec<Cursor<'s>>,
    /// The numbers of the two parts of each dictionary that [`MERGED_PROPERTIES`] lists.
    pub(super) merged: HashMap<u64, [u64; 2]>,
    /// By handle. Only the builtin dialect's can be used.
    pub(super) resources: Vec<Option<Arc<Resource>>>,
    pub(super) attributes: Table<Attribute>,
    pub(super) types: Table<Type>,
    /// The number of the name of the text that the file was made from: that of its first position.
    pub(super) original: Option<u64>,
}

/// An op's name, and whether the file's producer knew that op.
pub(super) struct OpName {
    pub(super) def: &'static OpDef,
    pub(super) was_registered: bool,
    pub(super) layouts: OnceLock<Layouts>,
}

/// The attributes or the types.
pub(super) struct Table<T> {
    pub(super) entries: Vec<Entry>,
    pub(super) encoded: Vec<Encoded<T>>,
}

#[derive(Clone, Copy)]
pub(super) enum Entry {
    /// A line and column of the original text. There is one for each op, so it takes little room.
    Position(u32, u32),
    /// Its place in [`Table::encoded`].
    Encoded(u32),
}

/// An entry that is decoded when it is first used.
pub(super) struct Encoded<T> {
    /// Where its data lies in the file.
    pub(super) range: Range<usize>,
    /// The dialect whose encoding it has, unless it is text.
    pub(super) dialect: Option<u32>,
    pub(super) decoded: OnceLock<(T, Bulk)>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), encoded: Vec::new() }
    }
}

/// The lengths come first, and in reverse. Each counts a final zero.
pub(super) fn read_strings(mut input: Cursor) -> Read<Vec<Text>> {
    let lengths: Vec<u64> = input.list(Cursor::varint)?;
    let string = |&len: &u64| {
        let string = input.take(len)?.rest().split_last();
        string.map(|(_, text)| text.into()).ok_or_else(|| input.corrupt("a string has no end"))
    };
    let strings = lengths.iter().rev().map(string).collect::<Read<_>>()?;
    input.finish().map(|()| strings)
}

impl Tables<'_> {
    /// Most strings are in locations, and so all are weighed like those.
    pub(super) fn string(&self, input: &mut Cursor, allowance: &mut Allowance) -> Read<Text> {
        let string = input.one_of(&self.strings)?;
        allowance.spend(Level::Location.weigh(string.len())).map(|()| string.clone())
    }

    pub(super) fn read_merged(&mut self) -> Read {
        let last = self.properties.last().copied();
        if let Some(mut list) = last.filter(|last| last.rest().starts_with(MERGED_PROPERTIES)) {
            list.take(MERGED_PROPERTIES.len() as u64)?;
            while !list.is_empty() {
                self.merged.insert(list.varint()?, [list.varint()?, list.varint()?]);
            }
        }
        Ok(())
    }

    /// Reads the names of dialects and ops. Gives each dialect that has a version, with that.
    pub(super) fn read_names(
        &mut self,
        mut input: Cursor,
        allowance: &mut Allowance,
    ) -> Read<Vec<(Text, Text)>> {
        let mut versions = Vec::new();
        self.dialects = input.list(|input| {
            let (name, has_version) = input.flagged_if(self.version >= since::DIALECT_VERSIONS)?;
            let name = input.pick(&self.strings, name)?.clone();
            if has_version == Some(true) {
                let version = input.section_of(section::DIALECT_VERSION)?;
                versions.push((name.clone(), version.rest().into()));
            }
            Ok(name)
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
                allowance.spend(name.len())?;
                self.op_names.push(OpName {
                    def: self.registry.op_or_undeclared(&name)?,
                    was_registered: was_registered == Some(true),
                    layouts: OnceLock::new(),
                });
            }
        }
        Ok(versions)
    }

    pub(super) fn locate_entries(&mut self, mut sizes: Cursor, mut data: Cursor) -> Read {
        let (attributes, types) = (sizes.number()?, sizes.number()?);
        let mut original = None;
        let position = |mut data: Cursor| {
            require(data.varint().ok()? == attribute::FILE_POSITION)?;
            let (name, line, column) =
                (data.varint().ok()?, data.number().ok()?, data.number().ok()?);
            (data.is_empty() && *original.get_or_insert(name) == name)
                .then_some(Entry::Position(line, column))
        };
        self.attributes = self.locate(attributes, &mut sizes, &mut data, position)?;
        self.types = self.locate(types, &mut sizes, &mut data, |_| None)?;
        self.original = original;
        sizes.finish()
    }

    /// Finds `count` entries. `read_now` may read one that has a builtin encoding at once.
    fn locate<T>(
        &self,
        count: usize,
        sizes: &mut Cursor,
        data: &mut Cursor,
        mut read_now: impl FnMut(Cursor) -> Option<Entry>,
    ) -> Read<Table<T>> {
        let (mut entries, mut encoded) =
            (Vec::with_capacity(count.min(sizes.rest().len())), Vec::new());
        while entries.len() < count {
            let dialect: u32 = sizes.number()?;
            let is_builtin = **sizes.pick(&self.dialects, dialect.into())? == *b"builtin";
            for _ in 0..sizes.varint()? {
                let (len, is_binary) = sizes.flagged()?;
                sizes.check(len > 0, "an entry is empty")?;
                sizes.check(encoded.len() < u32::MAX as usize, "there are too many entries")?;
                let data = data.take(len)?;
                let read = if is_binary && is_builtin { read_now(data) } else { None };
                entries.push(read.unwrap_or_else(|| {
                    let (range, dialect) = (data.range(), is_binary.then_some(dialect));
                    encoded.push(Encoded { range, dialect, decoded: OnceLock::new() });
                    Entry::Encoded(encoded.len() as u32 - 1)
                }));
            }
        }
        Ok(Table { entries, encoded })
    }
}
