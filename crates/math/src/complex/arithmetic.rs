//! Arithmetic on complex numbers.

use foldir_arith::FastMath;
use foldir_ir::{
    BOOL, Defaulted, Matched, Optional, Rewrite, ScalarFunction, Type, TypeConstraint, op, ops,
    require, same,
};
use foldir_numeric::{ComplexFunction, ComplexOp};

use super::{COMPLEX, NUMBER, about, exactly, format_of};

ops! {
    /// A function of one complex number, on its principal branch.
    Unary in COMPLEX {
        operands: (input: NUMBER),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: NUMBER = same(input)),
        traits: PURE,
        format: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)",
    }
    /// The operand with both signs flipped.
    Neg = "complex.neg" {
        interfaces: [ScalarFunction: exactly(ComplexOp::Neg)],
        rules: [flip_twice],
    }
    /// The operand with the sign of its imaginary part flipped.
    Conj = "complex.conj" {
        interfaces: [ScalarFunction: exactly(ComplexOp::Conjugate)],
        rules: [flip_twice],
    }
    /// The operand over its magnitude, and zero for zero.
    Sign = "complex.sign" { interfaces: [ScalarFunction: about(ComplexFunction::Sign)], }
    /// The square root.
    Sqrt = "complex.sqrt" { interfaces: [ScalarFunction: about(ComplexFunction::Sqrt)], }
    /// The reciprocal of the square root.
    Rsqrt = "complex.rsqrt" { interfaces: [ScalarFunction: about(ComplexFunction::Rsqrt)], }
    /// `e` to the power of the operand.
    Exp = "complex.exp" { interfaces: [ScalarFunction: about(ComplexFunction::Exp)], }
    /// `exp(z) - 1`.
    ExpM1 = "complex.expm1" { interfaces: [ScalarFunction: about(ComplexFunction::ExpM1)], }
    /// The natural logarithm.
    Log = "complex.log" { interfaces: [ScalarFunction: about(ComplexFunction::Log)], }
    /// `log(1 + z)`.
    Log1p = "complex.log1p" { interfaces: [ScalarFunction: about(ComplexFunction::Log1p)], }
    /// The sine.
    Sin = "complex.sin" { interfaces: [ScalarFunction: about(ComplexFunction::Sin)], }
    /// The cosine.
    Cos = "complex.cos" { interfaces: [ScalarFunction: about(ComplexFunction::Cos)], }
    /// The tangent.
    Tan = "complex.tan" { interfaces: [ScalarFunction: about(ComplexFunction::Tan)], }
    /// The hyperbolic tangent.
    Tanh = "complex.tanh" { interfaces: [ScalarFunction: about(ComplexFunction::Tanh)], }
}

ops! {
    /// A function of two complex numbers.
    Binary in COMPLEX {
        operands: (lhs: NUMBER = same(result), rhs: NUMBER = same(result)),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: NUMBER),
        traits: PURE,
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    }
    /// The sum.
    Add = "complex.add" {
        interfaces: [ScalarFunction: exactly(ComplexOp::Add)],
        rules: [complex_zero_is_neutral],
    }
    /// The difference.
    Sub = "complex.sub" {
        interfaces: [ScalarFunction: exactly(ComplexOp::Sub)],
        rules: [complex_zero_is_neutral],
    }
    /// The product.
    Mul = "complex.mul" { interfaces: [ScalarFunction: exactly(ComplexOp::Mul)], }
    /// The quotient.
    Div = "complex.div" { interfaces: [ScalarFunction: about(ComplexFunction::Div)], }
    /// The first operand to the power of the second.
    Pow = "complex.pow" { interfaces: [ScalarFunction: about(ComplexFunction::Pow)], }
    /// `-i log((x + iy) / sqrt(x² + y²))`, of `y` and `x`.
    Atan2 = "complex.atan2" { interfaces: [ScalarFunction: about(ComplexFunction::Atan2)], }
}

const INTEGER: TypeConstraint = TypeConstraint::new("a signless integer", Type::is_signless_int);

op! {
    /// A complex number to the power of a signed integer.
    PowI = "complex.powi" in COMPLEX {
        operands: (base: NUMBER = same(result), exponent: INTEGER),
        attributes: (fastmath: Optional<FastMath>),
        results: (result: NUMBER),
        traits: PURE,
        format: "$base `,` $exponent (`fastmath` `` $fastmath^)? attr-dict `:` type($result) `,` type($exponent)",
        interfaces: [ScalarFunction: about(ComplexFunction::WholePower)],
    }
}

ops! {
    /// A comparison of two complex numbers.
    Comparison in COMPLEX {
        operands: (lhs: NUMBER, rhs: NUMBER = same(lhs)),
        results: (result: BOOL),
        traits: PURE,
        format: "$lhs `,` $rhs attr-dict `:` type($lhs)",
    }
    /// Whether both parts are equal.
    Equal = "complex.eq" { interfaces: [ScalarFunction: exactly(ComplexOp::Equal)], }
    /// Whether either part differs, or is a NaN.
    NotEqual = "complex.neq" { interfaces: [ScalarFunction: exactly(ComplexOp::NotEqual)], }
}

/// `op(op(z))` → `z`
fn flip_twice(op: Unary, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<Unary>().filter(|inner| inner.def() == op.def())?;
    rewrite.replace(inner.input())
}

/// `z + (-0.0, -0.0)` → `z`, and `z - (0.0, 0.0)` → `z`
fn complex_zero_is_neutral(op: Binary, rewrite: &mut Rewrite) -> Matched {
    let format = format_of(*op)?;
    let zero = format.zero(op.is::<Add>())?;
    require(op.rhs().constant()?.get(0) == format.complex(&zero, &zero))?;
    rewrite.replace(op.lhs())
}
