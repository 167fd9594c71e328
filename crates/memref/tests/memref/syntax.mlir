module {
  memref.global "private" constant @c : memref<2xi32> = dense<[1, 2]> {alignment = 64 : i64}
  memref.global @u : memref<2xi32> = uninitialized
  memref.global "private" @e : memref<2xi32>
  ml_program.global private mutable @m(dense<4> : tensor<4xi32>) : tensor<?xi32>
  ml_program.global private @k(#ml_program.extern : tensor<4xi32>) : tensor<4xi32>
  ml_program.func private @ext(i32) -> i32
  ml_program.func @g(%arg0: i32) -> i32 attributes {a.b} {
    ml_program.return %arg0 : i32
  }
  ml_program.subgraph @sg(%arg0: tensor<?xi32>) -> tensor<?xi32> {
    %0 = ml_program.token
    %result, %token = ml_program.global_load_graph @m ordering(() -> !ml_program.token) : tensor<?xi32>
    %1 = ml_program.global_store_graph @m = %arg0 ordering(%0, %token -> !ml_program.token) : tensor<?xi32>
    ml_program.output %result : tensor<?xi32>
  }
  func.func @f(%arg0: memref<4x?xf32>, %arg1: index, %arg2: f32, %arg3: memref<64xi8>, %arg4: tensor<4x?xf32>, %arg5: i1, %arg6: memref<1xindex>) {
    %alloc = memref.alloc(%arg1) {alignment = 8 : i64} : memref<4x?xf32>
    %alloca = memref.alloca()[%arg1] {alignment = 8 : i64} : memref<4xf32, strided<[1], offset: ?>>
    %0 = memref.realloc %arg3(%arg1) {alignment = 8 : i64} : memref<64xi8> to memref<?xi8>
    %assume_align = memref.assume_alignment %arg0, 16 : memref<4x?xf32>
    %1:2 = memref.distinct_objects %arg0, %arg3 : memref<4x?xf32>, memref<64xi8>
    %2 = memref.alloca_scope  -> (f32) {
      memref.alloca_scope.return %arg2 : f32
    } {a}
    memref.alloca_scope  {
    }
    %cast = memref.cast %arg0 : memref<4x?xf32> to memref<*xf32>
    memref.copy %arg0, %alloc : memref<4x?xf32> to memref<4x?xf32>
    %dim = memref.dim %arg0, %arg1 : memref<4x?xf32>
    memref.dma_start %arg0[%arg1, %arg1], %alloc[%arg1, %arg1], %arg1, %arg3[%arg1], %arg1, %arg1 : memref<4x?xf32>, memref<4x?xf32>, memref<64xi8>
    memref.dma_wait %arg3[%arg1], %arg1 : memref<64xi8>
    %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<4x?xf32> -> index
    %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<4x?xf32> -> memref<f32>, index, index, index, index, index
    %3 = memref.generic_atomic_rmw %arg0[%arg1, %arg1] : memref<4x?xf32> {
    ^bb0(%arg7: f32):
      memref.atomic_yield %arg7 : f32
    } {a}
    %4 = memref.get_global @c : memref<2xi32>
    %5 = memref.load %arg0[%arg1, %arg1] {alignment = 4 : i64, nontemporal = true} : memref<4x?xf32>
    %6 = memref.load %arg0[%arg1, %arg1] : memref<4x?xf32>
    memref.store %arg2, %arg0[%arg1, %arg1] {alignment = 4 : i64, nontemporal = true} : memref<4x?xf32>
    %memspacecast = memref.memory_space_cast %arg0 : memref<4x?xf32> to memref<4x?xf32, 1>
    memref.prefetch %arg0[%arg1, %arg1], read, locality<3>, data : memref<4x?xf32>
    %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1], strides: [1] : memref<4x?xf32> to memref<?xf32>
    %7 = memref.rank %arg0 : memref<4x?xf32>
    %reshape = memref.reshape %arg0(%arg6) : (memref<4x?xf32>, memref<1xindex>) -> memref<?xf32>
    %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<4x?xf32> into memref<?xf32>
    %expand_shape = memref.expand_shape %arg3 [[0, 1]] output_shape [8, 8] : memref<64xi8> into memref<8x8xi8>
    %subview = memref.subview %arg3[1] [2] [3] : memref<64xi8> to memref<2xi8, strided<[3], offset: 1>>
    %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) {a} : memref<4x?xf32> to memref<?x4xf32, strided<[1, ?]>>
    %view = memref.view %arg3[%arg1][%arg1] : memref<64xi8> to memref<?xf32>
    %8 = memref.atomic_rmw addf %arg2, %arg0[%arg1, %arg1] : (f32, memref<4x?xf32>) -> f32
    memref.dealloc %alloc : memref<4x?xf32>
    %9 = bufferization.alloc_tensor(%arg1) size_hint=%arg1 {memory_space = 1 : i64} : tensor<4x?xf32>
    %10 = bufferization.alloc_tensor() copy(%arg4) : tensor<4x?xf32>
    %11 = bufferization.clone %arg0 : memref<4x?xf32> to memref<4x?xf32>
    %12 = bufferization.materialize_in_destination %arg4 in %9 : (tensor<4x?xf32>, tensor<4x?xf32>) -> tensor<4x?xf32>
    bufferization.materialize_in_destination %arg4 in restrict writable %arg0 : (tensor<4x?xf32>, memref<4x?xf32>) -> ()
    bufferization.dealloc_tensor %arg4 : tensor<4x?xf32>
    %13 = bufferization.to_tensor %arg0 restrict writable : memref<4x?xf32> to tensor<4x?xf32>
    %14 = bufferization.to_buffer %arg4 read_only : tensor<4x?xf32> to memref<4x?xf32>
    %15 = bufferization.dealloc (%arg0 : memref<4x?xf32>) if (%arg5) retain (%arg3 : memref<64xi8>)
    bufferization.dealloc
    %m = ml_program.global_load @m : tensor<?xi32>
    %k = ml_program.global_load_const @k : tensor<4xi32>
    ml_program.global_store @m = %m : tensor<?xi32>
    return
  }
}
