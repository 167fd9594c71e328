//! A constant folder and canonicalizer for MLIR's arith, tensor and TOSA dialects.
//!
//! ```
//! let text = "
//!     func.func @answer() -> i32 {
//!       %six = arith.constant 6 : i32
//!       %seven = arith.constant 7 : i32
//!       %product = arith.muli %six, %seven : i32
//!       return %product : i32
//!     }";
//! let mut module = foldir::ir::Module::parse(text, &foldir::registry())?;
//! let summary = foldir::fold(&mut module, None)?;
//! assert!(module.to_string().contains("arith.constant 42 : i32"));
//! assert!(summary.left.is_empty());
//! # Ok::<(), foldir::ir::Diagnostic>(())
//! ```
//!
//! From file to file, in text or bytecode:
//!
//! ```no_run
//! let registry = foldir::registry().allowing_unregistered(true);
//! let mut module = foldir::read_module("model.mlir", &registry)?;
//! foldir::fold(&mut module, None)?;
//! foldir::write_module(&module, foldir::Format::Bytecode(&registry), "folded.mlirbc")?;
//! # Ok::<(), foldir::Error>(())
//! ```
//!
//! This crate has the files, pipelines and commands, and re-exports the crates beneath them.

mod check;
mod commands;
mod error;
mod fold;
mod graph;
mod input;
mod npy;
mod opt;
mod output;
mod pipeline;
mod process;
mod registry;
mod settings;
mod shapes;
mod stats;
mod target;
mod values;

pub use {
    foldir_affine as affine, foldir_arith as arith, foldir_bytecode as bytecode,
    foldir_control as control, foldir_ir as ir, foldir_linalg as linalg, foldir_math as math,
    foldir_memref as memref, foldir_passes as passes, foldir_tensor as tensor,
    foldir_tm_tensor as tm_tensor, foldir_tosa as tosa, foldir_vector as vector,
};

pub use self::check::{CheckOptions, Counterexample, Verdict, check};
pub use self::commands::foldir_main;
pub use self::error::Error;
pub use self::fold::{FoldOptions, SignatureChange, Size, Summary, fold, fold_with};
pub use self::input::{map_module, read_module};
pub use self::npy::{read_npy, write_npy};
pub use self::opt::opt_main;
pub use self::output::{Format, write_module, write_output};
pub use self::pipeline::Pipeline;
pub use self::registry::{DIALECTS, registry};
pub use self::shapes::ArgumentShape;
pub use self::target::Target;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct LibraryManual;
