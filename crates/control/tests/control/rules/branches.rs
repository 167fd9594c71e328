//! Rules for branches and switches, and the removal of dead blocks and arguments.

use insta::assert_snapshot;

use crate::support::canonicalized;

#[test]
fn true_assertion() {
    let before = r#"
    func.func @f(%arg0: i1) {
      %true = arith.constant true
      cf.assert %true, "a"
      cf.assert %arg0, "b"
      return
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i1) {
      cf.assert %arg0, "b"
      return
    }
    "#);
}

#[test]
fn straight_blocks_merge() {
    let before = r#"
    func.func @f(%arg0: i32) -> i32 {
      cf.br ^bb1(%arg0 : i32)
    ^bb1(%0: i32):
      %1 = arith.muli %0, %0 : i32
      cf.br ^bb2(%1 : i32)
    ^bb2(%2: i32):
      return %2 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i32) -> i32 {
      %0 = arith.muli %arg0, %arg0 : i32
      return %0 : i32
    }
    "#);
}

#[test]
fn constant_condition() {
    let before = r#"
    func.func @f(%arg0: i32, %arg1: i32) -> i32 {
      %false = arith.constant false
      cf.cond_br %false, ^bb1, ^bb2
    ^bb1:
      cf.br ^bb3(%arg0 : i32)
    ^bb2:
      cf.br ^bb3(%arg1 : i32)
    ^bb3(%0: i32):
      return %0 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i32, %arg1: i32) -> i32 {
      return %arg1 : i32
    }
    "#);
}

#[test]
fn diamond_becomes_select() {
    let before = r#"
    func.func @f(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
      cf.cond_br %arg0, ^bb1(%arg1 : i32), ^bb2
    ^bb1(%0: i32):
      cf.br ^bb3(%0 : i32)
    ^bb2:
      cf.br ^bb3(%arg2 : i32)
    ^bb3(%1: i32):
      return %1 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
      %0 = arith.select %arg0, %arg1, %arg2 : i32
      return %0 : i32
    }
    "#);
}

#[test]
fn repeated_condition() {
    let before = r#"
    func.func @f(%arg0: i1) {
      cf.cond_br %arg0 weights([1, 9]), ^bb1, ^bb2
    ^bb1:
      "t.a"(%arg0) : (i1) -> ()
      cf.cond_br %arg0, ^bb3, ^bb2
    ^bb2:
      "t.b"(%arg0) : (i1) -> ()
      cf.br ^bb3
    ^bb3:
      return
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i1) {
      %true = arith.constant true
      %false = arith.constant false
      cf.cond_br %arg0 weights([1, 9]), ^bb1, ^bb2
    ^bb1:  // pred: ^bb0
      "t.a"(%true) : (i1) -> ()
      cf.br ^bb3
    ^bb2:  // pred: ^bb0
      "t.b"(%false) : (i1) -> ()
      cf.br ^bb3
    ^bb3:  // 2 preds: ^bb1, ^bb2
      return
    }
    "#);
}

#[test]
fn endless_branches_stay() {
    let before = r#"
    func.func @f(%arg0: i1) {
      cf.cond_br %arg0, ^bb1, ^bb2
    ^bb1:
      cf.br ^bb2
    ^bb2:
      cf.br ^bb1
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i1) {
      cf.cond_br %arg0, ^bb1, ^bb2
    ^bb1:  // 2 preds: ^bb0, ^bb2
      cf.br ^bb2
    ^bb2:  // 2 preds: ^bb0, ^bb1
      cf.br ^bb1
    }
    "#);
}

#[test]
fn dead_argument_cycle() {
    let before = r#"
    func.func @f(%arg0: i32, %arg1: i8) {
      cf.br ^bb1(%arg0, %arg1 : i32, i8)
    ^bb1(%0: i32, %1: i8):
      %2 = arith.muli %0, %0 : i32
      %3 = "t.next"(%1) : (i8) -> i8
      cf.switch %3 : i8, [
        default: ^bb1(%2, %3 : i32, i8),
        1: ^bb2(%2 : i32),
        2: ^bb1(%0, %arg1 : i32, i8)
      ]
    ^bb2(%4: i32):
      return
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i32, %arg1: i8) {
      cf.br ^bb1(%arg1 : i8)
    ^bb1(%0: i8):  // 3 preds: ^bb0, ^bb1, ^bb1
      %1 = "t.next"(%0) : (i8) -> i8
      cf.switch %1 : i8, [
        default: ^bb1(%1 : i8),
        1: ^bb2,
        2: ^bb1(%arg1 : i8)
      ]
    ^bb2:  // pred: ^bb1
      return
    }
    "#);
}

#[test]
fn loop_cut_off() {
    let before = r#"
    func.func @f(%arg0: i32) -> i32 {
      %false = arith.constant false
      %c1_i32 = arith.constant 1 : i32
      cf.cond_br %false, ^bb1(%arg0 : i32), ^bb3
    ^bb1(%0: i32):
      %1 = "t.more"(%0) : (i32) -> i1
      cf.cond_br %1, ^bb2, ^bb3
    ^bb2:
      %2 = arith.addi %0, %c1_i32 : i32
      cf.br ^bb1(%2 : i32)
    ^bb3:
      return %arg0 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i32) -> i32 {
      return %arg0 : i32
    }
    "#);
}

#[test]
fn constant_switch() {
    let before = r#"
    func.func @f(%arg0: i32, %arg1: i32) -> i32 {
      %c-1_i8 = arith.constant -1 : i8
      cf.switch %c-1_i8 : i8, [
        default: ^bb1(%arg0 : i32),
        255: ^bb1(%arg1 : i32)
      ]
    ^bb1(%0: i32):
      return %0 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i32, %arg1: i32) -> i32 {
      return %arg1 : i32
    }
    "#);
}

#[test]
fn switch_cases_like_default() {
    let before = r#"
    func.func @f(%arg0: i8) {
      cf.switch %arg0 : i8, [
        default: ^bb3,
        1: ^bb1,
        2: ^bb2
      ]
    ^bb1:
      cf.br ^bb3
    ^bb2:
      "t.a"() : () -> ()
      cf.br ^bb3
    ^bb3:
      return
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i8) {
      cf.switch %arg0 : i8, [
        default: ^bb2,
        2: ^bb1
      ]
    ^bb1:  // pred: ^bb0
      "t.a"() : () -> ()
      cf.br ^bb2
    ^bb2:  // 2 preds: ^bb0, ^bb1
      return
    }
    "#);
}

#[test]
fn repeated_switch() {
    let before = r#"
    func.func @f(%arg0: i8) {
      cf.switch %arg0 : i8, [
        default: ^bb2,
        1: ^bb1
      ]
    ^bb1:
      "t.one"() : () -> ()
      cf.switch %arg0 : i8, [
        default: ^bb3,
        1: ^bb4
      ]
    ^bb2:
      "t.other"() : () -> ()
      cf.switch %arg0 : i8, [
        default: ^bb3,
        1: ^bb4,
        2: ^bb4
      ]
    ^bb3:
      "t.a"() : () -> ()
      return
    ^bb4:
      return
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i8) {
      cf.switch %arg0 : i8, [
        default: ^bb2,
        1: ^bb1
      ]
    ^bb1:  // pred: ^bb0
      "t.one"() : () -> ()
      cf.br ^bb4
    ^bb2:  // pred: ^bb0
      "t.other"() : () -> ()
      cf.switch %arg0 : i8, [
        default: ^bb3,
        2: ^bb4
      ]
    ^bb3:  // pred: ^bb2
      "t.a"() : () -> ()
      return
    ^bb4:  // 2 preds: ^bb1, ^bb2
      return
    }
    "#);
}
