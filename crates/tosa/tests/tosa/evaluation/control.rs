//! Conditions, loops and variables.

use foldir_numeric::{Element, Int, Tensor};
use foldir_passes::Interpreter;
use foldir_testing::{canonicalize, listing, parse, refusal};

/// `@step` doubles `@total` until it reaches 20, or else inverts its bits.
const PROGRAM: &str = r#"module {
  tosa.variable @total = dense<3> : tensor<i32>
  tosa.variable @unset : tensor<?xf32>
  func.func @step(%arg0: tensor<i1>) -> tensor<i32> {
    %0 = tosa.variable_read @total : tensor<i32>
    %1 = tosa.cond_if %arg0 (%arg1 = %0) : tensor<i1> (tensor<i32>) -> tensor<i32> {
    ^bb0(%arg1: tensor<i32>):
      %2 = "tosa.const"() <{values = dense<20> : tensor<i32>}> : () -> tensor<i32>
      %3 = tosa.while_loop (%arg2 = %arg1) : (tensor<i32>) -> tensor<i32> {
        %4 = tosa.greater %2, %arg2 : (tensor<i32>, tensor<i32>) -> tensor<i1>
        tosa.yield %4 : tensor<i1>
      } do {
      ^bb0(%arg2: tensor<i32>):
        %4 = tosa.add %arg2, %arg2 : (tensor<i32>, tensor<i32>) -> tensor<i32>
        tosa.yield %4 : tensor<i32>
      }
      tosa.yield %3 : tensor<i32>
    } else {
    ^bb0(%arg1: tensor<i32>):
      %2 = tosa.bitwise_not %arg1 : (tensor<i32>) -> tensor<i32>
      tosa.yield %2 : tensor<i32>
    }
    tosa.variable_write @total, %1 : tensor<i32>
    return %1 : tensor<i32>
  }
  func.func @early() -> tensor<2xf32> {
    %0 = tosa.variable_read @unset : tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}"#;

#[test]
fn custom_syntax_is_written_back() {
    assert_eq!(parse(PROGRAM).to_string().trim_end(), PROGRAM);
}

#[test]
fn a_variable_keeps_its_value_between_calls() {
    let module = parse(PROGRAM);
    let mut interpreter = Interpreter::new(&module);
    let results = [true, false].map(|condition| {
        let condition = Tensor::scalar(Element::BOOL, Int::from_bool(condition));
        interpreter.call("step", vec![condition]).unwrap()[0].get(0).to_i64()
    });
    assert_eq!(results, [Some(24), Some(-25)]);
    let trap = interpreter.call("early", Vec::new()).unwrap_err();
    assert!(trap.to_string().contains("read before it is written"), "{trap}");
}

#[test]
fn mismatched_regions_and_variables_are_refused() {
    for (from, to, why) in [
        ("tosa.yield %4 : tensor<i1>", "tosa.yield %2 : tensor<i32>", "one i1 as its condition"),
        ("tosa.yield %3 : tensor<i32>", "tosa.yield %arg0 : tensor<i1>", "where [tensor<i32>]"),
        ("variable_read @total", "variable_read @step", "is no variable"),
        ("variable_write @total", "variable_write @unset", "but it is tensor<?xf32>"),
    ] {
        let error = refusal(&PROGRAM.replace(from, to));
        assert!(error.contains(why), "{to}: {error}");
    }
}

#[test]
fn an_unused_custom_op_stays() {
    let module = canonicalize(
        r#"func.func @main(%x: tensor<2xf32>) {
          tosa.custom %x {operator_name = "log", domain_name = "", implementation_attrs = ""}
            : (tensor<2xf32>) -> tensor<2xf32>
          return
        }"#,
    );
    assert!(listing(&module).contains("tosa.custom"));
}
