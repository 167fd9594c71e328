//! Tests of the `arith` dialect, as input and expected text and as properties.

mod casts;
mod evaluation;
mod float_rules;
mod integer_rules;
mod soundness;
mod syntax;

use foldir_arith::{ARITH, VECTOR};
use foldir_ir::{Diagnostic, Module, Registry, RewriteOptions, Rewriter, Values};
use foldir_numeric::{Fault, Tensor};
use foldir_passes::Interpreter;

/// The text of a function `@f`, whose result types are those of the `return` that ends `body`.
fn function(arguments: &str, body: &str) -> String {
    let returned = body.rsplit_once("return").expect("the body returns").1;
    let results = returned.split_once(':').map_or("", |(_, types)| types);
    format!("func.func @f({arguments}) -> ({results}) {{\n{body}\n}}")
}

/// The same in a module whose `index` has `width` bits.
fn with_index_width(width: u32, function: &str) -> String {
    format!("module attributes {{dlti.dl_spec = #dlti.dl_spec<index = {width}>}} {{ {function} }}")
}

fn try_parse(text: &str) -> Result<Module, Diagnostic> {
    Module::parse(text, &Registry::new(&[&ARITH, &VECTOR]).with_foreign(&["dlti"]))
}

fn parse(text: &str) -> Module {
    try_parse(text).unwrap_or_else(|error| panic!("{error}\nin {text}"))
}

fn canonicalize(text: &str) -> Module {
    let mut module = parse(text);
    Rewriter::new(&RewriteOptions::default()).run_all(module.body_mut()).unwrap();
    module.verify().unwrap();
    module
}

/// The ops of the module's function, one to a line.
fn ops_of(module: &Module) -> String {
    let text = module.to_string();
    text.lines().filter_map(|line| line.strip_prefix("    ")).collect::<Vec<_>>().join("\n")
}

fn canonicalized(arguments: &str, body: &str) -> String {
    ops_of(&canonicalize(&function(arguments, body)))
}

/// Checks that no op comes or goes. Constants may move.
#[track_caller]
fn assert_kept(arguments: &str, body: &str) {
    let sorted = |module: Module| {
        let mut names = Vec::new();
        module.body().walk_all(&mut |op| names.push(op.name()));
        names.sort();
        names
    };
    let text = function(arguments, body);
    assert_eq!(sorted(canonicalize(&text)), sorted(parse(&text)));
}

fn run(module: &Module, arguments: &[Tensor]) -> Result<Values, Fault> {
    Interpreter::new(module).call("f", arguments.to_vec()).map_err(|trap| trap.fault)
}
