//! Whatever the rules and folds do to a program, it stays valid and gives the same results.

use foldir_ir::Module;
use foldir_numeric::Tensor;
use foldir_testing::{canonicalize, fold, parse, run};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::program::Program;

fn refines(after: &Tensor, before: &Tensor) -> bool {
    let keeps = |at| {
        before.is_poison_at(at) || (!after.is_poison_at(at) && after.get(at) == before.get(at))
    };
    after.shape() == before.shape() && (0..before.len()).all(keeps)
}

fn check(tape: Vec<usize>, transform: impl Fn(&str) -> Module) -> Result<(), TestCaseError> {
    let (before, arguments) = Program::generate(tape);
    let after = transform(&before).to_string();
    let (expected, results) =
        (run(&parse(&before), &arguments).unwrap(), run(&parse(&after), &arguments).unwrap());
    prop_assert!(results.iter().zip(&expected).all(|(a, b)| refines(a, b)), "{before}\n{after}");
    Ok(())
}

proptest! {
    #[test]
    fn canonicalization_refines(tape in vec(0..5040_usize, 200)) {
        check(tape, canonicalize)?;
    }

    #[test]
    fn folding_refines(tape in vec(0..5040_usize, 200)) {
        check(tape, fold)?;
    }
}
