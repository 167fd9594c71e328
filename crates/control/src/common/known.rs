//! What is known of conditions and trip counts before the program runs.

use foldir_arith::{AddI, Constant, Overflow, XOrI};
use foldir_ir::{Attribute, Index, Matched, Op, Rewrite, Type, Value, require};
use foldir_numeric::Int;

use super::evaluation::{Counting, at_true_width};

/// The value of a constant condition.
pub(crate) fn truth(condition: Value) -> Option<bool> {
    Some(condition.constant_i64()? != 0)
}

/// The condition that this one is the negation of.
pub(crate) fn negated(condition: Value<'_>) -> Option<Value<'_>> {
    let xor = condition.defined_by::<XOrI>()?;
    truth(xor.rhs())?.then(|| xor.lhs())
}

/// Plans the constant `true` or `false`.
pub(crate) fn bool_constant<'a>(rewrite: &mut Rewrite<'a>, value: bool) -> Value<'a> {
    rewrite.add(Constant::new(Attribute::bool(value), Type::BOOL))
}

/// Makes `ops` use the constant `holds` for `condition`. Matches if any of them uses it.
pub(crate) fn assume_condition<'a>(
    rewrite: &mut Rewrite<'a>,
    ops: impl IntoIterator<Item = Op<'a>>,
    condition: Value<'a>,
    holds: bool,
) -> Matched {
    let mut constant = None;
    for op in ops {
        for (index, _) in op.operands().enumerate().filter(|&(_, value)| value == condition) {
            let constant = *constant.get_or_insert_with(|| bool_constant(rewrite, holds));
            rewrite.set_operand(op, index, constant)?;
        }
    }
    require(constant.is_some())
}

/// The bits of a bound or step of the loop `op`, if that is constant.
fn bits_of(op: Op, bound: Index) -> Option<Int> {
    Some(match bound {
        Index::Static(number) => at_true_width(op, Type::INDEX, Int::from_i64(64, number)),
        Index::Dynamic(value) => at_true_width(op, value.ty(), value.splat_bits()?),
    })
}

/// The constant by which `upper` exceeds `lower`, without wrapping.
fn distance(lower: Index, upper: Index, is_signed: bool) -> Option<Int> {
    let Index::Dynamic(upper) = upper else { return None };
    let sum = upper.defined_by::<AddI>()?;
    require(sum.overflow().contains(if is_signed { Overflow::NSW } else { Overflow::NUW }))?;
    require(Index::Dynamic(sum.lhs()) == lower)?;
    bits_of(*sum, Index::Dynamic(sum.rhs()))
}

/// A lower bound, an upper bound and a step.
pub(crate) type Axis<'a> = [Index<'a>; 3];

/// How often a loop runs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trips {
    Zero,
    One,
    Many,
}

impl Trips {
    pub(crate) fn of(op: Op, [lower, upper, step]: Axis, is_signed: bool) -> Option<Self> {
        if lower == upper {
            return Some(Self::Zero);
        }
        let (lower, upper) = bits_of(op, lower).zip(bits_of(op, upper)).or_else(|| {
            let distance = distance(lower, upper, is_signed)?;
            Some((Int::zero(distance.width()), distance))
        })?;
        if lower.compare(&upper, is_signed).is_ge() {
            return Some(Self::Zero);
        }
        let mut counting = Counting::new([lower, upper, bits_of(op, step)?], is_signed).ok()?;
        Some(if counting.nth(1).is_some() { Self::Many } else { Self::One })
    }
}
