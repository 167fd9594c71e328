//! Attributes that hold one of a few cases, or a set of flags.

use std::hash::{Hash, Hasher};

use crate::{Attribute, Type, Version};

/// How the IR holds an enumeration's value.
#[derive(Clone, Copy, Debug)]
pub enum EnumStorage {
    /// As a signless integer of this width.
    Integer(u32),
    /// As the dialect attribute with this full name, such as `arith.overflow`.
    Dialect(&'static str),
    /// The same, but with no brackets around its case, as in `#index<cmp_predicate eq>`.
    Bare(&'static str),
}

impl EnumStorage {
    /// The full name of the dialect attribute, if it is one.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Integer(_) => None,
            Self::Dialect(name) | Self::Bare(name) => Some(name),
        }
    }
}

/// The cases of an enumeration. [`enumeration!`](crate::enumeration) and
/// [`flags!`](crate::flags) make these.
#[derive(Debug)]
pub struct EnumDef {
    /// How the IR holds a value.
    pub storage: EnumStorage,
    /// Each case's spelling and value.
    pub cases: &'static [(&'static str, u32)],
    /// For a set of flags, what is written between two of them.
    pub separator: Option<&'static str>,
    /// The values of the cases that LLVM 22 does not have.
    pub new_in_24: &'static [u32],
}

impl EnumDef {
    /// The first version that has the case with this value.
    #[inline]
    pub fn since(&self, value: u32) -> Version {
        if self.new_in_24.contains(&value) { Version::Llvm24 } else { Version::Llvm22 }
    }

    /// The attribute that holds `value`.
    #[inline]
    pub fn attribute(&'static self, value: u32) -> Attribute {
        match self.storage {
            EnumStorage::Integer(width) => Attribute::int(Type::int(width), value.into()),
            EnumStorage::Dialect(_) | EnumStorage::Bare(_) => Attribute::Enum(self, value),
        }
    }

    /// The value in `attribute`, if that is one of this enumeration's.
    #[inline]
    pub fn value_of(&'static self, attribute: &Attribute) -> Option<u32> {
        match (attribute, self.storage) {
            (Attribute::Enum(def, value), _) if *def == self => Some(*value),
            (Attribute::Int(ty, bits), EnumStorage::Integer(width)) if *ty == Type::int(width) => {
                let value = bits.to_u64()?.try_into().ok()?;
                self.spelling(value).map(|_| value)
            }
            _ => None,
        }
    }

    /// The case whose value is exactly `value`.
    pub fn spelling(&self, value: u32) -> Option<&'static str> {
        self.cases.iter().find(|case| case.1 == value).map(|case| case.0)
    }

    /// The value of the case spelled `word`.
    pub fn value_spelled(&self, word: &[u8]) -> Option<u32> {
        self.cases.iter().find(|case| case.0.as_bytes() == word).map(|case| case.1)
    }
}

impl PartialEq for EnumDef {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for EnumDef {}

impl Hash for EnumDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// Declares an enum that is also an [`AttributeKind`](crate::AttributeKind). One that is stored as
/// a dialect attribute must be listed, by its `DEF`, in the dialect's `enums`. `, new_in_24: [2]`
/// after its storage lists the values that LLVM 22 does not have.
///
/// ```
/// foldir_ir::enumeration! {
///     /// What a NaN operand does.
///     #[derive(Default)]
///     NanMode: Dialect("toy.nan_mode") {
///         /// It is the result.
///         #[default]
///         Propagate = ("PROPAGATE", 1),
///         /// It is passed over.
///         Ignore = ("IGNORE", 2),
///     }
/// }
/// ```
#[macro_export]
macro_rules! enumeration {
    (
        $(#[$meta:meta])*
        $name:ident: $storage:ident($argument:expr) $(, new_in_24: $new:tt)? {
            $($(#[$case_meta:meta])* $case:ident = ($spelling:literal, $value:literal),)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$case_meta])* $case = $value,)+
        }

        $crate::__enum_kind! {
            $name, $storage($argument), None, [$($new)?], $(($spelling, $value),)+
            |value| match value { $($value => Some(Self::$case),)+ _ => None },
            |case| case as u32
        }
    };
}

/// Declares a set of flags that is also an [`AttributeKind`](crate::AttributeKind), and defaults
/// to the empty set. List its `DEF` in the dialect's `enums`.
///
/// ```
/// foldir_ir::flags! {
///     /// Which overflows are poison.
///     Overflow: Dialect("toy.overflow") joined by ", " {
///         /// Neither.
///         NONE = ("none", 0),
///         /// Signed overflow.
///         NSW = ("nsw", 1),
///         /// Unsigned overflow.
///         NUW = ("nuw", 2),
///     }
/// }
/// assert!((Overflow::NSW | Overflow::NUW).contains(Overflow::NUW));
/// ```
#[macro_export]
macro_rules! flags {
    (
        $(#[$meta:meta])*
        $name:ident: $storage:ident($argument:expr) joined by $separator:literal {
            $($(#[$case_meta:meta])* $case:ident = ($spelling:literal, $value:literal),)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name(u32);

        impl $name {
            $($(#[$case_meta])* pub const $case: Self = Self($value);)+

            /// Whether all of `other`'s flags are set.
            pub fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl ::std::ops::BitAnd for $name {
            type Output = Self;

            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        impl ::std::ops::BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        $crate::__enum_kind! {
            $name, $storage($argument), Some($separator), [], $(($spelling, $value),)+
            |value| Some(Self(value)),
            |flags| flags.0
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __enum_kind {
    (
        $name:ident, $storage:ident($argument:expr), $separator:expr, [$([$($new:literal),*])?],
        $(($spelling:literal, $value:literal),)+
        |$raw:ident| $from_raw:expr,
        |$typed:ident| $to_raw:expr
    ) => {
        impl $name {
            /// The cases, for generic code.
            pub const DEF: &'static $crate::EnumDef = {
                static DEF: $crate::EnumDef = $crate::EnumDef {
                    storage: $crate::EnumStorage::$storage($argument),
                    cases: &[$(($spelling, $value)),+],
                    separator: $separator,
                    new_in_24: &[$($($new),*)?],
                };
                &DEF
            };
        }

        impl $crate::AttributeKind for $name {
            type Value<'a> = Self;
            const SUMMARY: &'static str = concat!("one of:", $(" ", $spelling),+);
            const ENUM: Option<&'static $crate::EnumDef> = Some(Self::DEF);
            const SYNTAX: $crate::AttributeSyntax = $crate::AttributeSyntax {
                parse: |parser| parser.enum_attribute(Self::DEF),
                print: |attribute, printer| printer.enum_attribute(Self::DEF, attribute),
            };

            #[inline]
            fn from_attribute(attribute: &$crate::Attribute) -> Option<Self> {
                let $raw = Self::DEF.value_of(attribute)?;
                $from_raw
            }

            #[inline]
            fn to_attribute($typed: Self) -> $crate::Attribute {
                Self::DEF.attribute($to_raw)
            }
        }
    };
}
