func.func @f0_12(%a10: f32 {fuzz.inputs = [0x7FC00000 : f32, 0x3F800000 : f32, 0xFF800000 : f32, 0x0 : f32, 0x41000000 : f32, 0x3F800000 : f32]}) -> (f32, f32, f32) {
return %a10, %a10, %a10 : f32, f32, f32
}
func.func private @f0_18(%a7: tensor<?x1x?x?xi8>) -> (f32, f32) {
%v13 = arith.constant 0xC0000000 : f32
%v14 = func.constant @f0_12 : (f32) -> (f32, f32, f32)
%v15, %v16, %v17 = func.call_indirect %v14(%v13) : (f32) -> (f32, f32, f32)
return %v15, %v16 : f32, f32
}
func.func private @f0_37(%a23: tensor<?xf16>, %a25: tensor<?xf16>, %a28: tensor<2x4xi8>, %a33: tensor<1xi16>) -> (tensor<2x4xi16>) {
%v30 = "tosa.const"() <{values = dense<11399> : tensor<1xi16>}> : () -> tensor<1xi16>
%v31 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
%v32 = "tosa.const"() <{values = dense<127> : tensor<1xi8>}> : () -> tensor<1xi8>
%v35 = tensor.cast %a33 : tensor<1xi16> to tensor<1xi16>
%v36 = tosa.rescale %a28, %v30, %v31, %v32, %v35 {scale32 = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, per_channel = false, input_unsigned = true, output_unsigned = false} : (tensor<2x4xi8>, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi16>) -> tensor<2x4xi16>
return %v36 : tensor<2x4xi16>
}
func.func private @f0_55() -> (f32, f32) {
%v54 = arith.constant 0xC1100000 : f32
return %v54, %v54 : f32, f32
}
func.func private @f0_60(%a46: tensor<2x4xi8>, %a58: f8E8M0FNU) -> (f32, f32, f32) {
%v56, %v57 = func.call @f0_55() : () -> (f32, f32)
return %v57, %v57, %v57 : f32, f32, f32
}
func.func private @f0_85(%a82: tensor<4x1x?xi16>) -> (tensor<4x1x?xi16>) {
return %a82 : tensor<4x1x?xi16>
}
func.func @f0_89() -> (tensor<4x1x?xi16>, tensor<4x1x?xi16>) {
%v86 = "tosa.const"() <{values = dense<[[[0, 1]], [[5, 0]], [[5, 8]], [[-8, -8]]]> : tensor<4x1x2xi16>}> : () -> tensor<4x1x2xi16>
%v87 = tensor.cast %v86 : tensor<4x1x2xi16> to tensor<4x1x?xi16>
%v88 = func.call @f0_85(%v87) : (tensor<4x1x?xi16>) -> (tensor<4x1x?xi16>)
return %v88, %v88 : tensor<4x1x?xi16>, tensor<4x1x?xi16>
}
func.func @f0() -> (f32) {
  %v61 = arith.constant 0x7F : f8E8M0FNU
  %v66 = "tosa.const"() <{values = dense<[[-2, 1, -3, -4], [8, 0, 5, 0]]> : tensor<2x4xi8>}> : () -> tensor<2x4xi8>
  %v67 = tensor.cast %v66 : tensor<2x4xi8> to tensor<2x4xi8>
  %v68, %v69, %v70 = func.call @f0_60(%v67, %v61) : (tensor<2x4xi8>, f8E8M0FNU) -> (f32, f32, f32)
  return %v68 : f32
}

