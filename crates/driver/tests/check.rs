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
    assert_snapshot!(check("i32", &strict, &wrapping, &[]), @"@f: no difference on 1964 inputs; on 36 more, BEFORE gave nothing to compare");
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

/// Compares two whole files.
fn check_files(before: &str, after: &str) -> Outcome {
    Sandbox::new().with("before", before).run(
        FOLDIR,
        &["check", "before", "-", "--tries=50"],
        after,
    )
}

#[test]
fn the_tolerance_is_scaled_to_the_results() {
    let scaled = |factor: &str| {
        format!(
            "%s = tosa.sigmoid %x : (T) -> T
             %k = arith.constant dense<{factor}> : T
             %r = arith.mulf %s, %k : T"
        )
    };
    let status = |ty, old, new| check(ty, &scaled(old), &scaled(new), &["--tries=9"]).status;
    assert_eq!(status("tensor<99xbf16>", "0.05", "-0.01"), 1);
    assert_eq!(status("tensor<99xbf16>", "0.05", "0.06"), 1);
    assert_eq!(status("tensor<99xf32>", "1.0e-20", "1.001e-20"), 1);
    assert_eq!(status("tensor<99xf32>", "1.0e20", "1.00001e20"), 0);
    let times = |factor| with(factor, "arith.mulf %x, %c");
    assert_eq!(check("f32", &times("1.0e-9"), &times("2.0e-9"), &["--tolerance=1e-3"]).status, 1);
}

#[test]
fn fast_math_hides_no_missing_clamp() {
    for (ty, flag, bound, clamp) in [
        ("f32", "contract", "6.0", "minimumf"),
        ("f32", "fast", "1.0e12", "minimumf"),
        ("f32", "fast", "1.0e-12", "maximumf"),
        ("tensor<40xf16>", "reassoc", "dense<100.0>", "minimumf"),
    ] {
        let square = |name| format!("{name} = arith.mulf %x, %x fastmath<{flag}> : T\n");
        let clamped = with(bound, &format!("arith.{clamp} %s, %c fastmath<{flag}>"));
        assert_eq!(check(ty, &(square("%s") + &clamped), &square("%r"), &[]).status, 1, "{bound}");
    }
}

#[test]
fn an_allowed_difference_may_grow() {
    let chain = |ops: &[&str], flag: &str| {
        let ops =
            ops.iter().map(|op| format!("{} fastmath<{flag}> : T\n", op.replace("= ", "= arith.")));
        "%c = arith.constant 3.0 : T  %zero = arith.constant 0.0 : T\n".to_owned()
            + &String::from_iter(ops)
    };
    let cases: [(&[_], &[_], _); 4] = [
        (&["%s = addf %x, %c", "%r = subf %s, %c"], &["%r = subf %x, %zero"], "reassoc"),
        (&["%s = mulf %x, %x", "%r = divf %s, %x"], &["%r = subf %x, %zero"], "reassoc"),
        (
            &["%s = divf %x, %c", "%r = mulf %s, %x"],
            &["%s = mulf %x, %x", "%r = divf %s, %c"],
            "arcp",
        ),
        (&["%s = addf %x, %zero", "%r = divf %c, %s"], &["%r = divf %c, %x"], "nsz"),
    ];
    for (before, after, flag) in cases {
        let status = |flag| check("f32", &chain(before, flag), &chain(after, flag), &[]).status;
        assert_eq!([status(flag), status("none")], [0, 1], "{before:?}");
    }
}

#[test]
fn an_unstable_rewrite_does_not_excuse_itself() {
    let absorbed = "%c = arith.constant 1.0e20 : T
        %s = arith.addf %x, %c fastmath<fast> : T
        %r = arith.subf %s, %c fastmath<fast> : T";
    let same = with("1.0", "arith.mulf %x, %c fastmath<fast>");
    assert_eq!(check("f32", &same, absorbed, &[]).status, 1);
}

#[test]
fn poison_is_not_compared() {
    assert_snapshot!(check("i32", &with("40", "arith.shli %x, %c"), "", &[]), @"
    @f: cannot judge: BEFORE gave only poison, or what its ops leave open, on 2000 tried
    status 2
    ");
    let dynamic = "%c = arith.constant -1 : i8  %n = arith.constant 0 : index
        %size = tensor.dim %x, %n : T  %s = tensor.splat %c[%size] : T  %r = arith.shli %x, %s : T";
    assert_eq!(check("tensor<?xi8>", dynamic, "", &["--tries=50"]).status, 2);
    let at_times = with("1", "arith.shli %c, %x");
    assert!(check("i32", &at_times, &at_times, &[]).ok().contains("gave nothing to compare"));
}

#[test]
fn variables_are_inputs_and_outputs() {
    let module = |set: &str, get: &str| {
        format!(
            "tosa.variable @state = dense<0> : T
             func.func @set(%x: T) {{ {set}  return }}
             func.func @get() -> T {{ %r = {get} : T  return %r : T }}"
        )
        .replace('T', "tensor<1xi32>")
    };
    let (write, read) = ("tosa.variable_write @state, %x : T", "tosa.variable_read @state");
    let initial = "arith.constant dense<0>";
    check_files(&module(write, read), &module(write, read)).ok();
    check_files(&module("", read), &module("", initial)).ok();
    assert_snapshot!(check_files(&module(write, read), &module("", initial)), @"
    @set: AFTER does not refine BEFORE
       input #0: dense<1> : tensor<1xi32>
      before @state: dense<1> : tensor<1xi32>
       after @state: dense<0> : tensor<1xi32>
    @get: AFTER does not refine BEFORE
       input @state: dense<17> : tensor<1xi32>
      before #0: dense<17> : tensor<1xi32>
      before @state: dense<17> : tensor<1xi32>
       after #0: dense<0> : tensor<1xi32>
       after @state: dense<17> : tensor<1xi32>
    status 1
    ");
}

#[test]
fn nested_modules_are_compared() {
    let nested = |number: u8| {
        let function =
            format!("func.func @f() -> i8 {{ %c = arith.constant {number} : i8  return %c : i8 }}");
        format!("func.func @f() {{ return }}  module @inner {{ module {{ {function} }} }}")
    };
    assert_snapshot!(check_files(&nested(1), &nested(2)), @"
    @f: no difference on 1 input
    @inner::@<0>::@f: AFTER does not refine BEFORE
      before #0: 1 : i8
       after #0: 2 : i8
    status 1
    ");
    assert_eq!(check_files(&nested(1), "func.func @f() { return }").status, 2);
    let foreign = r#"func.func @f() { return }
        "other.func"() ({ "other.return"() : () -> () }) {sym_name = "g"} : () -> ()"#;
    assert!(check_files(foreign, foreign).out.contains("@g: cannot judge"));
}

#[test]
fn a_private_function_is_judged_through_its_callers() {
    let module = |result: &str| {
        format!(
            "func.func private @g(%x: i8) -> i8 {{ %c = arith.constant 1 : i8  %d = arith.constant 2 : i8
               return {result} : i8 }}
             func.func @f() -> i8 {{
               %c = arith.constant 1 : i8  %r = call @g(%c) : (i8) -> i8  return %r : i8 }}"
        )
    };
    assert_eq!(check_files(&module("%x"), &module("%c")).ok(), "@f: no difference on 1 input\n");
    assert_eq!(check_files(&module("%x"), &module("%d")).status, 1);
}

#[test]
fn a_customary_result_is_warned_of_once() {
    let square = "%c = arith.constant dense<2.0> : T  %r = tosa.pow %x, %c : (T, T) -> T";
    let outcome = check("tensor<4xf32>", square, square, &["--tries=9"]);
    assert_eq!((outcome.status, outcome.err.matches("warning: 'tosa.pow'").count()), (0, 1));
}
