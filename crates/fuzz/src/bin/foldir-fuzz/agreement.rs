//! Runs programs in `mlir-runner`, choosing those that have an op which has yet to agree with it.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, Instant};

use foldir_fuzz::{Agreement, Program, Runner, Size, Trial};
use foldir_ir::Traits;
use itertools::Itertools;

use crate::{Options, Outcome};

/// The programs in which each op is to agree.
const ENOUGH: u32 = 2;

/// The programs with one op that MLIR may fail to compile, before the op is given up.
const PATIENCE: u32 = 8;

/// What MLIR's CPU pipeline lacks, computes too coarsely, or has no helper functions for in its
/// runner. LLVM 22 also swaps the bounds of a clamp.
const UNCOMPILED: &[&str] = &[
    "f4E",
    "f6E",
    "f8E",
    "tf32",
    "bf16",
    "f80",
    "f128",
    "complex<f16>",
    "vector<",
    "tensor<*",
    "tosa.",
    "math.clampf",
    "gpu.",
];

#[derive(Default)]
struct Record {
    agreed: u32,
    untested: u32,
    /// Why the last program with the op was not compiled.
    obstacle: String,
}

impl Record {
    fn is_wanted(&self) -> bool {
        self.agreed < ENOUGH && self.untested < PATIENCE
    }
}

/// Says whether no program gave other results.
pub(crate) fn run(options: &Options, runner: &Runner) -> Outcome<bool> {
    let registry = foldir::registry();
    // Arm's tests judge TOSA.
    let dialects = registry.dialects().iter().filter(|dialect| dialect.name != "tosa");
    let unfit = Traits::TERMINATOR | Traits::SINCE_24;
    let ops = dialects.flat_map(|dialect| dialect.ops);
    let ops = ops.filter(|def| def.has_evaluator() && !def.traits.intersects(unfit));
    let mut records: BTreeMap<_, _> = ops.map(|def| (def.name, Record::default())).collect();
    let (first, started) = (options.seed.unwrap_or(0), Instant::now());
    let duration = Duration::from_secs(options.seconds.unwrap_or(300));
    let [mut agreed, mut untested, mut differed] = [0; 3];
    for seed in (first..).take(options.count.map_or(usize::MAX, |count| count as usize)) {
        if started.elapsed() > duration || !records.values().any(Record::is_wanted) {
            break;
        }
        let program = Program::generate(seed, Size::Small);
        let text = program.to_string();
        let is_wanted = |name: &str| records.get(name).is_some_and(Record::is_wanted);
        let may_help = !program.needs_llvm_24()
            && !UNCOMPILED.iter().any(|word| text.contains(word))
            && text.split(|c: char| !c.is_alphanumeric() && !"._".contains(c)).any(is_wanted);
        let trial = may_help.then(|| Trial::new(&text)).flatten();
        let Some(trial) = trial.filter(|trial| trial.ops.iter().copied().any(is_wanted)) else {
            continue;
        };
        let own = records.iter_mut().filter(|(name, _)| trial.ops.contains(*name)).map(|own| own.1);
        match runner.judge(&trial)? {
            Agreement::Holds => {
                agreed += 1;
                own.for_each(|record| record.agreed += 1);
            }
            Agreement::Untested(why) => {
                untested += 1;
                for record in own {
                    (record.untested, record.obstacle) = (record.untested + 1, why.clone());
                }
            }
            Agreement::Fails(finding) => {
                differed += 1;
                let path = options.out.join(format!("runner-{seed}.mlir"));
                let comment =
                    finding.to_string().lines().map(|line| format!("// {line}\n")).join("");
                fs::create_dir_all(&options.out)?;
                fs::write(&path, comment + trial.text())?;
                println!("found other results: {}", path.display());
            }
        }
    }
    let missing = records.iter().filter(|(_, record)| record.agreed == 0).collect_vec();
    for (name, record) in &missing {
        let why = if record.untested == 0 { "no program was fit" } else { &record.obstacle };
        println!("{name} was not compared: {why}");
    }
    println!("{} of {} ops agree with mlir-runner", records.len() - missing.len(), records.len());
    println!("{agreed} programs agree, {differed} differ, and MLIR cannot run {untested}");
    Ok(differed == 0)
}
