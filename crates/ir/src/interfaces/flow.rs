//! How control and values flow through an op's regions, and to a terminator's successors.

use foldir_numeric::Int;
use smallvec::SmallVec;

use crate::{Block, BlockId, NewOp, Op, OpDef, Region, Value, ValueId, interface};

/// How an op runs its regions, and which values it only passes on.
///
/// An operand that is in no channel is needed by the op. An argument or result that is in none can
/// hold anything.
pub struct RegionFlow<'a> {
    /// The ways that values take.
    pub channels: SmallVec<[Channel<'a>; 2]>,
    /// How often the regions run.
    pub runs: Runs<'a>,
}
interface!(RegionFlow<'a>);

/// How often an op runs its regions.
#[derive(Clone, Copy)]
pub enum Runs<'a> {
    /// One of them, once. A [`Choice`] says which.
    Once,
    /// The first. Then, for as long as this value in it is true, the second and the first again.
    While(Value<'a>),
    /// Any number of times, and at least once if this holds of the op. Few passes need to know, so
    /// it is worked out on demand.
    AtLeastOnceIf(fn(Op<'_>) -> bool),
    /// Any number of times, or never.
    AnyNumber,
}

impl<'a> RegionFlow<'a> {
    /// The flow of values through `channels`.
    pub fn new(channels: impl IntoIterator<Item = Channel<'a>>, runs: Runs<'a>) -> Self {
        Self { channels: channels.into_iter().collect(), runs }
    }

    /// The flow of an op that runs one region, which gives the results with an op of kind `yields`.
    /// There is none if control can leave in a way that is not known.
    pub fn yielding(op: Op<'a>, yields: &OpDef) -> Option<Self> {
        let mut channel = Channel::new(op.results().len()).into_results(op);
        for region in op.regions() {
            channel.senders.extend(region.exits(yields)?.into_iter().map(|exit| (exit, 0)));
        }
        Some(Self::new([channel], Runs::Once))
    }
}

/// Values that flow side by side, each in its own lane, from some ops to blocks and results.
///
/// The lanes are the last operands of each sender, and the last arguments of each block.
pub struct Channel<'a> {
    /// The number of lanes.
    pub width: usize,
    /// How many lanes the op needs, used or not.
    pub least_width: usize,
    /// The ops that send, each with the position of the operand in the first lane.
    pub senders: SmallVec<[(Op<'a>, usize); 2]>,
    /// The blocks that receive, each with the position of the argument in the first lane.
    pub blocks: SmallVec<[(Block<'a>, usize); 2]>,
    /// The op, if its results receive.
    pub results: Option<Op<'a>>,
}

impl<'a> Channel<'a> {
    /// A channel of `width` lanes that leads nowhere yet.
    pub fn new(width: usize) -> Self {
        let (senders, blocks) = (SmallVec::new(), SmallVec::new());
        Self { width, least_width: 0, senders, blocks, results: None }
    }

    /// Adds `op` as a sender.
    #[must_use]
    pub fn sent_by(mut self, op: Op<'a>) -> Self {
        self.senders.push((op, op.operands().len() - self.width));
        self
    }

    /// Adds the terminator of `region`, which has one block, as a sender.
    #[must_use]
    pub fn yielded_by(self, region: Region<'a>) -> Self {
        region.terminator().into_iter().fold(self, Self::sent_by)
    }

    /// Adds the entry of `region` as a receiver.
    #[must_use]
    pub fn into_region(mut self, region: Region<'a>) -> Self {
        let first = |block: Block<'a>| (block, block.arguments().len() - self.width);
        self.blocks.extend(region.entry().map(first));
        self
    }

    /// Adds the results of `op` as receivers.
    #[must_use]
    pub fn into_results(self, op: Op<'a>) -> Self {
        Self { results: Some(op), ..self }
    }

    /// The values that are sent in `lane`.
    pub fn sent(&self, lane: usize) -> impl Iterator<Item = Value<'a>> {
        self.senders.iter().map(move |&(sender, first)| sender.operand(first + lane))
    }

    /// The arguments and the result that receive `lane`.
    pub fn received(&self, lane: usize) -> impl Iterator<Item = Value<'a>> {
        let arguments = self.blocks.iter().map(move |&(block, first)| block.argument(first + lane));
        arguments.chain(self.results.map(|op| op.result_at(lane)))
    }

    /// Whether anything uses what arrives in `lane`.
    pub fn is_used(&self, lane: usize) -> bool {
        !self.received(lane).all(Value::is_unused)
    }
}

/// An op that runs just one of its regions, or goes on to just one of its successors.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    /// The one number that decides.
    pub selector: Value<'a>,
    /// The index of the region or successor for a value of the selector.
    pub pick: fn(Op<'_>, &Int) -> usize,
}
interface!(Choice<'a>);

impl<'a> Choice<'a> {
    /// The choice of the first region or successor if the op's first operand is true, or else of
    /// the second.
    pub fn on_condition(op: Op<'a>) -> Self {
        Self { selector: op.operand(0), pick: |_, condition| condition.is_zero().into() }
    }
}

/// For a terminator with successors, the kind of op in its dialect that passes its operands to its
/// one successor.
#[derive(Clone, Copy)]
pub struct Jump(pub &'static OpDef);
interface!(Jump);

impl Jump {
    /// Describes a jump to `target`.
    pub fn to(self, target: BlockId, values: impl IntoIterator<Item = ValueId>) -> NewOp {
        let mut jump = NewOp::new(self.0).with_successor(target);
        jump.operands.extend(values);
        jump
    }
}

impl<'a> Region<'a> {
    /// The terminators of kind `leaves`, unless an op that is not known ends a block.
    pub fn exits(self, leaves: &OpDef) -> Option<SmallVec<[Op<'a>; 2]>> {
        let terminators = self.blocks().filter_map(Block::last_op);
        let are_known = terminators.clone().all(|last| last.def().is_registered());
        are_known.then(|| terminators.filter(|last| last.def() == leaves).collect())
    }
}
