//! Telling which release of LLVM wrote a text, and the syntax whose meaning depends on that.

use foldir_numeric::Blob;

use super::{Parsed, Parser};
use crate::{Elements, NewOp, Parametric, ParametricDef, Type, Version};

/// Where a text first shows its version.
#[derive(Clone, Copy, Default)]
pub(super) struct VersionClues {
    of_22: Option<usize>,
    of_24: Option<usize>,
    /// The first constant that the two versions read differently.
    pub(super) first_ambiguous: Option<usize>,
}

impl VersionClues {
    /// These, and then `later`.
    pub(super) fn and(self, later: Self) -> Self {
        Self {
            of_22: self.of_22.or(later.of_22),
            of_24: self.of_24.or(later.of_24),
            first_ambiguous: self.first_ambiguous.or(later.first_ambiguous),
        }
    }
}

impl Parser<'_> {
    /// Notes that only `version` can have written what is at `offset`.
    #[inline]
    pub fn tell_version(&mut self, version: Version, offset: usize) {
        match version {
            Version::Llvm22 => self.version_clues.of_22.get_or_insert(offset),
            Version::Llvm24 => self.version_clues.of_24.get_or_insert(offset),
        };
    }

    /// Notes that what is at `offset` is new in `version`, if that is not the oldest.
    #[inline]
    pub(crate) fn tell_since(&mut self, version: Version, offset: usize) {
        if version > Version::Llvm22 {
            self.tell_version(version, offset);
        }
    }

    /// What follows the name of a dialect's type or attribute.
    pub fn parametric(&mut self, def: &'static ParametricDef) -> Parsed<Parametric> {
        let (start, made) = (self.at, Parametric { def, parameters: (def.parse)(self)?.into() });
        self.tell_since(made.since(), start);
        Ok(made)
    }

    /// The version that all that has been read tells, if it does.
    pub(super) fn told_version(&self) -> Parsed<Option<Version>> {
        let (old, new) = (Version::Llvm22, Version::Llvm24);
        let mixed = |first: usize, (own, at): (Version, usize), other: Version| {
            let line = memchr::memchr_iter(b'\n', &self.text[..first]).count() + 1;
            let message = format_args!(
                "only {own} reads this, and only {other} line {line}; \
                 print the file with --mlir-print-op-generic, which both read"
            );
            self.error_at(at, message)
        };
        match self.version_clues {
            VersionClues { of_22: Some(a), of_24: Some(b), .. } if a < b => {
                Err(mixed(a, (new, b), old))
            }
            VersionClues { of_22: Some(a), of_24: Some(b), .. } => Err(mixed(b, (old, a), new)),
            VersionClues { of_22: Some(_), .. } => Ok(Some(old)),
            VersionClues { of_24: Some(_), .. } => Ok(Some(new)),
            VersionClues { first_ambiguous: Some(offset), .. } => Err(self.error_at(
                offset,
                "LLVM 22 reads this byte as a bit for each element, and LLVM 24 as one value for \
                 all; nothing tells which wrote it, so write it as true, false or a list of them",
            )),
            _ => Ok(None),
        }
    }

    /// Hex data at `offset`, whose length may tell the version if its elements are single bits.
    pub(super) fn raw_elements(&mut self, ty: Type, data: Blob, offset: usize) -> Parsed<Elements> {
        let read = |version| Elements::from_raw(ty, data.clone(), version);
        if ty.element().width() != Some(1) {
            return read(self.presumed).map_err(|why| self.error_at(offset, why));
        }
        let (version, elements) = match (read(Version::Llvm22), read(Version::Llvm24)) {
            (Ok(old), Ok(new)) => {
                self.version_clues.first_ambiguous =
                    self.version_clues.first_ambiguous.or((old != new).then_some(offset));
                return Ok(if self.presumed == Version::Llvm22 { old } else { new });
            }
            (Ok(old), Err(_)) => (Version::Llvm22, old),
            (Err(_), Ok(new)) => (Version::Llvm24, new),
            (Err(why), Err(_)) => return Err(self.error_at(offset, why)),
        };
        self.tell_version(version, offset);
        Ok(elements)
    }

    /// LLVM 24's `name = value, flag`, for declared attributes of `op`.
    pub(crate) fn properties(&mut self, op: &mut NewOp) -> Parsed {
        self.tell_version(Version::Llvm24, self.at);
        self.separated(|parser| {
            let slot = op.def.slot_named(parser.peek_keyword()).filter(|&at| op.slot(at).is_none());
            let slot = slot.ok_or_else(|| parser.expected("another of the op's attributes"))?;
            parser.keyword()?;
            // A value is spelled as its kind's is in a format, or else as in a dictionary.
            let own = op.def.attributes.get(slot).and_then(|declared| {
                parser.attempt(|parser| {
                    parser.expect("=").and_then(|()| (declared.constraint.syntax.parse)(parser))
                })
            });
            own.map_or_else(|| parser.entry_value(), Ok).map(|value| op.set_slot(slot, Some(value)))
        })
    }

    /// The same in angle brackets, if those come next.
    pub(crate) fn bracketed_properties(&mut self, op: &mut NewOp) -> Parsed {
        if self.is_at("<") { self.enclosed("<", ">", |list| list.properties(op)) } else { Ok(()) }
    }

    /// [`Parser::attribute_dict`], for an op whose declared attributes only LLVM 22 puts there.
    #[inline]
    pub fn attribute_dict_of_llvm22(&mut self, op: &mut NewOp) -> Parsed {
        let start = self.at;
        if self.is_at("{") && self.op_attributes(op, false)? {
            self.tell_version(Version::Llvm22, start);
        }
        Ok(())
    }
}
