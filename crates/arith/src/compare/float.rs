//! Float comparison.

use foldir_ir::{Defaulted, Eval, Evaluated, bool_like, enumeration, op, same};
use foldir_numeric::Predicate;

use crate::constraints::{BOOLS, FLOATS};
use crate::float::assuming;
use crate::{ARITH, FastMath};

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
        evaluate: compare,
    }
}

fn compare(op: CmpF, eval: &mut Eval) -> Evaluated {
    assuming(*op, op.fastmath(), eval, |[lhs, rhs]| op.predicate().outcomes().apply(lhs, rhs, true))
}
