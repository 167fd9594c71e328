//! MLIR's TOSA dialect, with the quant types.

mod attributes;
mod constant;
mod constraints;
mod extent;
mod quant;
mod types;

use foldir_ir::Dialect;

pub use self::attributes::{BlockSize, NanPropagation, ResizeMode, RoundingMode};
pub use self::constant::*;
pub use self::quant::QUANT;
pub use self::types::{shape_rank, shape_type};

/// The `tosa` dialect.
pub static TOSA: Dialect = Dialect {
    ops: &[
        // Constants
        Const::DEF,
        ConstShape::DEF,
        Identity::DEF,
    ],
    types: &[&types::SHAPE_TYPE, &types::MXINT8_TYPE],
    enums: &[BlockSize::DEF, NanPropagation::DEF, ResizeMode::DEF, RoundingMode::DEF],
    dependencies: &[&foldir_tensor::TENSOR, &QUANT],
    materialize: Some(materialize),
    ..Dialect::new("tosa")
};
