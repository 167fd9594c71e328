//! Judges `foldir run` and `foldir fold` on the tests that Arm's TOSA tools generate.

mod arm;
mod case;
mod judge;
mod program;

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;

use self::arm::{ArmTools, BATCHES};
use self::case::Case;
use self::judge::{Judge, Verdict};
use crate::shell::{Outcome, cargo, workspace_root};

#[derive(clap::Args)]
pub(crate) struct Conformance {
    /// Seeds Arm's generator. Its tests and their reference results are kept under target/.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Judge only the tests whose names contain this, such as conv2d, bf16 or ERRORIF.
    #[arg(long, value_name = "TEXT", default_value = "")]
    filter: String,
    /// The directory that has the foldir binary [default: build one in the quick profile]
    #[arg(long, value_name = "DIR")]
    binaries: Option<PathBuf>,
}

impl Conformance {
    pub(crate) fn run(self) -> Outcome {
        let (arm, target) = (ArmTools::find()?, workspace_root().join("target"));
        if self.binaries.is_none() {
            cargo(&["build", "--profile", "quick", "--package", "foldir"])?;
        }
        let foldir = self.binaries.unwrap_or_else(|| target.join("quick")).join("foldir");
        let cache = target.join("conformance").join(format!("seed-{}", self.seed));
        let mut cases = Vec::new();
        for batch in BATCHES {
            cases.extend(Case::all_in(&arm.generate(batch, self.seed, &cache)?)?);
        }
        cases.retain(|case| case.name().contains(&self.filter));
        if cases.is_empty() {
            return Err("no test matches the filter".into());
        }
        eprintln!("judging {} tests", cases.len());
        let judge = Judge { arm, foldir: foldir.canonicalize()? };
        let verdicts: Outcome<Vec<_>> = cases.par_iter().map(|case| judge.judge(case)).collect();
        report(&cases, &verdicts?)
    }
}

fn report(cases: &[Case], verdicts: &[Verdict]) -> Outcome {
    let mut tally = BTreeMap::<_, BTreeMap<_, usize>>::new();
    let mut failures = 0;
    for (case, verdict) in cases.iter().zip(verdicts) {
        if let Verdict::Failed(why) = verdict {
            println!("FAILED {}\n    {why}", case.directory.display());
            failures += 1;
        }
        *tally.entry(verdict.summary()).or_default().entry(case.kind()).or_default() += 1;
    }
    for (summary, kinds) in tally {
        let listed: Vec<_> = kinds.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
        println!("{:6} {summary}\n       {}", kinds.values().sum::<usize>(), listed.join(", "));
    }
    if failures == 0 { Ok(()) } else { Err(format!("{failures} tests failed").into()) }
}
