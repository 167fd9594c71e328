//! The generator reaches every rule, and the reference agrees with every evaluator.

use std::fs;

use foldir_fuzz::{Checker, Event, Program, Size};
use itertools::Itertools;

/// What this many programs leave unreached is out of the generator's reach.
const PROGRAMS: u64 = 200_000;

/// An evaluator has no reference if this many programs that have its op do not show one.
const PROGRAMS_WITH_OP: usize = 300;

/// The rules and ops that the generator has no step for. The reference has no memory, so those of
/// the carried dialects are left out too.
const WITHOUT_A_STEP: &[&str] = &[
    "copy_over_fill",
    "linalg.fill_rng_2d",
    "linalg.scaled_contract",
    "loops_over_nothing",
    "padding_into_fill",
    "slice_of_unpack",
];
const WITH_MEMORY: &[&str] = &["bufferization", "memref", "ml_program"];

fn is_generated(event: &Event<'_>) -> bool {
    let (def, name) = match *event {
        Event::Rule(def, rule) => (def, rule),
        Event::Evaluator(def) => (def, def.name),
        _ => return false,
    };
    !WITHOUT_A_STEP.contains(&name) && !WITH_MEMORY.contains(&def.dialect.name)
}

/// Whether `text` has the op called `name`, and not only one whose name goes on.
fn has_op(text: &str, name: &str) -> bool {
    let goes_on = |next: char| next.is_alphanumeric() || next == '_';
    text.match_indices(name).any(|(at, _)| !text[at + name.len()..].starts_with(goes_on))
}

fn may_reach(checker: &Checker, text: &str, events: &[Event<'_>]) -> bool {
    let may_evaluate =
        |event: &Event<'_>| matches!(event, Event::Evaluator(def) if has_op(text, def.name));
    let may_apply =
        |event: &Event<'_>| matches!(event, Event::Rule(def, _) if has_op(text, def.name));
    events.iter().any(may_evaluate)
        || (events.iter().any(may_apply) && checker.applies(text, events))
}

/// Checks programs until all the `wanted` events have happened.
///
/// The seeds in `file` come first, since each has reached something that those before it did not.
/// They only save time, and `UPDATE_SEEDS=1` rewrites them.
fn assert_reached(file: &str, wanted: fn(&Event<'_>) -> bool, advice: &str) {
    let (checker, registry) = (Checker::default(), foldir::registry());
    let path = format!("{}/tests/searches/{file}", env!("CARGO_MANIFEST_DIR"));
    let saved = fs::read_to_string(&path).unwrap();
    let left = || {
        checker
            .tally()
            .unreached(&registry)
            .into_iter()
            .filter(is_generated)
            .filter(wanted)
            .collect_vec()
    };
    let (mut unreached, mut useful, mut in_vain) = (left(), Vec::new(), 0);
    for seed in saved.split_whitespace().map(|seed| seed.parse().unwrap()).chain(0..PROGRAMS) {
        let text = Program::generate(seed, Size::Small).to_string();
        if !may_reach(&checker, &text, &unreached) {
            continue;
        }
        checker.check(&text).unwrap_or_else(|finding| panic!("seed {seed}: {finding}"));
        let before = std::mem::replace(&mut unreached, left()).len();
        if unreached.len() < before {
            useful.push(seed);
            in_vain = 0;
        }
        in_vain += 1;
        if unreached.is_empty() || in_vain > PROGRAMS_WITH_OP {
            break;
        }
    }
    if std::env::var_os("UPDATE_SEEDS").is_some() {
        let lines = useful.chunks(16).map(|line| line.iter().join(" ") + "\n");
        fs::write(path, String::from_iter(lines)).unwrap();
    }
    assert!(unreached.is_empty(), "each of these needs {advice}:\n{}", unreached.iter().join("\n"));
}

#[test]
fn every_evaluator_agrees_with_a_reference() {
    let advice = "a meaning in the reference, or a step in the generator";
    assert_reached("evaluators.txt", |event| matches!(event, Event::Evaluator(_)), advice);
}

#[test]
fn every_rule_is_reached() {
    let advice = "a step in the generator that makes what it matches";
    assert_reached("rules.txt", |event| matches!(event, Event::Rule(..)), advice);
}
