// No bytes of i0 data are no elements here, and not a splat.
func.func @f0() -> () {
  %v2 = arith.constant dense<> : tensor<2x2x0xi0>
  return
}
