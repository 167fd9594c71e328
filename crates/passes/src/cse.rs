//! `--cse`: merges pure ops that compute the same thing, and drops unused ones.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use foldir_ir::rewrite::{OpKey, OpTable};
use foldir_ir::{BlockId, Body, DominanceStep, Op, OpId, Region, RegionId, Traits, Value, ValueId};
use smallvec::SmallVec;

use crate::bodies::map_bodies;

/// Replaces each pure op by an equal one that dominates it, in `body` and all nested in it.
/// Says whether it removed an op, which may have left more to do.
pub fn cse(body: &mut Body) -> bool {
    !map_bodies(body, &Merger::default, &|merger, body| merger.run(body).then_some(())).is_empty()
}

#[derive(Default)]
struct Merger {
    hasher: RandomState,
    /// The ops that dominate the current one, outermost first, with their keys in `known`.
    in_scope: Vec<(OpKey, OpId)>,
    /// Positions in `in_scope`.
    known: OpTable<u32>,
    /// The first position that may be merged with. An unknown op might be isolated from above.
    floor: usize,
    /// They are erased at the end, as in MLIR, so an op that only they use is not yet dead.
    redundant: Vec<OpId>,
}

impl Merger {
    fn run(&mut self, body: &mut Body) -> bool {
        let regions: SmallVec<[RegionId; 2]> = body.regions().map(Region::id).collect();
        regions.into_iter().for_each(|region| self.region(body, region));
        let has_changed = !self.redundant.is_empty();
        for op in self.redundant.drain(..) {
            if !body.op(op).is_erased() {
                body.erase(op);
            }
        }
        has_changed
    }

    fn region(&mut self, body: &mut Body, region: RegionId) {
        let region = body.region(region);
        if let Some(block) = region.only_block().map(BlockId::from) {
            let height = self.in_scope.len();
            self.block(body, block);
            return self.unwind(height);
        }
        let entered = |step| match step {
            DominanceStep::Enter(block) => Some(block.id()),
            DominanceStep::Leave(_) => None,
        };
        let steps: Vec<_> = region.dominance_walk().into_iter().map(entered).collect();
        let mut heights = Vec::new();
        for step in steps {
            match step {
                Some(block) => {
                    heights.push(self.in_scope.len());
                    self.block(body, block);
                }
                None => self.unwind(heights.pop().unwrap_or(0)),
            }
        }
    }

    fn unwind(&mut self, height: usize) {
        if height == 0 {
            self.known.clear();
        } else {
            for (position, &(key, _)) in self.in_scope.iter().enumerate().skip(height).rev() {
                self.known.remove(key, position as u32);
            }
        }
        self.in_scope.truncate(height);
    }

    fn block(&mut self, body: &mut Body, block: BlockId) {
        let mut next = body.block(block).first_op().map(Op::id);
        while let Some(id) = next {
            let op = body.op(id);
            next = op.next().map(Op::id);
            if op.has_regions() && op.isolated_body().is_none() {
                let outer = self.floor;
                self.floor = if op.def().is_registered() { outer } else { self.in_scope.len() };
                let regions: SmallVec<[RegionId; 2]> = op.regions().map(Region::id).collect();
                regions.into_iter().for_each(|region| self.region(body, region));
                self.floor = outer;
            }
            self.op(body, id);
        }
    }

    fn op(&mut self, body: &mut Body, id: OpId) {
        let op = body.op(id);
        if op.has(Traits::TERMINATOR | Traits::SYMBOL) || !op.is_pure() {
            return;
        }
        if op.is_unused() {
            return self.redundant.push(id);
        }
        let is_equal = |position: u32| {
            position as usize >= self.floor
                && Equivalence::default().ops(op, body.op(self.in_scope[position as usize].1))
        };
        match self.known.find(op, self.hash(op), is_equal) {
            Ok(position) => {
                let (equal, count) = (self.in_scope[position as usize].1, op.results().len());
                for index in 0..count {
                    let [old, new] = [id, equal].map(|op| body.op(op).result_at(index).id());
                    body.replace_uses(old, new);
                }
                self.redundant.push(id);
            }
            Err(key) => {
                self.known.insert(key, self.in_scope.len() as u32);
                self.in_scope.push((key, id));
            }
        }
    }

    fn hash(&self, op: Op<'_>) -> u64 {
        let mut state = self.hasher.build_hasher();
        op.def().hash(&mut state);
        if op.has(Traits::COMMUTATIVE) {
            let (a, b) = (op.operand(0).id(), op.operand(1).id());
            (a.min(b), a.max(b)).hash(&mut state);
        } else {
            op.operands().ids().for_each(|operand| operand.hash(&mut state));
        }
        op.results().for_each(|result| result.ty().hash(&mut state));
        op.slots().iter().flatten().for_each(|attribute| attribute.hash(&mut state));
        op.discardable().iter().for_each(|entry| entry.hash(&mut state));
        state.finish()
    }
}

/// Compares ops, pairing up the values that are defined inside them.
#[derive(Default)]
struct Equivalence(HashMap<ValueId, ValueId>);

impl Equivalence {
    fn ops(&mut self, a: Op<'_>, b: Op<'_>) -> bool {
        let operands = || a.operands().ids().map(|id| self.0.get(&id).copied().unwrap_or(id));
        let is_swapped =
            || a.has(Traits::COMMUTATIVE) && operands().eq(b.operands().rev().map(Value::id));
        a.def() == b.def()
            && (operands().eq(b.operands().ids()) || is_swapped())
            && a.results().map(Value::ty).eq(b.results().map(Value::ty))
            && (0..a.def().slot_count()).all(|slot| a.slot(slot) == b.slot(slot))
            && a.discardable() == b.discardable()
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
