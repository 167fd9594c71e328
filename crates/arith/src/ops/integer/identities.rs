//! Rules for the operands that leave an integer op nothing to do.

use foldir_ir::{Matched, Op, Rewrite, require};
use foldir_numeric::Int;

use crate::common::constants::replace_with_zero;
use crate::common::rules::{keep_lhs_if, keep_rhs_if};

/// `op(x, x)` → `0`
#[inline]
pub(super) fn cancels_itself(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operand(0) == op.operand(1))?;
    replace_with_zero(rewrite)
}

/// `op(x, 0)` → `x`
pub(crate) fn zero_is_neutral(_: Op, rewrite: &mut Rewrite) -> Matched {
    keep_lhs_if(rewrite, Int::is_zero)
}

/// `op(x, 1)` → `x`
pub(crate) fn one_is_neutral(_: Op, rewrite: &mut Rewrite) -> Matched {
    keep_lhs_if(rewrite, Int::is_one)
}

/// `op(x, -1)` → `x`
pub(super) fn all_ones_is_neutral(_: Op, rewrite: &mut Rewrite) -> Matched {
    keep_lhs_if(rewrite, Int::is_all_ones)
}

/// `maxsi(x, MIN)` → `x`
pub(super) fn least_is_neutral(_: Op, rewrite: &mut Rewrite) -> Matched {
    keep_lhs_if(rewrite, Int::is_signed_min)
}

/// `minsi(x, MAX)` → `x`
pub(super) fn greatest_is_neutral(_: Op, rewrite: &mut Rewrite) -> Matched {
    keep_lhs_if(rewrite, Int::is_signed_max)
}

/// `op(x, 0)` → `0`
pub(crate) fn zero_absorbs(_: Op, rewrite: &mut Rewrite) -> Matched {
    keep_rhs_if(rewrite, Int::is_zero)
}

/// `maxui(x, -1)` → `-1`
pub(super) fn all_ones_absorbs(_: Op, rewrite: &mut Rewrite) -> Matched {
    keep_rhs_if(rewrite, Int::is_all_ones)
}

/// `minsi(x, MIN)` → `MIN`
pub(super) fn least_absorbs(_: Op, rewrite: &mut Rewrite) -> Matched {
    keep_rhs_if(rewrite, Int::is_signed_min)
}

/// `maxsi(x, MAX)` → `MAX`
pub(super) fn greatest_absorbs(_: Op, rewrite: &mut Rewrite) -> Matched {
    keep_rhs_if(rewrite, Int::is_signed_max)
}
