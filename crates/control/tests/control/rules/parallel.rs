//! Rules for `scf.forall` and `scf.parallel`.

use insta::assert_snapshot;

use crate::support::canonicalized;

#[test]
fn single_iteration_keeps_each_write_with_its_output() {
    let before = r#"
    func.func @f(%arg0: tensor<1xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
      %c1 = arith.constant 1 : index
      %0:2 = scf.forall (%arg3) in (%c1) shared_outs(%arg4 = %arg1, %arg5 = %arg2) -> (tensor<4xf32>, tensor<4xf32>) {
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %arg0 into %arg5[%arg3] [1] [1] : tensor<1xf32> into tensor<4xf32>
          tensor.parallel_insert_slice %arg0 into %arg4[2] [1] [1] : tensor<1xf32> into tensor<4xf32>
        }
      }
      return %0#0, %0#1 : tensor<4xf32>, tensor<4xf32>
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: tensor<1xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
      %inserted_slice = tensor.insert_slice %arg0 into %arg2[0] [1] [1] : tensor<1xf32> into tensor<4xf32>
      %inserted_slice_0 = tensor.insert_slice %arg0 into %arg1[2] [1] [1] : tensor<1xf32> into tensor<4xf32>
      return %inserted_slice_0, %inserted_slice : tensor<4xf32>, tensor<4xf32>
    }
    "#);
}

#[test]
fn forall_axes_outputs_and_casts() {
    let before = r#"
    func.func @f(%arg0: index, %arg1: tensor<1xf32>, %arg2: tensor<4xf32>, %arg3: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, index) {
      %c0 = arith.constant 0 : index
      %cast = tensor.cast %arg2 : tensor<4xf32> to tensor<?xf32>
      %0:2 = scf.forall (%arg4, %arg5) in (1, %arg0) shared_outs(%arg6 = %cast, %arg7 = %arg3) -> (tensor<?xf32>, tensor<?xf32>) {
        "t.use"(%arg4, %arg7) : (index, tensor<?xf32>) -> ()
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %arg1 into %arg6[%arg5] [1] [1] : tensor<1xf32> into tensor<?xf32>
        }
      }
      %dim = tensor.dim %0#0, %c0 : tensor<?xf32>
      return %0#0, %0#1, %dim : tensor<?xf32>, tensor<?xf32>, index
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: index, %arg1: tensor<1xf32>, %arg2: tensor<4xf32>, %arg3: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, index) {
      %c4 = arith.constant 4 : index
      %c0 = arith.constant 0 : index
      %0 = scf.forall (%arg4) in (%arg0) shared_outs(%arg5 = %arg2) -> (tensor<4xf32>) {
        "t.use"(%c0, %arg3) : (index, tensor<?xf32>) -> ()
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %arg1 into %arg5[%arg4] [1] [1] : tensor<1xf32> into tensor<4xf32>
        }
      }
      %cast = tensor.cast %0 : tensor<4xf32> to tensor<?xf32>
      return %cast, %arg3, %c4 : tensor<?xf32>, tensor<?xf32>, index
    }
    "#);
}

#[test]
fn mapped_axes_stay() {
    let before = r#"
    func.func @f() {
      scf.forall (%arg0) in (1) {
        "t.use"(%arg0) : (index) -> ()
      } {mapping = [#gpu.thread<x>]}
      scf.forall (%arg0) in (0) {
        "t.never"() : () -> ()
      }
      return
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f() {
      %c0 = arith.constant 0 : index
      scf.forall (%arg0) in (1) {
        "t.use"(%c0) : (index) -> ()
      } {mapping = [#gpu.thread<x>]}
      return
    }
    "#);
}

#[test]
fn parallel_axes() {
    let before = r#"
    func.func @f(%arg0: index, %arg1: i32) -> i32 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      scf.parallel (%arg2, %arg3) = (%c0, %c0) to (%c1, %arg0) step (%c1, %c1) {
        "t.use"(%arg2, %arg3) : (index, index) -> ()
        scf.reduce
      }
      %0 = scf.parallel (%arg2) = (%c0) to (%c1) step (%c1) init (%arg1) -> i32 {
        %1 = "t.a"(%arg2) : (index) -> i32
        scf.reduce(%1 : i32) {
        ^bb0(%arg3: i32, %arg4: i32):
          %2 = arith.subi %arg3, %arg4 : i32
          scf.reduce.return %2 : i32
        }
      }
      return %0 : i32
    }"#;
    assert_snapshot!(canonicalized(before), @r#"
    func.func @f(%arg0: index, %arg1: i32) -> i32 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      scf.parallel (%arg2) = (%c0) to (%arg0) step (%c1) {
        "t.use"(%c0, %arg2) : (index, index) -> ()
        scf.reduce
      }
      %0 = "t.a"(%c0) : (index) -> i32
      %1 = arith.subi %arg1, %0 : i32
      return %1 : i32
    }
    "#);
}

#[test]
fn nested_loops_merge_unless_a_bound_is_the_outer_counter() {
    let nest = |upper: &str| {
        format!(
            r#"func.func @f(%a: index, %b: index, %s: index) {{
              scf.parallel (%i) = (%a) to (%b) step (%s) {{
                scf.parallel (%j) = (%b) to ({upper}) step (%s) {{
                  "t.use"(%i, %j) : (index, index) -> ()
                }}
              }}
              return
            }}"#
        )
    };
    assert_snapshot!(canonicalized(&nest("%a")), @r#"
    func.func @f(%arg0: index, %arg1: index, %arg2: index) {
      scf.parallel (%arg3, %arg4) = (%arg0, %arg1) to (%arg1, %arg0) step (%arg2, %arg2) {
        "t.use"(%arg3, %arg4) : (index, index) -> ()
        scf.reduce
      }
      return
    }
    "#);
    assert_eq!(canonicalized(&nest("%i")).matches("scf.parallel").count(), 2);
}
