//! Whether two ops compute the same thing, by their parts and those of the ops in their regions.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;
use foldir_ir::{Op, Region, Traits, Value, ValueId};

/// Hashes all that [`are_equivalent`] compares. `outer` numbers the values from outside the op.
#[inline]
pub(crate) fn hash_structure(op: Op<'_>, state: &mut impl Hasher, outer: &impl Fn(Value) -> u64) {
    hash_parts(op, state, outer);
    if op.has_regions() && op.isolated_body().is_none() {
        let mut inner = HashMap::default();
        op.regions().for_each(|region| hash_region(region, state, outer, &mut inner));
    }
}

#[inline]
fn hash_parts(op: Op<'_>, state: &mut impl Hasher, number: &impl Fn(Value) -> u64) {
    op.def().hash(state);
    if op.has(Traits::COMMUTATIVE) {
        let (a, b) = (number(op.operand(0)), number(op.operand(1)));
        (a.min(b), a.max(b)).hash(state);
    } else {
        op.operands().for_each(|operand| number(operand).hash(state));
    }
    op.results().for_each(|result| result.ty().hash(state));
    op.slots().iter().flatten().for_each(|attribute| attribute.hash(state));
    op.discardable().iter().for_each(|entry| entry.hash(state));
}

/// The values that are defined inside are numbered in order, down from the largest number.
fn hash_region(
    region: Region<'_>,
    state: &mut impl Hasher,
    outer: &impl Fn(Value) -> u64,
    inner: &mut HashMap<ValueId, u64>,
) {
    let define = |inner: &mut HashMap<ValueId, u64>, value: Value<'_>| {
        inner.insert(value.id(), !(inner.len() as u64));
    };
    for block in region.blocks() {
        block.arguments().for_each(|argument| define(inner, argument));
        for op in block.ops() {
            let number = |value: Value| inner.get(&value.id()).copied();
            hash_parts(op, state, &|value| number(value).unwrap_or_else(|| outer(value)));
            // The hash of a constant reads only a sample of it.
            op.constant_attribute().map(|constant| constant.digest()).hash(state);
            op.successors().for_each(|successor| successor.id().hash(state));
            if op.isolated_body().is_none() {
                op.regions().for_each(|region| hash_region(region, state, outer, inner));
            }
            op.results().for_each(|result| define(inner, result));
        }
    }
}

/// Whether two ops of one body are alike in all but their results.
#[inline]
pub(crate) fn are_equivalent(a: Op<'_>, b: Op<'_>) -> bool {
    Equivalence::default().ops(a, b)
}

/// Whether two ops are alike in all but their values and regions.
#[inline]
pub(crate) fn are_alike(a: Op<'_>, b: Op<'_>) -> bool {
    a.def() == b.def()
        && a.results().map(Value::ty).eq(b.results().map(Value::ty))
        && (0..a.def().slot_count()).all(|slot| a.slot(slot) == b.slot(slot))
        && a.discardable() == b.discardable()
}

/// Compares ops, pairing up the values that are defined inside them.
#[derive(Default)]
struct Equivalence(HashMap<ValueId, ValueId>);

impl Equivalence {
    fn ops(&mut self, a: Op<'_>, b: Op<'_>) -> bool {
        let operands = || a.operands().ids().map(|id| self.0.get(&id).copied().unwrap_or(id));
        let is_swapped =
            || a.has(Traits::COMMUTATIVE) && operands().eq(b.operands().rev().map(Value::id));
        (operands().eq(b.operands().ids()) || is_swapped())
            && are_alike(a, b)
            && a.regions().len() == b.regions().len()
            && a.regions().zip(b.regions()).all(|(a, b)| self.regions(a, b))
    }

    fn regions(&mut self, a: Region<'_>, b: Region<'_>) -> bool {
        let (Some(a), Some(b)) = (a.only_block(), b.only_block()) else {
            return a.is_empty() && b.is_empty();
        };
        if !a.arguments().map(Value::ty).eq(b.arguments().map(Value::ty))
            || a.ops().count() != b.ops().count()
        {
            return false;
        }
        self.pair(a.arguments(), b.arguments());
        a.ops().zip(b.ops()).all(|(a, b)| {
            let are_equal = self.ops(a, b);
            self.pair(a.results(), b.results());
            are_equal
        })
    }

    fn pair<'a>(&mut self, a: impl Iterator<Item = Value<'a>>, b: impl Iterator<Item = Value<'a>>) {
        self.0.extend(a.map(Value::id).zip(b.map(Value::id)));
    }
}
