//! The plainest rules, and the matches that others are built from.

use foldir_ir::{Matched, Op, Rewrite, Value, fold_constants, require};
use foldir_numeric::Int;
use smallvec::SmallVec;

use super::constants::{is_inline_constant, is_poison, is_splat};
use crate::{Poison, XOrI};

/// The operands of a binary op, first as they stand and then swapped.
#[inline]
pub(crate) fn either_order(op: Op<'_>) -> [(Value<'_>, Value<'_>); 2] {
    let (lhs, rhs) = (op.operand(0), op.operand(1));
    [(lhs, rhs), (rhs, lhs)]
}

/// The other operand of a binary op that has `known` as one.
#[inline]
pub(crate) fn operand_beside<'a>(op: Op<'a>, known: Value<'_>) -> Option<Value<'a>> {
    either_order(op).into_iter().find_map(|(other, own)| (own == known).then_some(other))
}

/// The op, if it is `xori(x, -1)`, that defines `value`.
#[inline]
pub(crate) fn complement(value: Value<'_>) -> Option<XOrI<'_>> {
    value.defined_by::<XOrI>().filter(|xor| is_splat(xor.rhs(), Int::is_all_ones))
}

/// Replaces a binary op by its left operand, if its right one is a splat that passes `test`.
#[inline]
pub(crate) fn keep_lhs_if(rewrite: &mut Rewrite<'_>, test: impl FnOnce(&Int) -> bool) -> Matched {
    let op = rewrite.root();
    require(is_splat(op.operand(1), test))?;
    rewrite.replace(op.operand(0))
}

/// Replaces a binary op by its right operand, if that is a splat that passes `test`.
#[inline]
pub(crate) fn keep_rhs_if(rewrite: &mut Rewrite<'_>, test: impl FnOnce(&Int) -> bool) -> Matched {
    let rhs = rewrite.root().operand(1);
    require(is_splat(rhs, test))?;
    rewrite.replace(rhs)
}

/// `op(x, x)` → `x`
#[inline]
pub(crate) fn idempotent(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operand(0) == op.operand(1))?;
    rewrite.replace(op.operand(0))
}

/// `op(…, poison, …)` → `poison`
#[inline]
pub fn spread_poison(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operands().any(is_poison))?;
    let results = op.results().map(|result| rewrite.add(Poison::new((), result.ty())));
    let results: SmallVec<[_; 2]> = results.collect();
    rewrite.replace_all(results)
}

/// `op(constants…)` → the constants that it evaluates to; resources await `--fold-constants`
#[inline]
pub fn fold_inline(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operands().all(is_inline_constant))?;
    fold_constants(op, rewrite)
}
