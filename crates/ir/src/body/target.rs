//! What a body takes from the ops around it: the width of `index`, and the release of LLVM.

use super::{Body, OpId};
use crate::{Attribute, Dictionary, Op, Version};

/// The width of `index` that a `#dlti.dl_spec` among `attributes` gives, in either of its
/// spellings: `index = 32` or `#dlti.dl_entry<index, 32>`.
fn declared_index_width<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> Option<u32> {
    attributes.into_iter().find_map(|attribute| match attribute {
        Attribute::Opaque(text, _) => {
            let entries = text.strip_prefix(b"dlti.dl_spec<")?;
            let words = entries.split(|byte| b"<>,= \t\r\n:".contains(byte));
            let mut words = words.filter(|word| !word.is_empty());
            words.find(|word| word == b"index")?;
            str::from_utf8(words.next()?).ok()?.parse().ok()
        }
        _ => None,
    })
}

impl Op<'_> {
    /// The bits in an `index` at this op: 64, unless the data layout of an op around it says
    /// otherwise.
    #[inline]
    pub fn index_width(self) -> u32 {
        let body = self.body();
        let around = || std::iter::successors(self.parent(), |op| op.parent());
        let inner = body.has_inner_layouts.then(|| around().find_map(Self::own_index_width));
        inner.flatten().unwrap_or(body.index_width)
    }

    /// The width that this op gives the ops in it. An unknown op's properties are one dictionary.
    fn own_index_width(self) -> Option<u32> {
        let properties = self.slot(0).and_then(Attribute::as_dictionary);
        let properties = properties.into_iter().flat_map(|all| all.iter().map(|entry| &entry.1));
        declared_index_width(self.attribute_values().chain(properties))
    }
}

impl Body {
    /// Gives the body of each isolated op the width of `index` that holds in it.
    pub(crate) fn settle_index_widths(&mut self) {
        let mut widths = Vec::new();
        let has_regions = |op: &Op<'_>| op.has_regions() && !op.is_erased();
        let owners = (0..self.ops.len()).map(|index| self.op(OpId::new(index)));
        let mut has_inner_layouts = false;
        for op in owners.filter(has_regions) {
            match op.isolated_body() {
                Some(_) => widths.push((op.id(), op.own_index_width())),
                None => has_inner_layouts |= op.own_index_width().is_some(),
            }
        }
        self.has_inner_layouts = has_inner_layouts;
        for (op, own) in widths {
            let width = own.unwrap_or_else(|| self.op(op).index_width());
            if let Some(nested) = self.isolated_mut(op) {
                nested.index_width = width;
                if !nested.extras.is_empty() {
                    nested.settle_index_widths();
                }
            }
        }
    }

    /// Sets the width of `index` here and in nested bodies, unless the `attributes` of the op that
    /// owns this one declare another.
    pub(super) fn set_index_width(&mut self, width: u32, attributes: Option<&Dictionary>) {
        let attributes = attributes.into_iter().flat_map(|all| all.iter().map(|entry| &entry.1));
        let width = declared_index_width(attributes).unwrap_or(width);
        if std::mem::replace(&mut self.index_width, width) != width {
            self.settle_index_widths();
        }
    }

    /// Sets the version here and in nested bodies. An attribute that LLVM 24 adds to an op is
    /// taken out of the op's dictionary, or for LLVM 22 dropped if it has its default.
    pub(crate) fn set_version(&mut self, version: Version) {
        if std::mem::replace(&mut self.version, version) == version {
            return;
        }
        self.nested_mut().for_each(|nested| nested.set_version(version));
        let mut changes = Vec::new();
        self.walk(|op| {
            let declared = op.def().attributes.iter().enumerate();
            for (slot, own) in declared.filter(|(_, own)| own.constraint.since > Version::Llvm22) {
                let loose = op.discardable().iter().find(|entry| *entry.0 == *own.name.as_bytes());
                match (version, loose, op.slot(slot)) {
                    (Version::Llvm24, Some((_, value)), None) => {
                        changes.push((op.id(), slot, Some(value.clone())));
                    }
                    (Version::Llvm22, _, Some(value)) if op.def().is_default(slot, value) => {
                        changes.push((op.id(), slot, None));
                    }
                    _ => {}
                }
            }
        });
        for (op, slot, value) in changes {
            let name = self.ops[op].def.slot_name(slot).as_bytes();
            if let Some(extra) = self.ops[op].extra {
                let entries = self.extras[extra].discardable.take().unwrap_or_default();
                let others: Dictionary =
                    entries.iter().filter(|entry| *entry.0 != *name).cloned().collect();
                self.extras[extra].discardable = (!others.is_empty()).then_some(others);
            }
            self.set_slot(op, slot, value);
        }
    }
}
