//! Float arithmetic.

use foldir_ir::{Defaulted, Eval, Evaluated, Op, one, op, ops, same};
use foldir_numeric::Rounding::NearestEven;
use foldir_numeric::{Fault, FloatOp, FloatUnary, NanMode, Tensor};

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
        evaluate: |op: NegF, eval| assuming(*op, op.fastmath(), eval, |[x]| FloatUnary::Neg.apply(x)),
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
    }
    /// The difference.
    SubF = "arith.subf" {
        evaluate: binary(FloatOp::Sub(NearestEven)),
    }
    /// The product.
    MulF = "arith.mulf" {
        traits: COMMUTATIVE,
        evaluate: binary(FloatOp::Mul(NearestEven)),
    }
    /// The quotient.
    DivF = "arith.divf" {
        evaluate: binary(FloatOp::Div(NearestEven)),
    }
    /// The remainder that has the sign of the dividend.
    RemF = "arith.remf" {
        evaluate: binary(FloatOp::Rem),
    }
    /// The greater operand, or a NaN if either is one.
    MaximumF = "arith.maximumf" {
        traits: COMMUTATIVE,
        evaluate: binary(FloatOp::Max(NanMode::Propagate)),
    }
    /// The lesser operand, or a NaN if either is one.
    MinimumF = "arith.minimumf" {
        traits: COMMUTATIVE,
        evaluate: binary(FloatOp::Min(NanMode::Propagate)),
    }
    /// The greater operand that is not a NaN.
    MaxNumF = "arith.maxnumf" {
        traits: COMMUTATIVE,
        evaluate: binary(FloatOp::Max(NanMode::Ignore)),
    }
    /// The lesser operand that is not a NaN.
    MinNumF = "arith.minnumf" {
        traits: COMMUTATIVE,
        evaluate: binary(FloatOp::Min(NanMode::Ignore)),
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

fn binary(kernel: FloatOp) -> impl Fn(FloatBinary, &mut Eval) -> Evaluated {
    move |op, eval| assuming(*op, op.fastmath(), eval, |[lhs, rhs]| kernel.apply(lhs, rhs))
}
