//! MLIR's dialects for memory: `memref`, [`bufferization`] and [`ml_program`].
//!
//! Their ops are carried: they are read, verified and written, and declare what they do to memory,
//! so that all around them folds. None is evaluated.

pub mod bufferization;
mod common;
mod constraints;
pub mod ml_program;
mod ops;

use foldir_arith::ARITH;
use foldir_ir::{Dialect, History, Tier};

pub use self::bufferization::BUFFERIZATION;
pub use self::common::strides::Strides;
pub use self::common::syntax::{Alignment, Either, Hints};
pub use self::ml_program::ML_PROGRAM;
pub use self::ops::*;

/// The `memref` dialect.
pub static MEMREF: Dialect = Dialect {
    tier: Tier::Carried,
    ops: &[
        Alloc::DEF,
        Alloca::DEF,
        AllocaScope::DEF,
        AllocaScopeReturn::DEF,
        AssumeAlignment::DEF,
        AtomicRmw::DEF,
        AtomicYield::DEF,
        Cast::DEF,
        CollapseShape::DEF,
        CopyTo::DEF,
        Dealloc::DEF,
        Dim::DEF,
        DistinctObjects::DEF,
        DmaStart::DEF,
        DmaWait::DEF,
        ExpandShape::DEF,
        ExtractAlignedPointer::DEF,
        ExtractStridedMetadata::DEF,
        GenericAtomicRmw::DEF,
        GetGlobal::DEF,
        Global::DEF,
        Load::DEF,
        MemorySpaceCast::DEF,
        Prefetch::DEF,
        Rank::DEF,
        Realloc::DEF,
        ReinterpretCast::DEF,
        Reshape::DEF,
        Store::DEF,
        Subview::DEF,
        Transpose::DEF,
        ViewBytes::DEF,
    ],
    directives: &[BareMap::DEF, Either::DEF, Hints::DEF, TypeAndContents::DEF],
    history: History { inherits_from_std: true, ..History::NONE },
    dependencies: &[&ARITH],
    ..Dialect::new("memref")
};
