//! `foldir check` raises no alarm on foldir's own output.

use foldir::{CheckOptions, Verdict};
use foldir_fuzz::{Program, Size};
use foldir_ir::Module;

#[test]
fn check_finds_no_difference_after_a_fold() {
    const PROGRAMS: u64 = 150;
    let (registry, mut compared) = (foldir::registry(), 0);
    let options = CheckOptions { tries: Some(12), ..CheckOptions::default() };
    for seed in 0..PROGRAMS {
        let text = Program::generate(seed, Size::Small).to_string();
        let before = Module::parse(&text, &registry).unwrap();
        let mut after = before.clone();
        foldir::fold(&mut after, None).unwrap();
        for (name, verdict) in foldir::check(&before, &after, &options, &|_, _| {}) {
            match verdict {
                Verdict::Differs(difference) => panic!("seed {seed}, @{name}: {difference}"),
                Verdict::Refines { .. } => compared += 1,
                Verdict::Unjudged(_) => {}
            }
        }
    }
    assert!(compared >= PROGRAMS * 3 / 4, "only {compared} functions were compared");
}
