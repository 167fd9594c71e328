//! Changes to a body's blocks and regions.

use smallvec::SmallVec;

use super::{BlockData, BlockId, Body, Owner, Place, RegionData, RegionId, ValueData, ValueId};
use crate::{Block, Jump, NewOp, OpDef, OpId, Origin, Type, Value};

impl Body {
    /// An empty region, to give to a new op.
    pub fn add_region(&mut self) -> RegionId {
        self.regions.add(RegionData::default())
    }

    /// An empty block that is in no region yet.
    pub fn add_block(&mut self) -> BlockId {
        self.blocks.add(BlockData::default())
    }

    /// An empty block at the end of `region`.
    pub fn append_block(&mut self, region: RegionId) -> BlockId {
        let block = self.add_block();
        self.place_block(block, region, None);
        block
    }

    /// Puts `block` in `region`, ahead of `before` or else at the end.
    pub fn place_block(&mut self, block: BlockId, region: RegionId, before: Option<BlockId>) {
        self.unlink_block(block);
        let prev = before.map_or(self.regions[region].last, |next| self.blocks[next].prev);
        self.blocks[block].region = Some(region);
        self.join_blocks(region, prev, Some(block));
        self.join_blocks(region, Some(block), before);
    }

    /// Moves all blocks of `from` to `to`, ahead of `before` or else to the end.
    pub fn move_blocks(&mut self, from: RegionId, to: RegionId, before: Option<BlockId>) {
        while from != to
            && let Some(block) = self.regions[from].first
        {
            self.place_block(block, to, before);
        }
    }

    /// Moves all ops of `block` to `place` in another block, and erases `block`. Uses of its
    /// arguments must be replaced.
    pub fn inline_block(&mut self, block: BlockId, mut place: Place) {
        while let Some(op) = self.blocks[block].first {
            self.move_op(op, place);
            self.touch(op);
            place = Place::After(op);
        }
        self.unlink_block(block);
    }

    /// Replaces `op` by the blocks of `region`, which go between the ops before it and those after
    /// it. Their entry is given `arguments`, and each op of kind `exit` gives the results.
    pub fn splice_region(
        &mut self,
        op: OpId,
        region: RegionId,
        arguments: &[ValueId],
        exit: &OpDef,
        jump: Jump,
    ) {
        let (inner, block) = (self.region(region), self.op(op).block());
        let entry = inner.entry().expect("the region has a block").id();
        let exits = inner.blocks().filter_map(Block::last_op).filter(|last| last.def() == exit);
        let exits: Vec<_> =
            exits.map(|last| (last.id(), last.operands().ids().collect())).collect();
        let (outer, next) = (block.region().id(), block.next().map(Block::id));
        let types: Vec<_> = self.op(op).results().map(Value::ty).collect();

        let rest = self.add_block();
        self.move_blocks(region, outer, next);
        self.place_block(rest, outer, next);
        while let Some(later) = self.op(op).next() {
            self.move_op(later.id(), Place::End(rest));
        }
        let result = |ty| self.add_argument(rest, ty, self.op(op).origin());
        let results: Vec<_> = types.into_iter().map(result).collect();
        let mut jump_from = |last: OpId, target, passed: Vec<ValueId>| {
            let jump = NewOp { origin: self.op(last).origin(), ..jump.to(target, passed) };
            self.insert(Place::Before(last), jump);
            self.replace(last, results.iter().copied());
        };
        jump_from(op, entry, arguments.to_vec());
        exits.into_iter().for_each(|(last, passed)| jump_from(last, rest, passed));
    }

    /// Erases `block` and its ops. Whatever branches to it or uses its values must go too.
    pub fn erase_block(&mut self, block: BlockId) {
        while let Some(op) = self.blocks[block].last {
            self.erase(op);
        }
        self.unlink_block(block);
    }

    /// Erases all blocks of `region`.
    pub fn clear_region(&mut self, region: RegionId) {
        while let Some(block) = self.regions[region].last {
            self.erase_block(block);
        }
    }

    /// Appends an argument to `block`.
    pub fn add_argument(&mut self, block: BlockId, ty: Type, origin: Origin) -> ValueId {
        let value =
            self.values.add(ValueData { ty, owner: Owner::of_block(block), first_use: None });
        self.blocks[block].arguments.push((value, origin));
        value
    }

    /// Drops the arguments of `block` whose positions `keep` refuses. They must be unused.
    pub fn retain_arguments(&mut self, block: BlockId, mut keep: impl FnMut(usize) -> bool) {
        let mut positions = 0..;
        self.blocks[block].arguments.retain(|_| positions.next().is_some_and(&mut keep));
    }

    fn unlink_block(&mut self, block: BlockId) {
        let BlockData { prev, next, .. } = self.blocks[block];
        if let Some(region) = self.blocks[block].region.take() {
            self.join_blocks(region, prev, next);
        }
    }

    fn join_blocks(&mut self, region: RegionId, prev: Option<BlockId>, next: Option<BlockId>) {
        match prev {
            Some(prev) => self.blocks[prev].next = next,
            None => self.regions[region].first = next,
        }
        match next {
            Some(next) => self.blocks[next].prev = prev,
            None => self.regions[region].last = prev,
        }
    }

    /// Makes `region` the only region of the body's owner.
    pub(crate) fn set_root(&mut self, region: RegionId) {
        self.roots = SmallVec::from_slice(&[region]);
    }
}
