//! The tables of attributes and types. An entry is decoded when it is first used.

use std::ops::Range;

use foldir_ir::{Attribute, Bulk, EncodedFields, Level, Parsed, Parser, Text, Type, ensure};
use foldir_numeric::Source;

use super::attributes::is_location;
use super::{Cursor, Read, Reader, undecodable};

/// A byte of bytecode may expand as far as this many of text.
const DENSITY: usize = 8;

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
        bulk: Bulk,
    },
}

/// An attribute or a type.
pub(super) trait Tabled: Clone {
    const WHAT: &str;

    fn table<'r, 's>(reader: &'r mut Reader<'s>) -> &'r mut [Entry<'s, Self>];

    fn parse(parser: &mut Parser) -> Parsed<Self>;

    /// The step of nesting that the builtin encoding with this code takes.
    fn level(_code: u64) -> Level {
        Level::Whole
    }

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

    fn level(code: u64) -> Level {
        if is_location(code) { Level::Location } else { Level::Whole }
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
        self.reader.expand(items)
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
            Entry::Decoded { value, bulk } => {
                self.expansion.repeat(bulk, self.len_as_text())?;
                return Ok(value);
            }
        };
        T::table(self)[index as usize] = Entry::Open;
        let level = if is_text { Level::Whole } else { T::level(data.clone().varint()?) };
        let (mark, len) = (self.expansion.mark(), data.rest().len());
        self.expansion.enter(level)?;
        let value = if is_text {
            self.parse_text(self.source, data.terminated()?.range())?
        } else {
            let decoded = T::decode(self, &dialect, &mut data)?;
            decoded.ok_or_else(|| undecodable(T::WHAT, &dialect.to_string_lossy(), ""))?
        };
        data.finish()?;
        self.expansion.leave(level);
        self.expand(level.weigh(len))?;
        let bulk = self.expansion.since(mark);
        T::table(self)[index as usize] = Entry::Decoded { value: value.clone(), bulk };
        Ok(value)
    }

    fn parse_text<T: Tabled>(&mut self, source: &Source, range: Range<usize>) -> Read<T> {
        let mut parser = Parser::new(source, range, self.registry);
        *parser.expansion() = self.expansion.fork();
        let value = T::parse(&mut parser).map_err(|error| error.message().to_owned())?;
        ensure!(parser.is_at_end(), "{} followed by more text", T::WHAT);
        self.expansion.join(*parser.expansion());
        self.quoted_resources.extend(parser.quoted_resources().iter().cloned());
        Ok(value)
    }

    fn len_as_text(&self) -> usize {
        self.source.bytes().len().saturating_mul(DENSITY)
    }

    /// Counts `size` bytes that the module would take, were its shared entries written out.
    #[inline]
    pub(super) fn expand(&mut self, size: usize) -> Read {
        Ok(self.expansion.add(size, self.len_as_text())?)
    }
}
