//! The `foldir` binary: one module for each of its commands.

mod changes;
mod check;
mod fold;
mod progress;
mod run;
mod stats;
mod unfolded;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use foldir_ir::Registry;

use self::progress::Progress;
use crate::process::{Files, explain_fatal_errors};
use crate::settings::{thread_count, use_threads};
use crate::{Error, write_output};

const EXAMPLES: &str = "\
Examples:
  foldir fold model.mlir -o folded.mlir
  foldir stats model.mlir
  foldir run model.mlir --input x.npy --output y.npy
  foldir check model.mlir folded.mlir";

/// Evaluates and simplifies MLIR's arith, tensor and TOSA dialects at compile time
#[derive(Parser)]
#[command(name = "foldir", version, after_help = EXAMPLES)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    /// Show no progress and no summary
    #[arg(long, short, global = true)]
    quiet: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = thread_count())]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Fold all that can be, and clean up
    Fold(fold::Fold),
    /// Interpret a function
    Run(run::Run),
    /// Look for an input on which AFTER does not refine BEFORE
    Check(check::Check),
    /// Show the ops, the constants, and what fold would leave and why
    Stats(stats::Stats),
    /// Print a script for completing arguments in a shell
    #[command(after_help = "Example:\n  source <(foldir completions bash)")]
    Completions {
        /// The shell that the script is for
        shell: Shell,
        /// Complete foldir-opt, and not foldir
        #[arg(long)]
        opt: bool,
    },
}

/// What every command works with.
struct Context {
    registry: Registry,
    files: Files,
    progress: Progress,
    is_quiet: bool,
}

/// The whole of a binary like `foldir`, for the dialects in `registry`. It takes over the process:
/// it maps large inputs, and sets a panic hook and a handler for `SIGBUS`.
pub fn foldir_main(registry: Registry) -> ExitCode {
    let CommandLine { command, quiet, threads } = CommandLine::parse();
    let failure = if matches!(command, Command::Check(_)) { check::CANNOT_JUDGE } else { 1 };
    explain_fatal_errors(failure);
    let (registry, progress) = (registry.allowing_unregistered(true), Progress::new(quiet));
    let context = Context { registry, files: Files::default(), progress, is_quiet: quiet };
    let success = |()| ExitCode::SUCCESS;
    let outcome = use_threads(threads).and_then(|()| match &command {
        Command::Fold(fold) => fold.run(&context).map(success),
        Command::Run(run) => run.run(&context).map(success),
        Command::Check(check) => check.run(&context),
        Command::Stats(stats) => stats.run(&context).map(success),
        Command::Completions { shell, opt } => completions(*shell, *opt).map(success),
    });
    context.progress.finish();
    let outcome = context.files.unchanged().and(outcome);
    outcome.unwrap_or_else(|error| if error.report() { failure.into() } else { ExitCode::SUCCESS })
}

fn completions(shell: Shell, is_for_opt: bool) -> Result<(), Error> {
    let mut command = if is_for_opt { crate::opt::command() } else { CommandLine::command() };
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    print(String::from_utf8_lossy(&script).trim_end())
}

/// Prints `text` and a newline on stdout.
fn print(text: impl std::fmt::Display) -> Result<(), Error> {
    write_output("-", |out| out.write_all(format!("{text}\n").as_bytes()))
}

/// The end of the process frees memory much sooner than dropping it does.
fn leave_to_exit<T>(value: T) {
    std::mem::forget(value);
}

/// `count` and `noun`, in the plural if need be.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
