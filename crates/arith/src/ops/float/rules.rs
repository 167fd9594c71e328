//! Rules for float arithmetic.

use foldir_ir::{Matched, Rewrite, require};
use foldir_numeric::{FloatFormat, Int};

use super::{FloatBinary, FlushDenormals, MODE_SLOT, MaximumF, NegF, SubF};
use crate::common::rules::{keep_lhs_if, keep_rhs_if};
use crate::{FastMath, RoundingMode};

/// Replaces `op` by its left operand, if its right one is a splat that passes `test`.
#[inline]
fn is_neutral_if(
    op: FloatBinary,
    rewrite: &mut Rewrite,
    test: impl FnOnce(FloatFormat, &Int) -> bool,
) -> Matched {
    keep_lhs_if(rewrite, |bits| op.ty().element().float_format().is_some_and(|own| test(own, bits)))
}

/// `x + -0.0` → `x`, and `x - 0.0` → `x`; the other zeros when rounding downward
pub(super) fn float_zero_is_neutral(op: FloatBinary, rewrite: &mut Rewrite) -> Matched {
    is_neutral_if(op, rewrite, |format, bits| {
        format.is_zero(bits)
            && (format.is_negative(bits) != op.is::<SubF>())
                != (op.rounding() == RoundingMode::Downward)
    })
}

/// `op(x, 1.0)` → `x`
pub(super) fn float_one_is_neutral(op: FloatBinary, rewrite: &mut Rewrite) -> Matched {
    is_neutral_if(op, rewrite, |format, bits| format.from_f64(1.0).as_ref() == Some(bits))
}

/// `maximumf(x, -inf)` → `x`, and `minimumf(x, inf)` → `x`
pub(super) fn infinity_is_neutral(op: FloatBinary, rewrite: &mut Rewrite) -> Matched {
    is_neutral_if(op, rewrite, |format, bits| {
        format.is_infinite(bits) && format.is_negative(bits) == op.is::<MaximumF>()
    })
}

/// `op(x, NaN)` → `x`
pub(super) fn nan_is_neutral(op: FloatBinary, rewrite: &mut Rewrite) -> Matched {
    is_neutral_if(op, rewrite, FloatFormat::is_nan)
}

/// `x * 0.0` → `0.0`, under `nnan` and `nsz`
pub(super) fn float_zero_absorbs(op: FloatBinary, rewrite: &mut Rewrite) -> Matched {
    require(op.fastmath().contains(FastMath::NNAN | FastMath::NSZ))?;
    let format = op.ty().element().float_format()?;
    keep_rhs_if(rewrite, |bits| format.is_zero(bits))
}

/// `-(-x)` → `x`
pub(super) fn negate_twice(op: NegF, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace(op.input().defined_by::<NegF>()?.input())
}

/// `flush(flush(x))` → `flush(x)`
pub(super) fn flush_twice(op: FlushDenormals, rewrite: &mut Rewrite) -> Matched {
    op.input().defined_by::<FlushDenormals>()?;
    rewrite.replace(op.input())
}

/// `-a * -b` → `a * b`
pub(super) fn negations_cancel(op: FloatBinary, rewrite: &mut Rewrite) -> Matched {
    let (a, b) = (op.lhs().defined_by::<NegF>()?, op.rhs().defined_by::<NegF>()?);
    let mut plain = FloatBinary::new(op.def(), a.input(), b.input(), op.fastmath(), op.ty());
    plain.set_slot(MODE_SLOT, op.slot(MODE_SLOT).cloned());
    rewrite.replace_with(plain)
}
