// Contraction may skip a rounding that reaches the extension by any path.
func.func @f0(
    %a5: vector<2x1xf32> {fuzz.inputs = [dense<[[0x3F800000], [0x1]]> : vector<2x1xf32>, dense<[[0x7F7FFFFF], [0x0]]> : vector<2x1xf32>, dense<[[0x0], [0x80000000]]> : vector<2x1xf32>, dense<[[0x0], [0x0]]> : vector<2x1xf32>, dense<[[0x41100000], [0x4F800000]]> : vector<2x1xf32>, dense<[[0x1], [0xBA801400]]> : vector<2x1xf32>]}) -> (vector<2x1xf32>) {
  %v7 = arith.truncf %a5 fastmath<contract> : vector<2x1xf32> to vector<2x1xbf16>
  %v9 = arith.constant dense<true> : vector<2x1xi1>
  %v10 = arith.constant dense<0xBF80> : vector<2x1xbf16>
  %v11 = arith.select %v9, %v7, %v10 : vector<2x1xi1>, vector<2x1xbf16>
  %v12 = arith.extf %v11 fastmath<contract> : vector<2x1xbf16> to vector<2x1xf32>
  return %v12 : vector<2x1xf32>
}
