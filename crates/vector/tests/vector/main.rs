//! Tests of the `vector` dialect.

mod effects;
mod syntax;

const ARGUMENTS: &str = "%arg0: memref<8x8xf32>, %arg1: tensor<8x8xf32>, %arg2: index, %arg3: f32, \
     %arg4: vector<4xf32>, %arg5: vector<4xi1>, %arg6: vector<4x4xf32>, %arg7: vector<[4]xf32>";
