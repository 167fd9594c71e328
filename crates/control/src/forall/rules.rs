//! Rules for `scf.forall`.

use foldir_ir::{DYNAMIC, Matched, NewOp, Place, Rewrite, Value, require};
use foldir_tensor::{Dim, InsertSlice, ParallelInsertSlice, precise_source, replace_with_cast};

use super::Forall;
use crate::known::{Axis, Bound, Trips};
use crate::structured::{block_of, drop_arguments, narrow_argument, terminator_of};

fn axes(op: Forall<'_>) -> Vec<Axis<'_>> {
    let mut lists = op.bounds();
    let axis = |axis: usize| {
        lists.each_mut().map(|(numbers, values)| {
            let value = (numbers[axis] == DYNAMIC).then(|| values.next()).flatten();
            value.map_or(Bound::Static(numbers[axis]), Bound::Dynamic)
        })
    };
    (0..op.rank()).map(axis).collect()
}

/// A loop like `op`, which takes over its region, with other axes and outputs.
fn like(op: Forall, axes: &[Axis], initial: &[Value]) -> NewOp {
    let [lower, upper, step] = [0, 1, 2].map(|list| {
        let split = |axis: &Axis| match axis[list] {
            Bound::Static(number) => (number, None),
            Bound::Dynamic(value) => (DYNAMIC, Some(value.id())),
        };
        let (numbers, values): (Vec<_>, Vec<_>) = axes.iter().map(split).unzip();
        (numbers, values.into_iter().flatten())
    });
    let (initial, types) = (initial.iter().copied(), initial.iter().map(|value| value.ty()));
    let mut new = Forall::new(
        lower.1,
        upper.1,
        step.1,
        initial,
        &lower.0,
        &upper.0,
        &step.0,
        op.mapping(),
        types,
    );
    new.add_discardable(op.discardable().to_vec());
    new.with_region(op.code())
}

/// The `tensor.insert_slice` that does to `destination` what `write` does to its own.
fn as_insertion(write: ParallelInsertSlice, destination: Value) -> NewOp {
    let mut insertion = write.to_new();
    insertion.def = InsertSlice::DEF;
    insertion.operands[1] = destination.id();
    insertion.result_types.push(destination.ty());
    insertion
}

/// `dim(forall shared_outs(x))` → `dim(x)`
pub(super) fn measure_initial_output(op: Forall, rewrite: &mut Rewrite) -> Matched {
    let mut matched = None;
    for (result, initial) in op.outputs().zip(op.initial()) {
        for dim in result.users().filter(|user| user.is::<Dim>()) {
            matched = rewrite.set_operand(dim, 0, initial);
        }
    }
    matched
}

/// `forall shared_outs(cast(x))` → `cast(forall shared_outs(x))`
pub(super) fn share_uncast_tensors<'a>(op: Forall<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(op.initial().any(|value| precise_source(value).is_some()))?;
    let sources: Vec<_> =
        op.initial().map(|value| precise_source(value).unwrap_or(value)).collect();
    // These go unused, but the rewriter refuses the plan if one would be out of bounds.
    rewrite.set_place(Place::Before(terminator_of(op.code()).id()));
    for write in op.writes() {
        rewrite.add(as_insertion(write, sources[op.output_of(write)?]));
    }
    rewrite.set_place(Place::Before(op.id()));
    for (shared, source) in
        op.shared().zip(&sources).filter(|(shared, source)| shared.ty() != source.ty())
    {
        narrow_argument(rewrite, shared, source.ty())?;
    }
    for write in op.writes() {
        // Only the argument itself can be written to, not its cast.
        rewrite.set_operand(*write, 1, write.dest())?;
    }
    replace_with_cast(rewrite, like(op, &axes(op), &sources))
}

/// `forall (%i) in (%c4)` → `forall (%i) in (4)`
pub(super) fn absorb_constant_bounds(op: Forall, rewrite: &mut Rewrite) -> Matched {
    let number = |value: Value| value.constant_i64().filter(|&number| number != DYNAMIC);
    require(op.operands().any(|value| number(value).is_some()))?;
    let mut axes = axes(op);
    for bound in axes.as_flattened_mut() {
        if let Bound::Dynamic(value) = *bound {
            *bound = number(value).map_or(*bound, Bound::Static);
        }
    }
    rewrite.replace_with(like(op, &axes, &op.initial().collect::<Vec<_>>()))
}

/// `forall shared_outs(%a = x)`, with `%a` not written or its result unused → `forall`, with `x`
pub(super) fn drop_idle_outputs<'a>(op: Forall<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let mut is_kept = vec![false; op.outputs().len()];
    for write in op.writes() {
        let output = op.output_of(write)?;
        is_kept[output] = !op.result_at(output).is_unused();
        if !is_kept[output] {
            rewrite.erase(*write)?;
        }
    }
    require(is_kept.contains(&false))?;
    let kept: Vec<_> =
        op.initial().zip(&is_kept).filter(|(_, kept)| **kept).map(|(value, _)| value).collect();
    let mut results = rewrite.add_all(like(op, &axes(op), &kept)).into_iter();
    let outputs = op.initial().zip(is_kept);
    let dropped = op.shared().zip(outputs.clone()).filter(|(_, (_, is_kept))| !is_kept);
    drop_arguments(rewrite, dropped.map(|(shared, (initial, _))| (shared, initial)).collect())?;
    rewrite.replace_all(
        outputs
            .map(|(initial, is_kept)| is_kept.then(|| results.next()).flatten().unwrap_or(initial)),
    )
}

/// `forall (%i, %j) in (1, n)` → `forall (%j) in (n)`; with no axis left, its body; and with an
/// empty axis, its initial outputs
pub(super) fn drop_trivial_axes<'a>(op: Forall<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(op.mapping().unwrap_or_default().is_empty())?;
    let (mut kept, mut fixed) = (Vec::new(), Vec::new());
    for (axis, counter) in axes(op).into_iter().zip(block_of(op.code()).arguments()) {
        match Trips::of(axis, true) {
            Some(Trips::Zero) => return rewrite.replace_all(op.initial()),
            Some(Trips::One) => fixed.push((counter, axis[0].value(rewrite))),
            _ => kept.push(axis),
        }
    }
    if kept.is_empty() {
        return inline_iteration(op, fixed.into_iter().map(|(_, lower)| lower), rewrite);
    }
    require(!fixed.is_empty())?;
    drop_arguments(rewrite, fixed)?;
    rewrite.replace_with(like(op, &kept, &op.initial().collect::<Vec<_>>()))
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
        *output = rewrite.add(as_insertion(write, *output));
    }
    rewrite.erase(last)?;
    rewrite.inline(block, Place::Before(op.id()), counters.chain(op.initial()))?;
    rewrite.replace_all(outputs)
}

/// `forall (%i) in (1) { f(%i) } {mapping}` → `… { f(0) } {mapping}`
pub(super) fn fix_single_trip_counter<'a>(op: Forall<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let mut matched = None;
    for (axis, counter) in axes(op).into_iter().zip(block_of(op.code()).arguments()) {
        if !counter.is_unused() && Trips::of(axis, true) == Some(Trips::One) {
            let lower = axis[0].value(rewrite);
            matched = rewrite.replace_uses(counter, lower);
        }
    }
    matched
}
