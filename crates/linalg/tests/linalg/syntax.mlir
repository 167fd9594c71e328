#map = affine_map<(d0, d1, d2) -> (d2, d0)>
#map1 = affine_map<(d0, d1, d2) -> (d2, d1)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1)>
#map3 = affine_map<(d0, d1) -> (d1, d0)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
module {
  func.func @main(%arg0: tensor<4x4xf32>, %arg1: tensor<4xf32>, %arg2: f32, %arg3: memref<4x4xf32>, %arg4: tensor<4x4xi8>, %arg5: tensor<2x2x2x2xf32>) {
    %0 = linalg.matmul {note} ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    %1 = linalg.matmul indexing_maps = [#map, #map1, #map2] {cast = #linalg.type_fn<cast_unsigned>} ins(%arg4, %arg4 : tensor<4x4xi8>, tensor<4x4xi8>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    %2 = linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [#map3, #map4] ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    %mapped = linalg.map { arith.addf {fastmath = #arith.fastmath<nnan>} } ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) {note}
    %mapped_0 = linalg.map outs(%arg0 : tensor<4x4xf32>)
      (%init: f32) {
        linalg.yield %arg2 : f32
      }
    %reduced = linalg.reduce { arith.subf } ins(%arg0 : tensor<4x4xf32>) outs(%arg1 : tensor<4xf32>) dimensions = [1]  {note}
    %transposed = linalg.transpose ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) permutation = [1, 0]  {note}
    %broadcasted = linalg.broadcast ins(%arg1 : tensor<4xf32>) outs(%arg0 : tensor<4x4xf32>) dimensions = [1]  {note}
    linalg.fill ins(%arg2 : f32) outs(%arg3 : memref<4x4xf32>)
    %pack = linalg.pack %arg0 padding_value(%arg2 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %arg5 : tensor<4x4xf32> -> tensor<2x2x2x2xf32>
    %unpack = linalg.unpack %arg5 inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %arg0 : tensor<2x2x2x2xf32> -> tensor<4x4xf32>
    %3 = linalg.softmax dimension(1) ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    %4 = linalg.generic {doc = "flip", indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) attrs =  {note} {
    ^bb0(%in: f32, %out: f32):
      %5 = linalg.index 0 : index
      linalg.yield %in : f32
    } -> tensor<4x4xf32>
    return
  }
}
