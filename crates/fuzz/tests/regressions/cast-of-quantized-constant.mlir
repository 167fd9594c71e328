// An arith.constant cannot hold quantized elements.
func.func @f0(
    %a1: tensor<?x!quant.uniform<i8:f32, 0.25:3>> {fuzz.inputs = [dense<0> : tensor<1xi8>, dense<127> : tensor<1xi8>, dense<127> : tensor<1xi8>, dense<31> : tensor<1xi8>]}) -> () {
  %v3 = "tosa.const_shape"() <{values = dense<[1, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %v4 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1x!quant.uniform<i8:f32, 0.25:3>>
  %v5 = tensor.cast %v4 : tensor<1x!quant.uniform<i8:f32, 0.25:3>> to tensor<1x!quant.uniform<i8:f32, 0.25:3>>
  %v6 = "tosa.pad"(%a1, %v3, %v5) <{}> : (tensor<?x!quant.uniform<i8:f32, 0.25:3>>, !tosa.shape<2>, tensor<1x!quant.uniform<i8:f32, 0.25:3>>) -> tensor<2x!quant.uniform<i8:f32, 0.25:3>>
  return
}
