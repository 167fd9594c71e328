// A `?` in an input is no stretched axis when the op takes another layout.
func.func @f0(
    %a1: tensor<4x?xi8> {fuzz.inputs = [dense<[[-128], [127], [127], [127]]> : tensor<4x1xi8>, dense<[[1], [-1], [1], [-1]]> : tensor<4x1xi8>, dense<1> : tensor<4x1xi8>, dense<[[127], [0], [0], [0]]> : tensor<4x1xi8>, dense<[[6], [-2], [1], [1]]> : tensor<4x1xi8>, dense<[[1], [4], [4], [-6]]> : tensor<4x1xi8>]},
    %a3: tensor<?x?xf32> {fuzz.inputs = [dense<[[0x7FC00000], [0x7FC00000], [0x7FC00000], [0x7F800000]]> : tensor<4x1xf32>, dense<[[0x3F800000], [0x80000000], [0x80000000], [0x3F800000]]> : tensor<4x1xf32>, dense<[[0x80000000], [0x7FC00000], [0x0], [0x7F800000]]> : tensor<4x1xf32>, dense<[[0xC0400000], [0x0], [0x3F800000], [0x40400000]]> : tensor<4x1xf32>, dense<[[0x3F800000], [0x0], [0x3F800000], [0x3F800000]]> : tensor<4x1xf32>, dense<[[0x40A00000], [0x40800000], [0xCE010000], [0x3F800000]]> : tensor<4x1xf32>]},
    %a11: tensor<1x4xf32> {fuzz.inputs = [dense<[[0x3F800000, 0x0, 0xC0C00000, 0xC0C00000]]> : tensor<1x4xf32>, dense<[[0x3F800000, 0xC0000000, 0xC0400000, 0xC0A00000]]> : tensor<1x4xf32>, dense<[[0xC0400000, 0x40A00000, 0x53AB103D, 0x3F800000]]> : tensor<1x4xf32>, dense<[[0x3F800000, 0x53AB103C, 0x0, 0x0]]> : tensor<1x4xf32>, dense<[[0xC1000000, 0x3F800000, 0xC0A00000, 0x40400000]]> : tensor<1x4xf32>, dense<[[0x3F800000, 0x40A00000, 0xC0A00000, 0x0]]> : tensor<1x4xf32>]}) -> (tensor<1x4xf32>) {
  %v5 = linalg.copy ins(%a1 : tensor<4x?xi8>) outs(%a3 : tensor<?x?xf32>) -> tensor<?x?xf32>
  %v6 = arith.constant 1 : index
  %v7 = tensor.dim %a3, %v6 : tensor<?x?xf32>
  %v8 = arith.constant 4 : index
  %v9 = tensor.empty(%v7, %v8) : tensor<?x?xf32>
  %v10 = linalg.transpose ins(%v5 : tensor<?x?xf32>) outs(%v9 : tensor<?x?xf32>) permutation = [1, 0]
  %v13 = linalg.elementwise <negf> ins(%v10 : tensor<?x?xf32>) outs(%a11 : tensor<1x4xf32>) -> tensor<1x4xf32>
  return %v13 : tensor<1x4xf32>
}
