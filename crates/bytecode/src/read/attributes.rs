//! The builtin attributes.

use std::borrow::Cow;
use std::iter::once;
use std::sync::Arc;

use foldir_ir::{
    Attribute, DenseArray, Distinct, Elements, ElementsData, Location, StridedLayout, Text, Type,
    Version,
};
use foldir_numeric::{Blob, Int};

use super::locations::is_location;
use super::{Cursor, Read, Reader};
use crate::format::attribute::*;

impl<'s> Reader<'s> {
    pub(super) fn builtin_attribute(&mut self, input: &mut Cursor) -> Read<Option<Attribute>> {
        match input.varint()? {
            code if is_location(code) => self
                .location_kind(code, input)
                .map(|kind| Some(Attribute::Location(Location::new(kind)))),
            code => self.other_attribute(code, input),
        }
    }

    /// Its large frame is kept out of the chains of locations, which nest deepest.
    #[inline(never)]
    fn other_attribute(&mut self, code: u64, input: &mut Cursor) -> Read<Option<Attribute>> {
        Ok(Some(match code {
            ARRAY => Attribute::Array(input.list(|input| self.entry(input))?),
            DICTIONARY => Attribute::Dictionary(
                input.list(|input| Ok((self.name(input)?, self.entry(input)?)))?,
            ),
            STRING => Attribute::string(self.string(input)?),
            TYPED_STRING => Attribute::String(self.string(input)?, Some(self.entry(input)?)),
            SYMBOL => Attribute::Symbol(self.name(input)?),
            NESTED_SYMBOL => self.nested_symbol(input)?,
            TYPE => Attribute::Type(self.entry(input)?),
            UNIT => Attribute::Unit,
            code @ (INTEGER | FLOAT) => self.scalar(code == FLOAT, input)?,
            DENSE_ARRAY => Attribute::DenseArray(self.dense_array(input)?),
            code @ (RESOURCE | DENSE | DENSE_STRINGS | SPARSE) => {
                self.elements(code, input)?.into()
            }
            DISTINCT => {
                // Counted from the top, its place in the file is an id that no text has.
                let id = u64::MAX - input.range().start as u64;
                Attribute::Distinct(Distinct { id, contents: Arc::new(self.entry(input)?) })
            }
            AFFINE_MAP => Attribute::AffineMap(Arc::new(self.affine_map(input)?)),
            INTEGER_SET => Attribute::IntegerSet(Arc::new(self.integer_set(input)?)),
            STRIDED => {
                let (offset, strides) = (input.signed()?, input.list(Cursor::signed)?);
                Attribute::Strided(Arc::new(StridedLayout { offset, strides }))
            }
            _ => return Ok(None),
        }))
    }

    /// What `pick` finds in the next attribute.
    #[inline]
    pub(super) fn part_of<T>(
        &mut self,
        input: &mut Cursor,
        pick: impl FnOnce(Cow<'s, Attribute>) -> Option<T>,
    ) -> Read<T> {
        let index = input.varint()?;
        pick(self.entry_at(*input, index)?)
            .ok_or_else(|| input.corrupt("an attribute is of the wrong kind"))
    }

    pub(super) fn name(&mut self, input: &mut Cursor) -> Read<Text> {
        self.part_of(input, |name| name.as_text().cloned())
    }

    fn nested_symbol(&mut self, input: &mut Cursor) -> Read<Attribute> {
        let symbol = |found: Cow<Attribute>| match &*found {
            Attribute::Symbol(name) => Some(name.clone()),
            _ => None,
        };
        let (root, inner): (_, Vec<_>) =
            (self.name(input)?, input.list(|input| self.part_of(input, symbol))?);
        Ok(if inner.is_empty() {
            Attribute::Symbol(root)
        } else {
            Attribute::NestedSymbol(once(root).chain(inner).collect())
        })
    }

    fn scalar(&mut self, is_float: bool, input: &mut Cursor) -> Read<Attribute> {
        let ty: Type = self.entry(input)?;
        let is_right = if is_float { ty.is_float() } else { ty.is_int() || ty == Type::INDEX };
        input.check(is_right, "a number has the wrong type")?;
        let width = ty.width().unwrap_or(64);
        self.allowance.spend(width as usize / 8)?;
        let bits = input.bits(width)?;
        Ok(if is_float { Attribute::Float(ty, bits) } else { Attribute::Int(ty, bits) })
    }

    fn dense_array(&mut self, input: &mut Cursor) -> Read<DenseArray> {
        let (element, count, bytes): (Type, _, _) =
            (self.entry(input)?, input.varint()?, input.blob()?.rest());
        let width = element.width().filter(|&width| width == 1 || width.is_multiple_of(8));
        let width = width.ok_or_else(|| input.corrupt("a dense array has the wrong type"))?;
        let (size, count) = (width.div_ceil(8) as usize, count.try_into().unwrap_or(usize::MAX));
        let is_filled = size.checked_mul(count) == Some(bytes.len());
        input.check(is_filled, "a dense array has the wrong size")?;
        if size == 0 {
            // Items of `i0` take memory, but no bytes of the file.
            self.allowance.spend(count.saturating_mul(size_of::<i64>()))?;
        }
        let mut words = Vec::new();
        for item in (0..count).map(|index| &bytes[index * size..][..size]) {
            DenseArray::append(&mut words, &Int::from_le_bytes(width, item));
        }
        Ok(DenseArray { element, words: words.into() })
    }

    fn elements(&mut self, code: u64, input: &mut Cursor) -> Read<Elements> {
        let ty: Type = self.entry(input)?;
        let count = ty.element_count().filter(|&count| i64::try_from(count).is_ok());
        let count = count.ok_or_else(|| input.corrupt("a constant has no static shape"))?;
        match code {
            RESOURCE => {
                let resource = input.one_of(&self.tables.resources)?.clone();
                let resource =
                    resource.ok_or_else(|| input.corrupt("a resource is not builtin"))?;
                Ok(Elements::new(ty, ElementsData::Resource(resource)))
            }
            DENSE => {
                // Bytecode packs bits as the text of LLVM 22 does, whatever the release.
                let data = Blob::from_source(self.tables.source, input.blob()?.range());
                let Some(number) = self.tables.registry.encoded_number(ty.element()) else {
                    return Elements::from_raw(ty, data, Version::Llvm22);
                };
                let numbers = Elements::from_raw(ty.with_element(number), data, Version::Llvm22)?;
                Ok(Elements::new(ty, ElementsData::Encoded(numbers.into())))
            }
            DENSE_STRINGS => {
                let count = if input.varint()? == 0 { count } else { 1 };
                input.check(!ty.has_builtin_numbers(), "strings have the type of numbers")?;
                Ok(Elements::strings(
                    ty,
                    (0..count).map(|_| self.string(input)).collect::<Read<_>>()?,
                ))
            }
            _ => {
                let dense = |found: Cow<Attribute>| {
                    let is_dense = |own: &&Elements| {
                        matches!(own.data(), ElementsData::Dense(_) | ElementsData::Strings(_))
                    };
                    found.as_elements().filter(is_dense).cloned()
                };
                Elements::sparse(ty, self.part_of(input, dense)?, self.part_of(input, dense)?)
            }
        }
    }
}
