//! A quick slice of the fuzzer, its past findings, and proof that it can find.

mod planted;
mod planted_layouts;
mod small_rules;

use std::fs;

use foldir_fuzz::{Checker, Event, Program, Size};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

#[test]
fn generated_programs_pass_every_check_and_are_mostly_defined() {
    let config = ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let checker = Checker::default();
    // A smaller seed is no smaller program: `cargo xtask fuzz --seed SEED --count 1` shrinks it.
    let outcome = TestRunner::new(config).run(&any::<u32>().no_shrink(), |seed| {
        let text = Program::generate(seed.into(), Size::Small).to_string();
        checker.check(&text).map(drop).map_err(|finding| TestCaseError::fail(finding.to_string()))
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
    let tally = checker.tally();
    assert!(tally.count(Event::AlwaysDefined) * 100 >= tally.count(Event::Function) * 85);
    for pipeline in ["fold with fast math", "fold with shapes", "fold for TOSA"] {
        assert!(tally.count(Event::Held(pipeline)) >= 10, "{pipeline}");
    }
}

#[test]
fn past_findings_stay_fixed() {
    let checker = Checker::default();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/regressions")).unwrap() {
        let path = entry.unwrap().path();
        if let Err(finding) = checker.check(&fs::read_to_string(&path).unwrap()) {
            panic!("{}: {finding}", path.display());
        }
    }
}
