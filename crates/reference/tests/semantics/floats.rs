//! Every unary op and cast on all values of the float formats of 16 bits or fewer, and binary ops
//! on all pairs of the narrow ones. Wider formats, where the native paths are, take samples.

use foldir_ir::numeric::FloatFormat;

use crate::sweep::Sweep;

const ROUNDING_MODES: [&str; 5] = [
    "",
    "roundingmode = 1 : i32",
    "roundingmode = 2 : i32",
    "roundingmode = 3 : i32",
    "roundingmode = 4 : i32",
];

const NAN_MODES: [&str; 2] = ["", "nan_mode = #tosa.nan_mode<IGNORE>"];

fn formats(widths: std::ops::RangeInclusive<u32>) -> impl Iterator<Item = FloatFormat> {
    FloatFormat::ALL.iter().copied().filter(move |format| widths.contains(&format.width()))
}

fn has_sign(format: FloatFormat) -> bool {
    format.from_f64(-1.0).is_some()
}

fn arith_unary_ops(format: FloatFormat) {
    let (ty, width) = (format.name(), format.width());
    if has_sign(format) {
        Sweep::new("arith.negf", &[ty], &[ty]).check();
    }
    for wider in formats(width + 1..=128) {
        Sweep::new("arith.extf", &[ty], &[wider.name()]).check();
    }
    for int in ["i1", "i8", "i16", "i32", "i64"] {
        Sweep::new("arith.fptosi", &[ty], &[int]).check();
        Sweep::new("arith.fptoui", &[ty], &[int]).check();
    }
    let bits = format!("i{width}");
    Sweep::new("arith.bitcast", &[ty], &[&bits]).check();
    for name in ["arith.bitcast", "arith.sitofp", "arith.uitofp"] {
        Sweep::new(name, &[&bits], &[ty]).check();
    }
}

fn truncations(format: FloatFormat) {
    for narrower in formats(0..=format.width() - 1) {
        for mode in ROUNDING_MODES {
            Sweep::new("arith.truncf", &[format.name()], &[narrower.name()]).with(mode).check();
        }
    }
}

fn tosa_unary_ops(format: FloatFormat) {
    let ty = format.name();
    for name in "abs ceil floor reciprocal rsqrt exp log sin cos tanh erf sigmoid".split(' ') {
        Sweep::new(&format!("tosa.{name}"), &[ty], &[ty]).check();
    }
    Sweep::new("tosa.negate", &[ty], &[ty]).and("0.0", ty).and("0.0", ty).check();
    for mode in NAN_MODES {
        let range = format!("min_val = 0.0 : {ty}, max_val = 6.0 : {ty}");
        Sweep::new("tosa.clamp", &[ty], &[ty]).with(&range).with(mode).check();
    }
    for to in ["i1", "i8", "i16", "i32", "f8E4M3FN", "f8E5M2", "bf16", "f16", "f32"] {
        Sweep::new("tosa.cast", &[ty], &[to]).check();
    }
}

fn binary_ops(format: FloatFormat) {
    let ty = format.name();
    for name in "addf subf mulf divf remf maximumf minimumf maxnumf minnumf".split(' ') {
        Sweep::new(&format!("arith.{name}"), &[ty, ty], &[ty]).check();
    }
}

#[test]
fn narrow_formats() {
    formats(0..=8).for_each(arith_unary_ops);
    formats(0..=8).for_each(truncations);
    formats(0..=8).filter(|&format| has_sign(format)).for_each(tosa_unary_ops);
}

#[test]
fn pairs_of_narrow_floats() {
    formats(0..=6).for_each(binary_ops);
    binary_ops(FloatFormat::F8E5M2);
    for predicate in 0..16 {
        let predicate = format!("predicate = {predicate}");
        Sweep::new("arith.cmpf", &["f8E5M2"; 2], &["i1"]).with(&predicate).check();
    }
}

#[test]
fn pairs_of_wide_samples() {
    for format in formats(16..=128) {
        binary_ops(format);
    }
    for ty in formats(16..=64).map(FloatFormat::name) {
        for name in ["tosa.add", "tosa.sub", "tosa.pow"] {
            Sweep::new(name, &[ty, ty], &[ty]).check();
        }
        Sweep::new("tosa.mul", &[ty, ty], &[ty]).and(0, "i8").check();
        for name in ["tosa.equal", "tosa.greater", "tosa.greater_equal"] {
            Sweep::new(name, &[ty, ty], &["i1"]).check();
        }
        for name in ["tosa.maximum", "tosa.minimum"] {
            NAN_MODES.iter().for_each(|mode| Sweep::new(name, &[ty, ty], &[ty]).with(mode).check());
        }
    }
}

#[test]
fn wide_samples() {
    formats(17..=128).for_each(arith_unary_ops);
    [FloatFormat::F32, FloatFormat::F64].into_iter().for_each(truncations);
    [FloatFormat::F32, FloatFormat::F64].into_iter().for_each(tosa_unary_ops);
    for (int, float) in [("i32", "bf16"), ("i32", "f16"), ("i64", "f32"), ("i64", "bf16")] {
        Sweep::new("arith.sitofp", &[int], &[float]).check();
        Sweep::new("arith.uitofp", &[int], &[float]).check();
    }
}

#[test]
fn fast_math_and_scales() {
    for flag in ["nnan", "ninf"] {
        let flag = format!("fastmath = #arith.fastmath<{flag}>");
        Sweep::new("arith.divf", &["f8E5M2"; 2], &["f8E5M2"]).with(&flag).check();
        Sweep::new("arith.negf", &["f8E5M2"], &["f8E5M2"]).with(&flag).check();
        Sweep::new("arith.extf", &["f8E5M2"], &["f32"]).with(&flag).check();
        Sweep::new("arith.truncf", &["f8E5M2"], &["f6E3M2FN"]).with(&flag).check();
    }
    Sweep::new("arith.scaling_extf", &["f4E2M1FN", "f8E8M0FNU"], &["f16"]).check();
    Sweep::new("arith.scaling_truncf", &["f8E5M2", "f8E8M0FNU"], &["f4E2M1FN"]).check();
}

#[test]
fn f16_in_arith() {
    arith_unary_ops(FloatFormat::F16);
}

#[test]
fn f16_truncated() {
    truncations(FloatFormat::F16);
}

#[test]
fn f16_in_tosa() {
    tosa_unary_ops(FloatFormat::F16);
}

#[test]
fn bf16_in_arith() {
    arith_unary_ops(FloatFormat::BF16);
}

#[test]
fn bf16_truncated() {
    truncations(FloatFormat::BF16);
}

#[test]
fn bf16_in_tosa() {
    tosa_unary_ops(FloatFormat::BF16);
}
