//! MLIR's TOSA dialect, with the quant types.

mod attributes;
mod block_scaled;
mod block_type;
mod constant;
mod constraints;
mod control;
mod convolution;
mod elementwise;
mod extent;
mod fourier;
mod gather;
mod infer;
mod layout;
mod matmul;
mod pool;
mod quant;
mod quant_bytecode;
mod reduce;
mod rescale;
mod resize;
mod shape;
mod target;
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
pub use self::elementwise::*;
pub use self::fourier::*;
pub use self::gather::*;
pub use self::infer::infer_shapes;
pub use self::layout::*;
pub use self::matmul::*;
pub use self::pool::*;
pub use self::quant::QUANT;
pub use self::reduce::*;
pub use self::rescale::*;
pub use self::resize::*;
pub use self::shape::*;
pub use self::types::{shape_rank, shape_type};
pub use self::variable::*;

/// The `tosa` dialect.
pub static TOSA: Dialect = Dialect {
    ops: &[
        // Constants
        Const::DEF,
        ConstShape::DEF,
        Identity::DEF,
        // Elementwise operators
        Abs::DEF,
        Add::DEF,
        ArithmeticRightShift::DEF,
        BitwiseAnd::DEF,
        BitwiseNot::DEF,
        BitwiseOr::DEF,
        BitwiseXor::DEF,
        Cast::DEF,
        Ceil::DEF,
        Clamp::DEF,
        Clz::DEF,
        Cos::DEF,
        Equal::DEF,
        Erf::DEF,
        Exp::DEF,
        Floor::DEF,
        Greater::DEF,
        GreaterEqual::DEF,
        IntDiv::DEF,
        Log::DEF,
        LogicalAnd::DEF,
        LogicalLeftShift::DEF,
        LogicalNot::DEF,
        LogicalOr::DEF,
        LogicalRightShift::DEF,
        LogicalXor::DEF,
        Maximum::DEF,
        Minimum::DEF,
        Mul::DEF,
        Negate::DEF,
        Pow::DEF,
        Reciprocal::DEF,
        Rsqrt::DEF,
        Select::DEF,
        Sigmoid::DEF,
        Sin::DEF,
        Sub::DEF,
        Tanh::DEF,
        // Reductions
        ArgMax::DEF,
        ArgMin::DEF,
        ReduceAll::DEF,
        ReduceAny::DEF,
        ReduceMax::DEF,
        ReduceMin::DEF,
        ReduceProduct::DEF,
        ReduceSum::DEF,
        // Data layout
        Concat::DEF,
        Pad::DEF,
        Reshape::DEF,
        Reverse::DEF,
        Slice::DEF,
        Tile::DEF,
        Transpose::DEF,
        // Shapes
        AddShape::DEF,
        AssertEqualShape::DEF,
        ConcatShape::DEF,
        Dim::DEF,
        DivCeilShape::DEF,
        DivFloorShape::DEF,
        Exp2Shape::DEF,
        Log2CeilShape::DEF,
        Log2FloorShape::DEF,
        MaxShape::DEF,
        MinShape::DEF,
        ModShape::DEF,
        MulShape::DEF,
        SliceShape::DEF,
        SubShape::DEF,
        // Tensor operators
        AvgPool2d::DEF,
        AvgPool2dAdaptive::DEF,
        Conv2d::DEF,
        Conv3d::DEF,
        DepthwiseConv2d::DEF,
        Fft2d::DEF,
        MatMul::DEF,
        MatMulT::DEF,
        MaxPool2d::DEF,
        MaxPool2dAdaptive::DEF,
        Rfft2d::DEF,
        TransposeConv2d::DEF,
        // Images, indexing and quantized integers
        ApplyScale::DEF,
        Gather::DEF,
        Rescale::DEF,
        Resize::DEF,
        RowGather::DEF,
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
        Conv2dBlockScaled::DEF,
        MatmulTBlockScaled::DEF,
        ReshapeBlockScaled::DEF,
        RowGatherBlockScaled::DEF,
    ],
    types: &[&types::SHAPE_TYPE, &types::MXINT8_TYPE, &block_type::BLOCK_SCALED_TYPE],
    attributes: &[&target::TARGET, &target::CONV, &target::MATMUL, &target::PAD, &target::UNARY],
    enums: &[
        &target::EXTENSION,
        &target::LEVEL,
        &target::PROFILE,
        &target::VERSION,
        BlockSize::DEF,
        NanPropagation::DEF,
        ResizeMode::DEF,
        RoundingMode::DEF,
    ],
    dependencies: &[&foldir_tensor::TENSOR, &QUANT],
    materialize: Some(materialize),
    encoded_number: Some(block_type::encoded_number),
    ..Dialect::new("tosa")
};
