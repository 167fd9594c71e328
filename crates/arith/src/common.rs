//! What the rules of all families share: reading and making constants, and the plainest rules.

use foldir_ir::{Attribute, Matched, Op, Rewrite, Traits, Type, Value, fold_constants, require};
use foldir_numeric::{Int, Tensor};
use smallvec::SmallVec;

use crate::lanes::{STORED_INDEX_WIDTH, width};
use crate::{Constant, Poison, XOrI, materialize};

/// Whether a constant op, poison included, defines `value`.
#[inline]
pub(crate) fn is_constant(value: Value<'_>) -> bool {
    value.defining_op().is_some_and(|op| op.has(Traits::CONSTANT))
}

#[inline]
pub(crate) fn is_poison(value: Value<'_>) -> bool {
    value.defined_by::<Poison>().is_some()
}

/// The bits of a constant scalar or splat, with `index` at its true width.
#[inline]
pub(crate) fn splat(value: Value<'_>) -> Option<Int> {
    let op = value.defining_op()?;
    let bits = op.constant_attribute()?.splat_bits()?;
    match op.body().index_width() {
        STORED_INDEX_WIDTH => Some(bits),
        _ => Some(bits.sign_extend(width(op, value.ty()))),
    }
}

/// Like [`splat`], for the rules that MLIR applies to scalars alone.
#[inline]
pub(crate) fn scalar(value: Value<'_>) -> Option<Int> {
    splat(value).filter(|_| !value.ty().is_shaped())
}

/// Whether `value` is a constant scalar or splat whose bits pass `test`.
#[inline]
pub(crate) fn is_splat(value: Value<'_>, test: impl FnOnce(&Int) -> bool) -> bool {
    splat(value).is_some_and(|bits| test(&bits))
}

/// Plans a constant of `ty` with `bits` in each element. There is none of a dynamic shape.
#[inline]
pub(crate) fn add_splat<'a>(rewrite: &mut Rewrite<'a>, ty: Type, bits: Int) -> Option<Value<'a>> {
    if ty.is_int() {
        return Some(rewrite.add(Constant::new(Attribute::Int(ty, bits), ty)));
    }
    let element = ty.storage()?;
    require(bits.significant_bits() <= element.width())?;
    let stored = bits.sign_extend(element.width());
    materialize(rewrite, ty, Tensor::splat(element, &ty.extents()?, stored))
}

/// Plans a constant of `ty` that has no bit set.
pub(crate) fn add_zero<'a>(rewrite: &mut Rewrite<'a>, ty: Type) -> Option<Value<'a>> {
    add_splat(rewrite, ty, Int::zero(ty.storage()?.width()))
}

/// Replaces the root by a constant with `bits` in each element.
#[inline]
pub(crate) fn replace_with_splat(rewrite: &mut Rewrite<'_>, bits: Int) -> Matched {
    let constant = add_splat(rewrite, rewrite.root().ty(), bits)?;
    rewrite.replace(constant)
}

/// Replaces the root by a constant that has no bit set.
pub(crate) fn replace_with_zero(rewrite: &mut Rewrite<'_>) -> Matched {
    let zero = add_zero(rewrite, rewrite.root().ty())?;
    rewrite.replace(zero)
}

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
pub(crate) fn spread_poison(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operands().any(is_poison))?;
    let results = op.results().map(|result| rewrite.add(Poison::new((), result.ty())));
    let results: SmallVec<[_; 2]> = results.collect();
    rewrite.replace_all(results)
}

/// Whether `value` is a constant whose data is not in a resource.
#[inline]
pub(crate) fn is_inline_constant(value: Value<'_>) -> bool {
    let is_inline = |own: &Attribute| own.as_elements().is_none_or(|all| all.resource().is_none());
    value.constant_attribute().is_some_and(is_inline)
}

/// `op(constants…)` → the constants that it evaluates to; resources await `--fold-constants`
#[inline]
pub(crate) fn fold_inline(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operands().all(is_inline_constant))?;
    fold_constants(op, rewrite)
}
