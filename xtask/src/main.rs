//! Development tasks, run as `cargo xtask TASK`.

mod bench;
mod conformance;
mod shell;

use std::process::ExitCode;

use clap::Parser;

use crate::shell::{Outcome, cargo};

/// Development tasks for foldir.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check formatting and lints, then run every test.
    Test,
    /// Time foldir-opt beside mlir-opt, and give ratios and peak memory.
    Bench(bench::Options),
    /// Judge `foldir run` and `foldir fold` on Arm's TOSA tests.
    Conformance(conformance::Conformance),
    /// Check foldir against the reference semantics on random programs.
    #[command(disable_help_flag = true)]
    Fuzz {
        /// The fuzzer's options, which `--help` lists.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        options: Vec<String>,
    },
}

fn test() -> Outcome {
    cargo(&["fmt", "--all", "--check"])?;
    cargo(&["clippy", "--workspace", "--all-targets", "--locked", "--", "--deny", "warnings"])?;
    cargo(&["test", "--workspace", "--locked"])
}

fn fuzz(options: &[String]) -> Outcome {
    let mut args = vec!["run", "--profile", "quick", "--package", "foldir-fuzz", "--"];
    args.extend(options.iter().map(String::as_str));
    cargo(&args)
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Test => test(),
        Task::Bench(options) => bench::run(options),
        Task::Conformance(conformance) => conformance.run(),
        Task::Fuzz { options } => fuzz(&options),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
