//! Building expressions in normal form, and computing with them.

use std::ops;
use std::sync::Arc;

use super::AffineExpr::{self, Binary, Constant, Dim, Symbol};
use super::AffineOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};

impl AffineOp {
    /// `lhs op rhs`, unless that overflows, the divisor is zero, or the modulus is not positive.
    pub fn evaluate(self, lhs: i64, rhs: i64) -> Option<i64> {
        self.evaluate_widely(lhs.into(), rhs.into())?.try_into().ok()
    }

    fn evaluate_widely(self, lhs: i128, rhs: i128) -> Option<i128> {
        match self {
            Add => lhs.checked_add(rhs),
            Mul => lhs.checked_mul(rhs),
            Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            FloorDiv | CeilDiv => {
                let (truncated, is_positive) = (lhs.checked_div(rhs)?, (lhs < 0) == (rhs < 0));
                let step = i128::from(is_positive) - i128::from(self == FloorDiv);
                Some(if lhs % rhs == 0 { truncated } else { truncated + step })
            }
        }
    }
}

impl AffineExpr {
    /// `lhs op rhs`, in the normal form that MLIR gives expressions as it reads them.
    pub fn binary(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        let simpler = match op {
            Add => sum(&lhs, &rhs),
            Mul => product(&lhs, &rhs),
            Mod => remainder(&lhs, &rhs),
            FloorDiv | CeilDiv => quotient(op, &lhs, &rhs),
        };
        simpler.unwrap_or_else(|| Binary(op, Arc::new((lhs, rhs))))
    }

    /// The expression times -1.
    pub fn negated(self) -> Self {
        Self::binary(Mul, self, Constant(-1))
    }

    /// Whether the expression mentions no dimension.
    pub fn is_symbolic(&self) -> bool {
        match self {
            Dim(_) => false,
            Symbol(_) | Constant(_) => true,
            Binary(_, sides) => sides.0.is_symbolic() && sides.1.is_symbolic(),
        }
    }

    /// Whether it multiplies and divides by constants only.
    pub fn is_pure(&self) -> bool {
        match self {
            Binary(Add, sides) => sides.0.is_pure() && sides.1.is_pure(),
            Binary(_, sides) => sides.0.is_pure() && matches!(sides.1, Constant(_)),
            _ => true,
        }
    }

    /// The number of the dimension, if that is all the expression is.
    pub fn as_dim(&self) -> Option<usize> {
        if let Dim(index) = *self { Some(index) } else { None }
    }

    /// The expression and all within it, outermost first and then from left to right.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = smallvec::SmallVec::<[_; 8]>::from_iter([self]);
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            if let Binary(_, sides) = next {
                pending.extend([&sides.1, &sides.0]);
            }
            Some(next)
        })
    }

    /// Whether it is well within what the reader accepts. Substitution can double the size each
    /// time, so a rule that repeats it stops where this no longer holds.
    pub fn is_small(&self) -> bool {
        self.parts().nth(256).is_none()
    }

    /// The value, unless an operator [has none](AffineOp::evaluate) or a variable is not given. Only
    /// the result need fit 64 bits, so that it does not matter how the terms are arranged.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        self.evaluate_widely(dims, symbols)?.try_into().ok()
    }

    fn evaluate_widely(&self, dims: &[i64], symbols: &[i64]) -> Option<i128> {
        match self {
            Dim(index) => Some((*dims.get(*index)?).into()),
            Symbol(index) => Some((*symbols.get(*index)?).into()),
            Constant(value) => Some((*value).into()),
            Binary(op, sides) => {
                let side = |side: &Self| side.evaluate_widely(dims, symbols);
                op.evaluate_widely(side(&sides.0)?, side(&sides.1)?)
            }
        }
    }

    /// The expression with `dims[i]` for each `di`, and `symbols[i]` for each `si`. Those past the
    /// end of their list stay. It is affine only if `symbols` mention no dimension.
    #[must_use]
    pub fn substituted(&self, dims: &[Self], symbols: &[Self]) -> Self {
        match self {
            Dim(index) => dims.get(*index).unwrap_or(self).clone(),
            Symbol(index) => symbols.get(*index).unwrap_or(self).clone(),
            Constant(_) => self.clone(),
            Binary(op, sides) => {
                let side = |side: &Self| side.substituted(dims, symbols);
                Self::binary(*op, side(&sides.0), side(&sides.1))
            }
        }
    }

    /// The operands, if the outermost operator is `op`.
    pub(crate) fn sides(&self, op: AffineOp) -> Option<(&Self, &Self)> {
        match self {
            Binary(own, sides) if *own == op => Some((&sides.0, &sides.1)),
            _ => None,
        }
    }

    /// `x` and `c`, if this is `x op c` for a constant `c`.
    pub(crate) fn with_constant(&self, op: AffineOp) -> Option<(&Self, i64)> {
        match self.sides(op)? {
            (x, Constant(c)) => Some((x, *c)),
            _ => None,
        }
    }

    pub(super) fn apply(&self, op: AffineOp, other: &Self) -> Self {
        Self::binary(op, self.clone(), other.clone())
    }

    /// A number that is sure to divide the value.
    pub fn known_divisor(&self) -> u64 {
        match self {
            Dim(_) | Symbol(_) => 1,
            Constant(c) => c.unsigned_abs(),
            Binary(op, sides) => match (op, sides.0.known_divisor(), &sides.1) {
                (Mul, lhs, rhs) => lhs.checked_mul(rhs.known_divisor()).unwrap_or(lhs),
                (Add | Mod, lhs, rhs) => greatest_common_divisor(lhs, rhs.known_divisor()),
                (_, lhs, Constant(c)) if *c != 0 && lhs.is_multiple_of(c.unsigned_abs()) => {
                    lhs / c.unsigned_abs()
                }
                _ => 1,
            },
        }
    }

    fn is_multiple_of(&self, divisor: i64) -> bool {
        self.known_divisor().is_multiple_of(divisor.unsigned_abs())
    }
}

impl ops::Add for AffineExpr {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::binary(Add, self, other)
    }
}

impl ops::Mul for AffineExpr {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::binary(Mul, self, other)
    }
}

pub(super) fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// Whether the operands of `+` or `*` belong the other way round: dimensions come first, then
/// symbols, then constants, and two of a kind go by their number.
fn out_of_order(lhs: &AffineExpr, rhs: &AffineExpr) -> bool {
    match (lhs, rhs) {
        (Constant(_), _) => true,
        (Dim(a), Dim(b)) | (Symbol(a), Symbol(b)) => a > b,
        _ => lhs.is_symbolic() && !rhs.is_symbolic(),
    }
}

/// The rules that `+` and `*` share: order the operands, and gather constants on the right.
fn regrouped(op: AffineOp, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs, lhs.with_constant(op), rhs) {
        (Constant(a), _, Constant(b)) => op.evaluate(*a, *b).map(Constant),
        _ if out_of_order(lhs, rhs) => Some(rhs.apply(op, lhs)),
        (_, Some((x, a)), Constant(b)) => Some(x.apply(op, &Constant(op.evaluate(a, *b)?))),
        (_, Some((x, a)), _) => Some(x.apply(op, rhs).apply(op, &Constant(a))),
        _ => None,
    }
}

fn sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if *rhs == Constant(0) {
        return Some(lhs.clone());
    }
    let (x, a) = lhs.with_constant(Mul).unwrap_or((lhs, 1));
    let (y, b) = rhs.with_constant(Mul).unwrap_or((rhs, 1));
    if x == y && !matches!(x, Constant(_)) {
        return Some(x.apply(Mul, &Constant(a.checked_add(b)?)));
    }
    // x - (x floordiv q) * q is x mod q.
    let divides =
        |quotient: &AffineExpr, q: &AffineExpr| quotient.sides(FloorDiv) == Some((lhs, q));
    regrouped(Add, lhs, rhs).or_else(|| match y.sides(Mul) {
        Some((quotient, q)) if b == -1 && divides(quotient, q) => Some(lhs.apply(Mod, q)),
        _ if let Some(q @ 1..) = b.checked_neg()
            && divides(y, &Constant(q)) =>
        {
            Some(lhs.apply(Mod, &Constant(q)))
        }
        // A multiple of a quotient may combine with the last term alone.
        _ => {
            rhs.sides(Mul)?.0.sides(FloorDiv)?;
            let (others, last) = lhs.sides(Add)?;
            Some(others.apply(Add, &sum(last, rhs)?))
        }
    })
}

fn product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match rhs {
        Constant(1) => Some(lhs.clone()),
        Constant(0) => Some(Constant(0)),
        _ => regrouped(Mul, lhs, rhs),
    }
}

fn quotient(op: AffineOp, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let divisor = match *rhs {
        Constant(divisor) if divisor != 0 => divisor,
        _ => return None,
    };
    if let &Constant(value) = lhs {
        return op.evaluate(value, divisor).map(Constant);
    }
    if divisor == 1 {
        return Some(lhs.clone());
    }
    if let Some((x, factor)) = lhs.with_constant(Mul)
        && factor.checked_rem(divisor) == Some(0)
    {
        return Some(x.apply(Mul, &Constant(factor / divisor)));
    }
    let (x, y) = lhs.sides(Add).filter(|_| op == FloorDiv)?;
    (x.is_multiple_of(divisor) || y.is_multiple_of(divisor))
        .then(|| x.apply(op, rhs).apply(Add, &y.apply(op, rhs)))
}

fn remainder(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let &Constant(modulus @ 1..) = rhs else { return None };
    match (lhs, lhs.sides(Add), lhs.with_constant(Mod)) {
        (Constant(value), ..) => Some(Constant(value.rem_euclid(modulus))),
        _ if lhs.is_multiple_of(modulus) => Some(Constant(0)),
        (_, Some((x, y)), _) if x.is_multiple_of(modulus) => Some(y.apply(Mod, rhs)),
        (_, Some((x, y)), _) if y.is_multiple_of(modulus) => Some(x.apply(Mod, rhs)),
        (_, _, Some((x, inner @ 1..))) if inner % modulus == 0 => Some(x.apply(Mod, rhs)),
        _ => None,
    }
}
