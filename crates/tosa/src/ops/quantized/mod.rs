//! Arithmetic on quantized integers.

mod rescale;
mod table;

use foldir_ir::Op;
use foldir_numeric::Fault;

pub use self::rescale::*;
pub use self::table::*;
use crate::types::is_signed;

/// Fails unless all operands and results of `op` are signed, as its kernel reads them.
fn require_signed(op: Op<'_>) -> Result<(), Fault> {
    let holds = op.operands().chain(op.results()).all(|value| is_signed(value.ty()));
    holds.then_some(()).ok_or_else(|| Fault::unsupported(format!("an unsigned {}", op.name())))
}
