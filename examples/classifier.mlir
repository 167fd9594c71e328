// A classifier with 4 features and 3 classes, as an exporter writes it: the weights are stored
// quantized and transposed, and a batch norm's factor is computed from its variance on every run.
func.func @main(%features: tensor<1x1x4xf32>) -> tensor<1x1xi32> {
  %no_shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero_point = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>

  %stored = "tosa.const"() <{values = dense<[[[12, -7, 3, 0], [-5, 9, 1, -2], [2, 4, -11, 8]]]> : tensor<1x3x4xi8>}> : () -> tensor<1x3x4xi8>
  %step = "tosa.const"() <{values = dense<0.125> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
  %widened = tosa.cast %stored : (tensor<1x3x4xi8>) -> tensor<1x3x4xf32>
  %scaled = tosa.mul %widened, %step, %no_shift : (tensor<1x3x4xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<1x3x4xf32>
  %weights = tosa.transpose %scaled {perms = array<i32: 0, 2, 1>} : (tensor<1x3x4xf32>) -> tensor<1x4x3xf32>

  %variance = "tosa.const"() <{values = dense<[0.25, 4.0, 1.0]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %row = tosa.const_shape {values = dense<[1, 1, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %inverse = tosa.rsqrt %variance : (tensor<3xf32>) -> tensor<3xf32>
  %factor = tosa.reshape %inverse, %row : (tensor<3xf32>, !tosa.shape<3>) -> tensor<1x1x3xf32>

  %sums = tosa.matmul %features, %weights, %zero_point, %zero_point : (tensor<1x1x4xf32>, tensor<1x4x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x3xf32>
  %scores = tosa.mul %sums, %factor, %no_shift : (tensor<1x1x3xf32>, tensor<1x1x3xf32>, tensor<1xi8>) -> tensor<1x1x3xf32>
  %class = tosa.argmax %scores {axis = 2 : i32} : (tensor<1x1x3xf32>) -> tensor<1x1xi32>
  return %class : tensor<1x1xi32>
}
