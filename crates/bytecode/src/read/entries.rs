//! The tables of attributes and types. An entry is decoded when it is first used.

use std::mem;
use std::ops::Range;

use foldir_ir::text::MAX_NESTING;
use foldir_ir::{Attribute, EncodedFields, Parsed, Parser, Text, Type, ensure};
use foldir_numeric::Source;

use super::{Cursor, Read, Reader, undecodable};

/// Entries may expand to this many types and attributes, and this many more for each byte of the
/// file.
const EXPANSION_ALLOWANCE: (usize, usize) = (1 << 22, 256);

#[derive(Clone)]
pub(super) enum Entry<'s, T> {
    Encoded {
        data: Cursor<'s>,
        dialect: Text,
        is_text: bool,
    },
    /// Its parts are being decoded.
    Open,
    Decoded {
        value: T,
        depth: usize,
        size: usize,
    },
}

/// How deep and how large the module is with every shared entry written out, as it is when it is
/// printed or compared.
pub(super) struct Expansion {
    depth: usize,
    deepest: usize,
    size: usize,
    allowance: usize,
}

impl Expansion {
    pub(super) fn for_file(len: usize) -> Self {
        let allowance =
            len.saturating_mul(EXPANSION_ALLOWANCE.1).saturating_add(EXPANSION_ALLOWANCE.0);
        Self { depth: 0, deepest: 0, size: 0, allowance }
    }

    #[inline]
    pub(super) fn add(&mut self, size: usize) -> Read {
        self.size = self.size.saturating_add(size);
        ensure!(self.size <= self.allowance, "the bytecode expands to far more than its size");
        Ok(())
    }

    #[inline]
    fn reach(&mut self, levels: usize) -> Read {
        self.deepest = self.deepest.max(self.depth + levels);
        ensure!(self.depth + levels <= MAX_NESTING, "nesting is limited to {MAX_NESTING} levels");
        Ok(())
    }

    /// Goes one level deeper, until [`Self::leave`].
    pub(super) fn enter(&mut self) -> Read {
        self.reach(1)?;
        self.depth += 1;
        self.add(1)
    }

    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }
}

/// An attribute or a type.
pub(super) trait Tabled: Clone {
    const WHAT: &str;

    fn table<'r, 's>(reader: &'r mut Reader<'s>) -> &'r mut [Entry<'s, Self>];

    fn parse(parser: &mut Parser) -> Parsed<Self>;

    /// Reads the binary encoding that `dialect` gives it, if that is known.
    fn decode<'s>(
        reader: &mut Reader<'s>,
        dialect: &[u8],
        data: &mut Cursor<'s>,
    ) -> Read<Option<Self>>;
}

impl Tabled for Attribute {
    const WHAT: &str = "an attribute is";

    fn table<'r, 's>(reader: &'r mut Reader<'s>) -> &'r mut [Entry<'s, Self>] {
        &mut reader.attributes
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.attribute()
    }

    fn decode<'s>(
        reader: &mut Reader<'s>,
        dialect: &[u8],
        data: &mut Cursor<'s>,
    ) -> Read<Option<Self>> {
        if dialect == b"builtin" { reader.builtin_attribute(data) } else { Ok(None) }
    }
}

impl Tabled for Type {
    const WHAT: &str = "a type is";

    fn table<'r, 's>(reader: &'r mut Reader<'s>) -> &'r mut [Entry<'s, Self>] {
        &mut reader.types
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.ty()
    }

    fn decode<'s>(
        reader: &mut Reader<'s>,
        dialect: &[u8],
        data: &mut Cursor<'s>,
    ) -> Read<Option<Self>> {
        if dialect == b"builtin" {
            return reader.builtin_type(data);
        }
        let spell = reader.registry.dialect(dialect).and_then(|dialect| dialect.spell_encoded_type);
        let Some(text) = spell.map_or(Ok(None), |spell| spell(&mut Fields { reader, data }))?
        else {
            return Ok(None);
        };
        let len = text.len();
        reader.parse_text(&text.into_bytes().into(), 0..len).map(Some)
    }
}

struct Fields<'r, 's> {
    reader: &'r mut Reader<'s>,
    data: &'r mut Cursor<'s>,
}

impl EncodedFields for Fields<'_, '_> {
    fn unsigned(&mut self) -> Read<u64> {
        self.data.varint()
    }

    fn signed(&mut self) -> Read<i64> {
        self.data.signed()
    }

    fn ty(&mut self) -> Read<Type> {
        self.reader.entry(self.data)
    }

    fn attribute(&mut self) -> Read<Attribute> {
        self.reader.entry(self.data)
    }

    fn charge(&mut self, items: usize) -> Read {
        self.reader.expansion.add(items)
    }
}

impl<'s> Reader<'s> {
    pub(super) fn locate_entries(&mut self, mut sizes: Cursor<'s>, mut data: Cursor<'s>) -> Read {
        let (attributes, types) = (sizes.number()?, sizes.number()?);
        self.attributes = self.locate(attributes, &mut sizes, &mut data)?;
        self.types = self.locate(types, &mut sizes, &mut data)?;
        sizes.finish()
    }

    fn locate<T>(
        &self,
        count: usize,
        sizes: &mut Cursor,
        data: &mut Cursor<'s>,
    ) -> Read<Vec<Entry<'s, T>>> {
        let mut entries = Vec::new();
        while entries.len() < count {
            let dialect = sizes.one_of(&self.dialects)?;
            for _ in 0..sizes.varint()? {
                let (len, is_binary) = sizes.flagged()?;
                sizes.check(len > 0, "an entry is empty")?;
                let (data, dialect) = (data.take(len)?, dialect.clone());
                entries.push(Entry::Encoded { data, dialect, is_text: !is_binary });
            }
        }
        Ok(entries)
    }

    /// The attribute or type whose index comes next.
    #[inline]
    pub(super) fn entry<T: Tabled>(&mut self, input: &mut Cursor) -> Read<T> {
        let index = input.varint()?;
        self.entry_at(*input, index)
    }

    pub(super) fn entry_at<T: Tabled>(&mut self, user: Cursor, index: u64) -> Read<T> {
        let (mut data, dialect, is_text) = match user.pick(T::table(self), index)?.clone() {
            Entry::Encoded { data, dialect, is_text } => (data, dialect, is_text),
            Entry::Open => return Err(user.corrupt("an entry contains itself")),
            Entry::Decoded { value, depth, size } => {
                self.expansion.reach(depth)?;
                return self.expansion.add(size).map(|()| value);
            }
        };
        T::table(self)[index as usize] = Entry::Open;
        let Expansion { depth: start, size: size_before, .. } = self.expansion;
        let deepest_before = mem::replace(&mut self.expansion.deepest, start);
        self.expansion.enter()?;
        let value = if is_text {
            self.parse_text(self.source, data.terminated()?.range())?
        } else {
            let decoded = T::decode(self, &dialect, &mut data)?;
            decoded.ok_or_else(|| undecodable(T::WHAT, &dialect.to_string_lossy(), ""))?
        };
        data.finish()?;
        self.expansion.leave();
        let (depth, size) = (self.expansion.deepest - start, self.expansion.size - size_before);
        self.expansion.deepest = self.expansion.deepest.max(deepest_before);
        T::table(self)[index as usize] = Entry::Decoded { value: value.clone(), depth, size };
        Ok(value)
    }

    fn parse_text<T: Tabled>(&self, source: &Source, range: Range<usize>) -> Read<T> {
        let mut parser = Parser::new(source, range, self.registry);
        let value = T::parse(&mut parser).map_err(|error| error.message().to_owned())?;
        ensure!(parser.is_at_end(), "{} followed by more text", T::WHAT);
        Ok(value)
    }
}
