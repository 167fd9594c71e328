//! `--loop-invariant-code-motion`: moves out of a loop what is the same on every trip.

use foldir_ir::{Block, Body, Op, OpId, Place, Region, RegionFlow, Runs, Traits, Value};

use crate::bodies::map_bodies;

/// Puts each pure op whose inputs come from outside its loop before that loop, in `body` and all
/// that is nested in it. An op that can be undefined moves only if it was sure to run. Says whether
/// any moved.
pub fn hoist_loop_invariants(body: &mut Body) -> bool {
    !map_bodies(body, &|| (), &|(), body| hoist_in(body).then_some(())).is_empty()
}

fn hoist_in(body: &mut Body) -> bool {
    let mut loops = Vec::new();
    body.walk(|op| {
        let runs_first = match op.has_regions().then(|| op.interface::<RegionFlow>()).flatten() {
            Some(RegionFlow { runs: Runs::AnyNumber, .. }) => false,
            Some(RegionFlow { runs: Runs::AtLeastOnceIf(holds), .. }) => holds(op),
            Some(RegionFlow { runs: Runs::While(_), .. }) => true,
            _ => return,
        };
        loops.push((op.id(), runs_first));
    });
    let mut has_moved = false;
    // Inner loops come later, and must go first.
    for (id, runs_first) in loops.into_iter().rev() {
        let count = body.op(id).regions().len();
        for index in 0..count {
            has_moved |= hoist_from(body, id, index, runs_first && index == 0);
        }
    }
    has_moved
}

/// Hoists from one region of a loop. `is_sure` says that the region runs whenever the loop does.
fn hoist_from(body: &mut Body, parent: OpId, region: usize, mut is_sure: bool) -> bool {
    let mut next =
        body.op(parent).region(region).only_block().and_then(Block::first_op).map(Op::id);
    let mut has_moved = false;
    while let Some(op) = next.map(|id| body.op(id)) {
        next = op.next().map(Op::id);
        let may_move = !op.has(Traits::TERMINATOR | Traits::SYMBOL)
            && ((is_sure && op.is_pure()) || op.is_speculatable());
        if may_move && is_invariant(op, body.op(parent)) {
            body.move_op(op.id(), Place::Before(parent));
            has_moved = true;
        } else {
            // What follows an assertion, or a loop that may not end, may never run.
            is_sure &= op.is_pure() && (!op.has_regions() || op.is_speculatable());
        }
    }
    has_moved
}

/// Whether `op`, which is directly in `parent`, uses nothing else that is.
fn is_invariant(op: Op<'_>, parent: Op<'_>) -> bool {
    let is_outside = |value: Value<'_>| {
        value.block().is_some_and(|block| block.region().parent() != Some(parent))
    };
    let mut holds = op.operands().all(is_outside);
    for region in op.regions().take_while(|_| op.isolated_body().is_none()) {
        Region::walk(region, &mut |inner| holds = holds && inner.operands().all(is_outside));
    }
    holds
}
