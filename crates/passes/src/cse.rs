//! `--cse`: merges ops that compute the same thing, and drops unused ones.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::RandomState;
use foldir_ir::rewrite::{OpKey, OpTable};
use foldir_ir::{
    BlockId, Body, DominanceStep, Op, OpId, Region, RegionId, RewriteOptions, Rewriter, Traits,
};
use smallvec::SmallVec;

use crate::bodies::map_bodies;
use crate::structure::{are_equivalent, hash_structure};

/// Replaces each pure op by an equal one that dominates it, and each read by an equal one with no
/// write between them, in `body` and all nested in it. Says whether it removed an op, which may
/// have left more to do.
pub fn cse(body: &mut Body) -> bool {
    !map_bodies(body, &Merger::default, &|merger, body| merger.run(body).then_some(())).is_empty()
}

/// [`cse`], which first tries the rules on each op. Where a merge lets a rule match and that leads
/// to the next merge, one walk gets through the whole chain.
pub(crate) fn cse_with_rules(body: &mut Body, options: &RewriteOptions) -> bool {
    let merger = || Merger { rewriter: Some(Rewriter::new(options)), ..Merger::default() };
    !map_bodies(body, &merger, &|merger, body| merger.run(body).then_some(())).is_empty()
}

/// An op that later ones can merge with.
#[derive(Clone, Copy)]
struct Candidate {
    key: OpKey,
    op: OpId,
    /// For a read, the run of ops without a write that it is in.
    epoch: Option<u32>,
}

#[derive(Default)]
struct Merger<'o> {
    hasher: RandomState,
    /// The ops that dominate the current one, outermost first.
    in_scope: Vec<Candidate>,
    /// Positions in `in_scope`.
    known: OpTable<u32>,
    /// The first position that may be merged with. An unknown op might be isolated from above.
    floor: usize,
    epochs: u32,
    /// They are erased at the end, as in MLIR, so an op that only they use is not yet dead.
    redundant: Vec<OpId>,
    rewriter: Option<Rewriter<'o>>,
    /// How many more rules may be applied. Rules can go round a cycle in a graph region for ever.
    fuel: usize,
}

impl Merger<'_> {
    fn run(&mut self, body: &mut Body) -> bool {
        let fuel = 4 * body.op_id_bound();
        (self.fuel, self.epochs) = (fuel, 0);
        let regions: SmallVec<[RegionId; 2]> = body.regions().map(Region::id).collect();
        regions.into_iter().for_each(|region| self.region(body, region));
        let has_changed = !self.redundant.is_empty() || self.fuel < fuel;
        for op in self.redundant.drain(..) {
            if !body.op(op).is_erased() && body.op(op).is_unused() {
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
            for (position, &Candidate { key, .. }) in
                self.in_scope.iter().enumerate().skip(height).rev()
            {
                self.known.remove(key, position as u32);
            }
        }
        self.in_scope.truncate(height);
    }

    fn next_epoch(&mut self) -> u32 {
        self.epochs += 1;
        self.epochs
    }

    fn block(&mut self, body: &mut Body, block: BlockId) {
        let (mut next, mut epoch) = (body.block(block).first_op().map(Op::id), self.next_epoch());
        while let Some(id) = next {
            if let Some(resumed) = self.rewrite(body, id) {
                next = resumed;
                continue;
            }
            let op = body.op(id);
            next = op.next().map(Op::id);
            if op.has_regions() && op.isolated_body().is_none() {
                let outer = self.floor;
                self.floor = if op.def().is_registered() { outer } else { self.in_scope.len() };
                let regions: SmallVec<[RegionId; 2]> = op.regions().map(Region::id).collect();
                regions.into_iter().for_each(|region| self.region(body, region));
                self.floor = outer;
            }
            match body.op(id) {
                op if op.has(Traits::TERMINATOR | Traits::SYMBOL) => {}
                op if op.is_dead() => self.redundant.push(id),
                op if op.is_pure() => self.merge(body, id, None),
                op if op.only_reads() => self.merge(body, id, Some(epoch)),
                op if op.may_write() => epoch = self.next_epoch(),
                _ => {}
            }
        }
    }

    /// If a rule applies to the op, gives the op at which the walk goes on.
    #[inline]
    fn rewrite(&mut self, body: &mut Body, id: OpId) -> Option<Option<OpId>> {
        let (rewriter, op) = (self.rewriter.as_mut()?, body.op(id));
        if self.fuel == 0 || op.has(Traits::TERMINATOR) || op.is_unused() {
            return None;
        }
        let (block, prev) = (op.block().id(), op.prev().map(Op::id));
        rewriter.try_rules(body, id, &mut |_| false)?;
        self.fuel -= 1;
        let resumed = match prev.map(|prev| body.op(prev)) {
            Some(prev) => (!prev.is_erased()).then(|| prev.next()).flatten(),
            None => body.block(block).first_op(),
        };
        Some(resumed.map(Op::id))
    }

    fn merge(&mut self, body: &mut Body, id: OpId, epoch: Option<u32>) {
        let op = body.op(id);
        let is_equal = |position: u32| {
            let candidate = self.in_scope[position as usize];
            let other = body.op(candidate.op);
            position as usize >= self.floor
                && candidate.epoch == epoch
                && !other.is_erased()
                && are_equivalent(op, other)
                && (!op.has(Traits::LOOP_COUNTER) || other.block() == op.block())
        };
        let mut state = self.hasher.build_hasher();
        epoch.inspect(|epoch| epoch.hash(&mut state));
        hash_structure(op, &mut state, &|value| value.id().index() as u64);
        match self.known.find(op, state.finish(), is_equal) {
            Ok(position) => {
                let (equal, count) = (self.in_scope[position as usize].op, op.results().len());
                for index in 0..count {
                    let [old, new] = [id, equal].map(|op| body.op(op).result_at(index).id());
                    body.replace_uses(old, new);
                }
                self.redundant.push(id);
            }
            Err(key) => {
                self.known.insert(key, self.in_scope.len() as u32);
                self.in_scope.push(Candidate { key, op: id, epoch });
            }
        }
    }
}
