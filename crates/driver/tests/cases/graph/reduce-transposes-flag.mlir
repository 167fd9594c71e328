// mlir-opt's flag.

// CHECK: func.func @main
// CHECK-NOT: tosa.transpose

func.func @main(%x: tensor<2x9x7x5xf32>) -> tensor<2x9x7x5xf32> {
  %a = tosa.transpose %x {perms = array<i32: 0, 3, 1, 2>} : (tensor<2x9x7x5xf32>) -> tensor<2x5x9x7xf32>
  %b = tosa.clamp %a {min_val = 0.0 : f32, max_val = 4.0 : f32} : (tensor<2x5x9x7xf32>) -> tensor<2x5x9x7xf32>
  %r = tosa.transpose %b {perms = array<i32: 0, 2, 3, 1>} : (tensor<2x5x9x7xf32>) -> tensor<2x9x7x5xf32>
  return %r : tensor<2x9x7x5xf32>
}
