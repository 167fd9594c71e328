//! Affine expressions, and the maps, sets and layouts made of them.
//!
//! Their arithmetic is that of the integers: nothing here wraps, or keeps what wrapping would give.
//!
//! ```
//! use foldir_ir::{AffineExpr::*, AffineMap};
//!
//! let transpose = AffineMap::projection(2, [1, 0]);
//! let flatten = AffineMap::new(2, 0, [Dim(0) * Constant(4) + Dim(1)]);
//! assert_eq!(flatten.compose(&transpose).evaluate(&[1, 2]).as_deref(), Some(&[9][..]));
//! assert_eq!(transpose.inverse(), Some(transpose));
//! ```

mod expr;
mod map;
mod simplify;

use std::sync::Arc;

use foldhash::HashMap;

use crate::{OperandNames, Text};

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

/// The operands that expressions such as `%i + symbol(%n)` name, in the order of their first use.
/// [`Parser::affine_expression`](crate::Parser::affine_expression) fills it in.
#[derive(Default)]
pub struct AffineOperands {
    /// The operand for each dimension.
    pub dims: OperandNames,
    /// The operand for each symbol.
    pub symbols: OperandNames,
    pub(crate) by_spelling: HashMap<Text, AffineExpr>,
}

/// `strided<[4, 1], offset: 2>`, where any number may be [`DYNAMIC`](crate::DYNAMIC).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StridedLayout {
    /// The position of the first element.
    pub offset: i64,
    /// The step along each dimension.
    pub strides: Box<[i64]>,
}
