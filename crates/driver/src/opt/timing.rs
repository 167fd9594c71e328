//! `--mlir-timing`: where the time went.

use std::fmt;
use std::time::{Duration, Instant};

/// The time of each stage, summed over all parts of the input. It displays as MLIR's report.
pub(super) struct Timing {
    start: Instant,
    /// Each with its place among the stages, since a pass may run twice.
    stages: std::collections::BTreeMap<(usize, &'static str), Duration>,
}

impl Timing {
    pub(super) fn start() -> Self {
        Self { start: Instant::now(), stages: Default::default() }
    }

    pub(super) fn time<T>(&mut self, stage: (usize, &'static str), work: impl FnOnce() -> T) -> T {
        let (start, outcome) = (Instant::now(), work());
        *self.stages.entry(stage).or_default() += start.elapsed();
        outcome
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (total, rule) = (self.start.elapsed(), "-".repeat(73));
        writeln!(f, "==={rule}===\n{:25}... Execution time report ...\n==={rule}===", "")?;
        writeln!(f, "  Total Execution Time: {:.4} seconds\n", total.as_secs_f64())?;
        write!(f, "  ----Wall Time----  ----Name----")?;
        let rest = total.saturating_sub(self.stages.values().sum());
        let stages = self.stages.iter().map(|(&(_, name), &time)| (name, time));
        for (name, time) in stages.chain([("Rest", rest), ("Total", total)]) {
            let share = 100.0 * time.div_duration_f64(total);
            write!(f, "\n  {:8.4} ({share:5.1}%)  {name}", time.as_secs_f64())?;
        }
        Ok(())
    }
}
