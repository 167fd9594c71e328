// An element of tensor.empty may be the least value, which -1 does not divide.
func.func @f0(
    %a7: index {fuzz.inputs = [1 : index, 1 : index, 1 : index, 1 : index, 1 : index, 1 : index]},
    %a14: tensor<4x4x?xi16> {fuzz.inputs = [dense<[[[1], [1], [-1], [1]], [[9], [1], [1], [1]], [[1], [1], [-6], [1]], [[1], [1], [-5], [1]]]> : tensor<4x4x1xi16>, dense<[[[2], [1], [2], [-1]], [[1], [1], [1], [-8]], [[-8], [-9], [1], [1]], [[-3], [9], [-8], [1]]]> : tensor<4x4x1xi16>, dense<4> : tensor<4x4x1xi16>, dense<[[[-6], [1], [8], [1]], [[1], [5], [2], [-7]], [[1], [1], [1], [-2]], [[-8], [1], [1], [1]]]> : tensor<4x4x1xi16>, dense<[[[1], [1], [1], [1]], [[5], [1], [1], [1]], [[1], [1], [1], [1]], [[6], [5], [1], [8]]]> : tensor<4x4x1xi16>, dense<[[[8], [-2], [1], [1]], [[-5], [1], [1], [1]], [[-1], [1], [-7], [20512]], [[-1], [20511], [1], [-7]]]> : tensor<4x4x1xi16>]}) -> () {
  %v9 = tensor.empty(%a7) : tensor<4x4x?xi16>
  %v11 = tensor.bitcast %v9 : tensor<4x4x?xi16> to tensor<4x4x?xi16>
  %v12 = tensor.bitcast %v11 : tensor<4x4x?xi16> to tensor<4x4x?xi16>
  %v16 = arith.muli %v12, %a14 : tensor<4x4x?xi16>
  %v17 = arith.divsi %v16, %a14 : tensor<4x4x?xi16>
  return
}
