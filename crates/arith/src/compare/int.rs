//! Integer comparison.

use foldir_ir::{Eval, Evaluated, bool_like, enumeration, one, op, same};
use foldir_numeric::Predicate;

use crate::ARITH;
use crate::constraints::{BOOLS, INTS_OR_INDICES};
use crate::lanes::elementwise;

enumeration! {
    /// How [`CmpI`] compares.
    CmpIPredicate: Integer(64) {
        /// `==`
        Eq = ("eq", 0),
        /// `!=`
        Ne = ("ne", 1),
        /// Signed `<`
        Slt = ("slt", 2),
        /// Signed `<=`
        Sle = ("sle", 3),
        /// Signed `>`
        Sgt = ("sgt", 4),
        /// Signed `>=`
        Sge = ("sge", 5),
        /// Unsigned `<`
        Ult = ("ult", 6),
        /// Unsigned `<=`
        Ule = ("ule", 7),
        /// Unsigned `>`
        Ugt = ("ugt", 8),
        /// Unsigned `>=`
        Uge = ("uge", 9),
    }
}

impl CmpIPredicate {
    const ALL: [Self; 10] = {
        use CmpIPredicate::*;
        [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
    };

    /// The orders of the operands for which it holds.
    fn outcomes(self) -> Predicate {
        match self {
            Self::Eq => Predicate::EQ,
            Self::Ne => Predicate::NE,
            Self::Slt | Self::Ult => Predicate::LT,
            Self::Sle | Self::Ule => Predicate::LE,
            Self::Sgt | Self::Ugt => Predicate::GT,
            Self::Sge | Self::Uge => Predicate::GE,
        }
    }

    fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// The predicate that holds for `outcomes`, unless they are all or none.
    pub(super) fn holding_for(outcomes: Predicate, signed: bool) -> Option<Self> {
        let is_symmetric = outcomes.less == outcomes.greater;
        let outcomes = Predicate { unordered: false, ..outcomes };
        (Self::ALL.into_iter())
            .find(|own| own.outcomes() == outcomes && (is_symmetric || own.is_signed() == signed))
    }

    /// The predicate that holds exactly where this one does not.
    #[must_use]
    pub fn inverted(self) -> Self {
        let Predicate { less, equal, greater, unordered } = self.outcomes();
        let others = Predicate { less: !less, equal: !equal, greater: !greater, unordered };
        Self::holding_for(others, self.is_signed()).unwrap_or(self)
    }
}

op! {
    /// Whether two integers stand in the relation that `predicate` names.
    CmpI = "arith.cmpi" in ARITH {
        operands: (lhs: INTS_OR_INDICES, rhs: INTS_OR_INDICES = same(lhs)),
        attributes: (predicate: CmpIPredicate),
        results: (result: BOOLS = bool_like(lhs)),
        traits: PURE,
        format: "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)",
        evaluate: compare,
    }
}

fn compare(op: CmpI, eval: &mut Eval) -> Evaluated {
    let (outcomes, signed) = (op.predicate().outcomes(), op.predicate().is_signed());
    elementwise(*op, eval, |[lhs, rhs]| one(outcomes.apply(lhs, rhs, signed)))
}
