//! How `fold` and `stats` tell of the ops on constants that are left.

use bytesize::ByteSize;
use foldir_ir::{LocationKind, Module, Origin};
use foldir_numeric::Fault;
use foldir_passes::{Reason, Unfolded, Work};
use serde_json::{Value, json};

use super::counted;
use crate::{Size, Summary};

/// `file:line:column`, or else the location written on the op.
pub(super) fn place(module: &Module, origin: &Origin) -> String {
    match (module.file().zip(origin.offset), &origin.location) {
        (Some((file, offset)), _) => {
            let (line, column) = file.line_and_column(offset);
            format!("{}:{line}:{column}", file.text_name().to_string_lossy().escape_debug())
        }
        (None, Some(location)) if *location.kind() != LocationKind::Unknown => {
            format!("{location:.300}")
        }
        (None, _) => "an unknown place".into(),
    }
}

fn growth(left: &Unfolded) -> Option<u64> {
    match left.reason {
        Reason::OverBudget(bytes) => Some(bytes),
        _ => None,
    }
}

fn kind(reason: &Reason) -> &'static str {
    match reason {
        Reason::OverBudget(_) => "over-budget",
        Reason::Fault(Fault::Undefined(_)) => "undefined",
        Reason::Fault(Fault::Unsupported(_)) => "unsupported",
        Reason::Fault(Fault::Limit(_)) => "too-large",
        Reason::Fault(Fault::Cancelled) => "cancelled",
        Reason::Poison => "poison",
        Reason::Elided => "elided",
        Reason::Unstorable => "unstorable",
    }
}

fn explanation(reason: &Reason) -> String {
    match *reason {
        Reason::OverBudget(bytes) => format!("over the budget: it would add {}", ByteSize(bytes)),
        _ => reason.to_string(),
    }
}

/// The summary, for scripts.
pub(super) fn as_json(module: &Module, summary: &Summary) -> Value {
    let size = |size: Size, work: Work| {
        json!({
            "ops": size.ops,
            "constant_bytes": size.constant_bytes,
            "running_ops": work.ops,
            "written_bytes": work.written_bytes,
        })
    };
    let left = summary.left.iter().map(|left| {
        json!({
            "op": left.name,
            "place": place(module, &left.origin),
            "reason": kind(&left.reason),
            "explanation": explanation(&left.reason),
            "growth_bytes": growth(left),
        })
    });
    let left = Vec::from_iter(left);
    json!({
        "before": size(summary.before, summary.work_before),
        "after": size(summary.after, summary.work_after),
        "left": left,
        "withheld_bytes": summary.withheld_bytes,
        "cut_short": summary.is_cut_short,
    })
}

/// The sizes before and after, in one line.
pub(super) fn sizes(Summary { before, after, .. }: &Summary) -> String {
    let [from, to] = [before, after].map(|size| ByteSize(size.constant_bytes));
    format!("ops: {} -> {}, constants: {from} -> {to}", before.ops, after.ops)
}

/// What the module costs to run, before and after, in one line.
pub(super) fn work(Summary { work_before: before, work_after: after, .. }: &Summary) -> String {
    let [from, to] = [before, after].map(|work| ByteSize(work.written_bytes));
    format!("ops that run: {} -> {}, bytes written: {from} -> {to}", before.ops, after.ops)
}

/// A line for each of the first `max_lines` ops that are left, and the flag that would fold more.
pub(super) fn as_lines(module: &Module, summary: &Summary, max_lines: usize) -> Vec<String> {
    let (left, mut lines) = (&summary.left, Vec::new());
    if summary.is_cut_short {
        lines.push("the limit on rounds was met, so folding the result again would do more".into());
    }
    if !left.is_empty() {
        lines.push(format!("{} on constants left:", counted(left.len(), "op")));
    }
    for Unfolded { name, origin, reason } in left.iter().take(max_lines) {
        let (place, name) = (place(module, origin), name.escape_debug());
        lines.push(format!("  {place}: {name}: {}", explanation(reason)));
    }
    if left.len() > max_lines {
        lines.push(format!("  and {} more, which foldir stats lists", left.len() - max_lines));
    }
    if left.iter().any(|left| growth(left).is_some()) {
        let bytes = ByteSize(summary.withheld_bytes);
        lines.push(format!(
            "--max-growth unlimited folds those over the budget, adding about {bytes}"
        ));
    }
    lines
}
