//! MLIR's TOSA dialect, with the quant types.

mod attributes;
mod block_scaled;
mod constant;
mod constraints;
mod control;
mod convolution;
mod extent;
mod fourier;
mod gather;
mod matmul;
mod pool;
mod quant;
mod rescale;
mod resize;
mod types;
mod variable;
mod window;
mod zero_point;

use foldir_ir::Dialect;

pub use self::attributes::{BlockSize, NanPropagation, ResizeMode, RoundingMode};
pub use self::block_scaled::*;
pub use self::constant::*;
pub use self::control::*;
pub use self::convolution::*;
pub use self::fourier::*;
pub use self::gather::*;
pub use self::matmul::*;
pub use self::pool::*;
pub use self::quant::QUANT;
pub use self::rescale::*;
pub use self::resize::*;
pub use self::types::{shape_rank, shape_type};
pub use self::variable::*;

/// The `tosa` dialect.
pub static TOSA: Dialect = Dialect {
    ops: &[
        // Constants
        Const::DEF,
        ConstShape::DEF,
        Identity::DEF,
        // Tensor operators
        AvgPool2d::DEF,
        Conv2d::DEF,
        Conv3d::DEF,
        DepthwiseConv2d::DEF,
        Fft2d::DEF,
        MatMul::DEF,
        MaxPool2d::DEF,
        Rfft2d::DEF,
        TransposeConv2d::DEF,
        // Images, indexing and quantized integers
        ApplyScale::DEF,
        Gather::DEF,
        Rescale::DEF,
        Resize::DEF,
        Scatter::DEF,
        Table::DEF,
        // Control flow and variables
        CondIf::DEF,
        Custom::DEF,
        Variable::DEF,
        VariableRead::DEF,
        VariableWrite::DEF,
        WhileLoop::DEF,
        Yield::DEF,
        // Block-scaled formats
        CastFromBlockScaled::DEF,
        CastToBlockScaled::DEF,
        MatmulTBlockScaled::DEF,
    ],
    types: &[&types::SHAPE_TYPE, &types::MXINT8_TYPE],
    enums: &[BlockSize::DEF, NanPropagation::DEF, ResizeMode::DEF, RoundingMode::DEF],
    dependencies: &[&foldir_tensor::TENSOR, &QUANT],
    materialize: Some(materialize),
    ..Dialect::new("tosa")
};
