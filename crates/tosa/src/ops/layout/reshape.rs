//! Reshaping.

use foldir_ir::{
    DYNAMIC, Eval, Evaluated, InferredTypes, Matched, Rearranges, Rewrite, Shape, Verified, ensure,
    fold_constants, one, op, require,
};
use foldir_numeric::Fault;

use super::axes::rearranges;
use super::{IMPLIED, as_extent, pick_from_plain_splat, sizes_of, unknown_shape};
use crate::TOSA;
use crate::common::checks::verify_shape_operands;
use crate::common::extent::constant_shape;
use crate::common::inference::inferred;
use crate::constraints::{FORMAT, SHAPE, TENSOR};

op! {
    /// The same elements in the same order, under another shape. One size may be -1, and is then
    /// what the others leave.
    Reshape = "tosa.reshape" in TOSA {
        operands: (input: TENSOR, shape: SHAPE),
        results: (output: TENSOR),
        traits: PURE | VIEW | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [Rearranges: rearranges],
        verify: verify_reshape,
        infer: infer_reshape,
        evaluate: evaluate_reshape,
        rules: [reshape_to_own_type, merge_reshapes, pick_from_plain_splat, reshape_of_constant],
    }
}

/// The product of the positive sizes, unless that overflows.
fn given_count(sizes: &[i64]) -> Option<u64> {
    sizes.iter().filter(|&&size| size > 0).try_fold(1u64, |count, &n| count.checked_mul(n as u64))
}

/// `sizes`, with each -1 as what the others leave of `count` elements.
fn resolved(sizes: &[i64], count: Option<u64>) -> Shape {
    let rest = count.and_then(|count| (count / given_count(sizes)?).try_into().ok());
    let resolve = |&size: &i64| rest.filter(|_| size == IMPLIED).unwrap_or(as_extent(size));
    sizes.iter().map(resolve).collect()
}

fn verify_reshape(op: Reshape) -> Verified {
    let (input, ty) = (op.input().ty(), op.ty());
    verify_shape_operands(*op)?;
    ensure!(input.element() == ty.element(), "cannot change the elements of {input} to {ty}");
    let Some(sizes) = constant_shape(op.shape()) else { return Ok(()) };
    let implied = sizes.iter().filter(|&&size| size == IMPLIED).count();
    ensure!(implied <= 1, "can work out one size of -1, not {implied}");
    let Some(shape) = ty.shape() else { return Ok(()) };
    let fits = |(&size, &extent): (&i64, &i64)| {
        size == extent || size == IMPLIED || size == DYNAMIC || (extent == DYNAMIC && size >= 0)
    };
    ensure!(
        sizes.len() == shape.len() && sizes.iter().zip(shape).all(fits),
        "cannot give {ty} from the sizes {sizes:?}"
    );
    let Some(count) = input.element_count() else { return Ok(()) };
    ensure!(
        ty.element_count().is_none_or(|own| own == count),
        "cannot reshape {count} elements to {ty}"
    );
    let is_open = sizes.iter().any(|&size| size <= 0);
    let is_enough = |given: u64| given == count || (is_open && given < count);
    ensure!(
        given_count(&sizes).is_some_and(is_enough),
        "cannot reshape {count} elements to the sizes {sizes:?}"
    );
    Ok(())
}

fn infer_reshape(op: Reshape) -> InferredTypes {
    let count = op.input().ty().element_count();
    let shape = constant_shape(op.shape()).map(|sizes| resolved(&sizes, count));
    inferred(op.ty(), shape.or_else(|| unknown_shape(op.shape(), 1)))
}

fn evaluate_reshape(_: Reshape, eval: &mut Eval) -> Evaluated {
    let [input, shape] = eval.operands();
    let sizes = sizes_of(shape)?;
    let shape = resolved(&sizes, Some(input.len() as u64));
    match shape.iter().map(|&extent| usize::try_from(extent)).collect::<Result<Vec<_>, _>>() {
        Ok(extents) if sizes.iter().filter(|&&size| size < 0).count() <= 1 => {
            one(input.reshape(&extents))
        }
        _ => Err(Fault::undefined("a size is negative")),
    }
}

/// `reshape(x)` → `x`, if the type stays and leaves at most one extent open
fn reshape_to_own_type(op: Reshape, rewrite: &mut Rewrite) -> Matched {
    require(op.input().ty() == op.ty())?;
    require(op.ty().shape()?.iter().filter(|&&extent| extent == DYNAMIC).count() <= 1)?;
    rewrite.replace(op.input())
}

/// `reshape(reshape(x))` → `reshape(x)`
fn merge_reshapes(op: Reshape, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<Reshape>()?;
    require(*inner != *op && inner.ty().is_ranked_tensor() && op.ty().is_ranked_tensor())?;
    rewrite.set_operand(*op, 0, inner.input())
}

/// `reshape(constant)` → `constant`, if nothing else uses the constant
fn reshape_of_constant(op: Reshape, rewrite: &mut Rewrite) -> Matched {
    op.input().dense_constant()?;
    op.ty().element().width()?;
    require(op.input().has_one_use() && op.ty().has_static_shape())?;
    fold_constants(*op, rewrite)
}
