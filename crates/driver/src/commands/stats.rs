//! `foldir stats`

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use bytesize::ByteSize;
use foldhash::{HashMap, HashSet};
use foldir_ir::{Attribute, Module, Origin, Type};
use serde_json::json;

use super::{Context, leave_to_exit, print, unfolded};
use crate::error::harmless;
use crate::settings::MaxGrowth;
use crate::stats::op_counts;
use crate::values::number_type;
use crate::{Error, Summary, fold};

/// How many of the largest constants are named.
const MAX_LARGEST: usize = 5;

const EXAMPLES: &str = "\
Examples:
  foldir stats model.mlir
  foldir stats model.mlir --max-growth 0 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Stats {
    /// The file to describe, or - for stdin
    input: PathBuf,
    #[command(flatten)]
    max_growth: MaxGrowth,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

struct Constant {
    ty: Type,
    bytes: u64,
    origin: Origin,
}

/// What a module holds, before it is folded.
struct Contents {
    ops: BTreeMap<&'static str, usize>,
    /// By element type.
    bytes: BTreeMap<String, u64>,
    largest: Vec<Constant>,
}

impl Stats {
    pub(super) fn run(&self, context: &Context) -> Result<(), Error> {
        context.progress.show("reading", 0, 2);
        let mut module = context.files.read_module(&self.input, &context.registry)?;
        let contents = Contents::of(&module);
        context.progress.show("folding", 1, 2);
        let summary = fold(&mut module, self.max_growth.budget())?;
        context.progress.finish();
        let show = if self.json { Contents::as_json } else { Contents::as_text };
        let report = show(&contents, &module, &summary);
        leave_to_exit(module);
        print(report)
    }
}

impl Contents {
    fn of(module: &Module) -> Self {
        let (mut constants, mut resources) = (Vec::new(), HashSet::default());
        module.body().walk_all(&mut |op| {
            for elements in op.attribute_values().filter_map(Attribute::as_elements) {
                if elements.resource().is_none_or(|own| resources.insert(Arc::as_ptr(own))) {
                    let (ty, bytes) = (elements.ty(), elements.stored_bytes());
                    constants.push(Constant { ty, bytes, origin: op.origin() });
                }
            }
        });
        let mut by_type = HashMap::<Type, u64>::default();
        for Constant { ty, bytes, .. } in &constants {
            let sum = by_type.entry(number_type(*ty).unwrap_or(ty.element())).or_default();
            *sum = sum.saturating_add(*bytes);
        }
        let bytes = by_type.into_iter().map(|(ty, bytes)| (ty.to_string(), bytes)).collect();
        constants.sort_by_key(|constant| Reverse(constant.bytes));
        constants.truncate(MAX_LARGEST);
        Self { ops: op_counts(module.op()), bytes, largest: constants }
    }

    fn as_json(&self, module: &Module, summary: &Summary) -> String {
        let largest = self.largest.iter().map(|Constant { ty, bytes, origin }| {
            json!({ "type": ty.to_string(), "bytes": bytes, "place": unfolded::place(module, origin) })
        });
        let report = json!({
            "ops": self.ops,
            "constant_bytes": self.bytes,
            "largest_constants": Vec::from_iter(largest),
            "fold": unfolded::as_json(module, summary),
        });
        format!("{report:#}")
    }

    fn as_text(&self, module: &Module, summary: &Summary) -> String {
        let ops =
            self.ops.iter().map(|(name, &count)| (count as u64, name.escape_debug().collect()));
        let bytes = self.bytes.iter().map(|(ty, &bytes)| (bytes, ty.clone()));
        let largest = self.largest.iter().map(|Constant { ty, bytes, origin }| {
            (*bytes, format!("{}: {ty:.80}", unfolded::place(module, origin)))
        });
        let size = |bytes| ByteSize(bytes).to_string();
        let mut lines = table("Ops", ops, |count| count.to_string());
        lines.extend(table("Constant bytes", bytes, size));
        lines.extend(table("Largest constants", largest, size));
        lines.push(format!("After foldir fold\n{}", unfolded::sizes(summary)));
        lines.push(unfolded::work(summary));
        lines.extend(unfolded::as_lines(module, summary, usize::MAX));
        if summary.left.is_empty() && !summary.is_cut_short {
            lines.push("No op on constants is left.".into());
        }
        harmless(&lines.join("\n"))
    }
}

/// The lines of a table with the largest amount first, or none if it has no rows.
fn table(
    heading: &str,
    rows: impl Iterator<Item = (u64, String)>,
    show: fn(u64) -> String,
) -> Vec<String> {
    let mut rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return Vec::new();
    }
    rows.sort_by_key(|&(amount, _)| Reverse(amount));
    let rows = rows.iter().map(|(amount, what)| format!("{:>12}  {what}", show(*amount)));
    [heading.into()].into_iter().chain(rows).chain([String::new()]).collect()
}
