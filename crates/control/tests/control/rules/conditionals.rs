//! Rules for `scf.if`, `scf.index_switch` and `scf.execute_region`.

use insta::assert_snapshot;

use crate::support::canonicalized;

#[test]
fn constant_if() {
    let before = r#"
    func.func @f() -> i32 {
      %true = arith.constant true
      %false = arith.constant false
      scf.if %false {
        "t.never"() : () -> ()
      }
      %0 = scf.if %true -> (i32) {
        %1 = "t.a"() : () -> i32
        scf.yield %1 : i32
      } else {
        %1 = "t.b"() : () -> i32
        scf.yield %1 : i32
      }
      return %0 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f() -> i32 {
      %0 = "t.a"() : () -> i32
      return %0 : i32
    }
    "#);
}

#[test]
fn outer_values_are_selected() {
    let before = r#"
    func.func @f(%arg0: i1, %arg1: i32, %arg2: i32) -> (i32, i32, i32, i1) {
      %0:5 = scf.if %arg0 -> (i32, i32, i32, i32, i1) {
        %1 = "t.a"() : () -> i32
        %false = arith.constant false
        scf.yield %arg1, %1, %1, %arg1, %false : i32, i32, i32, i32, i1
      } else {
        %true = arith.constant true
        scf.yield %arg2, %arg2, %arg1, %arg1, %true : i32, i32, i32, i32, i1
      }
      return %0#0, %0#1, %0#3, %0#4 : i32, i32, i32, i1
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i1, %arg1: i32, %arg2: i32) -> (i32, i32, i32, i1) {
      %true = arith.constant true
      %0 = arith.select %arg0, %arg1, %arg2 : i32
      %1 = arith.xori %arg0, %true : i1
      %2 = scf.if %arg0 -> (i32) {
        %3 = "t.a"() : () -> i32
        scf.yield %3 : i32
      } else {
        scf.yield %arg2 : i32
      }
      return %0, %2, %arg1, %1 : i32, i32, i32, i1
    }
    "#);
}

#[test]
fn negated_condition() {
    let before = r#"
    func.func @f(%arg0: i1) {
      %true = arith.constant true
      %0 = arith.xori %arg0, %true : i1
      scf.if %0 {
        "t.a"(%arg0) : (i1) -> ()
      } else {
        "t.b"(%arg0) : (i1) -> ()
      }
      return
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i1) {
      %true = arith.constant true
      %false = arith.constant false
      scf.if %arg0 {
        "t.b"(%true) : (i1) -> ()
      } else {
        "t.a"(%false) : (i1) -> ()
      }
      return
    }
    "#);
}

#[test]
fn adjacent_ifs() {
    let before = r#"
    func.func @f(%arg0: i1, %arg1: i32) -> i32 {
      %true = arith.constant true
      %0 = arith.xori %arg0, %true : i1
      %1 = scf.if %arg0 -> (i32) {
        %2 = "t.a"() : () -> i32
        scf.yield %2 : i32
      } else {
        scf.yield %arg1 : i32
      }
      scf.if %0 {
        "t.b"(%1) : (i32) -> ()
      }
      scf.if %arg0 {
        "t.c"(%1) : (i32) -> ()
      } else {
      }
      return %1 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i1, %arg1: i32) -> i32 {
      %0 = scf.if %arg0 -> (i32) {
        %1 = "t.a"() : () -> i32
        "t.c"(%1) : (i32) -> ()
        scf.yield %1 : i32
      } else {
        "t.b"(%arg1) : (i32) -> ()
        scf.yield %arg1 : i32
      }
      return %0 : i32
    }
    "#);
}

#[test]
fn nested_ifs_do_not_branch_on_hidden_poison() {
    let before = r#"
    func.func @f(%arg0: i1, %arg1: i1, %arg2: i32, %arg3: i32) -> i32 {
      %0 = scf.if %arg0 -> (i32) {
        %1 = scf.if %arg1 -> (i32) {
          %2 = "t.a"() : () -> i32
          scf.yield %2 : i32
        } else {
          scf.yield %arg3 : i32
        }
        scf.yield %1 : i32
      } else {
        scf.yield %arg3 : i32
      }
      return %0 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i1, %arg1: i1, %arg2: i32, %arg3: i32) -> i32 {
      %false = arith.constant false
      %0 = arith.select %arg0, %arg1, %false : i1
      %1 = scf.if %0 -> (i32) {
        %2 = "t.a"() : () -> i32
        scf.yield %2 : i32
      } else {
        scf.yield %arg3 : i32
      }
      return %1 : i32
    }
    "#);
}

#[test]
fn constant_index_switch() {
    let before = r#"
    func.func @f(%arg0: index, %arg1: i32) -> (i32, i32) {
      %c5 = arith.constant 5 : index
      %0 = scf.index_switch %c5 -> i32
      case 5 {
        %2 = "t.a"() : () -> i32
        scf.yield %2 : i32
      }
      default {
        scf.yield %arg1 : i32
      }
      %1:2 = scf.index_switch %arg0 -> i32, i32
      case 0 {
        "t.b"() : () -> ()
        scf.yield %arg1, %0 : i32, i32
      }
      default {
        scf.yield %arg1, %arg1 : i32, i32
      }
      return %0, %1#0 : i32, i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: index, %arg1: i32) -> (i32, i32) {
      %0 = "t.a"() : () -> i32
      scf.index_switch %arg0
      case 0 {
        "t.b"() : () -> ()
        scf.yield
      }
      default {
      }
      return %0, %arg1 : i32, i32
    }
    "#);
}

#[test]
fn execute_region() {
    let before = r#"
    func.func @f(%arg0: i1, %arg1: i32) -> (i32, i32) {
      %0 = scf.execute_region -> i32 {
        cf.cond_br %arg0, ^bb1, ^bb2
      ^bb1:
        %2 = "t.a"() : () -> i32
        scf.yield %2 : i32
      ^bb2:
        scf.yield %arg1 : i32
      }
      %1:2 = scf.execute_region -> (i32, i32) no_inline {
        %2 = "t.b"() : () -> i32
        scf.yield %2, %0 : i32, i32
      }
      scf.execute_region {
        "t.c"() : () -> ()
        scf.yield
      }
      return %1#0, %1#1 : i32, i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i1, %arg1: i32) -> (i32, i32) {
      cf.cond_br %arg0, ^bb1, ^bb2(%arg1 : i32)
    ^bb1:  // pred: ^bb0
      %0 = "t.a"() : () -> i32
      cf.br ^bb2(%0 : i32)
    ^bb2(%1: i32):  // 2 preds: ^bb0, ^bb1
      %2 = scf.execute_region -> i32 no_inline {
        %3 = "t.b"() : () -> i32
        scf.yield %3 : i32
      }
      "t.c"() : () -> ()
      return %2, %1 : i32, i32
    }
    "#);
}
