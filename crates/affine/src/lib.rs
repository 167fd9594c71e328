//! The index arithmetic of MLIR's `affine` dialect. Its other ops pass through in generic form.
//!
//! Arithmetic here is that of the integers, and a result that no index holds is poison. So an
//! expression means the same however its terms are arranged.

mod common;
mod ops;

use foldir_arith::{ARITH, materialize};
use foldir_ir::Dialect;

pub use self::ops::*;

/// The `affine` dialect, as far as its index arithmetic.
pub static AFFINE: Dialect = Dialect {
    ops: &[Apply::DEF, Delinearize::DEF, Linearize::DEF, Max::DEF, Min::DEF],
    directives: &[ops::MapOperands::DEF],
    dependencies: &[&ARITH],
    is_partial: true,
    materialize: Some(materialize),
    ..Dialect::new("affine")
};
