//! Float comparison.

use std::cmp::Ordering;

use foldir_ir::{
    Defaulted, Matched, Rewrite, ScalarFunction, bool_like, enumeration, op, require, same,
};
use foldir_numeric::{Int, Operation, Predicate, Rounding};

use crate::common::constants::{add_splat, replace_with_splat, scalar};
use crate::constraints::{BOOLS, FLOATS};
use crate::{ARITH, CmpI, CmpIPredicate, FastMath, IntToFloat, SIToFP};

enumeration! {
    /// How [`CmpF`] compares.
    CmpFPredicate: Integer(64) {
        /// Never holds.
        False = ("false", 0),
        /// `==`
        Oeq = ("oeq", 1),
        /// `>`
        Ogt = ("ogt", 2),
        /// `>=`
        Oge = ("oge", 3),
        /// `<`
        Olt = ("olt", 4),
        /// `<=`
        Ole = ("ole", 5),
        /// `<` or `>`
        One = ("one", 6),
        /// Neither is a NaN.
        Ord = ("ord", 7),
        /// `==`, or either is a NaN.
        Ueq = ("ueq", 8),
        /// `>`, or either is a NaN.
        Ugt = ("ugt", 9),
        /// `>=`, or either is a NaN.
        Uge = ("uge", 10),
        /// `<`, or either is a NaN.
        Ult = ("ult", 11),
        /// `<=`, or either is a NaN.
        Ule = ("ule", 12),
        /// `<` or `>`, or either is a NaN.
        Une = ("une", 13),
        /// Either is a NaN.
        Uno = ("uno", 14),
        /// Always holds.
        True = ("true", 15),
    }
}

impl CmpFPredicate {
    /// The orders of the operands for which it holds.
    fn outcomes(self) -> Predicate {
        let ordered = match self {
            Self::False | Self::Uno => Predicate::NEVER,
            Self::Oeq | Self::Ueq => Predicate::EQ,
            Self::Ogt | Self::Ugt => Predicate::GT,
            Self::Oge | Self::Uge => Predicate::GE,
            Self::Olt | Self::Ult => Predicate::LT,
            Self::Ole | Self::Ule => Predicate::LE,
            Self::One | Self::Une => Predicate::NE,
            Self::Ord | Self::True => Predicate::ORDERED,
        };
        Predicate { unordered: self as u32 >= Self::Ueq as u32, ..ordered }
    }
}

op! {
    /// Whether two floats stand in the relation that `predicate` names.
    CmpF = "arith.cmpf" in ARITH {
        operands: (lhs: FLOATS, rhs: FLOATS = same(lhs)),
        attributes: (predicate: CmpFPredicate, fastmath: Defaulted<FastMath>),
        results: (result: BOOLS = bool_like(lhs)),
        traits: PURE,
        format: "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)",
        interfaces: [ScalarFunction: compare],
        rules: [compare_known_scalars, compare_as_integers],
    }
}

fn compare(op: CmpF) -> ScalarFunction {
    let predicate = op.predicate().outcomes();
    ScalarFunction::of(Operation::Compare { predicate, signed: true }).assuming(op.fastmath())
}

/// Replaces `op` by its result for operands that stand in this order.
fn decide(op: CmpF, order: Option<Ordering>, rewrite: &mut Rewrite) -> Matched {
    replace_with_splat(rewrite, Int::from_bool(op.predicate().outcomes().holds(order)))
}

/// `cmpf(constant, constant)` or `cmpf(x, NaN)` → `true` or `false`
fn compare_known_scalars(op: CmpF, rewrite: &mut Rewrite) -> Matched {
    let format = op.lhs().ty().float_format()?;
    match (scalar(op.lhs()), scalar(op.rhs())) {
        (Some(lhs), Some(rhs)) => decide(op, format.compare(&lhs, &rhs), rewrite),
        (Some(known), _) | (_, Some(known)) if format.is_nan(&known) => decide(op, None, rewrite),
        _ => None,
    }
}

/// `sitofp(x) < 4.5` → `x <= 4`, or `true` or `false` if that holds for every `x`
///
/// Conversion keeps the order of integers, though it may merge neighbours. So its extremes say
/// whether the bound is within reach, and the integers next to the bound whether rounding matters.
fn compare_as_integers(op: CmpF, rewrite: &mut Rewrite) -> Matched {
    let (conversion, bound) = (op.lhs().defined_by::<IntToFloat>()?, scalar(op.rhs())?);
    let (integer, signed) = (conversion.input(), conversion.is::<SIToFP>());
    let (format, width) = (op.lhs().ty().float_format()?, integer.ty().width()?);
    require(format.zero(false).is_some())?;
    let order =
        |n: &Int| format.compare(&format.from_int(n, signed, Rounding::NearestEven)?, &bound);

    let least = if signed { Int::signed_min(width) } else { Int::zero(width) };
    let greatest = least.not();
    let (lowest, highest) = (order(&least)?, order(&greatest)?);
    if lowest == highest {
        return decide(op, Some(lowest), rewrite);
    }

    let whole = format.to_int(&bound, width, signed, Rounding::TowardZero)?;
    let one = Int::one(width);
    require(whole == least || order(&whole.wrapping_sub(&one))?.is_lt())?;
    require(whole == greatest || order(&whole.wrapping_add(&one))?.is_gt())?;
    let own = op.predicate().outcomes();
    let outcomes = Predicate { equal: own.holds(order(&whole)), ..own };
    let Some(predicate) = CmpIPredicate::holding_for(outcomes, signed) else {
        return replace_with_splat(rewrite, Int::from_bool(outcomes.equal));
    };
    let whole = add_splat(rewrite, integer.ty(), whole)?;
    rewrite.replace_with(CmpI::new(integer, whole, predicate, op.ty()))
}
