//! Conversion between element types.

use foldir_ir::{Eval, Evaluated, Matched, Rewrite, one, op, require};

use super::verify_same_shape;
use crate::TOSA;
use crate::constant::fold_splats;
use crate::constraints::{FORMAT, TENSOR};
use crate::extent::shaped_like_input;
use crate::types::is_signed;

op! {
    /// Each element in another type. A float rounds to the nearest integer and saturates, an
    /// integer wraps, and a quantized element counts as its stored integer.
    Cast = "tosa.cast" in TOSA {
        operands: (input: TENSOR),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        verify: verify_same_shape,
        infer: shaped_like_input,
        evaluate: evaluate_cast,
        rules: [cast_to_own_type, cast_of_splat],
    }
}

fn evaluate_cast(op: Cast, eval: &mut Eval) -> Evaluated {
    let ([input], to) = (eval.operands(), eval.element(op.ty())?);
    let from = (input.element(), is_signed(op.input().ty()));
    one(foldir_numeric::Cast::tosa(from, (to, is_signed(op.ty()))).apply(input, to))
}

/// `cast(x)` → `x`, if the type stays
fn cast_to_own_type(op: Cast, rewrite: &mut Rewrite) -> Matched {
    require(op.input().ty() == op.ty())?;
    rewrite.replace(op.input())
}

/// `cast(splat)` → `splat`, between integers and floats
fn cast_of_splat(op: Cast, rewrite: &mut Rewrite) -> Matched {
    op.input().ty().element().width()?;
    fold_splats(*op, rewrite)
}
