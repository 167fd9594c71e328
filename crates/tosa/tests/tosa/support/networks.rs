//! The operators of neural networks, with plain attributes.

use crate::support::Program;

pub(crate) const ZERO: &str = "0.0 : 1xf32";
pub(crate) const ROW: &str = "[[[[1.0], [2.0], [4.0]]]] : 1x1x3x1xf32";
pub(crate) const BYTES: &str = "[[[[-128], [3], [127]]]] : 1x1x3x1xi8";
pub(crate) const PAD_LEFT: &str = "[0, 0, 0, 0, 1, 0, 0, 0]";
pub(crate) const UNSIGNED: &str = "!quant.uniform<u8:f32, 0.5>";

pub(crate) fn conv(name: &str, left: i64, accumulator: &str) -> String {
    format!(
        "{name} {{pad = array<i64: 0, 0, {left}, 0>, stride = array<i64: 1, 1>, \
         dilation = array<i64: 1, 1>, acc_type = {accumulator}}}"
    )
}

pub(crate) fn pool(name: &str, left: i64, rest: &str) -> String {
    format!(
        "{name} {{kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, \
         pad = array<i64: 0, 0, {left}, 0>, {rest}}}"
    )
}

pub(crate) fn rescale(mode: &str, input_unsigned: bool) -> String {
    format!(
        "rescale {{scale32 = true, rounding_mode = {mode}, per_channel = false, \
         input_unsigned = {input_unsigned}, output_unsigned = false}}"
    )
}

pub(crate) fn resize(mode: &str, input: &str, scale: &str, result: &str) -> Program {
    Program::of(&format!("resize {{mode = {mode}}}"), &[input, scale, "[0, 0]", "[0, 0]"], result)
}

/// The result's elements, without brackets.
pub(crate) fn values(program: &Program) -> String {
    program.run().unwrap().replace(['[', ']'], "").replace("000000e+00", "")
}
