//! Integer comparison.

use foldir_ir::{
    Matched, Rewrite, ScalarFunction, Type, bool_like, enumeration, op, require, same,
};
use foldir_numeric::{Int, Operation, Predicate};

use crate::common::constants::{is_splat, replace_with_splat};
use crate::common::rules::fold_inline;
use crate::constraints::{BOOLS, INTS_OR_INDICES, check_widths};
use crate::{ARITH, Extension};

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
    pub(crate) const ALL: [Self; 10] = {
        use CmpIPredicate::*;
        [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
    };

    /// The orders of the operands for which it holds.
    pub(crate) fn outcomes(self) -> Predicate {
        match self {
            Self::Eq => Predicate::EQ,
            Self::Ne => Predicate::NE,
            Self::Slt | Self::Ult => Predicate::LT,
            Self::Sle | Self::Ule => Predicate::LE,
            Self::Sgt | Self::Ugt => Predicate::GT,
            Self::Sge | Self::Uge => Predicate::GE,
        }
    }

    pub(crate) fn is_signed(self) -> bool {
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

    /// The predicate that holds for the same operands in the other order.
    #[must_use]
    pub fn swapped(self) -> Self {
        let own = self.outcomes();
        let mirrored = Predicate { less: own.greater, greater: own.less, ..own };
        Self::holding_for(mirrored, self.is_signed()).unwrap_or(self)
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
        interfaces: [ScalarFunction: compare],
        verify: check_widths,
        rules: [
            compare_with_itself, test_boolean, compare_constant_last, fold_inline,
            equate_before_extending,
        ],
    }
}

fn compare(op: CmpI) -> ScalarFunction {
    let (predicate, signed) = (op.predicate().outcomes(), op.predicate().is_signed());
    ScalarFunction::of(Operation::Compare { predicate, signed })
}

/// `x <= x` → `true`
fn compare_with_itself(op: CmpI, rewrite: &mut Rewrite) -> Matched {
    require(op.lhs() == op.rhs())?;
    replace_with_splat(rewrite, Int::from_bool(op.predicate().outcomes().equal))
}

/// `b != false`, `ext(b) != 0` or `b == true` → `b`
fn test_boolean(op: CmpI, rewrite: &mut Rewrite) -> Matched {
    let tested = match op.predicate() {
        CmpIPredicate::Eq if is_splat(op.rhs(), Int::is_one) => op.lhs(),
        CmpIPredicate::Ne if is_splat(op.rhs(), Int::is_zero) => {
            let extension = op.lhs().defined_by::<Extension>().filter(|_| !op.ty().is_tensor());
            extension.map_or(op.lhs(), Extension::input)
        }
        _ => return None,
    };
    require(tested.ty().element() == Type::BOOL)?;
    rewrite.replace(tested)
}

/// `constant < x` → `x > constant`
fn compare_constant_last(op: CmpI, rewrite: &mut Rewrite) -> Matched {
    require(op.lhs().is_constant() && !op.rhs().is_constant())?;
    let mut swapped = CmpI::new(op.rhs(), op.lhs(), op.predicate().swapped(), op.ty());
    swapped.add_discardable(op.discardable().to_vec());
    rewrite.replace_with(swapped)
}

/// `ext(a) == ext(b)` → `a == b`
fn equate_before_extending(op: CmpI, rewrite: &mut Rewrite) -> Matched {
    let (a, b) = Extension::on_both_sides(*op)?;
    require(matches!(op.predicate(), CmpIPredicate::Eq | CmpIPredicate::Ne))?;
    rewrite.replace_with(CmpI::new(a.input(), b.input(), op.predicate(), op.ty()))
}
