//! How `fold` tells of what its options changed, and of what they could.

use serde_json::{Value, json};

use super::counted;
use crate::{SignatureChange, Summary};

/// Each kind of loss: its key in JSON, how many suffered it, what they are, and what it is.
fn losses(
    Summary { losses, .. }: &Summary,
) -> [(&'static str, usize, &'static str, &'static str); 6] {
    [
        ("f64_ops", losses.float_ops, "op", "narrowed from f64 to f32"),
        ("rounded_constants", losses.rounded_constants, "constant", "rounded from f64 to f32"),
        (
            "i64_ops",
            losses.integer_ops,
            "op",
            "narrowed from i64 to i32, which all values must fit",
        ),
        (
            "saturated_constants",
            losses.saturated_constants,
            "constant",
            "for a mask or a bound moved to the end of the narrower range",
        ),
        ("powers", losses.powers, "power", "written as products, which may round differently"),
        ("widened_sums", losses.widened_sums, "matrix product", "summed in f32 in place of bf16"),
    ]
}

pub(super) fn add_to_json(summary: &Summary, report: &mut Value) {
    let signatures = summary.signatures.iter().map(|SignatureChange { function, before, after }| {
        json!({ "function": function, "before": before.to_string(), "after": after.to_string() })
    });
    report["signatures"] = signatures.collect();
    report["losses"] = losses(summary).into_iter().map(|(key, count, ..)| (key, count)).collect();
    report["fast_math_does_more"] = summary.fast_math_does_more.into();
}

pub(super) fn as_lines(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for SignatureChange { function, before, after } in &summary.signatures {
        lines.push(format!("@{} was {before}\n  and is now {after}", function.escape_debug()));
    }
    for (_, count, noun, fate) in losses(summary).into_iter().filter(|loss| loss.1 > 0) {
        lines.push(format!("{} {fate}", counted(count, noun)));
    }
    if summary.fast_math_does_more {
        lines.push("--fast-math would save more, with results that round differently".into());
    }
    lines
}
