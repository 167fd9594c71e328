//! Arithmetic on shapes. Each op folds to a `tosa.const_shape`.

use foldir_ir::{
    Bool, Eval, Evaluated, I32, Matched, Op, Rewrite, Value, Values, Verified, ensure,
    fold_constants, one, op, ops, same,
};
use foldir_numeric::{Element, Fault, Int, Span, Tensor};

use crate::common::checks::{verify_axis, verify_shape_operands};
use crate::common::constants::only_element;
use crate::common::extent::{axis_in, extent, known};
use crate::constraints::{FORMAT, SCALAR_I32, SHAPE, TENSOR_WITH_AXIS};
use crate::{TOSA, shape_constant, shape_rank};

ops! {
    /// A function of each pair of sizes. Overflow is undefined.
    ShapeBinary in TOSA {
        operands: (lhs: SHAPE, rhs: SHAPE),
        results: (output: SHAPE),
        traits: PURE,
        format: FORMAT,
        verify: verify_same_ranks,
        rules: [fold_constants],
    }
    /// The sum.
    AddShape = "tosa.add_shape" { evaluate: each(|[a, b]| a.checked_add(b)), }
    /// The difference.
    SubShape = "tosa.sub_shape" { evaluate: each(|[a, b]| a.checked_sub(b)), }
    /// The product.
    MulShape = "tosa.mul_shape" { evaluate: each(|[a, b]| a.checked_mul(b)), }
    /// The quotient, rounded up, of a size that is not negative by a positive one.
    DivCeilShape = "tosa.div_ceil_shape" { evaluate: each(divided(u64::div_ceil)), }
    /// The quotient, rounded down, of a size that is not negative by a positive one.
    DivFloorShape = "tosa.div_floor_shape" { evaluate: each(divided(u64::div_euclid)), }
    /// The remainder of a size that is not negative by a positive one.
    ModShape = "tosa.mod_shape" { evaluate: each(divided(u64::rem_euclid)), }
    /// The greater.
    MaxShape = "tosa.max_shape" { evaluate: each(|[a, b]| Some(a.max(b))), }
    /// The lesser.
    MinShape = "tosa.min_shape" { evaluate: each(|[a, b]| Some(a.min(b))), }
}

ops! {
    /// A function of each size.
    ShapeUnary in TOSA {
        operands: (input: SHAPE),
        results: (output: SHAPE),
        traits: PURE,
        format: FORMAT,
        verify: verify_same_ranks,
        rules: [fold_constants],
    }
    /// Two to a power from 0 to 62.
    Exp2Shape = "tosa.exp2_shape" {
        evaluate: each(|[power]| 2i64.checked_pow(power.try_into().ok()?)),
    }
    /// The binary logarithm of a positive size, rounded up.
    Log2CeilShape = "tosa.log2_ceil_shape" {
        evaluate: each(|[n]| Some(i64::from(n.checked_ilog2()?) + i64::from(n.count_ones() > 1))),
    }
    /// The binary logarithm of a positive size, rounded down.
    Log2FloorShape = "tosa.log2_floor_shape" {
        evaluate: each(|[n]| n.checked_ilog2().map(i64::from)),
    }
}

op! {
    /// The extent of a tensor along an axis.
    Dim = "tosa.dim" in TOSA {
        operands: (input: TENSOR_WITH_AXIS),
        attributes: (axis: I32),
        results: (output: SHAPE),
        traits: PURE,
        format: FORMAT,
        verify: verify_dim,
        evaluate: evaluate_dim,
        rules: [dim_of_static_axis],
    }
}

op! {
    /// Its operands in a row. None may be empty.
    ConcatShape = "tosa.concat_shape" in TOSA {
        operands: (inputs: [SHAPE]),
        results: (output: SHAPE),
        traits: PURE,
        format: FORMAT,
        verify: verify_concat_shape,
        evaluate: evaluate_concat_shape,
        rules: [fold_constants],
    }
}

op! {
    /// `size` sizes of a shape, from `start` on. They must be at least one, and lie within it.
    SliceShape = "tosa.slice_shape" in TOSA {
        operands: (input: SHAPE, start: SCALAR_I32, size: SCALAR_I32),
        results: (output: SHAPE),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        verify: verify_slice_shape,
        evaluate: evaluate_slice_shape,
        rules: [fold_constants],
    }
}

op! {
    /// Says that two shapes are equal or, if it allows that, can be broadcast together.
    AssertEqualShape = "tosa.assert_equal_shape" in TOSA {
        operands: (lhs: SHAPE, rhs: SHAPE = same(lhs)),
        attributes: (allow_broadcast: Bool),
        traits: SINCE_24,
        format: FORMAT,
        verify: verify_shape_operands,
        evaluate: evaluate_assertion,
        rules: [fold_constants],
    }
}

/// How many sizes a verified shape has.
fn length(shape: Value) -> i64 {
    shape_rank(shape.ty()).unwrap_or_default() as i64
}

fn verify_same_ranks(op: Op) -> Verified {
    if let Some(odd) = op.operands().types().find(|&ty| ty != op.ty()) {
        return Err(format!("cannot give {} from {odd}", op.ty()));
    }
    verify_shape_operands(op)
}

fn verify_dim(op: Dim) -> Verified {
    ensure!(length(op.output()) == 1, "gives one size, not {}", op.ty());
    verify_axis(op.axis(), op.input().ty())
}

fn verify_concat_shape(op: ConcatShape) -> Verified {
    let total: i64 = op.inputs().map(length).sum();
    ensure!(length(op.output()) == total, "gives {total} sizes, not {}", op.ty());
    verify_shape_operands(*op)
}

fn verify_slice_shape(op: SliceShape) -> Verified {
    verify_shape_operands(*op)?;
    let [start, size] = [op.start(), op.size()].map(|value| value.splat_bits()?.to_i64());
    ensure!(start.is_none_or(|start| start >= 0), "cannot start before the first size");
    let Some(size) = size else { return Ok(()) };
    ensure!(size > 0 && size == length(op.output()), "cannot give {} as {size} sizes", op.ty());
    if let Some(start) = start {
        let input = op.input();
        ensure!(start + size <= length(input), "has no {size} sizes at {start} in {}", input.ty());
    }
    Ok(())
}

/// Evaluates an op that applies `function`, which gives nothing where it is undefined.
fn each<const N: usize>(
    function: impl Fn([i64; N]) -> Option<i64> + Sync,
) -> impl Fn(Op, &mut Eval) -> Evaluated {
    move |_, eval| {
        one(Tensor::map(eval.operands::<N>().each_ref(), Element::Int(64), |sizes| {
            let sizes = sizes.map(|size| size.low_u64().cast_signed());
            let undefined =
                || Fault::undefined(format!("the op does not take the sizes {sizes:?}"));
            Ok(Some(Int::from_i64(64, function(sizes).ok_or_else(undefined)?)))
        }))
    }
}

fn divided(division: fn(u64, u64) -> u64) -> impl Fn([i64; 2]) -> Option<i64> {
    move |[a, b]| (a >= 0 && b > 0).then(|| division(a as u64, b as u64) as i64)
}

fn evaluate_dim(op: Dim, eval: &mut Eval) -> Evaluated {
    let [input] = eval.operands();
    let extent = input.shape()[axis_in(op.axis(), input.rank())?];
    if extent == 0 {
        return Err(Fault::undefined("the tensor is empty"));
    }
    one(Ok(Tensor::splat(eval.element(op.ty())?, &[1], Int::from_u64(64, extent as u64))))
}

fn evaluate_concat_shape(op: ConcatShape, eval: &mut Eval) -> Evaluated {
    if op.inputs().map(length).min().unwrap_or_default() == 0 {
        return Err(Fault::undefined("there is no shape to join, or an empty one"));
    }
    one(Tensor::concat(&eval.all_operands().iter().collect::<Vec<_>>(), 0, eval.context()))
}

fn evaluate_slice_shape(op: SliceShape, eval: &mut Eval) -> Evaluated {
    let [input, start, size] = eval.operands();
    match (only_element(start)?.to_i64(), only_element(size)?.to_i64()) {
        (Some(start @ 0..), Some(size @ 1..))
            if size == length(op.output()) && start + size <= length(op.input()) =>
        {
            one(input.slice(&[Span::new(start, size as usize)]))
        }
        _ => Err(Fault::undefined("the slice is empty, leaves its shape or differs from its type")),
    }
}

fn evaluate_assertion(op: AssertEqualShape, eval: &mut Eval) -> Evaluated {
    let agree = |a, b| a == b || (op.allow_broadcast() && (a == 1 || b == 1));
    each(|[a, b]| agree(a, b).then_some(a))(*op, eval).map(|_| Values::new())
}

/// `dim(x)` → `const_shape`, along an axis with a static extent
fn dim_of_static_axis(op: Dim, rewrite: &mut Rewrite) -> Matched {
    let extent = known(extent(op.input().ty(), op.axis().try_into().ok()?))?;
    let constant = shape_constant(rewrite, &[extent])?;
    rewrite.replace(constant)
}
