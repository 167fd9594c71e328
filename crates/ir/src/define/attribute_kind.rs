//! What a declared attribute may hold, and the Rust value that its accessor gives.

use std::marker::PhantomData;

use super::{AnyAttribute, EnumDef};
use crate::text::Parsed;
use crate::{Attribute, Parser, Printer, Version};

/// How an attribute is spelled where a format string names it.
#[derive(Clone, Copy)]
pub struct AttributeSyntax {
    /// Reads it.
    pub parse: fn(&mut Parser<'_>) -> Parsed<Attribute>,
    /// Writes it.
    pub print: fn(&Attribute, &mut Printer<'_>),
}

impl AttributeSyntax {
    /// As in an attribute dictionary.
    pub const FULL: Self = Self {
        parse: |parser| parser.attribute(),
        print: |attribute, printer| printer.attribute(attribute),
    };
}

/// A kind of attribute, with the Rust value that stands for it.
pub trait AttributeKind {
    /// What accessors give and constructors take.
    type Value<'a>;
    /// Completes the sentence "it must be …".
    const SUMMARY: &'static str;
    /// The spelling in custom syntax.
    const SYNTAX: AttributeSyntax = AttributeSyntax::FULL;
    /// The enumeration, for a kind that is one.
    const ENUM: Option<&'static EnumDef> = None;

    /// The value of `attribute`, if it is of this kind.
    fn from_attribute(attribute: &Attribute) -> Option<Self::Value<'_>>;

    /// The attribute for `value`.
    fn to_attribute(value: Self::Value<'_>) -> Attribute;
}

/// An [`AttributeKind`] and whether it must be present, for generic code.
#[derive(Clone, Copy)]
pub struct AttributeConstraint {
    /// Completes the sentence "it must be …".
    pub summary: &'static str,
    /// Whether an attribute is of the kind.
    pub accepts: fn(&Attribute) -> bool,
    /// The spelling in custom syntax.
    pub syntax: AttributeSyntax,
    /// The enumeration, for a kind that is one.
    pub enumeration: Option<&'static EnumDef>,
    /// Whether the attribute must be present.
    pub is_required: bool,
    /// What an absent attribute stands for. Custom syntax leaves this value out.
    pub default: Option<fn() -> Attribute>,
    /// Whether generic syntax spells out the default.
    pub is_populated: bool,
    /// Whether it is a [`NativeFlag`].
    pub is_native: bool,
    /// The first version in which the op has the attribute.
    pub since: Version,
}

/// What a declaration may give as an attribute's type: a kind, which is then required, or
/// [`Optional`], [`Defaulted`], [`Implied`], [`Flag`], [`NativeFlag`] or [`Since24`].
pub trait AttributeSlot {
    /// What the accessor gives and the constructor takes.
    type Value<'a>;
    /// What the verifier checks.
    const CONSTRAINT: AttributeConstraint;

    /// The value in a slot of a verified op.
    fn read(slot: Option<&Attribute>) -> Self::Value<'_>;

    /// What to store for `value`.
    fn write(value: Self::Value<'_>) -> Option<Attribute>;
}

impl<K: AttributeKind> AttributeSlot for K {
    type Value<'a> = K::Value<'a>;
    const CONSTRAINT: AttributeConstraint = AttributeConstraint {
        summary: K::SUMMARY,
        accepts: |attribute| K::from_attribute(attribute).is_some(),
        syntax: K::SYNTAX,
        enumeration: K::ENUM,
        is_required: true,
        default: None,
        is_populated: false,
        is_native: false,
        since: Version::Llvm22,
    };

    #[inline]
    fn read(slot: Option<&Attribute>) -> K::Value<'_> {
        slot.and_then(K::from_attribute).expect("the op's attributes have been verified")
    }

    #[inline]
    fn write(value: K::Value<'_>) -> Option<Attribute> {
        Some(K::to_attribute(value))
    }
}

/// An attribute that may be absent.
pub struct Optional<K>(PhantomData<K>);

impl<K: AttributeKind> AttributeSlot for Optional<K> {
    type Value<'a> = Option<K::Value<'a>>;
    const CONSTRAINT: AttributeConstraint =
        AttributeConstraint { is_required: false, ..<K as AttributeSlot>::CONSTRAINT };

    fn read(slot: Option<&Attribute>) -> Self::Value<'_> {
        slot.and_then(K::from_attribute)
    }

    fn write(value: Self::Value<'_>) -> Option<Attribute> {
        value.map(K::to_attribute)
    }
}

/// An attribute with a default, which generic syntax spells out if `POPULATED`.
pub struct WithDefault<K, const POPULATED: bool>(PhantomData<K>);

/// An attribute that is given its default when it is left out.
pub type Defaulted<K> = WithDefault<K, true>;

/// An attribute that stays absent when it is left out, and then means its default.
pub type Implied<K> = WithDefault<K, false>;

impl<K: AttributeKind, const POPULATED: bool> AttributeSlot for WithDefault<K, POPULATED>
where
    for<'a> K::Value<'a>: Default + PartialEq,
{
    type Value<'a> = K::Value<'a>;
    const CONSTRAINT: AttributeConstraint = AttributeConstraint {
        default: Some(|| K::to_attribute(Default::default())),
        is_populated: POPULATED,
        ..Optional::<K>::CONSTRAINT
    };

    #[inline]
    fn read(slot: Option<&Attribute>) -> K::Value<'_> {
        slot.and_then(K::from_attribute).unwrap_or_default()
    }

    #[inline]
    fn write(value: K::Value<'_>) -> Option<Attribute> {
        (value != Default::default()).then(|| K::to_attribute(value))
    }
}

/// A unit attribute, read as whether it is present.
pub struct Flag;

impl AttributeSlot for Flag {
    type Value<'a> = bool;
    const CONSTRAINT: AttributeConstraint = AttributeConstraint {
        summary: "unit",
        accepts: |attribute| matches!(attribute, Attribute::Unit),
        syntax: AttributeSyntax { parse: |_| Ok(Attribute::Unit), print: |_, _| {} },
        ..Optional::<AnyAttribute>::CONSTRAINT
    };

    fn read(slot: Option<&Attribute>) -> bool {
        slot.is_some()
    }

    fn write(present: bool) -> Option<Attribute> {
        present.then_some(Attribute::Unit)
    }
}

/// A [`Flag`] that MLIR holds as a plain `bool`, its `UnitProp`. Generic syntax spells an absent one
/// as `false`, and bytecode gives it a byte.
pub struct NativeFlag;

impl AttributeSlot for NativeFlag {
    type Value<'a> = bool;
    const CONSTRAINT: AttributeConstraint = AttributeConstraint {
        accepts: |attribute| {
            *attribute == Attribute::Unit || crate::Bool::from_attribute(attribute).is_some()
        },
        default: Some(|| Attribute::bool(false)),
        is_populated: true,
        is_native: true,
        ..Flag::CONSTRAINT
    };

    fn read(slot: Option<&Attribute>) -> bool {
        slot.is_some_and(|attribute| attribute.as_i64() != Some(0))
    }

    fn write(holds: bool) -> Option<Attribute> {
        Flag::write(holds)
    }
}

/// An attribute that may be absent, and that the op does not have in LLVM 22.
pub struct Since24<S>(PhantomData<S>);

impl<S: AttributeSlot> AttributeSlot for Since24<S> {
    type Value<'a> = S::Value<'a>;
    const CONSTRAINT: AttributeConstraint =
        AttributeConstraint { since: Version::Llvm24, ..S::CONSTRAINT };

    #[inline]
    fn read(slot: Option<&Attribute>) -> S::Value<'_> {
        S::read(slot)
    }

    #[inline]
    fn write(value: S::Value<'_>) -> Option<Attribute> {
        S::write(value)
    }
}

/// Declares an [`AttributeKind`].
///
/// ```
/// # use foldir_ir::{Attribute, Type, attribute_kind};
/// attribute_kind! {
///     /// A height and a width.
///     pub Window: &'a [i64] {
///         summary: "an i64 array of two elements",
///         read: |attribute| attribute.as_dense_array(Type::I64).filter(|sides| sides.len() == 2),
///         write: |sides| Attribute::dense_array(Type::I64, sides),
///     }
/// }
/// ```
#[macro_export]
macro_rules! attribute_kind {
    ($(
        $(#[$doc:meta])*
        $visibility:vis $name:ident: $value:ty {
            summary: $summary:expr,
            read: |$attribute:ident| $read:expr,
            write: |$written:ident| $write:expr,
            $(syntax: $syntax:expr,)?
        }
    )*) => {$(
        $(#[$doc])*
        $visibility struct $name;

        impl $crate::AttributeKind for $name {
            type Value<'a> = $value;
            const SUMMARY: &'static str = $summary;
            $(const SYNTAX: $crate::AttributeSyntax = $syntax;)?

            #[inline]
            fn from_attribute($attribute: &$crate::Attribute) -> Option<Self::Value<'_>> {
                $read
            }

            #[inline]
            fn to_attribute($written: Self::Value<'_>) -> $crate::Attribute {
                $write
            }
        }
    )*};
}
