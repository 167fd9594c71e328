//! Simplifying an expression by collecting like terms, in the order in which MLIR writes them.

use std::collections::BTreeMap;

use super::AffineExpr::{self, Binary, Constant, Dim, Symbol};
use super::AffineOp::{self, Add, FloorDiv, Mod, Mul};
use super::expr::greatest_common_divisor;

impl AffineExpr {
    /// The expression with like terms collected and common factors cancelled. It stays as it is if
    /// a coefficient would overflow, a divisor is not positive, or the result would not be
    /// [small](AffineExpr::is_small).
    #[must_use]
    pub fn simplified(&self) -> Self {
        let (mut compounds, cancelled) = (Compounds::default(), self.with_symbols_cancelled());
        let simpler = compounds.collect(&cancelled).map(|sum| {
            let plain = compounds.spell(&sum);
            if plain == cancelled || cancelled.is_pure() {
                return plain;
            }
            compounds.spell_by_variable(&sum)
        });
        simpler.filter(Self::is_small).unwrap_or_else(|| self.clone())
    }

    /// The factor of each of `dims` dimensions and the constant term, if the expression is a sum of
    /// those alone, as the index of a convolution's input is.
    pub fn as_linear(&self, dims: usize) -> Option<(Vec<i64>, i64)> {
        let (sum, mut factors) = (Compounds::default().collect(self)?, vec![0; dims]);
        for (term, factor) in sum.terms() {
            let Term::Dim(index) = term else { return None };
            *factors.get_mut(index)? = factor;
        }
        Some((factors, sum.constant))
    }

    /// `(x * s) floordiv s` → `x`, and `(x * s) mod s` or `(x - x mod s) mod s` → `0`
    fn with_symbols_cancelled(&self) -> Self {
        let Binary(op, sides) = self else { return self.clone() };
        let (lhs, rhs) = (sides.0.with_symbols_cancelled(), sides.1.with_symbols_cancelled());
        match (op, &rhs) {
            (Add | Mul, _) => lhs.apply(*op, &rhs),
            (Mod, Symbol(_)) if lhs.without_remainders(&rhs).is_zero() => Constant(0),
            (_, Symbol(_)) if let Some(quotient) = lhs.without_factor(&rhs) => {
                if *op == Mod {
                    Constant(0)
                } else {
                    quotient
                }
            }
            _ => lhs.apply(*op, &rhs),
        }
    }

    /// A sum that is congruent to this one, with `x` for each term `x mod modulus`.
    fn without_remainders(&self, modulus: &Self) -> Self {
        let Binary(op, sides) = self else { return self.clone() };
        let [lhs, rhs] = [&sides.0, &sides.1];
        match op {
            Add | Mul => {
                lhs.without_remainders(modulus).apply(*op, &rhs.without_remainders(modulus))
            }
            Mod if rhs == modulus => lhs.clone(),
            _ => self.clone(),
        }
    }

    fn is_zero(&self) -> bool {
        let sum = Compounds::default().collect(self);
        sum.is_some_and(|sum| sum.constant == 0 && sum.terms().next().is_none())
    }

    /// The expression divided by `factor`, if each of its terms plainly has that.
    fn without_factor(&self, factor: &Self) -> Option<Self> {
        let Binary(op, sides) = self else {
            return [(factor, 1), (&Constant(0), 0)]
                .into_iter()
                .find_map(|(own, quotient)| (own == self).then_some(Constant(quotient)));
        };
        match (op, sides.0.without_factor(factor), sides.1.without_factor(factor)) {
            (Add, Some(lhs), Some(rhs)) => Some(lhs + rhs),
            (Mul, Some(lhs), _) => Some(lhs * sides.1.clone()),
            (Mul, _, Some(rhs)) => Some(sides.0.clone() * rhs),
            _ => None,
        }
    }
}

/// What a sum holds a multiple of, in the order in which they are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Dim(usize),
    Symbol(usize),
    /// An index into [`Compounds`].
    Compound(usize),
}

#[derive(Clone, Default)]
struct Sum {
    factors: BTreeMap<Term, i64>,
    constant: i64,
}

impl Sum {
    fn of(term: Term) -> Self {
        Self { factors: [(term, 1)].into(), constant: 0 }
    }

    fn terms(&self) -> impl Iterator<Item = (Term, i64)> {
        self.factors.iter().map(|(&term, &factor)| (term, factor)).filter(|own| own.1 != 0)
    }

    /// This sum plus `times` the `other`.
    fn plus(mut self, times: i64, other: &Self) -> Option<Self> {
        let add = |own: i64, more: i64| own.checked_add(more.checked_mul(times)?);
        for (term, factor) in other.terms() {
            let own = self.factors.entry(term).or_default();
            *own = add(*own, factor)?;
        }
        Some(Self { constant: add(self.constant, other.constant)?, ..self })
    }

    /// The fraction of this sum over the positive `divisor`, in its lowest terms.
    fn over(&self, divisor: i64) -> (Self, i64) {
        let numbers = self.factors.values().chain([&self.constant]).map(|own| own.unsigned_abs());
        let common = numbers.fold(divisor.unsigned_abs(), greatest_common_divisor).cast_signed();
        let factors = self.terms().map(|(term, factor)| (term, factor / common)).collect();
        (Self { factors, constant: self.constant / common }, divisor / common)
    }
}

/// The quotients and products that are no sums, in the order in which they were met.
#[derive(Default)]
struct Compounds(Vec<AffineExpr>);

impl Compounds {
    fn collect(&mut self, expression: &AffineExpr) -> Option<Sum> {
        let (op, sides) = match expression {
            Dim(index) => return Some(Sum::of(Term::Dim(*index))),
            Symbol(index) => return Some(Sum::of(Term::Symbol(*index))),
            Constant(constant) => return Some(Sum { constant: *constant, ..Sum::default() }),
            Binary(op, sides) => (*op, &**sides),
        };
        let (lhs, rhs) = (self.collect(&sides.0)?, self.collect(&sides.1)?);
        match (op, &sides.1) {
            (Add, _) => lhs.plus(1, &rhs),
            (Mul, &Constant(factor)) => Sum::default().plus(factor, &lhs),
            (_, Constant(..=0)) => None,
            (Mod, &Constant(modulus)) => {
                let quotient = self.quotient(FloorDiv, &lhs, modulus)?;
                lhs.plus(-modulus, &quotient)
            }
            (_, &Constant(divisor)) => self.quotient(op, &lhs, divisor),
            _ => self.term(AffineExpr::binary(op, self.spell(&lhs), self.spell(&rhs))),
        }
    }

    fn quotient(&mut self, op: AffineOp, dividend: &Sum, divisor: i64) -> Option<Sum> {
        match dividend.over(divisor) {
            (dividend, 1) => Some(dividend),
            (dividend, divisor) => self.term(self.spell(&dividend).apply(op, &Constant(divisor))),
        }
    }

    /// `expression` as a sum of one term.
    fn term(&mut self, expression: AffineExpr) -> Option<Sum> {
        if !matches!(expression, Binary(..)) {
            return self.collect(&expression);
        }
        expression.is_small().then_some(())?;
        let index = self.0.iter().position(|known| *known == expression).unwrap_or_else(|| {
            self.0.push(expression);
            self.0.len() - 1
        });
        Some(Sum::of(Term::Compound(index)))
    }

    fn expression(&self, term: Term) -> AffineExpr {
        match term {
            Term::Dim(index) => Dim(index),
            Term::Symbol(index) => Symbol(index),
            Term::Compound(index) => self.0[index].clone(),
        }
    }

    fn add_up(&self, terms: impl IntoIterator<Item = (Term, i64)>, constant: i64) -> AffineExpr {
        let add = |sum, (term, factor)| sum + self.expression(term) * Constant(factor);
        terms.into_iter().fold(Constant(0), add) + Constant(constant)
    }

    fn spell(&self, sum: &Sum) -> AffineExpr {
        self.add_up(sum.terms(), sum.constant)
    }

    /// As in `d0 + d0 floordiv 2 + d0 * s0 + s0 + d1`: by the number of the first variable.
    fn spell_by_variable(&self, sum: &Sum) -> AffineExpr {
        const LAST: usize = usize::MAX;
        let mut terms: Vec<_> = sum.terms().collect();
        terms.sort_by_key(|&(term, _)| match term {
            Term::Dim(index) => (index, 1, 0),
            Term::Symbol(index) => (index, LAST, 0),
            Term::Compound(own) => match &self.0[own] {
                Binary(_, sides) => match **sides {
                    (Dim(first), Constant(_)) => (first, 1, 0),
                    (Dim(first), Symbol(second)) => (first, 2, second),
                    (Symbol(first), Constant(_) | Symbol(_)) => (first, LAST, 0),
                    _ => (LAST, 0, 0),
                },
                _ => (LAST, 0, 0),
            },
        });
        self.add_up(terms, sum.constant)
    }
}
