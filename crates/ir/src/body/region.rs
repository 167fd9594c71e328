//! The read-only views of blocks and regions.

use std::iter::successors;

use super::{BlockData, BlockId, Body, Op, RegionId, Value};
use crate::{OpDef, Origin, Traits};

/// A list of ops that run in order, with arguments.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    body: &'a Body,
    id: BlockId,
}

/// A list of blocks that belongs to an op.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    body: &'a Body,
    id: RegionId,
}

impl Body {
    /// The block called `id`.
    #[inline]
    pub fn block(&self, id: BlockId) -> Block<'_> {
        Block { body: self, id }
    }

    /// The region called `id`.
    #[inline]
    pub fn region(&self, id: RegionId) -> Region<'_> {
        Region { body: self, id }
    }
}

impl<'a> Block<'a> {
    #[inline]
    fn data(self) -> &'a BlockData {
        &self.body.blocks[self.id]
    }

    /// The block's id.
    #[inline]
    pub fn id(self) -> BlockId {
        self.id
    }

    /// The body that the block is in.
    pub fn body(self) -> &'a Body {
        self.body
    }

    /// Whether the block is in a region: it has been placed, and not erased.
    pub(crate) fn is_placed(self) -> bool {
        self.data().region.is_some()
    }

    /// The region that the block, which must be placed, is in.
    #[inline]
    pub fn region(self) -> Region<'a> {
        self.body.region(self.data().region.expect("the block is in a region"))
    }

    /// Whether this is the first block of its region.
    pub fn is_entry(self) -> bool {
        self.data().prev.is_none()
    }

    /// The arguments.
    pub fn arguments(
        self,
    ) -> impl ExactSizeIterator<Item = Value<'a>> + DoubleEndedIterator + Clone + use<'a> {
        self.data().arguments.iter().map(move |&(id, _)| self.body.value(id))
    }

    /// The argument at `index`, which must exist.
    pub fn argument(self, index: usize) -> Value<'a> {
        self.body.value(self.data().arguments[index].0)
    }

    /// Where the argument at `index` came from.
    pub fn argument_origin(self, index: usize) -> &'a Origin {
        &self.data().arguments[index].1
    }

    /// The ops, in order.
    #[inline]
    pub fn ops(self) -> impl Iterator<Item = Op<'a>> + Clone + use<'a> {
        successors(self.first_op(), |op| op.next())
    }

    /// The ops in runs that are each worth a thread, or `None` if the block is not worth threads.
    pub(crate) fn runs_for_threads(
        self,
    ) -> Option<Vec<impl Iterator<Item = Op<'a>> + Send + use<'a>>> {
        const RUNS_PER_THREAD: usize = 32;
        let region = self.region();
        if region.parent().is_some()
            || region.only_block().is_none()
            || self.first_op().is_none()
            || !self.body.is_worth_threads()
        {
            return None;
        }
        let len = self.body.ops.len().div_ceil(rayon::current_num_threads() * RUNS_PER_THREAD);
        let firsts = successors(self.data().first, |&id| self.body.links[id].next).step_by(len);
        let run = move |first| successors(Some(self.body.op(first)), |op| op.next()).take(len);
        Some(firsts.map(run).collect())
    }

    /// The first op.
    #[inline]
    pub fn first_op(self) -> Option<Op<'a>> {
        self.data().first.map(|id| self.body.op(id))
    }

    /// The last op: the terminator, in a block that has one.
    pub fn last_op(self) -> Option<Op<'a>> {
        self.data().last.map(|id| self.body.op(id))
    }

    /// The terminator of each edge that leads here, in no set order.
    pub fn predecessors(self) -> impl ExactSizeIterator<Item = Op<'a>> + Clone + use<'a> {
        self.data().predecessors.iter().map(move |edge| self.body.op(edge.branch))
    }

    /// The blocks that the terminator may branch to.
    pub fn successors(self) -> impl Iterator<Item = Self> + Clone + use<'a> {
        self.last_op().into_iter().flat_map(Op::successors)
    }

    /// The block after this one in its region.
    pub fn next(self) -> Option<Self> {
        self.data().next.map(|id| self.body.block(id))
    }
}

impl<'a> Region<'a> {
    /// The region's id.
    pub fn id(self) -> RegionId {
        self.id
    }

    /// The body that the region is in.
    pub fn body(self) -> &'a Body {
        self.body
    }

    /// The op that has this region, unless that is the isolated op that owns the body.
    #[inline]
    pub fn parent(self) -> Option<Op<'a>> {
        self.body.regions[self.id].parent.map(|id| self.body.op(id))
    }

    /// The kind of op that has this region, isolated or not.
    pub fn parent_def(self) -> &'static OpDef {
        self.parent().map_or(self.body.owner, Op::def)
    }

    /// The first block.
    #[inline]
    pub fn entry(self) -> Option<Block<'a>> {
        self.body.regions[self.id].first.map(|id| self.body.block(id))
    }

    /// The first block, if there is no other.
    pub fn only_block(self) -> Option<Block<'a>> {
        self.entry().filter(|entry| entry.next().is_none())
    }

    /// The last op of the only block.
    pub fn terminator(self) -> Option<Op<'a>> {
        self.only_block()?.last_op()
    }

    /// The blocks, in order.
    pub fn blocks(self) -> impl Iterator<Item = Block<'a>> + Clone + use<'a> {
        successors(self.entry(), |block| block.next())
    }

    /// Whether the region has no block.
    pub fn is_empty(self) -> bool {
        self.entry().is_none()
    }

    /// Whether the ops here may use values in any order, cycles included.
    pub fn is_graph(self) -> bool {
        self.only_block().is_some()
            && self.parent_def().traits.intersects(Traits::GRAPH_REGIONS | Traits::UNREGISTERED)
    }

    /// Whether `block` lies in this region, at any depth.
    pub fn contains(self, block: Block<'_>) -> bool {
        successors(Some(block.region()), |region| Some(region.parent()?.block().region()))
            .any(|region| region.id == self.id)
    }

    /// Calls `visit` on each op, parents first, without entering the bodies of isolated ops.
    pub fn walk(self, visit: &mut impl FnMut(Op<'a>)) {
        for block in self.blocks() {
            for op in block.ops() {
                visit(op);
                if op.has_regions() && op.isolated_body().is_none() {
                    op.regions().for_each(|region| region.walk(visit));
                }
            }
        }
    }
}

impl PartialEq for Block<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Block<'_> {}

impl From<Block<'_>> for BlockId {
    fn from(block: Block<'_>) -> Self {
        block.id
    }
}

impl From<Region<'_>> for RegionId {
    fn from(region: Region<'_>) -> Self {
        region.id
    }
}
