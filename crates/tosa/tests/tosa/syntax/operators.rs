//! What the verifiers refuse, and what a module says of its target.

use foldir_testing::{parse, refusal};

use crate::support::networks::{ROW, UNSIGNED, ZERO, conv, pool, resize};
use crate::support::{Case, NO_SHIFT, Program};

#[rustfmt::skip]
const INVALID: &[Case] = &[
    ("abs", &["0x2xf32"], "0x2xf32", "non-empty"),
    ("abs", &["2xf32"], "2xf16", "elements of type f16"),
    ("sin", &["2xi8"], "2xi8", "floats"),
    ("add", &["2xf32", "1x2xf32"], "1x2xf32", "one rank"),
    ("add", &["2xf32", "3xf32"], "3xf32", "cannot broadcast"),
    ("add", &["1xf32", "1xf32"], "3xf32", "do not broadcast"),
    ("intdiv", &["2xi8", "2xi8"], "2xi8", "i32 or i64"),
    ("logical_or", &["2xi8", "2xi8"], "2xi8", "tensors of i1"),
    ("mul", &["2xi32", "2xi32", NO_SHIFT], "2xi8", "as a product"),
    ("mul", &["2xf32", "2xf32", "1 : 1xi8"], "2xf32", "cannot shift"),
    ("negate", &["2xi16", "1 : 1xi16", "0 : 1xi16"], "2xi16", "zero point of 0"),
    ("clamp {min_val = 4 : i8, max_val = 1 : i8}", &["2xi8"], "2xi8", "to be a range"),
    ("clamp {min_val = 1 : i16, max_val = 4 : i16}", &["2xi8"], "2xi8", "bounds of type i8"),
    ("cast", &["2xi8"], "3xf32", "cannot change the shape"),
    ("reduce_sum {axis = 1 : i32}", &["2xf32"], "1xf32", "no axis 1"),
    ("reduce_sum {axis = 0 : i32}", &["2x3xf32"], "1x4xf32", "gives tensor<1x3xf32>"),
    ("argmax {axis = 0 : i32}", &["2x3xf32"], "2xi32", "gives tensor<3xi32>"),
    ("concat {axis = 0 : i32}", &["2x3xi8", "2x4xi8"], "4x3xi8", "cannot join"),
    ("pad", &["2xi8", "[1, 1]", "0 : 1xi8"], "5xi8", "extent of 5"),
    ("reshape", &["6xi8", "[-1, -1]"], "2x3xi8", "one size of -1"),
    ("reshape", &["6xi8", "[4, 2]"], "4x2xi8", "cannot reshape 6"),
    ("slice", &["2x3xi8", "[0]", "[1, 1]"], "1x1xi8", "needs 2 starts"),
    ("tile", &["2xi8", "[0]"], "?xi8", "0 times"),
    ("transpose {perms = array<i32: 0, 0>}", &["2x2xi8"], "2x2xi8", "permutation"),
];

#[test]
fn invalid_ops_are_refused() {
    // LLVM 24 takes some of them, and only LLVM 22 reads this.
    let of_22 = "\ntosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>";
    for &(op, operands, result, cause) in INVALID {
        let error = refusal(&(Program::of(op, operands, result).text() + of_22));
        assert!(error.contains(cause), "{op}: {error}");
    }
}

#[test]
fn invalid_network_operators_are_refused() {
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
        let error = refusal(&program.text());
        assert!(error.contains(why), "{why}: {error}");
    }
}

#[test]
fn a_module_keeps_what_it_says_of_its_target() {
    for attribute in [
        r#"#tosa.target_env<specification_version = "1.0", level = "8k", profiles = [pro_int, pro_fp], extensions = []>"#,
        r#"#tosa.level<"8k">"#,
        "#tosa.conv_quant<input_zp = -128, weight_zp = 0>",
    ] {
        let module = parse(&format!("module attributes {{tosa.note = {attribute}}} {{}}"));
        assert!(module.to_string().contains(attribute), "{module}");
    }
}
