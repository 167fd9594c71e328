//! MLIR's `linalg` dialect.
//!
//! ```
//! use foldir_ir::{Module, Registry};
//! use foldir_passes::{Budget, FoldOptions, fold_constants};
//!
//! let text = "
//!     func.func @f() -> tensor<2xi32> {
//!       %m = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
//!       %v = arith.constant dense<[10, 1]> : tensor<2xi32>
//!       %y = linalg.matvec ins(%m, %v : tensor<2x2xi32>, tensor<2xi32>)
//!                          outs(%v : tensor<2xi32>) -> tensor<2xi32>
//!       return %y : tensor<2xi32>
//!     }";
//! let mut module = Module::parse(text, &Registry::new(&[&foldir_linalg::LINALG]))?;
//! fold_constants(module.body_mut(), &FoldOptions::default(), &mut Budget::Unlimited);
//! assert!(module.to_string().contains("dense<[22, 35]>"));
//! # Ok::<(), foldir_ir::Diagnostic>(())
//! ```
//!
//! Most ops are *structured*: a nest of [`Loops`] runs a region on one element of each operand.
//! They share one verifier, one evaluator and most rules. A named op, such as [`Matmul`], is made
//! without its region, which follows from its name and types.

mod attributes;
mod common;
mod constraints;
mod history;
mod ops;

use foldir_ir::{Dialect, Tier};

pub use self::attributes::*;
pub use self::common::loops::Loops;
use self::common::syntax;
pub use self::ops::*;

/// The `linalg` dialect.
pub static LINALG: Dialect = Dialect {
    tier: Tier::FoldedFor("tensors"),
    ops: &[
        Abs::DEF,
        Add::DEF,
        BatchMatmul::DEF,
        BatchMatvec::DEF,
        BatchMmt4D::DEF,
        BatchReduceMatmul::DEF,
        BatchVecmat::DEF,
        Broadcast::DEF,
        Ceil::DEF,
        Contract::DEF,
        Conv1D::DEF,
        Conv1DNcwFcw::DEF,
        Conv1DNwcWcf::DEF,
        Conv2D::DEF,
        Conv2DNchwFchw::DEF,
        Conv2DNchwFchwQ::DEF,
        Conv2DNgchwFgchw::DEF,
        Conv2DNgchwGfchw::DEF,
        Conv2DNgchwGfchwQ::DEF,
        Conv2DNhwcFhwc::DEF,
        Conv2DNhwcFhwcQ::DEF,
        Conv2DNhwcHwcf::DEF,
        Conv2DNhwcHwcfQ::DEF,
        Conv2DNhwgcGfhwc::DEF,
        Conv2DNhwgcGfhwcQ::DEF,
        Conv3D::DEF,
        Conv3DNcdhwFcdhw::DEF,
        Conv3DNdhwcDhwcf::DEF,
        Conv3DNdhwcDhwcfQ::DEF,
        CopyOp::DEF,
        DepthwiseConv1DNcwCw::DEF,
        DepthwiseConv1DNwcWc::DEF,
        DepthwiseConv1DNwcWcm::DEF,
        DepthwiseConv2DNchwChw::DEF,
        DepthwiseConv2DNhwcHwc::DEF,
        DepthwiseConv2DNhwcHwcQ::DEF,
        DepthwiseConv2DNhwcHwcm::DEF,
        DepthwiseConv2DNhwcHwcmQ::DEF,
        DepthwiseConv3DNcdhwCdhw::DEF,
        DepthwiseConv3DNdhwcDhwc::DEF,
        DepthwiseConv3DNdhwcDhwcm::DEF,
        Div::DEF,
        DivUnsigned::DEF,
        Dot::DEF,
        Elementwise::DEF,
        Erf::DEF,
        Exp::DEF,
        Fill::DEF,
        FillRng2D::DEF,
        Floor::DEF,
        Generic::DEF,
        Index::DEF,
        Log::DEF,
        Map::DEF,
        Matmul::DEF,
        Matvec::DEF,
        Max::DEF,
        Min::DEF,
        Mmt4D::DEF,
        Mul::DEF,
        NegF::DEF,
        Pack::DEF,
        PoolingNchwMax::DEF,
        PoolingNchwSum::DEF,
        PoolingNcwMax::DEF,
        PoolingNcwSum::DEF,
        PoolingNdhwcMax::DEF,
        PoolingNdhwcMin::DEF,
        PoolingNdhwcSum::DEF,
        PoolingNhwcMax::DEF,
        PoolingNhwcMaxUnsigned::DEF,
        PoolingNhwcMin::DEF,
        PoolingNhwcMinUnsigned::DEF,
        PoolingNhwcSum::DEF,
        PoolingNwcMax::DEF,
        PoolingNwcMaxUnsigned::DEF,
        PoolingNwcMin::DEF,
        PoolingNwcMinUnsigned::DEF,
        PoolingNwcSum::DEF,
        PowF::DEF,
        QuantizedBatchMatmul::DEF,
        QuantizedMatmul::DEF,
        Reciprocal::DEF,
        Reduce::DEF,
        Round::DEF,
        Rsqrt::DEF,
        ScaledContract::DEF,
        Select::DEF,
        Softmax::DEF,
        Sqrt::DEF,
        Square::DEF,
        Sub::DEF,
        Tanh::DEF,
        Transpose::DEF,
        UnPack::DEF,
        Vecmat::DEF,
        WinogradFilterTransform::DEF,
        WinogradInputTransform::DEF,
        WinogradOutputTransform::DEF,
        Yield::DEF,
    ],
    enums: &[ElementwiseKind::DEF, IteratorType::DEF, TypeFn::DEF],
    directives: &[
        ops::GenericAttributes::DEF,
        ops::GenericTraits::DEF,
        ops::KindOfFunction::DEF,
        syntax::CustomMaps::DEF,
        syntax::LateAttributes::DEF,
        syntax::ResultsLike::DEF,
    ],
    dependencies: &[&foldir_math::COMPLEX, &foldir_math::MATH, &foldir_tensor::TENSOR],
    materialize: Some(foldir_tensor::materialize),
    history: history::HISTORY,
    ..Dialect::new("linalg")
};
