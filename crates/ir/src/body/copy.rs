//! Copies of ops, within a body or from another.

use foldhash::HashMap;

use super::{Block, BlockId, Body, OpId, Place, Region, RegionId, Value, ValueId};

/// Makes copies in `target`, of what is in `source` or else in `target` itself.
struct Copier<'a> {
    source: Option<&'a Body>,
    target: &'a mut Body,
    values: HashMap<ValueId, ValueId>,
    blocks: HashMap<BlockId, BlockId>,
    /// The operands of copies whose values had no copy yet, for a use can come before a definition.
    unresolved: Vec<(OpId, usize, ValueId)>,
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
        Copier::new(None, self).block(block, anchor, arguments)
    }

    /// [`Body::copy_block`], for a block of another body that uses no value from outside itself.
    pub fn import_block(
        &mut self,
        block: Block<'_>,
        anchor: OpId,
        arguments: &[ValueId],
    ) -> Vec<ValueId> {
        Copier::new(Some(block.body()), self).block(block.id(), anchor, arguments)
    }

    /// Copies a region of another body that uses no value from outside itself. No op has the copy.
    pub fn import_region(&mut self, region: Region<'_>) -> RegionId {
        let mut copier = Copier::new(Some(region.body()), self);
        let copy = copier.region(region.id());
        copier.resolve();
        copy
    }
}

impl<'a> Copier<'a> {
    fn new(source: Option<&'a Body>, target: &'a mut Body) -> Self {
        let (values, blocks) = (HashMap::default(), HashMap::default());
        Self { source, target, values, blocks, unresolved: Vec::new() }
    }

    fn source(&self) -> &Body {
        self.source.unwrap_or(self.target)
    }

    fn ops_of(&self, block: BlockId) -> Vec<OpId> {
        self.source().block(block).ops().map(|op| op.id()).collect()
    }

    fn block(mut self, block: BlockId, anchor: OpId, arguments: &[ValueId]) -> Vec<ValueId> {
        let parameters = self.source().block(block).arguments().map(Value::id);
        self.values = parameters.zip(arguments.iter().copied()).collect();
        let mut ops = self.ops_of(block);
        let terminator = ops.pop().expect("the block has a terminator");
        ops.into_iter().for_each(|op| self.op(op, Place::Before(anchor)));
        self.resolve();
        let copy_of = |value| self.values.get(&value).copied().unwrap_or(value);
        self.source().op(terminator).operands().ids().map(copy_of).collect()
    }

    fn resolve(&mut self) {
        for (op, index, value) in self.unresolved.drain(..) {
            if let Some(&copy) = self.values.get(&value) {
                self.target.set_operand(op, index, copy);
            }
        }
    }

    fn op(&mut self, op: OpId, place: Place) {
        let mut new = self.source().op(op).to_new();
        if let Some(extra) = new.extra.as_mut().filter(|extra| extra.isolated.is_none()) {
            extra.successors.iter_mut().for_each(|block| *block = self.blocks[block]);
            extra.regions.iter_mut().for_each(|region| *region = self.region(*region));
        }
        let copy = self.target.ops.next_id();
        for (index, operand) in new.operands.iter_mut().enumerate() {
            if let Some(&known) = self.values.get(operand) {
                *operand = known;
                continue;
            }
            self.unresolved.push((copy, index, *operand));
            if let Some(source) = self.source {
                *operand = self.target.add_pending_value(source.value(*operand).ty());
            }
        }
        self.target.insert(place, new);
        let originals = self.source.unwrap_or(self.target).op(op).results().map(Value::id);
        self.values.extend(originals.zip(self.target.op(copy).results().map(Value::id)));
    }

    fn region(&mut self, region: RegionId) -> RegionId {
        let copy = self.target.add_region();
        let blocks: Vec<BlockId> = self.source().region(region).blocks().map(Block::id).collect();
        for &block in &blocks {
            let new = self.target.append_block(copy);
            self.blocks.insert(block, new);
            for (argument, origin) in self.source().blocks[block].arguments.clone() {
                let ty = self.source().value(argument).ty();
                self.values.insert(argument, self.target.add_argument(new, ty, origin));
            }
        }
        for block in blocks {
            let end = Place::End(self.blocks[&block]);
            self.ops_of(block).into_iter().for_each(|op| self.op(op, end));
        }
        copy
    }
}
