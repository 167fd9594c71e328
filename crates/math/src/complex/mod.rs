//! MLIR's `complex` dialect.

mod arithmetic;
mod constant;
mod parts;

use foldir_arith::ARITH;
use foldir_ir::{Dialect, Op, ScalarFunction, Type, TypeConstraint, TypeKind};
use foldir_numeric::{ComplexFunction, ComplexOp, FloatFormat};

pub use self::arithmetic::*;
pub use self::constant::*;
pub use self::parts::*;

/// The `complex` dialect.
pub static COMPLEX: Dialect = Dialect {
    ops: &[
        Abs::DEF,
        Add::DEF,
        Angle::DEF,
        Atan2::DEF,
        Bitcast::DEF,
        Conj::DEF,
        Constant::DEF,
        Cos::DEF,
        Create::DEF,
        Div::DEF,
        Equal::DEF,
        Exp::DEF,
        ExpM1::DEF,
        Im::DEF,
        Log::DEF,
        Log1p::DEF,
        Mul::DEF,
        Neg::DEF,
        NotEqual::DEF,
        Pow::DEF,
        PowI::DEF,
        Re::DEF,
        Rsqrt::DEF,
        Sign::DEF,
        Sin::DEF,
        Sqrt::DEF,
        Sub::DEF,
        Tan::DEF,
        Tanh::DEF,
    ],
    attributes: &[Number::DEF],
    dependencies: &[&ARITH],
    materialize: Some(materialize),
    ..Dialect::new("complex")
};

const FLOAT: TypeConstraint = TypeConstraint::new("a float", Type::is_float);

const NUMBER: TypeConstraint = TypeConstraint::new("a complex number of floats", |ty| {
    is_complex(ty) && part_of(ty).is_float()
});

fn is_complex(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Complex(_))
}

/// The type of a complex number's parts, and any other type itself.
fn part_of(ty: Type) -> Type {
    if let TypeKind::Complex(part) = *ty.kind() { part } else { ty }
}

/// Describes an op as `kernel`.
fn exactly(kernel: ComplexOp) -> impl Fn(Op<'_>) -> Option<ScalarFunction> {
    move |op| Some(ScalarFunction::of(kernel.on(format_of(op)?)))
}

/// Describes an op as `function`.
fn about(function: ComplexFunction) -> impl Fn(Op<'_>) -> Option<ScalarFunction> {
    move |op| Some(ScalarFunction::of(function.on(format_of(op)?)))
}

fn format_of(op: Op<'_>) -> Option<FloatFormat> {
    part_of(op.operand(0).ty()).float_format()
}
