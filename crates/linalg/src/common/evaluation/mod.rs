//! The one evaluator of all structured ops.
//!
//! Their meaning is that of running the loops in order. Each operand becomes a [`view`] over the
//! loops, so that an op that only moves elements copies nothing. A sum of [`products`] goes to the
//! blocked kernel, and any other region is compiled. All these ways give the same bits.

mod products;
mod view;

use foldir_ir::{Axes, Eval, Evaluated, GridArgument, Op, STORED_INDEX_WIDTH, Shape, one};
use foldir_numeric::{Element, Fault, Grid, Int, Tensor};
use smallvec::SmallVec;

use self::view::Nest;
use super::loops::Loops;

pub(crate) fn evaluate_loops(op: Op<'_>, eval: &mut Eval<'_>) -> Evaluated {
    let loops = Loops::of(op);
    let operands = SmallVec::<[Tensor; 4]>::from(eval.all_operands());
    let nest = Nest::new(&loops, &operands)?;
    if nest.extents.contains(&0) {
        return Ok(operands[loops.input_count()..].into());
    }
    let Some(kept) = kept_loops(&loops) else { return point_by_point(&nest, eval) };
    let reduced: Axes = (0..loops.count).filter(|index| !kept.contains(index)).collect();
    let nest = nest.without_repeats(&kept);
    if let Some(sums) = products::evaluate(&nest, &kept, &reduced, eval)? {
        return one(Ok(sums));
    }
    let moved: Option<Axes> = loops.yielded().map(|value| loops.operand_behind(value)).collect();
    let values = match moved.filter(|_| reduced.is_empty() && loops.block().ops().nth(1).is_none())
    {
        Some(moved) => moved.iter().map(|&at| nest.view(at, &operands[at], &kept, eval)).collect(),
        None => run_region(&nest, &kept, &reduced, eval),
    };
    let outputs = values?.into_iter().zip(loops.input_count()..);
    outputs.map(|(value, output)| nest.as_output(output, &value, &kept)).collect()
}

/// The loops along the first output, if each output has those and its elements are all written.
fn kept_loops(loops: &Loops) -> Option<Axes> {
    let along = |output| Some(loops.axes(output)?.into_iter().flatten().collect::<Axes>());
    let kept = along(loops.input_count())?;
    let is_alike =
        |own: Axes| own.len() == kept.len() && own.iter().all(|index| kept.contains(index));
    let mut others = loops.input_count() + 1..loops.maps.len();
    others.all(|output| along(output).is_some_and(is_alike)).then_some(kept)
}

/// What the region makes of each output, as a tensor over the `kept` loops.
fn run_region(nest: &Nest, kept: &[usize], reduced: &[usize], eval: &mut Eval) -> Evaluated {
    let (loops, order) = (nest.loops, [reduced, kept].concat());
    let mut bindings = Vec::new();
    for (position, (argument, operand)) in loops.block().arguments().zip(nest.operands).enumerate()
    {
        let accumulates = position >= loops.input_count() && !reduced.is_empty();
        let view = match argument.is_unused() {
            true => Tensor::zeros(operand.element(), &[]),
            false => nest.view(position, operand, if accumulates { kept } else { &order }, eval)?,
        };
        let holds = if accumulates { GridArgument::Accumulator } else { GridArgument::Element };
        bindings.push((argument, holds(view)));
    }
    for counter in loops.counters() {
        let dim = order.iter().position(|&index| index as i64 == counter.dim()).unwrap_or(0);
        bindings.push((counter.result(), GridArgument::Coordinate(dim)));
    }
    let grid = Grid { shape: &nest.shape(&order), reduced: reduced.len() };
    eval.run_binding(loops.op.region(0), grid, &bindings, |_| true)
}

/// The definition itself, for outputs that differ in their loops or are written only in part.
fn point_by_point(nest: &Nest, eval: &mut Eval) -> Evaluated {
    let (loops, first) = (nest.loops, nest.loops.input_count());
    let mut values = nest.operands.to_vec();
    let mut point = Shape::from_elem(0, loops.count);
    loop {
        let places =
            loops.maps.iter().map(|map| map.evaluate(&point).ok_or_else(view::out_of_bounds));
        let places = places.collect::<Result<Vec<_>, Fault>>()?;
        let elements = values.iter().zip(&places).map(|(value, at)| value.extract(at));
        let elements = elements.collect::<Evaluated>()?;
        for counter in loops.counters() {
            let trip = Int::from_i64(STORED_INDEX_WIDTH, point[counter.dim() as usize]);
            eval.host()
                .define(counter.result().id(), Tensor::scalar(Element::Int(trip.width()), trip));
        }
        for (output, element) in (first..).zip(eval.run(loops.op.region(0), elements)?) {
            let updated = std::mem::take(&mut values[output]);
            values[output] = updated.insert(&element, &places[output], eval.context())?;
        }
        if !view::advance(&mut point, &nest.extents) {
            return Ok(values.drain(first..).collect());
        }
    }
}
