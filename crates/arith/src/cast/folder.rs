//! The one folder behind all casts.

use foldir_ir::{Eval, Evaluated, Matched, Op, Rewrite, one, require};
use foldir_numeric::{Cast, FastMath, Fault, Rounding};

use crate::common::is_inline_constant;
use crate::lanes::{element, elementwise};

/// Evaluates `op`, of any dialect, as the `cast` of its first operand to its result type.
///
/// Scalars, splats and dense data all take this path, and a splat stays one. An element that does
/// not convert is poison to the interpreter, and makes a fold fail as a whole.
pub fn evaluate_cast(op: Op<'_>, cast: Cast, eval: &mut Eval<'_>) -> Evaluated {
    convert(op, cast, FastMath::default(), eval)
}

pub(super) fn convert(op: Op, cast: Cast, assumptions: FastMath, eval: &mut Eval) -> Evaluated {
    let is_folding = eval.machine().is_folding();
    elementwise(op, eval, |[input]| {
        let result = assumptions.around([input], |[x]| cast.apply(x, element(op, op.ty())))?;
        if is_folding && result.has_poison() && !input.has_poison() {
            return Err(Fault::undefined("an element does not convert"));
        }
        one(Ok(result))
    })
}

/// `truncf(constant)` → a constant, if no element is rounded
pub(super) fn fold_exactly(op: Op, rewrite: &mut Rewrite) -> Matched {
    /// Data that rounds at all nearly always does so this early, which spares converting the rest.
    const SAMPLE: usize = 16;
    let input = Some(op.operand(0)).filter(|&input| is_inline_constant(input))?.constant()?;
    let (from, to) =
        (op.operand(0).ty().element().float_format()?, op.ty().element().float_format()?);
    let may_be_exact = |bits| from.convert_exactly(&bits, to).is_some() || from.is_nan(&bits);
    require((0..input.len().min(SAMPLE)).map(|index| input.get(index)).all(may_be_exact))?;
    let results = rewrite.evaluate()?;
    let converts_back = || {
        let back = Cast::Float(Rounding::NearestEven).apply(&results[0], input.element());
        back.is_ok_and(|back| back == input)
    };
    require((input.len() > SAMPLE && to.includes(from)) || converts_back())?;
    rewrite.replace_with_constants(results)
}
