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
//! Each module below has one topic. The root repeats the names that every dialect needs, so that
//! `use foldir_ir::*` is enough to write one, and [`op!`] shows how.

pub mod affine;
pub mod attributes;
pub mod body;
pub mod define;
mod dialects;
pub mod eval;
pub mod interfaces;
mod intern;
pub mod module;
pub mod rewrite;
pub mod source;
pub mod text;
pub mod types;
pub mod verify;

pub use foldir_numeric as numeric;

pub use self::dialects::{builtin, func};
#[doc(no_inline)]
pub use self::{
    affine::{AffineExpr, AffineMap, AffineOp, IntegerSet, StridedLayout},
    attributes::*,
    body::{Block, BlockId, Body, NewOp, Op, OpId, Operands, Place, Region, RegionId},
    body::{Use, Value, ValueId},
    define::*,
    eval::*,
    interfaces::*,
    module::{Builder, Handle, Module, ResourceGroup, ResourceValue, Version},
    rewrite::{ExtraRule, Growth, Matched, Rewrite, RewriteOptions, Rewriter, Rule},
    rewrite::{fold_constants, require, same_type},
    source::{Diagnostic, Location, LocationKind, Origin, SourceFile},
    text::{Argument, DictionaryStyle, OperandName, OperandNames, Parsed, Parser, PrintOptions},
    text::{Printer, RegionStyle, Types, format::Directive},
    types::*,
    verify::{DominanceStep, Scope, SymbolTable, Verified, verify_op},
};
