//! Attributes and types, by their numbers.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use foldir_ir::source::limits::Level;
use foldir_ir::text::renumber_distinct;
use foldir_ir::{Attribute, EncodedFields, Location, LocationKind, Parsed, Parser, Type, ensure};
use foldir_numeric::Source;

use super::locations::is_location;
use super::tables::{Encoded, Entry};
use super::{Cursor, Read, Reader, Table, Tables, undecodable};

/// An attribute or a type.
pub(super) trait TableItem: Clone + 'static {
    const WHAT: &str;

    fn table<'s>(tables: &'s Tables) -> &'s Table<Self>;

    fn parse(parser: &mut Parser) -> Parsed<Self>;

    /// What an [`Entry::Position`] stands for.
    fn position(_: &mut Reader, _start: (u32, u32)) -> Read<Self> {
        unreachable!("only attributes are read as positions")
    }

    /// The step of nesting that the builtin encoding with this code takes.
    fn level(_code: u64) -> Level {
        Level::Whole
    }

    /// Reads the binary encoding that `dialect` gives it, if that is known.
    fn decode(reader: &mut Reader, dialect: &[u8], data: &mut Cursor) -> Read<Option<Self>>;
}

impl TableItem for Attribute {
    const WHAT: &str = "an attribute is";

    fn table<'s>(tables: &'s Tables) -> &'s Table<Self> {
        &tables.attributes
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.attribute()
    }

    fn position(reader: &mut Reader, start: (u32, u32)) -> Read<Self> {
        let name = reader.original_name()?.clone();
        Ok(Self::Location(Location::new(LocationKind::File { name, start, end: start })))
    }

    fn level(code: u64) -> Level {
        if is_location(code) { Level::Location } else { Level::Whole }
    }

    fn decode(reader: &mut Reader, dialect: &[u8], data: &mut Cursor) -> Read<Option<Self>> {
        if dialect == b"builtin" {
            return reader.builtin_attribute(data);
        }
        let decode = reader.tables.registry.dialect(dialect).and_then(|own| own.decode_attribute);
        decode.map_or(Ok(None), |decode| decode(&mut Fields { reader, data }))
    }
}

impl TableItem for Type {
    const WHAT: &str = "a type is";

    fn table<'s>(tables: &'s Tables) -> &'s Table<Self> {
        &tables.types
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.ty()
    }

    fn decode(reader: &mut Reader, dialect: &[u8], data: &mut Cursor) -> Read<Option<Self>> {
        if dialect == b"builtin" {
            return reader.builtin_type(data);
        }
        let decode = reader.tables.registry.dialect(dialect).and_then(|own| own.decode_type);
        decode.map_or(Ok(None), |decode| decode(&mut Fields { reader, data }))
    }
}

struct Fields<'r, 's, 'd> {
    reader: &'r mut Reader<'s>,
    data: &'r mut Cursor<'d>,
}

impl EncodedFields for Fields<'_, '_, '_> {
    fn unsigned(&mut self) -> Read<u64> {
        self.data.varint()
    }

    fn signed(&mut self) -> Read<i64> {
        self.data.signed()
    }

    fn bool(&mut self) -> Read<bool> {
        Ok(self.data.byte()? != 0)
    }

    fn ty(&mut self) -> Read<Type> {
        self.reader.entry(self.data)
    }

    fn attribute(&mut self) -> Read<Attribute> {
        self.reader.entry(self.data)
    }

    fn charge(&mut self, items: usize) -> Read {
        self.reader.allowance.spend(items)
    }
}

impl<'s> Reader<'s> {
    /// The attribute or type whose index comes next.
    #[inline]
    pub(super) fn entry<T: TableItem>(&mut self, input: &mut Cursor) -> Read<T> {
        let index = input.varint()?;
        self.entry_at::<T>(*input, index).map(Cow::into_owned)
    }

    #[inline(always)]
    pub(super) fn entry_at<T: TableItem>(&mut self, user: Cursor, index: u64) -> Read<Cow<'s, T>> {
        let table = T::table(self.tables);
        let entry = match *user.pick(&table.entries, index)? {
            Entry::Encoded(index) => &table.encoded[index as usize],
            Entry::Position(line, column) => {
                return T::position(self, (line, column)).map(Cow::Owned);
            }
        };
        if let Some((value, bulk)) = entry.decoded.get() {
            self.allowance.expansion.repeat(*bulk, self.allowance.len_as_text)?;
            return Ok(Cow::Borrowed(value));
        }
        // Threads may race to here, and all take the winner's value.
        // An entry that contains itself meets the limit on nesting.
        let mark = self.allowance.expansion.mark();
        let decoded = (self.decode(entry)?, self.allowance.expansion.since(mark));
        Ok(Cow::Borrowed(&entry.decoded.get_or_init(|| decoded).0))
    }

    fn decode<T: TableItem>(&mut self, entry: &Encoded<T>) -> Read<T> {
        let tables = self.tables;
        let mut data = Cursor::within(tables.source.bytes(), entry.range.clone());
        let dialect = entry.dialect.map(|dialect| &tables.dialects[dialect as usize]);
        let level = if dialect.is_some() { T::level(data.clone().varint()?) } else { Level::Whole };
        self.allowance.expansion.enter(level)?;
        let value = match dialect {
            Some(dialect) => T::decode(self, dialect, &mut data)?
                .ok_or_else(|| undecodable(T::WHAT, &dialect.to_string_lossy(), ""))?,
            None => self.text_entry(data.terminated()?)?,
        };
        data.finish()?;
        self.allowance.expansion.leave(level);
        self.allowance.spend(level.weigh(entry.range.len())).map(|()| value)
    }

    /// MLIR numbers the distinct attributes of each entry from 0, so they get ids of their own.
    #[inline(never)]
    fn text_entry<T: TableItem>(&mut self, text: Cursor) -> Read<T> {
        let (first, mut ids) = (text.range().start, HashMap::default());
        let own_id = |id| {
            let next = (first + ids.len()) as u64;
            *ids.entry(id).or_insert(next)
        };
        match (!self.tables.has_file_wide_ids).then(|| renumber_distinct(text.rest(), own_id)) {
            Some(Cow::Owned(renumbered)) => {
                let len = renumbered.len();
                self.parse_text(&renumbered.into(), 0..len)
            }
            _ => self.parse_text(self.tables.source, text.range()),
        }
    }

    #[inline(never)]
    fn parse_text<T: TableItem>(&mut self, source: &Source, range: Range<usize>) -> Read<T> {
        let mut parser = Parser::new(source, range, self.tables.registry);
        *parser.expansion() = self.allowance.expansion.fork();
        let value = T::parse(&mut parser).map_err(|error| error.message().to_owned())?;
        ensure!(parser.is_at_end(), "{} followed by more text", T::WHAT);
        self.allowance.expansion.join(*parser.expansion());
        self.quoted_resources.extend(parser.quoted_resources().iter().cloned());
        Ok(value)
    }
}
