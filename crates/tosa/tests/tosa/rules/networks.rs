//! Rules for convolutions, pools and resizing.

use crate::support::Program;
use crate::support::networks::{PAD_LEFT, ROW, ZERO, conv, pool, resize, values};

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
