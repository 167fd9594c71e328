//! Checks one batch of seeds, and tells the campaign on standard output.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{fs, panic, process, thread};

use foldir_fuzz::{Checker, Event, Finding, Program, Size, shrink};
use itertools::Itertools;

use crate::peer::{self, Answer};
use crate::{Options, Outcome};

/// The first words of the lines that are not those of a tally.
pub(crate) const STARTED: &str = "started";
pub(crate) const FOUND: &str = "found";

/// One check that takes this long is taken to hang.
const PATIENCE: Duration = Duration::from_secs(120);

/// A batch reports only this many programs that fail the same check.
const MAX_ALIKE: usize = 12;

/// The program for `seed`. A large one costs as much as a thousand small ones.
pub(crate) fn program(seed: u64) -> Program {
    let size = match seed % 8192 {
        4095 => Size::ManyFunctions,
        8191 => Size::LargeTensors,
        _ => Size::Small,
    };
    Program::generate(seed, size)
}

/// Ends the process unless it is sent something now and then.
fn watchdog() -> Sender<()> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(()) => {}
                Err(RecvTimeoutError::Timeout) => process::exit(2),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    });
    sender
}

/// Writes a failing program. Those that fail alike and have the same ops share a file.
fn save(directory: &Path, seed: u64, text: &str, finding: &Finding) -> Outcome {
    let words = text.split(|letter: char| !letter.is_ascii_alphabetic() && !"._".contains(letter));
    let ops: BTreeSet<&str> =
        words.filter(|word| word.contains('.') && !word.contains("const")).collect();
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(ops) as u32;
    let path = directory.join(format!("{}-{hash:08x}.mlir", finding.check.replace(' ', "-")));
    let comment =
        finding.to_string().lines().take(100).map(|line| format!("// {line:.400}")).join("\n");
    fs::create_dir_all(directory)?;
    fs::write(&path, format!("{text}\n// Seed {seed}: {}\n", &comment[3..]))?;
    println!("{FOUND} {}", path.display());
    Ok(())
}

/// Checks `seeds`, or as many as there is time for.
pub(crate) fn run(options: &Options, seeds: Range<u64>, milliseconds: u64) -> Outcome {
    panic::set_hook(Box::new(|_| {}));
    let (started, watchdog) = (Instant::now(), watchdog());
    let (checker, rechecker, mut outputs) = (Checker::default(), Checker::default(), Vec::new());
    let mut failed = Vec::new();
    for seed in seeds.take_while(|_| started.elapsed() < Duration::from_millis(milliseconds)) {
        println!("{STARTED} {seed}");
        watchdog.send(())?;
        let program = program(seed);
        match checker.check(&program.to_string()) {
            Ok(texts) if options.mlir_opt.is_some() && !program.needs_llvm_24() => {
                outputs.extend(texts.into_iter().map(|text| (seed, text)));
            }
            Ok(_) => {}
            Err(finding)
                if failed.iter().filter(|&check| *check == finding.check).count() == MAX_ALIKE => {}
            Err(mut finding) => {
                failed.push(finding.check.clone());
                // Every edit that breaks a program would pass for the same failure.
                let can_shrink = finding.check != Finding::INVALID;
                let mut fails = |text: &str| {
                    let again = watchdog.send(()).ok().and_then(|()| rechecker.check(text).err());
                    again
                        .filter(|again| again.check == finding.check)
                        .map(|again| finding = again)
                        .is_some()
                };
                let program = if can_shrink { shrink(program, &mut fails) } else { program };
                save(&options.out, seed, &program.to_string(), &finding)?;
            }
        }
    }
    let mut tally = checker.tally();
    drop(watchdog);
    if let Some(mlir_opt) = &options.mlir_opt {
        for (&(seed, ref text), answer) in peer::failures(mlir_opt, &outputs)? {
            match answer {
                Answer::Refuses(why) => {
                    save(&options.out, seed, text, &Finding::new("mlir-opt rejects", why))?;
                }
                Answer::Crashes => tally.add(Event::PeerCrash, 1),
            }
        }
    }
    print!("{tally}");
    Ok(())
}
