//! The time and memory of a whole process.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::shell::Outcome;

#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) seconds: f64,
    pub(super) peak_mib: f64,
}

/// A tool with all that it is given.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) tool: &'a Path,
    pub(super) flags: &'a [&'a str],
    pub(super) input: &'a Path,
    pub(super) is_piped: bool,
}

impl Job<'_> {
    pub(super) fn run(self, output: &Path) -> Outcome<Cost> {
        let mut command = Command::new(self.tool);
        command.args(self.flags).arg("-o").arg(output);
        if self.is_piped {
            command.stdin(Stdio::piped())
        } else {
            command.arg(self.input)
        };
        let start = Instant::now();
        let mut child = command.spawn()?;
        if let Some(mut pipe) = child.stdin.take() {
            io::copy(&mut File::open(self.input)?, &mut pipe)?;
        }
        let usage = child.wait4()?;
        let seconds = start.elapsed().as_secs_f64();
        if !usage.status.success() {
            return Err(format!("{command:?} ended with {}", usage.status).into());
        }
        Ok(Cost { seconds, peak_mib: usage.rusage.maxrss as f64 / f64::from(1 << 20) })
    }
}

/// The median cost of each job. They take turns, so that a change in the machine's load affects all.
pub(super) fn medians(jobs: &[Job<'_>], runs: u16, output: &Path) -> Outcome<Vec<Cost>> {
    let mut costs = vec![Vec::new(); jobs.len()];
    for _ in 0..runs {
        for (job, costs) in jobs.iter().zip(&mut costs) {
            costs.push(job.run(output)?);
            fs::remove_file(output)?;
        }
    }
    let median = |mut costs: Vec<Cost>| {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs[costs.len() / 2]
    };
    Ok(costs.into_iter().map(median).collect())
}
