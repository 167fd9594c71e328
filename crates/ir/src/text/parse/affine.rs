//! Affine maps and integer sets.

use std::cell::Cell;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Parsed, Parser, shown};
use crate::{AffineExpr, AffineMap, AffineOp, Attribute, IntegerSet};

/// The most operators in one expression. Each can make its tree a level deeper.
const MAX_OPERATORS: usize = 512;

/// The dimensions and symbols in scope.
#[derive(Default)]
struct Variables<'s> {
    by_name: HashMap<&'s [u8], AffineExpr>,
    dims: usize,
    symbols: usize,
    /// How many the current expression has so far.
    operators: Cell<usize>,
}

impl<'s> Parser<'s> {
    pub(super) fn affine_map(&mut self) -> Parsed<Attribute> {
        let variables = self.variables()?;
        self.expect("->")?;
        let results: Vec<_> = self.list("(", ")", |parser| parser.expression(&variables))?;
        let Variables { dims, symbols, .. } = variables;
        Ok(Attribute::AffineMap(Arc::new(AffineMap { dims, symbols, results: results.into() })))
    }

    pub(super) fn integer_set(&mut self) -> Parsed<Attribute> {
        let variables = self.variables()?;
        self.expect(":")?;
        let mut constraints: Vec<_> =
            self.list("(", ")", |parser| parser.constraint(&variables))?;
        if constraints.is_empty() {
            constraints.push((AffineExpr::Constant(0), true));
        }
        let Variables { dims, symbols, .. } = variables;
        let set = IntegerSet { dims, symbols, constraints: constraints.into() };
        Ok(Attribute::IntegerSet(Arc::new(set)))
    }

    fn variables(&mut self) -> Parsed<Variables<'s>> {
        let mut by_name = HashMap::default();
        let mut declare = |parser: &mut Self, open, close, variable: fn(usize) -> AffineExpr| {
            let mut count = 0;
            parser.delimited(open, close, |parser| {
                let (start, name) = (parser.at, parser.keyword()?);
                if by_name.insert(name, variable(count)).is_some() {
                    return Err(
                        parser.error_at(start, format_args!("'{}' is declared twice", shown(name)))
                    );
                }
                count += 1;
                Ok(())
            })?;
            Ok(count)
        };
        let dims = declare(self, "(", ")", AffineExpr::Dim)?;
        let symbols =
            if self.is_at("[") { declare(self, "[", "]", AffineExpr::Symbol)? } else { 0 };
        Ok(Variables { by_name, dims, symbols, operators: Cell::new(0) })
    }

    fn constraint(&mut self, variables: &Variables<'s>) -> Parsed<(AffineExpr, bool)> {
        let lhs = self.expression(variables)?;
        let relation = self.peek();
        if !(self.eat(">") || self.eat("<") || self.eat("=")) {
            return Err(self.expected("'==', '>=' or '<='"));
        }
        self.expect("=")?;
        let rhs = self.expression(variables)?;
        let (larger, smaller) = if relation == b'<' { (rhs, lhs) } else { (lhs, rhs) };
        Ok((AffineExpr::binary(AffineOp::Add, larger, smaller.negated()), relation == b'='))
    }

    fn expression(&mut self, variables: &Variables<'s>) -> Parsed<AffineExpr> {
        variables.operators.set(0);
        self.sum(variables)
    }

    fn sum(&mut self, variables: &Variables<'s>) -> Parsed<AffineExpr> {
        self.nested(|parser| {
            let mut sum = parser.product(variables)?;
            loop {
                let term = match parser.peek() {
                    b'+' if parser.eat("+") => parser.product(variables)?,
                    b'-' if parser.eat("-") => parser.product(variables)?.negated(),
                    _ => return Ok(sum),
                };
                sum = AffineExpr::binary(AffineOp::Add, sum, term);
            }
        })
    }

    fn product(&mut self, variables: &Variables<'s>) -> Parsed<AffineExpr> {
        let mut lhs = self.factor(variables)?;
        loop {
            let start = self.at;
            let operators = [AffineOp::Mul, AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv];
            let Some(op) = operators.into_iter().find(|op| self.eat(op.spelling())) else {
                return Ok(lhs);
            };
            let rhs = self.factor(variables)?;
            if !(rhs.is_symbolic() || (op == AffineOp::Mul && lhs.is_symbolic())) {
                return Err(self
                    .error_at(start, "this is not affine: its right side depends on a dimension"));
            }
            lhs = AffineExpr::binary(op, lhs, rhs);
        }
    }

    fn factor(&mut self, variables: &Variables<'s>) -> Parsed<AffineExpr> {
        if variables.operators.replace(variables.operators.get() + 1) > MAX_OPERATORS {
            return Err(
                self.error(format_args!("an expression is limited to {MAX_OPERATORS} operators"))
            );
        }
        match self.peek() {
            b'(' => self.enclosed("(", ")", |parser| parser.sum(variables)),
            b'-' if self.eat("-") => Ok(self.nested(|parser| parser.factor(variables))?.negated()),
            b'0'..=b'9' => self.integer().map(AffineExpr::Constant),
            _ => {
                let (start, name) = (self.at, self.keyword()?);
                variables.by_name.get(name).cloned().ok_or_else(|| {
                    self.error_at(
                        start,
                        format_args!("'{}' is no dimension or symbol", shown(name)),
                    )
                })
            }
        }
    }
}
