//! Rules for `cf.br` and `cf.cond_br`.

use foldir_arith::{Select, Unreachable};
use foldir_ir::{Matched, Op, Place, Rewrite, require};

use super::{Branch, CondBranch};
use crate::common::batch::LONG_RUN;
use crate::common::edge::{Edge, Shortcuts, only_predecessor, rewire};
use crate::common::known::{assume_condition, truth};

/// `br ^a  ^a: ops`, with no other way to `^a` → `ops`
pub(super) fn merge_blocks(op: Branch, rewrite: &mut Rewrite) -> Matched {
    let target = op.successor(0);
    require(only_predecessor(target).is_some() && target != op.block())?;
    // Blocks that have just become unreachable can pass a value around in a circle.
    require(op.arguments().all(|value| value.argument_of() != Some(target)))?;
    // A long block waits for the head of its chain to reach it, so that its ops are moved once.
    let is_head = !only_predecessor(op.block()).is_some_and(Op::is::<Branch>);
    require(is_head || target.ops().nth(LONG_RUN).is_none())?;
    rewrite.erase(*op)?;
    rewrite.inline(target, Place::End(op.block().id()), op.arguments())
}

/// `br ^a  ^a: br ^b` → `br ^b`
pub(super) fn skip_forwarding_block(op: Branch, rewrite: &mut Rewrite) -> Matched {
    let mut edge = Edge::of(*op, 0);
    require(Shortcuts::default().shorten(&mut edge, rewrite))?;
    rewire(rewrite, edge.into_branch())
}

/// `cond_br true, ^a, ^b` → `br ^a`
pub(super) fn take_constant_edge(op: CondBranch, rewrite: &mut Rewrite) -> Matched {
    Edge::of(*op, (!truth(op.condition())?).into()).take(rewrite)
}

/// `cond_br c, ^a, ^b  ^a: br ^x` → `cond_br c, ^x, ^b`
pub(super) fn skip_forwarding_blocks(op: CondBranch, rewrite: &mut Rewrite) -> Matched {
    let [mut yes, mut no] = [0, 1].map(|index| Edge::of(*op, index));
    let mut shortcuts = Shortcuts::default();
    require(shortcuts.shorten(&mut yes, rewrite) | shortcuts.shorten(&mut no, rewrite))?;
    let new = CondBranch::new(op.condition(), yes.values, no.values, op.branch_weights());
    rewire(rewrite, new.with_successor(yes.target).with_successor(no.target))
}

/// `cond_br c, ^a(x), ^a(y)` → `br ^a(select(c, x, y))`
pub(super) fn join_edges<'a>(op: CondBranch<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let target = op.successor(0);
    require(target == op.successor(1))?;
    require(target.predecessors().len() == 2 || op.true_arguments().eq(op.false_arguments()))?;
    let values = op.true_arguments().zip(op.false_arguments()).map(|(yes, no)| {
        if yes == no { yes } else { rewrite.add(Select::new(op.condition(), yes, no, yes.ty())) }
    });
    Edge { target, values: values.collect() }.take(rewrite)
}

/// `cond_br c, ^a, ^b  ^a: cond_br c, ^x, ^y` → `…  ^a: br ^x`
pub(super) fn repeat_decision(op: CondBranch, rewrite: &mut Rewrite) -> Matched {
    let earlier = only_predecessor(op.block())?.to::<CondBranch>()?;
    require(earlier.condition() == op.condition())?;
    Edge::of(*op, (earlier.successor(0) != op.block()).into()).take(rewrite)
}

/// `cond_br c, ^a, ^b  ^a: f(c)` → `…  ^a: f(true)`
pub(super) fn propagate_to_successors<'a>(
    op: CondBranch<'a>,
    rewrite: &mut Rewrite<'a>,
) -> Matched {
    require(!op.condition().has_one_use())?;
    let mut matched = None;
    for (target, holds) in op.successors().zip([true, false]) {
        if only_predecessor(target).is_some() {
            matched = assume_condition(rewrite, target.ops(), op.condition(), holds).or(matched);
        }
    }
    matched
}

/// `cond_br c, ^a, ^b  ^a: ub.unreachable` → `br ^b`
pub(super) fn avoid_unreachable(op: CondBranch, rewrite: &mut Rewrite) -> Matched {
    let mut firsts = op.successors().map(|target| target.first_op());
    let avoided = firsts.position(|first| first.is_some_and(|op| op.is::<Unreachable>()))?;
    Edge::of(*op, 1 - avoided).take(rewrite)
}
