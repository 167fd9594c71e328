//! The `math` dialect.

use foldir_testing::{assert_round_trips, canonicalized, function, refusal, results};

/// What `op` gives for constants of type `ty`.
#[track_caller]
fn apply(op: &str, operands: &[&str], ty: &str) -> String {
    let constants =
        operands.iter().enumerate().map(|(at, x)| format!("%x{at} = arith.constant {x} : {ty}\n"));
    let names: Vec<_> = (0..operands.len()).map(|at| format!("%x{at}")).collect();
    let result = if op.starts_with("is") { "i1" } else { ty };
    let constants: String = constants.collect();
    results(&format!(
        "{constants} %r = math.{op} {} : {ty}  return %r : {result}",
        names.join(", ")
    ))
}

#[test]
fn syntax() {
    assert_round_trips(
        "%arg0: f32, %arg1: vector<2xi8>, %arg2: i64",
        "%0 = math.exp %arg0 fastmath<afn> : f32
         %1 = math.ctpop %arg1 : vector<2xi8>
         %2 = math.fpowi %arg0, %arg2 : f32, i64
         %3 = math.clampf %arg0 to [%0, %2] : f32
         %4 = math.isnan %arg0 fastmath<ninf> {note} : f32
         %5 = math.fma %arg0, %0, %2 downward : f32
         %sin, %cos = math.sincos %arg0 : f32",
    );
    assert_round_trips(
        "%arg0: f32",
        "%0 = math.isinf %arg0 {fastmath = #arith.fastmath<nnan>} : f32",
    );
    let mixed = "%r = math.fpowi %x, %n : vector<2xf32>, vector<3xi8>  return";
    assert!(
        refusal(&function("%x: vector<2xf32>, %n: vector<3xi8>", mixed))
            .contains("one kind and shape")
    );
}

#[test]
fn ties_round_as_each_op_says() {
    for (op, expected) in
        [("round", "-3.0"), ("roundeven", "-2.0"), ("trunc", "-2.0"), ("floor", "-3.0")]
    {
        assert_eq!(apply(op, &["-2.5"], "f16"), expected, "{op}");
    }
    assert_eq!(apply("round", &["0.49999997"], "f32"), "0.0");
    assert_eq!(apply("ceil", &["-0.5"], "f128"), "-0.0");
}

#[test]
fn a_fused_product_is_rounded_once() {
    // (1 + 2⁻¹²)² - (1 + 2⁻¹¹) is 2⁻²⁴, which a rounded product loses.
    let operands = ["1.000244140625", "1.000244140625", "-1.00048828125"];
    assert_eq!(apply("fma", &operands, "f32"), "5.960464477539063e-8");
}

#[test]
fn signs_and_classes() {
    assert_eq!(apply("copysign", &["2.0", "-0.0"], "f32"), "-2.0");
    assert_eq!(apply("sqrt", &["-0.0"], "f32"), "-0.0");
    assert_eq!(apply("sqrt", &["-1.0"], "f32"), "NaN");
    assert_eq!(apply("isnormal", &["1.0e-6"], "f16"), "0");
    assert_eq!(apply("isnormal", &["1.0e-6"], "f32"), "1");
}

#[test]
fn integer_functions_at_their_edges() {
    for (op, operands, expected) in [
        ("absi", &["-128"][..], "-128"),
        ("ctlz", &["0"], "8"),
        ("cttz", &["0"], "8"),
        ("ctpop", &["-1"], "8"),
        ("ipowi", &["3", "5"], "-13"),
        ("ipowi", &["0", "0"], "1"),
        ("ipowi", &["-1", "-3"], "-1"),
        ("ipowi", &["2", "-1"], "0"),
        ("ipowi", &["0", "-1"], "undefined"),
    ] {
        assert_eq!(apply(op, operands, "i8"), expected, "{op} {operands:?}");
    }
}

#[test]
fn an_odd_power_keeps_the_sign_however_large() {
    let body = "%x = arith.constant -1.0 : f32  %n = arith.constant 9223372036854775807 : i64
                %r = math.fpowi %x, %n : f32, i64  return %r : f32";
    assert_eq!(results(body), "-1.0");
}

#[test]
fn a_clamp_keeps_what_lies_between_its_bounds() {
    let body = "%x = arith.constant dense<[0.0, 1.5, 9.0]> : tensor<3xf32>
                %low = arith.constant dense<1.0> : tensor<3xf32>
                %high = arith.constant dense<2.0> : tensor<3xf32>
                %r = math.clampf %x to [%low, %high] : tensor<3xf32>  return %r : tensor<3xf32>";
    assert_eq!(results(body), "1.0 1.5 2.0");
}

#[test]
fn a_function_of_a_constant_folds() {
    let body = "%x = arith.constant 256.0 : f32  %r = math.rsqrt %x : f32  return %r : f32";
    assert_eq!(
        canonicalized("", body),
        "%cst = arith.constant 6.250000e-02 : f32\nreturn %cst : f32"
    );
}
