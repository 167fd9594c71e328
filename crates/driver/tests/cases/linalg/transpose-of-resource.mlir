// The blob holds [[10, 20, 30], [40, 50, 60]].

// CHECK: dense<{{\[\[}}10, 40], [20, 50], [30, 60]]>
// CHECK-NOT: linalg.transpose

func.func @main() -> tensor<3x2xi8> {
  %w = arith.constant dense_resource<kernel> : tensor<2x3xi8>
  %room = tensor.empty() : tensor<3x2xi8>
  %r = linalg.transpose ins(%w : tensor<2x3xi8>) outs(%room : tensor<3x2xi8>) permutation = [1, 0]
  return %r : tensor<3x2xi8>
}

{-#
  dialect_resources: {
    builtin: {
      kernel: "0x010000000A141E28323C"
    }
  }
#-}
