//! MLIR's `arith` dialect, with its companions [`index`] and `ub`.
//!
//! ```
//! use foldir_ir::{Module, Registry, RewriteOptions};
//! use foldir_passes::{Budget, canonicalize};
//!
//! let text = "
//!     func.func @f(%x: i32) -> i32 {
//!       %one = arith.constant 1 : i32
//!       %next = arith.addi %x, %one : i32
//!       %sum = arith.addi %next, %one : i32
//!       return %sum : i32
//!     }";
//! let mut module = Module::parse(text, &Registry::new(&[&foldir_arith::ARITH]))?;
//! canonicalize(module.body_mut(), &RewriteOptions::default(), &mut Budget::Unlimited)?;
//! assert!(module.to_string().contains("arith.addi %arg0, %c2_i32"));
//! # Ok::<(), foldir_ir::Diagnostic>(())
//! ```
//!
//! Each op has a typed view, such as [`AddI`], whose `new` builds one. Other dialects can use
//! [`materialize`] and [`index_value`] for their constants, and [`evaluate_cast`] for their casts.

mod attributes;
mod common;
pub mod constraints;
mod history;
pub mod index;
mod ops;

use foldir_ir::Dialect;

pub use self::attributes::*;
pub use self::common::casts::{cast_to_result, evaluate_cast};
pub use self::common::constants::{index_value, materialize, replace_with_splat, splat};
pub use self::common::rules::{fold_inline, spread_poison};
pub use self::ops::*;

/// The `arith` dialect.
pub static ARITH: Dialect = Dialect {
    ops: &[
        AddF::DEF,
        AddI::DEF,
        AddUIExtended::DEF,
        AndI::DEF,
        Bitcast::DEF,
        CeilDivSI::DEF,
        CeilDivUI::DEF,
        CmpF::DEF,
        CmpI::DEF,
        Constant::DEF,
        ConvertF::DEF,
        DivF::DEF,
        DivSI::DEF,
        DivUI::DEF,
        ExtF::DEF,
        ExtSI::DEF,
        ExtUI::DEF,
        FPToSI::DEF,
        FPToUI::DEF,
        FloorDivSI::DEF,
        FlushDenormals::DEF,
        IndexCast::DEF,
        IndexCastUI::DEF,
        MaxNumF::DEF,
        MaxSI::DEF,
        MaxUI::DEF,
        MaximumF::DEF,
        MaximumNumF::DEF,
        MinNumF::DEF,
        MinSI::DEF,
        MinUI::DEF,
        MinimumF::DEF,
        MinimumNumF::DEF,
        MulF::DEF,
        MulI::DEF,
        MulSIExtended::DEF,
        MulUIExtended::DEF,
        NegF::DEF,
        OrI::DEF,
        RemF::DEF,
        RemSI::DEF,
        RemUI::DEF,
        SIToFP::DEF,
        ScalingExtF::DEF,
        ScalingTruncF::DEF,
        Select::DEF,
        ShLI::DEF,
        ShRSI::DEF,
        ShRUI::DEF,
        SubF::DEF,
        SubI::DEF,
        SubUIExtended::DEF,
        TruncF::DEF,
        TruncI::DEF,
        UIToFP::DEF,
        XOrI::DEF,
    ],
    enums: &[FastMath::DEF, Overflow::DEF],
    dependencies: &[&UB],
    materialize: Some(materialize),
    history: history::HISTORY,
    ..Dialect::new("arith")
};

/// The `ub` dialect.
pub static UB: Dialect = Dialect {
    ops: &[Poison::DEF, Unreachable::DEF],
    attributes: &[&ops::POISON],
    ..Dialect::new("ub")
};
