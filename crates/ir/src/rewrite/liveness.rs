//! Removes what is used, but only by what is itself of no use: dead block arguments and cycles.

use bitvec::vec::BitVec;

use crate::{Block, BlockId, Body, Op, OpId, Region, Traits, Value};

/// Erases the ops and block arguments that nothing with an effect depends on. Says whether there
/// were any. Without branches, erasing unused ops one by one finds them all.
pub(super) fn erase_dead_values(body: &mut Body) -> bool {
    if body.branching_regions().next().is_none() {
        return false;
    }
    let live = Liveness::of(body);
    let mut dead_ops = Vec::new();
    body.walk(|op| dead_ops.extend((!live.ops[op.id().index()]).then_some(op.id())));
    let is_live = |value: Value<'_>| live.values[value.id().index()];
    let inner_blocks = body.branching_regions().flat_map(|region| region.blocks().skip(1));
    let mut narrowed = Vec::<(BlockId, BitVec)>::new();
    let mut branches = Vec::<OpId>::new();
    for block in inner_blocks.filter(|block| !block.arguments().all(is_live)) {
        narrowed.push((block.id(), block.arguments().map(is_live).collect()));
        branches.extend(block.predecessors().map(Op::id));
    }
    branches.sort_unstable_by_key(|branch| branch.index());
    branches.dedup();
    let passed = |&branch: &OpId| (branch, operands_to_keep(body.op(branch), is_live));
    let branches: Vec<_> = branches.iter().map(passed).collect();

    for (branch, keep) in &branches {
        body.retain_operands(*branch, |position| keep[position]);
    }
    for (block, keep) in &narrowed {
        body.retain_arguments(*block, |position| keep[position]);
    }
    // Inner ops come later, and must go first.
    dead_ops.iter().rev().for_each(|&op| body.erase(op));
    !(dead_ops.is_empty() && narrowed.is_empty())
}

/// For each operand of `op`: false if it goes to a block argument that `keeps` refuses.
fn operands_to_keep(op: Op<'_>, keeps: impl Fn(Value<'_>) -> bool) -> BitVec {
    let mut kept = BitVec::repeat(true, op.operands().len());
    for (successor, passed) in op.edges() {
        let Some(passed) = passed else { continue };
        for (position, argument) in (op.position_of(&passed)..).zip(successor.arguments()) {
            kept.set(position, keeps(argument));
        }
    }
    kept
}

struct Liveness {
    ops: BitVec,
    values: BitVec,
}

impl Liveness {
    fn of(body: &Body) -> Self {
        let mut live = Self {
            ops: BitVec::repeat(false, body.op_id_bound()),
            values: BitVec::repeat(false, body.value_id_bound()),
        };
        let mut pending = Vec::new();
        body.walk(|op| {
            if op.has(Traits::TERMINATOR | Traits::SYMBOL) || !op.is_pure() {
                live.mark(op, &mut pending);
            }
        });
        // What branches pass to each block argument.
        let mut incoming = foldhash::HashMap::<_, Vec<_>>::default();
        for branch in body.branching_regions().flat_map(Region::blocks).filter_map(Block::last_op) {
            for (successor, passed) in branch.edges() {
                let Some(passed) = passed else {
                    pending.extend(successor.arguments());
                    continue;
                };
                for (argument, value) in successor.arguments().zip(passed) {
                    incoming.entry(argument.id()).or_default().push(value);
                }
            }
        }
        while let Some(value) = pending.pop() {
            if !live.values.replace(value.id().index(), true) {
                match value.defining_op() {
                    Some(op) => live.mark(op, &mut pending),
                    None => pending.extend(incoming.get(&value.id()).into_iter().flatten()),
                }
            }
        }
        live
    }

    /// Notes that `op` stays, and so needs the operands that it does not merely pass on.
    fn mark<'a>(&mut self, op: Op<'a>, pending: &mut Vec<Value<'a>>) {
        if self.ops.replace(op.id().index(), true) {
            return;
        }
        if op.successors().len() == 0 {
            return pending.extend(op.operands());
        }
        let needed = op.operands().zip(operands_to_keep(op, |_| false));
        pending.extend(needed.filter(|&(_, is_needed)| is_needed).map(|(value, _)| value));
    }
}
