//! Rules for chains of casts.

use std::cmp::Ordering;

use foldir_ir::{Matched, Op, Rewrite, Value, require};
use foldir_numeric::{Cast, FloatFormat, Rounding};

use super::{
    Bitcast, ExtF, ExtSI, ExtUI, Extension, IndexCast, IndexConversion, IntToFloat, SIToFP, TruncF,
    TruncI,
};
use crate::common::constants::{is_inline_constant, splat};
use crate::common::lanes::width;
use crate::common::rules::spread_poison;
use crate::{FastMath, Overflow, ShRSI, ShRUI};

fn format(value: Value<'_>) -> Option<FloatFormat> {
    value.ty().element().float_format()
}

/// `ext(ext(x))` → `ext(x)`, for extensions of one kind
pub(super) fn extend_twice(op: Extension, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<Extension>().filter(|inner| inner.def() == op.def())?;
    if op.slot(0).is_none() {
        return rewrite.set_operand(*op, 0, inner.input());
    }
    // The outer `nneg` holds for any `x`, so only the inner one says anything about it.
    let mut merged = op.to_new();
    merged.operands[0] = inner.input().id();
    merged.set_slot(0, inner.slot(0).cloned());
    rewrite.replace_with(merged)
}

/// `extsi(extui(x))` → `extui(x)`
pub(super) fn extend_clear_sign(op: ExtSI, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace_with(ExtUI::new(op.input().defined_by::<ExtUI>()?.input(), op.ty()))
}

/// `trunci(ext(x))` → `trunci(x)`, `x` or `ext(x)`
pub(super) fn truncate_extension(op: TruncI, rewrite: &mut Rewrite) -> Matched {
    let extension = op.input().defined_by::<Extension>()?;
    let source = extension.input();
    match width(*op, source.ty()).cmp(&width(*op, op.ty())) {
        Ordering::Greater => rewrite.set_operand(*op, 0, source),
        Ordering::Equal => rewrite.replace(source),
        Ordering::Less => rewrite.replace_with(Extension::new(extension.def(), source, op.ty())),
    }
}

/// `trunci(trunci(x))` → `trunci(x)`
pub(super) fn truncate_twice(op: TruncI, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<TruncI>()?;
    let (first, second) = (inner.overflow(), op.overflow());
    // After `nuw` on the second step the sign between them is clear, and both readings agree.
    let is_one_reading = first != Overflow::NONE && second.contains(Overflow::NUW);
    if is_one_reading || first.contains(second) {
        return rewrite.set_operand(*op, 0, inner.input());
    }
    let mut merged = TruncI::new(inner.input(), first & second, op.ty());
    merged.add_discardable(op.discardable().to_vec());
    rewrite.replace_with(merged)
}

/// `trunci(shrsi(x, n))` → `trunci(shrui(x, n))`, if `n` bits are dropped
pub(super) fn truncate_sign_bits(op: TruncI, rewrite: &mut Rewrite) -> Matched {
    let shift = op.input().defined_by::<ShRSI>()?;
    let dropped = width(*op, shift.ty()) - width(*op, op.ty());
    require(splat(shift.rhs())?.to_u64()? == dropped.into())?;
    // `nsw` held because the dropped bits were the sign. It still does if `nuw` says that is clear.
    let flags = if op.overflow().contains(Overflow::NUW) { op.overflow() } else { Overflow::NONE };
    let logical = rewrite.add(ShRUI::new(shift.lhs(), shift.rhs(), shift.is_exact(), shift.ty()));
    rewrite.replace_with(TruncI::new(logical, flags, op.ty()))
}

/// `extf(truncf(x))` → `x`, if both allow contraction
pub(super) fn contract_round_trip(op: ExtF, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<TruncF>().filter(|inner| inner.input().ty() == op.ty())?;
    require((op.fastmath()? & inner.fastmath()?).contains(FastMath::CONTRACT))?;
    rewrite.replace(inner.input())
}

/// `truncf(extf(x))` → `truncf(x)` or `x`, if the extension is exact
pub(super) fn round_extension(op: TruncF, rewrite: &mut Rewrite) -> Matched {
    let source = op.input().defined_by::<ExtF>()?.input();
    require(format(op.input())?.includes(format(source)?))?;
    if source.ty() == op.ty() {
        return rewrite.replace(source);
    }
    require(width(*op, source.ty()) > width(*op, op.ty()))?;
    rewrite.set_operand(*op, 0, source)
}

/// `truncf(sitofp(x))` → `sitofp(x)`, unless that saves a rounding which matters
pub(super) fn round_integer_once(op: TruncF, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<IntToFloat>().filter(|_| op.rounding().is_none())?;
    let (between, to) = (format(op.input())?, format(op.result())?);
    let largest = |format: FloatFormat| format.to_f64(&format.largest());
    let power = |bits: u32| 2f64.powi(bits.min(f64::MAX_EXP as u32) as i32);
    let bits = width(*op, inner.input().ty()).saturating_sub(inner.is::<SIToFP>().into());
    // The first step must be exact for every integer, or up to where the second overflows anyway.
    let exact_up_to = power(between.precision()).min(largest(between));
    require(power(bits).min(2.0 * largest(to)) <= exact_up_to && between.zero(false).is_some())?;
    rewrite.replace_with(IntToFloat::new(inner.def(), inner.input(), op.ty()))
}

/// `index_cast(index_cast(x))` → `x`, if the type between them holds every `x`
pub(super) fn index_round_trip(op: IndexConversion, rewrite: &mut Rewrite) -> Matched {
    let inner =
        op.input().defined_by::<IndexConversion>().filter(|inner| inner.def() == op.def())?;
    require(inner.input().ty() == op.ty() && width(*op, inner.ty()) >= width(*op, op.ty()))?;
    rewrite.replace(inner.input())
}

/// `index_cast(extsi(x))` → `index_cast(x)`, and likewise unsigned
pub(super) fn index_of_extension(op: IndexConversion, rewrite: &mut Rewrite) -> Matched {
    let extension = op.input().defined_by::<Extension>()?;
    require(extension.is::<ExtSI>() == op.is::<IndexCast>())?;
    rewrite.replace_with(IndexConversion::new(op.def(), extension.input(), op.ty()))
}

/// `bitcast(poison)` → `poison`, for a scalar
pub(super) fn bitcast_poison(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(!op.ty().is_shaped())?;
    spread_poison(op, rewrite)
}

/// `bitcast(bitcast(x))` → `bitcast(x)`
pub(super) fn bitcast_twice(op: Bitcast, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace_with(Bitcast::new(op.input().defined_by::<Bitcast>()?.input(), op.ty()))
}

/// `truncf(constant)` → a constant, if no element is rounded
pub(super) fn fold_exactly(op: Op, rewrite: &mut Rewrite) -> Matched {
    /// Data that rounds at all nearly always does so this early, which spares converting the rest.
    const SAMPLE: usize = 16;
    let input = Some(op.operand(0)).filter(|&input| is_inline_constant(input))?.constant()?;
    let (from, to) =
        (op.operand(0).ty().element().float_format()?, op.ty().element().float_format()?);
    let may_be_exact = |bits| from.convert_exactly(&bits, to).is_some() || from.is_nan(&bits);
    require((0..input.len().min(SAMPLE)).map(|index| input.get(index)).all(may_be_exact))?;
    let results = rewrite.evaluate()?;
    let converts_back = || {
        let back = Cast::Float(Rounding::NearestEven).apply(
            &results[0],
            input.element(),
            rewrite.context(),
        );
        back.is_ok_and(|back| back == input)
    };
    require((input.len() > SAMPLE && to.includes(from)) || converts_back())?;
    rewrite.replace_with_constants(results)
}
