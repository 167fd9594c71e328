//! What every structured op must obey.

use foldir_ir::{Axes, DYNAMIC, Op, Operands, Shape, Type, Value, Verified, ensure};
use smallvec::{SmallVec, smallvec};

use super::loops::{Loops, outputs_of};
use crate::Yield;
use crate::constraints::{is_array, scalar_of, shape_of};

/// Checks a structured op against its [`Loops`].
pub(crate) fn verify_loops(op: Op<'_>) -> Verified {
    verify_destinations(op, outputs_of(op))?;
    let loops = Loops::of(op);
    verify_maps(&loops)?;
    verify_bounds(&loops)?;
    verify_region(&loops)
}

/// Checks that `op` works on tensors, and gives its `outputs` anew, or else on memrefs alone.
pub(crate) fn verify_destinations(op: Op<'_>, outputs: Operands<'_>) -> Verified {
    let has = |is_of_kind: fn(Type) -> bool| op.operands().types().any(is_of_kind);
    ensure!(
        has(Type::is_tensor) != has(Type::is_memref) || op.operands().is_empty(),
        "needs either tensors or memrefs among its operands, and not both"
    );
    ensure!(
        outputs.types().filter(|ty| ty.is_tensor()).eq(op.results().map(Value::ty)),
        "needs a result of the same type for each output that is a tensor"
    );
    Ok(())
}

fn verify_maps(Loops { op, maps, count }: &Loops) -> Verified {
    let operands = op.operands().len();
    ensure!(maps.len() == operands, "has {} indexing maps for {operands} operands", maps.len());
    for (index, (map, ty)) in maps.iter().zip(op.operands().types()).enumerate() {
        ensure!(map.symbols == 0, "cannot have symbols in indexing map #{index}");
        ensure!(map.dims == *count, "has {count} loops, but map #{index} takes {}", map.dims);
        let is_unranked = ty.is_shaped() && !ty.is_vector() && !is_array(ty);
        ensure!(
            shape_of(ty).len() == map.results.len() && !is_unranked,
            "indexes operand #{index} in {} dimensions, but it is {ty}",
            map.results.len()
        );
    }
    Ok(())
}

/// As in MLIR, a loop takes its extent from the first dimension that it runs along, and the other
/// dimensions are checked only if all those are static.
fn verify_bounds(loops: &Loops) -> Verified {
    let (op, count) = (loops.op, loops.count);
    let mut extents: SmallVec<[Option<i64>; 8]> = smallvec![None; count];
    for (index, operand, dim) in loops.plain_dimensions() {
        extents[index].get_or_insert(shape_of(op.operand(operand).ty())[dim]);
    }
    let extents = extents.into_iter().collect::<Option<Shape>>();
    let extents = extents.ok_or("needs each loop to run along a dimension of some operand")?;
    if extents.contains(&DYNAMIC) {
        return Ok(());
    }
    let first: Shape = smallvec![0; count];
    let last: Shape = extents.iter().map(|extent| extent - 1).collect();
    for (index, (map, ty)) in loops.maps.iter().zip(op.operands().types()).enumerate() {
        for (dim, (result, &extent)) in map.results.iter().zip(shape_of(ty)).enumerate() {
            let fits = match result.as_dim() {
                _ if extent == DYNAMIC || extent == 0 => true,
                Some(own) => extents[own] == extent,
                None => [&first, &last].iter().all(|point| {
                    result.evaluate(point, &[]).is_some_and(|at| (0..extent).contains(&at))
                }),
            };
            ensure!(
                fits,
                "has loops of extents {extents:?}, which do not fit dimension {dim} of operand \
                 #{index}, {ty}"
            );
        }
    }
    Ok(())
}

fn verify_region(loops: &Loops) -> Verified {
    let (op, block) = (loops.op, loops.block());
    let (taken, given) = (block.arguments().len(), op.operands().len());
    ensure!(taken == given, "has {given} operands, but its region takes {taken} arguments");
    for (index, (argument, ty)) in block.arguments().zip(op.operands().types()).enumerate() {
        let (own, element) = (argument.ty(), scalar_of(ty));
        ensure!(own == element, "passes {element} for argument #{index} of its region, a {own}");
    }
    for dim in loops.counters().map(|counter| counter.dim()) {
        let count = loops.count;
        ensure!(
            (0..count as i64).contains(&dim),
            "has {count} loops, so linalg.index {dim} is none"
        );
    }
    let last = block.last_op().and_then(Op::to::<Yield>).ok_or("needs to end in linalg.yield")?;
    let (yielded, outputs) = (last.values(), outputs_of(op));
    ensure!(
        yielded.len() == outputs.len(),
        "yields {} values for {} outputs",
        yielded.len(),
        outputs.len()
    );
    for (own, output) in yielded.types().zip(outputs.types()) {
        ensure!(own == output.element(), "yields {own} for an element of {output}");
    }
    Ok(())
}

/// `list` as different dimensions of a tensor of `rank`, if it is.
pub(crate) fn distinct_dimensions(list: &[i64], rank: usize) -> Option<Axes> {
    let mut is_taken: SmallVec<[bool; 16]> = smallvec![false; rank];
    let take = |&dim: &i64| {
        let dim = usize::try_from(dim).ok()?;
        (!std::mem::replace(is_taken.get_mut(dim)?, true)).then_some(dim)
    };
    list.iter().map(take).collect()
}

/// The dimensions of a tensor of `rank` that `list` leaves out.
pub(crate) fn other_dimensions(list: &[i64], rank: usize) -> Axes {
    let mut is_listed: SmallVec<[bool; 16]> = smallvec![false; rank];
    list.iter().for_each(|&dim| is_listed[dim as usize] = true);
    (0..rank).filter(|&dim| !is_listed[dim]).collect()
}
