//! MLIR's `tensor` dialect.

use foldir_ir::Dialect;

/// The `tensor` dialect.
pub static TENSOR: Dialect = Dialect::new("tensor");
