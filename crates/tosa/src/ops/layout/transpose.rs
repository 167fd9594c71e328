//! Reordering dimensions, and the elements along one.

use foldir_ir::{
    Axiswise, DYNAMIC, Eval, Evaluated, I32, I32Array, InferredTypes, Matched, Op, Rearranges,
    Rewrite, Shape, Verified, Version, ensure, one, op, require,
};
use smallvec::{SmallVec, smallvec};

use super::axes::{rearranges, reshape_to};
use super::peepholes::reverse_of_reverse;
use super::{pick_from_plain_splat, pick_from_splat};
use crate::TOSA;
use crate::common::axes::along_axis;
use crate::common::checks::{types_agree, verify_axis, verify_result, verify_same_elements};
use crate::common::extent::{axis_in, has_unit_axis};
use crate::common::inference::{inferred, shaped_like_input};
use crate::constraints::{FORMAT, TENSOR_WITH_AXIS};
use crate::types::block_scaled::is_block_scaled;

op! {
    /// Its input, whose dimension `perms[i]` becomes dimension `i`.
    Transpose = "tosa.transpose" in TOSA {
        operands: (input: TENSOR_WITH_AXIS),
        attributes: (perms: I32Array),
        results: (output: TENSOR_WITH_AXIS),
        traits: PURE,
        format: FORMAT,
        interfaces: [Rearranges: rearranges],
        verify: verify_transpose,
        infer: infer_transpose,
        evaluate: evaluate_transpose,
        rules: [
            pick_from_plain_splat,
            transpose_in_order,
            transpose_of_transpose,
            transpose_of_unit_dimensions,
        ],
    }
}

op! {
    /// Its input, backwards along an axis.
    Reverse = "tosa.reverse" in TOSA {
        operands: (input: TENSOR_WITH_AXIS),
        attributes: (axis: I32),
        results: (output: TENSOR_WITH_AXIS),
        traits: PURE,
        format: FORMAT,
        interfaces: [Axiswise: along_axis],
        verify: verify_reverse,
        infer: shaped_like_input,
        evaluate: evaluate_reverse,
        rules: [pick_from_splat, reverse_one_element],
        peepholes: [reverse_of_reverse],
    }
}

impl Transpose<'_> {
    /// `items`, one for each dimension of the input, in the order of the result's.
    fn permute(self, items: &[i64]) -> Option<Shape> {
        require(items.len() == self.perms().len())?;
        self.perms().iter().map(|&axis| items.get(axis as usize).copied()).collect()
    }

    fn permuted_shape(self) -> Option<Shape> {
        self.permute(self.input().ty().shape()?)
    }
}

fn verify_transpose(op: Transpose) -> Verified {
    let (input, ty, perms) = (op.input().ty(), op.ty(), op.perms());
    ensure!(input.element() == ty.element(), "cannot change the elements of {input} to {ty}");
    for ty in [input, ty] {
        let fits = ty.rank().is_none_or(|rank| rank == perms.len());
        ensure!(fits, "needs 'perms' to list each dimension of {ty}");
    }
    let mut is_listed: SmallVec<[bool; 8]> = smallvec![false; perms.len()];
    for &axis in perms {
        let is_new =
            is_listed.get_mut(axis as usize).is_some_and(|seen| !std::mem::replace(seen, true));
        ensure!(is_new, "needs 'perms' to be a permutation, not {perms:?}");
    }
    let keeps_last = perms.last().is_none_or(|&last| last as usize + 1 == perms.len());
    ensure!(keeps_last || !is_block_scaled(ty), "cannot move the axis that holds the blocks");
    verify_result(ty, op.permuted_shape().as_deref())
}

fn verify_reverse(op: Reverse) -> Verified {
    let (input, ty, axis) = (op.input().ty(), op.ty(), op.axis());
    verify_same_elements(input, ty)?;
    ensure!(axis >= 0, "cannot reverse along axis {axis}");
    verify_axis(axis, input)?;
    if op.version() >= Version::Llvm24 {
        ensure!(types_agree(input, ty), "cannot change the type from {input} to {ty}");
        return Ok(());
    }
    verify_axis(axis, ty)?;
    let keeps_rank = input.rank().zip(ty.rank()).is_none_or(|(from, to)| from == to);
    ensure!(keeps_rank, "cannot change the rank of {input} to {ty}");
    Ok(())
}

fn infer_transpose(op: Transpose) -> InferredTypes {
    inferred(op.ty(), op.permuted_shape())
}

fn evaluate_transpose(op: Transpose, eval: &mut Eval) -> Evaluated {
    let perms: SmallVec<[usize; 6]> = op.perms().iter().map(|&axis| axis as usize).collect();
    one(eval.all_operands()[0].transpose(&perms))
}

fn evaluate_reverse(op: Reverse, eval: &mut Eval) -> Evaluated {
    let [input] = eval.operands();
    one(input.reverse(axis_in(op.axis(), input.rank())?))
}

/// `transpose(x, [0, 1, …])` → `x`
fn transpose_in_order(op: Transpose, rewrite: &mut Rewrite) -> Matched {
    require(op.input().ty() == op.ty() && op.perms().is_sorted())?;
    rewrite.replace(op.input())
}

/// `transpose(transpose(x))` → `transpose(x)`
fn transpose_of_transpose(op: Transpose, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<Transpose>().filter(|inner| **inner != *op)?;
    let perms = op.permute(inner.perms())?;
    if perms.is_sorted() && inner.input().ty() == op.ty() {
        return rewrite.replace(inner.input());
    }
    rewrite.replace_with(Transpose::new(inner.input(), &perms, op.ty()))
}

/// `transpose(x)` → `reshape(x)`, if only dimensions of extent 1 move
fn transpose_of_unit_dimensions(op: Transpose, rewrite: &mut Rewrite) -> Matched {
    let shape = op.input().ty().shape()?;
    require(op.perms().iter().filter(|&&axis| shape[axis as usize] != 1).is_sorted())?;
    require(shape.iter().filter(|&&extent| extent == DYNAMIC).count() <= 1)?;
    // Two transposes in a row are better merged.
    let mut neighbours = op.input().defining_op().into_iter().chain(op.output().users());
    require(!neighbours.any(Op::is::<Transpose>))?;
    let reshape = reshape_to(rewrite, op.input(), &op.permute(shape)?, op.ty())?;
    rewrite.replace_with(reshape)
}

/// `reverse(x)` → `x`, along an axis of extent 1
fn reverse_one_element(op: Reverse, rewrite: &mut Rewrite) -> Matched {
    require(has_unit_axis(*op))?;
    rewrite.replace(op.input())
}
