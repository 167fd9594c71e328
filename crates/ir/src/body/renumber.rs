//! Gives what is live in a body consecutive ids, and drops the rest.

use super::survivors::Survivors;
use super::{BlockId, Body, Links, OpData, OpId, Owner, RegionId, ValueData, ValueId};

/// New ids for the contents of a body. They are in the order of the old ones.
#[derive(Default)]
pub(crate) struct Renumbering {
    ops: Survivors,
    values: Survivors,
    uses: Survivors,
    attributes: Survivors,
    extras: Survivors,
    /// The block that takes the ops of the first one, which then gets no id of its own.
    host: Option<BlockId>,
    first_block: usize,
    first_region: usize,
}

impl Renumbering {
    /// Numbers what is live in `body` after all that is in `before`.
    pub(super) fn plan(&mut self, body: &Body, before: &Body, host: Option<BlockId>) {
        self.ops.reset(body.ops.len());
        self.values.reset(body.values.len());
        self.uses.reset(body.uses.len());
        self.attributes.reset(body.attributes.len());
        self.extras.reset(body.extras.len());
        for (index, op) in body.ops.iter().enumerate().filter(|(_, op)| op.block.is_some()) {
            self.ops.mark(index);
            op.operands.indices().for_each(|operand| self.uses.mark(operand));
            op.attributes.indices().for_each(|slot| self.attributes.mark(slot));
            if let Some(extra) = op.extra {
                self.extras.mark(extra.index());
            }
        }
        for (index, &ValueData { owner, first_use, .. }) in body.values.iter().enumerate() {
            // A faulty rule may leave a use of an erased op, which the verifier must still find.
            if first_use.is_some() || owner.op().is_none_or(|op| self.ops.is_marked(op.index())) {
                self.values.mark(index);
            }
        }
        self.ops.number(before.ops.len());
        self.values.number(before.values.len());
        self.uses.number(before.uses.len());
        self.attributes.number(before.attributes.len());
        self.extras.number(before.extras.len());
        (self.host, self.first_block) = (host, before.blocks.len());
        self.first_region = before.regions.len();
    }

    /// Carries out the plan on the body that it was made for.
    pub(super) fn apply(&self, body: &mut Body) {
        const WORTH_THREADS: usize = 1 << 16;
        let is_small = body.ops.len() < WORTH_THREADS;
        let mut of_ops = || {
            self.ops.retain(&mut body.ops, |op| self.update_op(op));
            self.ops.retain(&mut body.links, |links| {
                *links = Links { prev: self.ops.link(links.prev), next: self.ops.link(links.next) };
            });
            self.ops.retain(&mut body.locations, |_| {});
            self.attributes.retain(&mut body.attributes, |_| {});
        };
        let mut of_values = || {
            self.values.retain(&mut body.values, |value| {
                (value.owner, value.first_use) =
                    (self.owner(value.owner), self.uses.link(value.first_use));
            });
            self.uses.retain(&mut body.uses, |operand| {
                (operand.value, operand.user) =
                    (self.value(operand.value), self.ops.id(operand.user));
                (operand.prev, operand.next) =
                    (self.uses.link(operand.prev), self.uses.link(operand.next));
            });
        };
        if is_small {
            of_ops();
            of_values();
        } else {
            rayon::join(of_ops, of_values);
        }
        self.update_blocks(body);
    }

    #[inline]
    fn update_op(&self, op: &mut OpData) {
        (op.block, op.extra) = (op.block.map(|id| self.block(id)), self.extras.link(op.extra));
        (op.operands, op.results) = (self.uses.span(op.operands), self.values.span(op.results));
        op.attributes = self.attributes.span(op.attributes);
    }

    fn update_blocks(&self, body: &mut Body) {
        let block_of = |id: Option<BlockId>| id.map(|id| self.block(id));
        self.extras.retain(&mut body.extras, |extra| {
            extra.successors.iter_mut().for_each(|block| *block = self.block(*block));
            if extra.isolated.is_none() {
                extra.regions.iter_mut().for_each(|region| *region = self.region(*region));
            }
        });
        for block in body.blocks.iter_mut() {
            block.region = block.region.map(|region| self.region(region));
            (block.prev, block.next) = (block_of(block.prev), block_of(block.next));
            (block.first, block.last) = (self.ops.link(block.first), self.ops.link(block.last));
            block.arguments.iter_mut().for_each(|(value, _)| *value = self.value(*value));
            block.predecessors.iter_mut().for_each(|edge| edge.branch = self.ops.id(edge.branch));
        }
        for region in body.regions.iter_mut() {
            region.parent = self.live_op(region.parent);
            (region.first, region.last) = (block_of(region.first), block_of(region.last));
        }
    }

    /// The new id of a value that is used, or whose definition is not erased.
    #[inline]
    pub(crate) fn value(&self, id: ValueId) -> ValueId {
        self.values.id(id)
    }

    /// The new id of an op that may have been erased.
    #[inline]
    fn live_op(&self, id: Option<OpId>) -> Option<OpId> {
        self.ops.link(id.filter(|id| self.ops.is_marked(id.index())))
    }

    #[inline]
    fn block(&self, id: BlockId) -> BlockId {
        match (self.host, id.index()) {
            (Some(host), 0) => host,
            (host, index) => BlockId::new(self.first_block + index - usize::from(host.is_some())),
        }
    }

    #[inline]
    fn region(&self, id: RegionId) -> RegionId {
        RegionId::new(self.first_region + id.index())
    }

    #[inline]
    fn owner(&self, owner: Owner) -> Owner {
        match owner.block() {
            Some(block) => Owner::of_block(self.block(block)),
            None => self.live_op(owner.op()).map_or(Owner::PENDING, Owner::of_op),
        }
    }
}

impl Body {
    /// Closes the gaps that erased ops have left, so that a walk finds the others close together.
    pub(crate) fn compact(&mut self) {
        let mut renumbering = Renumbering::default();
        renumbering.plan(self, &Self::new(self.owner), None);
        renumbering.apply(self);
    }
}
