//! Rules for `scf.parallel`.

use foldir_ir::{Index, Matched, Place, Rewrite, Type, Value, require};

use super::Parallel;
use crate::common::known::Trips;
use crate::common::structured::{block_of, drop_arguments, terminator_of};

/// `parallel (%i, %j)`, where `%i` takes one value → `parallel (%j)`; with no axis left, its body;
/// and with an empty axis, its initial values
pub(super) fn drop_trivial_parallel_axes<'a>(
    op: Parallel<'a>,
    rewrite: &mut Rewrite<'a>,
) -> Matched {
    let (block, last) = (block_of(op.code()), terminator_of(op.code()));
    let (mut kept, mut fixed) = (Vec::new(), Vec::new());
    for (((lower, upper), step), counter) in
        op.lower().zip(op.upper()).zip(op.step()).zip(block.arguments())
    {
        match Trips::of(*op, [lower, upper, step].map(Index::Dynamic), true) {
            Some(Trips::Zero) => return rewrite.replace_all(op.initial()),
            Some(Trips::One) => fixed.push((counter, lower)),
            _ => kept.push([lower, upper, step]),
        }
    }
    require(!fixed.is_empty())?;
    if !kept.is_empty() {
        let [lower, upper, step] = [0, 1, 2].map(|list| kept.iter().map(move |axis| axis[list]));
        let mut new = Parallel::new(lower, upper, step, op.initial(), op.initial().types());
        new.add_discardable(op.discardable().to_vec());
        drop_arguments(rewrite, fixed)?;
        return rewrite.replace_with(new.with_region(op.code()));
    }
    let (counters, place): (Vec<_>, _) = (op.lower().collect(), Place::Before(last.id()));
    let mut results = Vec::new();
    for ((initial, value), region) in op.initial().zip(last.operands()).zip(last.regions()) {
        let (pair, combined) = ([initial, value.bound_to(block, &counters)], terminator_of(region));
        let result = combined.operand(0).bound_to(combined.block(), &pair);
        results.push(result.bound_to(block, &counters));
        rewrite.erase(combined)?;
        rewrite.inline(combined.block(), place, pair)?;
    }
    rewrite.erase(last)?;
    rewrite.inline(block, Place::Before(op.id()), counters)?;
    rewrite.replace_all(results)
}

/// `parallel (%i) { parallel (%j) { a } }` → `parallel (%i, %j) { a }`, if neither reduces and no
/// inner bound is `%i`
pub(super) fn merge_nested_parallels<'a>(op: Parallel<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (block, last) = (block_of(op.code()), terminator_of(op.code()));
    let inner = last.prev().filter(|inner| inner.prev().is_none())?.to::<Parallel>()?;
    require(op.initial().is_empty() && inner.initial().is_empty())?;
    require(inner.operands().all(|bound| bound.argument_of() != Some(block)))?;
    let [lower, upper, step] =
        [0, 1, 2].map(|list| op.operand_group(list).chain(inner.operand_group(list)));
    rewrite.add_all(Parallel::new(lower, upper, step, op.initial(), []).with_region(op.code()));
    let inner_block = block_of(inner.code());
    let counters: Vec<_> = inner_block.arguments().map(Value::id).collect();
    let (block, inner_block, origin) = (block.id(), inner_block.id(), inner.origin());
    rewrite.edit(move |body| {
        for counter in counters {
            let moved = body.add_argument(block, Type::INDEX, origin.clone());
            body.replace_uses(counter, moved);
        }
        body.inline_block(inner_block, Place::End(block));
    })?;
    rewrite.erase(last)?;
    rewrite.erase(*inner)?;
    rewrite.erase(*op)
}
