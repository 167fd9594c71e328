//! What the ops tell the choice of layouts.

use foldir_ir::{
    AffineExpr, AffineMap, Attribute, AttributeKind, Axiswise, Matched, NewAxes, NewOp, Op,
    Rearranger, Rearranges, Rewrite, ValueId, require,
};

use super::loops::Loops;
use crate::attributes::maps_attribute;
use crate::constraints::shape_of;
use crate::ops::transposed;
use crate::{Generic, IteratorType};

static BUILDER: Rearranger = Rearranger {
    transpose: Some(|rewrite, input, order, _| Some(transposed(rewrite, input, order))),
    ..foldir_tensor::RESHAPER
};

/// An op that only permutes its input is a transpose, however it is spelled.
pub(crate) fn rearranges(op: Op<'_>) -> Option<Rearranges<'_>> {
    let loops = Loops::of(op);
    let input = loops.moved_input().filter(|_| op.operands().len() == 2)?;
    let order = loops.output_maps()[0].compose(&loops.maps[input].inverse()?);
    require(loops.maps[input].as_permutation().is_some() && op.operand(input).ty().is_tensor())?;
    let order = order.as_permutation()?.into_iter().collect();
    Some(Rearranges { input: op.operand(input), order: Some(order), builder: &BUILDER })
}

/// An op works element by element if its inputs line up with its output, but for leading axes that
/// they lack and axes that they stretch, and it reads neither the output nor the counters.
pub(crate) fn axiswise(op: Op<'_>) -> Option<Axiswise> {
    let loops = Loops::of(op);
    let (inputs, rank) = (loops.input_count(), loops.count);
    require(op.results().len() == 1 && op.ty().has_static_shape() && inputs > 0)?;
    require(
        !loops.reads(inputs)
            && loops.counters().next().is_none()
            && loops.maps[inputs].is_identity(),
    )?;
    let declared =
        Axiswise { aligns_last_axes: true, adapt: move_loops, ..Axiswise::elementwise(inputs) };
    for position in 0..inputs {
        // The new maps go by extents, and a `?` would be taken for a stretched axis.
        let ty = op.operand(position).ty();
        let axes = loops.axes(position).filter(|_| ty.is_tensor() && ty.has_static_shape())?;
        let lacking = rank.checked_sub(axes.len())?;
        require(
            axes.iter().zip(lacking..).all(|(axis, index)| axis.is_none_or(|own| own == index)),
        )?;
        require(op.is::<Generic>() || loops.maps[position].is_identity())?;
    }
    let shape = shape_of(op.ty());
    // A stretched axis that no input has would be lost.
    let is_given = |axis: usize| {
        shape[axis] == 1 || loops.maps[..inputs].iter().any(|map| map.used_inputs()[axis])
    };
    (0..rank).all(is_given).then_some(declared)
}

fn move_loops(op: Op, _: NewAxes, new: &mut NewOp, rewrite: &mut Rewrite) -> Matched {
    let (ty, output) = (new.result_types[0], new.operands.len() - 1);
    new.operands[output] = rewrite.add(foldir_tensor::Empty::new(None::<ValueId>, ty)).id();
    let shape = shape_of(ty);
    let map = |&operand: &ValueId| {
        let own = shape_of(rewrite.type_of(operand));
        let result = |(index, &extent): (usize, &i64)| match extent == shape[index] {
            true => AffineExpr::Dim(index),
            false => AffineExpr::Constant(0),
        };
        AffineMap::new(shape.len(), 0, own.iter().enumerate().map(result))
    };
    if op.def().slot_named(b"indexing_maps").is_some() {
        new.set_attribute("indexing_maps", maps_attribute(new.operands.iter().map(map)));
    }
    if op.is::<Generic>() {
        let parallel = IteratorType::to_attribute(IteratorType::Parallel);
        new.set_attribute("iterator_types", Attribute::Array(vec![parallel; shape.len()].into()));
    }
    Some(())
}
