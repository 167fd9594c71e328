//! The rules that hold for any structured op.

use foldir_ir::{
    AffineExpr, AffineMap, DYNAMIC, Matched, Op, Repetition, Rewrite, Shape, Traits, Type, Types,
    Value, ValueId, require,
};
use foldir_tensor::{Cast, Empty, cast_to, fold_cast_into_consumer};
use smallvec::SmallVec;

use super::loops::{Loops, outputs_of};
use crate::Generic;
use crate::attributes::maps_attribute;
use crate::constraints::shape_of;

/// How far below an op a cast of its result is looked for.
const NEARBY: usize = 64;

/// `op(memref<0x…>)` → nothing
pub(crate) fn loops_over_nothing(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operands().types().any(|ty| ty.is_memref() && shape_of(ty).contains(&0)))?;
    // An output that is not empty keeps its elements either way.
    require(Loops::of(op).static_extents().contains(&0))?;
    rewrite.erase(op)
}

/// `op(cast(x))` → `cast(op(x))`
pub(crate) fn operand_of_cast(op: Op, rewrite: &mut Rewrite) -> Matched {
    fold_cast_into_consumer(op, rewrite, |new, types| {
        let outputs = &types[types.len() - new.result_types.len()..];
        new.result_types.copy_from_slice(outputs);
        Some(())
    })
}

/// Replaces `op` by one on its operands cast to `types`.
fn retype<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>, types: &[Type]) -> Matched {
    let mut new = op.to_new();
    new.operands =
        op.operands().zip(types).map(|(own, &ty)| cast_to(rewrite, own, ty).id()).collect();
    new.result_types.copy_from_slice(&types[types.len() - op.results().len()..]);
    rewrite.replace_with_casts(Cast::DEF, new)
}

/// `cast(op(x into y))` → `op(x into cast(y))`, if the cast adds static extents
pub(crate) fn cast_of_result<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(op.results().any(|result| !result.ty().has_static_shape()))?;
    // The cast's claim holds only if it is sure to be reached.
    let later = std::iter::successors(Some(op), |op| op.next()).take(NEARBY);
    let (result, ty) = later.take_while(|op| op.is_pure()).find_map(|later| {
        let source = later.to::<Cast>()?.source();
        let is_new = later.ty() != source.ty() && later.ty().refines(source.ty());
        (is_new && source.defining_op() == Some(op)).then_some((source.position()?, later.ty()))
    })?;
    let mut types: Types = op.operands().types().collect();
    types[op.operands().len() - op.results().len() + result] = ty;
    retype(op, rewrite, &types)
}

/// `op(x: 4, y: ?)` → `op(x, cast(y): 4)`, where one loop runs along both
pub(crate) fn share_extents<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(
        op.results().len() > 0 && op.operands().types().any(|ty| shape_of(ty).contains(&DYNAMIC)),
    )?;
    let loops = Loops::of(op);
    require(loops.maps.iter().all(|map| map.as_projection().is_some()))?;
    let extents = loops.static_extents();
    let refined = |(ty, map): (Type, &AffineMap)| {
        let dims = map.results.iter().zip(shape_of(ty));
        let known = |(result, &own): (&AffineExpr, &i64)| match result.as_dim() {
            Some(index) if own == DYNAMIC => extents[index],
            _ => own,
        };
        if ty.is_tensor() { ty.with_shape(&dims.map(known).collect::<Shape>()) } else { ty }
    };
    let maps = loops.maps.iter().map(|map| &**map);
    let types: Types = op.operands().types().zip(maps).map(refined).collect();
    require(!op.operands().types().eq(types.iter().copied()))?;
    retype(op, rewrite, &types)
}

/// `op(x)` → `x`, if it yields each element where it was
pub(crate) fn identity<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(op.region(0).entry()?.ops().nth(1).is_none())?;
    let loops = Loops::of(op);
    let source = |(yielded, output): (Value, usize)| {
        let input = loops.operand_behind(yielded)?;
        require(loops.maps[input] == loops.maps[output])?;
        loops.maps[output].as_permutation().map(|_| op.operand(input))
    };
    let sources: SmallVec<[Value; 2]> =
        loops.yielded().zip(loops.input_count()..).map(source).collect::<Option<_>>()?;
    if op.results().len() == 0 {
        require(outputs_of(op).eq(sources))?;
        return rewrite.erase(op);
    }
    let mut values = SmallVec::<[Value; 2]>::new();
    for (source, result) in sources.into_iter().zip(op.results()) {
        require(source.ty().is_tensor() && source.ty().encoding() == result.ty().encoding())?;
        values.push(cast_to(rewrite, source, result.ty()));
    }
    rewrite.replace_all(values)
}

/// `op(constants into y)` → `op(constants into empty)`, if nothing of `y` is read or kept
pub(crate) fn forget_unread_output(op: Op, rewrite: &mut Rewrite) -> Matched {
    let is_known = |value: Value| {
        value.defining_op().is_some_and(|own| own.has(Traits::CONSTANT | Traits::UNINITIALIZED))
    };
    let (first, mut matched) = (op.operands().len() - outputs_of(op).len(), None);
    require(!outputs_of(op).all(is_known) && op.operands().take(first).all(is_known))?;
    // A fill or a broadcast is not folded, and may be meant to write in place.
    require(op.interface::<Repetition>().is_none())?;
    let loops = Loops::of(op);
    for (position, result) in (first..).zip(op.results()) {
        let is_overwritten = !loops.reads(position) && loops.writes_once(position);
        if is_overwritten && result.ty().has_static_shape() && !is_known(op.operand(position)) {
            let empty = rewrite.add(Empty::new(None::<ValueId>, result.ty()));
            matched = rewrite.set_operand(op, position, empty);
        }
    }
    matched
}

/// `generic(broadcast(x))` → `generic(x)`, with a map that repeats `x` in place
pub(crate) fn read_through_broadcast<'a>(op: Generic<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (position, inner, input) = op.inputs().enumerate().find_map(|(position, input)| {
        let producer = input.defining_op()?;
        producer.interface::<Repetition>()?;
        let inner = producer.interface::<Loops>()?;
        let moved = inner.moved_input().filter(|&own| producer.operand(own).ty().is_tensor())?;
        Some((position, inner, moved))
    })?;
    let loops = Loops::of(*op);
    let coordinates = inner.maps[input].compose(&inner.output_maps()[0].inverse()?);
    let mut maps = Vec::from_iter(loops.maps.into_iter().map(|map| map.into_owned()));
    maps[position] = coordinates.compose(&maps[position]);
    require(maps[position].results.iter().all(AffineExpr::is_small))?;
    let mut new = op.to_new();
    new.operands[position] = inner.op.operand(input).id();
    new.set_slot(0, Some(maps_attribute(maps)));
    rewrite.replace_with(new)
}
