//! `foldir check`

use insta::assert_snapshot;

use crate::sandbox::{FOLDIR, Outcome, Sandbox};

/// Compares two bodies that compute `%r` from `%x`. `T` stands for the type of both.
fn check(ty: &str, before: &str, after: &str, flags: &[&str]) -> Outcome {
    let function = |body: &str| {
        let (body, result) = if body.is_empty() { ("", "%x") } else { (body, "%r") };
        format!("func.func @f(%x: T) -> T {{\n{body}\nreturn {result} : T\n}}").replace('T', ty)
    };
    let sandbox = Sandbox::new().with("before", function(before));
    sandbox.run(FOLDIR, &[&["check", "before", "-"], flags].concat(), &function(after))
}

fn with(constant: &str, op: &str) -> String {
    format!("%c = arith.constant {constant} : T\n%r = {op} : T")
}

#[test]
fn a_difference_is_shown_with_its_input() {
    let before = with("dense<100>", "arith.minsi %x, %c");
    let after = with("dense<100>", "arith.minui %x, %c");
    assert_snapshot!(check("tensor<3xi8>", &before, &after, &[]), @"
    @f: AFTER does not refine BEFORE
       input #0: dense<[-26, 1, -63]> : tensor<3xi8>
      before #0: dense<[-26, 1, -63]> : tensor<3xi8>
       after #0: dense<[100, 1, 100]> : tensor<3xi8>
      result #0 first differs at [0]: it was -26 : i8, and is 100 : i8
    status 1
    ");
}

#[test]
fn inputs_are_derived_from_the_constants() {
    let only_at = "%c = arith.constant 123456789012 : T
        %one = arith.constant 1 : T
        %hit = arith.cmpi eq, %x, %c : T
        %r = arith.select %hit, %one, %x : T";
    assert_eq!(check("i64", only_at, "", &[]).status, 1);
}

#[test]
fn poison_and_undefined_behaviour_may_go_but_not_come() {
    let (wrapping, strict) =
        (with("1", "arith.addi %x, %c"), with("1", "arith.addi %x, %c overflow<nsw>"));
    assert_eq!(check("i32", &strict, &wrapping, &[]).ok(), "@f: no difference on 2000 inputs\n");
    assert_eq!(check("i32", &wrapping, &strict, &[]).status, 1);
    let (division, one) = ("%r = arith.divui %x, %x : T", "%r = arith.constant 1 : T");
    assert_eq!(check("i32", division, one, &[]).status, 0);
    assert_snapshot!(check("i32", one, division, &[]), @"
    @f: AFTER does not refine BEFORE
       input #0: 0 : i32
      before #0: 1 : i32
       after: undefined
    <stdin>:2:6: error: 'arith.divui' is undefined: division by zero, for 0 and 0
    %r = arith.divui %x, %x : i32
         ^
    status 1
    ");
}

#[test]
fn floats_compare_by_bits_unless_something_allows_more() {
    let status = |before: &str, after: &str, flags| check("f32", before, after, flags).status;
    assert_eq!(status(&with("1.0", "arith.mulf %x, %c"), "", &[]), 0);
    assert_eq!(status(&with("0.0", "arith.addf %x, %c"), "", &[]), 1);
    assert_eq!(status(&with("0.0", "arith.addf %x, %c fastmath<nsz>"), "", &[]), 0);
    // Only arithmetic may quiet a NaN.
    assert_eq!(status("", &with("1.0", "arith.mulf %x, %c"), &[]), 1);
    let (third, product) =
        (with("3.0", "arith.divf %x, %c"), with("0.333333343", "arith.mulf %x, %c"));
    assert_eq!(status(&third, &product, &[]), 1);
    assert_eq!(status(&third, &product, &["--tolerance=1e-6"]), 0);
    let relaxed = with("3.0", "arith.divf %x, %c fastmath<arcp>");
    assert_eq!(status(&relaxed, &product, &[]), 0);
    assert_eq!(status(&relaxed, "", &[]), 1);
}

#[test]
fn tosas_latitude_does_not_cover_a_lost_nan() {
    let round_trip = "%l = tosa.log %x : (T) -> T\n%r = tosa.exp %l : (T) -> T";
    assert_eq!(check("tensor<4xf32>", round_trip, "", &[]).status, 1);
    let magnitude = "%r = tosa.abs %x : (T) -> T";
    let by_logarithm =
        "%a = tosa.abs %x : (T) -> T\n%l = tosa.log %a : (T) -> T\n%r = tosa.exp %l : (T) -> T";
    assert_eq!(check("tensor<4xf32>", by_logarithm, magnitude, &["--tries=30"]).status, 0);
}

#[test]
fn sizes_are_picked_for_dynamic_dimensions() {
    let broadcast = r#"%z = "tosa.const"() <{values = dense<0> : tensor<5xi32>}> : () -> tensor<5xi32>
        %r = tosa.add %x, %z : (T, tensor<5xi32>) -> T"#;
    assert_eq!(check("tensor<?xi32>", broadcast, "", &[]).status, 1);
}

#[test]
fn index_arguments_are_fitted_to_the_shapes() {
    let text =
        "func.func @f(%x: tensor<?x?xi8>, %y: tensor<?x?xi8>, %rows: index, %columns: index) {
      %r = tensor.insert_slice %x into %y[0, 0] [%rows, %columns] [1, 1]
        : tensor<?x?xi8> into tensor<?x?xi8>
      return
    }";
    let sandbox = Sandbox::new().with("in", text);
    sandbox.run(FOLDIR, &["check", "in", "in", "--tries=30"], "").ok();
}

#[test]
fn a_loop_is_judged_on_the_bounds_that_let_it_end() {
    let count = "%zero = arith.constant 0 : T
        %one = arith.constant 1 : T
        %r = scf.for %i = %zero to %x step %one iter_args(%n = %zero) -> T {
          %next = arith.addi %n, %one : T
          scf.yield %next : T
        }";
    assert_eq!(check("index", count, &with("0", "arith.maxsi %x, %c"), &["--tries=40"]).status, 0);
    assert_eq!(check("index", count, "", &[]).status, 1);
}

#[test]
fn what_cannot_be_judged_is_not_passed() {
    let endless = "%r = func.call @f(%x) : (T) -> T";
    let outcomes = [
        check("i8", r#"%r = "other.op"(%x) : (T) -> T"#, "", &[]),
        check("i8", &with("0", "arith.divui %x, %c"), "", &["--tries=5"]),
        check("i8", "", endless, &["--tries=1"]),
        check("memref<2xi8>", "", "", &[]),
        check("i8", "", "%r = arith.constant 1 : i16", &[]),
    ];
    assert_snapshot!(outcomes.map(|own| own.to_string()).join("\n"), @r#"
    @f: cannot judge: a run could not be finished
    before:2:6: error: 'other.op' is not supported: evaluating other.op
    %r = "other.op"(%x) : (i8) -> i8
         ^
    status 2
    @f: cannot judge: BEFORE gave no result on any input, of 5 tried
    before:3:6: error: 'arith.divui' is undefined: division by zero, for 1 and 0
    %r = arith.divui %x, %c : i8
         ^
    status 2
    @f: cannot judge: a run could not be finished
    <stdin>:2:6: error: 'func.call' is too large: calls and regions nest more than 150 deep
    %r = func.call @f(%x) : (i8) -> i8
         ^
    status 2
    @f: cannot judge: foldir cannot make up a memref<2xi8>
    status 2
    error: BEFORE is valid, but AFTER is not:
    <stdin>:3:8: error: %r is i16, but is used here as i8
    return %r : i8
           ^
    status 2
    "#);
}

#[test]
fn a_wrong_offset_into_a_long_argument_is_found() {
    let slice = |offset| {
        format!(
            "func.func @f(%x: tensor<65536xf32>) -> tensor<8xf32> {{
           %r = tensor.extract_slice %x[{offset}] [8] [1] : tensor<65536xf32> to tensor<8xf32>
           return %r : tensor<8xf32>
         }}"
        )
    };
    let sandbox = Sandbox::new().with("before", slice(32768)).with("after", slice(49152));
    assert_eq!(sandbox.run(FOLDIR, &["check", "before", "after", "--tries=2"], "").status, 1);
}
