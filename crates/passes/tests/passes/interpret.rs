//! The interpreter.

use foldir_numeric::{Element, Fault, Int, Tensor};
use foldir_passes::{Interpreter, Trap};
use insta::assert_snapshot;

use crate::parse;

const PROGRAM: &str = "
func.func @factorial(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %is_base = arith.cmpi eq, %n, %one : i64
  cf.cond_br %is_base, ^done(%one : i64), ^recur
^recur:
  %less = arith.subi %n, %one : i64
  %rest = call @factorial(%less) : (i64) -> i64
  %product = arith.muli %n, %rest : i64
  cf.br ^done(%product : i64)
^done(%result: i64):
  return %result : i64
}
func.func @divide(%n: i64) -> i64 {
  %quotient = arith.divsi %n, %n : i64
  return %quotient : i64
}
func.func @spin(%n: i64) -> i64 {
  cf.br ^again
^again:
  cf.br ^again
}";

fn call(function: &str, width: u32, argument: i64) -> Result<Option<i64>, Trap> {
    let module = parse(PROGRAM);
    let argument = Tensor::scalar(Element::Int(width), Int::from_i64(width, argument));
    let results =
        Interpreter::new(&module).with_step_limit(1 << 24).call(function, vec![argument])?;
    Ok(results[0].get(0).to_i64())
}

#[test]
fn runs_branches_and_calls() {
    assert_eq!(call("factorial", 64, 10).unwrap(), Some(3_628_800));
}

#[test]
fn undefined_behaviour_is_reported_at_its_op() {
    assert_snapshot!(call("divide", 64, 0).unwrap_err(), @"
    <string>:15:15: error: 'arith.divsi' is undefined: division by zero, for 0 and 0
      %quotient = arith.divsi %n, %n : i64
                  ^
    ");
}

#[test]
fn an_argument_of_the_wrong_type_is_refused() {
    assert_snapshot!(call("divide", 32, 1).unwrap_err(), @"<string>: error: undefined: argument #0, of shape [], is no i64");
}

#[test]
fn endless_loops_and_recursion_meet_a_limit() {
    for (function, argument) in [("spin", 0), ("factorial", 0)] {
        assert!(matches!(call(function, 64, argument).unwrap_err().fault, Fault::Limit(_)));
    }
}
