//! Comparisons, and choosing by their results.

use foldir_ir::{Axiswise, Matched, Op, Rewrite, ScalarFunction, Verified, op, ops, require};
use foldir_numeric::{Element, Int, Operation, Predicate, Tensor};

use super::peepholes::{compare_unwidened, select_whole_side, stretch_by_broadcast};
use super::{broadcasting, infer_broadcast, verify_broadcast, verify_elements};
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
        interfaces: [ScalarFunction: compare(Predicate::EQ)],
        rules: [equal_to_itself],
    }
    /// Whether the left is greater.
    Greater = "tosa.greater" { interfaces: [ScalarFunction: compare(Predicate::GT)], }
    /// Whether the left is greater or equal.
    GreaterEqual = "tosa.greater_equal" { interfaces: [ScalarFunction: compare(Predicate::GE)], }
}

op! {
    /// Each element from one of two tensors, as the condition says.
    Select = "tosa.select" in TOSA {
        operands: (condition: BOOL_TENSOR, on_true: TENSOR, on_false: TENSOR),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        interfaces: [ScalarFunction = broadcasting(Operation::Select), Axiswise: elementwise::<3>],
        verify: verify_select,
        infer: infer_broadcast::<3>,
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

fn compare(predicate: Predicate) -> impl Fn(Op) -> ScalarFunction {
    move |op| broadcasting(Operation::Compare { predicate, signed: is_signed(op.operand(0).ty()) })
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
