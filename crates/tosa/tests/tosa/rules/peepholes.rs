//! The rules that go beyond MLIR's, and where each must hold back.

use foldir_ir::RewriteOptions;
use foldir_testing::{listing, rewrite};
use insta::assert_snapshot;

use crate::support::{JOIN, NO_SHIFT, Program, work};

const ZERO: &str = "0.0 : 1xf32";
const LEAST: &str = "0xFF800000 : 1x1xf32";
const ALL: &str = "reduce_all {axis = 1 : i32}";
const POINTWISE: &str = "conv2d {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, \
                         dilation = array<i64: 1, 1>, acc_type = f32}";

fn peepholes() -> RewriteOptions {
    RewriteOptions { peepholes: true, ..RewriteOptions::default() }
}

fn left(program: &Program) -> String {
    work(&rewrite(&program.text(), &peepholes()))
}

fn ops(program: &Program) -> String {
    listing(&rewrite(&program.text(), &peepholes()))
}

fn window(op: &str, kernel: usize, more: &str) -> String {
    let rest = "stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>";
    format!("{op} {{kernel = array<i64: {kernel}, 1>, {rest}{more}}}")
}

fn casts(types: [&str; 3]) -> Program {
    Program::of("cast", &[types[0]], types[1]).then("cast", &["_"], types[2])
}

fn widened_comparison([narrow, wide]: [&str; 2], number: &str) -> Program {
    let constant = format!("{number} : {wide}");
    Program::of("cast", &[narrow], wide).then("greater", &["_", &constant], "1xi1")
}

fn in_a_row(ty: &str, [first, second]: [(&str, &str); 2]) -> Program {
    let [a, b] = [first, second].map(|(_, number)| format!("{number} : {ty}"));
    Program::of(first.0, &[ty, &a], ty).then(second.0, &["_", &b], ty)
}

fn offset_convolution(bias: &str, op: &str, offset: &str) -> Program {
    Program::of(POINTWISE, &["1x2x2x2xf32", "2x1x1x2xf32", bias, ZERO, ZERO], "1x2x2x2xf32").then(
        op,
        &["_", offset],
        "1x2x2x2xf32",
    )
}

fn sum_plus_zero(element: &str) -> Program {
    let (ty, zero) = (format!("1x{element}"), format!("0.0 : 1x{element}"));
    Program::of("reduce_sum {axis = 0 : i32}", &[&format!("3x{element}")], &ty).then(
        "add",
        &["_", &zero],
        &ty,
    )
}

fn halves(second_start: &str) -> Program {
    Program::of("abs", &["4xf32"], "4xf32")
        .then("slice", &["#0", "[0]", "[2]"], "2xf32")
        .then("slice", &["#0", second_start, "[2]"], "2xf32")
        .then(JOIN, &["#1", "#2"], "4xf32")
}

fn padded_pool(more: &str) -> Program {
    let operands = ["1x2x1x1xf32", "[0, 0, 1, 0, 0, 0, 0, 0]", "0xFF800000 : 1xf32"];
    Program::of("pad", &operands, "1x3x1x1xf32").then(
        &window("max_pool2d", 2, more),
        &["_"],
        "1x2x1x1xf32",
    )
}

#[test]
fn each_leaves_less_than_canonicalization() {
    let (bytes, reverse) = ("1x2x2x1xi8", "reverse {axis = 0 : i32}");
    let average = window("avg_pool2d", 1, ", acc_type = i32");
    for (program, expected) in [
        (casts(["2xi8", "2xi32", "2xi8"]), ""),
        (casts(["2xf16", "2xf64", "2xf32"]), "cast"),
        (widened_comparison(["1xf32", "1xf64"], "0.5"), "greater"),
        (in_a_row("2xi32", [("add", "3"), ("sub", "3")]), ""),
        (in_a_row("2xi32", [("bitwise_xor", "3"), ("bitwise_xor", "5")]), "bitwise_xor"),
        (in_a_row("2xf32", [("minimum", "6.0"), ("maximum", "0.0")]), "clamp"),
        (sum_plus_zero("f32"), "reduce_sum"),
        (halves("[2]"), "abs"),
        (padded_pool(""), "max_pool2d"),
        (Program::of("identity", &["2xf32"], "2xf32"), ""),
        (Program::of("intdiv", &["2xi32", "1 : 1xi32"], "2xi32"), ""),
        (Program::of("select", &["false : 1xi1", "1xi8", "2xi8"], "2xi8"), ""),
        (Program::of("gather", &["1x2x3xi8", "[[0, 1]] : 1x2xi32"], "1x2x3xi8"), ""),
        (Program::of(&window("max_pool2d", 1, ""), &[bytes], bytes), ""),
        (Program::of(&average, &[bytes, "3 : 1xi8", "3 : 1xi8"], bytes), ""),
        (Program::of(reverse, &["3xi8"], "3xi8").then(reverse, &["_"], "3xi8"), ""),
        (Program::of("logical_not", &["2xi1"], "2xi1").then("logical_not", &["_"], "2xi1"), ""),
        (
            Program::of("tile", &["2xi8", "[2]"], "4xi8").then("tile", &["_", "[3]"], "12xi8"),
            "tile",
        ),
        (
            Program::of("tile", &["1xf32", "[4]"], "4xf32").then("add", &["4xf32", "_"], "4xf32"),
            "add",
        ),
        (
            Program::of("tile", &["1xf32", "[4]"], "4xf32").then(
                "mul",
                &["_", "3.0 : 1xf32", NO_SHIFT],
                "4xf32",
            ),
            "mul tile",
        ),
        (
            Program::of("pad", &["2xf32", "[1, 0]", ZERO], "3xf32").then(
                "pad",
                &["_", "[1, 2]", ZERO],
                "6xf32",
            ),
            "pad",
        ),
        (
            Program::of("equal", &["2x5xf32", LEAST], "2x5xi1").then(ALL, &["_"], "2x1xi1"),
            "reduce_max equal",
        ),
    ] {
        assert_eq!(left(&program), expected, "{}", program.text());
        assert_ne!(program.canonical(), ops(&program));
    }
}

#[test]
fn none_changes_a_bit_or_leaves_what_tosa_has() {
    let (floats, bytes) = ("1x2x2x1xf32", "1x2x2x1xi8");
    let ignoring = ["minimum {nan_mode = IGNORE}", "maximum {nan_mode = IGNORE}"];
    for program in [
        casts(["2xi32", "2xi8", "2xi32"]),
        casts(["2xi8", "2xui16", "2xi32"]),
        casts(["2xi1", "2xi8", "2xf32"]),
        casts(["2xbf16", "2xf32", "2xf16"]),
        widened_comparison(["1xf32", "1xf64"], "0.1"),
        widened_comparison(["1xi8", "1xi32"], "1"),
        in_a_row("2xi32", [("add", "2147483647"), ("add", "1")]),
        in_a_row("2xf32", [("add", "1.0"), ("add", "2.0")]),
        in_a_row("2xi32", [("maximum", "0"), ("minimum", "6")]),
        in_a_row("2xf32", [(ignoring[0], "6.0"), (ignoring[1], "0.0")]),
        offset_convolution("1.0 : 1xf32", "add", "2.0 : 1x1x1x1xf32"),
        offset_convolution(ZERO, "add", "[[[[1.0], [2.0]]]] : 1x1x2x1xf32"),
        sum_plus_zero("bf16"),
        halves("[1]"),
        padded_pool(", nan_mode = IGNORE"),
        Program::of("intdiv", &["?xi32", "1 : 2xi32"], "?xi32"),
        Program::of("gather", &["1x2x3xi8", "[[1, 0]] : 1x2xi32"], "1x2x3xi8"),
        Program::of(&window("avg_pool2d", 1, ", acc_type = f32"), &[floats, ZERO, ZERO], floats),
        Program::of(
            &window("avg_pool2d", 1, ", acc_type = i32"),
            &[bytes, "3 : 1xi8", NO_SHIFT],
            bytes,
        ),
        Program::of("tile", &["2xf32", "[2]"], "4xf32").then("add", &["4xf32", "_"], "4xf32"),
        Program::of("equal", &["2x5xf32", "0.0 : 1x1xf32"], "2x5xi1").then(ALL, &["_"], "2x1xi1"),
    ] {
        assert_eq!(ops(&program), program.canonical());
    }
}

#[test]
fn slices_add_their_starts() {
    let program = Program::of("slice", &["8x?xi8", "[1, 2]", "[6, -1]"], "6x?xi8").then(
        "slice",
        &["_", "[2, 3]", "[-1, -1]"],
        "?x?xi8",
    );
    assert_snapshot!(ops(&program), @r"
    %0 = tosa.const_shape  {values = dense<[3, 5]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %1 = tosa.const_shape  {values = dense<[4, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %2 = tosa.slice %arg0, %0, %1 : (tensor<8x?xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x?xi8>
    return %2 : tensor<?x?xi8>
    ");
}

#[test]
fn a_mean_that_is_subtracted_becomes_the_bias() {
    let program = offset_convolution(ZERO, "sub", "[[[[1.5, 0.0]]]] : 1x1x1x2xf32");
    assert_eq!(left(&program), "conv2d");
    assert!(ops(&program).contains("dense<[-1.500000e+00, 0.000000e+00]> : tensor<2xf32>"));
}
