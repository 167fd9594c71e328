//! What the rules make of integer arithmetic, comparisons and selects.

use insta::assert_snapshot;

use crate::support::{assert_kept, canonicalized};

#[test]
fn neutral_operands_go() {
    let body = "
        %zero = arith.constant dense<0> : vector<2xi8>
        %one = arith.constant dense<1> : vector<2xi8>
        %ones = arith.constant dense<-1> : vector<2xi8>
        %min = arith.constant dense<-128> : vector<2xi8>
        %max = arith.constant dense<127> : vector<2xi8>
        %0 = arith.addi %zero, %x : vector<2xi8>
        %1 = arith.muli %0, %one : vector<2xi8>
        %2 = arith.andi %1, %ones : vector<2xi8>
        %3 = arith.maxsi %2, %min : vector<2xi8>
        %4 = arith.minsi %3, %max : vector<2xi8>
        %5 = arith.floordivsi %4, %one : vector<2xi8>
        %6 = arith.shrsi %5, %zero : vector<2xi8>
        %7 = arith.ori %6, %6 : vector<2xi8>
        return %7 : vector<2xi8>";
    assert_snapshot!(canonicalized("%x: vector<2xi8>", body), @"return %arg0 : vector<2xi8>");
}

#[test]
fn absorbing_operands_win() {
    let body = "
        %one = arith.constant 1 : i8
        %ones = arith.constant -1 : i8
        %min = arith.constant -128 : i8
        %max = arith.constant 127 : i8
        %0 = arith.remsi %x, %one : i8
        %1 = arith.muli %x, %0 : i8
        %2 = arith.ori %x, %ones : i8
        %3 = arith.maxui %x, %2 : i8
        %4 = arith.minsi %x, %min : i8
        %5 = arith.maxsi %x, %max : i8
        return %1, %3, %4, %5 : i8, i8, i8, i8";
    assert_snapshot!(canonicalized("%x: i8", body), @r"
    %c-128_i8 = arith.constant -128 : i8
    %c127_i8 = arith.constant 127 : i8
    %c0_i8 = arith.constant 0 : i8
    %c-1_i8 = arith.constant -1 : i8
    return %c0_i8, %c-1_i8, %c-128_i8, %c127_i8 : i8, i8, i8, i8
    ");
}

#[test]
fn inverses_cancel() {
    let body = "
        %0 = arith.subi %x, %y : i8
        %1 = arith.addi %y, %0 : i8
        %2 = arith.addi %1, %y : i8
        %3 = arith.subi %2, %y : i8
        %4 = arith.xori %y, %3 : i8
        %5 = arith.xori %4, %y : i8
        %6 = arith.muli %5, %y overflow<nsw> : i8
        %7 = arith.divsi %6, %y : i8
        %8 = arith.subi %0, %7 : i8
        return %7, %8 : i8, i8";
    assert_snapshot!(canonicalized("%x: i8, %y: i8", body), @r"
    %c0_i8 = arith.constant 0 : i8
    %0 = arith.subi %c0_i8, %arg1 : i8
    return %arg0, %0 : i8, i8
    ");
}

#[test]
fn constants_merge_with_the_flags_that_hold() {
    let body = "
        %a = arith.constant 100 : i8
        %b = arith.constant 90 : i8
        %0 = arith.addi %x, %a overflow<nsw, nuw> : i8
        %1 = arith.addi %0, %b overflow<nsw, nuw> : i8
        %2 = arith.subi %x, %a overflow<nsw, nuw> : i8
        %3 = arith.addi %2, %b overflow<nsw, nuw> : i8
        %4 = arith.muli %x, %a overflow<nsw> : i8
        %5 = arith.muli %4, %b overflow<nsw> : i8
        return %1, %3, %5 : i8, i8, i8";
    assert_snapshot!(canonicalized("%x: i8", body), @r"
    %c40_i8 = arith.constant 40 : i8
    %c-10_i8 = arith.constant -10 : i8
    %c-66_i8 = arith.constant -66 : i8
    %0 = arith.addi %arg0, %c-66_i8 overflow<nuw> : i8
    %1 = arith.addi %arg0, %c-10_i8 overflow<nsw> : i8
    %2 = arith.muli %arg0, %c40_i8 : i8
    return %0, %1, %2 : i8, i8, i8
    ");
}

#[test]
fn complements() {
    let body = "
        %ones = arith.constant -1 : i8
        %not = arith.xori %x, %ones : i8
        %0 = arith.andi %not, %x : i8
        %1 = arith.ori %x, %not : i8
        %2 = arith.muli %y, %ones : i8
        %3 = arith.addi %2, %x : i8
        %4 = arith.andi %x, %y : i8
        %5 = arith.andi %y, %4 : i8
        return %0, %1, %3, %5 : i8, i8, i8, i8";
    assert_snapshot!(canonicalized("%x: i8, %y: i8", body), @r"
    %c-1_i8 = arith.constant -1 : i8
    %c0_i8 = arith.constant 0 : i8
    %0 = arith.subi %arg0, %arg1 : i8
    %1 = arith.andi %arg0, %arg1 : i8
    return %c0_i8, %c-1_i8, %0, %1 : i8, i8, i8, i8
    ");
}

#[test]
fn extensions_move_outward() {
    let body = "
        %a = arith.extsi %x : i8 to i32
        %b = arith.extsi %y : i8 to i32
        %0 = arith.ori %a, %b : i32
        %1 = arith.cmpi ne, %a, %b : i32
        return %0, %1 : i32, i1";
    assert_snapshot!(canonicalized("%x: i8, %y: i8", body), @r"
    %0 = arith.ori %arg0, %arg1 : i8
    %1 = arith.extsi %0 : i8 to i32
    %2 = arith.cmpi ne, %arg0, %arg1 : i8
    return %1, %2 : i32, i1
    ");
}

#[test]
fn extended_ops_shrink() {
    let body = "
        %zero = arith.constant 0 : i8
        %one = arith.constant 1 : i8
        %0:2 = arith.addui_extended %x, %zero : i8, i1
        %1:2 = arith.mului_extended %0#0, %one : i8
        %2:2 = arith.mulsi_extended %1#0, %one : i8
        %3:2 = arith.mulsi_extended %2#0, %y : i8
        %4:2 = arith.mulsi_extended %y, %1#1 : i8
        return %0#1, %2#1, %3#0, %4#1 : i1, i8, i8, i8";
    assert_snapshot!(canonicalized("%x: i8, %y: i8", body), @r"
    %false = arith.constant false
    %c0_i8 = arith.constant 0 : i8
    %0 = arith.cmpi slt, %arg0, %c0_i8 : i8
    %1 = arith.extsi %0 : i1 to i8
    %2 = arith.muli %arg0, %arg1 : i8
    return %false, %1, %2, %c0_i8 : i1, i8, i8, i8
    ");
}

#[test]
fn comparisons() {
    let body = "
        %c = arith.constant 0 : i8
        %true = arith.constant true
        %0 = arith.cmpi slt, %c, %x {note} : i8
        %1 = arith.xori %0, %true : i1
        %2 = arith.cmpi uge, %x, %x : i8
        %3 = arith.extui %b : i1 to i8
        %4 = arith.cmpi ne, %3, %c : i8
        %5 = arith.cmpi eq, %4, %true : i1
        return %0, %1, %2, %5 : i1, i1, i1, i1";
    assert_snapshot!(canonicalized("%x: i8, %b: i1", body), @r"
    %true = arith.constant true
    %c0_i8 = arith.constant 0 : i8
    %0 = arith.cmpi sgt, %arg0, %c0_i8 {note} : i8
    %1 = arith.cmpi sle, %arg0, %c0_i8 : i8
    return %0, %1, %true, %arg1 : i1, i1, i1, i1
    ");
}

#[test]
fn selects() {
    let body = "
        %true = arith.constant true
        %zero = arith.constant 0 : i8
        %one = arith.constant 1 : i8
        %poison = ub.poison : i8
        %0 = arith.select %true, %x, %y : i8
        %1 = arith.select %c, %poison, %0 : i8
        %same = arith.cmpi eq, %y, %1 : i8
        %2 = arith.select %same, %y, %1 : i8
        %3 = arith.select %c, %2, %one : i8
        %4 = arith.select %c, %3, %y : i8
        %not = arith.xori %c, %true : i1
        %5 = arith.select %not, %x, %y : i8
        %6 = arith.select %c, %zero, %one : i8
        return %4, %5, %6 : i8, i8, i8";
    assert_snapshot!(canonicalized("%c: i1, %x: i8, %y: i8", body), @r"
    %true = arith.constant true
    %0 = arith.select %arg0, %arg1, %arg2 : i8
    %1 = arith.select %arg0, %arg2, %arg1 : i8
    %2 = arith.xori %arg0, %true : i1
    %3 = arith.extui %2 : i1 to i8
    return %0, %1, %3 : i8, i8, i8
    ");
}

#[test]
fn poison_spreads() {
    let body = "
        %poison = ub.poison : i8
        %0 = arith.subi %x, %poison : i8
        %1 = arith.sitofp %0 : i8 to f32
        %2 = vector.broadcast %1 : f32 to vector<2xf32>
        return %2 : vector<2xf32>";
    assert_snapshot!(canonicalized("%x: i8", body), @r"
    %0 = ub.poison : vector<2xf32>
    return %0 : vector<2xf32>
    ");
}

#[test]
fn broadcasts() {
    let body = "
        %c = arith.constant 3 : i8
        %0 = vector.broadcast %c : i8 to vector<[4]xi8>
        %1 = vector.broadcast %x : i8 to vector<2xi8>
        %2 = vector.broadcast %1 : vector<2xi8> to vector<3x2xi8>
        %3 = vector.broadcast %2 : vector<3x2xi8> to vector<3x2xi8>
        return %0, %3 : vector<[4]xi8>, vector<3x2xi8>";
    assert_snapshot!(canonicalized("%x: i8", body), @r"
    %cst = arith.constant dense<3> : vector<[4]xi8>
    %0 = vector.broadcast %arg0 : i8 to vector<3x2xi8>
    return %cst, %0 : vector<[4]xi8>, vector<3x2xi8>
    ");
}

#[test]
fn what_is_undefined_or_has_no_constant_stays() {
    assert_kept(
        "",
        "%a = arith.constant 1 : i8
         %z = arith.constant 0 : i8
         %r = arith.divui %a, %z : i8
         return %r : i8",
    );
    assert_kept(
        "",
        "%a = arith.constant 8 : i8
         %r = arith.shli %a, %a : i8
         return %r : i8",
    );
    assert_kept(
        "%x: tensor<?xi8>",
        "%r = arith.xori %x, %x : tensor<?xi8>
         return %r : tensor<?xi8>",
    );
    assert_kept(
        "%x: i1",
        "%t = arith.constant true
         %low, %high = arith.mulsi_extended %x, %t : i1
         return %high : i1",
    );
}
