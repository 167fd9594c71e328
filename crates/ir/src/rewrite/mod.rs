//! Rules, and the rewriter that applies them until nothing changes.

mod commit;
mod constants;
mod cycles;
mod driver;
mod liveness;
mod op_table;
mod plan;
mod regions;
mod unreachable;

pub use self::commit::Growth;
pub use self::constants::merge_constants;
pub use self::driver::{ExtraRule, RewriteOptions, Rewriter};
pub use self::op_table::{OpKey, OpTable};
pub use self::plan::Rewrite;
use crate::Op;

/// What a rule returns: `Some(())` to apply what it planned, `None` if it does not match.
pub type Matched = Option<()>;

/// A named rewrite of one kind of op.
#[derive(Clone, Copy)]
pub struct Rule {
    /// The name of its function, by which it can be disabled.
    pub name: &'static str,
    /// Matches the op, and plans the change.
    pub apply: for<'a> fn(Op<'a>, &mut Rewrite<'a>) -> Matched,
}

/// Goes on with a match only if `condition` holds.
#[inline]
pub fn require(condition: bool) -> Matched {
    condition.then_some(())
}

/// `op(constants…)` → the constants that it evaluates to
#[inline]
pub fn fold_constants(_: Op<'_>, rewrite: &mut Rewrite<'_>) -> Matched {
    let values = rewrite.evaluate()?;
    rewrite.replace_with_constants(values)
}

/// `op(x)` → `x`, if that has the type of the result
#[inline]
pub fn same_type(op: Op<'_>, rewrite: &mut Rewrite<'_>) -> Matched {
    require(op.operand(0).ty() == op.ty())?;
    rewrite.replace(op.operand(0))
}
