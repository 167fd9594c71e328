//! The fuzzer's command line.

mod agreement;
mod campaign;
mod peer;
mod worker;

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use foldir_fuzz::{Checker, Runner};

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// Checks foldir against the reference semantics on random programs, and shrinks those that fail.
#[derive(Parser)]
#[command(bin_name = "cargo xtask fuzz")]
struct Options {
    /// The seed of the first program [default: a random one]
    #[arg(long)]
    seed: Option<u64>,
    /// Stop after this many programs
    #[arg(long)]
    count: Option<u64>,
    /// Stop after this long [default: 60, unless there is a count]
    #[arg(long)]
    seconds: Option<u64>,
    /// How many programs to check at once
    #[arg(long, default_value_t = 1)]
    jobs: usize,
    /// Also check that this mlir-opt accepts each program and each output
    #[arg(long, value_name = "PATH")]
    mlir_opt: Option<PathBuf>,
    /// Instead, compare each op with the mlir-runner of this installation of LLVM, on a few programs
    #[arg(long, value_name = "DIR")]
    llvm: Option<PathBuf>,
    /// Lower tm_tensor's ops for that with this tool
    #[arg(long, value_name = "PATH", requires = "llvm")]
    torch_mlir_opt: Option<PathBuf>,
    /// Where to write the programs that fail
    #[arg(long, value_name = "DIR", default_value = "target/fuzz")]
    out: PathBuf,
    /// List how often each rule and evaluator was reached, and why runs stopped
    #[arg(long)]
    verbose: bool,
    /// Only check these files, such as those of an earlier run
    #[arg(long, value_name = "FILE", num_args = 1..)]
    replay: Vec<PathBuf>,
    /// Only print the program of the seed
    #[arg(long, requires = "seed")]
    print: bool,
    /// Check the seeds from START to END for a campaign, in this process
    #[arg(long, hide = true, num_args = 3, value_names = ["START", "END", "MILLISECONDS"])]
    worker: Vec<u64>,
}

/// Says whether all of `files` pass.
fn replay(files: &[PathBuf]) -> Outcome<bool> {
    let (checker, mut all_pass) = (Checker::default(), true);
    for file in files {
        if let Err(finding) = checker.check(&fs::read_to_string(file)?) {
            println!("{}: {finding}", file.display());
            all_pass = false;
        }
    }
    Ok(all_pass)
}

fn main() -> Outcome<ExitCode> {
    let options = Options::parse();
    let passes = match (&options.worker[..], options.seed) {
        (&[start, end, milliseconds], _) => {
            worker::run(&options, start..end, milliseconds).map(|()| true)?
        }
        (_, Some(seed)) if options.print => {
            print!("{}", worker::program(seed));
            true
        }
        _ if let Some(llvm) = options.llvm.clone() => agreement::run(
            &options,
            &Runner { llvm, torch_mlir_opt: options.torch_mlir_opt.clone() },
        )?,
        _ if options.replay.is_empty() => campaign::run(&options)?,
        _ => replay(&options.replay)?,
    };
    Ok(if passes { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
