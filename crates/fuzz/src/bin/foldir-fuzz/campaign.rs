//! Hands out batches of seeds to worker processes, and sums up.
//!
//! A process keeps every type that it has seen, so short-lived ones keep memory bounded. They also
//! make a finding of a crash that cannot be caught.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use foldir_fuzz::{Event, Tally};

use crate::worker::{FOUND, STARTED};
use crate::{Options, Outcome};

const BATCH: u64 = 4096;

struct Campaign {
    next_seed: AtomicU64,
    end_seed: u64,
    started: Instant,
    duration: Duration,
    tally: Mutex<Tally>,
    findings: Mutex<BTreeSet<String>>,
}

impl Campaign {
    fn work(&self) -> Outcome {
        loop {
            let start = self.next_seed.fetch_add(BATCH, Ordering::Relaxed);
            match self.duration.checked_sub(self.started.elapsed()) {
                Some(left) if start < self.end_seed => {
                    self.run_batch(start..self.end_seed.min(start + BATCH), left)?
                }
                _ => return Ok(()),
            }
        }
    }

    fn run_batch(&self, seeds: Range<u64>, time: Duration) -> Outcome {
        let mut worker = Command::new(env::current_exe()?)
            .args(env::args_os().skip(1))
            .arg("--worker")
            .args(
                [seeds.start, seeds.end, time.as_millis() as u64].map(|number| number.to_string()),
            )
            .stdout(Stdio::piped())
            .spawn()?;
        let mut seed = seeds.start;
        for line in worker.stdout.take().into_iter().flat_map(|out| BufReader::new(out).lines()) {
            match line?.split_once(' ').ok_or("a worker's line has one word")? {
                (STARTED, number) => seed = number.parse()?,
                (FOUND, finding) => self.report(finding.to_owned()),
                (count, event) => {
                    self.tally.lock().expect("no job panics").add(event, count.parse()?)
                }
            }
        }
        let status = worker.wait()?;
        if !status.success() {
            self.report(format!("a crash or a hang ({status}): see --print --seed {seed}"));
        }
        Ok(())
    }

    fn report(&self, finding: String) {
        if self.findings.lock().expect("no job panics").insert(finding.clone()) {
            println!("found {finding}");
        }
    }
}

/// Runs the campaign that `options` describe, and says whether it found nothing.
pub(crate) fn run(options: &Options) -> Outcome<bool> {
    let seed = options.seed.unwrap_or_else(|| fastrand::u64(..1 << 48));
    let seconds =
        options.seconds.unwrap_or(if options.count.is_some() { u32::MAX.into() } else { 60 });
    println!("fuzzing from seed {seed}");
    let campaign = Campaign {
        next_seed: seed.into(),
        end_seed: seed.saturating_add(options.count.unwrap_or(u64::MAX)),
        started: Instant::now(),
        duration: Duration::from_secs(seconds),
        tally: Mutex::default(),
        findings: Mutex::default(),
    };
    thread::scope(|scope| {
        let jobs: Vec<_> = (0..options.jobs).map(|_| scope.spawn(|| campaign.work())).collect();
        jobs.into_iter().try_for_each(|job| job.join().expect("no job panics"))
    })?;

    let (tally, findings) = (campaign.tally.into_inner()?, campaign.findings.into_inner()?);
    if options.verbose {
        print!("{tally}");
    }
    let unreached = tally.unreached(&foldir::registry());
    unreached.iter().for_each(|event| println!("never reached: {event}"));
    let functions = tally.count(Event::Function);
    let share = |event| 100 * tally.count(event) / functions.max(1);
    println!(
        "{} programs in {} s; of {functions} functions, {}% free of undefined behaviour on every input and {}% on some",
        tally.count(Event::Program),
        campaign.started.elapsed().as_secs(),
        share(Event::AlwaysDefined),
        share(Event::Defined),
    );
    if options.mlir_opt.is_some() {
        println!("{} {}", tally.count(Event::PeerCrash), Event::PeerCrash);
    }
    println!("{} rules and evaluators never reached, {} findings", unreached.len(), findings.len());
    Ok(findings.is_empty())
}
