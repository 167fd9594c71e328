//! Tests of the cf and scf dialects.

mod cf;
mod conditionals;
mod evaluation;
mod loops;
mod parallel;
mod programs;
mod syntax;

use foldir_ir::{Diagnostic, Module, Registry, RewriteOptions, Rewriter};

fn parse(text: &str) -> Result<Module, Diagnostic> {
    let registry = Registry::new(&[&foldir_control::CF, &foldir_control::SCF]);
    Module::parse(text, &registry.allowing_unregistered(true))
}

fn canonicalize(module: &mut Module) {
    Rewriter::new(&RewriteOptions::default()).run_all(module.body_mut()).unwrap();
    module.verify().unwrap();
}

/// The functions in `text` at their fixed point.
fn canonicalized(text: &str) -> String {
    let mut module = parse(text).unwrap();
    canonicalize(&mut module);
    let text = module.to_string();
    let inner = text.lines().filter_map(|line| line.strip_prefix("  "));
    inner.map(str::trim_end).collect::<Vec<_>>().join("\n")
}
