//! What the elementwise, reduction and layout ops compute.

use crate::support::{Case, NO_SHIFT, Program};

#[rustfmt::skip]
const VALUES: &[Case] = &[
    ("abs", &["[-3, 4] : 2xi32"], "2xi32", "[3, 4]"),
    ("abs", &["200 : 2xui8"], "2xui8", "200"),
    ("bitwise_not", &["[0, 5] : 2xi8"], "2xi8", "[-1, -6]"),
    ("clz", &["[0, 1, -1] : 3xi32"], "3xi32", "[32, 31, 0]"),
    ("ceil", &["[-1.5, 1.25] : 2xf16"], "2xf16", "[-1.000000e+00, 2.000000e+00]"),
    ("floor", &["[-1.5, 1.25] : 2xf64"], "2xf64", "[-2.000000e+00, 1.000000e+00]"),
    ("rsqrt", &["4.0 : 2xbf16"], "2xbf16", "5.000000e-01"),
    ("sigmoid", &["0.0 : 2xf32"], "2xf32", "5.000000e-01"),
    ("logical_not", &["[true, false] : 2xi1"], "2xi1", "[false, true]"),
    ("negate", &["[-128, 5] : 2xi8", "1 : 1xi8", "2 : 1xi8"], "2xi8", "[127, -2]"),
    ("add", &["[[1], [2]] : 2x1xi64", "[[10, 20]] : 1x2xi64"], "?x2xi64", "[[11, 21], [12, 22]]"),
    ("add", &["100 : 1xui8", "100 : 1xui8"], "1xui8", "200"),
    ("intdiv", &["[7, -7] : 2xi32", "2 : 1xi32"], "2xi32", "[3, -3]"),
    ("pow", &["2.0 : 1xf32", "-2.0 : 1xf32"], "1xf32", "2.500000e-01"),
    ("pow", &["-2.0 : 1xf32", "3.0 : 1xf32"], "1xf32", "-8.000000e+00"),
    ("mul", &["-90 : 1xi8", "70 : 1xi8", NO_SHIFT], "1xi32", "-6300"),
    ("mul", &["7 : 1xi32", "9 : 1xi32", "3 : 1xi8"], "1xi32", "8"),
    ("mul", &["65536 : 1xi32", "65537 : 1xi32", NO_SHIFT], "1xi32", "65536"),
    ("logical_left_shift", &["65 : 1xi8", "1 : 1xi8"], "1xi8", "-126"),
    ("logical_right_shift", &["-1 : 1xi8", "4 : 1xi8"], "1xi8", "15"),
    ("arithmetic_right_shift {round = true}", &["[6, -6] : 2xi8", "2 : 1xi8"], "2xi8", "[2, -1]"),
    ("arithmetic_right_shift {round = false}", &["[6, -6] : 2xi8", "2 : 1xi8"], "2xi8", "[1, -2]"),
    ("maximum", &["0x7FC00000 : 1xf32", "1.0 : 1xf32"], "1xf32", "0x7FC00000"),
    ("minimum {nan_mode = IGNORE}", &["0x7FC00000 : 1xf32", "1.0 : 1xf32"], "1xf32", "1.000000e+00"),
    ("greater", &["200 : 1xui8", "100 : 1xui8"], "1xi1", "true"),
    ("greater_equal", &["[-1, 0] : 2xi32", "0 : 1xi32"], "2xi1", "[false, true]"),
    ("equal", &["[-0.0, 0x7FC00000] : 2xf32", "[0.0, 0x7FC00000] : 2xf32"], "2xi1", "[true, false]"),
    ("select", &["[true, false] : 2xi1", "1 : 1xi8", "[2, 3] : 2xi8"], "2xi8", "[1, 3]"),
    ("clamp {min_val = -1 : i8, max_val = 4 : i8}", &["[-9, 2, 9] : 3xi8"], "3xi8", "[-1, 2, 4]"),
    ("cast", &["[7.5, 6.5, -900.0] : 3xf32"], "3xi8", "[8, 6, -128]"),
    ("cast", &["true : 1xi1"], "1xf32", "1.000000e+00"),
    ("cast", &["200 : 1xui8"], "1xi32", "200"),
    ("cast", &["64 : 1xi16"], "1xi1", "true"),
    ("reduce_sum {axis = 1 : i32}", &["[[1, 2], [3, 4]] : 2x2xi32"], "2x1xi32", "[[3], [7]]"),
    ("reduce_product {axis = 0 : i32}", &["[2.0, 4.0] : 2xf32"], "1xf32", "8.000000e+00"),
    ("reduce_max {axis = 0 : i32}", &["[110, -70] : 2xi8"], "1xi8", "110"),
    ("reduce_min {axis = 0 : i32}", &["[200, 70] : 2xui8"], "1xui8", "70"),
    ("reduce_all {axis = 0 : i32}", &["[true, false] : 2xi1"], "1xi1", "false"),
    ("reduce_any {axis = 0 : i32}", &["[true, false] : 2xi1"], "1xi1", "true"),
    ("argmax {axis = 1 : i32}", &["[[1, 5, 5], [7, 2, 3]] : 2x3xi8"], "2xi32", "[1, 0]"),
    ("argmax {axis = 0 : i32}", &["[1.0, 2.0] : 2xf32"], "i64", "1"),
    ("concat {axis = 0 : i32}", &["1 : 1xi8", "[2, 3] : 2xi8"], "3xi8", "[1, 2, 3]"),
    ("pad", &["[1, 2] : 2xi8", "[1, 2]", "9 : 1xi8"], "5xi8", "[9, 1, 2, 9, 9]"),
    ("reshape", &["[1, 2, 3, 4] : 4xi8", "[-1, 2]"], "?x2xi8", "[[1, 2], [3, 4]]"),
    ("reverse {axis = 0 : i32}", &["[1, 2, 3] : 3xi8"], "3xi8", "[3, 2, 1]"),
    ("slice", &["[1, 2, 3] : 3xi8", "[1]", "[-1]"], "?xi8", "[2, 3]"),
    ("tile", &["[1, 2] : 2xi8", "[-1]"], "4xi8", "[1, 2, 1, 2]"),
    ("transpose {perms = array<i32: 1, 0>}", &["[[1, 2]] : 1x2xi8"], "2x1xi8", "[[1], [2]]"),
];

#[rustfmt::skip]
const UNDEFINED: &[Case] = &[
    ("abs", &["-2147483648 : 1xi32"], "1xi32", ""),
    ("add", &["2147483647 : 1xi32", "1 : 1xi32"], "1xi32", "does not fit"),
    ("sub", &["0 : 1xui8", "1 : 1xui8"], "1xui8", "does not fit"),
    ("intdiv", &["1 : 1xi32", "0 : 1xi32"], "1xi32", "zero"),
    ("mul", &["1 : 1xi8", "1 : 1xi8", "1 : 1xi8"], "1xi32", "shifted"),
    ("logical_left_shift", &["1 : 1xi8", "8 : 1xi8"], "1xi8", "shift is out of range"),
    ("cast", &["0x7FC00000 : 1xf32"], "1xi32", "NaN"),
    ("reduce_sum {axis = 0 : i32}", &["[2147483647, 1] : 2xi32"], "1xi32", ""),
    ("argmax {axis = 0 : i32}", &["[0, 0, 1] : 3xi8"], "i2", "index does not fit"),
    ("pad", &["[1, 2] : 2xi8", "[-1, 2]", "9 : 1xi8"], "?xi8", "negative"),
    ("reshape", &["[1, 2, 3] : 3xi8", "[-1, 2]"], "?x2xi8", ""),
    ("slice", &["[1, 2, 3] : 3xi8", "[2]", "[2]"], "2xi8", "leaves its input"),
    ("slice", &["[1, 2, 3] : 3xi8", "[1]", "[9223372036854775807]"], "?xi8", "leaves its input"),
    ("tile", &["[1, 2] : 2xi8", "[2]"], "5xi8", "is no tensor<5xi8>"),
];

#[test]
fn ops_give_the_values_of_the_specification() {
    for &(op, operands, result, expected) in VALUES {
        let values = Program::of(op, operands, result).run();
        assert_eq!(values.as_deref(), Ok(expected), "{op} {operands:?}");
    }
}

#[test]
fn undefined_ops_stop_a_run_and_are_not_folded() {
    for &(op, operands, result, cause) in UNDEFINED {
        let program = Program::of(op, operands, result);
        let trap = program.run().expect_err(op);
        assert!(trap.contains("undefined") && trap.contains(cause), "{op}: {trap}");
        assert!(program.stays(), "{op}");
    }
}
