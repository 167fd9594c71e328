!image = tensor<2x!pixel.gray<8>>

func.func @round_trip(%image: !image) -> tensor<?xf32> {
  %negative = pixel.invert %image : !image
  %positive = pixel.invert %negative : !image
  %any = tensor.cast %positive : !image to tensor<?x!pixel.gray<8>>
  %levels = pixel.levels %any : tensor<?x!pixel.gray<8>> to tensor<?xf32>
  return %levels : tensor<?xf32>
}

func.func @constant() -> tensor<2xf32> {
  %image = arith.constant dense<[0, 55]> : tensor<2xi8>
  %negative = pixel.invert %image : tensor<2xi8>
  %levels = pixel.levels %negative : tensor<2xi8> to tensor<2xf32>
  return %levels : tensor<2xf32>
}
