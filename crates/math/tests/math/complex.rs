//! The `complex` dialect.

use foldir_testing::{
    assert_round_trips, canonicalized, fold, function, listing, refusal, results,
};

const TYPE: &str = "complex<f32>";

fn constant(name: &str, [real, imaginary]: [f32; 2]) -> String {
    format!("{name} = complex.constant [{real:?} : f32, {imaginary:?} : f32] : {TYPE}\n")
}

#[test]
fn syntax() {
    assert_round_trips(
        "%arg0: complex<f32>, %arg1: i8",
        "%cst = complex.constant [1.000000e+00, -2.000000e+00] : complex<f64>
         %0 = complex.abs %arg0 fastmath<nnan> : complex<f32>
         %1 = complex.powi %arg0, %arg1 : complex<f32>, i8
         %2 = complex.bitcast %arg0 {n = #complex.number<:f32 1.000000e+00, 0.000000e+00> : complex<f32>} : complex<f32> to i64
         %3 = complex.neq %arg0, %1 : complex<f32>",
    );
    for (op, why) in [
        ("complex.constant [1.0, 2.0] : complex<f32>", "two numbers of type f32"),
        ("complex.bitcast %z : complex<f32> to i32", "of its width"),
    ] {
        assert!(
            refusal(&function("%z: complex<f32>", &format!("%r = {op}  return"))).contains(why),
            "{op}"
        );
    }
}

#[test]
fn arithmetic() {
    for (op, z, expected) in [
        ("mul %z, %w", [1.0, 2.0], "[-5.0, 10.0]"),
        ("div %z, %w", [-5.0, 10.0], "[1.0, 2.0]"),
        ("sqrt %z", [-4.0, 0.0], "[0.0, 2.0]"),
        ("sqrt %z", [-4.0, -0.0], "[0.0, -2.0]"),
        ("sign %z", [0.0, 0.0], "[0.0, 0.0]"),
        ("tanh %z", [1000.0, 0.0], "[1.0, 0.0]"),
        ("pow %z, %z", [0.0, 0.0], "[1.0, 0.0]"),
    ] {
        let constants = constant("%z", z) + &constant("%w", [3.0, 4.0]);
        assert_eq!(
            results(&format!("{constants} %r = complex.{op} : {TYPE}  return %r : {TYPE}")),
            expected,
            "{op}"
        );
    }
}

#[test]
fn a_result_on_which_libraries_disagree_is_not_folded() {
    let body =
        |z| format!("{} %r = complex.log %z : {TYPE}  return %r : {TYPE}", constant("%z", z));
    assert!(listing(&fold(&function("", &body([0.0, 0.0])))).contains("complex.log"));
    assert!(!listing(&fold(&function("", &body([1.0, 0.0])))).contains("complex.log"));
}

#[test]
fn only_the_zero_that_changes_no_sign_is_dropped() {
    for (op, zero, is_dropped) in
        [("add", -0.0, true), ("add", 0.0, false), ("sub", 0.0, true), ("sub", -0.0, false)]
    {
        let body = format!(
            "{} %r = complex.{op} %x, %z : {TYPE}  return %r : {TYPE}",
            constant("%z", [zero; 2])
        );
        assert_eq!(
            !canonicalized("%x: complex<f32>", &body).contains(op),
            is_dropped,
            "{op} {zero:?}"
        );
    }
}

#[test]
fn bitcasts_merge_with_those_of_arith() {
    let body = "%a = arith.bitcast %x : f64 to i64
                %b = complex.bitcast %a : i64 to complex<f32>
                %c = complex.bitcast %z : complex<f32> to i64
                %d = arith.bitcast %c : i64 to f64
                return %b, %d : complex<f32>, f64";
    assert_eq!(
        canonicalized("%x: f64, %z: complex<f32>", body),
        "%0 = complex.bitcast %arg0 : f64 to complex<f32>\n\
         %1 = complex.bitcast %arg1 : complex<f32> to f64\n\
         return %0, %1 : complex<f32>, f64"
    );
}

#[test]
fn an_element_of_a_complex_tensor_folds() {
    let body = "%all = arith.constant dense<[(1, 2), (3, -4)]> : tensor<2xcomplex<i32>>
                %at = arith.constant 1 : index
                %r = tensor.extract %all[%at] : tensor<2xcomplex<i32>>  return %r : complex<i32>";
    assert!(canonicalized("", body).starts_with("%cst = complex.constant [3 : i32, -4 : i32]"));
}
