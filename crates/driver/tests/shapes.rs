//! `--shape`, and the options of `--tosa-infer-shapes`

use insta::assert_snapshot;

use crate::programs::program;
use crate::sandbox::{Outcome, foldir, opt};

fn pinned(text: &str, shapes: &[&str]) -> Outcome {
    let flags: Vec<String> = shapes.iter().map(|shape| format!("--shape={shape}")).collect();
    foldir(
        &["fold", "-"].into_iter().chain(flags.iter().map(String::as_str)).collect::<Vec<_>>(),
        text,
    )
}

fn flatten() -> String {
    program(
        &["x: ?x?x3xf32", "y: ?x6xf32"],
        "s = shape -1, 6
         r = reshape x s -> ?x6xf32
         sum = add r y -> ?x6xf32
         return sum",
    )
}

#[test]
fn shapes_reach_the_results_and_the_sizes() {
    let outcome = pinned(&flatten(), &["4x2x3", "4x?"]);
    assert!(outcome.out.contains("dense<[4, 6]>") && !outcome.out.contains('?'), "{outcome}");
    let change = "(tensor<4x2x3xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>";
    assert!(outcome.err.contains(change), "{outcome}");
    assert!(outcome.err.contains("bytes written: 96 B -> 96 B"), "{outcome}");
}

#[test]
fn shapes_that_cannot_be_are_errors() {
    let errors =
        [&["4x2x3"][..], &["4x2x4", "4x6"], &["4x2", "4x6"], &["4x2x3", "5x6"], &["1x1x3", "1x6"]];
    let errors = errors.map(|shapes| pinned(&flatten(), shapes).error());
    assert_snapshot!(errors.join("\n"), @"
    <stdin>:1:1: error: @main needs one shape for each argument: 2, not 1
    <stdin>:1:1: error: argument 0 of @main is tensor<?x?x3xf32>, and cannot have the shape '4x2x4'
    <stdin>:1:1: error: argument 0 of @main is tensor<?x?x3xf32>, and cannot have the shape '4x2'
    <stdin>:6:8: error: the shapes do not suit the model: 'tosa.add' cannot broadcast the extents 4 and 5 together
    <stdin>:4:6: error: the shapes do not suit the model: 'tosa.reshape' needs its result 'output' to be a non-empty tensor of numbers, not tensor<0x6xf32>
    ");
    assert_eq!(pinned(&flatten(), &["4x-1x3", "4x6"]).status, 2);
}

#[test]
fn shape_arithmetic_folds_through_calls_regions_and_other_dialects() {
    let text = "
        func.func private @twice(%x: tensor<?xf32>) -> tensor<?xf32> attributes {no_inline} {
          %y = tosa.concat %x, %x {axis = 0 : i32} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
          return %y : tensor<?xf32>
        }
        func.func @main(%x: tensor<?xf32>, %n: index, %c: i1) -> (tensor<?xf32>, index) {
          %zero = arith.constant 0 : index
          %one = arith.constant 1 : index
          %long = call @twice(%x) : (tensor<?xf32>) -> tensor<?xf32>
          %either = scf.if %c -> tensor<?xf32> {
            %sum = arith.addf %long, %long : tensor<?xf32>
            scf.yield %sum : tensor<?xf32>
          } else {
            scf.yield %long : tensor<?xf32>
          }
          %looped = scf.for %i = %zero to %n step %one iter_args(%a = %either) -> tensor<?xf32> {
            %e = tosa.exp %a : (tensor<?xf32>) -> tensor<?xf32>
            scf.yield %e : tensor<?xf32>
          }
          %size = tensor.dim %looped, %zero : tensor<?xf32>
          %less = arith.subi %size, %one : index
          %rest = tensor.extract_slice %looped[1] [%less] [1] : tensor<?xf32> to tensor<?xf32>
          %y = tosa.abs %rest : (tensor<?xf32>) -> tensor<?xf32>
          return %y, %less : tensor<?xf32>, index
        }";
    let output = pinned(text, &["3", "", ""]).ok();
    assert!(
        output.contains("-> (tensor<5xf32>, index)") && output.contains("constant 5 : index"),
        "{output}"
    );
    assert!(!output.contains('?'), "{output}");
}

#[test]
fn a_loop_that_changes_a_shape_leaves_it_open() {
    let text = "
        func.func @main(%x: tensor<?x?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
          %y = scf.for %i = %m to %n step %n iter_args(%a = %x) -> tensor<?x?xf32> {
            %b = tosa.concat %a, %a {axis = 0 : i32} : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
            scf.yield %b : tensor<?x?xf32>
          }
          return %y : tensor<?x?xf32>
        }";
    let output = pinned(text, &["2x3", "", ""]).ok();
    assert!(output.contains("index) -> tensor<?x3xf32> {"), "{output}");
}

#[test]
fn inference_can_fold_shapes_and_change_a_function_type() {
    let text = "
        func.func @main(%x: tensor<4x6xf32>) -> tensor<?xf32> {
          %a = tosa.dim %x {axis = 0 : i32} : (tensor<4x6xf32>) -> !tosa.shape<1>
          %b = tosa.dim %x {axis = 1 : i32} : (tensor<4x6xf32>) -> !tosa.shape<1>
          %n = tosa.mul_shape %a, %b : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
          %y = tosa.reshape %x, %n : (tensor<4x6xf32>, !tosa.shape<1>) -> tensor<?xf32>
          return %y : tensor<?xf32>
        }";
    let both = "convert-function-boundaries fold-shape-expressions";
    let nested = format!("--pass-pipeline=builtin.module(func.func(tosa-infer-shapes{{{both}}}))");
    for flag in [format!("--tosa-infer-shapes={both}"), nested] {
        let output = opt(&[&flag], text).ok();
        assert!(output.contains("-> tensor<24xf32> {") && !output.contains('?'), "{output}");
    }
    assert!(
        opt(&["--tosa-infer-shapes=fold-shape-expressions"], text).ok().contains("tensor.cast")
    );
    assert!(!opt(&["--tosa-infer-shapes"], text).ok().contains("24"));
}
