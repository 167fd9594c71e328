//! Counts of what is in a module.

use std::collections::BTreeMap;

use foldhash::HashMap;
use foldir_ir::Op;

/// How many ops of each name there are, among `root` and all that is in it.
pub(crate) fn op_counts(root: Op<'_>) -> BTreeMap<&'static str, usize> {
    let mut counts: HashMap<_, _> = HashMap::from_iter([(root.name(), 1)]);
    if let Some(body) = root.isolated_body() {
        body.walk_all(&mut |op| *counts.entry(op.name()).or_default() += 1);
    }
    counts.into_iter().collect()
}

/// What MLIR's `--print-op-stats` prints.
pub(crate) fn op_counts_as_table(root: Op<'_>) -> String {
    let rows = op_counts(root).into_iter().map(|(name, count)| {
        let (dialect, op) = name.split_at(name.find('.').map_or(0, |dot| dot + 1));
        (dialect.escape_debug().to_string(), op.escape_debug().to_string(), count)
    });
    let rows: Vec<_> = rows.collect();
    let left = rows.iter().map(|(dialect, ..)| dialect.len()).max().unwrap_or(0) + 2;
    let right = rows.iter().map(|(_, op, _)| op.len()).max().unwrap_or(0);
    // A width in a format has 16 bits.
    let [left, right] = [left, right].map(|width| width.min(u16::MAX.into()));
    let rows =
        rows.iter().map(|(dialect, op, count)| format!("\n{dialect:>left$}{op:right$} , {count}"));
    format!("Operations encountered:\n-----------------------{}", String::from_iter(rows))
}

/// What MLIR's `--print-op-stats=json` prints.
pub(crate) fn op_counts_as_json(root: Op<'_>) -> String {
    let entry = |(name, count)| format!("  {} : {count}", serde_json::Value::from(name));
    let entries: Vec<_> = op_counts(root).into_iter().map(entry).collect();
    format!("{{\n{}\n}}", entries.join(",\n"))
}
