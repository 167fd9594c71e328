//! Copies of ops.

use foldhash::HashMap;

use super::{BlockId, Body, OpId, Place, RegionId, Value, ValueId};

/// The copy of each value and block, and the ops that still use the originals.
#[derive(Default)]
struct Copies {
    values: HashMap<ValueId, ValueId>,
    blocks: HashMap<BlockId, BlockId>,
    ops: Vec<OpId>,
}

impl Body {
    /// Copies the ops of `block`, which must end in a terminator, to just before `anchor`, with
    /// `arguments` for its own. The terminator is left out: this gives its operands instead.
    pub fn copy_block(
        &mut self,
        block: BlockId,
        anchor: OpId,
        arguments: &[ValueId],
    ) -> Vec<ValueId> {
        let mut copies = Copies::default();
        let parameters = self.block(block).arguments().map(Value::id);
        copies.values.extend(parameters.zip(arguments.iter().copied()));
        let mut ops = self.op_ids(block);
        let terminator = ops.pop().expect("the block has a terminator");
        ops.into_iter().for_each(|op| self.copy_op(op, Place::Before(anchor), &mut copies));

        // A use may come before its definition, so operands are redirected last.
        let copy_of = |value| copies.values.get(&value).copied().unwrap_or(value);
        for &op in &copies.ops {
            for index in 0..self.op(op).operands().len() {
                self.set_operand(op, index, copy_of(self.op(op).operand(index).id()));
            }
        }
        self.op(terminator).operands().ids().map(copy_of).collect()
    }

    fn op_ids(&self, block: BlockId) -> Vec<OpId> {
        self.block(block).ops().map(|op| op.id()).collect()
    }

    fn copy_op(&mut self, op: OpId, place: Place, copies: &mut Copies) {
        let mut new = self.op(op).to_new();
        if let Some(extra) = new.extra.as_mut().filter(|extra| extra.isolated.is_none()) {
            extra.successors.iter_mut().for_each(|block| *block = copies.blocks[block]);
            extra.regions.iter_mut().for_each(|region| *region = self.copy_region(*region, copies));
        }
        let copy = self.insert(place, new);
        let results = |op| self.op(op).results().map(Value::id);
        copies.values.extend(results(op).zip(results(copy)));
        copies.ops.push(copy);
    }

    fn copy_region(&mut self, region: RegionId, copies: &mut Copies) -> RegionId {
        let copy = self.add_region();
        let blocks: Vec<BlockId> = self.region(region).blocks().map(|block| block.id()).collect();
        for &block in &blocks {
            let new = self.append_block(copy);
            copies.blocks.insert(block, new);
            for (argument, origin) in self.blocks[block].arguments.clone() {
                let ty = self.value(argument).ty();
                copies.values.insert(argument, self.add_argument(new, ty, origin));
            }
        }
        for block in blocks {
            let end = Place::End(copies.blocks[&block]);
            self.op_ids(block).into_iter().for_each(|op| self.copy_op(op, end, copies));
        }
        copy
    }
}
