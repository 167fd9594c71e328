//! MLIR's `cf` and `scf` dialects, with the canonicalizations that clean up around folded
//! constants. Loop transformations are not among them.
//!
//! ```
//! use foldir_ir::{Module, Registry, RewriteOptions};
//! use foldir_passes::{Budget, canonicalize};
//!
//! let text = "
//!     func.func @f(%x: i32, %y: i32) -> i32 {
//!       %true = arith.constant true
//!       %r = scf.if %true -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }
//!       return %r : i32
//!     }";
//! let mut module = Module::parse(text, &Registry::new(&[&foldir_control::SCF]))?;
//! canonicalize(module.body_mut(), &RewriteOptions::default(), &mut Budget::Unlimited)?;
//! assert!(module.to_string().contains("return %arg0 : i32"));
//! # Ok::<(), foldir_ir::Diagnostic>(())
//! ```
//!
//! Each op has a typed view, such as [`For`], whose `new` builds one. The rules for loops over
//! tensors know those ops by what they declare, so register the `tensor` dialect if you use it.

mod attributes;
mod common;
mod constraints;
mod ops;

use foldir_arith::{ARITH, materialize};
use foldir_ir::{Dialect, History};

pub use self::attributes::*;
pub use self::ops::*;

/// The `cf` dialect.
pub static CF: Dialect = Dialect {
    ops: &[Assert::DEF, Branch::DEF, CondBranch::DEF, Switch::DEF],
    dependencies: &[&ARITH],
    history: History { inherits_from_std: true, ..History::NONE },
    ..Dialect::new("cf")
};

/// The `scf` dialect.
pub static SCF: Dialect = Dialect {
    ops: &[
        Condition::DEF,
        ExecuteRegion::DEF,
        For::DEF,
        Forall::DEF,
        If::DEF,
        InParallel::DEF,
        IndexSwitch::DEF,
        Parallel::DEF,
        Reduce::DEF,
        ReduceReturn::DEF,
        While::DEF,
        Yield::DEF,
    ],
    materialize: Some(materialize),
    dependencies: &[&CF],
    directives: &[ops::CounterType::DEF, ops::Grid::DEF],
    history: History { renamed: &[("scf.foreach_thread", "scf.forall")], ..History::NONE },
    ..Dialect::new("scf")
};
