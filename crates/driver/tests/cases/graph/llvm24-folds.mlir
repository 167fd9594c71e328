// LLVM 24 removes every one of these ops.

// CHECK: func.func @casts
// CHECK-NOT: {{= tosa\.}}

func.func @casts(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = tosa.cast %x : (tensor<4xi8>) -> tensor<4xi32>
  %1 = tosa.cast %0 : (tensor<4xi32>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}
func.func @pool(%x: tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8> {
  %0 = "tosa.max_pool2d"(%x) <{kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  return %0 : tensor<1x4x4x2xi8>
}
func.func @select(%a: tensor<1x3xf32>, %b: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %c = "tosa.const"() <{values = dense<false> : tensor<1x1xi1>}> : () -> tensor<1x1xi1>
  %0 = tosa.select %c, %a, %b : (tensor<1x1xi1>, tensor<1x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}
func.func @div(%x: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %c = "tosa.const"() <{values = dense<1> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %0 = tosa.intdiv %x, %c : (tensor<2x3xi32>, tensor<1x1xi32>) -> tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}
