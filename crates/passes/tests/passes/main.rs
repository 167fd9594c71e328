//! Tests of the passes, on the real dialects.

mod calls;
mod cleanup;
mod effects;
mod flow;
mod fold;
mod interpret;
mod limits;

use foldir_ir::{Body, Module, Registry};
use foldir_passes::{Budget, FoldOptions, Reason, Simplifier, fold_constants};

fn parse(text: &str) -> Module {
    let dialects = [&foldir_control::CF, &foldir_control::SCF, &foldir_tosa::TOSA];
    let registry = Registry::new(&dialects).allowing_unregistered(true);
    Module::parse(text, &registry).unwrap_or_else(|error| panic!("{error}"))
}

/// `tensor<LENxELEMENT>` holding 0, 1, 2 and so on, modulo 100.
fn ramp(len: usize, element: &str) -> String {
    let values: Vec<usize> = (0..len).map(|index| index % 100).collect();
    format!("arith.constant dense<{values:?}> : tensor<{len}x{element}>")
}

/// `text` after `pass`, which must leave it valid.
fn after(text: &str, pass: impl FnOnce(&mut Body)) -> String {
    let mut module = parse(text);
    pass(module.body_mut());
    module.verify().unwrap_or_else(|error| panic!("{error}"));
    module.to_string()
}

/// `text` at the fixed point of all simplifications.
fn simplified(text: &str) -> String {
    after(text, |body| {
        assert!(!Simplifier::default().run(body, &mut Budget::Unlimited).unwrap().is_cut_short);
    })
}

/// The folded module, and each op that is left with its reason.
fn fold(text: &str, mut budget: Budget) -> (Module, Vec<(&'static str, Reason)>) {
    let mut module = parse(text);
    let report = fold_constants(module.body_mut(), &FoldOptions::default(), &mut budget);
    module.verify().unwrap();
    (module, report.left.into_iter().map(|left| (left.name, left.reason)).collect())
}
