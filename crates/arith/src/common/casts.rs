//! The one folder behind all casts.

use foldir_ir::{Eval, Evaluated, Op, one};
use foldir_numeric::{Cast, FastMath, Fault};

use super::lanes::{element, elementwise};

/// Evaluates `op`, of any dialect, as the `cast` of its first operand to its result type.
///
/// Scalars, splats and dense data all take this path, and a splat stays one. An element that does
/// not convert is poison to the interpreter, and makes a fold fail as a whole.
pub fn evaluate_cast(op: Op<'_>, cast: Cast, eval: &mut Eval<'_>) -> Evaluated {
    convert(op, cast, FastMath::default(), eval)
}

/// Like [`evaluate_cast`], with poison where the operand or result breaks `assumptions`.
pub(crate) fn convert(op: Op, cast: Cast, assumptions: FastMath, eval: &mut Eval) -> Evaluated {
    let is_folding = eval.machine().is_folding();
    elementwise(op, eval, |[input]| {
        let result = assumptions.around([input], |[x]| cast.apply(x, element(op, op.ty())))?;
        if is_folding && result.has_poison() && !input.has_poison() {
            return Err(Fault::undefined("an element does not convert"));
        }
        one(Ok(result))
    })
}
