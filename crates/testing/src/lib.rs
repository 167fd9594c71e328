//! Reading, rewriting and running small programs, for the tests of the dialects.
//!
//! Whatever is rewritten here must still verify, and must read back once it is printed.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldir_arith::index;
use foldir_control::SCF;
use foldir_ir::{Diagnostic, Module, Registry, RewriteOptions, Rewriter, Values};
use foldir_math::MATH;
use foldir_numeric::{Element, Fault, Tensor};
use foldir_passes::{Budget, FoldOptions, Interpreter, fold_constants};
use foldir_reference::{Call, DEFAULT_STEPS, Value};
use foldir_tm_tensor::TM_TENSOR;
use foldir_tosa::TOSA;
use foldir_vector::VECTOR;

/// Reads `text`. The ops of the dialect `t` stand for any that foldir knows nothing about.
pub fn try_parse(text: &str) -> Result<Module, Diagnostic> {
    Module::parse(
        text,
        &Registry::new(&[
            &foldir_linalg::LINALG,
            &index::DIALECT,
            &MATH,
            &SCF,
            &TM_TENSOR,
            &TOSA,
            &VECTOR,
        ])
        .with_foreign(&["dlti", "gpu", "t"]),
    )
}

/// Reads `text`, which must be valid.
#[track_caller]
pub fn parse(text: &str) -> Module {
    try_parse(text).unwrap_or_else(|error| panic!("{error}\nin {text}"))
}

/// Why `text` is refused, which it must be.
#[track_caller]
pub fn refusal(text: &str) -> String {
    try_parse(text).expect_err(text).message().to_owned()
}

#[track_caller]
fn checked(module: Module) -> Module {
    module.verify().unwrap_or_else(|error| panic!("{error}\nin {module}"));
    parse(&module.to_string());
    module
}

/// `text` at the fixed point of its rules.
#[track_caller]
pub fn rewrite(text: &str, options: &RewriteOptions) -> Module {
    let mut module = parse(text);
    let outcome = Rewriter::new(options).run_all(module.body_mut());
    outcome.unwrap_or_else(|error| panic!("{error}\nin {text}"));
    checked(module)
}

/// [`rewrite`] with the default options.
#[track_caller]
pub fn canonicalize(text: &str) -> Module {
    rewrite(text, &RewriteOptions::default())
}

/// [`canonicalize`], with how often it applies `rule`.
#[track_caller]
pub fn count_hits(text: &str, rule: &'static str) -> (Module, usize) {
    let hits = Arc::new(AtomicUsize::new(0));
    let counter = hits.clone();
    let count = move |_, name| _ = counter.fetch_add(usize::from(name == rule), Ordering::Relaxed);
    let options = RewriteOptions { observer: Some(Box::new(count)), ..RewriteOptions::default() };
    (rewrite(text, &options), hits.load(Ordering::Relaxed))
}

/// `text` after `--fold-constants`, with no bound on growth.
#[track_caller]
pub fn fold(text: &str) -> Module {
    let mut module = parse(text);
    fold_constants(module.body_mut(), &FoldOptions::default(), &mut Budget::Unlimited);
    checked(module)
}

/// The ops in the module's functions, one to a line.
pub fn listing(module: &Module) -> String {
    let text = module.to_string();
    text.lines().filter_map(|line| line.strip_prefix("    ")).collect::<Vec<_>>().join("\n")
}

/// The results of `@main`, or why it has none.
pub fn run(module: &Module, arguments: &[Tensor]) -> Result<Values, Fault> {
    let mut interpreter = Interpreter::new(module).with_step_limit(1 << 24);
    interpreter.call("main", arguments.to_vec()).map_err(|trap| trap.fault)
}

/// Checks against the reference that canonicalizing `text` refines its `@main`, and says on how
/// many of `inputs` there was a result to compare.
#[track_caller]
#[must_use = "nothing has been checked if that is none"]
pub fn count_refined(text: &str, inputs: impl IntoIterator<Item = Vec<Tensor>>) -> usize {
    let (before, after) = (parse(text), canonicalize(text));
    let is_compared = |input: &Vec<Tensor>| {
        let call =
            Call::run(DEFAULT_STEPS, &before, "main", input.iter().map(Value::from).collect());
        call.check_refined(&after).unwrap_or_else(|difference| panic!("{text}\n{difference}"))
    };
    inputs.into_iter().filter(is_compared).count()
}

/// `items`, with commas between them.
pub fn join(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `function` in a module whose `index` has `width` bits.
pub fn with_index_width(width: u32, function: &str) -> String {
    format!("module attributes {{dlti.dl_spec = #dlti.dl_spec<index = {width}>}} {{ {function} }}")
}

/// The text of a function `@main`, whose result types are those of the `return` that ends `body`.
pub fn function(arguments: &str, body: &str) -> String {
    let returned = body.rsplit_once("return").expect("the body returns").1;
    let results = returned.split_once(':').map_or("", |(_, types)| types);
    format!("func.func @main({arguments}) -> ({results}) {{\n{body}\n}}")
}

/// The [`listing`] of a [`function`] that is at the fixed point of its rules.
#[track_caller]
pub fn canonicalized(arguments: &str, body: &str) -> String {
    listing(&canonicalize(&function(arguments, body)))
}

/// The elements of all results, with spaces between them, or why there are none.
pub fn describe(outcome: Result<Values, Fault>) -> String {
    let lane = |value: &Tensor, index| match (value.element(), value.get(index)) {
        _ if value.is_poison_at(index) => "poison".into(),
        (Element::Float(format), bits) => format!("{:?}", format.to_f64(&bits)),
        (Element::Complex(part), bits) => {
            format!("{:?}", part.parts(&bits).map(|own| part.to_f64(&own)))
        }
        (Element::Int(width), bits) => {
            let mut digits = Vec::new();
            bits.write_decimal(width > 1, &mut digits);
            String::from_utf8_lossy(&digits).into()
        }
    };
    match outcome {
        Ok(values) => {
            let lanes = values.iter().flat_map(|value| (0..value.len()).map(|at| lane(value, at)));
            lanes.collect::<Vec<_>>().join(" ")
        }
        Err(Fault::Undefined(_)) => "undefined".into(),
        Err(fault) => fault.to_string(),
    }
}

/// What a [`function`] without arguments gives, [described](describe).
#[track_caller]
pub fn results(body: &str) -> String {
    describe(run(&parse(&function("", body)), &[]))
}

/// Checks that each line of `ops` is printed as it is written, in a function of `arguments`.
#[track_caller]
pub fn assert_round_trips(arguments: &str, ops: &str) {
    let expected: Vec<_> = ops.lines().map(str::trim).chain(["return"]).collect();
    let printed = listing(&parse(&function(arguments, &expected.join("\n"))));
    assert_eq!(printed.lines().map(str::trim).collect::<Vec<_>>(), expected);
}
