//! MLIR's `tensor` dialect.
//!
//! ```
//! use foldir_ir::{Module, Registry, RewriteOptions};
//! use foldir_passes::{Budget, canonicalize};
//!
//! let text = "
//!     func.func @f(%x: tensor<4xi32>) -> index {
//!       %c0 = arith.constant 0 : index
//!       %vague = tensor.cast %x : tensor<4xi32> to tensor<?xi32>
//!       %size = tensor.dim %vague, %c0 : tensor<?xi32>
//!       return %size : index
//!     }";
//! let mut module = Module::parse(text, &Registry::new(&[&foldir_tensor::TENSOR]))?;
//! canonicalize(module.body_mut(), &RewriteOptions::default(), &mut Budget::Unlimited)?;
//! assert!(module.to_string().contains("arith.constant 4 : index"));
//! # Ok::<(), foldir_ir::Diagnostic>(())
//! ```
//!
//! Each op has a typed view, such as [`ExtractSlice`], whose `new` builds one. Other dialects can
//! use [`materialize`] for their constants, and [`cast_to`] and [`fold_cast_into_consumer`] in
//! their rules. [`constant_slice_rule`] folds slices of constants under your own control.

mod attributes;
mod common;
mod constraints;
mod history;
mod ops;

use foldir_affine::AFFINE;
use foldir_arith::ARITH;
use foldir_ir::Dialect;
use foldir_math::COMPLEX;

pub use self::attributes::*;
pub use self::common::casts::{cast_to, fold_cast_into_consumer};
pub use self::common::constants::materialize;
pub use self::ops::*;

/// The `tensor` dialect.
pub static TENSOR: Dialect = Dialect {
    ops: &[
        Bitcast::DEF,
        Cast::DEF,
        CollapseShape::DEF,
        Concat::DEF,
        Dim::DEF,
        Empty::DEF,
        ExpandShape::DEF,
        Extract::DEF,
        ExtractSlice::DEF,
        FromElements::DEF,
        Gather::DEF,
        Generate::DEF,
        Insert::DEF,
        InsertSlice::DEF,
        Pad::DEF,
        ParallelInsertSlice::DEF,
        Rank::DEF,
        Reshape::DEF,
        Scatter::DEF,
        Splat::DEF,
        Yield::DEF,
    ],
    dependencies: &[&AFFINE, &ARITH, &COMPLEX],
    materialize: Some(materialize),
    history: history::HISTORY,
    ..Dialect::new("tensor")
};
