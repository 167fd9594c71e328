//! Symbols: ops that are referred to by name.

use std::sync::OnceLock;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::Verified;
use crate::intern::hash_of;
use crate::{Block, Body, Diagnostic, Op, OpId, Region, Text, Traits, ensure};

/// The symbols directly in one isolated op, such as a module's functions. They are gathered on
/// first use.
#[derive(Default)]
pub struct SymbolTable<'a> {
    body: Option<&'a Body>,
    gathered: OnceLock<Gathered>,
}

#[derive(Default)]
struct Gathered {
    by_name: HashTable<OpId>,
    /// The first op that takes a name a second time.
    repeat: Option<OpId>,
}

fn name_of(body: &Body, op: OpId) -> Option<&[u8]> {
    body.op(op).symbol_name().map(|name| &**name)
}

impl Gathered {
    fn of(body: &Body) -> Self {
        let (mut by_name, mut repeat) = (HashTable::with_capacity(body.nested().count()), None);
        for op in body.regions().flat_map(Region::blocks).flat_map(Block::ops).map(Op::id) {
            let name @ Some(_) = name_of(body, op) else { continue };
            let has_name = |&other: &OpId| name_of(body, other) == name;
            match by_name.entry(hash_of(name), has_name, |&other| hash_of(name_of(body, other))) {
                Entry::Occupied(_) => repeat = repeat.or(Some(op)),
                Entry::Vacant(entry) => _ = entry.insert(op),
            }
        }
        Self { by_name, repeat }
    }
}

impl<'a> SymbolTable<'a> {
    /// The symbols directly in `parent`.
    pub fn new(parent: Op<'a>) -> Self {
        Self { body: parent.isolated_body(), gathered: OnceLock::new() }
    }

    /// The symbols directly in `body`.
    pub fn of_body(body: &'a Body) -> Self {
        Self { body: Some(body), gathered: OnceLock::new() }
    }

    /// The op that defines the symbol `name`.
    pub fn get(&self, name: &[u8]) -> Option<Op<'a>> {
        let (body, name) = (self.body?, Some(name));
        let by_name = &self.gathered.get_or_init(|| Gathered::of(body)).by_name;
        by_name.find(hash_of(name), |&op| name_of(body, op) == name).map(|&op| body.op(op))
    }

    /// Checks that no two symbols have one name.
    pub(super) fn verify(&self) -> Result<(), Diagnostic> {
        let repeat = |body| self.gathered.get_or_init(|| Gathered::of(body)).repeat;
        let Some(op) = self.body.and_then(|body| Some(body.op(repeat(body)?))) else {
            return Ok(());
        };
        let name = op.symbol_name().map(Text::to_string_lossy).unwrap_or_default();
        Err(op.error(format_args!("defines the symbol @{name} a second time")))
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
