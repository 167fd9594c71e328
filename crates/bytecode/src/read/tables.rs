//! What the file's ops refer to by number. All threads that read ops share it.

use std::sync::{Arc, OnceLock};

use foldir_ir::{Attribute, Bulk, OpDef, Registry, Resource, Text, Type};
use foldir_numeric::Source;

use super::properties::Layouts;
use super::{Allowance, Cursor, Read};
use crate::format::{attribute, section, since};

pub(super) struct Tables<'s> {
    pub(super) source: &'s Source,
    pub(super) registry: &'s Registry,
    pub(super) version: u64,
    pub(super) strings: Vec<Text>,
    pub(super) dialects: Vec<Text>,
    pub(super) op_names: Vec<OpName>,
    pub(super) properties: Vec<Cursor<'s>>,
    /// By handle. Only the builtin dialect's can be used.
    pub(super) resources: Vec<Option<Arc<Resource>>>,
    pub(super) attributes: Table<Attribute>,
    pub(super) types: Table<Type>,
}

/// An op's name, and whether the file's producer knew that op.
pub(super) struct OpName {
    pub(super) def: &'static OpDef,
    pub(super) was_registered: bool,
    pub(super) layouts: OnceLock<Layouts>,
}

/// The attributes or the types. Each is decoded when it is first used.
pub(super) struct Table<T> {
    pub(super) entries: Vec<Entry>,
    pub(super) decoded: Vec<OnceLock<(T, Bulk)>>,
}

pub(super) struct Entry {
    /// Where its data lies in the file.
    pub(super) range: std::ops::Range<usize>,
    /// The dialect whose encoding it has, unless it is text.
    pub(super) dialect: Option<u16>,
    /// Its place among those that are decoded. A position in a file has none, since there is
    /// one for each op, and it is as quick to decode again.
    pub(super) kept: Option<u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), decoded: Vec::new() }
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
        allowance.spend(foldir_ir::Level::Location.weigh(string.len())).map(|()| string.clone())
    }

    pub(super) fn read_names(&mut self, mut input: Cursor, allowance: &mut Allowance) -> Read {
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
                allowance.spend(name.len())?;
                self.op_names.push(OpName {
                    def: self.registry.op_or_undeclared(&name)?,
                    was_registered: was_registered == Some(true),
                    layouts: OnceLock::new(),
                });
            }
        }
        Ok(())
    }

    pub(super) fn locate_entries(&mut self, mut sizes: Cursor, mut data: Cursor) -> Read {
        let (attributes, types) = (sizes.number()?, sizes.number()?);
        let is_position = |mut data: Cursor| data.varint() == Ok(attribute::FILE_POSITION);
        self.attributes = self.locate(attributes, &mut sizes, &mut data, is_position)?;
        self.types = self.locate(types, &mut sizes, &mut data, |_| false)?;
        sizes.finish()
    }

    fn locate<T>(
        &self,
        count: usize,
        sizes: &mut Cursor,
        data: &mut Cursor,
        is_position: impl Fn(Cursor) -> bool,
    ) -> Read<Table<T>> {
        let (mut entries, mut kept) = (Vec::with_capacity(count.min(sizes.rest().len())), 0..);
        while entries.len() < count {
            let dialect: u16 = sizes.number()?;
            let is_builtin = **sizes.pick(&self.dialects, dialect.into())? == *b"builtin";
            for _ in 0..sizes.varint()? {
                let (len, is_binary) = sizes.flagged()?;
                sizes.check(len > 0, "an entry is empty")?;
                sizes.check(kept.start < u32::MAX, "there are too many entries")?;
                let data = data.take(len)?;
                let is_kept = !(is_binary && is_builtin && is_position(data));
                entries.push(Entry {
                    range: data.range(),
                    dialect: is_binary.then_some(dialect),
                    kept: if is_kept { kept.next() } else { None },
                });
            }
        }
        Ok(Table { entries, decoded: (0..kept.start).map(|_| OnceLock::new()).collect() })
    }
}
