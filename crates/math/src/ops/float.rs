//! Functions of several floats.

use foldir_arith::constraints::{FLOATS, INTS_OR_INDICES, check_same_layout};
use foldir_arith::{FastMath, RoundingMode};
use foldir_arith::{fold_inline, spread_poison};
use foldir_ir::{Defaulted, Latitude, Optional, ScalarFunction, Since24, Term, op, ops, same};
use foldir_numeric::{FloatOp, NanMode, Operation};

use crate::MATH;
use crate::common::applying;

ops! {
    /// A function of two floats.
    FloatPairFunction in MATH {
        operands: (lhs: FLOATS = same(result), rhs: FLOATS = same(result)),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: FLOATS),
        traits: PURE,
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        rules: [spread_poison, fold_inline],
    }
    /// The angle of the point whose ordinate is the first operand, and whose abscissa is the second.
    Atan2 = "math.atan2" { interfaces: [ScalarFunction: applying(FloatOp::Atan2)], }
    /// The first operand with the sign of the second.
    CopySign = "math.copysign" {
        interfaces: [ScalarFunction: applying(FloatOp::CopySign), Latitude: FastMath::latitude_of_sign],
    }
    /// The first operand to the power of the second.
    PowF = "math.powf" { interfaces: [ScalarFunction: applying(FloatOp::Pow)], }
}

op! {
    /// A float to the power of a signed integer.
    FPowI = "math.fpowi" in MATH {
        operands: (base: FLOATS, exponent: INTS_OR_INDICES),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: FLOATS = same(base)),
        traits: PURE,
        format: "$base `,` $exponent (`fastmath` `` $fastmath^)? attr-dict `:` type($base) `,` type($exponent)",
        interfaces: [ScalarFunction: applying(Operation::WholePower)],
        verify: |op: FPowI| check_same_layout(op.base().ty(), op.exponent().ty()),
        rules: [spread_poison, fold_inline],
    }
}

op! {
    /// `a * b + c`, rounded once.
    Fma = "math.fma" in MATH {
        operands: (a: FLOATS = same(result), b: FLOATS = same(result), c: FLOATS = same(result)),
        attributes: (
            fastmath: Defaulted<FastMath>,
            rounding as "roundingmode": Since24<Optional<RoundingMode>>,
        ),
        results: (result: FLOATS),
        traits: PURE,
        format: "$a `,` $b `,` $c ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        interfaces: [ScalarFunction: multiply_add, Latitude: FastMath::latitude_of],
    }
}

fn multiply_add(op: Fma) -> ScalarFunction {
    applying(Operation::MultiplyAdd(op.rounding().unwrap_or_default().into()))(*op)
}

op! {
    /// `maximumf(minimumf(input, max), min)`
    ClampF = "math.clampf" in MATH {
        operands: (input: FLOATS = same(result), min: FLOATS = same(result), max: FLOATS = same(result)),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: FLOATS),
        traits: PURE,
        format: "$input `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        interfaces: [ScalarFunction: clamp, Latitude: FastMath::latitude_of],
    }
}

fn clamp(op: ClampF) -> ScalarFunction {
    let [input, min, max] = [0, 1, 2].map(Term::Operand);
    ScalarFunction::default()
        .and(FloatOp::Min(NanMode::Propagate), &[input, max])
        .and(FloatOp::Max(NanMode::Propagate), &[Term::Step(0), min])
        .assuming(op.fastmath())
}
