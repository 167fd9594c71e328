//! Affine maps and integer sets, which are binary after LLVM 22.

use foldir_ir::source::limits::Level;
use foldir_ir::{AffineExpr, AffineMap, AffineOp, IntegerSet, ensure};

use super::{Cursor, Read, Reader};

/// How a map gives its results. This is in the two lowest bits of its number of dimensions.
const IDENTITY: usize = 0;
const PERMUTATION: usize = 1;
const PROJECTION: usize = 2;

/// The kinds of expression. The codes of the operators follow, in this order.
const DIMENSION: u64 = 0;
const SYMBOL: u64 = 1;
const CONSTANT: u64 = 2;
const OPERATORS: [AffineOp; 5] =
    [AffineOp::Add, AffineOp::Mul, AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv];

impl Reader<'_> {
    pub(super) fn affine_map(&mut self, input: &mut Cursor) -> Read<AffineMap> {
        let header: usize = input.number()?;
        let (dims, mut symbols) = (self.variables(header >> 2)?, 0);
        let dimension = |input: &mut Cursor| variable(input, dims).map(AffineExpr::Dim);
        let results = match header & 3 {
            IDENTITY => (0..dims).map(AffineExpr::Dim).collect(),
            PERMUTATION => (0..dims).map(|_| dimension(input)).collect::<Read<_>>()?,
            PROJECTION => input.list(dimension)?,
            _ => {
                symbols = self.variables(input.number()?)?;
                input.list(|input| self.expression(input, dims, symbols))?
            }
        };
        Ok(AffineMap { dims, symbols, results })
    }

    pub(super) fn integer_set(&mut self, input: &mut Cursor) -> Read<IntegerSet> {
        let (dims, symbols) = (self.variables(input.number()?)?, self.variables(input.number()?)?);
        let sides: Vec<_> = input.list(|input| self.expression(input, dims, symbols))?;
        let are_equalities = input.take(sides.len() as u64)?.rest().iter().map(|&flag| flag != 0);
        Ok(IntegerSet {
            dims,
            symbols,
            constraints: sides.into_iter().zip(are_equalities).collect(),
        })
    }

    /// Accounts for `count` variables, which take no room in the file.
    fn variables(&mut self, count: usize) -> Read<usize> {
        const MAX_VARIABLES: usize = 1 << 16;
        ensure!(count <= MAX_VARIABLES, "affine maps are limited to {MAX_VARIABLES} variables");
        self.allowance.spend(count * size_of::<AffineExpr>()).map(|()| count)
    }

    fn expression(&mut self, input: &mut Cursor, dims: usize, symbols: usize) -> Read<AffineExpr> {
        self.allowance.expansion.enter(Level::Whole)?;
        let expression = match input.varint()? {
            DIMENSION => AffineExpr::Dim(variable(input, dims)?),
            SYMBOL => AffineExpr::Symbol(variable(input, symbols)?),
            CONSTANT => AffineExpr::Constant(input.signed()?),
            code => {
                let op = *input.pick(&OPERATORS, code - CONSTANT - 1)?;
                let lhs = self.expression(input, dims, symbols)?;
                AffineExpr::binary(op, lhs, self.expression(input, dims, symbols)?)
            }
        };
        self.allowance.expansion.leave(Level::Whole);
        Ok(expression)
    }
}

fn variable(input: &mut Cursor, count: usize) -> Read<usize> {
    let position = input.number()?;
    input.check(position < count, "an affine variable is not declared").map(|()| position)
}
