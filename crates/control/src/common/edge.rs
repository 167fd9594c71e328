//! The edges of branches, as rules see them.

use foldhash::HashMap;
use foldir_arith::Unreachable;
use foldir_ir::{Block, BlockId, Body, Matched, NewOp, Op, Operands, Place, Rewrite, Value};

use super::batch::{LONG_RUN, MANY_BLOCKS};
use crate::Branch;

/// A block, and the values that a branch passes to it.
#[derive(Clone, PartialEq)]
pub(crate) struct Edge<'a> {
    pub(crate) target: Block<'a>,
    pub(crate) values: Vec<Value<'a>>,
}

impl<'a> Edge<'a> {
    /// The edges of `branch`, in the order of its successors.
    pub(crate) fn all_of(branch: Op<'a>) -> impl Iterator<Item = Self> {
        branch.edges().map(Self::new)
    }

    /// The edge of `branch` to its successor at `index`.
    pub(crate) fn of(branch: Op<'a>, index: usize) -> Self {
        Self::new(branch.edges().nth(index).expect("the branch has this successor"))
    }

    fn new((target, passed): (Block<'a>, Option<Operands<'a>>)) -> Self {
        Self { target, values: passed.into_iter().flatten().collect() }
    }

    /// The `cf.br` along this edge.
    pub(crate) fn into_branch(self) -> NewOp {
        Branch::new(self.values).with_successor(self.target)
    }

    /// Replaces the root by a `cf.br` along this edge.
    pub(crate) fn take(self, rewrite: &mut Rewrite) -> Matched {
        let (root, kept) = (rewrite.root(), self.target.id());
        rewrite.replace_with(self.into_branch())?;
        let may_be_orphaned = |block: &Block| {
            block.id() != kept && block.predecessors().len() < root.successors().len()
        };
        let targets: Vec<_> = root.successors().filter(may_be_orphaned).map(Block::id).collect();
        if targets.is_empty() || root.body().block_id_bound() <= MANY_BLOCKS {
            return Some(());
        }
        rewrite.edit(move |body| cut_off_orphans(body, targets))
    }
}

/// Takes the edges from those of `blocks` to which no branch leads, and so on from their targets.
///
/// The rewriter erases such blocks after each sweep, as MLIR does. Until then they would keep
/// their targets from merging, and a chain of decisions would take a sweep for each.
fn cut_off_orphans(body: &mut Body, mut blocks: Vec<BlockId>) {
    while let Some(block) = blocks.pop().map(|id| body.block(id)) {
        if !block.is_entry()
            && block.predecessors().len() == 0
            && let Some(last) = block.last_op()
            && last.is_pure()
            && last.successors().len() > 0
        {
            blocks.extend(last.successors().map(Block::id));
            let (mut end, last) = (Unreachable::new(), last.id());
            end.origin = body.op(last).origin();
            body.insert(Place::Before(last), end);
            body.erase(last);
        }
    }
}

/// Leads edges past the blocks that do nothing but branch on. Each block is looked at once.
#[derive(Default)]
pub(crate) struct Shortcuts<'a> {
    /// Where each such block leads in the end, in terms of its arguments, or `None` for a cycle.
    exits: HashMap<BlockId, Option<Edge<'a>>>,
}

impl<'a> Shortcuts<'a> {
    /// Leads `edge` past all such blocks, but for a short cycle. Says whether there was one.
    /// The blocks of a long chain are led to its end too, so that it is walked once.
    pub(crate) fn shorten(&mut self, edge: &mut Edge<'a>, rewrite: &mut Rewrite) -> bool {
        let (mut chain, mut block) = (Vec::new(), edge.target);
        while !self.exits.contains_key(&block.id())
            && let Some(onward) = forwarding_branch(block)
        {
            self.exits.insert(block.id(), None);
            chain.push(onward);
            block = onward.successor(0);
        }
        let is_long = chain.len() > LONG_RUN;
        // A long way into a cycle is taken to end at its last block, which leaves a short one.
        let is_cycle = matches!(self.exits.get(&block.id()), Some(None));
        if let Some(last) = chain.pop_if(|_| is_long && is_cycle) {
            self.exits.remove(&last.block().id());
        }
        for &onward in chain.iter().rev() {
            let mut exit = Edge::of(onward, 0);
            if self.exits.contains_key(&exit.target.id()) && !self.follow(&mut exit) {
                return false;
            }
            if is_long {
                let mut direct = exit.clone().into_branch();
                direct.add_discardable(onward.discardable().to_vec());
                replace_branch(rewrite, onward, direct);
            }
            self.exits.insert(onward.block().id(), Some(exit));
        }
        self.follow(edge)
    }

    /// Leads `edge` to the exit of its target. Says whether that has one.
    fn follow(&self, edge: &mut Edge<'a>) -> bool {
        let Some(Some(exit)) = self.exits.get(&edge.target.id()) else { return false };
        let values = exit.values.iter().map(|&value| value.bound_to(edge.target, &edge.values));
        *edge = Edge { target: exit.target, values: values.collect() };
        true
    }
}

/// The `cf.br` that is all there is to `block`, if nothing else uses the block's arguments.
fn forwarding_branch(block: Block<'_>) -> Option<Op<'_>> {
    let onward = block.first_op().filter(|first| first.is::<Branch>())?;
    block.arguments().flat_map(Value::users).all(|user| user == onward).then_some(onward)
}

/// Replaces `old`, a branch that need not be the root, by `new`.
pub(crate) fn replace_branch(rewrite: &mut Rewrite, old: Op, mut new: NewOp) -> Matched {
    new.origin = old.origin();
    rewrite.set_place(Place::Before(old.id()));
    rewrite.add_all(new);
    rewrite.set_place(Place::Before(rewrite.root().id()));
    rewrite.erase(old)
}

/// The branch that has the only edge to `block`.
pub(crate) fn only_predecessor(block: Block<'_>) -> Option<Op<'_>> {
    let mut predecessors = block.predecessors();
    predecessors.next().filter(|_| predecessors.len() == 0)
}

/// Replaces the root by `new`, a branch of the same kind, which inherits its other attributes.
pub(crate) fn rewire(rewrite: &mut Rewrite, mut new: NewOp) -> Matched {
    new.add_discardable(rewrite.root().discardable().to_vec());
    rewrite.replace_with(new)
}
