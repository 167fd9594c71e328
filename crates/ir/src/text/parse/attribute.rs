//! Attributes, and the dictionaries that ops carry.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Parsed, Parser, shown};
use crate::text::renamed::with_advice;
use crate::{
    Attribute, DYNAMIC, DenseArray, Dictionary, Distinct, EnumDef, NewOp, OpDef, StridedLayout,
    Text, Type, Version,
};

impl Parser<'_> {
    /// An attribute.
    #[inline]
    pub fn attribute(&mut self) -> Parsed<Attribute> {
        if self.is_at_number() {
            return self.number();
        }
        self.nested(Self::other_attribute)
    }

    /// An attribute whose type is known, and so not written.
    pub(crate) fn attribute_of_type(&mut self, ty: Type) -> Parsed<Attribute> {
        if self.is_at_number() { self.typed_number(ty) } else { self.attribute() }
    }

    #[inline]
    fn number(&mut self) -> Parsed<Attribute> {
        let start = self.at;
        let default = if self.skip_number()? { Type::F64 } else { Type::I64 };
        let ty = self.optional_type()?.unwrap_or(default);
        self.reread(start, |parser| parser.typed_number(ty))
    }

    #[inline]
    fn typed_number(&mut self, ty: Type) -> Parsed<Attribute> {
        let bits = self.scalar(ty)?;
        Ok(if ty.is_float() { Attribute::Float(ty, bits) } else { Attribute::Int(ty, bits) })
    }

    #[inline]
    fn optional_type(&mut self) -> Parsed<Option<Type>> {
        if self.eat(":") { self.ty().map(Some) } else { Ok(None) }
    }

    fn other_attribute(&mut self) -> Parsed<Attribute> {
        let word = self.peek_keyword();
        let read: fn(&mut Self) -> Parsed<Attribute> = match (word, self.peek()) {
            (b"dense", _) => |parser| parser.dense_elements(None),
            (b"dense_resource", _) => |parser| parser.resource_elements(None),
            (b"sparse", _) => |parser| parser.sparse_elements(None),
            (b"array", _) => |parser| parser.enclosed("<", ">", Self::dense_array),
            (b"true", _) => |_| Ok(Attribute::bool(true)),
            (b"false", _) => |_| Ok(Attribute::bool(false)),
            (b"unit", _) => |_| Ok(Attribute::Unit),
            (b"affine_map", _) => |parser| parser.enclosed("<", ">", Self::affine_map),
            (b"affine_set", _) => |parser| parser.enclosed("<", ">", Self::integer_set),
            (b"strided", _) => |parser| parser.enclosed("<", ">", Self::strided_layout),
            (b"distinct", _) => Self::distinct,
            (b"loc", _) => {
                |parser| parser.enclosed("(", ")", Self::location).map(Attribute::Location)
            }
            (_, b'"') => |parser| {
                let text = parser.string()?;
                Ok(Attribute::String(text, parser.optional_type()?.filter(|&ty| ty != Type::NONE)))
            },
            (_, b'[') => |parser| {
                Ok(Attribute::Array(parser.list::<_, Vec<_>>("[", "]", Self::attribute)?.into()))
            },
            (_, b'{') => |parser| parser.dictionary().map(Attribute::Dictionary),
            (_, b'@') => Self::symbol_reference,
            (_, b'#') => Self::dialect_attribute,
            _ if self.is_at_type() => return self.ty().map(Attribute::Type),
            _ => return Err(self.expected("an attribute")),
        };
        self.advance(word.len());
        read(self)
    }

    fn symbol_reference(&mut self) -> Parsed<Attribute> {
        let root = self.symbol_name()?;
        if !self.is_at("::") {
            return Ok(Attribute::Symbol(root));
        }
        let mut path = vec![root];
        while self.eat("::") {
            path.push(self.symbol_name()?);
        }
        Ok(Attribute::NestedSymbol(path.into()))
    }

    fn dense_array(&mut self) -> Parsed<Attribute> {
        let start = self.at;
        let element = self.ty()?;
        if !element.width().is_some_and(|width| width == 1 || width.is_multiple_of(8)) {
            return Err(self.error_at(start, "a dense array holds i1, or numbers of whole bytes"));
        }
        let mut words = SmallVec::new();
        if self.eat(":") {
            self.separated(|parser| parser.array_element(element, &mut words))?;
        }
        Ok(Attribute::dense_array(element, &words))
    }

    /// A dense array of `element`s as `[1, 2]`, or in full.
    pub(crate) fn bare_dense_array(&mut self, element: Type) -> Parsed<Attribute> {
        if !self.is_at("[") {
            return self.attribute();
        }
        let mut words = SmallVec::new();
        self.delimited("[", "]", |parser| parser.array_element(element, &mut words))?;
        Ok(Attribute::dense_array(element, &words))
    }

    fn array_element(&mut self, element: Type, words: &mut SmallVec<[i64; 8]>) -> Parsed {
        DenseArray::append(words, &self.scalar(element)?);
        Ok(())
    }

    fn strided_layout(&mut self) -> Parsed<Attribute> {
        let number =
            |parser: &mut Self| if parser.eat("?") { Ok(DYNAMIC) } else { parser.integer() };
        let strides: Vec<i64> = self.list("[", "]", number)?;
        let mut offset = 0;
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = number(self)?;
        }
        Ok(Attribute::Strided(Arc::new(StridedLayout { offset, strides: strides.into() })))
    }

    fn distinct(&mut self) -> Parsed<Attribute> {
        let start = self.at;
        let id = self.enclosed("[", "]", Self::integer)?;
        let inner = |parser: &mut Self| {
            if parser.is_at(">") { Ok(Attribute::Unit) } else { parser.attribute() }
        };
        let inner = self.enclosed("<", ">", inner)?;
        let first = || Distinct { id, contents: Arc::new(inner.clone()) };
        let known = self.distinct.entry(id).or_insert_with(first).clone();
        if *known.contents != inner {
            return Err(
                self.error_at(start, format_args!("distinct[{id}] has held something else before"))
            );
        }
        Ok(Attribute::Distinct(known))
    }

    pub(super) fn dialect_attribute(&mut self) -> Parsed<Attribute> {
        let start = self.at;
        if let Some(name) = self.alias_name()? {
            return match self.attribute_aliases.get(name) {
                Some(alias) => self.expand(alias.clone()),
                None => Err(self.error_at(start, format_args!("{} is not defined", shown(name)))),
            };
        }
        let registry = self.registry;
        let declared = self.declared_symbol(|parser, name| {
            if let Some(def) = registry.enum_def(name) {
                return Some(parser.enum_attribute(def));
            }
            let def = registry.attribute_def(name)?;
            Some(parser.parametric(def).map(Attribute::Dialect))
        })?;
        if let Some(attribute) = declared {
            return Ok(attribute);
        }
        let text = self.opaque_symbol("attribute")?;
        Ok(Attribute::Opaque(text, self.optional_type()?.filter(|&ty| ty != Type::NONE)))
    }

    /// A value of an enumeration, as `case`, `"case"`, `<case>`, `<flag, flag>` or in full.
    pub fn enum_attribute(&mut self, def: &'static EnumDef) -> Parsed<Attribute> {
        let case = |parser: &mut Self| {
            let start = parser.at;
            let word = parser.keyword_or_string().unwrap_or_default();
            def.value_spelled(&word).ok_or_else(|| {
                let cases: Vec<_> = def.cases.iter().map(|case| case.0).collect();
                parser.error_at(start, format_args!("expected one of {}", cases.join(", ")))
            })
        };
        let start = self.at;
        let value = match self.peek() {
            b'#' => return self.attribute(),
            b'<' => self.enclosed("<", ">", |parser| {
                let mut value = case(parser)?;
                while def.separator.is_some() && parser.eat(",") {
                    value |= case(parser)?;
                }
                Ok(value)
            })?,
            _ => case(self)?,
        };
        self.tell_since(def.since(value), start);
        Ok(def.attribute(value))
    }

    /// `{name = value, …}`
    pub fn dictionary(&mut self) -> Parsed<Dictionary> {
        let mut entries = Vec::new();
        self.entries(|parser, name| {
            parser.entry_value().map(|value| entries.push((name.into(), value)))
        })?;
        Ok(entries.into_iter().collect())
    }

    /// Reads `{name …, …}`, where `entry` reads what follows each name.
    #[inline]
    fn entries(&mut self, mut entry: impl FnMut(&mut Self, &[u8]) -> Parsed) -> Parsed {
        let mut names = SmallVec::<[_; 8]>::new();
        self.delimited("{", "}", |parser| {
            let start = parser.at;
            let name = parser.keyword_or_string()?;
            if name.is_empty() {
                return Err(parser.error_at(start, "an attribute's name cannot be empty"));
            }
            entry(parser, &name)?;
            names.push((name, start));
            Ok(())
        })?;
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some([_, (name, start)]) => {
                Err(self.error_at(*start, format_args!("'{}' is given twice", shown(name))))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    pub(super) fn entry_value(&mut self) -> Parsed<Attribute> {
        if self.eat("=") { self.attribute() } else { Ok(Attribute::Unit) }
    }

    /// `{name = value, …}` as attributes of `op`, if that comes next. An enumeration that the op
    /// declares may be given by its bare case.
    #[inline]
    pub fn attribute_dict(&mut self, op: &mut NewOp) -> Parsed {
        if self.is_at("{") { self.op_attributes(op, false).map(drop) } else { Ok(()) }
    }

    /// `attributes {name = value, …}` as attributes of `op`, if that comes next.
    pub fn attribute_dict_with_keyword(&mut self, op: &mut NewOp) -> Parsed {
        if self.eat("attributes") { self.op_attributes(op, false).map(drop) } else { Ok(()) }
    }

    /// Sets aside the error that `def` has no property called `name`. MLIR passes over such a
    /// property, unless the op has none at all.
    #[cold]
    fn unknown_property(&mut self, def: &OpDef, name: &[u8], offset: usize) -> Parsed {
        let message = format!("'{}' has no property '{}'", def.name, shown(name));
        let error = self.error_at(offset, with_advice(def, message));
        if def.slot_count() == 0 {
            return Err(error);
        }
        self.unknown_properties.push(error);
        Ok(())
    }

    /// Says whether any of them is declared.
    pub(super) fn op_attributes(&mut self, op: &mut NewOp, are_properties: bool) -> Parsed<bool> {
        let (start, mut has_declared) = (self.at, false);
        let mut discardable = Vec::<(Text, Attribute)>::new();
        let declared = op.def.attributes;
        let since =
            |slot: usize| declared.get(slot).map_or(Version::Llvm22, |own| own.constraint.since);
        self.entries(|parser, name| {
            // Until the version is known, a newer attribute in the dictionary stays there.
            let is_declared = |&slot: &usize| are_properties || since(slot) == Version::Llvm22;
            let Some(slot) = op.def.slot_named(name).filter(is_declared) else {
                let value = parser.entry_value()?;
                if are_properties {
                    return parser.unknown_property(op.def, name, start);
                }
                discardable.push((name.into(), value));
                return Ok(());
            };
            has_declared = true;
            parser.tell_since(since(slot), start);
            let enumeration =
                op.def.attributes.get(slot).and_then(|def| def.constraint.enumeration);
            let value = match enumeration {
                _ if !parser.eat("=") => Attribute::Unit,
                Some(def) if !parser.peek_keyword().is_empty() => parser.enum_attribute(def)?,
                _ => parser.attribute()?,
            };
            op.set_slot(slot, Some(value));
            Ok(())
        })?;
        op.add_discardable(discardable);
        Ok(has_declared)
    }
}
