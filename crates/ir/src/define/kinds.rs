//! The kinds of builtin attribute that ops commonly declare.

use std::marker::PhantomData;

use smallvec::SmallVec;

use super::{AttributeKind, AttributeSyntax};
use crate::{AffineMap, Attribute, Elements, IntegerSet, Text, Type, attribute_kind};

/// `[a, b]`: an array whose items are all of the kind `K`.
pub struct ArrayOf<K>(PhantomData<K>);

impl<K: AttributeKind> AttributeKind for ArrayOf<K> {
    type Value<'a> = SmallVec<[K::Value<'a>; 4]>;
    const SUMMARY: &'static str = "an array of the right kind of items";

    fn from_attribute(attribute: &Attribute) -> Option<Self::Value<'_>> {
        attribute.as_array()?.iter().map(K::from_attribute).collect()
    }

    fn to_attribute(items: Self::Value<'_>) -> Attribute {
        Attribute::Array(items.into_iter().map(K::to_attribute).collect())
    }
}

fn integer_of(ty: Type, attribute: &Attribute) -> Option<i64> {
    attribute.as_i64().filter(|_| attribute.ty() == Some(ty))
}

/// An integer of `WIDTH` bits, without its type.
const fn bare_integer<const WIDTH: u32>() -> AttributeSyntax {
    AttributeSyntax {
        parse: |parser| parser.attribute_of_type(Type::int(WIDTH)),
        print: |attribute, printer| printer.attribute_without_type(attribute),
    }
}

/// A dense array of `WIDTH`-bit integers, as `[1, 2]`.
const fn bare_array<const WIDTH: u32>() -> AttributeSyntax {
    AttributeSyntax {
        parse: |parser| parser.bare_dense_array(Type::int(WIDTH)),
        print: |attribute, printer| {
            printer.integer_list(attribute.as_dense_array(Type::int(WIDTH)).unwrap_or_default());
        },
    }
}

attribute_kind! {
    /// Any attribute.
    pub AnyAttribute: Attribute {
        summary: "any attribute",
        read: |attribute| Some(attribute.clone()),
        write: |attribute| attribute,
    }

    /// An attribute that has a type.
    pub TypedAttribute: Attribute {
        summary: "an attribute with a type",
        read: |attribute| attribute.ty().map(|_| attribute.clone()),
        write: |attribute| attribute,
    }

    /// Dense, sparse or resource elements.
    pub AnyElements: &'a Elements {
        summary: "a constant vector or tensor",
        read: |attribute| attribute.as_elements(),
        write: |elements| elements.clone().into(),
    }

    /// `true` or `false`.
    pub Bool: bool {
        summary: "true or false",
        read: |attribute| integer_of(Type::BOOL, attribute).map(|bit| bit != 0),
        write: |value| Attribute::bool(value),
    }

    /// A signless 32-bit integer.
    pub I32: i64 {
        summary: "an i32",
        read: |attribute| integer_of(Type::I32, attribute),
        write: |value| Attribute::int(Type::I32, value),
        syntax: bare_integer::<32>(),
    }

    /// A signless 64-bit integer.
    pub I64: i64 {
        summary: "an i64",
        read: |attribute| integer_of(Type::I64, attribute),
        write: |value| Attribute::int(Type::I64, value),
        syntax: bare_integer::<64>(),
    }

    /// An integer of type `index`.
    pub AnyIndex: i64 {
        summary: "an index",
        read: |attribute| integer_of(Type::INDEX, attribute),
        write: |value| Attribute::int(Type::INDEX, value),
        syntax: AttributeSyntax {
            parse: |parser| parser.attribute_of_type(Type::INDEX),
            ..bare_integer::<64>()
        },
    }

    /// `array<i32: …>`
    pub I32Array: &'a [i64] {
        summary: "an i32 dense array",
        read: |attribute| attribute.as_dense_array(Type::I32),
        write: |values| Attribute::dense_array(Type::I32, values),
        syntax: bare_array::<32>(),
    }

    /// `array<i64: …>`
    pub I64Array: &'a [i64] {
        summary: "an i64 dense array",
        read: |attribute| attribute.as_dense_array(Type::I64),
        write: |values| Attribute::dense_array(Type::I64, values),
        syntax: bare_array::<64>(),
    }

    /// A string.
    pub Str: &'a Text {
        summary: "a string",
        read: |attribute| attribute.as_text(),
        write: |text| Attribute::string(text.clone()),
    }

    /// A string that custom syntax spells as `@name`.
    pub SymbolName: &'a Text {
        summary: "a string",
        read: |attribute| attribute.as_text(),
        write: |name| Attribute::string(name.clone()),
        syntax: AttributeSyntax {
            parse: |parser| parser.symbol_name().map(Attribute::string),
            print: |name, printer| printer.symbol_name(name.as_text().map_or(&[], |name| name)),
        },
    }

    /// `@name`
    pub SymbolRef: &'a Text {
        summary: "a reference to a symbol, such as @name",
        read: |attribute| if let Attribute::Symbol(name) = attribute { Some(name) } else { None },
        write: |name| Attribute::Symbol(name.clone()),
    }

    /// A type.
    pub AnyType: Type {
        summary: "a type",
        read: |attribute| if let Attribute::Type(ty) = attribute { Some(*ty) } else { None },
        write: |ty| Attribute::Type(ty),
    }

    /// `affine_map<…>`
    pub AnyMap: &'a AffineMap {
        summary: "an affine map",
        read: |attribute| if let Attribute::AffineMap(map) = attribute { Some(map) } else { None },
        write: |map| Attribute::AffineMap(map.clone().into()),
    }

    /// `affine_set<…>`
    pub AnySet: &'a IntegerSet {
        summary: "an integer set",
        read: |attribute| if let Attribute::IntegerSet(set) = attribute { Some(set) } else { None },
        write: |set| Attribute::IntegerSet(set.clone().into()),
    }

    /// An array of dictionaries.
    pub Dictionaries: &'a [Attribute] {
        summary: "an array of dictionaries",
        read: |attribute| {
            attribute.as_array().filter(|items| items.iter().all(|item| item.as_dictionary().is_some()))
        },
        write: |items| Attribute::Array(items.into()),
    }
}
