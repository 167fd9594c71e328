//! Attributes and locations.

use foldir_numeric::Int;

use super::aliases::AliasKind;
use super::{Hole, Printer};
use crate::text::strings::distinct_ids_in;
use crate::{
    Attribute, DenseArray, Elements, ElementsData, EnumDef, EnumStorage, Location, LocationKind,
    Parametric, Type, TypeKind,
};

impl Printer<'_> {
    /// Writes an attribute.
    #[inline]
    pub fn attribute(&mut self, attribute: &Attribute) {
        self.attribute_without_type(attribute);
        if let Some(ty) = attribute.ty()
            && ty != Type::NONE
            && !matches!(
                attribute.as_elements().map(Elements::data),
                Some(ElementsData::Encoded(_))
            )
            && !(ty == Type::BOOL && matches!(attribute, Attribute::Int(..)))
        {
            self.text(" : ");
            self.ty(ty);
        }
    }

    /// Writes an attribute, leaving out `i64` and `f64` where the number implies them.
    pub(super) fn attribute_without_default_type(&mut self, attribute: &Attribute) {
        match attribute {
            Attribute::Int(ty, bits) | Attribute::Float(ty, bits)
                if [Type::I64, Type::F64].contains(ty) =>
            {
                if self.scalar(*ty, bits) {
                    self.text(" : f64");
                }
            }
            _ => self.attribute(attribute),
        }
    }

    /// Writes an attribute whose type is known to the reader.
    #[inline]
    pub fn attribute_without_type(&mut self, attribute: &Attribute) {
        if AliasKind::of(attribute).is_none() || !self.alias(|| attribute.clone()) {
            self.attribute_in_full(attribute);
        }
    }

    /// Writes a number of an integer, index or float type. Says whether that took hex.
    #[inline]
    pub fn scalar(&mut self, ty: Type, bits: &Int) -> bool {
        match ty.kind() {
            TypeKind::Float(format) => return format.write(bits, &mut self.chunk.text),
            _ if ty == Type::BOOL => self.text(if bits.is_zero() { "false" } else { "true" }),
            _ => bits.write_decimal(!ty.is_unsigned(), &mut self.chunk.text),
        }
        false
    }

    pub(super) fn attribute_in_full(&mut self, attribute: &Attribute) {
        match attribute {
            Attribute::Unit => self.text("unit"),
            Attribute::Int(ty, bits) | Attribute::Float(ty, bits) => _ = self.scalar(*ty, bits),
            Attribute::String(text, _) => self.string(text),
            Attribute::Type(ty) => self.type_in_full(*ty),
            Attribute::Array(items) => {
                self.list("[", "]", &**items, Self::attribute_without_default_type)
            }
            Attribute::Dictionary(entries) => {
                self.list("{", "}", &**entries, |printer, (name, value)| {
                    printer.entry(name, value)
                });
            }
            Attribute::Symbol(name) => self.symbol_name(name),
            Attribute::NestedSymbol(path) => {
                for (index, name) in path.iter().enumerate() {
                    self.text(if index > 0 { "::" } else { "" });
                    self.symbol_name(name);
                }
            }
            Attribute::DenseArray(array) => self.dense_array(array),
            Attribute::Elements(elements) => self.elements(elements),
            Attribute::AffineMap(map) => self.affine_map(map),
            Attribute::IntegerSet(set) => self.integer_set(set),
            Attribute::Strided(layout) => {
                self.list("strided<[", "]", layout.strides.iter().copied(), Self::extent);
                if layout.offset != 0 {
                    self.text(", offset: ");
                    self.extent(layout.offset);
                }
                self.text(">");
            }
            Attribute::Location(location) => {
                self.list("loc(", ")", [location], Self::location_in_full)
            }
            Attribute::Distinct(distinct) => {
                self.text("distinct[");
                self.hole(Hole::DistinctNumber(distinct.id));
                self.list(
                    "]<",
                    ">",
                    Some(&*distinct.contents).filter(|own| **own != Attribute::Unit),
                    Self::attribute,
                );
            }
            Attribute::Enum(def @ EnumDef { storage: EnumStorage::Bare(name), .. }, _) => {
                self.list("#", " ", [&*name.replacen('.', "<", 1)], Self::text);
                self.enum_cases(def, attribute);
                self.text(">");
            }
            Attribute::Enum(def, _) => {
                if let EnumStorage::Dialect(name) = def.storage {
                    self.text("#");
                    self.text(name);
                }
                self.enum_attribute(def, attribute);
            }
            Attribute::Dialect(dialect) => {
                self.text("#");
                self.parametric(dialect);
            }
            Attribute::Opaque(text, _) => {
                self.text("#");
                self.opaque(text);
            }
        }
    }

    /// Writes the text of an unknown dialect's type or attribute.
    pub(super) fn opaque(&mut self, text: &[u8]) {
        let mut copied = 0;
        for (digits, id) in distinct_ids_in(text) {
            self.bytes(&text[copied..digits.start]);
            self.hole(Hole::DistinctNumber(id));
            copied = digits.end;
        }
        self.bytes(&text[copied..]);
    }

    /// `name = value`, or the name alone for a unit.
    pub fn entry(&mut self, name: &[u8], value: &Attribute) {
        self.keyword_or_string(name);
        if !matches!(value, Attribute::Unit) {
            self.text(" = ");
            self.attribute(value);
        }
    }

    pub(super) fn parametric(&mut self, parametric: &Parametric) {
        self.text(parametric.def.name);
        (parametric.def.print)(&parametric.parameters, self);
    }

    fn dense_array(&mut self, array: &DenseArray) {
        self.text("array<");
        self.ty(array.element);
        let open = if array.words.is_empty() { "" } else { ": " };
        self.list(open, ">", array.values(), |printer, bits| {
            _ = printer.scalar(array.element, &bits)
        });
    }

    /// Writes a value of an enumeration as custom syntax has it: `<case>` or `<flag, flag>` if it
    /// is stored as [`EnumStorage::Dialect`], and else `case`.
    pub fn enum_attribute(&mut self, def: &'static EnumDef, attribute: &Attribute) {
        let is_bracketed = matches!(def.storage, EnumStorage::Dialect(_));
        self.text(if is_bracketed { "<" } else { "" });
        self.enum_cases(def, attribute);
        self.text(if is_bracketed { ">" } else { "" });
    }

    /// Writes a value of an enumeration as its bare case or flags.
    pub fn enum_cases(&mut self, def: &'static EnumDef, attribute: &Attribute) {
        let value = def.value_of(attribute).unwrap_or_default();
        if let Some(case) = def.spelling(value) {
            return self.keyword_or_string(case.as_bytes());
        }
        let flags = def.cases.iter().filter(|case| case.1.is_power_of_two() && case.1 & value != 0);
        for (index, (flag, _)) in flags.enumerate() {
            self.text(def.separator.filter(|_| index > 0).unwrap_or_default());
            self.text(flag);
        }
    }

    /// Writes a location, or its alias, without the `loc(…)` around it.
    fn location(&mut self, location: &Location) {
        if !self.alias(|| Attribute::Location(location.clone())) {
            self.location_in_full(location);
        }
    }

    pub(super) fn location_in_full(&mut self, location: &Location) {
        match location.kind() {
            LocationKind::Unknown => self.text("unknown"),
            LocationKind::File { name, start, end } => {
                self.string(name);
                for number in [start.0, start.1] {
                    self.text(":");
                    self.integer(number);
                }
                if end != start {
                    self.list(
                        " to ",
                        ":",
                        Some(end.0).filter(|&line| line != start.0),
                        Self::integer,
                    );
                    self.integer(end.1);
                }
            }
            LocationKind::Name { name, child } => {
                self.string(name);
                if *child.kind() != LocationKind::Unknown {
                    self.list("(", ")", [child], Self::location);
                }
            }
            LocationKind::CallSite { callee, caller } => {
                self.list("callsite(", " at ", [callee], Self::location);
                self.list("", ")", [caller], Self::location);
            }
            LocationKind::Fused { parts, metadata } => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.list("<", ">", [metadata], Self::attribute);
                }
                self.list("[", "]", parts, Self::location);
            }
        }
    }
}
