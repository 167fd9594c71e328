//! Rules for the `index` dialect.

use std::cmp::Ordering;

use foldir_ir::{Matched, Op, Rewrite, ScalarFunction, Type, Value, require};
use foldir_numeric::{Context, Element, Int, IntOp, Operation, Predicate, Tensor};
use smallvec::SmallVec;

use super::{Binary, BoolConstant, Cmp, Comparison, Sub};
use crate::common::constants::{is_splat, splat};

/// The narrowest index for which a fold must hold.
const NARROW_WIDTH: u32 = 32;

/// The scalar `number`, of type `ty`, on a narrow target.
fn narrowed(number: Tensor, ty: Type) -> Tensor {
    if ty != Type::INDEX {
        return number;
    }
    Tensor::scalar(Element::Int(NARROW_WIDTH), number.get(0).sign_extend(NARROW_WIDTH))
}

fn operation_of(op: Op) -> Option<Operation> {
    op.interface::<ScalarFunction>()?.operations().next().cloned()
}

/// `op(constants…)` → a constant, if a target with 32-bit indices gets the same
pub(super) fn fold_portably(op: Op, rewrite: &mut Rewrite) -> Matched {
    let result = rewrite.evaluate()?.pop()?;
    let operand = |value: Value| Some(narrowed(value.constant()?, value.ty()));
    let operands = op.operands().map(operand).collect::<Option<SmallVec<[_; 2]>>>()?;
    let narrow = operation_of(op)?.apply(&Vec::from_iter(&operands), &Context::default()).ok()?;
    require(!narrow.has_poison())?;
    require(narrowed(narrow, op.ty()).get(0) == narrowed(result.clone(), op.ty()).get(0))?;
    rewrite.replace_with_constants([result])
}

/// `op(op(x, a), b)` → `op(x, op(a, b))`, for constants `a` and `b`
pub(super) fn gather_constants(op: Binary, rewrite: &mut Rewrite) -> Matched {
    let inner = op.lhs().defined_by::<Binary>().filter(|inner| inner.def() == op.def())?;
    require(op.rhs().is_constant() && inner.rhs().is_constant() && !inner.lhs().is_constant())?;
    let constants = rewrite.add(Binary::new(op.def(), inner.rhs(), op.rhs(), Type::INDEX));
    rewrite.replace_with(Binary::new(op.def(), inner.lhs(), constants, Type::INDEX))
}

/// `x <= x` or `maxs(x, 2) > 1` → `true`
pub(super) fn compare_within_bounds(op: Cmp, rewrite: &mut Rewrite) -> Matched {
    let orders = if op.lhs() == op.rhs() { [Ordering::Equal; 2] } else { possible_orders(op)? };
    let Predicate { less, equal, greater, .. } = op.predicate().outcomes();
    let [holds, also] = orders.map(|order| match order {
        Ordering::Less => less,
        Ordering::Equal => equal,
        Ordering::Greater => greater,
    });
    require(holds == also)?;
    rewrite.replace_with(BoolConstant::new(holds, Type::BOOL))
}

/// How a minimum or maximum with one constant can stand to another, unless in all three ways.
fn possible_orders(op: Cmp) -> Option<[Ordering; 2]> {
    let limit = op.lhs().defined_by::<Binary>()?;
    let (side, signed) = match operation_of(*limit)? {
        Operation::Int(IntOp::Min { signed }) => (Ordering::Less, signed),
        Operation::Int(IntOp::Max { signed }) => (Ordering::Greater, signed),
        _ => return None,
    };
    let is_symmetric = matches!(op.comparison(), Comparison::Eq | Comparison::Ne);
    require(is_symmetric || op.predicate().is_signed() == signed)?;
    let (bound, other) = (splat(limit.rhs())?, splat(op.rhs())?);
    let order = bound.compare(&other, signed);
    let narrow = bound.sign_extend(NARROW_WIDTH).compare(&other.sign_extend(NARROW_WIDTH), signed);
    (order == narrow && order != side.reverse()).then_some([order, side])
}

/// `a - b == 0` → `a == b`
pub(super) fn equate_terms_of_difference(op: Cmp, rewrite: &mut Rewrite) -> Matched {
    require(matches!(op.comparison(), Comparison::Eq | Comparison::Ne))?;
    let difference = [(op.lhs(), op.rhs()), (op.rhs(), op.lhs())]
        .into_iter()
        .find_map(|(own, zero)| own.defined_by::<Sub>().filter(|_| is_splat(zero, Int::is_zero)))?;
    rewrite.replace_with(Cmp::new(difference.lhs(), difference.rhs(), op.comparison(), op.ty()))
}
