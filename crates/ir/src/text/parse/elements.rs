//! `dense<…>`, `sparse<…>` and `dense_resource<…>`.
//!
//! The type follows the literal, so a literal is passed over first, and read once that is known.

use std::sync::{Arc, PoisonError};

use foldir_numeric::{Blob, Tensor};

use super::{Parsed, Parser};
use crate::{Attribute, Elements, ElementsData, Resource, Shape, Text, Type, TypeKind, Version};

/// A literal that has been passed over.
struct Literal {
    start: usize,
    hex: Option<Blob>,
}

impl Parser<'_> {
    /// A constant whose type is known to be `ty`, and so not written.
    pub fn elements_of_type(&mut self, ty: Type) -> Parsed<Attribute> {
        let start = self.at;
        match self.keyword()? {
            b"dense" => self.dense_elements(Some(ty)),
            b"dense_resource" => self.resource_elements(Some(ty)),
            b"sparse" => self.sparse_elements(Some(ty)),
            _ => Err(self.error_at(start, "expected dense, dense_resource or sparse elements")),
        }
    }

    pub(super) fn dense_elements(&mut self, known: Option<Type>) -> Parsed<Attribute> {
        self.expect("<")?;
        if self.is_at("tensor") || self.is_at("vector") || self.peek() == b'!' {
            return self.typed_items().map(Attribute::from);
        }
        let literal = self.skip_literal()?;
        self.expect(">")?;
        let ty = self.elements_type(known)?;
        self.literal(literal, ty, b'>').map(Attribute::from)
    }

    /// `tensor<2xi8> : [1 : i8, 2 : i8]>`, LLVM 24's form for elements of any type.
    fn typed_items(&mut self) -> Parsed<Elements> {
        let (start, ty) = (self.at, self.static_type()?);
        self.tell_version(Version::Llvm24, start);
        self.expect(":")?;
        let is_builtin = ty.has_builtin_numbers();
        let (mut number, mut bytes) = (is_builtin.then(|| ty.element()), Vec::new());
        let is_splat =
            self.items(ty, b'>', &mut |parser| match (parser.at, parser.attribute()?) {
                (_, Attribute::Int(own, bits) | Attribute::Float(own, bits))
                    if *number.get_or_insert(own) == own =>
                {
                    bits.write_le_bytes(&mut bytes);
                    Ok(())
                }
                (at, _) => Err(parser.error_at(at, "expected a number of the elements' one type")),
            })?;
        self.expect(">")?;
        let plain = ty.with_element(number.unwrap_or(Type::I8));
        let numbers = self.dense(plain, bytes, is_splat, start)?;
        Ok(if is_builtin {
            numbers
        } else {
            Elements::new(ty, ElementsData::Encoded(numbers.into()))
        })
    }

    pub(super) fn resource_elements(&mut self, known: Option<Type>) -> Parsed<Attribute> {
        let name = self.enclosed("<", ">", Self::keyword_or_string)?;
        let data = ElementsData::Resource(self.resource((*name).into()));
        Ok(Elements::new(self.elements_type(known)?, data).into())
    }

    pub(super) fn resource(&mut self, name: Text) -> Arc<Resource> {
        let declare = |name: &Text| Arc::new(Resource::declare(name.clone()));
        let mut resources = self.resources.lock().unwrap_or_else(PoisonError::into_inner);
        resources.entry(name).or_insert_with_key(declare).clone()
    }

    pub(super) fn sparse_elements(&mut self, known: Option<Type>) -> Parsed<Attribute> {
        self.expect("<")?;
        let start = self.at;
        let indices = Literal { start, hex: None };
        let mut count = 0;
        if !self.is_at(">") {
            count = self.count_items()?;
            self.expect(",")?;
        }
        let values = self.skip_literal()?;
        self.expect(">")?;
        let ty = self.elements_type(known)?;
        let rank = ty.rank().unwrap_or(0) as i64;
        let is_flat =
            rank == 1 && self.reread(start, |parser| Ok(parser.eat("[") && !parser.is_at("[")))?;
        let index_shape: &[i64] = if is_flat { &[count] } else { &[count, rank] };
        let after_indices = if values.start == start { b'>' } else { b',' };
        let indices = self.literal(indices, Type::tensor(index_shape, Type::I64), after_indices)?;
        let values = self.literal(values, Type::tensor(&[count], ty.element()), b'>')?;
        Elements::sparse(ty, indices, values)
            .map(Attribute::from)
            .map_err(|why| self.error_at(start, why))
    }

    /// Passes over a nested list of integers, and counts its outermost items.
    fn count_items(&mut self) -> Parsed<i64> {
        if !self.is_at("[") {
            return self.skip_number().map(|_| 1);
        }
        let mut count = 0;
        self.delimited("[", "]", |parser| parser.nested(Self::count_items).map(|_| count += 1))?;
        Ok(count)
    }

    fn elements_type(&mut self, known: Option<Type>) -> Parsed<Type> {
        match known {
            Some(ty) => self.counted(ty, self.at),
            None => self.expect(":").and_then(|()| self.static_type()),
        }
    }

    fn static_type(&mut self) -> Parsed<Type> {
        let (start, ty) = (self.at, self.ty()?);
        self.counted(ty, start)
    }

    /// `ty`, which is given at `start`, if its elements can be counted.
    fn counted(&self, ty: Type, start: usize) -> Parsed<Type> {
        if ty.element_count().is_none_or(|count| i64::try_from(count).is_err()) {
            let message =
                format_args!("a constant needs a static shape of under 2^63 elements, not {ty}");
            return Err(self.error_at(start, message));
        }
        Ok(ty)
    }

    /// `"0x…"`, if that comes next.
    pub(super) fn hex_string(&mut self) -> Option<Blob> {
        self.rest().starts_with(b"\"0x").then_some(())?;
        let (blob, end) = Blob::scan_hex(self.source, self.at + 3);
        (self.byte_at(end) == b'"').then(|| self.take_until(end + 1))?;
        Some(blob)
    }

    fn skip_literal(&mut self) -> Parsed<Literal> {
        let start = self.at;
        if let Some(hex) = self.hex_string() {
            return Ok(Literal { start, hex: Some(hex) });
        }
        loop {
            let Some(distance) = memchr::memchr3(b'>', b'"', b'/', self.rest()) else {
                return Err(self.error_at(start, "this constant is never closed with '>'"));
            };
            self.at += distance;
            match self.peek() {
                b'>' => return Ok(Literal { start, hex: None }),
                b'"' => self.at = self.end_of_string(self.at)?,
                _ if self.is_at("//") => self.advance(0),
                _ => self.at += 1,
            }
        }
    }

    /// Reads a literal as elements of `ty`. It must run up to `end`.
    fn literal(&mut self, literal: Literal, ty: Type, end: u8) -> Parsed<Elements> {
        let is_numeric = ty.has_builtin_numbers();
        if let Some(hex) = literal.hex.filter(|_| is_numeric) {
            return self.raw_elements(ty, hex, literal.start);
        }
        self.reread(literal.start, |parser| {
            let elements =
                if is_numeric { parser.numbers(ty, end) } else { parser.strings(ty, end) }?;
            if parser.peek() != end {
                return Err(parser.expected(format_args!("'{}'", char::from(end))));
            }
            Ok(elements)
        })
    }

    fn numbers(&mut self, ty: Type, end: u8) -> Parsed<Elements> {
        let (start, element) = (self.at, ty.element());
        if self.peek() == b'"' {
            return Err(self.error("expected an even number of hex digits after \"0x"));
        }
        if let Some(bytes) = self.long_list(ty) {
            return self.dense(ty, bytes, false, start);
        }
        let mut bytes = Vec::new();
        let is_splat =
            self.items(ty, end, &mut |parser| parser.number_into(element, &mut bytes))?;
        self.dense(ty, bytes, is_splat, start)
    }

    /// The elements that have been read from `start` on, into `bytes`.
    fn dense(&self, ty: Type, bytes: Vec<u8>, is_splat: bool, start: usize) -> Parsed<Elements> {
        let (storage, extents) =
            ty.storage().zip(ty.extents()).expect("the type is static and numeric");
        let elements = if is_splat {
            Elements::splat(ty, foldir_numeric::Int::from_le_bytes(storage.width(), &bytes))
        } else {
            let value = Tensor::from_blob(storage, &extents, bytes.into());
            value.map(|value| Elements::new(ty, ElementsData::Dense(value)))
        };
        elements.ok_or_else(|| self.error_at(start, format_args!("{ty} is too large")))
    }

    #[inline]
    fn number_into(&mut self, element: Type, bytes: &mut Vec<u8>) -> Parsed {
        let TypeKind::Complex(part) = *element.kind() else {
            return self.scalar(element).map(|bits| bits.write_le_bytes(bytes));
        };
        self.enclosed("(", ")", |parser| {
            parser.scalar(part)?.write_le_bytes(bytes);
            parser.expect(",")?;
            parser.scalar(part).map(|bits| bits.write_le_bytes(bytes))
        })
    }

    fn strings(&mut self, ty: Type, end: u8) -> Parsed<Elements> {
        let mut strings = Vec::new();
        self.items(ty, end, &mut |parser| {
            if parser.peek() != b'"' {
                let element = ty.element();
                return Err(
                    parser.error(format_args!("elements of type {element} must be strings"))
                );
            }
            parser.string().map(|text| strings.push(text))
        })?;
        Ok(Elements::strings(ty, strings))
    }

    /// Reads no item, one for all, or nested lists in the shape of `ty`. Says if it was one for all.
    #[inline]
    fn items(
        &mut self,
        ty: Type,
        end: u8,
        item: &mut impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed<bool> {
        let shape: Shape = ty.shape().unwrap_or_default().into();
        match self.peek() {
            b'[' => self.rows(ty, &shape, item).map(|()| false),
            next if next == end && shape.contains(&0) => Ok(false),
            _ => item(self).map(|()| true),
        }
    }

    fn rows(
        &mut self,
        ty: Type,
        shape: &[i64],
        item: &mut impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        let start = self.at;
        let misfit = |parser: &Self| {
            parser.error_at(start, format_args!("the shape of this literal is not that of {ty}"))
        };
        let Some((&extent, inner)) = shape.split_first().filter(|_| self.is_at("[")) else {
            return Err(misfit(self));
        };
        let mut count = 0;
        self.delimited("[", "]", |parser| {
            count += 1;
            if inner.is_empty() && !parser.is_at("[") {
                item(parser)
            } else {
                parser.nested(|parser| parser.rows(ty, inner, item))
            }
        })?;
        if count == extent { Ok(()) } else { Err(misfit(self)) }
    }
}
