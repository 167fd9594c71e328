//! What the targets share: all that is done with a module once it has been read.

use std::sync::LazyLock;

use foldir::Pipeline;
use foldir::ir::{Diagnostic, Module, PrintOptions, Registry, SourceFile};

/// All of foldir's dialects, with any other let through.
pub static REGISTRY: LazyLock<Registry> =
    LazyLock::new(|| foldir::registry().allowing_unregistered(true));

/// `bytes` as an input file.
pub fn file(bytes: &[u8]) -> SourceFile {
    SourceFile::new("input", bytes.to_vec().into())
}

/// Reads and verifies text.
pub fn parse(text: &[u8]) -> Result<Module, Diagnostic> {
    Module::parse_file(&file(text), 0..text.len(), &REGISTRY)
}

/// Shows the error, or else folds the module. What is valid must stay so, and be read back.
pub fn exercise(read: Result<Module, Diagnostic>) {
    let mut module = match read {
        Ok(module) => module,
        Err(error) => return assert!(error.to_string().len() < 8000, "an error is too long"),
    };
    read_back(&module, &PrintOptions { generic: true, locations: true, ..Default::default() });
    read_back(&module, &PrintOptions::default());
    let mut bytecode = Vec::new();
    if foldir_bytecode::write(&module, &REGISTRY, &mut bytecode).is_ok() {
        expect_valid("the bytecode", foldir_bytecode::read(&file(&bytecode), &REGISTRY));
    }

    let mut other = module.clone();
    expect_valid("the canonical form", run("canonicalize,symbol-dce", &mut other));
    read_back(&other, &PrintOptions::default());
    // It can bring a contradiction in the input to light.
    if run("tosa-infer-shapes", &mut other).is_ok() {
        read_back(&other, &PrintOptions::default());
    }
    expect_valid("the fold", foldir::fold(&mut module, None));
    read_back(&module, &PrintOptions::default());
}

fn run(passes: &str, module: &mut Module) -> Result<(), Diagnostic> {
    let pipeline: Pipeline = format!("builtin.module({passes})").parse().expect("the passes exist");
    pipeline.run(module, None).and_then(|()| module.verify())
}

fn read_back(module: &Module, options: &PrintOptions) {
    let mut text = Vec::new();
    module.write(options, &mut text).expect("a module can be written");
    expect_valid("the printed text", parse(&text));
}

/// Output can be past a limit on input that the input was just within.
fn expect_valid<T>(what: &str, outcome: Result<T, Diagnostic>) {
    if let Err(error) = outcome {
        let is_limit = ["is limited to", "far more than"].map(|own| error.message().contains(own));
        assert!(is_limit.contains(&true), "{what} is invalid: {error}");
    }
}
