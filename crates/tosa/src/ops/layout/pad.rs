//! Padding.

use foldir_ir::{
    Axiswise, DYNAMIC, Eval, Evaluated, InferredTypes, Linear, Matched, Rewrite, Shape, Verified,
    ensure, one, op, require,
};
use foldir_numeric::Fault;

use super::axes::pad_axes;
use super::peepholes::merge_pads;
use super::{IMPLIED, sizes_of, unknown_shape};
use crate::TOSA;
use crate::common::checks::{verifies_constants, verify_same_elements, verify_shape_operands};
use crate::common::constants::splat;
use crate::common::extent::{constant_shape, known};
use crate::common::inference::inferred;
use crate::constraints::{FORMAT, SCALAR, SHAPE, TENSOR_WITH_AXIS};

op! {
    /// Its input, with `pad_const` before and after it in each dimension.
    Pad = "tosa.pad" in TOSA {
        operands: (input: TENSOR_WITH_AXIS, padding: SHAPE, pad_const: SCALAR),
        results: (output: TENSOR_WITH_AXIS),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [Axiswise: pad_axes, Linear: |op: Pad| Linear::pieces(*op, &[0, 2])],
        verify: verify_pad,
        infer: infer_pad,
        evaluate: evaluate_pad,
        rules: [pad_by_nothing],
        peepholes: [merge_pads],
    }
}

/// `extent` with padding on both sides, if it is static.
pub(super) fn padded(extent: i64, [before, after]: [i64; 2]) -> Option<i64> {
    known(extent)?.checked_add(before)?.checked_add(after)
}

fn verify_pad(op: Pad) -> Verified {
    let (input, ty) = (op.input().ty(), op.ty());
    verify_shape_operands(*op)?;
    verify_same_elements(input, ty)?;
    verify_same_elements(op.pad_const().ty(), ty)?;
    let (Some(from), Some(to)) = (input.shape(), ty.shape()) else { return Ok(()) };
    ensure!(from.len() == to.len(), "cannot change the rank from {input} to {ty}");
    let Some(padding) = constant_shape(op.padding()) else { return Ok(()) };
    let (needed, given) = (from.len() * 2, padding.len());
    ensure!(needed == given, "needs {needed} amounts of padding for {input}, not {given}");
    if !verifies_constants(*op) {
        return Ok(());
    }
    for ((&from, &to), &sides) in from.iter().zip(to).zip(padding.as_chunks().0) {
        ensure!(sides.iter().all(|&side| side >= IMPLIED), "cannot pad by {sides:?}");
        let fits = from == DYNAMIC || to == DYNAMIC || padded(from, sides) == Some(to);
        ensure!(fits, "cannot give an extent of {to} by padding {from} with {sides:?}");
    }
    Ok(())
}

fn infer_pad(op: Pad) -> InferredTypes {
    let Some(shape) = op.input().ty().shape() else {
        return inferred(op.ty(), unknown_shape(op.padding(), 2));
    };
    let padding = constant_shape(op.padding()).unwrap_or_default();
    let extent = |axis: usize| {
        let &sides = padding.as_chunks().0.get(axis)?;
        padded(shape[axis], sides).filter(|_| sides.iter().all(|&side| side >= 0))
    };
    inferred(
        op.ty(),
        Some((0..shape.len()).map(|axis| extent(axis).unwrap_or(DYNAMIC)).collect::<Shape>()),
    )
}

fn evaluate_pad(_: Pad, eval: &mut Eval) -> Evaluated {
    let [input, padding, fill] = eval.operands();
    let padding = sizes_of(padding)?;
    if padding.len() != input.rank() * 2 || padding.iter().any(|&side| side < 0) {
        return Err(Fault::undefined("the padding is negative, or does not match the rank"));
    }
    one(input.pad(padding.as_chunks().0, fill, eval.context()))
}

/// `pad(x, 0)` → `x`
fn pad_by_nothing(op: Pad, rewrite: &mut Rewrite) -> Matched {
    require(op.input().ty() == op.ty() && splat(op.padding())?.is_zero())?;
    rewrite.replace(op.input())
}
