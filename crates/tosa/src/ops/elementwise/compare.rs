//! Comparisons, and choosing by their results.

use foldir_ir::{Axiswise, Eval, Evaluated, Matched, Op, Rewrite, Verified, one, op, ops, require};
use foldir_numeric::{Element, Int, Predicate, Tensor};

use super::peepholes::{compare_unwidened, select_whole_side, stretch_by_broadcast};
use super::{infer_broadcast, operands_of_one_rank, verify_broadcast, verify_elements};
use crate::common::axes::elementwise;
use crate::common::checks::verify_same_elements;
use crate::common::constants::{fold_splats, splat};
use crate::constraints::{BOOL_TENSOR, FORMAT, TENSOR};
use crate::types::is_signed;
use crate::{LogicalNot, TOSA};

ops! {
    /// A test of each pair of elements, which fails if either is a NaN.
    Comparison in TOSA {
        operands: (lhs: TENSOR, rhs: TENSOR),
        results: (output: BOOL_TENSOR),
        traits: PURE,
        format: FORMAT,
        interfaces: [Axiswise: elementwise::<2>],
        verify: verify_comparison,
        infer: infer_broadcast::<2>,
        rules: [fold_splats],
        peepholes: [compare_unwidened, stretch_by_broadcast],
    }
    /// Whether they are equal.
    Equal = "tosa.equal" {
        traits: COMMUTATIVE,
        evaluate: compare(Predicate::EQ),
        rules: [equal_to_itself],
    }
    /// Whether the left is greater.
    Greater = "tosa.greater" { evaluate: compare(Predicate::GT), }
    /// Whether the left is greater or equal.
    GreaterEqual = "tosa.greater_equal" { evaluate: compare(Predicate::GE), }
}

op! {
    /// Each element from one of two tensors, as the condition says.
    Select = "tosa.select" in TOSA {
        operands: (condition: BOOL_TENSOR, on_true: TENSOR, on_false: TENSOR),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        interfaces: [Axiswise: elementwise::<3>],
        verify: verify_select,
        infer: infer_broadcast::<3>,
        evaluate: evaluate_select,
        rules: [select_known_side, select_on_negation],
        peepholes: [select_whole_side, stretch_by_broadcast],
    }
}

fn verify_comparison(op: Comparison) -> Verified {
    verify_elements(*op, op.lhs().ty().element())?;
    verify_broadcast(*op)
}

fn verify_select(op: Select) -> Verified {
    verify_same_elements(op.on_true().ty(), op.ty())?;
    verify_same_elements(op.on_false().ty(), op.ty())?;
    verify_broadcast(*op)
}

fn compare(predicate: Predicate) -> impl Fn(Op, &mut Eval) -> Evaluated {
    move |op, eval| {
        let [lhs, rhs] = operands_of_one_rank(eval)?;
        one(predicate.apply(lhs, rhs, is_signed(op.operand(0).ty())))
    }
}

fn evaluate_select(_: Select, eval: &mut Eval) -> Evaluated {
    let [condition, on_true, on_false] = operands_of_one_rank(eval)?;
    one(condition.select(on_true, on_false))
}

/// `x == x` → `true`, for integers
fn equal_to_itself(op: Equal, rewrite: &mut Rewrite) -> Matched {
    require(op.lhs() == op.rhs() && op.lhs().ty().element().is_int())?;
    let truths = Tensor::splat(Element::BOOL, &op.ty().extents()?, Int::from_bool(true));
    rewrite.replace_with_constants([truths])
}

/// `select(c, x, x)` → `x`, and `select(true, x, y)` → `x`, where nothing is broadcast
fn select_known_side(op: Select, rewrite: &mut Rewrite) -> Matched {
    let takes_false = op.on_true() != op.on_false() && splat(op.condition())?.is_zero();
    let ty = op.ty();
    require(ty.has_static_shape() && op.operands().all(|value| value.ty().shape() == ty.shape()))?;
    rewrite.replace(if takes_false { op.on_false() } else { op.on_true() })
}

/// `select(not(c), x, y)` → `select(c, y, x)`
fn select_on_negation(op: Select, rewrite: &mut Rewrite) -> Matched {
    let negation = op.condition().defined_by::<LogicalNot>()?;
    let mut swapped = op.to_new();
    swapped.operands[0] = negation.input().id();
    swapped.operands.swap(1, 2);
    rewrite.replace_with(swapped)
}
