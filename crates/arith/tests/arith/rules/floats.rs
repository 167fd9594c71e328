//! What the rules make of float arithmetic and comparisons.

use insta::assert_snapshot;

use crate::support::{assert_kept, canonicalized};

#[test]
fn neutral_operands_go() {
    let body = "
        %zero = arith.constant 0.0 : f16
        %minus_zero = arith.constant -0.0 : f16
        %one = arith.constant 1.0 : f16
        %inf = arith.constant 0x7C00 : f16
        %nan = arith.constant 0x7E00 : f16
        %0 = arith.addf %minus_zero, %x : f16
        %1 = arith.subf %0, %zero : f16
        %2 = arith.divf %1, %one : f16
        %3 = arith.minimumf %2, %inf : f16
        %4 = arith.maxnumf %3, %nan : f16
        %5 = arith.mulf %x, %zero fastmath<nnan,nsz> : f16
        return %4, %5 : f16, f16";
    assert_snapshot!(canonicalized("%x: f16", body), @r"
    %cst = arith.constant 0.000000e+00 : f16
    return %arg0, %cst : f16, f16
    ");
}

#[test]
fn negations_cancel() {
    let body = "
        %a = arith.negf %x : f32
        %b = arith.negf %y : f32
        %0 = arith.negf %a : f32
        %1 = arith.divf %a, %b fastmath<arcp> : f32
        return %0, %1 : f32, f32";
    assert_snapshot!(canonicalized("%x: f32, %y: f32", body), @r"
    %0 = arith.divf %arg0, %arg1 fastmath<arcp> : f32
    return %arg0, %0 : f32, f32
    ");
}

#[test]
fn comparisons_become_integer_or_constant() {
    let body = "
        %f = arith.sitofp %x : i8 to f32
        %bound = arith.constant -4.5 : f32
        %far = arith.constant 128.0 : f32
        %nan = arith.constant 0x7FC00000 : f32
        %0 = arith.cmpf ole, %f, %bound : f32
        %1 = arith.cmpf oeq, %f, %bound : f32
        %2 = arith.cmpf ult, %f, %far : f32
        %3 = arith.cmpf ugt, %nan, %y : f32
        return %0, %1, %2, %3 : i1, i1, i1, i1";
    assert_snapshot!(canonicalized("%x: i8, %y: f32", body), @r"
    %true = arith.constant true
    %false = arith.constant false
    %c-4_i8 = arith.constant -4 : i8
    %0 = arith.cmpi slt, %arg0, %c-4_i8 : i8
    return %0, %false, %true, %true : i1, i1, i1, i1
    ");
}

#[test]
fn what_is_not_an_identity_stays() {
    assert_kept(
        "%x: f32",
        "%c = arith.constant 0.0 : f32
         %r = arith.addf %x, %c : f32
         return %r : f32",
    );
    assert_kept(
        "%x: f32",
        "%c = arith.constant 0.0 : f32
         %r = arith.mulf %x, %c fastmath<nnan> : f32
         return %r : f32",
    );
    assert_kept(
        "%x: f16",
        "%c = arith.constant 0x7C00 : f16
         %r = arith.minnumf %x, %c : f16
         return %r : f16",
    );
    assert_kept(
        "%x: i32",
        "%c = arith.constant 16777216.0 : f32
         %f = arith.sitofp %x : i32 to f32
         %r = arith.cmpf oeq, %f, %c : f32
         return %r : i1",
    );
}

#[test]
fn rules_heed_the_rounding_mode() {
    let body = "
        %zero = arith.constant 0.0 : f16
        %minus_zero = arith.constant -0.0 : f16
        %0 = arith.addf %x, %zero downward : f16
        %1 = arith.addf %0, %minus_zero downward : f16
        %2 = arith.negf %1 : f16
        %3 = arith.mulf %2, %2 upward : f16
        return %3 : f16";
    assert_snapshot!(canonicalized("%x: f16", body), @"
    %cst = arith.constant -0.000000e+00 : f16
    %0 = arith.addf %arg0, %cst downward : f16
    %1 = arith.mulf %0, %0 upward : f16
    return %1 : f16
    ");
}
