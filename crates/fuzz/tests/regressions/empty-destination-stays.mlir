func.func @f0(
    %a19: tensor<2x?xi1> {fuzz.inputs = [dense<> : tensor<2x0xi1>, dense<> : tensor<2x0xi1>, dense<> : tensor<2x0xi1>, dense<> : tensor<2x0xi1>, dense<> : tensor<2x0xi1>, dense<> : tensor<2x0xi1>]}) -> () {
  %v6 = arith.constant dense<0x8000000000000000> : tensor<4x2xf64>
  %v7 = tensor.cast %v6 : tensor<4x2xf64> to tensor<?x2xf64>
  %v16 = arith.constant dense<> : tensor<2x0xf32>
  %v17 = tensor.empty() : tensor<2x0xf32>
  %v18 = linalg.softmax dimension(1) ins(%v16 : tensor<2x0xf32>) outs(%v17 : tensor<2x0xf32>) -> tensor<2x0xf32>
  %v21 = arith.constant dense<> : tensor<2x0xf32>
  %v22 = tensor.empty() : tensor<2x0xf32>
  %v23 = linalg.elementwise <select> ins(%a19, %v18, %v21 : tensor<2x?xi1>, tensor<2x0xf32>, tensor<2x0xf32>) outs(%v22 : tensor<2x0xf32>) -> tensor<2x0xf32>
  return 
}

