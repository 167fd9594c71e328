// The operands of `apply_scale` must keep the rank of its result.
func.func @f(%x: tensor<2xi32> {fuzz.inputs = [dense<[3, 4]> : tensor<2xi32>]},
             %shift: tensor<*xi8> {fuzz.inputs = [dense<32> : tensor<2xi8>]}) -> tensor<*xi32> {
  %y = tosa.abs %x : (tensor<2xi32>) -> tensor<*xi32>
  %r = tosa.apply_scale %y, %y, %shift {rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>}
    : (tensor<*xi32>, tensor<*xi32>, tensor<*xi8>) -> tensor<*xi32>
  return %r : tensor<*xi32>
}
