//! The spellings of an op's attributes that differ between releases of LLVM.

use smallvec::SmallVec;

use super::{DictionaryStyle, Printer};
use crate::{Attribute, Op, Version};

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
        let entries = op.def().attributes.iter().zip(op.slots());
        let entries = entries.filter(|(own, _)| !spelled.contains(&own.name));
        let mut entries =
            entries.filter_map(|(own, value)| Some((own, value.as_ref()?))).peekable();
        if entries.peek().is_some() {
            self.list(open, close, entries, |out, (own, value)| {
                out.text(own.name);
                if *value != Attribute::Unit {
                    out.text(" = ");
                    (own.constraint.syntax.print)(value, out);
                }
            });
        }
        self.attribute_dict(op, style, &names);
    }
}
