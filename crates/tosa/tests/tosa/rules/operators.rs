//! Folds and canonicalizations of the elementwise, reduction and layout ops.

use insta::assert_snapshot;

use crate::support::{JOIN, NO_SHIFT, Program};

const SWAP: &str = "transpose {perms = array<i32: 1, 0>}";

fn clamp(low: &str, high: &str, mode: &str) -> String {
    format!("clamp {{min_val = {low} : f32, max_val = {high} : f32, nan_mode = {mode}}}")
}

fn negated_twice(ty: &str, zero: &str) -> Program {
    Program::of("negate", &[ty, zero, zero], ty).then("negate", &["_", zero, zero], ty)
}

#[test]
fn ops_that_change_nothing_go() {
    for program in [
        Program::of("add", &["0 : 1xi32", "?xi32"], "?xi32"),
        Program::of("add", &["2xf32", "-0.0 : 2xf32"], "2xf32"),
        Program::of("sub", &["2xf32", "0.0 : 2xf32"], "2xf32"),
        Program::of("mul", &["2xf32", "1.0 : 1xf32", NO_SHIFT], "2xf32"),
        Program::of("mul", &["8 : 2xi32", "2xi32", "3 : 1xi8"], "2xi32"),
        Program::of("intdiv", &["2xi32", "1 : 2xi32"], "2xi32"),
        Program::of("select", &["true : 2xi1", "2xi8", "2xi8"], "2xi8"),
        Program::of("clamp {min_val = 0 : ui8, max_val = 255 : ui8}", &["2xui8"], "2xui8"),
        Program::of(&clamp("0xFF800000", "0x7F800000", "PROPAGATE"), &["2xf32"], "2xf32"),
        Program::of("cast", &["2xi8"], "2xi8"),
        Program::of("reduce_max {axis = 0 : i32}", &["1x?xf32"], "1x?xf32"),
        Program::of(JOIN, &["2xi8"], "2xi8"),
        Program::of("pad", &["2xi8", "[0, 0]", "1 : 1xi8"], "2xi8"),
        Program::of("reverse {axis = 1 : i32}", &["2x1xi8"], "2x1xi8"),
        Program::of("slice", &["2xi8", "[0]", "[2]"], "2xi8"),
        Program::of("tile", &["2xi8", "[1]"], "2xi8"),
        Program::of("reshape", &["6xi8", "[2, 3]"], "2x3xi8").then(
            "reshape",
            &["_", "[6]"],
            "6xi8",
        ),
        Program::of(SWAP, &["2x3xi8"], "3x2xi8").then(SWAP, &["_"], "2x3xi8"),
        negated_twice("2xi32", "0 : 1xi32"),
    ] {
        assert!(program.canonical().starts_with("return %arg0"), "{}", program.text());
    }
}

#[test]
fn ops_that_only_seem_to_change_nothing_stay() {
    for program in [
        Program::of("add", &["2xf32", "0.0 : 2xf32"], "2xf32"),
        Program::of("sub", &["2xf32", "-0.0 : 2xf32"], "2xf32"),
        Program::of("add", &["?xi32", "0 : 5xi32"], "?xi32"),
        Program::of("mul", &["?xi32", "1 : 5xi32", NO_SHIFT], "?xi32"),
        Program::of("mul", &["2xf32", "0.0 : 2xf32", NO_SHIFT], "2xf32"),
        Program::of("mul", &["2xi32", "1 : 2xi32", "1xi8"], "2xi32"),
        Program::of("select", &["true : 2xi1", "1xi8", "2xi8"], "2xi8"),
        Program::of(&clamp("0xFF800000", "0x7F800000", "IGNORE"), &["2xf32"], "2xf32"),
        Program::of(&clamp("0xFF800000", "0xFF800000", "PROPAGATE"), &["2xf32"], "2xf32"),
        Program::of("reduce_sum {axis = 0 : i32}", &["1x2xf32"], "1x2xf32"),
        Program::of("reshape", &["?x?xi8", "[2, -1]"], "?x?xi8"),
        Program::of("pad", &["2xi8", "[0, 0]", "1 : 1xi8"], "?xi8"),
        negated_twice("2xi8", "0 : 1xi8"),
    ] {
        assert!(program.stays(), "{}", program.text());
    }
}

#[test]
fn splats_fold_and_other_constants_wait() {
    assert_snapshot!(Program::of("mul", &["4 : 3xi32", "6 : 1xi32", NO_SHIFT], "?xi32").canonical(), @r#"
    %0 = "tosa.const"() <{values = dense<24> : tensor<3xi32>}> : () -> tensor<3xi32>
    %cast = tensor.cast %0 : tensor<3xi32> to tensor<?xi32>
    return %cast : tensor<?xi32>
    "#);
    assert_snapshot!(Program::of("argmax {axis = 1 : i32}", &["5x1xf32"], "5xi64").canonical(), @r#"
    %0 = "tosa.const"() <{values = dense<0> : tensor<5xi64>}> : () -> tensor<5xi64>
    return %0 : tensor<5xi64>
    "#);
    assert!(Program::of("add", &["[1, 2] : 2xi32", "3 : 2xi32"], "2xi32").stays());
}

#[test]
fn clamps_merge_where_their_ranges_overlap() {
    let twice = |inner: String, outer: String| {
        Program::of(&inner, &["2xf32"], "2xf32").then(&outer, &["_"], "2xf32").canonical()
    };
    assert_snapshot!(twice(clamp("2.0", "6.0", "IGNORE"), clamp("-5.0", "4.0", "PROPAGATE")), @"
    %0 = tosa.clamp %arg0 {max_val = 4.000000e+00 : f32, min_val = 2.000000e+00 : f32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
    ");
    for kept in [
        twice(clamp("2.0", "6.0", "PROPAGATE"), clamp("-5.0", "4.0", "IGNORE")),
        twice(clamp("2.0", "6.0", "IGNORE"), clamp("7.0", "8.0", "IGNORE")),
    ] {
        assert_eq!(kept.matches("tosa.clamp").count(), 2, "{kept}");
    }
}

#[test]
fn a_negated_condition_swaps_the_sides() {
    let negation = Program::of("logical_not", &["2xi1"], "2xi1");
    assert_snapshot!(negation.then("select", &["_", "2xi8", "2xi8"], "2xi8").canonical(), @"
    %0 = tosa.select %arg0, %arg2, %arg1 : (tensor<2xi1>, tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
    return %0 : tensor<2xi8>
    ");
}

#[test]
fn a_transpose_of_unit_dimensions_is_a_reshape() {
    assert_snapshot!(Program::of(SWAP, &["?x1xi8"], "1x?xi8").canonical(), @"
    %0 = tosa.const_shape  {values = dense<[1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %1 = tosa.reshape %arg0, %0 : (tensor<?x1xi8>, !tosa.shape<2>) -> tensor<1x?xi8>
    return %1 : tensor<1x?xi8>
    ");
}

#[test]
fn a_slice_looks_through_concat_and_pad() {
    let joined = || Program::of(JOIN, &["3xi8", "4xi8"], "7xi8");
    assert_snapshot!(joined().then("slice", &["_", "[4]", "[-1]"], "3xi8").canonical(), @"
    %0 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %1 = tosa.const_shape  {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
    %2 = tosa.slice %arg1, %0, %1 : (tensor<4xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xi8>
    return %2 : tensor<3xi8>
    ");
    assert!(joined().then("slice", &["_", "[1]", "[-1]"], "?xi8").stays());
    let padded = Program::of("pad", &["3xi8", "[2, 2]", "9 : 1xi8"], "7xi8");
    assert_snapshot!(padded.then("slice", &["_", "[3]", "[-1]"], "?xi8").canonical(), @r#"
    %0 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %1 = tosa.const_shape  {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %2 = "tosa.const"() <{values = dense<9> : tensor<1xi8>}> : () -> tensor<1xi8>
    %3 = tosa.const_shape  {values = dense<[0, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %4 = tosa.pad %arg0, %3, %2 : (tensor<3xi8>, !tosa.shape<2>, tensor<1xi8>) -> tensor<5xi8>
    %5 = tosa.slice %4, %0, %1 : (tensor<5xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xi8>
    return %5 : tensor<?xi8>
    "#);
}

#[test]
fn merging_concats_does_not_double_them_without_end() {
    let doubled = (0..40).fold(Program::of(JOIN, &["?xi8", "?xi8"], "?xi8"), |program, _| {
        program.then(JOIN, &["_", "_"], "?xi8")
    });
    assert!(doubled.canonical().len() < 1 << 20);
}

#[test]
fn a_slice_that_keeps_its_type_stays_if_its_bounds_are_an_error() {
    let slice = |start, size| Program::of("slice", &["4xi8", start, size], "4xi8");
    assert!(slice("[1]", "[4]").stays() && slice("[0]", "[0]").stays());
    assert!(!slice("[0]", "[-1]").canonical().contains("tosa.slice"));
}
