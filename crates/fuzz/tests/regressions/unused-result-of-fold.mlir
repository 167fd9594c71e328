// An unused result needs no constant.
func.func @f0() -> (tensor<?x4x?xf32>) {
  %v1 = "tosa.const"() <{values = dense<0xC0A00000> : tensor<1x4x1xf32>}> : () -> tensor<1x4x1xf32>
  %v2 = tensor.cast %v1 : tensor<1x4x1xf32> to tensor<1x4x?xf32>
  %v3, %v4 = tosa.rfft2d %v2 : (tensor<1x4x?xf32>) -> (tensor<?x4x?xf32>, tensor<?x4x?xf32>)
  return %v3 : tensor<?x4x?xf32>
}
