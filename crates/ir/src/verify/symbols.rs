//! Symbols: ops that are referred to by name.

use foldhash::HashMap;

use super::Verified;
use crate::{Block, Diagnostic, Op, Region, Traits, ensure};

/// The symbols directly in one op, such as a module's functions.
#[derive(Default)]
pub struct SymbolTable<'a>(HashMap<&'a [u8], Op<'a>>);

impl<'a> SymbolTable<'a> {
    /// The symbols directly in `parent`. It is an error if two have one name.
    pub fn new(parent: Op<'a>) -> Result<Self, Diagnostic> {
        let mut table = Self::default();
        table.0.reserve(parent.isolated_body().map_or(0, |body| body.nested().count()));
        for op in parent.regions().flat_map(Region::blocks).flat_map(Block::ops) {
            if let Some(name) = op.symbol_name()
                && table.0.insert(name, op).is_some()
            {
                let name = name.to_string_lossy();
                return Err(op.error(format_args!("defines the symbol @{name} a second time")));
            }
        }
        Ok(table)
    }

    /// The op that defines the symbol `name`.
    pub fn get(&self, name: &[u8]) -> Option<Op<'a>> {
        self.0.get(name).copied()
    }
}

pub(super) fn check_symbol(op: Op<'_>) -> Verified {
    if let Some(visibility) = op.attribute("sym_visibility") {
        let text = visibility.as_text().map_or(&[][..], |text| text);
        ensure!(
            matches!(text, b"public" | b"private" | b"nested"),
            "needs its visibility to be \"public\", \"private\" or \"nested\", not {visibility:.100}"
        );
    }
    let parent = op.parent_def();
    ensure!(
        parent.traits.intersects(Traits::SYMBOL_TABLE | Traits::UNREGISTERED),
        "is a symbol, so it must be in a module, not in {}",
        parent.name
    );
    Ok(())
}
