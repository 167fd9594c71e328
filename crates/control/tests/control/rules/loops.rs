//! Rules for `scf.for` and `scf.while`.

use foldir_testing::{canonicalize, parse};
use insta::assert_snapshot;

use crate::support::canonicalized;

#[test]
fn zero_and_one_trips() {
    let before = r#"
    func.func @f(%arg0: i8, %arg1: i8) -> (i8, i8, i8) {
      %c-100_i8 = arith.constant -100 : i8
      %c20_i8 = arith.constant 20 : i8
      %c120_i8 = arith.constant 120 : i8
      %0 = scf.for %arg2 = %c-100_i8 to %c20_i8 step %c120_i8 iter_args(%arg3 = %arg0) -> (i8)  : i8 {
        %4 = "t.a"(%arg2, %arg3) : (i8, i8) -> i8
        scf.yield %4 : i8
      }
      %1 = scf.for unsigned %arg2 = %c-100_i8 to %c20_i8 step %arg1 iter_args(%arg3 = %arg0) -> (i8)  : i8 {
        %4 = "t.b"(%arg3) : (i8) -> i8
        scf.yield %4 : i8
      }
      %2 = arith.addi %arg1, %c20_i8 overflow<nsw> : i8
      %3 = scf.for %arg2 = %arg1 to %2 step %c120_i8 iter_args(%arg3 = %arg0) -> (i8)  : i8 {
        scf.yield %arg2 : i8
      }
      return %0, %1, %3 : i8, i8, i8
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i8, %arg1: i8) -> (i8, i8, i8) {
      %c-100_i8 = arith.constant -100 : i8
      %0 = "t.a"(%c-100_i8, %arg0) : (i8, i8) -> i8
      return %0, %arg0, %arg1 : i8, i8, i8
    }
    "#);
}

#[test]
fn range_wider_than_its_type() {
    let before = r#"
    func.func @f() {
      %c-100_i8 = arith.constant -100 : i8
      %c100_i8 = arith.constant 100 : i8
      %c100_i8_0 = arith.constant 100 : i8
      scf.for %arg0 = %c-100_i8 to %c100_i8 step %c100_i8_0  : i8 {
        "t.a"(%arg0) : (i8) -> ()
      }
      return
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f() {
      %c-100_i8 = arith.constant -100 : i8
      %c100_i8 = arith.constant 100 : i8
      scf.for %arg0 = %c-100_i8 to %c100_i8 step %c100_i8  : i8 {
        "t.a"(%arg0) : (i8) -> ()
      }
      return
    }
    "#);
}

#[test]
fn empty_loop() {
    let before = r#"
    func.func @f(%arg0: i32, %arg1: i32) -> i32 {
      %c0 = arith.constant 0 : index
      %c9 = arith.constant 9 : index
      %c1 = arith.constant 1 : index
      %0 = scf.for %arg2 = %c0 to %c9 step %c1 iter_args(%arg3 = %arg0) -> (i32) {
        scf.yield %arg1 : i32
      }
      return %0 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i32, %arg1: i32) -> i32 {
      return %arg1 : i32
    }
    "#);
}

#[test]
fn invariant_equal_and_unused_lanes() {
    let before = r#"
    func.func @f(%arg0: index, %arg1: index, %arg2: i32, %arg3: i32) -> (i32, i32, i32) {
      %0:4 = scf.for %arg4 = %arg1 to %arg0 step %arg0 iter_args(%arg5 = %arg2, %arg6 = %arg3, %arg7 = %arg3, %arg8 = %arg2) -> (i32, i32, i32, i32) {
        %1 = "t.a"(%arg5, %arg6, %arg7) : (i32, i32, i32) -> i32
        scf.yield %arg5, %1, %1, %1 : i32, i32, i32, i32
      }
      return %0#0, %0#1, %0#2 : i32, i32, i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: index, %arg1: index, %arg2: i32, %arg3: i32) -> (i32, i32, i32) {
      %0 = scf.for %arg4 = %arg1 to %arg0 step %arg0 iter_args(%arg5 = %arg3) -> (i32) {
        %1 = "t.a"(%arg2, %arg5, %arg5) : (i32, i32, i32) -> i32
        scf.yield %1 : i32
      }
      return %arg2, %0, %0 : i32, i32, i32
    }
    "#);
}

#[test]
fn carried_cast() {
    let before = r#"
    func.func @f(%arg0: index, %arg1: index, %arg2: tensor<4xf32>, %arg3: f32) -> tensor<?xf32> {
      %cast = tensor.cast %arg2 : tensor<4xf32> to tensor<?xf32>
      %0 = scf.for %arg4 = %arg1 to %arg0 step %arg0 iter_args(%arg5 = %cast) -> (tensor<?xf32>) {
        %inserted = tensor.insert %arg3 into %arg5[%arg4] : tensor<?xf32>
        scf.yield %inserted : tensor<?xf32>
      }
      return %0 : tensor<?xf32>
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: index, %arg1: index, %arg2: tensor<4xf32>, %arg3: f32) -> tensor<?xf32> {
      %0 = scf.for %arg4 = %arg1 to %arg0 step %arg0 iter_args(%arg5 = %arg2) -> (tensor<4xf32>) {
        %inserted = tensor.insert %arg3 into %arg5[%arg4] : tensor<4xf32>
        scf.yield %inserted : tensor<4xf32>
      }
      %cast = tensor.cast %0 : tensor<4xf32> to tensor<?xf32>
      return %cast : tensor<?xf32>
    }
    "#);
}

#[test]
fn carried_tensor_that_grows_keeps_its_cast() {
    let before = r#"
    func.func @f(%arg0: index, %arg1: index, %arg2: tensor<4xf32>) -> tensor<?xf32> {
      %cast = tensor.cast %arg2 : tensor<4xf32> to tensor<?xf32>
      %0 = scf.for %arg3 = %arg1 to %arg0 step %arg0 iter_args(%arg4 = %cast) -> (tensor<?xf32>) {
        %concat = tensor.concat dim(0) %arg4, %arg4 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
        scf.yield %concat : tensor<?xf32>
      }
      return %0 : tensor<?xf32>
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: index, %arg1: index, %arg2: tensor<4xf32>) -> tensor<?xf32> {
      %cast = tensor.cast %arg2 : tensor<4xf32> to tensor<?xf32>
      %0 = scf.for %arg3 = %arg1 to %arg0 step %arg0 iter_args(%arg4 = %cast) -> (tensor<?xf32>) {
        %concat = tensor.concat dim(0) %arg4, %arg4 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
        scf.yield %concat : tensor<?xf32>
      }
      return %0 : tensor<?xf32>
    }
    "#);
}

#[test]
fn while_knows_its_condition() {
    let before = r#"
    func.func @f(%arg0: i32) {
      %0:2 = scf.while : () -> (i32, i1) {
        %1 = "t.next"() : () -> i32
        %2 = arith.cmpi slt, %1, %arg0 : i32
        scf.condition(%2) %1, %2 : i32, i1
      } do {
      ^bb0(%arg1: i32, %arg2: i1):
        %1 = arith.cmpi sge, %arg1, %arg0 : i32
        "t.use"(%1, %arg2) : (i1, i1) -> ()
        scf.yield
      }
      return
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i32) {
      %true = arith.constant true
      %false = arith.constant false
      scf.while : () -> () {
        %0 = "t.next"() : () -> i32
        %1 = arith.cmpi slt, %0, %arg0 : i32
        scf.condition(%1)
      } do {
        "t.use"(%false, %true) : (i1, i1) -> ()
        scf.yield
      }
      return
    }
    "#);
}

#[test]
fn while_lanes() {
    let before = r#"
    func.func @f(%arg0: i32, %arg1: i64, %arg2: f32) -> (i64, i32, f32) {
      %0:3 = scf.while (%arg3 = %arg0, %arg4 = %arg1, %arg5 = %arg2) : (i32, i64, f32) -> (i64, i32, f32) {
        %1 = "t.more"(%arg5) : (f32) -> i1
        scf.condition(%1) %arg4, %arg3, %arg5 : i64, i32, f32
      } do {
      ^bb0(%arg3: i64, %arg4: i32, %arg5: f32):
        %1:2 = "t.next"(%arg3, %arg4) : (i64, i32) -> (i32, i64)
        scf.yield %1#0, %1#1, %arg5 : i32, i64, f32
      }
      return %0#0, %0#1, %0#2 : i64, i32, f32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i32, %arg1: i64, %arg2: f32) -> (i64, i32, f32) {
      %0:2 = scf.while (%arg3 = %arg0, %arg4 = %arg1) : (i32, i64) -> (i32, i64) {
        %1 = "t.more"(%arg2) : (f32) -> i1
        scf.condition(%1) %arg3, %arg4 : i32, i64
      } do {
      ^bb0(%arg3: i32, %arg4: i64):
        %1:2 = "t.next"(%arg4, %arg3) : (i64, i32) -> (i32, i64)
        scf.yield %1#0, %1#1 : i32, i64
      }
      return %0#1, %0#0, %arg2 : i64, i32, f32
    }
    "#);
}

#[test]
fn while_with_guarded_body() {
    let before = r#"
    func.func @f(%arg0: i32) -> i32 {
      %0 = scf.while (%arg1 = %arg0) : (i32) -> i32 {
        %1:2 = "t.more"(%arg1) : (i32) -> (i1, i64)
        %2 = scf.if %1#0 -> (i32) {
          %3 = "t.next"(%1#1) : (i64) -> i32
          scf.yield %3 : i32
        } else {
          scf.yield %arg1 : i32
        }
        scf.condition(%1#0) %2 : i32
      } do {
      ^bb0(%arg1: i32):
        scf.yield %arg1 : i32
      }
      return %0 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i32) -> i32 {
      %0:2 = scf.while (%arg1 = %arg0) : (i32) -> (i32, i64) {
        %1:2 = "t.more"(%arg1) : (i32) -> (i1, i64)
        scf.condition(%1#0) %arg1, %1#1 : i32, i64
      } do {
      ^bb0(%arg1: i32, %arg2: i64):
        %1 = "t.next"(%arg2) : (i64) -> i32
        scf.yield %1 : i32
      }
      return %0#0 : i32
    }
    "#);
}

#[test]
fn guarded_result_forwarded_twice() {
    let before = r#"
    func.func @f(%arg0: i32) -> i32 {
      %0:2 = scf.while (%arg1 = %arg0) : (i32) -> (i32, i32) {
        %1 = "t.more"(%arg1) : (i32) -> i1
        %2 = scf.if %1 -> (i32) {
          %3 = "t.next"() : () -> i32
          scf.yield %3 : i32
        } else {
          scf.yield %arg1 : i32
        }
        scf.condition(%1) %2, %2 : i32, i32
      } do {
      ^bb0(%arg1: i32, %arg2: i32):
        scf.yield %arg2 : i32
      }
      return %0#0 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: i32) -> i32 {
      %0 = scf.while (%arg1 = %arg0) : (i32) -> i32 {
        %1 = "t.more"(%arg1) : (i32) -> i1
        scf.condition(%1) %arg1 : i32
      } do {
      ^bb0(%arg1: i32):
        %1 = "t.next"() : () -> i32
        scf.yield %1 : i32
      }
      return %0 : i32
    }
    "#);
}

#[test]
fn a_cycle_of_updates_around_a_loop_is_not_followed_for_ever() {
    let before = r#"
    %x, %n, %t = "t.a"() : () -> (i32, index, tensor<4xi32>)
    %a = tensor.insert %x into %b[%n] : tensor<?xi32>
    %b = tensor.insert %x into %a[%n] : tensor<?xi32>
    %size = tensor.dim %a, %n : tensor<?xi32>
    %vague = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
    %r = scf.for %i = %n to %size step %n iter_args(%v = %vague) -> tensor<?xi32> {
      scf.yield %a : tensor<?xi32>
    }
    "t.use"(%r) : (tensor<?xi32>) -> ()"#;
    assert_eq!(canonicalize(before).to_string(), parse(before).to_string());
}
