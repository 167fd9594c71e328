//! `foldir run`

use insta::assert_snapshot;

use crate::npy;
use crate::sandbox::{FOLDIR, SUM, Sandbox, foldir};

const MATH: &str = "func.func @main(%x: tensor<?xi8>, %y: i8) -> (tensor<?xi8>, i8) {
  %hundred = arith.constant 100 : i8
  %doubled = arith.addi %x, %x overflow<nsw> : tensor<?xi8>
  %quotient = arith.divsi %hundred, %y : i8
  return %doubled, %quotient : tensor<?xi8>, i8
}
func.func @count_down(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %is_over = arith.cmpi slt, %n, %one : i32
  %r = scf.if %is_over -> i32 {
    scf.yield %n : i32
  } else {
    %less = arith.subi %n, %one : i32
    %deeper = func.call @count_down(%less) : (i32) -> i32
    scf.yield %deeper : i32
  }
  return %r : i32
}";

#[test]
fn literals_go_in_and_results_are_printed_with_their_poison() {
    let flags = ["run", "-", "--input", "dense<[1, 100, -3]> : tensor<3xi8>", "--input", "-7"];
    assert_snapshot!(foldir(&flags, MATH), @"
    dense<[2, 0, -6]> : tensor<3xi8>
    -14 : i8
    warning: result #0 has poison in 1 of its 3 elements, first at [1], where any bits will do
    ");
}

#[test]
fn a_literal_of_a_static_type_needs_only_its_numbers() {
    let text = "func.func @f(%x: tensor<2xi1>) -> tensor<2xi1> { return %x : tensor<2xi1> }";
    let result = |input| foldir(&["run", "-", "--input", input], text).ok();
    assert_eq!(result("[true, false]"), result("dense<[true, false]>"));
    assert_eq!(result("true"), "dense<true> : tensor<2xi1>\n");
}

#[test]
fn npy_files_go_in_and_come_out() {
    let sandbox = Sandbox::new().with("x.npy", npy::file("'|i1'", false, "(2,)", &[3, 0xFF]));
    let flags = ["run", "-", "-i", "x.npy", "-i", "9", "--output", "a.npy", "--output", "b.npy"];
    assert_eq!(sandbox.run(FOLDIR, &flags, MATH).ok(), "");
    let again = sandbox.run(FOLDIR, &["run", "-", "-i", "a.npy", "-i", "b.npy"], MATH);
    assert_eq!(again.ok(), "dense<[12, -4]> : tensor<2xi8>\n9 : i8\n");
}

#[test]
fn the_entry_is_main_or_the_only_function_or_the_one_named() {
    assert_eq!(foldir(&["run", "-"], SUM).ok(), "5 : i32\n");
    assert_eq!(foldir(&["run", "-", "--entry=count_down", "-i", "2000"], MATH).ok(), "0 : i32\n");
}

#[test]
fn errors_name_what_is_needed_and_what_was_given() {
    let sandbox = Sandbox::new().with("x.npy", npy::file("'<f8'", false, "(1,)", &[0; 8]));
    let good = "dense<1> : tensor<1xi8>";
    let errors = [
        &["-i", good][..],
        &["-i", good, "-i", "1", "-o", "only.npy"],
        &["-i", "x.npy", "-i", "1"],
        &["-i", "dense<1> : tensor<1x1xi8>", "-i", "1"],
        &["-i", good, "-i", "300"],
        &["-i", good, "-i", "0"],
        &["--entry", "absent"],
        &["--entry", "count_down", "-i", "1000000"],
    ];
    let error =
        |flags: &[&str]| sandbox.run(FOLDIR, &[&["run", "-"], flags].concat(), MATH).error();
    assert_snapshot!(errors.map(error).join("\n"), @r#"
    error: @main has 2 arguments (tensor<?xi8>, i8), but --input is given 1 time
    error: @main has 2 results (tensor<?xi8>, i8), but --output is given 1 time
    error: argument #0 of @main needs tensor<?xi8>, but "x.npy" holds float64 of shape [1], not int8
    error: argument #0 of @main needs tensor<?xi8>, but it got tensor<1x1xi8>
    error: argument #1 of @main needs i8, but "300" is neither a file nor a literal: this integer is out of range for i8
    <stdin>:4:15: error: 'arith.divsi' is undefined: division by zero, for 100 and 0
    error: there is no function "absent"; --entry can name one such as "main", "count_down"
    <stdin>:14:15: error: 'func.call' is too large: calls and regions nest more than 10000 deep
    "#);
}

#[test]
fn a_power_of_a_negative_base_is_that_of_c_with_one_warning() {
    let text = r#"func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      %three = "tosa.const"() <{values = dense<3.0> : tensor<1xf32>}> : () -> tensor<1xf32>
      %y = tosa.pow %x, %three : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
      %z = tosa.pow %y, %three : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
      return %z : tensor<2xf32>
    }"#;
    assert_snapshot!(foldir(&["run", "-", "--input", "[1.0, -2.0]"], text), @"
    dense<[1.000000e+00, -5.120000e+02]> : tensor<2xf32>
    warning: 'tosa.pow' is undefined: the operands of a power are outside its domain, for -2.000000e+00 and 3.000000e+00 at [1]; it was given the customary result
    ");
}

#[test]
fn a_run_that_stops_names_the_value_and_its_index() {
    let text = "func.func @main(%x: tensor<2x2xi32>) -> tensor<2x2xi32> {
      %y = tosa.add %x, %x : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
      return %y : tensor<2x2xi32>
    }";
    let error = foldir(&["run", "-", "--input", "[[1, 2], [2000000000, 4]]"], text).error();
    assert!(error.ends_with("for 2000000000 and 2000000000 at [1, 0]"), "{error}");
}
