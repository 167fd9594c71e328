//! The spellings of an op's attributes that differ between releases of LLVM.

use smallvec::SmallVec;

use super::{DictionaryStyle, Printer};
use crate::{AttributeDef, Op, Version};

impl Printer<'_> {
    /// Writes the declared attributes of `op` as LLVM 24's clauses or in LLVM 22's dictionary, and
    /// then any others.
    #[inline]
    pub(crate) fn attribute_clauses(&mut self, op: Op<'_>) {
        if self.version == Version::Llvm22 {
            return self.attribute_dict(op, DictionaryStyle::WithBareEnums, &[]);
        }
        for (slot, AttributeDef { name, constraint, .. }) in op.def().attributes.iter().enumerate()
        {
            let is_enum = constraint.enumeration.is_some();
            // LLVM leaves a space for an absent clause, unless that is an enumeration's.
            self.text(if op.slot(slot).is_some() || !is_enum { " " } else { "" });
            if let Some(value) = op.slot(slot) {
                let (open, close) = if is_enum { ("", "") } else { ("(", ")") };
                self.text(name);
                self.list(open, close, [value], |out, value| (constraint.syntax.print)(value, out));
            }
        }
        if !op.discardable().is_empty() {
            self.list(" {", "}", op.discardable(), |out, (name, value)| out.entry(name, value));
        }
    }

    /// Like [`Printer::attribute_dict`], but LLVM 24 lists the declared attributes before the
    /// dictionary, between `open` and `close`.
    pub(crate) fn properties(
        &mut self,
        op: Op<'_>,
        [open, close]: [&str; 2],
        style: DictionaryStyle,
        spelled: &[&str],
    ) {
        if self.version == Version::Llvm22 {
            return self.attribute_dict(op, style, spelled);
        }
        let names: SmallVec<[_; 4]> = op.def().attributes.iter().map(|own| own.name).collect();
        let entries = names.iter().zip(op.slots()).filter(|(name, _)| !spelled.contains(name));
        let mut entries =
            entries.filter_map(|(name, value)| Some((name, value.as_ref()?))).peekable();
        if entries.peek().is_some() {
            self.list(open, close, entries, |out, (name, value)| out.entry(name.as_bytes(), value));
        }
        self.attribute_dict(op, style, &names);
    }
}
