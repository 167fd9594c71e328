//! What a body takes from the module around it: the width of `index`, and the release of LLVM.

use super::Body;
use crate::{Dictionary, Version, builtin};

impl Body {
    /// Sets the width of `index` here and in nested bodies, unless the `attributes` of the op that
    /// owns one declare another.
    pub(super) fn set_index_width(&mut self, width: u32, attributes: Option<&Dictionary>) {
        let width = attributes.and_then(builtin::declared_index_width).unwrap_or(width);
        if std::mem::replace(&mut self.index_width, width) != width {
            for extra in self.extras.iter_mut() {
                if let Some(nested) = &mut extra.isolated {
                    nested.set_index_width(width, extra.discardable.as_ref());
                }
            }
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
