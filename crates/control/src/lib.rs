//! MLIR's `cf` and `scf` dialects.

use foldir_ir::Dialect;

/// The `cf` dialect.
pub static CF: Dialect = Dialect::new("cf");

/// The `scf` dialect.
pub static SCF: Dialect = Dialect::new("scf");
