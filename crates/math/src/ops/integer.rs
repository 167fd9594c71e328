//! Functions of integers.

use foldir_arith::constraints::{INTS_OR_INDICES, check_widths};
use foldir_arith::{fold_inline, spread_poison};
use foldir_ir::{ScalarFunction, op, ops, same};
use foldir_numeric::{IntUnary, Operation};

use crate::MATH;

ops! {
    /// A function of one integer.
    IntFunction in MATH {
        operands: (input: INTS_OR_INDICES = same(result)),
        results: (result: INTS_OR_INDICES),
        traits: PURE,
        format: "$input attr-dict `:` type($result)",
        verify: check_widths,
        rules: [spread_poison, fold_inline],
    }
    /// The magnitude. That of the least value wraps to itself.
    AbsI = "math.absi" { interfaces: [ScalarFunction = ScalarFunction::of(IntUnary::WrappingAbs)], }
    /// The number of clear bits above the highest set one.
    CtLz = "math.ctlz" { interfaces: [ScalarFunction = ScalarFunction::of(IntUnary::LeadingZeros)], }
    /// The number of clear bits below the lowest set one.
    CtTz = "math.cttz" { interfaces: [ScalarFunction = ScalarFunction::of(IntUnary::TrailingZeros)], }
    /// The number of set bits.
    CtPop = "math.ctpop" { interfaces: [ScalarFunction = ScalarFunction::of(IntUnary::SetBits)], }
}

op! {
    /// A signed integer to the power of another. A negative power divides, so that of 0 is undefined.
    IPowI = "math.ipowi" in MATH {
        operands: (base: INTS_OR_INDICES = same(result), exponent: INTS_OR_INDICES = same(result)),
        results: (result: INTS_OR_INDICES),
        traits: PURE,
        format: "$base `,` $exponent attr-dict `:` type($result)",
        interfaces: [ScalarFunction = ScalarFunction::of(Operation::WholePower)],
        verify: check_widths,
        rules: [spread_poison, fold_inline],
    }
}
