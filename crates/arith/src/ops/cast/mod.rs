//! Conversions between element types.

mod rules;
mod scaling;

use foldir_ir::{
    Defaulted, Eval, Evaluated, Flag, Latitude, Op, Optional, Since24, Type, Verified, ensure, one,
    op, ops, same_type,
};
use foldir_numeric::{Cast, IntUnary, Rounding};

use self::rules::*;
pub use self::scaling::*;
use crate::common::casts::convert;
use crate::common::lanes::{element, elementwise, flags_in_force};
use crate::common::rules::{fold_inline, spread_poison};
use crate::constraints::{
    BITCASTABLE, FLOATS, INDEX_CASTABLE, INTS, check_same_layout, check_widths,
};
use crate::{ARITH, FastMath, Overflow, RoundingMode, evaluate_cast};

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
        evaluate: cast_by_unsigned(Cast::Extend { signed: false }),
    }
    /// The operand, extended with its sign.
    ExtSI = "arith.extsi" {
        evaluate: cast_by(Cast::Extend { signed: true }),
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
        verify: verify_narrowing,
        evaluate: truncate,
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
        interfaces: [Latitude: FastMath::latitude_of],
        verify: verify_widening,
        evaluate: |op: ExtF, eval| reformat(*op, Rounding::NearestEven, op.fastmath(), eval),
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
        interfaces: [Latitude: FastMath::latitude_of],
        evaluate: |op: FloatRounding, eval| {
            reformat(*op, op.rounding().unwrap_or_default().into(), op.fastmath(), eval)
        },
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
        evaluate: cast_by_unsigned(Cast::IntToFloat { signed: false }),
    }
    /// The float that is nearest to a signed integer.
    SIToFP = "arith.sitofp" {
        evaluate: cast_by(Cast::IntToFloat { signed: true }),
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
        evaluate: cast_by(Cast::FloatToInt { signed: false }),
    }
    /// A float as a signed integer.
    FPToSI = "arith.fptosi" {
        evaluate: cast_by(Cast::FloatToInt { signed: true }),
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
        evaluate: cast_by(Cast::Extend { signed: true }),
    }
    /// A cast to or from `index` that extends with zeros.
    IndexCastUI = "arith.index_castui" {
        attributes: (non_negative as "nonNeg": Since24<Flag>),
        format: UNSIGNED_FORMAT,
        evaluate: cast_by_unsigned(Cast::Extend { signed: false }),
    }
}

op! {
    /// The same bits as another type.
    Bitcast = "arith.bitcast" in ARITH {
        operands: (input: BITCASTABLE),
        results: (result: BITCASTABLE),
        traits: PURE,
        format: FORMAT,
        verify: verify_bitcast,
        evaluate: reinterpret,
        rules: [bitcast_poison, fold_inline, same_type, bitcast_twice],
    }
}

fn cast_by(cast: Cast) -> impl Fn(Op, &mut Eval) -> Evaluated {
    move |op, eval| evaluate_cast(op, cast, eval)
}

/// Like [`cast_by`], for an op whose one attribute, `nneg`, makes a set top bit poison.
fn cast_by_unsigned(cast: Cast) -> impl Fn(Op, &mut Eval) -> Evaluated {
    move |op, eval| {
        if !flags_in_force(op.slot(0).is_some(), eval) {
            return evaluate_cast(op, cast, eval);
        }
        elementwise(op, eval, |[input]| {
            one(cast.apply(&IntUnary::NonNegative.apply(input)?, element(op, op.ty())))
        })
    }
}

fn reinterpret(op: Op, eval: &mut Eval) -> Evaluated {
    let [input] = eval.operands();
    one(input.bitcast(element(op, op.ty())))
}

fn truncate(op: TruncI, eval: &mut Eval) -> Evaluated {
    evaluate_cast(*op, Cast::Truncate(flags_in_force(op.overflow(), eval).into()), eval)
}

fn reformat(op: Op, rounding: Rounding, flags: Option<FastMath>, eval: &mut Eval) -> Evaluated {
    let assumptions =
        foldir_numeric::FastMath::from(flags_in_force(flags, eval).unwrap_or_default());
    convert(op, Cast::Float(rounding), assumptions, eval)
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
