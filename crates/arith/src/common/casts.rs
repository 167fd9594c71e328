//! The one folder behind all casts.

use foldir_ir::{Eval, Evaluated, Op, ScalarFunction};
use foldir_numeric::{Cast, Operation};

use super::lanes::element;

/// Evaluates `op`, of any dialect, as the `cast` of its first operand to its result type.
///
/// Scalars, splats and dense data all take this path, and a splat stays one. An element that does
/// not convert is poison to the interpreter, and makes a fold fail as a whole.
pub fn evaluate_cast(op: Op<'_>, cast: Cast, eval: &mut Eval<'_>) -> Evaluated {
    ScalarFunction::of(cast_to_result(op, cast)).evaluate(op, eval)
}

/// The `cast` to the result type of `op`, of any dialect, for its [`ScalarFunction`].
#[inline]
pub fn cast_to_result(op: Op<'_>, cast: Cast) -> Operation {
    Operation::Cast(cast, element(op, op.ty()))
}
