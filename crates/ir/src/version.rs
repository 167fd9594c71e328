//! The releases of LLVM whose IR is read and written, and what only the newer one has.

use std::fmt;
use std::str::FromStr;

use crate::{Attribute, Block, Body, Diagnostic, ElementsData, Op, Region, Type, TypeKind};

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
    /// Checks that this version has each type and attribute in `body`. The verifier sees to ops.
    pub(crate) fn check_contents(self, body: &Body) -> Result<(), Diagnostic> {
        let mut first = None;
        body.walk_all(&mut |op| {
            if first.is_none() {
                first = self
                    .lacked_by_op(op)
                    .map(|what| op.error(format_args!("uses {what}, which {self} does not have")));
            }
        });
        first.map_or(Ok(()), Err)
    }

    fn lacked_by_op(self, op: Op<'_>) -> Option<&'static str> {
        let arguments = op.regions().flat_map(Region::blocks).flat_map(Block::arguments);
        let discardable = op.discardable().iter().map(|(_, value)| value);
        let mut attributes = op.slots().iter().flatten().chain(discardable);
        (op.results().chain(arguments).find_map(|value| self.lacked_by_type(value.ty())))
            .or_else(|| attributes.find_map(|attribute| self.lacked_by(attribute)))
    }

    fn lacked_by_type(self, ty: Type) -> Option<&'static str> {
        let any = |types: &[Type]| types.iter().find_map(|&ty| self.lacked_by_type(ty));
        match ty.kind() {
            TypeKind::Dialect(own) => (own.since() > self).then_some(own.def.name),
            TypeKind::Tuple(types) => any(types),
            TypeKind::Function { inputs, results } => any(inputs).or_else(|| any(results)),
            _ if ty.is_shaped() => any(&[ty.element()]).or_else(|| self.lacked_by(ty.encoding()?)),
            _ => None,
        }
    }

    fn lacked_by(self, attribute: &Attribute) -> Option<&'static str> {
        match attribute {
            Attribute::Dialect(own) => (own.since() > self).then_some(own.def.name),
            Attribute::Type(ty) => self.lacked_by_type(*ty),
            Attribute::Array(items) => items.iter().find_map(|item| self.lacked_by(item)),
            Attribute::Dictionary(all) => all.iter().find_map(|(_, value)| self.lacked_by(value)),
            Attribute::Distinct(distinct) => self.lacked_by(&distinct.0),
            Attribute::Elements(elements)
                if self < Self::Llvm24 && matches!(elements.data(), ElementsData::Encoded(_)) =>
            {
                Some("dense numbers of a dialect's type")
            }
            _ => self.lacked_by_type(attribute.ty()?),
        }
    }
}
