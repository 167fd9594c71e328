//! MLIR's `math` and [`complex`] dialects.
//!
//! Each op has a typed view, such as [`Exp`], whose `new` builds one. A function gives the same bits
//! on every CPU, which need not be those of the C library there.

mod common;
pub mod complex;
mod ops;

use foldir_arith::{ARITH, materialize};
use foldir_ir::{Dialect, History};

pub use self::complex::COMPLEX;
pub use self::ops::*;

/// The `math` dialect.
pub static MATH: Dialect = Dialect {
    ops: &[
        AbsF::DEF,
        AbsI::DEF,
        Acos::DEF,
        Acosh::DEF,
        Asin::DEF,
        Asinh::DEF,
        Atan::DEF,
        Atan2::DEF,
        Atanh::DEF,
        Cbrt::DEF,
        Ceil::DEF,
        ClampF::DEF,
        CopySign::DEF,
        Cos::DEF,
        Cosh::DEF,
        CtLz::DEF,
        CtPop::DEF,
        CtTz::DEF,
        Erf::DEF,
        Erfc::DEF,
        Exp::DEF,
        Exp2::DEF,
        ExpM1::DEF,
        FPowI::DEF,
        Floor::DEF,
        Fma::DEF,
        IPowI::DEF,
        IsFinite::DEF,
        IsInf::DEF,
        IsNan::DEF,
        IsNormal::DEF,
        Log::DEF,
        Log10::DEF,
        Log1p::DEF,
        Log2::DEF,
        PowF::DEF,
        Round::DEF,
        RoundEven::DEF,
        Rsqrt::DEF,
        Sin::DEF,
        SinCos::DEF,
        Sinh::DEF,
        Sqrt::DEF,
        Tan::DEF,
        Tanh::DEF,
        Trunc::DEF,
    ],
    directives: &[ops::FlagsAndAttributes::DEF],
    dependencies: &[&ARITH],
    materialize: Some(materialize),
    history: History {
        inherits_from_std: true,
        renamed: &[("math.abs", "math.absf")],
        changed: &[],
    },
    ..Dialect::new("math")
};
