//! MLIR's `tensor` dialect.

mod cast;
mod concat;
mod constant;
mod constraints;
mod create;
mod element;
mod gather;
mod index_list;
mod pad;
mod reshape;
mod shape;
mod slice;

use foldir_arith::ARITH;
use foldir_ir::Dialect;

pub use self::cast::{
    Bitcast, Cast, cast_to, fold_cast_into_consumer, precise_source, replace_with_cast,
};
pub use self::concat::Concat;
pub use self::constant::materialize;
pub use self::constraints::{Groups, Reassociation};
pub use self::create::{Empty, FromElements, Generate, Splat, Yield};
pub use self::element::{Extract, Insert};
pub use self::gather::{Gather, Scatter};
pub use self::pad::Pad;
pub use self::reshape::{CollapseShape, ExpandShape, Reshape};
pub use self::shape::{Dim, Rank};
pub use self::slice::{ExtractSlice, InsertSlice, ParallelInsertSlice, constant_slice_rule};

/// The `tensor` dialect.
pub static TENSOR: Dialect = Dialect {
    ops: &[
        Bitcast::DEF,
        Cast::DEF,
        CollapseShape::DEF,
        Concat::DEF,
        Dim::DEF,
        Empty::DEF,
        ExpandShape::DEF,
        Extract::DEF,
        ExtractSlice::DEF,
        FromElements::DEF,
        Gather::DEF,
        Generate::DEF,
        Insert::DEF,
        InsertSlice::DEF,
        Pad::DEF,
        ParallelInsertSlice::DEF,
        Rank::DEF,
        Reshape::DEF,
        Scatter::DEF,
        Splat::DEF,
        Yield::DEF,
    ],
    dependencies: &[&ARITH],
    materialize: Some(materialize),
    ..Dialect::new("tensor")
};
