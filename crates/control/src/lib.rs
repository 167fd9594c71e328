//! MLIR's `cf` and `scf` dialects: syntax, verifiers, evaluation, and the canonicalizations that
//! clean up around folded constants. Loop transformations are not among them.

mod assert;
mod branch;
mod conditional;
mod constraints;
mod dataflow;
mod execute_region;
mod for_loop;
mod forall;
mod index_switch;
mod known;
mod parallel;
mod structured;
mod switch;
mod while_loop;

use foldir_ir::Dialect;

pub use self::assert::Assert;
pub use self::branch::{Branch, CondBranch};
pub use self::conditional::If;
pub use self::execute_region::ExecuteRegion;
pub use self::for_loop::For;
pub use self::forall::{Forall, InParallel};
pub use self::index_switch::IndexSwitch;
pub use self::parallel::{Parallel, Reduce, ReduceReturn};
pub use self::structured::Yield;
pub use self::switch::Switch;
pub use self::while_loop::{Condition, While};

/// The `cf` dialect.
pub static CF: Dialect = Dialect {
    ops: &[Assert::DEF, Branch::DEF, CondBranch::DEF, Switch::DEF],
    dependencies: &[&foldir_arith::ARITH],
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
    materialize: Some(foldir_arith::materialize),
    dependencies: &[&CF, &foldir_tensor::TENSOR],
    ..Dialect::new("scf")
};
