//! Custom and generic syntax, and the verifiers.

use foldir_ir::PrintOptions;
use foldir_testing::{parse, refusal};
use insta::assert_snapshot;

/// Every op and optional part, as mlir-opt prints it.
const SAMPLE: &str = include_str!("syntax.mlir");

#[test]
fn custom_syntax_survives_generic_syntax() {
    let mut generic = Vec::new();
    let options = PrintOptions { generic: true, ..PrintOptions::default() };
    parse(SAMPLE).write(&options, &mut generic).unwrap();
    let reread = parse(str::from_utf8(&generic).unwrap());
    assert_eq!(reread.to_string().trim_end(), SAMPLE.trim_end());
}

#[test]
fn invalid_ops_are_refused() {
    let errors = [
        "cf.cond_br %c weights([0, 0]), ^a, ^a  ^a:",
        r#""cf.switch"(%c, %i)[^a, ^a] <{case_operand_segments = array<i32: -1, 2>, operandSegmentSizes = array<i32: 1, 0, 1>}> : (i1, index) -> ()  ^a:"#,
        "%r = scf.if %c -> index { scf.yield %i : index }",
        "%r = scf.execute_region -> index { scf.yield %c : i1 }",
        "scf.index_switch %i case 1 { scf.yield } case 1 { scf.yield } default { }",
        "%r = scf.for %j = %i to %i step %i iter_args(%a = %i) -> index { }",
        "scf.while : () -> () { scf.yield } do { scf.yield }",
        "scf.while : () -> () { scf.condition(%c) %i : index } do { scf.yield }",
        "scf.forall (%j) = (0, 0) to (1) step (1) { }",
        "scf.forall (%j) in (2) { scf.forall.in_parallel { \
         tensor.parallel_insert_slice %t into %t[0] [1] [1] : tensor<1xi8> into tensor<1xi8> } }",
        "%z = arith.constant 0 : index  scf.parallel (%j) = (%i) to (%i) step (%z) { }",
    ]
    .map(|ops| {
        let text = format!("func.func @f(%c: i1, %i: index, %t: tensor<1xi8>) {{ {ops} func.return }}");
        refusal(&text)
    });
    assert_snapshot!(errors.join("\n"), @"
    'cf.cond_br' needs a weight that is not zero
    'cf.switch' needs 'case_operand_segments' to share its case operands among its 1 cases
    'scf.if' has results, but no else
    'scf.execute_region' has yields [i1], but results [index]
    'scf.index_switch' has the case 1 twice
    'scf.for' has yields [], but results [index]
    'scf.while' needs its first region to end with scf.condition
    'scf.while' has a condition that forwards [index], but results []
    'scf.forall' needs 2 upper bounds, not 1
    'scf.forall' may only write to its own shared outputs
    'scf.parallel' needs positive steps
    ");
}
