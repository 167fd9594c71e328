//! Affine expressions, and the maps, sets and layouts made of them.

use std::sync::Arc;

/// An operator of affine expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`
    Mod,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
}

impl AffineOp {
    /// How the operator is written.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::Mod => "mod",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
        }
    }
}

/// An expression over dimensions and symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    /// `d0`
    Dim(usize),
    /// `s0`
    Symbol(usize),
    /// `42`
    Constant(i64),
    /// An operator and its two operands. [`AffineExpr::binary`] makes these in normal form.
    Binary(AffineOp, Arc<(AffineExpr, AffineExpr)>),
}

/// `affine_map<(d0)[s0] -> (d0 + s0)>`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    /// The number of dimensions.
    pub dims: usize,
    /// The number of symbols.
    pub symbols: usize,
    /// One expression for each result.
    pub results: Box<[AffineExpr]>,
}

impl AffineMap {
    /// Whether each dimension maps to itself.
    pub fn is_identity(&self) -> bool {
        self.results.len() == self.dims
            && self.results.iter().enumerate().all(|(i, result)| *result == AffineExpr::Dim(i))
    }
}

/// `affine_set<(d0) : (d0 - 1 >= 0)>`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    /// The number of dimensions.
    pub dims: usize,
    /// The number of symbols.
    pub symbols: usize,
    /// Expressions that are zero (if paired with `true`) or at least zero.
    pub constraints: Box<[(AffineExpr, bool)]>,
}

/// `strided<[4, 1], offset: 2>`, where any number may be [`DYNAMIC`](crate::DYNAMIC).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StridedLayout {
    /// The position of the first element.
    pub offset: i64,
    /// The step along each dimension.
    pub strides: Box<[i64]>,
}

use AffineExpr::{Binary, Constant, Dim, Symbol};
use AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};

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

    fn apply(&self, op: AffineOp, other: &Self) -> Self {
        Self::binary(op, self.clone(), other.clone())
    }

    /// A number that is sure to divide the value.
    fn known_divisor(&self) -> u64 {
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

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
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
    let combine = if op == Add { i64::checked_add } else { i64::checked_mul };
    match (lhs, lhs.with_constant(op), rhs) {
        (Constant(a), _, Constant(b)) => combine(*a, *b).map(Constant),
        _ if out_of_order(lhs, rhs) => Some(rhs.apply(op, lhs)),
        (_, Some((x, a)), Constant(b)) => Some(x.apply(op, &Constant(combine(a, *b)?))),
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
        _ => {
            let q = Constant(b.checked_neg().filter(|q| *q > 0)?);
            divides(y, &q).then(|| lhs.apply(Mod, &q))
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
        let truncated = value.checked_div(divisor)?;
        let is_positive = (value < 0) == (divisor < 0);
        let step = if op == CeilDiv { i64::from(is_positive) } else { -i64::from(!is_positive) };
        return Some(Constant(if value % divisor == 0 { truncated } else { truncated + step }));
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
