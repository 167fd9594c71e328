//! Float arithmetic.

mod rules;

use foldir_ir::{
    AttributeSlot, Defaulted, Latitude, Optional, ScalarFunction, Since24, op, ops, same,
};
use foldir_numeric::{FloatOp, FloatUnary, NanMode, Rounding};

use self::rules::*;
use crate::common::rules::{fold_inline, idempotent, spread_poison};
use crate::constraints::FLOATS;
use crate::{ARITH, FastMath, RoundingMode};

/// The rounding mode of a sum, difference, product or quotient, which follows its flags.
type Mode = Since24<Optional<RoundingMode>>;
const MODE_SLOT: usize = 1;

const ROUNDED_FORMAT: &str =
    "$lhs `,` $rhs ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";

op! {
    /// The operand, or for a denormal the zero of its sign.
    FlushDenormals = "arith.flush_denormals" in ARITH {
        operands: (input: FLOATS = same(result)),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: FLOATS),
        traits: PURE | SINCE_24,
        format: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        interfaces: [ScalarFunction: flush, Latitude: FastMath::latitude_of],
        rules: [flush_twice, spread_poison, fold_inline],
    }
}

op! {
    /// The operand with its sign flipped.
    NegF = "arith.negf" in ARITH {
        operands: (input: FLOATS = same(result)),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: FLOATS),
        traits: PURE,
        format: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        interfaces: [ScalarFunction: negate, Latitude: FastMath::latitude_of_sign],
        rules: [negate_twice, spread_poison, fold_inline],
    }
}

ops! {
    /// Arithmetic on two floats, rounded to nearest even unless LLVM 24's op says otherwise.
    FloatBinary in ARITH {
        operands: (lhs: FLOATS = same(result), rhs: FLOATS = same(result)),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: FLOATS),
        traits: PURE,
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        interfaces: [Latitude: FastMath::latitude_of],
    }
    /// The sum.
    AddF = "arith.addf" {
        attributes: (fastmath: Defaulted<FastMath>, rounding as "roundingmode": Mode),
        traits: COMMUTATIVE,
        format: ROUNDED_FORMAT,
        interfaces: [ScalarFunction: rounded(FloatOp::Add)],
        rules: [float_zero_is_neutral, spread_poison, fold_inline],
    }
    /// The difference.
    SubF = "arith.subf" {
        attributes: (fastmath: Defaulted<FastMath>, rounding as "roundingmode": Mode),
        format: ROUNDED_FORMAT,
        interfaces: [ScalarFunction: rounded(FloatOp::Sub)],
        rules: [float_zero_is_neutral, spread_poison, fold_inline],
    }
    /// The product.
    MulF = "arith.mulf" {
        attributes: (fastmath: Defaulted<FastMath>, rounding as "roundingmode": Mode),
        traits: COMMUTATIVE,
        format: ROUNDED_FORMAT,
        interfaces: [ScalarFunction: rounded(FloatOp::Mul)],
        rules: [float_one_is_neutral, float_zero_absorbs, spread_poison, fold_inline, negations_cancel],
    }
    /// The quotient.
    DivF = "arith.divf" {
        attributes: (fastmath: Defaulted<FastMath>, rounding as "roundingmode": Mode),
        format: ROUNDED_FORMAT,
        interfaces: [ScalarFunction: rounded(FloatOp::Div)],
        rules: [float_one_is_neutral, spread_poison, fold_inline, negations_cancel],
    }
    /// The remainder that has the sign of the dividend.
    RemF = "arith.remf" {
        interfaces: [ScalarFunction: binary(FloatOp::Rem)],
        rules: [spread_poison, fold_inline],
    }
    /// The greater operand, or a NaN if either is one.
    MaximumF = "arith.maximumf" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction: binary(FloatOp::Max(NanMode::Propagate))],
        rules: [idempotent, infinity_is_neutral, spread_poison, fold_inline],
    }
    /// The lesser operand, or a NaN if either is one.
    MinimumF = "arith.minimumf" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction: binary(FloatOp::Min(NanMode::Propagate))],
        rules: [idempotent, infinity_is_neutral, spread_poison, fold_inline],
    }
    /// The greater operand that is not a NaN.
    MaxNumF = "arith.maxnumf" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction: binary(FloatOp::Max(NanMode::Ignore)), Latitude: either_zero],
        rules: [idempotent, nan_is_neutral, spread_poison, fold_inline],
    }
    /// The lesser operand that is not a NaN.
    MinNumF = "arith.minnumf" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction: binary(FloatOp::Min(NanMode::Ignore)), Latitude: either_zero],
        rules: [idempotent, nan_is_neutral, spread_poison, fold_inline],
    }
    /// The greater operand that is not a NaN of either kind, where +0 is greater than -0.
    MaximumNumF = "arith.maximumnumf" {
        traits: COMMUTATIVE | SINCE_24,
        interfaces: [ScalarFunction: binary(FloatOp::Max(NanMode::Ignore))],
        rules: [idempotent, nan_is_neutral, spread_poison, fold_inline],
    }
    /// The lesser operand that is not a NaN of either kind, where -0 is less than +0.
    MinimumNumF = "arith.minimumnumf" {
        traits: COMMUTATIVE | SINCE_24,
        interfaces: [ScalarFunction: binary(FloatOp::Min(NanMode::Ignore))],
        rules: [idempotent, nan_is_neutral, spread_poison, fold_inline],
    }
}

impl FloatBinary<'_> {
    /// How the result is rounded.
    pub fn rounding(self) -> RoundingMode {
        Mode::read(self.slot(MODE_SLOT)).unwrap_or_default()
    }
}

/// Of two zeros, these ops may give either.
fn either_zero(op: FloatBinary) -> Latitude {
    FastMath::latitude_of(*op).max(Latitude::ZeroSigns)
}

fn negate(op: NegF) -> ScalarFunction {
    ScalarFunction::of(FloatUnary::Neg).assuming(op.fastmath())
}

fn flush(op: FlushDenormals) -> ScalarFunction {
    ScalarFunction::of(FloatUnary::FlushDenormal).assuming(op.fastmath())
}

fn rounded(kernel: fn(Rounding) -> FloatOp) -> impl Fn(FloatBinary) -> ScalarFunction {
    move |op| binary(kernel(op.rounding().into()))(op)
}

fn binary(kernel: FloatOp) -> impl Fn(FloatBinary) -> ScalarFunction {
    move |op| ScalarFunction::of(kernel).assuming(op.fastmath())
}
