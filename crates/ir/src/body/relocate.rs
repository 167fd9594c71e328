//! Moves the contents of one body into another, leaving behind what has been erased.

use super::arena::{Id, Span, transfer};
use super::{
    BlockData, BlockId, Body, Links, NO_ATTRIBUTES, OpData, OpId, Owner, RegionId, UseData, UseId,
    ValueData, ValueId,
};
use crate::builtin::ModuleOp;

/// The new id of each entry that [`Body::absorb`] has moved.
#[derive(Default)]
pub(crate) struct Relocation {
    ops: Vec<Option<OpId>>,
    values: Vec<Option<ValueId>>,
    uses: Vec<Option<UseId>>,
    /// The block that has taken the ops of the first one, which then gets no id of its own.
    host: Option<BlockId>,
    first_block: usize,
    first_region: usize,
}

impl Relocation {
    /// Numbers what is live in `from`, in order, after all that is in `to`.
    fn plan(&mut self, from: &Body, to: &Body, host: Option<BlockId>) {
        self.host = host;
        (self.first_block, self.first_region) = (to.blocks.len(), to.regions.len());
        number(&mut self.ops, to.ops.len(), from.ops.iter().map(|op| op.block.is_some()));
        // A faulty rule may leave a use of an erased op, which the verifier must still find.
        let is_live = |value: &ValueData| {
            value.first_use.is_some() || value.owner.op().is_none_or(|op| !from.op(op).is_erased())
        };
        number(&mut self.values, to.values.len(), from.values.iter().map(is_live));
        self.uses.clear();
        self.uses.resize(from.uses.len(), None);
        let operands = from.ops.iter().flat_map(|op| op.operands.indices());
        for (new, old) in (to.uses.len()..).zip(operands) {
            self.uses[old] = Some(UseId::new(new));
        }
    }

    #[inline]
    fn op(&self, id: Option<OpId>) -> Option<OpId> {
        self.ops[id?.index()]
    }

    #[inline]
    fn operand(&self, id: Option<UseId>) -> Option<UseId> {
        self.uses[id?.index()]
    }

    /// Where a value that is used, or whose definition is not erased, has gone.
    #[inline]
    pub(crate) fn value(&self, id: ValueId) -> ValueId {
        self.values[id.index()].expect("the value is live")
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
            None => self.op(owner.op()).map_or(Owner::PENDING, Owner::of_op),
        }
    }
}

/// Fills `ids` with consecutive ones from `first` on, skipping the entries that are not live.
#[inline]
fn number<I: Id>(ids: &mut Vec<Option<I>>, mut first: usize, are_live: impl Iterator<Item = bool>) {
    ids.clear();
    ids.extend(are_live.map(|is_live| {
        first += usize::from(is_live);
        is_live.then(|| I::from_index(first - 1))
    }));
}

impl Body {
    /// Moves all that is in `other` to this body, which must be empty. Ids stay as they are.
    ///
    /// A reader fills one roomy body again and again, and moves each function out of it.
    pub fn take_contents(&mut self, other: &mut Self) {
        transfer(&mut other.ops, &mut self.ops);
        transfer(&mut other.links, &mut self.links);
        transfer(&mut other.values, &mut self.values);
        transfer(&mut other.uses, &mut self.uses);
        transfer(&mut other.attributes, &mut self.attributes);
        transfer(&mut other.blocks, &mut self.blocks);
        transfer(&mut other.regions, &mut self.regions);
        transfer(&mut other.extras, &mut self.extras);
        transfer(&mut other.locations, &mut self.locations);
    }

    /// Empties `other` into this body, and says in `moved` where it all went. The order of ids, and
    /// of each value's uses, is kept.
    ///
    /// With a `host`, the first block of `other` must be a bare list of ops in no region. They are
    /// appended to the host, so that there are as many blocks as if they had been made there.
    pub(crate) fn absorb(
        &mut self,
        other: &mut Self,
        host: Option<BlockId>,
        moved: &mut Relocation,
    ) {
        moved.plan(other, self, host);
        self.absorb_ops(other, moved);
        let live = other.values.iter().zip(&moved.values).filter(|(_, id)| id.is_some());
        self.values.extend(live.map(|(value, _)| ValueData {
            ty: value.ty,
            owner: moved.owner(value.owner),
            first_use: moved.operand(value.first_use),
        }));
        self.absorb_blocks(other, moved);
        other.ops.clear();
        other.links.clear();
        other.values.clear();
        other.uses.clear();
        other.attributes.clear();
        other.extras.clear();
        other.locations.clear();
    }

    fn absorb_ops(&mut self, other: &mut Self, moved: &Relocation) {
        for (index, (op, links)) in other.ops.iter().zip(other.links.iter()).enumerate() {
            let Some(user) = moved.ops[index] else { continue };
            let operands = Span::new(self.uses.len(), op.operands.len as usize);
            self.uses.extend(other.uses.as_slice()[op.operands.indices()].iter().map(|operand| {
                let (prev, next) = (moved.operand(operand.prev), moved.operand(operand.next));
                UseData { value: moved.value(operand.value), user, prev, next }
            }));
            let first = op.results.indices().next().map(|first| moved.value(ValueId::new(first)));
            let results = Span::new(first.map_or(0, ValueId::index), op.results.len as usize);
            let mut attributes = NO_ATTRIBUTES;
            if op.attributes != NO_ATTRIBUTES {
                attributes = self.attributes.len() as u32;
                let slots = &mut other.attributes[op.attributes as usize..][..op.def.slot_count()];
                self.attributes.extend(slots.iter_mut().map(Option::take));
            }
            let extra = op.extra.map(|extra| {
                let mut extra = std::mem::take(&mut other.extras[extra]);
                extra.successors.iter_mut().for_each(|block| *block = moved.block(*block));
                if extra.isolated.is_none() {
                    extra.regions.iter_mut().for_each(|region| *region = moved.region(*region));
                }
                self.extras.add(extra)
            });
            self.note_location(user, other.locations.get_mut(index).and_then(Option::take));
            let block = op.block.map(|block| moved.block(block));
            self.ops.add(OpData { block, operands, results, attributes, extra, ..*op });
            self.links.add(Links { prev: moved.op(links.prev), next: moved.op(links.next) });
        }
    }

    fn absorb_blocks(&mut self, other: &mut Self, moved: &Relocation) {
        let block_of = |id: Option<BlockId>| id.map(|id| moved.block(id));
        let mut blocks = other.blocks.drain(..);
        if let Some(host) = moved.host
            && let Some(BlockData { first: first @ Some(_), last, .. }) = blocks.next()
        {
            self.join(host, self.blocks[host].last, moved.op(first));
            self.join(host, moved.op(last), None);
        }
        for mut block in blocks {
            block.region = block.region.map(|region| moved.region(region));
            (block.prev, block.next) = (block_of(block.prev), block_of(block.next));
            (block.first, block.last) = (moved.op(block.first), moved.op(block.last));
            block.arguments.iter_mut().for_each(|(value, _)| *value = moved.value(*value));
            for edge in &mut block.predecessors {
                edge.branch = moved.op(Some(edge.branch)).expect("an erased op has no edges");
            }
            self.blocks.add(block);
        }
        for mut region in other.regions.drain(..) {
            region.parent = moved.op(region.parent);
            (region.first, region.last) = (block_of(region.first), block_of(region.last));
            self.regions.add(region);
        }
    }
}

/// A roomy body in which small ones are edited, one after another. Their own arenas then never
/// grow, and hold nothing that is erased.
pub(crate) struct Workspace {
    body: Body,
    moved: Relocation,
}

impl Default for Workspace {
    fn default() -> Self {
        Self { body: Body::new(ModuleOp::DEF), moved: Relocation::default() }
    }
}

impl Workspace {
    /// Runs `edit` on the contents of `body`, whose ids may all change after that.
    pub(crate) fn edit<T>(&mut self, body: &mut Body, edit: impl FnOnce(&mut Body) -> T) -> T {
        /// Copying a larger body would take more memory than it saves.
        const MAX_OPS: usize = 256;
        if body.ops.len() > MAX_OPS {
            return edit(body);
        }
        let own = &mut self.body;
        (own.owner, own.index_width, own.version) = (body.owner, body.index_width, body.version);
        own.roots.clone_from(&body.roots);
        own.take_contents(body);
        let outcome = edit(own);
        body.absorb(own, None, &mut self.moved);
        outcome
    }
}
