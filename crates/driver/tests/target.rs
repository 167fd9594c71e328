//! `--target tosa`

use foldir::{FoldOptions, Target};
use insta::assert_snapshot;

use crate::programs::{program, try_fold, work};
use crate::sandbox::{FOLDIR, Sandbox, foldir};

fn conformed(arguments: &[&str], lines: &str) -> Result<(String, String), String> {
    let options = FoldOptions { target: Some(Target::Tosa), ..FoldOptions::default() };
    let (module, _) = try_fold(&program(arguments, lines), options)?;
    Ok((work(&module), module.to_string()))
}

#[test]
fn the_summary_says_what_was_lost_and_how_the_signature_changed() {
    let text = program(
        &["x: ?xf64", "i: 2xi64"],
        "k = 0.1 -> 1xf64
         three = 3.0 -> 1xf64
         m = mul x k -> ?xf64
         p = pow m three -> ?xf64
         j = add i i -> 2xi64
         return p j",
    );
    let outcome = foldir(&["fold", "-", "--target=tosa", "--shape=2", "--shape=2"], &text);
    assert!(
        ["64", "arith", "pow", "?"].iter().all(|word| !outcome.out.contains(word)),
        "{outcome}"
    );
    assert_snapshot!(outcome.err.split_once("@main").unwrap().1, @"
     was (tensor<?xf64>, tensor<2xi64>) -> (tensor<?xf64>, tensor<2xi64>)
      and is now (tensor<2xf32>, tensor<2xi32>) -> (tensor<2xf32>, tensor<2xi32>)
    2 ops narrowed from f64 to f32
    1 constant rounded from f64 to f32
    1 op narrowed from i64 to i32, which all values must fit
    1 power written as products, which may round differently
    ");
}

#[test]
fn an_error_names_the_constant_or_the_op_and_writes_nothing() {
    let with = |element: &str, constant: &str, op: &str| {
        let lines = format!("k = {constant} -> 2x{element}\ny = {op} -> 2x{element}\nreturn y");
        conformed(&[&format!("x: 2x{element}")], &lines).unwrap_err()
    };
    let errors = [
        with("i64", "[1, 5000000000]", "add x k"),
        with("i64", "-9223372036854775808", "add x k"),
        with("f64", "1.0e300", "maximum x k"),
        with("f64", "1.0e-300", "add x k"),
        with("i64", "1", "logical_right_shift x k"),
        with("i64", "40", "logical_left_shift x k"),
        with("f8E5M2", "1.0", "add x k"),
        conformed(&["x: ?xf32"], "y = exp x -> ?xf32\nreturn y").unwrap_err(),
    ];
    assert_snapshot!(errors.join("\n"), @"
    'tosa.const' holds 5000000000 : i64, which does not fit in i32
    'tosa.const' holds -9223372036854775808 : i64, which does not fit in i32
    'tosa.const' holds 1.000000e+300 : f64, which does not fit in f32
    'tosa.const' holds 1.000000e-300 : f64, which does not fit in f32
    'tosa.logical_right_shift' depends on the width of i64, so it cannot work on i32
    'tosa.logical_left_shift' may shift by 32 or more, so it cannot work on i32
    'tosa.add' is not in TOSA 1.0 for the elements f8E5M2, f8E5M2, f8E5M2
    'func.func' has the type tensor<?xf32>, but TOSA 1.0 needs static shapes: pin them with --shape
    ");
    let sandbox = Sandbox::new().with("out.mlir", "as it was");
    let text = "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
        %y = arith.divf %x, %x : tensor<2xf32>
        return %y : tensor<2xf32>
    }";
    let error =
        sandbox.run(FOLDIR, &["fold", "-", "--target", "tosa", "-o", "out.mlir"], text).error();
    assert!(error.ends_with("'arith.divf' is not an op of TOSA 1.0"), "{error}");
    assert_eq!(sandbox.read("out.mlir"), "as it was");
}

#[test]
fn the_least_number_stays_the_least_in_a_mask() {
    for (element, least, narrow) in [
        ("f64", "0xFFEFFFFFFFFFFFFF", "dense<-3.40282347E+38>"),
        ("i64", "-9223372036854775808", "dense<-2147483648>"),
    ] {
        let lines =
            format!("k = {least} -> 1x{element}\ny = select c x k -> 2x{element}\nreturn y");
        let (_, text) = conformed(&["c: 2xi1", &format!("x: 2x{element}")], &lines).unwrap();
        assert!(text.contains(narrow), "{text}");
    }
}

#[test]
fn ops_are_rewritten_for_the_elements_that_the_specification_has() {
    for (input, op, expected) in [
        (
            "i64",
            "clamp x {min_val = 0 : i64, max_val = 9223372036854775807 : i64} -> 2xi64",
            "maximum",
        ),
        ("i1", "cast x -> 2xf32", "cast cast"),
        ("f32", "cast x -> 2xi1", "equal logical_not"),
        ("f16", "cast x -> 2xbf16", "cast cast"),
        ("i8", "greater x z -> 2xi1", "cast cast greater"),
        ("i1", "bitwise_xor x z -> 2xi1", "logical_xor"),
    ] {
        let arguments = [format!("x: 2x{input}"), format!("z: 2x{input}")];
        let outcome = conformed(&[&arguments[0], &arguments[1]], &format!("y = {op}\nreturn y"));
        assert_eq!(outcome.map(|(work, _)| work).as_deref(), Ok(expected), "{op}");
    }
    for (exponent, expected) in
        [("2.0", "mul"), ("5.0", "mul mul mul"), ("-2.0", "mul reciprocal"), ("2.5", "pow")]
    {
        let lines = format!("k = {exponent} -> 1xf32\ny = pow x k -> 2xf32\nreturn y");
        assert_eq!(conformed(&["x: 2xf32"], &lines).unwrap().0, expected);
    }
}
