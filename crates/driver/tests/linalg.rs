//! Models in linalg, as torch-mlir writes them, through `foldir fold`.

use std::fmt::Write;

use foldir::FoldOptions;

use crate::programs::try_fold;
use crate::sandbox::foldir;

/// A `linalg.generic` that yields `%y` from the elements `%a` and perhaps `%b`. Each input is a
/// value, its type and its subscripts, of the loops `n, c, w`.
fn elementwise(inputs: &[[&str; 3]], output: [&str; 2], body: &str) -> String {
    let column = |index: usize| Vec::from_iter(inputs.iter().map(|input| input[index]));
    let mut maps = String::new();
    column(2).iter().for_each(|own| write!(maps, "affine_map<(n, c, w) -> ({own})>, ").unwrap());
    let ([init, ty], arguments) = (output, ["%a: f32", "%b: f32"][..inputs.len()].join(", "));
    format!(
        r#"linalg.generic {{indexing_maps = [{maps}affine_map<(n, c, w) -> (n, c, w)>],
           iterator_types = ["parallel", "parallel", "parallel"]}} ins({} : {}) outs({init} : {ty}) {{
           ^bb0({arguments}, %out: f32): {body} : f32
             linalg.yield %y : f32 }} -> {ty}"#,
        column(0).join(", "),
        column(1).join(", "),
    )
}

/// A convolution and a batch norm, for any size of batch.
fn normalized_convolution() -> String {
    let by_channel = |input: &str, constant: &str, op: &str| {
        let inputs = [[input, "!y", "n, c, w"], [constant, "tensor<2x1xf32>", "c, 0"]];
        elementwise(&inputs, ["%e", "!y"], &format!("%y = arith.{op} %a, %b"))
    };
    format!(
        "!x = tensor<?x1x5xf32>\n!y = tensor<?x2x4xf32>
         func.func @main(%x: !x) -> !y {{
           %w = arith.constant dense<[[[1.0, 2.0]], [[3.0, 4.0]]]> : tensor<2x1x2xf32>
           %gain = arith.constant dense<[[2.0], [0.5]]> : tensor<2x1xf32>
           %zero = arith.constant 0.0 : f32
           %first = arith.constant 0 : index
           %batch = tensor.dim %x, %first : !x
           %e = tensor.empty(%batch) : !y
           %f = linalg.fill ins(%zero : f32) outs(%e : !y) -> !y
           %conv = linalg.conv_1d_ncw_fcw ins(%x, %w : !x, tensor<2x1x2xf32>) outs(%f : !y) -> !y
           %centred = {}\n%scaled = {}\n%r = {}\nreturn %r : !y }}",
        by_channel("%conv", "%gain", "subf"),
        by_channel("%centred", "%gain", "mulf"),
        by_channel("%scaled", "%gain", "addf"),
    )
}

fn folded(text: &str, fast_math: bool) -> String {
    try_fold(text, FoldOptions { fast_math, ..FoldOptions::default() }).unwrap().0.to_string()
}

#[test]
fn a_batch_norm_goes_into_its_convolution_on_request() {
    let [exact, fast] = [false, true].map(|fast_math| folded(&normalized_convolution(), fast_math));
    assert_eq!([&exact, &fast].map(|text| text.matches("linalg.generic").count()), [3, 1]);
    assert!(
        fast.contains("[[[2.000000e+00, 4.000000e+00]], [[1.500000e+00, 2.000000e+00]]]"),
        "{fast}"
    );
    assert!(fast.contains("linalg.fill"), "{fast}");
}

#[test]
fn a_pinned_batch_reaches_every_op() {
    let outcome = foldir(&["fold", "-", "--shape=3x1x5"], &normalized_convolution());
    assert!(
        outcome.out.contains("-> tensor<3x2x4xf32> {") && !outcome.out.contains('?'),
        "{outcome}"
    );
}

#[test]
fn transposes_cancel_through_an_op_with_a_bias() {
    let inputs = [["%t", "!t", "n, c, w"], ["%bias", "tensor<3xf32>", "w"]];
    let text = format!(
        "!x = tensor<2x3x4xf32>\n!t = tensor<2x4x3xf32>
         func.func @main(%x: !x) -> !x {{
           %bias = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
           %e = tensor.empty() : !t
           %t = linalg.transpose ins(%x : !x) outs(%e : !t) permutation = [0, 2, 1]
           %s = {}
           %r = linalg.transpose ins(%s : !t) outs(%x : !x) permutation = [0, 2, 1]
           return %r : !x }}",
        elementwise(&inputs, ["%e", "!t"], "%y = arith.addf %a, %b")
    );
    let text = folded(&text, false);
    assert!(!text.contains("transpose") && text.contains("(0, d1, 0)"), "{text}");
}

#[test]
fn a_weight_is_transposed_unless_it_is_tied() {
    let with_result = |other: &str| {
        let data = String::from_iter((0..1 << 17).map(|at| format!("{:02X}", at % 251)));
        format!(
            r#"func.func @main(%x: tensor<256x512xi8>) -> (tensor<512x256xi8>, tensor<256x512xi8>) {{
               %w = arith.constant dense_resource<table> : tensor<256x512xi8>
               %e = tensor.empty() : tensor<512x256xi8>
               %t = linalg.transpose ins(%w : tensor<256x512xi8>) outs(%e : tensor<512x256xi8>) permutation = [1, 0]
               return %t, {other} : tensor<512x256xi8>, tensor<256x512xi8> }}
               {{-# dialect_resources: {{ builtin: {{ table: "0x01000000{data}" }} }} #-}}"#
        )
    };
    let left = |other| {
        let (_, summary) = try_fold(&with_result(other), FoldOptions::default()).unwrap();
        Vec::from_iter(summary.left.iter().map(|op| format!("{}: {}", op.name, op.reason)))
    };
    assert_eq!(left("%x"), [""; 0]);
    assert_eq!(left("%w"), ["linalg.transpose: over the budget: it would add 131072 bytes"]);
}
