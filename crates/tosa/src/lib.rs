//! MLIR's TOSA dialect, with the quant types.

use foldir_ir::Dialect;

/// The `tosa` dialect.
pub static TOSA: Dialect = Dialect::new("tosa");
