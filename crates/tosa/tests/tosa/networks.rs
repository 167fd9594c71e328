//! Convolutions, pools and the other operators of neural networks.

use crate::support::{Program, try_parse};

const ZERO: &str = "0.0 : 1xf32";
const ROW: &str = "[[[[1.0], [2.0], [4.0]]]] : 1x1x3x1xf32";
const BYTES: &str = "[[[[-128], [3], [127]]]] : 1x1x3x1xi8";
const PAD_LEFT: &str = "[0, 0, 0, 0, 1, 0, 0, 0]";
const UNSIGNED: &str = "!quant.uniform<u8:f32, 0.5>";

fn conv(name: &str, left: i64, accumulator: &str) -> String {
    format!(
        "{name} {{pad = array<i64: 0, 0, {left}, 0>, stride = array<i64: 1, 1>, \
         dilation = array<i64: 1, 1>, acc_type = {accumulator}}}"
    )
}

fn pool(name: &str, left: i64, rest: &str) -> String {
    format!(
        "{name} {{kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, \
         pad = array<i64: 0, 0, {left}, 0>, {rest}}}"
    )
}

fn rescale(mode: &str, input_unsigned: bool) -> String {
    format!(
        "rescale {{scale32 = true, rounding_mode = {mode}, per_channel = false, \
         input_unsigned = {input_unsigned}, output_unsigned = false}}"
    )
}

fn resize(mode: &str, input: &str, scale: &str, result: &str) -> Program {
    Program::of(&format!("resize {{mode = {mode}}}"), &[input, scale, "[0, 0]", "[0, 0]"], result)
}

/// The result's elements, without brackets.
fn values(program: &Program) -> String {
    program.run().unwrap().replace(['[', ']'], "").replace("000000e+00", "")
}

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

#[test]
fn invalid_operators_are_refused() {
    let convolve = |accumulator, zero_point, result| {
        let operands = ["1x1x3x1xf32", "2x1x2x1xf32", "2xf32", zero_point, ZERO];
        Program::of(&conv("conv2d", 0, accumulator), &operands, result)
    };
    let matrix = format!("1x1x1x{UNSIGNED}");
    let blocks = "cast_from_block_scaled {block_size = BLOCK_SIZE_32}";
    for (program, why) in [
        (convolve("f32", ZERO, "1x1x3x2xf32"), "extent of 2 along axis 2, not 3"),
        (convolve("f32", ZERO, "1x1x2x3xf32"), "2 biases for 3 channels"),
        (convolve("f16", ZERO, "1x1x2x2xf32"), "cannot sum an input of f32 in f16"),
        (convolve("f32", "1.0 : 1xf32", "1x1x2x2xf32"), "needs a zero point of 0"),
        (Program::of("matmul", &[&matrix, &matrix, "1xi8", "1xi8"], "*xi32"), "elements of ui8"),
        (
            Program::of(&pool("max_pool2d", 2, "nan_mode = IGNORE"), &[ROW], "*xf32"),
            "less than its kernel",
        ),
        (resize("BILINEAR", ROW, "[1, 1, 2, 3]", "1x1x?x1xf32"), "takes steps of 3"),
        (Program::of("scatter", &["1x2x1xi8", "1x3xi32", "*xi8"], "*xi8"), "3 different rows"),
        (Program::of(blocks, &["64xf8E5M2", "3xf8E8M0FNU"], "64xf32"), "one scale for each block"),
    ] {
        let error = try_parse(&program.text()).err().unwrap_or_default();
        assert!(error.contains(why), "{why}: {error}");
    }
}

#[test]
fn a_convolution_absorbs_padding_with_its_zero_point() {
    let padded = |fill| {
        let operands = ["_", "1x1x2x1xi8", "1xi32", "5 : 1xi8", "0 : 1xi8"];
        Program::of("pad", &["1x1x3x1xi8", PAD_LEFT, fill], "1x1x4x1xi8").then(
            &conv("conv2d", 1, "i32"),
            &operands,
            "1x1x4x1xi32",
        )
    };
    let absorbed = padded("5 : 1xi8").canonical();
    assert!(absorbed.contains("pad = array<i64: 0, 0, 2, 0>") && !absorbed.contains("tosa.pad"));
    assert!(padded("0 : 1xi8").stays());
}

#[test]
fn padding_times_an_infinite_weight_is_nan_either_way() {
    let infinite = "[[[[0x7F800000], [1.0]]]] : 1x1x2x1xf32";
    let (operands, result) = (["_", infinite, ZERO, ZERO, ZERO], "1x1x3x1xf32");
    let before = Program::of("pad", &[ROW, PAD_LEFT, ZERO], "1x1x4x1xf32");
    let after = Program::of("identity", &[ROW], "1x1x3x1xf32");
    for (program, left) in [(before, 0), (after, 1)] {
        let program = program.then(&conv("conv2d", left, "f32"), &operands, result);
        assert_eq!(values(&program), "0x7FC00000, 0x7F800000, 0x7F800000");
    }
}

#[test]
fn a_max_pool_absorbs_padding_with_the_least_integer_only() {
    let padded = |ty: &str, fill: &str| {
        let [input, fill] = [format!("1x1x3x1x{ty}"), format!("{fill} : 1x{ty}")];
        let pool = pool("max_pool2d", 0, "nan_mode = PROPAGATE");
        Program::of("pad", &[&input, PAD_LEFT, &fill], &format!("1x1x4x1x{ty}")).then(
            &pool,
            &["_"],
            &input,
        )
    };
    assert!(!padded("i8", "-128").canonical().contains("tosa.pad"));
    assert!(!padded("ui8", "0").canonical().contains("tosa.pad"));
    assert!(padded("i8", "0").stays() && padded("f32", "0xFF7FFFFF").stays());
}

#[test]
fn a_resize_by_one_goes_unless_it_weights_floats() {
    let by_one = |mode, ty| resize(mode, ty, "[2, 2, 1, 1]", ty);
    assert_eq!(
        by_one("NEAREST_NEIGHBOR", "1x2x2x1xf32").canonical(),
        "return %arg0 : tensor<1x2x2x1xf32>"
    );
    assert!(by_one("BILINEAR", "1x2x2x1xf32").stays());
}
