//! `cargo xtask bench`: times `foldir-opt` as a whole process, beside `mlir-opt` if that is there.

mod chart;
mod measure;
mod workloads;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use self::measure::{Job, medians};
use self::workloads::{Form, LAYERWISE, Sink, WORKLOADS, Workload};
use crate::shell::{Outcome, cargo, workspace_root};

const FOLD: &[&str] = &["--fold-constants", "--canonicalize", "--cse"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Models to fold, before the generated inputs.
    files: Vec<PathBuf>,
    /// Only the generated inputs whose names contain this; `none` leaves them all out.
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
    /// Compare each generated input with one of ten times its size, and not with the peer.
    #[arg(long, conflicts_with_all = ["files", "chart"])]
    growth: bool,
    /// Draw the speed-ups in this SVG file.
    #[arg(long)]
    chart: Option<PathBuf>,
}

struct Bench {
    options: Options,
    tool: PathBuf,
    scratch: PathBuf,
}

pub(crate) fn run(options: Options) -> Outcome {
    let scratch = workspace_root().join("target/bench");
    fs::create_dir_all(&scratch)?;
    if options.tool.is_none() {
        cargo(&["build", "--release", "--bin", "foldir-opt"])?;
    }
    let built = workspace_root().join("target/release/foldir-opt");
    let bench = Bench { tool: options.tool.clone().unwrap_or(built), options, scratch };
    if bench.options.growth { bench.growth() } else { bench.beside_peer() }?;
    Ok(fs::remove_dir_all(bench.scratch)?)
}

impl Bench {
    fn workloads(&self) -> impl Iterator<Item = &'static Workload> {
        WORKLOADS.iter().filter(|own| own.name.contains(&self.options.filter))
    }

    fn job<'a>(&'a self, flags: &'a [&str], input: &'a Path, form: Form) -> Job<'a> {
        Job { tool: &self.tool, flags, input, is_piped: form == Form::Piped }
    }

    /// Writes `workload`, and gives foldir's file and the peer's.
    fn generate(&self, workload: &Workload, times: u8) -> Outcome<[PathBuf; 2]> {
        let [plain, converted] =
            ["plain", "converted"].map(|name| self.scratch.join(format!("{name}{times}")));
        let mut out = BufWriter::new(File::create(&plain)?);
        let rng = fastrand::Rng::with_seed(self.options.seed);
        let scale = self.options.scale * f64::from(times);
        (workload.write)(&mut Sink { out: &mut out, rng, scale })?;
        out.flush()?;
        let (flag, theirs) = match workload.form {
            Form::File | Form::Piped => return Ok([plain.clone(), plain]),
            Form::Converted(flag) => (flag, converted.clone()),
            Form::Llvm24 => ("--llvm-version=24", plain.clone()),
        };
        self.job(&[flag], &plain, Form::File).run(&converted)?;
        Ok([converted, theirs])
    }

    fn growth(&self) -> Outcome {
        println!("| Input | Time | At ten times the size | Memory |\n|---|--:|--:|--:|");
        for workload in self.workloads() {
            let ([small, _], [large, _]) =
                (self.generate(workload, 1)?, self.generate(workload, 10)?);
            let jobs = [&small, &large].map(|input| self.job(workload.flags, input, workload.form));
            let costs = medians(&jobs, self.options.runs, &self.scratch.join("output"))?;
            let (time, memory) =
                (costs[1].seconds / costs[0].seconds, costs[1].peak_mib / costs[0].peak_mib);
            println!(
                "| {} | {:.3} s | {time:.1}× | {memory:.1}× |",
                workload.name, costs[0].seconds
            );
        }
        Ok(())
    }

    fn beside_peer(&self) -> Outcome {
        let tool = &*self.options.peer;
        let has_peer = Command::new(tool).arg("--version").output().is_ok();
        if !has_peer {
            eprintln!("mlir-opt was not found, so there are no ratios; --peer names it");
        }
        println!(
            "| Input | foldir-opt | mlir-opt | Speed-up | Peak memory |\n|---|--:|--:|--:|--:|"
        );
        let mut speed_ups = Vec::new();
        let mut compare = |name: &str, jobs: [Job<'_>; 2]| -> Outcome {
            let jobs = &jobs[..=usize::from(has_peer)];
            let costs = medians(jobs, self.options.runs, &self.scratch.join("output"))?;
            let (seconds, mib) = (costs[0].seconds, costs[0].peak_mib);
            let Some(peer) = costs.get(1) else {
                println!("| {name} | {seconds:.3} s | | | {mib:.0} MiB |");
                return Ok(());
            };
            let speed_up = peer.seconds / seconds;
            println!(
                "| {name} | {seconds:.3} s | {:.3} s | {speed_up:.1}× | {mib:.0} of {:.0} MiB |",
                peer.seconds, peer.peak_mib
            );
            speed_ups.push((name.to_owned(), speed_up));
            Ok(())
        };
        for file in &self.options.files {
            let ours = self.job(FOLD, file, Form::File);
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            compare(&name, [ours, Job { tool, flags: LAYERWISE, ..ours }])?;
        }
        for workload in self.workloads() {
            let [input, theirs] = self.generate(workload, 1)?;
            let ours = self.job(workload.flags, &input, workload.form);
            compare(workload.name, [ours, Job { tool, input: &theirs, ..ours }])?;
        }
        match &self.options.chart {
            Some(path) => Ok(fs::write(path, chart::svg(&speed_ups)?)?),
            None => Ok(()),
        }
    }
}
