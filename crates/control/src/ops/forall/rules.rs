//! Rules for `scf.forall`.

use foldir_arith::index_value;
use foldir_ir::{Index, Indices, Matched, NewOp, Place, Rewrite, Value, require};

use super::Forall;
use crate::common::known::{Axis, Trips};
use crate::common::structured::{block_of, drop_arguments, narrow_argument, terminator_of};

fn axes(op: Forall<'_>) -> Vec<Axis<'_>> {
    let [lower, upper, step] = op.bounds().map(|list| list.iter());
    lower.zip(upper).zip(step).map(|((lower, upper), step)| [lower, upper, step]).collect()
}

/// A loop like `op`, which takes over its region, with other axes and outputs.
fn rebuilt(op: Forall, axes: &[Axis], initial: &[Value]) -> NewOp {
    let [lower, upper, step]: [Indices; 3] =
        [0, 1, 2].map(|list| axes.iter().map(|axis| axis[list]).collect());
    let mut new = Forall::new(
        Index::values(&lower),
        Index::values(&upper),
        Index::values(&step),
        initial.iter().copied(),
        &Index::numbers(&lower),
        &Index::numbers(&upper),
        &Index::numbers(&step),
        op.mapping(),
        initial.iter().map(|value| value.ty()),
    );
    new.add_discardable(op.discardable().to_vec());
    new.with_region(op.code())
}

/// `forall shared_outs(cast(x))` → `cast(forall shared_outs(x))`
pub(super) fn share_uncast_tensors<'a>(op: Forall<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let cast = op.initial().find(|value| value.precise_source().is_some())?.defining_op()?.def();
    let sources: Vec<_> =
        op.initial().map(|value| value.precise_source().unwrap_or(value)).collect();
    // These go unused, but the rewriter refuses the plan if one would be out of bounds.
    rewrite.set_place(Place::Before(terminator_of(op.code()).id()));
    for write in op.writes() {
        rewrite.add(write.sequential(sources[op.output_of(write)?]));
    }
    rewrite.set_place(Place::Before(op.id()));
    for (shared, source) in
        op.shared().zip(&sources).filter(|(shared, source)| shared.ty() != source.ty())
    {
        narrow_argument(rewrite, cast, shared, source.ty())?;
    }
    for write in op.writes() {
        // Only the argument itself can be written to, not its cast.
        rewrite.set_operand(write.op, write.position, write.destination)?;
    }
    rewrite.replace_with_casts(cast, rebuilt(op, &axes(op), &sources))
}

/// `forall (%i) in (%c4)` → `forall (%i) in (4)`
pub(super) fn absorb_constant_bounds(op: Forall, rewrite: &mut Rewrite) -> Matched {
    require(op.bounds().iter().any(|list| list.can_fold(i64::MIN)))?;
    let mut axes = axes(op);
    axes.as_flattened_mut().iter_mut().for_each(|bound| *bound = bound.folded(i64::MIN));
    rewrite.replace_with(rebuilt(op, &axes, &op.initial().collect::<Vec<_>>()))
}

/// `forall shared_outs(%a = x)`, with `%a` not written or its result unused → `forall`, with `x`
pub(super) fn drop_idle_outputs<'a>(op: Forall<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let mut is_kept = vec![false; op.outputs().len()];
    for write in op.writes() {
        let output = op.output_of(write)?;
        is_kept[output] = !op.result_at(output).is_unused();
        if !is_kept[output] {
            rewrite.erase(write.op)?;
        }
    }
    require(is_kept.contains(&false))?;
    let mut outputs: Vec<_> = op.initial().collect();
    let (kept, dropped): (Vec<_>, Vec<_>) = (0..outputs.len()).partition(|&at| is_kept[at]);
    let shared: Vec<_> = op.shared().collect();
    drop_arguments(rewrite, dropped.iter().map(|&at| (shared[at], outputs[at])).collect())?;
    let initial: Vec<_> = kept.iter().map(|&at| outputs[at]).collect();
    for (at, result) in kept.into_iter().zip(rewrite.add_all(rebuilt(op, &axes(op), &initial))) {
        outputs[at] = result;
    }
    rewrite.replace_all(outputs)
}

/// `forall (%i, %j) in (1, n)` → `forall (%j) in (n)`; with no axis left, its body; and with an
/// empty axis, its initial outputs
pub(super) fn drop_trivial_axes<'a>(op: Forall<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(op.mapping().unwrap_or_default().is_empty())?;
    let (mut kept, mut fixed) = (Vec::new(), Vec::new());
    for (axis, counter) in axes(op).into_iter().zip(block_of(op.code()).arguments()) {
        match Trips::of(*op, axis, true) {
            Some(Trips::Zero) => return rewrite.replace_all(op.initial()),
            Some(Trips::One) => fixed.push((counter, index_value(rewrite, axis[0]))),
            _ => kept.push(axis),
        }
    }
    if kept.is_empty() {
        return inline_iteration(op, fixed.into_iter().map(|(_, lower)| lower), rewrite);
    }
    require(!fixed.is_empty())?;
    drop_arguments(rewrite, fixed)?;
    rewrite.replace_with(rebuilt(op, &kept, &op.initial().collect::<Vec<_>>()))
}

fn inline_iteration<'a>(
    op: Forall<'a>,
    counters: impl Iterator<Item = Value<'a>>,
    rewrite: &mut Rewrite<'a>,
) -> Matched {
    let (block, last) = (block_of(op.code()), terminator_of(op.code()));
    let mut outputs: Vec<_> = op.initial().collect();
    rewrite.set_place(Place::Before(last.id()));
    for write in op.writes() {
        let output = &mut outputs[op.output_of(write)?];
        *output = rewrite.add(write.sequential(*output));
    }
    rewrite.erase(last)?;
    rewrite.inline(block, Place::Before(op.id()), counters.chain(op.initial()))?;
    rewrite.replace_all(outputs)
}

/// `forall (%i) in (1) { f(%i) } {mapping}` → `… { f(0) } {mapping}`
pub(super) fn fix_single_trip_counter<'a>(op: Forall<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let mut matched = None;
    for (axis, counter) in axes(op).into_iter().zip(block_of(op.code()).arguments()) {
        if !counter.is_unused() && Trips::of(*op, axis, true) == Some(Trips::One) {
            let lower = index_value(rewrite, axis[0]);
            matched = rewrite.replace_uses(counter, lower);
        }
    }
    matched
}
