//! What convolutions, pools and the other operators of neural networks compute.

use crate::support::Program;
use crate::support::networks::{BYTES, ROW, ZERO, conv, pool, rescale, resize, values};

#[test]
fn operators_give_their_values() {
    let (pair, bias) = ("[[[[1.0], [2.0]]]] : 1x1x2x1xf32", "1.0 : 1xf32");
    let transposed = "transpose_conv2d {out_pad = array<i64: 0, 0, 0, -1>, \
        stride = array<i64: 1, 2>, acc_type = f32}";
    let (half, shift) = ("1073741824 : 1xi32", "32 : 1xi8");
    let quarter = |mode| {
        let operands = ["[1, 2, -2, 900] : 4xi32", half, shift, "0 : 1xi32", "0 : 1xi8"];
        Program::of(&rescale(mode, false), &operands, "4xi8")
    };
    let rows = "[[[1, 2], [3, 4], [5, 6]]] : 1x3x2xi8";
    for (program, expected) in [
        (
            Program::of(&conv("conv2d", 1, "f32"), &[ROW, pair, bias, ZERO, ZERO], "?x1x3x1xf32"),
            "3., 6., 1.100000e+01",
        ),
        (
            Program::of(
                &conv("depthwise_conv2d", 1, "i32"),
                &[BYTES, "2 : 1x2x1x1xi8", "0 : 1xi32", "-128 : 1xi8", "1 : 1xi8"],
                "1x1x3x1xi32",
            ),
            "0, 131, 386",
        ),
        (
            Program::of(transposed, &[ROW, pair, bias, ZERO, ZERO], "1x1x5x1xf32"),
            "2., 3., 3., 5., 5.",
        ),
        (
            Program::of(
                "matmul",
                &["[[[255, 1]]] : 1x1x2xui8", "2 : 1x2x1xui8", "0 : 1xui8", "200 : 1xui8"],
                "1x1x1xi32",
            ),
            "-50688",
        ),
        (
            Program::of(
                &pool("avg_pool2d", 1, "acc_type = i32"),
                &[BYTES, "0 : 1xi8", "1 : 1xi8"],
                "1x1x3x1xi8",
            ),
            "-127, -62, 66",
        ),
        (
            Program::of(&pool("max_pool2d", 1, "nan_mode = IGNORE"), &[BYTES], "1x1x3x1xi8"),
            "-128, 3, 127",
        ),
        (resize("BILINEAR", BYTES, "[1, 1, 2, 1]", "1x1x5x1xi32"), "-256, -125, 6, 130, 254"),
        (quarter("SINGLE_ROUND"), "0, 1, 0, 127"),
        (quarter("DOUBLE_ROUND"), "1, 1, -1, 127"),
        (Program::of("table", &["-32768 : 1xi16", "3 : 513xi16"], "1xi32"), "384"),
        (Program::of("gather", &[rows, "[[2, 0]] : 1x2xi32"], "1x2x2xi8"), "5, 6, 1, 2"),
        (
            Program::of("scatter", &[rows, "1 : 1x1xi64", "9 : 1x1x2xi8"], "1x3x2xi8"),
            "1, 2, 9, 9, 5, 6",
        ),
    ] {
        assert_eq!(values(&program), expected, "{}", program.text());
    }
}

#[test]
fn failed_conditions_give_their_cause() {
    let (one, rows) = ("1.0 : 1x1x1xf32", "1 : 1x3x1xi8");
    let unsigned = ["1 : 1xi8", "1 : 1xi32", "2 : 1xi8", "0 : 1xi8", "0 : 1xi32"];
    for (program, cause) in [
        (
            Program::of("identity", &["1.0 : 1xf32"], "1xf32").then(
                "matmul",
                &[one, one, "_", ZERO],
                "1x1x1xf32",
            ),
            "only 8-bit integers can have a zero point",
        ),
        (Program::of(&rescale("SINGLE_ROUND", true), &unsigned, "1xi32"), "up to 16 bits"),
        (Program::of("gather", &[rows, "3 : 1x1xi32"], "1x1x1xi8"), "out of bounds"),
        (Program::of("scatter", &[rows, "0 : 1x3xi32", rows], "1x3x1xi8"), "twice"),
        (
            resize("NEAREST_NEIGHBOR", ROW, "[4096, 1, 1, 1]", "1x1x3x1xf32"),
            "scale is out of range",
        ),
    ] {
        let error = program.run().unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
