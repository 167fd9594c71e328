//! Float arithmetic.

mod rules;

use foldir_ir::{Defaulted, Eval, Evaluated, Op, one, op, ops, same};
use foldir_numeric::Rounding::NearestEven;
use foldir_numeric::{Fault, FloatOp, FloatUnary, NanMode, Tensor};

use self::rules::*;
use crate::common::{fold_inline, idempotent, spread_poison};
use crate::constraints::FLOATS;
use crate::lanes::{binding, elementwise};
use crate::{ARITH, FastMath};

op! {
    /// The operand with its sign flipped.
    NegF = "arith.negf" in ARITH {
        operands: (input: FLOATS = same(result)),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: FLOATS),
        traits: PURE,
        format: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        evaluate: negate,
        rules: [negate_twice, spread_poison, fold_inline],
    }
}

ops! {
    /// Arithmetic on two floats, rounded to nearest even.
    FloatBinary in ARITH {
        operands: (lhs: FLOATS = same(result), rhs: FLOATS = same(result)),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: FLOATS),
        traits: PURE,
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    }
    /// The sum.
    AddF = "arith.addf" {
        traits: COMMUTATIVE,
        evaluate: binary(FloatOp::Add(NearestEven)),
        rules: [zero_is_neutral, spread_poison, fold_inline],
    }
    /// The difference.
    SubF = "arith.subf" {
        evaluate: binary(FloatOp::Sub(NearestEven)),
        rules: [zero_is_neutral, spread_poison, fold_inline],
    }
    /// The product.
    MulF = "arith.mulf" {
        traits: COMMUTATIVE,
        evaluate: binary(FloatOp::Mul(NearestEven)),
        rules: [one_is_neutral, zero_absorbs, spread_poison, fold_inline, negations_cancel],
    }
    /// The quotient.
    DivF = "arith.divf" {
        evaluate: binary(FloatOp::Div(NearestEven)),
        rules: [one_is_neutral, spread_poison, fold_inline, negations_cancel],
    }
    /// The remainder that has the sign of the dividend.
    RemF = "arith.remf" {
        evaluate: binary(FloatOp::Rem),
        rules: [spread_poison, fold_inline],
    }
    /// The greater operand, or a NaN if either is one.
    MaximumF = "arith.maximumf" {
        traits: COMMUTATIVE,
        evaluate: binary(FloatOp::Max(NanMode::Propagate)),
        rules: [idempotent, infinity_is_neutral, spread_poison, fold_inline],
    }
    /// The lesser operand, or a NaN if either is one.
    MinimumF = "arith.minimumf" {
        traits: COMMUTATIVE,
        evaluate: binary(FloatOp::Min(NanMode::Propagate)),
        rules: [idempotent, infinity_is_neutral, spread_poison, fold_inline],
    }
    /// The greater operand that is not a NaN.
    MaxNumF = "arith.maxnumf" {
        traits: COMMUTATIVE,
        evaluate: binary(FloatOp::Max(NanMode::Ignore)),
        rules: [idempotent, nan_is_neutral, spread_poison, fold_inline],
    }
    /// The lesser operand that is not a NaN.
    MinNumF = "arith.minnumf" {
        traits: COMMUTATIVE,
        evaluate: binary(FloatOp::Min(NanMode::Ignore)),
        rules: [idempotent, nan_is_neutral, spread_poison, fold_inline],
    }
}

/// Runs `kernel` on the operands of `op`, with poison where they or the result break `flags`.
pub(crate) fn assuming<const N: usize>(
    op: Op<'_>,
    flags: FastMath,
    eval: &mut Eval<'_>,
    kernel: impl FnOnce([&Tensor; N]) -> Result<Tensor, Fault>,
) -> Evaluated {
    let assumptions = foldir_numeric::FastMath::from(binding(flags, eval));
    elementwise(op, eval, |operands| one(assumptions.around(operands, kernel)))
}

fn negate(op: NegF, eval: &mut Eval) -> Evaluated {
    assuming(*op, op.fastmath(), eval, |[input]| FloatUnary::Neg.apply(input))
}

fn binary(kernel: FloatOp) -> impl Fn(FloatBinary, &mut Eval) -> Evaluated {
    move |op, eval| assuming(*op, op.fastmath(), eval, |[lhs, rhs]| kernel.apply(lhs, rhs))
}
