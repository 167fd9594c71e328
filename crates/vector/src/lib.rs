//! MLIR's `vector` dialect. Its ops are read, verified and written, and say what they do to memory,
//! so that all around them folds. Only `vector.broadcast` is itself evaluated and folded.

mod attributes;
mod common;
mod constraints;
mod ops;

use foldir_arith::{ARITH, materialize};
use foldir_ir::{Dialect, History, Tier};

pub use self::attributes::*;
pub use self::ops::*;

/// The `vector` dialect.
pub static VECTOR: Dialect = Dialect {
    tier: Tier::Carried,
    ops: &[
        BitCast::DEF,
        Broadcast::DEF,
        CompressStore::DEF,
        ConstantMask::DEF,
        Contract::DEF,
        CreateMask::DEF,
        Deinterleave::DEF,
        ExpandLoad::DEF,
        Extract::DEF,
        ExtractSlice::DEF,
        Fma::DEF,
        FromElements::DEF,
        Gather::DEF,
        Insert::DEF,
        InsertSlice::DEF,
        Interleave::DEF,
        Load::DEF,
        Mask::DEF,
        MaskedLoad::DEF,
        MaskedStore::DEF,
        MultiReduction::DEF,
        OuterProduct::DEF,
        Print::DEF,
        Reduction::DEF,
        ScalableExtract::DEF,
        ScalableInsert::DEF,
        Scale::DEF,
        Scan::DEF,
        Scatter::DEF,
        ShapeCast::DEF,
        Shuffle::DEF,
        Step::DEF,
        Store::DEF,
        ToElements::DEF,
        TransferRead::DEF,
        TransferWrite::DEF,
        Transpose::DEF,
        TypeCast::DEF,
        Yield::DEF,
    ],
    enums: &[CombiningKind::DEF, IteratorType::DEF, Punctuation::DEF],
    directives: &[
        common::syntax::Attributes::DEF,
        ops::Counted::DEF,
        ops::EachElement::DEF,
        ops::Loops::DEF,
        ops::Masked::DEF,
        ops::OuterTypes::DEF,
        ops::Shuffled::DEF,
        ops::TransferTypes::DEF,
        ops::Updated::DEF,
    ],
    dependencies: &[&ARITH],
    materialize: Some(materialize),
    history: History {
        renamed: &[
            ("vector.extractelement", "vector.extract"),
            ("vector.insertelement", "vector.insert"),
            ("vector.splat", "vector.broadcast"),
        ],
        ..History::NONE
    },
    ..Dialect::new("vector")
};
