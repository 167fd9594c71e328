//! MLIR's `arith` dialect, with its companions `ub.poison` and `vector.broadcast`.

mod constant;

use foldir_ir::Dialect;

pub use self::constant::*;

/// The `arith` dialect.
pub static ARITH: Dialect =
    Dialect { ops: &[Constant::DEF], materialize: Some(materialize), ..Dialect::new("arith") };
