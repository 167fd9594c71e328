//! MLIR's `affine` dialect. Its index arithmetic is folded, and its loops and memory ops are carried.
//!
//! Arithmetic here is that of the integers, and a result that no index holds is poison. So an
//! expression means the same however its terms are arranged.

mod common;
mod ops;

use foldir_arith::{ARITH, materialize};
use foldir_ir::{Dialect, Tier};

pub use self::ops::*;

/// The `affine` dialect.
pub static AFFINE: Dialect = Dialect {
    tier: Tier::FoldedFor("index arithmetic"),
    ops: &[
        Apply::DEF,
        Delinearize::DEF,
        DmaStart::DEF,
        DmaWait::DEF,
        For::DEF,
        If::DEF,
        Linearize::DEF,
        Load::DEF,
        Max::DEF,
        Min::DEF,
        Parallel::DEF,
        Prefetch::DEF,
        Store::DEF,
        VectorLoad::DEF,
        VectorStore::DEF,
        Yield::DEF,
    ],
    directives: &[
        ops::Bound::DEF,
        ops::Either::DEF,
        ops::MapOperands::DEF,
        ops::Ranges::DEF,
        ops::Reductions::DEF,
        ops::Step::DEF,
        ops::Steps::DEF,
        ops::Subscripts::DEF,
    ],
    dependencies: &[&ARITH],
    materialize: Some(materialize),
    ..Dialect::new("affine")
};
