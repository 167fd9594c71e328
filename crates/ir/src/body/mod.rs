//! The arenas that hold ops, values, blocks and regions.
//!
//! Each op that is isolated from above keeps its regions in a [`Body`] of its own, so functions
//! are processed in parallel without locks. Edits never reuse an id: that of something erased
//! stays valid, and says so. A whole run of the rewriter may renumber them all.

mod arena;
mod copy;
mod edges;
mod edit;
mod edit_blocks;
mod elided;
mod new_op;
mod op;
mod prefetch;
mod region;
mod relocate;
mod renumber;
mod survivors;
mod tables;
mod target;
mod value;

use std::sync::Arc;

use smallvec::SmallVec;

use self::arena::{Arena, Span};
pub use self::arena::{BlockId, OpId, RegionId, ValueId};
pub(crate) use self::arena::{ExtraId, UseId};
use self::edges::Edge;
pub use self::edit::Place;
pub use self::new_op::NewOp;
pub use self::op::Op;
pub use self::region::{Block, Region};
pub(crate) use self::relocate::Workspace;
pub(crate) use self::renumber::Renumbering;
pub use self::tables::{IdSet, Key, SideTable};
pub use self::value::{Operands, Use, Value};
use crate::{Attribute, Dictionary, Location, OpDef, Origin, Resource, Text, Type, Version};

const NO_OFFSET: usize = usize::MAX;

#[derive(Clone)]
struct OpData {
    def: &'static OpDef,
    offset: usize,
    /// `None` once the op is erased.
    block: Option<BlockId>,
    operands: Span,
    results: Span,
    /// One slot per declared attribute, up to the last that is present.
    attributes: Span,
    extra: Option<ExtraId>,
}

/// An op's neighbours in its block. A walk waits for each link in turn, so the links are kept apart,
/// where they fit in cache.
#[derive(Clone, Copy, Default)]
struct Links {
    prev: Option<OpId>,
    next: Option<OpId>,
}

/// What most ops do not have.
#[derive(Clone, Default)]
struct Extra {
    /// These lie in `isolated`, if there is such a body.
    regions: SmallVec<[RegionId; 2]>,
    successors: SmallVec<[BlockId; 2]>,
    /// Where each edge stands among the predecessors of its successor.
    edge_positions: SmallVec<[u32; 2]>,
    discardable: Option<Dictionary>,
    isolated: Option<Box<Body>>,
}

/// The op or block that defines a value, in 32 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Owner(u32);

impl Owner {
    /// A value that is used before the reader has seen its definition.
    const PENDING: Self = Self(u32::MAX);
    const BLOCK_BIT: u32 = 1 << 31;

    fn of_op(op: OpId) -> Self {
        Self(op.index() as u32)
    }

    fn of_block(block: BlockId) -> Self {
        Self(block.index() as u32 | Self::BLOCK_BIT)
    }

    #[inline]
    fn op(self) -> Option<OpId> {
        (self.0 < Self::BLOCK_BIT).then(|| OpId::new(self.0 as usize))
    }

    fn block(self) -> Option<BlockId> {
        (self.0 >= Self::BLOCK_BIT && self != Self::PENDING)
            .then(|| BlockId::new((self.0 - Self::BLOCK_BIT) as usize))
    }
}

#[derive(Clone)]
struct ValueData {
    ty: Type,
    owner: Owner,
    first_use: Option<UseId>,
}

/// An operand, and its place in the list of its value's uses.
#[derive(Clone)]
struct UseData {
    value: ValueId,
    user: OpId,
    prev: Option<UseId>,
    next: Option<UseId>,
}

#[derive(Clone, Default)]
struct BlockData {
    /// `None` until the block is placed, and once it is erased.
    region: Option<RegionId>,
    prev: Option<BlockId>,
    next: Option<BlockId>,
    first: Option<OpId>,
    last: Option<OpId>,
    arguments: Vec<(ValueId, Origin)>,
    predecessors: SmallVec<[Edge; 2]>,
}

#[derive(Clone, Default)]
struct RegionData {
    /// `None` for a region of the op that owns the body.
    parent: Option<OpId>,
    first: Option<BlockId>,
    last: Option<BlockId>,
}

/// The regions of one isolated op, such as a function, and all that is in them.
///
/// Read it through [`Op`], [`Value`], [`Block`] and [`Region`], and change it by id.
#[derive(Clone)]
pub struct Body {
    owner: &'static OpDef,
    roots: SmallVec<[RegionId; 2]>,
    owner_attributes: Option<Dictionary>,
    pub(crate) kept_resources: Box<[Arc<Resource>]>,
    index_width: u32,
    /// Whether an op that is not isolated gives the ops in it a width of `index`.
    has_inner_layouts: bool,
    version: Version,
    ops: Arena<OpId, OpData>,
    links: Arena<OpId, Links>,
    values: Arena<ValueId, ValueData>,
    uses: Arena<UseId, UseData>,
    blocks: Arena<BlockId, BlockData>,
    regions: Arena<RegionId, RegionData>,
    extras: Arena<ExtraId, Extra>,
    attributes: Vec<Option<Attribute>>,
    /// By op, and only as long as needed.
    locations: Vec<Option<Location>>,
    /// While a rewriter is at work, the ops that edits may have made worth another look.
    touched: Option<Vec<OpId>>,
}

impl Body {
    /// An empty body for the regions of an `owner` op.
    pub fn new(owner: &'static OpDef) -> Self {
        Self {
            owner,
            roots: SmallVec::new(),
            owner_attributes: None,
            kept_resources: Box::default(),
            index_width: 64,
            has_inner_layouts: false,
            version: Version::default(),
            ops: Arena::new(),
            links: Arena::new(),
            values: Arena::new(),
            uses: Arena::new(),
            blocks: Arena::new(),
            regions: Arena::new(),
            extras: Arena::new(),
            attributes: Vec::new(),
            locations: Vec::new(),
            touched: None,
        }
    }

    /// The kind of op whose regions these are.
    pub fn owner(&self) -> &'static OpDef {
        self.owner
    }

    /// The owner's regions.
    pub fn regions(&self) -> impl DoubleEndedIterator<Item = Region<'_>> {
        self.roots.iter().map(|&id| self.region(id))
    }

    /// The regions, at any depth, that have more than one block.
    pub fn branching_regions(&self) -> impl Iterator<Item = Region<'_>> {
        let regions = self.regions.iter().enumerate().filter(|(_, data)| data.first != data.last);
        regions.map(|(index, _)| self.region(RegionId::new(index)))
    }

    /// The ops that have regions in this body, in no set order.
    pub fn ops_with_regions(&self) -> impl Iterator<Item = Op<'_>> {
        let parent = |(index, data): (usize, &RegionData)| {
            let op = self.op(data.parent?);
            (!op.is_erased() && op.region(0).id().index() == index).then_some(op)
        };
        self.regions.iter().enumerate().filter_map(parent)
    }

    /// Whether there is an op of a kind that `is_wanted` accepts. Nested bodies do not count.
    pub fn has_op(&self, is_wanted: impl Fn(&OpDef) -> bool) -> bool {
        self.ops.iter().any(|op| op.block.is_some() && is_wanted(op.def))
    }

    /// The attributes that the owner has and does not declare, if it is a table of symbols.
    pub fn owner_attributes(&self) -> &[(Text, Attribute)] {
        self.owner_attributes.as_deref().unwrap_or_default()
    }

    /// In the body of a whole module, its [kept resources](crate::Module::kept_resources).
    pub fn kept_resources(&self) -> &[Arc<Resource>] {
        &self.kept_resources
    }

    /// The bits in an `index` here: 64 unless a module's data layout says otherwise. An op around
    /// another may have a layout too, which [`Op::index_width`] heeds.
    pub fn index_width(&self) -> u32 {
        self.index_width
    }

    /// The release of LLVM whose rules hold here.
    #[inline]
    pub fn version(&self) -> Version {
        self.version
    }

    /// A bound on op ids, for sizing side tables.
    pub fn op_id_bound(&self) -> usize {
        self.ops.len()
    }

    /// A bound on value ids, for sizing side tables.
    pub fn value_id_bound(&self) -> usize {
        self.values.len()
    }

    /// A bound on block ids, for sizing side tables.
    pub fn block_id_bound(&self) -> usize {
        self.blocks.len()
    }

    /// Whether each value and block that `op` names exists here, and each region is not yet taken.
    pub(crate) fn has_parts_of(&self, op: &NewOp) -> bool {
        let is_spare = |region: &RegionId| {
            self.regions.get(region.index()).is_some_and(|data| data.parent.is_none())
                && region.index() > 0
        };
        op.operands.iter().all(|value| value.index() < self.values.len())
            && op.successors().iter().all(|block| block.index() < self.blocks.len())
            && op.regions().iter().all(is_spare)
    }

    /// The number of ops here and in nested bodies.
    pub fn op_count(&self) -> usize {
        let own = self.ops.iter().filter(|op| op.block.is_some()).count();
        own + self.nested().map(Self::op_count).sum::<usize>()
    }

    /// Calls `visit` on each attribute of an op, here and in nested bodies, in no set order.
    pub fn for_each_attribute<'a>(&'a self, visit: &mut impl FnMut(&'a Attribute)) {
        self.attributes.iter().flatten().for_each(&mut *visit);
        let discardable = self.extras.iter().filter_map(|extra| extra.discardable.as_deref());
        discardable.flatten().for_each(|(_, attribute)| visit(attribute));
        self.nested().for_each(|nested| nested.for_each_attribute(visit));
    }

    /// The bodies of the isolated ops directly in this one.
    pub fn nested(&self) -> impl Iterator<Item = &Self> {
        self.extras.iter().filter_map(|extra| extra.isolated.as_deref())
    }

    /// The bodies of the isolated ops directly in this one, to change.
    pub fn nested_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.extras.iter_mut().filter_map(|extra| extra.isolated.as_deref_mut())
    }

    /// The body of the isolated op `op`, to change.
    pub fn isolated_mut(&mut self, op: OpId) -> Option<&mut Self> {
        self.extras[self.ops[op].extra?].isolated.as_deref_mut()
    }

    /// Whether this body and those in it have so many ops that threads pay off.
    pub fn is_worth_threads(&self) -> bool {
        const ENOUGH_OPS: usize = 8192;
        self.room_left_of(ENOUGH_OPS).is_none()
    }

    fn room_left_of(&self, ops: usize) -> Option<usize> {
        // A pass spends about as long on setting up for a body as on this many ops.
        const SET_UP: usize = 12;
        let left = ops.checked_sub(SET_UP + self.ops.len())?;
        self.nested().try_fold(left, |ops, nested| nested.room_left_of(ops))
    }

    /// Calls `visit` on each op, parents first, without entering the bodies of isolated ops.
    pub fn walk<'a>(&'a self, mut visit: impl FnMut(Op<'a>)) {
        self.regions().for_each(|region| region.walk(&mut visit));
    }

    /// Calls `visit` on each op, parents first, in this body and all that are nested in it.
    pub fn walk_all<'a>(&'a self, visit: &mut impl FnMut(Op<'a>)) {
        self.walk(|op| {
            visit(op);
            if let Some(nested) = op.isolated_body() {
                nested.walk_all(visit);
            }
        });
    }

    /// Calls `update` on each location written on an op or argument, here and in nested bodies.
    pub(crate) fn update_locations(&mut self, update: &mut impl FnMut(&mut Location)) {
        let arguments = self.blocks.iter_mut().flat_map(|block| &mut block.arguments);
        let of_arguments = arguments.map(|(_, origin)| &mut origin.location);
        self.locations.iter_mut().chain(of_arguments).flatten().for_each(&mut *update);
        self.nested_mut().for_each(|nested| nested.update_locations(update));
    }

    /// Gives each op from the id `first` on the location that `update` makes of its own.
    pub fn update_new_locations(
        &mut self,
        first: usize,
        update: impl Fn(Option<Location>) -> Location,
    ) {
        self.locations.resize(self.ops.len(), None);
        self.locations[first..].iter_mut().for_each(|own| *own = Some(update(own.take())));
    }

    /// Makes the location of `op` unknown, but not those of the ops in it.
    pub fn strip_location(&mut self, op: OpId) {
        self.ops[op].offset = NO_OFFSET;
        if let Some(location) = self.locations.get_mut(op.index()) {
            *location = None;
        }
    }

    /// Makes unknown each location that the input did not spell out, here and in nested bodies.
    pub(crate) fn strip_offsets(&mut self) {
        self.ops.iter_mut().for_each(|op| op.offset = NO_OFFSET);
        let arguments = self.blocks.iter_mut().flat_map(|block| &mut block.arguments);
        arguments.for_each(|(_, origin)| origin.offset = None);
        self.nested_mut().for_each(Self::strip_offsets);
    }

    /// Makes every location unknown, here and in nested bodies.
    pub fn strip_locations(&mut self) {
        self.locations = Vec::new();
        self.ops.iter_mut().for_each(|op| op.offset = NO_OFFSET);
        let arguments = self.blocks.iter_mut().flat_map(|block| &mut block.arguments);
        arguments.for_each(|(_, origin)| *origin = Origin::default());
        self.nested_mut().for_each(Self::strip_locations);
    }
}
