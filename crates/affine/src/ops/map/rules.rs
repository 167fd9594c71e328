//! Rules for `affine.apply`, `affine.min` and `affine.max`.

use foldhash::HashSet;
use foldir_arith::Poison;
use foldir_ir::AffineExpr::{self, Constant, Dim};
use foldir_ir::{Matched, OpDef, Rewrite, Type, require};

use super::{Apply, BoundMap, MapOp};

/// The most results that merging gives a map. A chain of minima would otherwise take quadratic space.
const MAX_MERGED_RESULTS: usize = 64;

impl<'a> MapOp<'a> {
    fn bound(self) -> BoundMap<'a> {
        BoundMap::new(self.map(), self.inputs())
    }
}

/// Replaces the root by an op of kind `def` on `bound`.
fn rebuild(rewrite: &mut Rewrite, def: &'static OpDef, bound: &BoundMap) -> Matched {
    // No text of a map can have the least number, which is read as the negation of a larger one.
    let is_written = |part: &AffineExpr| *part != Constant(i64::MIN);
    require(bound.results.iter().flat_map(AffineExpr::parts).all(is_written))?;
    rewrite.replace_with(MapOp::new(def, bound.inputs(), &bound.map(), Type::INDEX))
}

/// `map(constants…)` → a constant, or poison
pub(super) fn fold_map(op: MapOp, rewrite: &mut Rewrite) -> Matched {
    match rewrite.evaluate()?.pop()? {
        value if value.has_poison() => rewrite.replace_with(Poison::new((), op.ty())),
        value => rewrite.replace_with_constants([value]),
    }
}

/// `f(apply(g, x), 2, x)` → `h(x)`, where `h` is simplified
pub(super) fn compose_maps<'a>(op: MapOp<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let old = op.bound();
    let new = old.clone().composed().normalized(*op);
    // A map that simplifying only stirs is left alone.
    require(new != old && (!new.inputs().eq(old.inputs()) || new.clone().normalized(*op) == new))?;
    rebuild(rewrite, op.def(), &new)
}

/// `apply((d0) -> (d0), x)` → `x`
pub(super) fn apply_of_variable<'a>(op: MapOp<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    rewrite.replace(op.bound().variable(&op.map().results[0])?)
}

/// `min(a, min(b, c))` → `min(a, b, c)`
pub(super) fn merge_extrema<'a>(op: MapOp<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (mut new, mut nested) = (op.bound(), Vec::new());
    for result in std::mem::take(&mut new.results) {
        let inner = new.variable(&result).and_then(|value| value.defined_by::<MapOp>());
        match inner.filter(|inner| inner.def() == op.def()) {
            Some(inner) => nested.push(inner),
            None => new.results.push(result),
        }
    }
    let count = new.results.len() + nested.iter().map(|own| own.map().results.len()).sum::<usize>();
    require(!nested.is_empty() && count <= MAX_MERGED_RESULTS)?;
    for inner in nested {
        let results = new.adopt(&inner.bound(), false);
        new.results.extend(results);
    }
    rebuild(rewrite, op.def(), &new)
}

/// `min(b, a, b)` → `min(a, b)`, in the order of the terms' factors; and `min(a)` → `apply(a)`
pub(super) fn tidy_extremum<'a>(op: MapOp<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (mut new, mut seen) = (op.bound(), HashSet::default());
    new.results.retain(|result| seen.insert(result.clone()));
    if new.results.len() == 1 {
        return rebuild(rewrite, Apply::DEF, &new);
    }
    let count = op.inputs().len();
    let symbols = Vec::from_iter((new.dims.len()..count).map(Dim));
    let factors = |result: &AffineExpr| result.substituted(&[], &symbols).as_linear(count);
    if new.results.len() <= MAX_MERGED_RESULTS
        && new.results.iter().all(|own| factors(own).is_some())
    {
        new.results.sort_by_cached_key(factors);
    }
    require(*new.results != *op.map().results)?;
    rebuild(rewrite, op.def(), &new)
}
