//! The releases of LLVM whose IR is read and written, and what only the newer one has.

use std::fmt;
use std::str::FromStr;

use foldir_numeric::FloatFormat;

use crate::module::contents::Content;
use crate::{Attribute, ElementsData, TypeKind, Verified};

/// A release of LLVM. It settles which ops there are, what they accept, and how they are spelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    /// LLVM 22.
    #[default]
    Llvm22 = 22,
    /// LLVM 24.
    Llvm24 = 24,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LLVM {}", *self as u8)
    }
}

/// Reads `22` or `24`.
impl FromStr for Version {
    type Err = &'static str;

    fn from_str(number: &str) -> Result<Self, Self::Err> {
        match number {
            "22" => Ok(Self::Llvm22),
            "24" => Ok(Self::Llvm24),
            _ => Err("expected 22 or 24"),
        }
    }
}

impl Version {
    /// The first version that has a type, leaving aside those nested in it.
    #[inline]
    pub(crate) fn first_with(kind: &TypeKind) -> Self {
        match kind {
            TypeKind::Token | TypeKind::Float(FloatFormat::F8E5M3FNU) => Self::Llvm24,
            TypeKind::Dialect(own) => own.since(),
            _ => Self::Llvm22,
        }
    }

    /// Checks that this version has a type or attribute. The verifier sees to ops.
    pub(crate) fn check_has(self, content: Content<'_>) -> Verified {
        let lacked = match content {
            Content::Type(ty) if Self::first_with(ty.kind()) > self => format!("{ty:.100}"),
            Content::Attribute(Attribute::Dialect(own)) if own.since() > self => {
                own.def.name.into()
            }
            Content::Attribute(case @ Attribute::Enum(def, value)) if def.since(*value) > self => {
                case.to_string()
            }
            Content::Attribute(Attribute::Elements(elements))
                if self < Self::Llvm24 && matches!(elements.data(), ElementsData::Encoded(_)) =>
            {
                "dense numbers of a dialect's type".into()
            }
            _ => return Ok(()),
        };
        Err(format!("uses {lacked}, which {self} does not have"))
    }
}
