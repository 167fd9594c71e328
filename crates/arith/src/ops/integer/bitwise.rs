//! Rules for and, or, exclusive or and shifts.

use foldir_ir::{Matched, Op, Rewrite, require};
use foldir_numeric::Int;

use super::{AndI, IntBinary, OrI, XOrI};
use crate::common::constants::{
    is_inline_constant, replace_with_splat, replace_with_zero, scalar, splat,
};
use crate::common::rules::{complement, either_order, operand_beside};
use crate::{CmpI, Extension};

/// The operand of `op` that is the complement of its other one.
#[inline]
fn complement_of_other(op: Op<'_>) -> Option<XOrI<'_>> {
    either_order(op)
        .into_iter()
        .find_map(|(x, other)| complement(other).filter(|not| not.lhs() == x))
}

/// `x & ~x` → `0`
pub(super) fn and_complement(op: AndI, rewrite: &mut Rewrite) -> Matched {
    complement_of_other(*op)?;
    replace_with_zero(rewrite)
}

/// `x | ~x` → `-1`
pub(super) fn or_complement(op: OrI, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace(complement_of_other(*op)?.rhs())
}

/// `x | -1` → `-1`
pub(super) fn or_all_ones(op: OrI, rewrite: &mut Rewrite) -> Matched {
    replace_with_splat(rewrite, splat(op.rhs()).filter(Int::is_all_ones)?)
}

/// `(a & b) & a` → `a & b`
pub(super) fn and_again(op: AndI, rewrite: &mut Rewrite) -> Matched {
    let inner = either_order(*op).into_iter().find_map(|(inner, repeated)| {
        operand_beside(*inner.defined_by::<AndI>()?, repeated).map(|_| inner)
    })?;
    rewrite.replace(inner)
}

/// `(a ^ b) ^ b` → `a`
pub(super) fn xor_undoes_xor(op: XOrI, rewrite: &mut Rewrite) -> Matched {
    let left = (either_order(*op).into_iter())
        .find_map(|(inner, repeated)| operand_beside(*inner.defined_by::<XOrI>()?, repeated))?;
    rewrite.replace(left)
}

/// `~(a < b)` → `a >= b`
pub(super) fn invert_comparison(op: XOrI, rewrite: &mut Rewrite) -> Matched {
    let test = op.lhs().defined_by::<CmpI>()?;
    require(scalar(op.rhs())?.is_one())?;
    rewrite.replace_with(CmpI::new(test.lhs(), test.rhs(), test.predicate().inverted(), op.ty()))
}

/// `ext(a) & ext(b)` → `ext(a & b)`
pub(super) fn extend_afterwards(op: IntBinary, rewrite: &mut Rewrite) -> Matched {
    let (a, b) = Extension::on_both_sides(*op)?;
    let narrow = rewrite.add(IntBinary::new(op.def(), a.input(), b.input(), a.input().ty()));
    rewrite.replace_with(Extension::new(a.def(), narrow, op.ty()))
}

/// `shift(constant, constant)` → a constant, unless every amount is out of range
pub(super) fn fold_shift(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operands().all(is_inline_constant))?;
    let shifted = rewrite.evaluate()?.pop()?;
    require(shifted.is_empty() || !shifted.is_all_poison())?;
    rewrite.replace_with_constants([shifted.without_poison()])
}
