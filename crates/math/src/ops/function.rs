//! Functions of one float.

use foldir_arith::FastMath;
use foldir_arith::constraints::{BOOLS, FLOATS};
use foldir_arith::{fold_inline, spread_poison};
use foldir_ir::{
    AttributeKind, Defaulted, DictionaryStyle, Latitude, ScalarFunction, Term, Version, bool_like,
    directive, op, ops, same,
};
use foldir_numeric::{FloatClass, FloatUnary};

use crate::MATH;
use crate::common::applying;

ops! {
    /// A function of one float.
    FloatFunction in MATH {
        operands: (input: FLOATS = same(result)),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: FLOATS),
        traits: PURE,
        format: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        interfaces: [Latitude: FastMath::latitude_of],
        rules: [spread_poison, fold_inline],
    }
    /// The operand with its sign cleared.
    AbsF = "math.absf" {
        interfaces: [ScalarFunction: applying(FloatUnary::Abs), Latitude: FastMath::latitude_of_sign],
    }
    /// The least whole number that is not below the operand.
    Ceil = "math.ceil" { interfaces: [ScalarFunction: applying(FloatUnary::Ceil)], }
    /// The greatest whole number that is not above the operand.
    Floor = "math.floor" { interfaces: [ScalarFunction: applying(FloatUnary::Floor)], }
    /// The nearest whole number, away from zero on a tie.
    Round = "math.round" { interfaces: [ScalarFunction: applying(FloatUnary::Round)], }
    /// The nearest whole number, and the even one on a tie.
    RoundEven = "math.roundeven" { interfaces: [ScalarFunction: applying(FloatUnary::RoundEven)], }
    /// The operand without its fraction.
    Trunc = "math.trunc" { interfaces: [ScalarFunction: applying(FloatUnary::Trunc)], }
    /// The square root.
    Sqrt = "math.sqrt" { interfaces: [ScalarFunction: applying(FloatUnary::Sqrt)], }
    /// The reciprocal of the square root.
    Rsqrt = "math.rsqrt" { interfaces: [ScalarFunction: applying(FloatUnary::Rsqrt)], }
    /// The cube root.
    Cbrt = "math.cbrt" { interfaces: [ScalarFunction: applying(FloatUnary::Cbrt)], }
    /// `e` to the power of the operand.
    Exp = "math.exp" { interfaces: [ScalarFunction: applying(FloatUnary::Exp)], }
    /// 2 to the power of the operand.
    Exp2 = "math.exp2" { interfaces: [ScalarFunction: applying(FloatUnary::Exp2)], }
    /// `exp(x) - 1`.
    ExpM1 = "math.expm1" { interfaces: [ScalarFunction: applying(FloatUnary::ExpM1)], }
    /// The natural logarithm.
    Log = "math.log" { interfaces: [ScalarFunction: applying(FloatUnary::Log)], }
    /// The logarithm to base 2.
    Log2 = "math.log2" { interfaces: [ScalarFunction: applying(FloatUnary::Log2)], }
    /// The logarithm to base 10.
    Log10 = "math.log10" { interfaces: [ScalarFunction: applying(FloatUnary::Log10)], }
    /// `log(1 + x)`.
    Log1p = "math.log1p" { interfaces: [ScalarFunction: applying(FloatUnary::Log1p)], }
    /// The sine.
    Sin = "math.sin" { interfaces: [ScalarFunction: applying(FloatUnary::Sin)], }
    /// The cosine.
    Cos = "math.cos" { interfaces: [ScalarFunction: applying(FloatUnary::Cos)], }
    /// The tangent.
    Tan = "math.tan" { interfaces: [ScalarFunction: applying(FloatUnary::Tan)], }
    /// The inverse sine.
    Asin = "math.asin" { interfaces: [ScalarFunction: applying(FloatUnary::Asin)], }
    /// The inverse cosine.
    Acos = "math.acos" { interfaces: [ScalarFunction: applying(FloatUnary::Acos)], }
    /// The inverse tangent.
    Atan = "math.atan" { interfaces: [ScalarFunction: applying(FloatUnary::Atan)], }
    /// The hyperbolic sine.
    Sinh = "math.sinh" { interfaces: [ScalarFunction: applying(FloatUnary::Sinh)], }
    /// The hyperbolic cosine.
    Cosh = "math.cosh" { interfaces: [ScalarFunction: applying(FloatUnary::Cosh)], }
    /// The hyperbolic tangent.
    Tanh = "math.tanh" { interfaces: [ScalarFunction: applying(FloatUnary::Tanh)], }
    /// The inverse hyperbolic sine.
    Asinh = "math.asinh" { interfaces: [ScalarFunction: applying(FloatUnary::Asinh)], }
    /// The inverse hyperbolic cosine.
    Acosh = "math.acosh" { interfaces: [ScalarFunction: applying(FloatUnary::Acosh)], }
    /// The inverse hyperbolic tangent.
    Atanh = "math.atanh" { interfaces: [ScalarFunction: applying(FloatUnary::Atanh)], }
    /// The error function.
    Erf = "math.erf" { interfaces: [ScalarFunction: applying(FloatUnary::Erf)], }
    /// `1 - erf(x)`.
    Erfc = "math.erfc" { interfaces: [ScalarFunction: applying(FloatUnary::Erfc)], }
}

op! {
    /// The sine and the cosine.
    SinCos = "math.sincos" in MATH {
        operands: (input: FLOATS),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (sin: FLOATS = same(input), cos: FLOATS = same(input)),
        traits: PURE,
        format: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)",
        interfaces: [ScalarFunction: sine_and_cosine],
        rules: [spread_poison, fold_inline],
    }
}

fn sine_and_cosine(op: SinCos) -> ScalarFunction {
    applying(FloatUnary::Sin)(*op).and(FloatUnary::Cos, &[Term::Operand(0)])
}

ops! {
    /// Whether a float is of some class.
    Classification in MATH {
        operands: (input: FLOATS),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: BOOLS = bool_like(input)),
        traits: PURE,
        format: "$input `` custom<FlagsAndAttributes>() `:` type($input)",
        rules: [fold_inline],
    }
    /// Whether the operand is neither an infinity nor a NaN.
    IsFinite = "math.isfinite" { interfaces: [ScalarFunction: applying(FloatClass::Finite)], }
    /// Whether the operand is an infinity.
    IsInf = "math.isinf" { interfaces: [ScalarFunction: applying(FloatClass::Infinite)], }
    /// Whether the operand is a NaN.
    IsNan = "math.isnan" { interfaces: [ScalarFunction: applying(FloatClass::Nan)], }
    /// Whether the operand is finite, and neither zero nor a denormal.
    IsNormal = "math.isnormal" { interfaces: [ScalarFunction: applying(FloatClass::Normal)], }
}

directive! {
    /// `fastmath<…>` and a dictionary in LLVM 24. LLVM 22 has the flags in the dictionary.
    pub(crate) FlagsAndAttributes() {
        parse: |parser, op| {
            let start = parser.offset();
            if parser.eat("fastmath") {
                parser.tell_version(Version::Llvm24, start);
                op.set_attribute("fastmath", (FastMath::SYNTAX.parse)(parser)?);
            }
            parser.attribute_dict_of_llvm22(op)
        },
        print: |op, printer| {
            let flags = FastMath::of(op);
            if printer.version() == Version::Llvm22 || flags == FastMath::NONE {
                return printer.attribute_dict(op, DictionaryStyle::Plain, &[]);
            }
            printer.text(" fastmath");
            (FastMath::SYNTAX.print)(&FastMath::to_attribute(flags), printer);
            printer.attribute_dict(op, DictionaryStyle::Plain, &["fastmath"]);
        },
    }
}
