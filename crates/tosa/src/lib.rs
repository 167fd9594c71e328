//! MLIR's TOSA dialect, with the quant types.
//!
//! ```
//! use foldir_ir::{Module, Registry, RewriteOptions};
//! use foldir_passes::{Budget, canonicalize};
//!
//! let text = "
//!     func.func @f(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
//!       %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
//!       %y = tosa.transpose %t {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
//!       return %y : tensor<2x3xf32>
//!     }";
//! let mut module = Module::parse(text, &Registry::new(&[&foldir_tosa::TOSA]))?;
//! canonicalize(module.body_mut(), &RewriteOptions::default(), &mut Budget::Unlimited)?;
//! assert!(module.to_string().contains("return %arg0"));
//! # Ok::<(), foldir_ir::Diagnostic>(())
//! ```
//!
//! Each op has a typed view, such as [`Conv2d`], whose `new` builds one. Rules can make constants
//! with [`materialize`] and [`shape_constant`]. [`infer_shapes`] is `--tosa-infer-shapes`.

mod attributes;
mod common;
pub mod conform;
mod constraints;
mod history;
mod ops;
mod shapes;
mod syntax;
mod types;

use foldir_ir::Dialect;
use foldir_tensor::TENSOR;

use self::attributes::target;
pub use self::attributes::*;
pub use self::common::constants::{materialize, shape_constant};
pub use self::ops::*;
pub use self::shapes::{SHAPE_INFERENCE, infer_and_fold_shapes, infer_shapes, static_size_rules};
use self::types::{block_scaled, quant};
pub use self::types::{shape_rank, shape_type};

/// The `tosa` dialect.
pub static TOSA: Dialect = Dialect {
    ops: &[
        Abs::DEF,
        Add::DEF,
        AddShape::DEF,
        ApplyScale::DEF,
        ArgMax::DEF,
        ArgMin::DEF,
        ArithmeticRightShift::DEF,
        AssertEqualShape::DEF,
        AvgPool2d::DEF,
        AvgPool2dAdaptive::DEF,
        BitwiseAnd::DEF,
        BitwiseNot::DEF,
        BitwiseOr::DEF,
        BitwiseXor::DEF,
        Cast::DEF,
        CastFromBlockScaled::DEF,
        CastToBlockScaled::DEF,
        Ceil::DEF,
        Clamp::DEF,
        Clz::DEF,
        Concat::DEF,
        ConcatShape::DEF,
        CondIf::DEF,
        Const::DEF,
        ConstShape::DEF,
        Conv2d::DEF,
        Conv2dBlockScaled::DEF,
        Conv3d::DEF,
        Cos::DEF,
        Custom::DEF,
        DepthwiseConv2d::DEF,
        Dim::DEF,
        DivCeilShape::DEF,
        DivFloorShape::DEF,
        Equal::DEF,
        Erf::DEF,
        Exp2Shape::DEF,
        Exp::DEF,
        Fft2d::DEF,
        Floor::DEF,
        Gather::DEF,
        Greater::DEF,
        GreaterEqual::DEF,
        Identity::DEF,
        IntDiv::DEF,
        Log2CeilShape::DEF,
        Log2FloorShape::DEF,
        Log::DEF,
        LogicalAnd::DEF,
        LogicalLeftShift::DEF,
        LogicalNot::DEF,
        LogicalOr::DEF,
        LogicalRightShift::DEF,
        LogicalXor::DEF,
        MatMul::DEF,
        MatMulT::DEF,
        MatmulTBlockScaled::DEF,
        MaxPool2d::DEF,
        MaxPool2dAdaptive::DEF,
        MaxShape::DEF,
        Maximum::DEF,
        MinShape::DEF,
        Minimum::DEF,
        ModShape::DEF,
        Mul::DEF,
        MulShape::DEF,
        Negate::DEF,
        Pad::DEF,
        Pow::DEF,
        Reciprocal::DEF,
        ReduceAll::DEF,
        ReduceAny::DEF,
        ReduceMax::DEF,
        ReduceMin::DEF,
        ReduceProduct::DEF,
        ReduceSum::DEF,
        Rescale::DEF,
        Reshape::DEF,
        ReshapeBlockScaled::DEF,
        Resize::DEF,
        Reverse::DEF,
        Rfft2d::DEF,
        RowGather::DEF,
        RowGatherBlockScaled::DEF,
        Rsqrt::DEF,
        Scatter::DEF,
        Select::DEF,
        Sigmoid::DEF,
        Sin::DEF,
        Slice::DEF,
        SliceShape::DEF,
        Sub::DEF,
        SubShape::DEF,
        Table::DEF,
        Tanh::DEF,
        Tile::DEF,
        Transpose::DEF,
        TransposeConv2d::DEF,
        Variable::DEF,
        VariableRead::DEF,
        VariableWrite::DEF,
        WhileLoop::DEF,
        Yield::DEF,
    ],
    types: &[types::ShapeType::DEF, types::MxInt8::DEF, &block_scaled::BLOCK_SCALED_TYPE],
    attributes: &[
        &block_scaled::BLOCK_SHAPE_ATTRIBUTE,
        &target::TARGET,
        target::Conv::DEF,
        target::MatMul::DEF,
        target::Pad::DEF,
        target::Unary::DEF,
    ],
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
    dependencies: &[&TENSOR, &QUANT],
    materialize: Some(materialize),
    encoded_number: Some(block_scaled::encoded_number),
    directives: &[syntax::Clauses::DEF],
    history: history::HISTORY,
    ..Dialect::new("tosa")
};

/// The `quant` dialect.
pub static QUANT: Dialect = Dialect {
    ops: &[DequantizeCast::DEF, QuantizeCast::DEF, StorageCast::DEF],
    types: &[quant::Uniform::DEF, quant::Any::DEF, quant::Calibrated::DEF, quant::Quantile::DEF],
    dependencies: &[&foldir_tensor::TENSOR],
    materialize: Some(foldir_tensor::materialize),
    decode_type: Some(quant::bytecode::decode_type),
    ..Dialect::new("quant")
};
