//! MLIR's `arith` dialect, with its companions `ub.poison` and `vector.broadcast`.

mod cast;
mod common;
mod compare;
mod constant;
mod constraints;
mod extended;
mod float;
mod integer;
mod lanes;
mod select;
mod ub;
mod vector;

use foldir_ir::Dialect;

pub use self::cast::*;
pub use self::compare::*;
pub use self::constant::*;
pub use self::constraints::{FastMath, Overflow, RoundingMode};
pub use self::extended::*;
pub use self::float::*;
pub use self::integer::*;
pub use self::select::*;
pub use self::ub::*;
pub use self::vector::*;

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
    ..Dialect::new("arith")
};
