func.func @f0(
    %a1: tensor<1xf64> {fuzz.inputs = [dense<1.0> : tensor<1xf64>, dense<-0.0> : tensor<1xf64>, dense<-19569.94921875> : tensor<1xf64>, dense<1.0> : tensor<1xf64>, dense<19569.5> : tensor<1xf64>, dense<1.0e18> : tensor<1xf64>]},
    %a7: index {fuzz.inputs = [0 : index, 0 : index, 0 : index, 0 : index, 0 : index, 0 : index]},
    %a11: i32 {fuzz.inputs = [0 : i32, 2 : i32, 1 : i32, 0 : i32, 2 : i32, 0 : i32]},
    %a21: index {fuzz.inputs = [-1 : index, -3298896036881455859 : index, -9223372036854775808 : index, 137441050625 : index, -4951866717563861560 : index, 297237577553936384 : index]},
    %a26: i32 {fuzz.inputs = [0 : i32, 1 : i32, 0 : i32, 1 : i32, 3 : i32, 0 : i32]},
    %a28: i32 {fuzz.inputs = [1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32]}) -> (tensor<1xf64>) {
  %v3 = tensor.cast %a1 : tensor<1xf64> to tensor<1xf64>
  %v6 = "math.acosh"(%v3) <{}> : (tensor<1xf64>) -> (tensor<1xf64>)
  %v9 = tensor.dim %v6, %a7 : tensor<1xf64>
  %v10 = arith.constant true
  %v32, %v33, %v34 = scf.while (%v13 = %a11, %v14 = %v9, %v15 = %v10) : (i32, index, i1) -> (i32, index, i1) {
    %v16 = arith.constant 0 : i32
    %v20 = arith.cmpi slt, %v13, %v16 : i32
    scf.condition(%v20) %v13, %a21, %v20 : i32, index, i1
  } do {
    ^entry(%v23: i32, %v24: index, %v25: i1):
    %v30 = arith.addi %v23, %a28 : i32
    %v31 = arith.cmpi slt, %v23, %a26 : i32
    scf.yield %v30, %v9, %v31 : i32, index, i1
  }
  return %v6 : tensor<1xf64>
}

