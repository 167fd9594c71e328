//! Joining tensors.

use foldir_ir::{
    Axiswise, DYNAMIC, Eval, Evaluated, I32, InferredTypes, Linear, Matched, Rewrite, Shape, Type,
    Value, Verified, ensure, extents_agree, one, op, require,
};
use foldir_numeric::Tensor;
use foldir_tensor::cast_to;

use super::peepholes::concat_of_adjacent_slices;
use crate::TOSA;
use crate::common::axes::along_axis;
use crate::common::checks::{verify_axis, verify_result, verify_same_elements};
use crate::common::extent::{axis_in, extent, known};
use crate::common::inference::inferred;
use crate::constraints::{FORMAT, TENSOR_WITH_AXIS};

/// The most operands that merging gives a concat. A chain could double them at every step.
const MAX_MERGED_OPERANDS: usize = 1 << 10;

op! {
    /// Its operands, joined along an axis.
    Concat = "tosa.concat" in TOSA {
        operands: (inputs: [TENSOR_WITH_AXIS]),
        attributes: (axis: I32),
        results: (output: TENSOR_WITH_AXIS),
        traits: PURE,
        format: FORMAT,
        interfaces: [Axiswise: along_axis, Linear: Linear::concatenation],
        verify: verify_concat,
        infer: infer_concat,
        evaluate: evaluate_concat,
        rules: [concat_of_concats, concat_of_one],
        peepholes: [concat_of_adjacent_slices],
    }
}

/// The shape of the result, if any operand is ranked.
fn joined_shape(op: Concat) -> Result<Option<Shape>, String> {
    let mut ranked = op.inputs().types().filter_map(|ty| Some((ty, ty.shape()?)));
    let Some((first, shape)) = ranked.next() else { return Ok(None) };
    verify_axis(op.axis(), first)?;
    let (mut joined, axis) = (Shape::from_slice(shape), op.axis() as usize);
    for (ty, shape) in ranked {
        ensure!(shape.len() == joined.len(), "needs operands of one rank, not {first} and {ty}");
        for (index, (common, &own)) in joined.iter_mut().zip(shape).enumerate() {
            ensure!(
                index == axis || extents_agree(*common, own),
                "cannot join the extents {common} and {own} of dimension {index}"
            );
            *common = own.max(*common);
        }
    }
    let add = |sum: i64, ty: Type| sum.checked_add(known(extent(ty, axis))?);
    joined[axis] = op.inputs().types().try_fold(0, add).unwrap_or(DYNAMIC);
    Ok(Some(joined))
}

fn verify_concat(op: Concat) -> Verified {
    let (first, ty) = (op.inputs().next().ok_or("needs at least one operand")?.ty(), op.ty());
    ensure!(first.element() == ty.element(), "cannot give {ty} from {first}");
    op.inputs().types().try_for_each(|input| verify_same_elements(input, ty))?;
    verify_result(ty, joined_shape(op)?.as_deref())
}

fn infer_concat(op: Concat) -> InferredTypes {
    inferred(op.ty(), joined_shape(op).ok()?)
}

fn evaluate_concat(op: Concat, eval: &mut Eval) -> Evaluated {
    let parts: Vec<&Tensor> = eval.all_operands().iter().collect();
    one(Tensor::concat(&parts, axis_in(op.axis(), parts[0].rank())?, eval.context()))
}

/// `concat(concat(a, b), c)` → `concat(a, b, c)`
fn concat_of_concats<'a>(op: Concat<'a>, rewrite: &mut Rewrite) -> Matched {
    let as_inner = |input: Value<'a>| {
        input.defined_by::<Concat>().filter(|inner| inner.axis() == op.axis() && **inner != *op)
    };
    op.inputs().find_map(as_inner)?;
    let mut merged = op.to_new();
    merged.operands.clear();
    for input in op.inputs() {
        match as_inner(input) {
            Some(inner) => merged.operands.extend(inner.inputs().ids()),
            None => merged.operands.push(input.id()),
        }
        require(merged.operands.len() <= MAX_MERGED_OPERANDS)?;
    }
    rewrite.replace_with(merged)
}

/// `concat(x)` → `x`
fn concat_of_one<'a>(op: Concat<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(op.inputs().len() == 1)?;
    let input = cast_to(rewrite, op.operand(0), op.ty());
    rewrite.replace(input)
}
