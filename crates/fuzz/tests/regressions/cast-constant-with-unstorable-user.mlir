// No arith constant has a dynamic shape, so the product stays. Its operands must not be refolded.
func.func @f0(%c: i1 {fuzz.inputs = [true, false]}) -> tensor<?xi32> {
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %r = scf.if %c -> tensor<?xi32> {
    %a = tensor.cast %zeros : tensor<2xi32> to tensor<?xi32>
    %product = arith.muli %a, %a : tensor<?xi32>
    scf.yield %product : tensor<?xi32>
  } else {
    %b = tensor.cast %zeros : tensor<2xi32> to tensor<?xi32>
    scf.yield %b : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}
