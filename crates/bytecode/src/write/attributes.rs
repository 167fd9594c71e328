//! Attributes.
//!
//! A small one is encoded each time that it comes, and is told from others by its bytes, which is
//! quicker than to hash, compare and keep the attribute itself.

use std::hash::BuildHasher;

use foldir_ir::{Attribute, Dictionary, Elements, ElementsData, Text};
use foldir_numeric::{Element, Int, Tensor};

use super::Writer;
use super::output::{Output, Payload};
use crate::format::attribute::*;

/// The most bytes of dense data that count as small.
const MAX_SMALL: u64 = 1024;

impl Writer<'_> {
    /// The number of `attribute`.
    pub(super) fn attribute(&mut self, attribute: &Attribute) -> u64 {
        match attribute {
            Attribute::Unit => self.shared(UNIT, |_, _| {}),
            Attribute::Int(ty, bits) | Attribute::Float(ty, bits) => {
                self.shared(if ty.is_float() { FLOAT } else { INTEGER }, |writer, out| {
                    out.varint(writer.ty(*ty));
                    out.bits(bits);
                })
            }
            Attribute::String(text, None) => self.name(text),
            Attribute::String(text, Some(ty)) => self.shared(TYPED_STRING, |writer, out| {
                out.varint(writer.strings.number(text));
                out.varint(writer.ty(*ty));
            }),
            Attribute::Type(ty) => self.shared(TYPE, |writer, out| out.varint(writer.ty(*ty))),
            Attribute::Array(items) => self.shared(ARRAY, |writer, out| {
                out.list(items.iter().map(|item| writer.attribute(item)));
            }),
            Attribute::Dictionary(entries) => self.dictionary(&[], entries),
            Attribute::Symbol(name) => {
                self.shared(SYMBOL, |writer, out| out.varint(writer.name(name)))
            }
            Attribute::DenseArray(array) => self.shared(DENSE_ARRAY, |writer, out| {
                out.varint(writer.ty(array.element));
                out.count(array.values().len());
                out.sized(|out| array.values().for_each(|value| out.le_bytes(&value)));
            }),
            Attribute::Location(location) => self.location(location),
            Attribute::Elements(elements) => {
                self.small_elements(elements).unwrap_or_else(|| self.kept(attribute))
            }
            _ => self.kept(attribute),
        }
    }

    /// The number of the entry that has `code`, and the fields that `fill` writes.
    #[inline]
    pub(super) fn shared(&mut self, code: u64, fill: impl FnOnce(&mut Self, &mut Output)) -> u64 {
        let mut entry = self.spare_outputs.pop().unwrap_or_default();
        entry.varint(code);
        fill(self, &mut entry);
        let number = self.attributes.share(entry.own_bytes());
        self.spare_outputs.push(entry.cleared());
        number
    }

    pub(super) fn name(&mut self, name: &Text) -> u64 {
        let string = self.strings.number(name) as usize;
        if self.names.len() <= string {
            self.names.resize(string + 1, None);
        }
        *self.names[string].get_or_insert_with(|| {
            self.attributes.add(true, |out| {
                out.varint(STRING);
                out.count(string);
            })
        })
    }

    /// A dictionary of names and values that have their numbers, and of others. Readers sort it.
    pub(super) fn dictionary(
        &mut self,
        numbered: &[[u64; 2]],
        others: &[(Text, Attribute)],
    ) -> u64 {
        self.shared(DICTIONARY, |writer, out| writer.dictionary_fields(numbered, others, out))
    }

    /// One dictionary for an unknown op's `properties` and `others`. A tool that knows the op sorts
    /// them by name, and foldir notes how to part them again, so the entry is not shared otherwise.
    pub(super) fn merged_dictionary(
        &mut self,
        properties: &[(Text, Attribute)],
        others: &[(Text, Attribute)],
    ) -> u64 {
        let parts = [properties, others].map(|part| self.dictionary(&[], part));
        self.merged.get(&parts).copied().unwrap_or_else(|| {
            let all: Dictionary = properties.iter().chain(others).cloned().collect();
            let mut entry = Output::default();
            entry.varint(DICTIONARY);
            self.dictionary_fields(&[], &all, &mut entry);
            let number = self.attributes.add(true, |out| out.append(entry));
            self.merged.insert(parts, number);
            number
        })
    }

    #[inline]
    fn dictionary_fields(
        &mut self,
        numbered: &[[u64; 2]],
        others: &[(Text, Attribute)],
        out: &mut Output,
    ) {
        out.count(numbered.len() + others.len());
        numbered.as_flattened().iter().for_each(|&number| out.varint(number));
        for (name, value) in others {
            out.varint(self.name(name));
            out.varint(self.attribute(value));
        }
    }

    fn small_elements(&mut self, elements: &Elements) -> Option<u64> {
        let ElementsData::Dense(value) = elements.data() else { return None };
        if elements.stored_bytes() > MAX_SMALL {
            return None;
        }
        let data =
            raw_data(value, elements.written_splat()).filter(|own| own.len() <= MAX_SMALL)?;
        Some(self.shared(DENSE, |writer, out| {
            out.varint(writer.ty(elements.ty()));
            out.varint(data.len());
            out.copy(&data);
        }))
    }

    /// The number of an attribute that is encoded only when it first comes.
    fn kept(&mut self, attribute: &Attribute) -> u64 {
        // A constant hashes by a sample, so one that only looks like another needs its digest.
        let hash = self.kept.hasher().hash_one(attribute);
        let first = self.first_by_hash.entry(hash).or_insert_with(|| attribute.clone());
        let key = (if first == attribute { 0 } else { attribute.digest() }, attribute.clone());
        if let Some(&number) = self.kept.get(&key) {
            return number;
        }
        let mut fields = Output::default();
        let code = match attribute {
            Attribute::Elements(elements) => self.elements_fields(elements, &mut fields),
            Attribute::Distinct(distinct) => {
                self.identities.add_entry(distinct.id);
                fields.varint(self.attribute(&distinct.contents));
                Some(DISTINCT)
            }
            _ => None,
        };
        let number = match code {
            Some(code) => self.attributes.add(true, |out| {
                out.varint(code);
                out.append(fields);
            }),
            None => self.attributes.add_text(&self.identities.text_of(attribute)),
        };
        self.kept.insert(key, number);
        number
    }

    /// Writes the fields of `elements` and gives their code, unless they go as text.
    fn elements_fields(&mut self, elements: &Elements, out: &mut Output) -> Option<u64> {
        out.varint(self.ty(elements.ty()));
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
                out.varint(self.resource(resource));
                RESOURCE
            }
            ElementsData::Encoded(_) => return None,
        })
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
