//! Rules for products, quotients and remainders.

use foldir_ir::{Matched, Op, Rewrite, Type, require};
use foldir_numeric::Int;

use super::{DivSI, MulI};
use crate::Overflow;
use crate::common::constants::{add_splat, is_splat, replace_with_zero, scalar};
use crate::common::rules::{either_order, fold_inline, operand_beside};

/// The widest constants that a rule multiplies: the time that takes is quadratic.
const MAX_FACTOR_WIDTH: u32 = 1 << 16;

/// `(x * a) * b` → `x * c`
pub(super) fn merge_factors(op: MulI, rewrite: &mut Rewrite) -> Matched {
    let inner = op.lhs().defined_by::<MulI>()?;
    let (a, b) = (scalar(inner.rhs())?, scalar(op.rhs())?);
    require(a.width() <= MAX_FACTOR_WIDTH)?;
    // If the factor wraps as unsigned, `nuw` on both steps leaves `x` no value but zero.
    let unbroken = Overflow::unbroken(|signed| signed && a.mul_overflows(&b, signed));
    let flags = op.overflow() & inner.overflow() & unbroken;
    let factor = add_splat(rewrite, op.ty(), a.wrapping_mul(&b))?;
    rewrite.replace_with(MulI::new(inner.lhs(), factor, flags, op.ty()))
}

/// `(a * b) / b` → `a`, if the product does not wrap
pub(super) fn div_undoes_mul(op: Op, rewrite: &mut Rewrite) -> Matched {
    let needed = if op.is::<DivSI>() { Overflow::NSW } else { Overflow::NUW };
    let product =
        op.operand(0).defined_by::<MulI>().filter(|mul| mul.overflow().contains(needed))?;
    rewrite.replace(operand_beside(*product, op.operand(1))?)
}

/// `x % 1` → `0`
pub(super) fn remainder_by_one(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(is_splat(op.operand(1), Int::is_one))?;
    replace_with_zero(rewrite)
}

/// `ceildivsi(constant, constant)` → a constant; like MLIR, it leaves the least value alone
pub(super) fn fold_ceiling(op: Op, rewrite: &mut Rewrite) -> Matched {
    let has_least = op.operands().any(|operand| is_splat(operand, Int::is_signed_min));
    require(!has_least || is_splat(op.operand(0), Int::is_zero))?;
    fold_inline(op, rewrite)
}

/// `c4_vscale` for four times the scale of scalable vectors.
pub(super) fn name_vscale_multiple(op: MulI, name: &mut Vec<u8>) {
    let factor = either_order(*op).into_iter().find_map(|(scale, factor)| {
        require(op.ty() == Type::INDEX && scale.defining_op()?.name() == "vector.vscale")?;
        factor.constant_i64()
    });
    if let Some(factor) = factor {
        name.extend(format!("c{factor}_vscale").bytes());
    }
}
