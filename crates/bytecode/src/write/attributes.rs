//! Attributes, locations among them.

use foldir_ir::{Attribute, Elements, ElementsData, Location, LocationKind, Text};
use foldir_numeric::{Element, Int, Tensor};

use super::Writer;
use super::output::{Output, Payload};
use crate::format::attribute::*;

impl Writer<'_> {
    /// The number of `attribute`, which is encoded when it first comes.
    pub(super) fn attribute(&mut self, attribute: &Attribute) -> u64 {
        if let Some(&number) = self.attribute_numbers.get(attribute) {
            return number;
        }
        let mut fields = Output::default();
        let number = match self.fields(attribute, &mut fields) {
            Some(code) => {
                let mut entry = Output::default();
                entry.varint(code);
                entry.append(fields);
                self.attributes.add(entry, true)
            }
            None => self.attributes.add_text(attribute),
        };
        self.attribute_numbers.insert(attribute.clone(), number);
        number
    }

    fn name(&mut self, name: &Text) -> u64 {
        self.attribute(&Attribute::string(name.clone()))
    }

    pub(super) fn location(&mut self, location: &Location) -> u64 {
        self.attribute(&Attribute::Location(location.clone()))
    }

    /// Writes the fields of `attribute` and gives its code, unless it goes as text.
    fn fields(&mut self, attribute: &Attribute, out: &mut Output) -> Option<u64> {
        Some(match attribute {
            Attribute::Unit => UNIT,
            Attribute::Int(ty, bits) | Attribute::Float(ty, bits) => {
                out.varint(self.types.number(ty));
                out.bits(bits);
                if ty.is_float() { FLOAT } else { INTEGER }
            }
            Attribute::String(text, ty) => {
                out.varint(self.strings.number(text));
                ty.inspect(|ty| out.varint(self.types.number(ty))).map_or(STRING, |_| TYPED_STRING)
            }
            Attribute::Type(ty) => {
                out.varint(self.types.number(ty));
                TYPE
            }
            Attribute::Array(items) => {
                out.list(items.iter().map(|item| self.attribute(item)));
                ARRAY
            }
            Attribute::Dictionary(entries) => {
                out.count(entries.len());
                for (name, value) in entries.iter() {
                    out.varint(self.name(name));
                    out.varint(self.attribute(value));
                }
                DICTIONARY
            }
            Attribute::Symbol(name) => {
                out.varint(self.name(name));
                SYMBOL
            }
            Attribute::DenseArray(array) => {
                let mut bytes = Vec::new();
                array.values().for_each(|value| value.write_le_bytes(&mut bytes));
                out.varint(self.types.number(&array.element));
                out.count(array.values().len());
                out.count(bytes.len());
                out.bytes(&bytes);
                DENSE_ARRAY
            }
            Attribute::Elements(elements) => self.elements_fields(elements, out)?,
            Attribute::Location(location) => self.location_fields(location, out),
            Attribute::Distinct(distinct) => {
                out.varint(self.attribute(&distinct.0));
                DISTINCT
            }
            _ => return None,
        })
    }

    fn elements_fields(&mut self, elements: &Elements, out: &mut Output) -> Option<u64> {
        out.varint(self.types.number(&elements.ty()));
        Some(match elements.data() {
            ElementsData::Dense(value) => {
                out.blob(raw_data(value, elements.written_splat())?);
                DENSE
            }
            ElementsData::Strings(strings) => {
                out.varint((strings.len() == 1).into());
                strings.iter().for_each(|string| out.varint(self.strings.number(string)));
                DENSE_STRINGS
            }
            ElementsData::Sparse { indices, values } => {
                for part in [indices, values] {
                    out.varint(self.attribute(&Attribute::Elements(part.clone())));
                }
                SPARSE
            }
            ElementsData::Resource(resource) => {
                out.varint(self.resources.number(resource));
                RESOURCE
            }
            ElementsData::Encoded(_) => return None,
        })
    }

    fn location_fields(&mut self, location: &Location, out: &mut Output) -> u64 {
        match location.kind() {
            LocationKind::Unknown => UNKNOWN_LOCATION,
            LocationKind::File { name, start, end } => {
                out.varint(self.name(name));
                if start == end {
                    [start.0, start.1].into_iter().for_each(|number| out.varint(number.into()));
                    return FILE_POSITION;
                }
                out.list([start.0, start.1, end.0, end.1].map(u64::from));
                FILE_RANGE
            }
            LocationKind::Name { name, child } => {
                out.varint(self.name(name));
                out.varint(self.location(child));
                NAMED_LOCATION
            }
            LocationKind::CallSite { callee, caller } => {
                out.varint(self.location(callee));
                out.varint(self.location(caller));
                CALL_SITE
            }
            LocationKind::Fused { parts, metadata } => {
                out.list(parts.iter().map(|part| self.location(part)));
                let Some(metadata) = metadata else { return FUSED };
                out.varint(self.attribute(metadata));
                FUSED_WITH_METADATA
            }
        }
    }
}

/// One element for a splat. Bits are packed eight to a byte, in every release's bytecode.
fn raw_data(value: &Tensor, splat: Option<Int>) -> Option<Payload> {
    Some(match (splat, value.element() == Element::BOOL) {
        (Some(bit), true) => Payload::Blob(vec![if bit.is_zero() { 0 } else { 0xFF }].into()),
        (Some(bits), false) => Payload::Tensor(Tensor::scalar(value.element(), bits)),
        (None, true) => Payload::Blob(value.to_packed_bits().ok()?.into()),
        (None, false) => Payload::Tensor(value.clone()),
    })
}
