//! How a structured op is linear, from how the scalar ops in its region are.

use foldir_ir::{AffineExpr, Axes, Linear, Op, Subscripts, Summand, Value, require};
use smallvec::{SmallVec, smallvec};

use super::loops::Loops;

/// The most ops in a region that is looked into.
const MAX_OPS: usize = 8;

/// Products of operands, by their positions, each with whether it is subtracted.
type Sum = SmallVec<[(Axes, bool); 2]>;

pub(crate) fn linear(op: Op<'_>) -> Option<Linear> {
    let loops = Loops::of(op);
    require(op.results().len() == 1 && loops.block().ops().nth(MAX_OPS).is_none())?;
    let (sum, output) = (expand(&loops, loops.yielded().next()?)?, loops.input_count());
    loops.axes(output)?;
    let (extents, result) = (loops.static_extents(), subscripts(&loops, output)?);
    let mut terms = SmallVec::<[Summand; 2]>::new();
    for (factors, is_negated) in &sum {
        let factors =
            factors.iter().map(|&position| Some((position, subscripts(&loops, position)?)));
        terms.push(Summand {
            is_negated: *is_negated,
            ..Summand::of(factors.collect::<Option<Vec<_>>>()?)
        });
    }
    let mut summed =
        (0..loops.count).filter(|&index| !result.has_loop(index) && extents[index] != 1).peekable();
    if summed.peek().is_some() {
        // The output is added once. Each other term is added on each trip, and must show that.
        let start =
            sum.iter().position(|(factors, is_negated)| **factors == [output] && !is_negated)?;
        let others = || terms.iter().enumerate().filter(|own| own.0 != start).map(|own| own.1);
        require(summed.all(|index| {
            others().all(|term| term.factors.iter().any(|own| own.1.has_loop(index)))
        }))?;
    }
    Some(Linear { result, terms })
}

/// `value` as a sum of products in which no operand comes twice.
fn expand(loops: &Loops, value: Value<'_>) -> Option<Sum> {
    require(
        value.has_one_use() && loops.op.operands().any(|own| own.ty().element() == value.ty()),
    )?;
    if let Some(position) = loops.operand_behind(value) {
        return Some(smallvec![(smallvec![position], false)]);
    }
    let op = value.defining_op().filter(|op| op.block() == loops.block())?;
    let mut sum = Sum::new();
    for term in Linear::of(op)?.terms {
        let factors = term.factors.iter().map(|(position, _)| expand(loops, op.operand(*position)));
        let mut factors = factors.collect::<Option<SmallVec<[Sum; 2]>>>()?;
        let mut product = factors.pop()?;
        for other in factors {
            let ([(own, is_negated)], [(more, is_more_negated)]) = (&mut product[..], &other[..])
            else {
                return None;
            };
            own.extend_from_slice(more);
            *is_negated ^= is_more_negated;
        }
        sum.extend(
            product.into_iter().map(|(own, is_negated)| (own, is_negated ^ term.is_negated)),
        );
    }
    Some(sum)
}

/// The loops along the operand at `position`, if none runs along two of its dimensions or through a
/// window as well. Exporters index by 0 where a loop has one trip.
fn subscripts(loops: &Loops, position: usize) -> Option<Subscripts> {
    let (map, extents) = (&loops.maps[position], loops.static_extents());
    let mut uses = vec![0; loops.count];
    let parts = map.results.iter().flat_map(AffineExpr::parts);
    parts.filter_map(AffineExpr::as_dim).for_each(|index| uses[index] += 1);
    require(uses.iter().all(|&count| count <= 1))?;
    let shape = loops.op.operand(position).ty().tensor_shape()?;
    let is_unit = |axis: usize| {
        shape.len() == loops.count && uses[axis] == 0 && [shape[axis], extents[axis]] == [1; 2]
    };
    let along =
        |(axis, result): (usize, &AffineExpr)| result.as_dim().or(is_unit(axis).then_some(axis));
    Some(Subscripts::by(map.results.iter().enumerate().map(along)))
}
