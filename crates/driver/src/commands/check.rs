//! `foldir check`

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use super::{Context, counted, print};
use crate::error::{harmless, note};
use crate::{CheckOptions, Error, Verdict, check};

const DIFFERS: u8 = 1;
pub(super) const CANNOT_JUDGE: u8 = 2;

const EXAMPLES: &str = "\
Exit status: 0 if no difference was found, 1 if one was, 2 if foldir could not judge.

Examples:
  foldir check model.mlir folded.mlir
  mlir-opt --canonicalize test.mlir | foldir check test.mlir -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Check {
    /// The input of a pass, or - for stdin
    before: PathBuf,
    /// Its output, or - for stdin
    after: PathBuf,
    /// Let floats differ by this share of their size, or of the usual size in their tensor
    #[arg(long, value_name = "X", value_parser = tolerance)]
    tolerance: Option<f64>,
    /// How many inputs to try on each function [default: up to 2000, fewer for a large one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    tries: Option<u32>,
    /// Another seed gives other inputs
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let value = text.parse().ok().filter(|value| (0.0..f64::INFINITY).contains(value));
    value.ok_or("it must be a number such as 1e-5")
}

impl Check {
    pub(super) fn run(&self, context: &Context) -> Result<ExitCode, Error> {
        if self.before == *"-" && self.after == *"-" {
            return Err("only one of the files can be stdin".to_owned().into());
        }
        context.progress.show("reading", 0, 1);
        let before = context.files.read_module(&self.before, &context.registry)?;
        let after = context.files.read_module(&self.after, &context.registry);
        let after = after.map_err(|error| match error {
            Error::Ir(why) => format!("BEFORE is valid, but AFTER is not:\n{why}").into(),
            other => other,
        })?;
        let options =
            CheckOptions { tolerance: self.tolerance, tries: self.tries, seed: self.seed };
        let bar = &context.progress;
        let progress = &|done, all| bar.show("comparing", done, all);
        let verdicts = check(&before, &after, &options, progress);
        context.progress.finish();
        context.files.unchanged()?;
        if verdicts.is_empty() {
            return Err("the modules have no function to compare".to_owned().into());
        }

        // Each kind of op warns once, and is named first.
        let mut warned = HashSet::new();
        for (_, verdict) in &verdicts {
            let Verdict::Refines { warnings, .. } = verdict else { continue };
            for warning in warnings.iter().filter(|own| warned.insert(own.split(' ').next())) {
                note(format_args!("warning: {warning}"));
            }
        }
        let mut lines = Vec::new();
        for (name, verdict) in &verdicts {
            let finding = match verdict {
                Verdict::Refines { .. } if context.is_quiet => continue,
                Verdict::Refines { compared, skipped, .. } => {
                    let inputs = counted(*compared, "input");
                    let rest = format!("; on {skipped} more, BEFORE gave nothing to compare");
                    format!("no difference on {inputs}{}", if *skipped > 0 { &rest } else { "" })
                }
                Verdict::Differs(counterexample) => counterexample.to_string(),
                Verdict::Unjudged(why) => format!("cannot judge: {why}"),
            };
            lines.push(format!("@{}: {finding}", name.escape_debug()));
        }
        // The status is the verdict, even if the reader has closed its pipe.
        if !lines.is_empty()
            && print(harmless(&lines.join("\n"))).is_err_and(|error| error.report())
        {
            return Err(Error::Reported);
        }
        let statuses = verdicts.iter().filter_map(|(_, verdict)| match verdict {
            Verdict::Refines { .. } => None,
            Verdict::Differs(_) => Some(DIFFERS),
            Verdict::Unjudged(_) => Some(CANNOT_JUDGE),
        });
        Ok(statuses.min().unwrap_or(0).into())
    }
}
