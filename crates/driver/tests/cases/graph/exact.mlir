// torch-mlir writes all of these.

// CHECK-LABEL: @slice_of_slice
// CHECK: tosa.slice
// CHECK-NOT: tosa.slice
// CHECK-LABEL: @widened_compare
// CHECK-NOT: f64
// CHECK-LABEL: @transpose_pair
// CHECK-NOT: tosa.transpose

func.func @slice_of_slice(%x: tensor<8x8xf32>) -> tensor<7x7xf32> {
  %z = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %s = tosa.const_shape {values = dense<[7, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %t = tosa.const_shape {values = dense<7> : tensor<2xindex>} : () -> !tosa.shape<2>
  %a = tosa.slice %x, %z, %s : (tensor<8x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<7x8xf32>
  %b = tosa.slice %a, %z, %t : (tensor<7x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<7x7xf32>
  return %b : tensor<7x7xf32>
}
func.func @widened_compare(%x: tensor<4xf32>) -> tensor<4xi1> {
  %c = "tosa.const"() <{values = dense<0xFFF0000000000000> : tensor<1xf64>}> : () -> tensor<1xf64>
  %w = tosa.cast %x : (tensor<4xf32>) -> tensor<4xf64>
  %e = tosa.equal %w, %c : (tensor<4xf64>, tensor<1xf64>) -> tensor<4xi1>
  return %e : tensor<4xi1>
}
func.func @transpose_pair(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %c = "tosa.const"() <{values = dense<[[1.0], [2.0], [3.0]]> : tensor<3x1xf32>}> : () -> tensor<3x1xf32>
  %a = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %b = tosa.sub %a, %c : (tensor<3x2xf32>, tensor<3x1xf32>) -> tensor<3x2xf32>
  %r = tosa.transpose %b {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
