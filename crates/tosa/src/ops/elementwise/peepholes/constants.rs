//! Constant operands that do nothing, or that can be merged.

use foldir_ir::{Attribute, Matched, Op, Rewrite, Type, Value, require};
use foldir_numeric::{
    Element, Extremum as Pick, FloatFormat, Int, IntOp, NoWrap, Order, Predicate,
};

use super::is_like_result;
use crate::types::is_signed;
use crate::{
    Add, BitwiseAnd, BitwiseOr, BitwiseXor, Clamp, Extremum, IntDiv, LogicalAnd, MatrixProduct,
    Maximum, Minimum, Mul, NanPropagation, ReduceSum, Sub,
};

/// `x / 1`, `x & ~0`, `x | 0`, `x ^ 0` and `x << 0` → `x`, where only the constant is stretched
pub(crate) fn drop_neutral_integer(op: Op, rewrite: &mut Rewrite) -> Matched {
    let (bits, width) = (op.operand(1).splat_bits()?, op.ty().element().width()?);
    let neutral = match op.def() {
        def if def == IntDiv::DEF => Int::one(width),
        def if def == BitwiseAnd::DEF || def == LogicalAnd::DEF => Int::all_ones(width),
        _ => Int::zero(width),
    };
    require(op.ty().element().is_int() && bits == neutral && is_like_result(op.operand(0), op))?;
    rewrite.replace(op.operand(0))
}

/// `not(not(x))` → `x`
pub(crate) fn not_of_not(op: Op, rewrite: &mut Rewrite) -> Matched {
    let inner = op.operand(0).defining_op().filter(|inner| inner.def() == op.def())?;
    rewrite.replace(inner.operand(0))
}

/// `sum + 0.0` → `sum`, for a sum that starts from +0 and so is never -0
pub(crate) fn add_zero_to_sum(op: Add, rewrite: &mut Rewrite) -> Matched {
    let sum = op.lhs().defining_op()?;
    require(sum.is::<MatrixProduct>() || sum.is::<ReduceSum>())?;
    // A narrower sum may be rounded from a wider one, which can leave -0.
    require(op.ty().element().float_format()?.includes(FloatFormat::F32))?;
    require(op.rhs().splat_bits()?.is_zero() && is_like_result(op.lhs(), *op))?;
    rewrite.replace(op.lhs())
}

/// The other operand and the constant one of an op on integers of one type.
fn with_constant(op: Op<'_>) -> Option<(Value<'_>, Value<'_>)> {
    let (lhs, rhs, element) = (op.operands().get(0)?, op.operands().get(1)?, op.ty().element());
    require(element.is_int() && lhs.ty().element() == element)?;
    match op.to::<Mul>() {
        Some(mul) if !mul.shift().splat_bits()?.is_zero() => None,
        Some(_) if lhs.is_constant() => Some((rhs, lhs)),
        _ => rhs.is_constant().then_some((lhs, rhs)),
    }
}

/// What makes one constant of those of `inner` and `outer`, for `inner` to take.
fn merging_kernel(inner: Op, outer: Op) -> Option<IntOp> {
    let signed = is_signed(outer.ty());
    let is_additive = |op: Op| op.is::<Add>() || op.is::<Sub>();
    Some(match outer.def() {
        def if def != inner.def() => {
            require(is_additive(inner) && is_additive(outer))?;
            IntOp::Sub(NoWrap::reading(signed))
        }
        _ if is_additive(outer) => IntOp::Add(NoWrap::reading(signed)),
        def if def == Mul::DEF => IntOp::Mul(NoWrap::NONE),
        def if def == Maximum::DEF => IntOp::Max { signed },
        def if def == Minimum::DEF => IntOp::Min { signed },
        def if def == BitwiseAnd::DEF => IntOp::And,
        def if def == BitwiseOr::DEF => IntOp::Or,
        def if def == BitwiseXor::DEF => IntOp::Xor,
        _ => return None,
    })
}

/// `(x + a) + b` → `x + (a + b)` for integers, and likewise for the other associative ops
pub(crate) fn merge_integer_constants(op: Op, rewrite: &mut Rewrite) -> Matched {
    let (partial, second) = with_constant(op)?;
    let inner = partial.defining_op().filter(|_| partial.has_one_use())?;
    let kernel = merging_kernel(inner, op)?;
    let (input, first) = with_constant(inner)?;
    let (a, b) = (first.constant()?, second.constant()?);
    // A row and a column would make a whole matrix.
    let covers = |a: &[usize], b: &[usize]| a.iter().zip(b).all(|(a, b)| a >= b);
    require(
        a.rank() == b.rank() && (covers(a.shape(), b.shape()) || covers(b.shape(), a.shape())),
    )?;
    let both = kernel.apply_strictly(&a, &b, rewrite.context()).ok()?;
    let both = rewrite.constant(first.ty().with_extents(both.shape())?, both)?;
    let mut merged = inner.to_new();
    merged.operands[..2].copy_from_slice(&[input.id(), both.id()]);
    merged.result_types[0] = op.ty();
    rewrite.replace_with(merged)
}

/// A clamp, or a maximum or minimum with one number.
struct Bounded<'a> {
    input: Value<'a>,
    low: Option<Int>,
    high: Option<Int>,
    nans: NanPropagation,
}

impl<'a> Bounded<'a> {
    fn of(op: Op<'a>) -> Option<Self> {
        if let Some(clamp) = op.to::<Clamp>() {
            let (low, high) = (clamp.min_val().splat_bits(), clamp.max_val().splat_bits());
            return Some(Self { input: clamp.input(), low, high, nans: clamp.nan_mode() });
        }
        let op = op.to::<Extremum>()?;
        let bound = op.rhs().splat_bits()?;
        let is_nan = op.ty().element().float_format().is_some_and(|format| format.is_nan(&bound));
        require(!is_nan && is_like_result(op.lhs(), *op))?;
        let (low, high) =
            if op.is::<Maximum>() { (Some(bound), None) } else { (None, Some(bound)) };
        Some(Self { input: op.lhs(), low, high, nans: op.nan_mode() })
    }
}

/// `minimum(maximum(x, a), b)` → `clamp(x, a, b)`, in either order, and with a clamp for either
pub(crate) fn bounds_into_clamp(op: Op, rewrite: &mut Rewrite) -> Matched {
    let inner = op.operand(0).defining_op().filter(|_| op.operand(0).has_one_use())?;
    let (inner, outer, ty) = (Bounded::of(inner)?, Bounded::of(op)?, op.ty().element());
    let element = ty.storage().filter(|_| ty.width().is_some() && ty != Type::BOOL)?;
    require(match element {
        // TOSA has a maximum of wider integers, but no clamp.
        Element::Int(width) => width <= 16,
        Element::Complex(_) => false,
        // A NaN that is ignored becomes the first bound that it meets.
        Element::Float(_) => {
            inner.nans == outer.nans
                && (inner.nans == NanPropagation::Propagate || inner.low.is_some())
        }
    })?;
    let order = Order { signed: is_signed(ty), nans: outer.nans.into() };
    let tighter = |pick: Pick, first: Option<Int>, second: Option<Int>| match (first, second) {
        (Some(first), Some(second)) => pick.scalar(element, &first, &second, order).ok(),
        (first, second) => first.or(second),
    };
    let low = tighter(Pick::Max, inner.low, outer.low)?;
    let high = tighter(Pick::Min, inner.high, outer.high)?;
    require(Predicate::LT.holds(element.compare(&low, &high, order.signed)))?;
    let number = if ty.is_float() { Attribute::Float } else { Attribute::Int };
    let (low, high) = (number(ty, low), number(ty, high));
    rewrite.replace_with(Clamp::new(inner.input, &low, &high, outer.nans, op.ty()))
}
