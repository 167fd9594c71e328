//! Conversions between element types.

mod rules;
mod scaling;

use foldir_ir::{
    Defaulted, Flag, Latitude, Op, Optional, ScalarFunction, Since24, Type, Verified, ensure, op,
    ops, same_type,
};
use foldir_numeric::{Cast, IntUnary, Operation, Rounding};

use self::rules::*;
pub use self::scaling::*;
use crate::common::casts::cast_to_result;
use crate::common::lanes::element;
use crate::common::rules::{fold_inline, spread_poison};
use crate::constraints::{
    BITCASTABLE, FLOATS, INDEX_CASTABLE, INTS, check_same_layout, check_widths,
};
use crate::{ARITH, FastMath, Overflow, RoundingMode};

const FORMAT: &str = "$input attr-dict `:` type($input) `to` type($result)";
const UNSIGNED_FORMAT: &str =
    "$input (`nneg` $non_negative^)? attr-dict `:` type($input) `to` type($result)";

ops! {
    /// An integer, made wider.
    Extension in ARITH {
        operands: (input: INTS),
        results: (result: INTS),
        traits: PURE,
        format: FORMAT,
        verify: verify_widening,
        rules: [extend_twice, spread_poison, fold_inline],
    }
    /// The operand, extended with zeros.
    ExtUI = "arith.extui" {
        attributes: (non_negative as "nonNeg": Since24<Flag>),
        format: UNSIGNED_FORMAT,
        interfaces: [ScalarFunction: cast_by_unsigned(Cast::Extend { signed: false })],
    }
    /// The operand, extended with its sign.
    ExtSI = "arith.extsi" {
        interfaces: [ScalarFunction: cast_by(Cast::Extend { signed: true })],
        rules: [extend_clear_sign],
    }
}

impl<'a> Extension<'a> {
    /// The operands of a binary op, if they are extended alike from one type.
    #[inline]
    pub(crate) fn on_both_sides(op: Op<'a>) -> Option<(Self, Self)> {
        let (a, b) = (op.operand(0).defined_by::<Self>()?, op.operand(1).defined_by::<Self>()?);
        (a.def() == b.def() && a.input().ty() == b.input().ty()).then_some((a, b))
    }
}

op! {
    /// The low bits of an integer. The flags make it poison to lose the value.
    TruncI = "arith.trunci" in ARITH {
        operands: (input: INTS),
        attributes: (overflow as "overflowFlags": Defaulted<Overflow>),
        results: (result: INTS),
        traits: PURE,
        format: "$input (`overflow` `` $overflow^)? attr-dict `:` type($input) `to` type($result)",
        interfaces: [ScalarFunction: truncate],
        verify: verify_narrowing,
        rules: [truncate_extension, truncate_twice, spread_poison, fold_inline, truncate_sign_bits],
    }
}

op! {
    /// A float in a wider format.
    ExtF = "arith.extf" in ARITH {
        operands: (input: FLOATS),
        attributes: (fastmath: Optional<FastMath>),
        results: (result: FLOATS),
        traits: PURE,
        format: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)",
        interfaces: [ScalarFunction: extend_float, Latitude: FastMath::latitude_of],
        verify: verify_widening,
        rules: [contract_round_trip, spread_poison, fold_exactly],
    }
}

ops! {
    /// A float, rounded to another format.
    FloatRounding in ARITH {
        operands: (input: FLOATS),
        attributes: (
            rounding as "roundingmode": Optional<RoundingMode>,
            fastmath: Optional<FastMath>,
        ),
        results: (result: FLOATS),
        traits: PURE,
        format: "$input ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict \
                 `:` type($input) `to` type($result)",
        interfaces: [ScalarFunction: round_float, Latitude: FastMath::latitude_of],
    }
    /// A float in a narrower format.
    TruncF = "arith.truncf" {
        verify: verify_narrowing,
        rules: [round_extension, spread_poison, fold_exactly, round_integer_once],
    }
    /// A float in another format of the same width.
    ConvertF = "arith.convertf" {
        traits: SINCE_24,
        verify: |op: Op| {
            ensure!(op.operand(0).ty() != op.ty(), "needs another format than {}", op.ty());
            verify_bitcast(op)
        },
        rules: [spread_poison, fold_exactly],
    }
}

ops! {
    /// The float that is nearest to an integer.
    IntToFloat in ARITH {
        operands: (input: INTS),
        results: (result: FLOATS),
        traits: PURE,
        format: FORMAT,
        verify: verify_shape,
        rules: [spread_poison, fold_inline],
    }
    /// The float that is nearest to an unsigned integer.
    UIToFP = "arith.uitofp" {
        attributes: (non_negative as "nonNeg": Since24<Flag>),
        format: UNSIGNED_FORMAT,
        interfaces: [ScalarFunction: cast_by_unsigned(Cast::IntToFloat { signed: false })],
    }
    /// The float that is nearest to a signed integer.
    SIToFP = "arith.sitofp" {
        interfaces: [ScalarFunction: cast_by(Cast::IntToFloat { signed: true })],
    }
}

ops! {
    /// A float without its fraction, or poison if the result type cannot hold that.
    FloatToInt in ARITH {
        operands: (input: FLOATS),
        results: (result: INTS),
        traits: PURE,
        format: FORMAT,
        verify: verify_shape,
        rules: [spread_poison, fold_inline],
    }
    /// A float as an unsigned integer.
    FPToUI = "arith.fptoui" {
        interfaces: [ScalarFunction: cast_by(Cast::FloatToInt { signed: false })],
    }
    /// A float as a signed integer.
    FPToSI = "arith.fptosi" {
        interfaces: [ScalarFunction: cast_by(Cast::FloatToInt { signed: true })],
    }
}

ops! {
    /// An integer as an `index`, or the reverse. It is extended or truncated to fit.
    IndexConversion in ARITH {
        operands: (input: INDEX_CASTABLE),
        results: (result: INDEX_CASTABLE),
        traits: PURE,
        format: FORMAT,
        verify: verify_index_conversion,
        rules: [spread_poison, fold_inline, index_round_trip, index_of_extension],
    }
    /// A cast to or from `index` that extends with the sign.
    IndexCast = "arith.index_cast" {
        interfaces: [ScalarFunction: cast_by(Cast::Extend { signed: true })],
    }
    /// A cast to or from `index` that extends with zeros.
    IndexCastUI = "arith.index_castui" {
        attributes: (non_negative as "nonNeg": Since24<Flag>),
        format: UNSIGNED_FORMAT,
        interfaces: [ScalarFunction: cast_by_unsigned(Cast::Extend { signed: false })],
    }
}

op! {
    /// The same bits as another type.
    Bitcast = "arith.bitcast" in ARITH {
        operands: (input: BITCASTABLE),
        results: (result: BITCASTABLE),
        traits: PURE,
        format: FORMAT,
        interfaces: [ScalarFunction: reinterpret],
        verify: verify_bitcast,
        rules: [bitcast_poison, fold_inline, same_type, bitcast_twice],
    }
}

fn cast_by(cast: Cast) -> impl Fn(Op) -> ScalarFunction {
    move |op| ScalarFunction::of(cast_to_result(op, cast))
}

/// Like [`cast_by`], for an op whose one attribute, `nneg`, makes a set top bit poison.
fn cast_by_unsigned(cast: Cast) -> impl Fn(Op) -> ScalarFunction {
    move |op| match op.slot(0) {
        Some(_) => ScalarFunction::of(IntUnary::NonNegative).then(cast_to_result(op, cast)),
        None => cast_by(cast)(op),
    }
}

fn reinterpret(op: Op) -> ScalarFunction {
    ScalarFunction::of(Operation::Bitcast(element(op, op.ty())))
}

fn truncate(op: TruncI) -> ScalarFunction {
    cast_by(Cast::Truncate(op.overflow().into()))(*op)
}

fn extend_float(op: ExtF) -> ScalarFunction {
    cast_by(Cast::Float(Rounding::NearestEven))(*op).assuming(op.fastmath().unwrap_or_default())
}

fn round_float(op: FloatRounding) -> ScalarFunction {
    let cast = Cast::Float(op.rounding().unwrap_or_default().into());
    cast_by(cast)(*op).assuming(op.fastmath().unwrap_or_default())
}

fn verify_shape(op: Op) -> Verified {
    let (from, to) = (op.operand(0).ty(), op.ty());
    check_widths(op)?;
    check_same_layout(from, to)?;
    ensure!(
        !from.is_tensor() || (from.is_ranked_tensor() && from.shape() == to.shape()),
        "needs ranked tensors with the same extents, not {from} and {to}"
    );
    ensure!(from.encoding() == to.encoding(), "cannot change the encoding from {from} to {to}");
    Ok(())
}

/// The element types of a cast's operand and result, once their shapes are seen to match.
fn checked_elements(op: Op) -> Result<(Type, Type), String> {
    verify_shape(op).map(|()| (op.operand(0).ty().element(), op.ty().element()))
}

fn verify_widening(op: Op) -> Verified {
    let (from, to) = checked_elements(op)?;
    ensure!(to.width() > from.width(), "needs a result wider than {from}, not {to}");
    Ok(())
}

fn verify_narrowing(op: Op) -> Verified {
    let (from, to) = checked_elements(op)?;
    ensure!(to.width() < from.width(), "needs a result narrower than {from}, not {to}");
    Ok(())
}

fn verify_index_conversion(op: Op) -> Verified {
    let (from, to) = checked_elements(op)?;
    ensure!(from.is_int() != to.is_int(), "needs index on exactly one side, not {from} to {to}");
    Ok(())
}

fn verify_bitcast(op: Op) -> Verified {
    let (from, to) = checked_elements(op)?;
    ensure!(to.width() == from.width(), "needs a result as wide as {from}, not {to}");
    Ok(())
}
