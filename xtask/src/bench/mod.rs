//! `cargo xtask bench`: times `foldir-opt` as a whole process, beside `mlir-opt` if that is there.

mod workloads;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use wait4::Wait4;

use self::workloads::{LAYERWISE, Sink, WORKLOADS};
use crate::shell::{Outcome, cargo, workspace_root};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Models to fold, in place of the generated inputs.
    files: Vec<PathBuf>,
    /// Only the generated inputs whose names contain this.
    #[arg(long, default_value = "")]
    filter: String,
    /// Multiplies the size of the generated inputs.
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How often each tool runs on each input. The median counts.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// The `mlir-opt` to compare with.
    #[arg(long, default_value = "mlir-opt")]
    peer: PathBuf,
    /// The `foldir-opt` to time, in place of a fresh release build.
    #[arg(long)]
    tool: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    peak_mib: f64,
}

struct Bench {
    tool: PathBuf,
    peer: Option<PathBuf>,
    runs: u16,
    output: PathBuf,
}

pub(crate) fn run(options: Options) -> Outcome {
    let scratch = workspace_root().join("target/bench");
    fs::create_dir_all(&scratch)?;
    if options.tool.is_none() {
        cargo(&["build", "--release", "--bin", "foldir-opt"])?;
    }
    let bench = Bench {
        tool: options.tool.unwrap_or_else(|| workspace_root().join("target/release/foldir-opt")),
        peer: Some(options.peer)
            .filter(|peer| Command::new(peer).arg("--version").output().is_ok()),
        runs: options.runs,
        output: scratch.join("output"),
    };
    if bench.peer.is_none() {
        eprintln!("mlir-opt was not found, so there are no ratios; --peer names it");
    }
    println!("| Input | foldir-opt | mlir-opt | Speed-up | Peak memory |\n|---|--:|--:|--:|--:|");
    for file in &options.files {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        bench.compare(&name, file, &["--fold-constants", "--canonicalize", "--cse"], LAYERWISE)?;
    }
    let generated = if options.files.is_empty() { WORKLOADS } else { &[] };
    for workload in generated.iter().filter(|own| own.name.contains(&options.filter)) {
        let input = scratch.join("input.mlir");
        let mut out = BufWriter::new(File::create(&input)?);
        let rng = fastrand::Rng::with_seed(options.seed);
        (workload.write)(&mut Sink { out: &mut out, rng, scale: options.scale })?;
        out.flush()?;
        bench.compare(workload.name, &input, workload.flags, workload.flags)?;
    }
    Ok(fs::remove_dir_all(scratch)?)
}

impl Bench {
    /// The tools take turns, so that a change in the machine's load affects both.
    fn compare(&self, name: &str, input: &Path, flags: &[&str], peer_flags: &[&str]) -> Outcome {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..self.runs {
            ours.push(self.measure(&self.tool, input, flags)?);
            if let Some(peer) = &self.peer {
                theirs.push(self.measure(peer, input, peer_flags)?);
            }
        }
        let Some(Cost { seconds, peak_mib }) = median(ours) else { return Ok(()) };
        print!("| {name} | {seconds:.3} s | ");
        match median(theirs) {
            Some(peer) => println!(
                "{:.3} s | {:.1}× | {peak_mib:.0} of {:.0} MiB |",
                peer.seconds,
                peer.seconds / seconds,
                peer.peak_mib
            ),
            None => println!("| | {peak_mib:.0} MiB |"),
        }
        Ok(())
    }

    fn measure(&self, tool: &Path, input: &Path, flags: &[&str]) -> Outcome<Cost> {
        let mut command = Command::new(tool);
        command.args(flags).arg(input).arg("-o").arg(&self.output);
        let start = Instant::now();
        let usage = command.spawn()?.wait4()?;
        let seconds = start.elapsed().as_secs_f64();
        if !usage.status.success() {
            return Err(format!("{command:?} ended with {}", usage.status).into());
        }
        fs::remove_file(&self.output)?;
        Ok(Cost { seconds, peak_mib: usage.rusage.maxrss as f64 / f64::from(1 << 20) })
    }
}

fn median(mut costs: Vec<Cost>) -> Option<Cost> {
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    costs.get(costs.len() / 2).copied()
}
