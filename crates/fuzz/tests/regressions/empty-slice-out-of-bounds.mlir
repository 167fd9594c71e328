// An empty slice must still lie within its tensor on the other axes.
func.func @f0(
    %a1: tensor<0xi32> {fuzz.inputs = [dense<> : tensor<0xi32>, dense<> : tensor<0xi32>, dense<> : tensor<0xi32>, dense<> : tensor<0xi32>]},
    %a5: index {fuzz.inputs = [4 : index, 4 : index, 4 : index, 4 : index]}) -> () {
  %v7 = arith.constant dense<[[-1, -1, -1, -379898008], [262143, 67110913, -262142, -1], [-262142, -262143, -262144, -262144]]> : tensor<3x4xi32>
  %v8 = tensor.insert_slice %a1 into %v7[2, %a5] [0, 1] [1, 1] : tensor<0xi32> into tensor<3x4xi32>
  return
}
