//! Tests of the tensor dialect, as text in and text out.

mod evaluate;
mod founding;
mod program;
mod refinement;
mod rules;
mod verify;

use foldir_control::{CF, SCF};
use foldir_ir::{Diagnostic, Module, Registry, RewriteOptions, Rewriter};
use foldir_numeric::{Element, Int, Tensor};
use foldir_passes::{Budget, FoldOptions, Interpreter};
use foldir_tensor::TENSOR;

fn try_parse(text: &str) -> Result<Module, Diagnostic> {
    Module::parse(text, &Registry::new(&[&TENSOR, &CF, &SCF]))
}

fn parse(text: &str) -> Module {
    try_parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The ops in the one function of `module`, which must still be valid.
fn ops_of(module: &Module) -> String {
    let text = module.to_string();
    parse(&text);
    let ops: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    ops.join("\n")
}

fn rewrite(text: &str, options: &RewriteOptions) -> Module {
    let mut module = parse(text);
    Rewriter::new(options).run_all(module.body_mut()).unwrap_or_else(|why| panic!("{why}\n{text}"));
    module
}

fn canonicalized(text: &str) -> String {
    ops_of(&rewrite(text, &RewriteOptions::default()))
}

fn fold(text: &str) -> Module {
    let mut module = parse(text);
    foldir_passes::fold_constants(
        module.body_mut(),
        &FoldOptions::default(),
        &mut Budget::Unlimited,
    );
    module
}

fn run(module: &Module, arguments: &[Tensor]) -> Vec<Tensor> {
    let results = Interpreter::new(module).call("main", arguments.to_vec());
    results.unwrap_or_else(|trap| panic!("{}\n{module}", trap.diagnostic)).into_vec()
}

fn join(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn index(value: usize) -> Tensor {
    Tensor::scalar(Element::Int(64), Int::from_u64(64, value as u64))
}

fn ints(shape: &[usize], values: impl IntoIterator<Item = usize>) -> Tensor {
    let values = values.into_iter().map(|value| Int::from_u64(32, value as u64));
    Tensor::from_ints(Element::Int(32), shape, values).unwrap()
}

/// A tensor of `i32` that counts up from `first`.
fn iota(shape: &[usize], first: usize) -> Tensor {
    ints(shape, first..first + shape.iter().product::<usize>())
}

/// [`iota`] as an attribute, without its type.
fn literal(shape: &[usize], first: usize) -> String {
    let mut hex = Vec::new();
    iota(shape, first).write_hex(&mut hex).unwrap();
    let hex = String::from_utf8(hex).unwrap();
    if hex.is_empty() { "dense<>".into() } else { format!("dense<\"0x{hex}\">") }
}
