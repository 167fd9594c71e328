//! `--fast-math`

use foldir::FoldOptions;
use foldir::passes::Budget;

use crate::programs::{program, try_fold, work};
use crate::sandbox::{foldir, opt};

const WINDOW: &str = "acc_type = f32, dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>";

fn fast_within(text: &str, budget: Option<Budget>) -> (String, String) {
    let options = FoldOptions { fast_math: true, budget, ..FoldOptions::default() };
    let (module, _) = try_fold(text, options).unwrap();
    (work(&module), module.to_string())
}

fn fast(text: &str) -> (String, String) {
    fast_within(text, None)
}

fn batch_norm() -> String {
    program(
        &["x: ?x4x4x1xf32"],
        &format!(
            "w = [[[[3.0]]], [[[-5.0]]]] -> 2x1x1x1xf32
             b = 1.0 -> 1xf32
             mean = [[[[2.0, 4.0]]]] -> 1x1x1x2xf32
             gain = [[[[2.0, 0.5]]]] -> 1x1x1x2xf32
             c = conv2d x w b {{{WINDOW}, pad = array<i64: 1, 0, 0, 0>}} -> ?x5x4x2xf32
             d = sub c mean -> ?x5x4x2xf32
             m = mul d gain -> ?x5x4x2xf32
             y = add m gain -> ?x5x4x2xf32
             return y"
        ),
    )
}

#[test]
fn a_batch_norm_goes_into_its_convolution() {
    let (work, text) = fast(&batch_norm());
    assert_eq!(work, "conv2d");
    assert!(text.contains("[[[[6.000000e+00]]], [[[-2.500000e+00]]]]"), "{text}");
    assert!(text.contains("[0.000000e+00, -1.000000e+00]"), "{text}");
}

#[test]
fn the_summary_names_the_flag_only_if_it_would_do_more() {
    let names_flag =
        |arguments: &[&str], text: &str| foldir(arguments, text).err.contains("--fast-math");
    assert!(names_flag(&["fold", "-"], &batch_norm()));
    assert!(!names_flag(&["fold", "-", "--fast-math"], &batch_norm()));
    assert!(!names_flag(&["fold", "-"], &chain("f32", "1.0e30", "1.0e30")));
    assert!(!opt(&["--fast-math"], &batch_norm()).ok().contains("tosa.mul"));
}

fn chain(element: &str, first: &str, second: &str) -> String {
    let ty = format!("2x{element}");
    let lines = format!(
        "a = {first} -> {ty}\nb = {second} -> {ty}\nm = mul x a -> {ty}\ny = mul m b -> {ty}\nreturn y"
    );
    program(&[&format!("x: {ty}")], &lines)
}

#[test]
fn a_constant_that_would_overflow_vanish_or_lose_its_digits_is_not_made() {
    assert_eq!(fast(&chain("f32", "3.0", "[5.0, 0.0]")).0, "mul");
    assert_eq!(fast(&chain("f16", "200.0", "200.0")).0, "mul");
    for (element, first, second) in [
        ("f32", "[1.0, 1.0e30]", "1.0e30"),
        ("f32", "[1.0, 1.0e-30]", "1.0e-30"),
        ("f32", "1.1e-22", "1.1e-22"),
        ("f16", "300.0", "300.0"),
        ("f16", "[1.0, 1.0e-4]", "1.0e-4"),
        ("f64", "1.0e-200", "1.0e-200"),
        ("f32", "0x7F800000", "2.0"),
    ] {
        assert_eq!(
            fast(&chain(element, first, second)).0,
            "mul mul",
            "{first} {second} in {element}"
        );
    }
}

#[test]
fn a_product_with_zero_stays_for_it_may_be_a_nan() {
    assert_eq!(fast(&chain("f32", "3.0", "0.0")).0, "mul");
}

#[test]
fn weights_are_rounded_once() {
    // Rounding after each factor would give 100: in bf16, 3 * 0.333984375 rounds to 1.
    let text = program(
        &["x: 2xbf16"],
        "a = 3.0 -> 2xbf16
         b = 0.333984375 -> 2xbf16
         c = 0.333984375 -> 2xbf16
         d = 3.0 -> 2xbf16
         e = 1.0e2 -> 2xbf16
         p = mul x a -> 2xbf16
         q = mul p b -> 2xbf16
         r = mul q c -> 2xbf16
         s = mul r d -> 2xbf16
         y = mul s e -> 2xbf16
         return y",
    );
    assert!(fast(&text).1.contains("dense<1.005000e+02>"), "{}", fast(&text).1);
}

#[test]
fn integers_are_left_alone() {
    let text = program(
        &["x: 1x1x2xi8"],
        "w = [[[1], [2]]] -> 1x2x1xi8
         k = 3 -> 1x1x1xi32
         p = matmul x w -> 1x1x1xi32
         y = mul p k -> 1x1x1xi32
         return y",
    );
    assert_eq!(fast(&text).0, "matmul mul");
}

#[test]
fn an_offset_enters_a_convolution_only_without_padding() {
    let before = |pad: usize| {
        let lines = format!(
            "w = [[[[3.0]], [[5.0]]]] -> 1x2x1x1xf32
             b = 1.0 -> 1xf32
             k = 2.0 -> 1x1x1x1xf32
             m = mul x k -> 1x4x4x1xf32
             a = add m k -> 1x4x4x1xf32
             y = conv2d a w b {{{WINDOW}, pad = array<i64: {pad}, 0, 0, 0>}} -> 1x?x4x1xf32
             return y"
        );
        fast(&program(&["x: 1x4x4x1xf32"], &lines))
    };
    assert_eq!(before(0).0, "conv2d");
    assert!(before(0).1.contains("dense<1.700000e+01>"), "{}", before(0).1);
    assert_eq!(before(1).0, "add conv2d");
}

#[test]
fn a_scale_of_each_head_goes_through_a_reshape_and_a_transpose() {
    let (work, text) = fast(&program(
        &["x: 1x3x1xf32"],
        "w = [[[1.0, 2.0, 3.0, 4.0]]] -> 1x1x4xf32
         k = [[[10.0]], [[100.0]]] -> 2x1x1xf32
         s = shape 3, 2, 2
         p = matmul x w -> 1x3x4xf32
         r = reshape p s -> 3x2x2xf32
         t = transpose r {perms = array<i32: 1, 0, 2>} -> 2x3x2xf32
         y = mul t k -> 2x3x2xf32
         return y",
    ));
    assert_eq!(work, "matmul reshape transpose");
    assert!(text.contains("1.000000e+01, 2.000000e+01, 3.000000e+02, 4.000000e+02"), "{text}");
}

#[test]
fn a_scale_goes_into_the_columns_that_only_its_slice_reads() {
    let cut = |other_start: usize| {
        let lines = format!(
            "w = [[[1.0, 2.0, 3.0, 4.0]]] -> 1x1x4xf32
             k = 10.0 -> 1x1x1xf32
             first = shape 0, 0, {other_start}
             second = shape 0, 0, 2
             size = shape 1, 3, 2
             p = matmul x w -> 1x3x4xf32
             other = slice p first size -> 1x3x2xf32
             own = slice p second size -> 1x3x2xf32
             y = mul own k -> 1x3x2xf32
             return y other"
        );
        fast(&program(&["x: 1x3x1xf32"], &lines))
    };
    let (work, text) = cut(0);
    assert_eq!(work, "matmul slice slice");
    assert!(text.contains("1.000000e+00, 2.000000e+00, 3.000000e+01, 4.000000e+01"), "{text}");
    assert_eq!(cut(1).0, "matmul slice slice mul");
}

#[test]
fn shared_weights_are_copied_only_within_the_budget() {
    let weights = format!("{:?}", [Vec::from_iter((0..64).map(|row| [f64::from(row)]))]);
    let text = program(
        &["x: 1x1x64xf32", "z: 1x1x64xf32"],
        &format!(
            "w = {weights} -> 1x64x1xf32
             k = 3.0 -> 1x1x1xf32
             p = matmul x w -> 1x1x1xf32
             q = matmul z w -> 1x1x1xf32
             y = mul p k -> 1x1x1xf32
             return y q"
        ),
    );
    assert_eq!(fast_within(&text, Some(Budget::Bytes(100))).0, "matmul matmul mul");
    assert_eq!(fast_within(&text, Some(Budget::Bytes(256))).0, "matmul matmul");
}

#[test]
fn in_f16_a_scale_stays_before_the_sum_that_it_keeps_in_range() {
    let mean = |element: &str| {
        let lines = format!(
            "k = 0.01 -> 1x1x{element}
             g = 3.0 -> 1x1x{element}
             m = mul x k -> 1x100x{element}
             s = reduce_sum m {{axis = 1 : i32}} -> 1x1x{element}
             y = mul s g -> 1x1x{element}
             return y"
        );
        fast(&program(&[&format!("x: 1x100x{element}")], &lines)).0
    };
    assert_eq!(mean("f16"), "mul reduce_sum mul");
    assert_eq!(mean("f32"), "mul reduce_sum");
}

#[test]
fn a_norm_in_f32_goes_into_weights_of_f16_only_if_it_ends_in_f16() {
    let norm = |result: &str| {
        let lines = format!(
            "w = [[[3.0, 5.0]]] -> 1x1x2xf16
             k = [[[0.1, 7.0]]] -> 1x1x2xf32
             p = matmul x w -> 1x4x2xf16
             wide = cast p -> 1x4x2xf32
             m = mul wide k -> 1x4x2xf32
             y = cast m -> 1x4x2x{result}
             return y"
        );
        fast(&program(&["x: 1x4x1xf16"], &lines)).0
    };
    assert_eq!(norm("f16"), "matmul");
    assert_eq!(norm("f32"), "matmul cast mul");
}

#[test]
fn what_was_only_widened_is_computed_in_f32() {
    let means = |factor: &str, results: &str| {
        let lines = format!(
            "k = {factor} -> 1x1xf64
             n = 0.25 -> 1x1xf32
             wide = cast x -> 2x4xf64
             s = reduce_sum wide {{axis = 1 : i32}} -> 2x1xf64
             m = mul s k -> 2x1xf64
             first = cast m -> 2x1xf32
             t = reduce_sum x {{axis = 1 : i32}} -> 2x1xf32
             second = mul t n -> 2x1xf32
             return {results}"
        );
        fast(&program(&["x: 2x4xf32"], &lines)).0
    };
    assert_eq!(means("0.25", "first second"), "reduce_sum mul");
    assert_eq!(means("0.25", "first s"), "cast reduce_sum mul cast");
    assert_eq!(means("1.0e-60", "first"), "cast reduce_sum mul cast");
}
