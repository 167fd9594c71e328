//! torch-mlir's `tm_tensor` dialect: the few ops that its models need beyond `linalg`.

mod common;
mod ops;

use foldir_ir::Dialect;
use foldir_tensor::{TENSOR, materialize};

pub use self::ops::*;

/// The `tm_tensor` dialect.
pub static TM_TENSOR: Dialect = Dialect {
    ops: &[Attention::DEF, Scan::DEF, Scatter::DEF, Sort::DEF, TopK::DEF, Yield::DEF],
    dependencies: &[&TENSOR],
    materialize: Some(materialize),
    ..Dialect::new("tm_tensor")
};
