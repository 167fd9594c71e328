//! Advice on old spellings, from each dialect's [`History`](crate::History).

use crate::{Dialect, OpDef, Registry};

/// An error message for the unknown op called `name`, if that is an old spelling.
pub(crate) fn advice_on_op(name: &[u8], registry: &Registry) -> Option<String> {
    let (name, dialects) = (str::from_utf8(name).ok()?, registry.dialects());
    let bare = name.strip_prefix("std.").or(name.strip_prefix("builtin.")).unwrap_or(name);
    let mut renamed = dialects.iter().flat_map(|dialect| dialect.history.renamed);
    let listed = renamed.find(|(old, _)| *old == bare).map(|(_, new)| *new);
    let mut heirs = dialects.iter().filter(|dialect| dialect.history.inherits_from_std);
    let moved = |dialect: &&Dialect| registry.op(format!("{}.{bare}", dialect.name).as_bytes());
    let today = listed.or_else(|| Some(heirs.find_map(moved)?.name))?;
    Some(format!("there is no op called '{name}' here; today's MLIR has '{today}'"))
}

/// `message`, about an op that lacks or has too much of something, with a word on how that op has
/// changed.
#[cold]
pub(crate) fn with_advice(def: &OpDef, message: String) -> String {
    match def.dialect.history.changed.iter().find(|(ops, _)| ops.contains(&def.name)) {
        Some((_, change)) => format!("{message}; if this is older MLIR, note that {change}"),
        None => message,
    }
}
