// A partial product that overflows f16 is infinite, and then times 0 is NaN.
func.func @f0(
    %a1: tensor<4xf16> {fuzz.inputs = [dense<[0xD864, 0xC800, 0xD864, 0x0]> : tensor<4xf16>, dense<[0x7C00, 0x0, 0x8000, 0xAC00]> : tensor<4xf16>, dense<[0x2C00, 0xAC00, 0xAC00, 0xFBFF]> : tensor<4xf16>, dense<[0x4600, 0xBC00, 0x3C00, 0x8001]> : tensor<4xf16>]}) -> (tensor<1xf16>) {
  %v3 = tosa.reduce_product %a1 {axis = 0 : i32} : (tensor<4xf16>) -> tensor<1xf16>
  return %v3 : tensor<1xf16>
}
