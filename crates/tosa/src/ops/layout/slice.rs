//! Slicing.

use foldir_ir::{
    Axiswise, Cut, DYNAMIC, Eval, Evaluated, InferredTypes, Linear, Matched, Rewrite, Shape,
    Verified, ensure, fold_constants, one, op, require,
};
use foldir_numeric::{Fault, Span};

use super::axes::slice_axes;
use super::pad::padded;
use super::peepholes::slice_of_slice;
use super::{IMPLIED, as_extent, pick_from_plain_splat, sizes_of, unknown_shape};
use crate::common::checks::{verify_same_elements, verify_shape_operands};
use crate::common::extent::{constant_shape, extent, known};
use crate::common::inference::inferred;
use crate::constraints::{FORMAT, SHAPE, TENSOR_WITH_AXIS};
use crate::{Concat, Pad, TOSA, shape_constant, shape_rank};

op! {
    /// A box of its input. A size of -1 runs to the end.
    Slice = "tosa.slice" in TOSA {
        operands: (input: TENSOR_WITH_AXIS, start: SHAPE, size: SHAPE),
        results: (output: TENSOR_WITH_AXIS),
        traits: PURE,
        format: FORMAT,
        interfaces: [
            Axiswise: slice_axes,
            Cut: |op: Slice| constant_shape(op.start()).map(Cut),
            Linear: Linear::selection,
        ],
        verify: verify_slice,
        infer: infer_slice,
        evaluate: evaluate_slice,
        rules: [
            slice_of_all,
            pick_from_plain_splat,
            slice_of_one_constant,
            slice_of_concat,
            slice_of_pad,
            slice_to_static_size,
        ],
        peepholes: [slice_of_slice],
    }
}

/// Where a slice of a dimension with a static `extent` ends, if it is not empty and lies inside.
fn end_of(start: i64, size: i64, extent: i64) -> Option<i64> {
    let end = if size == IMPLIED { extent } else { start.checked_add(size)? };
    (0 <= start && start < end && end <= extent).then_some(end)
}

fn verify_slice(op: Slice) -> Verified {
    let (input, ty) = (op.input().ty(), op.ty());
    verify_shape_operands(*op)?;
    verify_same_elements(input, ty)?;
    let Some(rank) = input.rank() else { return Ok(()) };
    ensure!(ty.rank().is_none_or(|own| own == rank), "cannot change the rank of {input} to {ty}");
    for list in [op.start().ty(), op.size().ty()] {
        ensure!(shape_rank(list) == Some(rank), "needs {rank} starts and sizes, not {list}");
    }
    Ok(())
}

fn infer_slice(op: Slice) -> InferredTypes {
    let (Some(starts), Some(sizes)) = (constant_shape(op.start()), constant_shape(op.size()))
    else {
        return inferred(op.ty(), unknown_shape(op.size(), 1));
    };
    let Some(shape) = op.input().ty().shape() else {
        return inferred(op.ty(), Some(sizes.into_iter().map(as_extent).collect::<Shape>()));
    };
    let length = |((&start, &size), &extent): ((&i64, &i64), &i64)| match extent {
        DYNAMIC if start >= 0 && size > 0 => size,
        _ => end_of(start, size, extent).map_or(DYNAMIC, |end| end - start),
    };
    inferred(op.ty(), Some(starts.iter().zip(&sizes).zip(shape).map(length).collect::<Shape>()))
}

fn evaluate_slice(_: Slice, eval: &mut Eval) -> Evaluated {
    let [input, starts, sizes] = eval.operands();
    let (starts, sizes) = (sizes_of(starts)?, sizes_of(sizes)?);
    if starts.len() != input.rank() || sizes.len() != input.rank() {
        return Err(Fault::undefined("the slice does not match the rank"));
    }
    let span = |((&start, &size), &extent): ((&i64, &i64), &usize)| {
        let end = end_of(start, size, extent.try_into().ok()?)?;
        Some(Span::new(start, (end - start).try_into().ok()?))
    };
    let spans: Option<Vec<_>> = starts.iter().zip(&sizes).zip(input.shape()).map(span).collect();
    one(input.slice(&spans.ok_or(Fault::undefined("the slice is empty, or leaves its input"))?))
}

/// `slice(x)` → `x`, if the static type stays
fn slice_of_all(op: Slice, rewrite: &mut Rewrite) -> Matched {
    require(op.input().ty() == op.ty() && op.ty().has_static_shape())?;
    // Any other bounds are an error, which must not be folded away.
    if let (Some(starts), Some(sizes)) = (constant_shape(op.start()), constant_shape(op.size())) {
        let is_whole = |(&size, &extent): (&i64, &i64)| size == extent || size == IMPLIED;
        require(starts.iter().all(|&start| start == 0))?;
        require(sizes.iter().zip(op.ty().shape()?).all(is_whole))?;
    }
    rewrite.replace(op.input())
}

/// `slice(constant)` → `constant`, for one element
fn slice_of_one_constant(op: Slice, rewrite: &mut Rewrite) -> Matched {
    op.input().constant_attribute()?;
    op.ty().element().width()?;
    require(op.ty().element_count() == Some(1))?;
    fold_constants(*op, rewrite)
}

/// `slice(concat(…, x, …))` → `slice(x)`, if the slice lies within `x`
fn slice_of_concat(op: Slice, rewrite: &mut Rewrite) -> Matched {
    let concat = op.input().defined_by::<Concat>()?;
    require(concat.ty().has_static_shape())?;
    let (mut starts, sizes) = (constant_shape(op.start())?, constant_shape(op.size())?);
    let axis = usize::try_from(concat.axis()).ok()?;
    let mut end = end_of(*starts.get(axis)?, sizes[axis], extent(concat.ty(), axis))?;
    for input in concat.inputs() {
        require(input.ty().has_static_shape() && starts[axis] >= 0)?;
        let length = extent(input.ty(), axis);
        if end <= length {
            require(sizes[axis] != IMPLIED || end == length)?;
            let start = shape_constant(rewrite, &starts)?;
            let size = shape_constant(rewrite, &sizes)?;
            return rewrite.replace_with(Slice::new(input, start, size, op.ty()));
        }
        starts[axis] -= length;
        end -= length;
    }
    None
}

/// `slice(pad(x))` → `slice(pad(x))`, with only the padding that the slice reaches
fn slice_of_pad(op: Slice, rewrite: &mut Rewrite) -> Matched {
    let pad = op.input().defined_by::<Pad>()?;
    require(pad.output().has_one_use() && pad.ty().is_ranked_tensor())?;
    let (mut starts, sizes) = (constant_shape(op.start())?, constant_shape(op.size())?);
    let mut shape = Shape::from_slice(pad.input().ty().shape()?);
    let old_padding = constant_shape(pad.padding())?;
    require(old_padding.iter().all(|&side| side >= 0))?;
    let mut padding = old_padding.clone();
    for (axis, sides) in padding.as_chunks_mut().0.iter_mut().enumerate() {
        let (start, size) = (starts[axis], sizes[axis]);
        let Some(extent) = known(shape[axis]) else {
            require((start, size) == (0, IMPLIED))?;
            continue;
        };
        let (before, end) = (sides[0], end_of(start, size, padded(extent, *sides)?)?);
        *sides = [(before - start).max(0), (end - before - extent).max(0)];
        starts[axis] = (start - before).max(0);
        shape[axis] = padded(extent, *sides)?;
    }
    require(padding != old_padding)?;
    let padding = shape_constant(rewrite, &padding)?;
    let mut smaller = Pad::new(pad.input(), padding, pad.pad_const(), pad.ty().with_shape(&shape));
    smaller.origin = pad.origin();
    let smaller = rewrite.add(smaller);
    let start = shape_constant(rewrite, &starts)?;
    rewrite.replace_with(Slice::new(smaller, start, op.size(), op.ty()))
}

/// `slice(x, size = -1)` → `slice(x, size = n)`, where the result's type gives `n`
fn slice_to_static_size(op: Slice, rewrite: &mut Rewrite) -> Matched {
    let sizes = constant_shape(op.size())?;
    let resolve = |(axis, &size): (usize, &i64)| {
        known(extent(op.ty(), axis)).filter(|_| size == IMPLIED).unwrap_or(size)
    };
    let resolved: Shape = sizes.iter().enumerate().map(resolve).collect();
    require(resolved != sizes)?;
    let size = shape_constant(rewrite, &resolved)?;
    rewrite.replace_with(Slice::new(op.input(), op.start(), size, op.ty()))
}
