//! MLIR's types, attributes, ops and regions, in pure Rust: how an op is declared, its text
//! syntax, the verifier and the rewriter.
//!
//! ```
//! use foldir_ir::{Module, Registry};
//!
//! let text = "func.func @identity(%x: i32) -> i32 { return %x : i32 }";
//! let module = Module::parse(text, &Registry::new(&[]))?;
//! assert!(module.to_string().contains("return %arg0 : i32"));
//! # Ok::<(), foldir_ir::Diagnostic>(())
//! ```
//!
//! [`op!`] shows how to add an op.

mod affine;
mod attribute;
mod body;
mod builder;
mod contents;
mod define;
mod diagnostic;
mod dialects;
mod elements;
mod eval;
mod expansion;
mod index_list;
mod intern;
mod location;
mod module;
mod renamed;
mod resource;
mod rewrite;
mod tensor_ops;
pub mod text;
mod type_rules;
mod types;
mod verify;
mod version;

pub use foldir_numeric as numeric;

pub use self::affine::{AffineExpr, AffineMap, AffineOp, IntegerSet, StridedLayout};
pub use self::attribute::{Attribute, DenseArray, Dictionary, Distinct, Text};
pub use self::body::{
    Block, BlockId, Body, NewOp, Op, OpId, Operands, Place, Region, RegionId, Use, Value, ValueId,
};
pub use self::builder::{Builder, Handle};
pub use self::define::*;
pub use self::diagnostic::{Diagnostic, SourceFile};
pub use self::dialects::{builtin, func};
pub use self::elements::{Elements, ElementsData, stored_bytes};
pub use self::eval::{Eval, Evaluated, Exit, Folder, MAX_FOLD_WORK, Machine, Values, one};
// What foldir's other crates share with this one, and its users do not need.
#[doc(hidden)]
pub use self::expansion::{Bulk, Excess, Expansion, Level, MAX_NESTING};
pub use self::index_list::{Index, IndexList, Indices};
pub use self::location::{Location, LocationKind, Origin};
pub use self::module::{Module, ResourceGroup, ResourceValue};
pub use self::resource::{Resource, ResourceData, ResourceNames};
pub use self::rewrite::{
    ExtraRule, Growth, Matched, Rewrite, RewriteOptions, Rewriter, Rule, fold_constants, require,
    same_type,
};
#[doc(hidden)]
pub use self::rewrite::{TwinKey, Twins};
pub use self::text::{
    Argument, DictionaryStyle, OperandName, OperandNames, Parsed, Parser, PrintOptions, Printer,
    RegionStyle, Types,
};
pub use self::types::{DYNAMIC, Shape, Signedness, Type, TypeKind, extents_agree, shapes_agree};
pub use self::verify::{DominanceStep, Scope, SymbolTable, Verified, verify_op};
pub use self::version::Version;
