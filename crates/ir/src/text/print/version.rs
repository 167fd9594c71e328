//! The spellings of an op's attributes that differ between releases of LLVM.

use smallvec::SmallVec;

use super::{DictionaryStyle, Printer};
use crate::{Op, Version};

impl Printer<'_> {
    /// The release of LLVM whose syntax is being written.
    pub fn version(&self) -> Version {
        self.version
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
