module {
  func.func @f(%arg0: i32, %arg1: i1, %arg2: index, %arg3: tensor<4xf32>, %arg4: i8) {
    scf.for unsigned %arg5 = %arg0 to %arg0 step %arg0  : i32 {
    } {a}
    %0 = scf.for %arg5 = %arg0 to %arg0 step %arg0 iter_args(%arg6 = %arg0) -> (i32)  : i32 {
      scf.yield %arg6 : i32
    }
    scf.for %arg5 = %arg2 to %arg2 step %arg2 {
    }
    scf.if %arg1 {
    } else {
    } {b}
    scf.execute_region no_inline {
      scf.yield
    } {c}
    %1 = scf.execute_region -> i32 no_inline {
      scf.yield %arg0 : i32
    }
    scf.while : () -> () {
      scf.condition(%arg1)
    } do {
      scf.yield
    } attributes {x}
    %2 = scf.index_switch %arg2 {x} -> i32 
    case 1 {
      scf.yield %arg0 : i32
    }
    case -2 {
      scf.yield %arg0 : i32
    }
    default {
      scf.yield %arg0 : i32
    }
    scf.index_switch %arg2 
    case 1 {
      scf.yield
    }
    default {
    }
    scf.forall (%arg5, %arg6) in (%arg2, 4) {
    } {z}
    scf.forall () in () {
    }
    %3 = scf.forall (%arg5) = (1) to (%arg2) step (2) shared_outs(%arg6 = %arg3) -> (tensor<4xf32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %arg3 into %arg6[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
      } {q}
    } {mapping = [#gpu.thread<x>]}
    scf.parallel (%arg5) = (%arg2) to (%arg2) step (%arg2) {
      scf.reduce 
    } {k}
    %4:2 = scf.parallel (%arg5) = (%arg2) to (%arg2) step (%arg2) init (%arg0, %arg0) -> (i32, i32) {
      scf.reduce(%arg0, %arg0 : i32, i32) {
      ^bb0(%arg6: i32, %arg7: i32):
        scf.reduce.return %arg6 : i32
      }, {
      ^bb0(%arg6: i32, %arg7: i32):
        scf.reduce.return %arg6 {u} : i32
      } {w}
    }
    cf.assert %arg1, "x" {y}
    cf.cond_br %arg1 weights([1, 2]), ^bb1, ^bb2(%arg0 : i32) {x}
  ^bb1:  // 5 preds: ^bb0, ^bb1, ^bb2, ^bb3, ^bb3
    cf.switch %arg4 : i8, [
      default: ^bb2(%arg0 : i32),
      255: ^bb1,
      200: ^bb2(%arg0 : i32)
    ] {x}
  ^bb2(%5: i32):  // 3 preds: ^bb0, ^bb1, ^bb1
    cf.switch %arg1 : i1, [
      default: ^bb1]
  ^bb3:  // no predecessors
    cf.switch %arg1 : i1, [
      default: ^bb1,
      1: ^bb1
    ]
  }
}
