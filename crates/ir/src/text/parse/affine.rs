//! Affine maps and integer sets.

use std::mem;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Parsed, Parser, shown};
use crate::affine::AffineOperands;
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
    operators: usize,
    /// Where operands stand for them, those that have been named.
    operands: Option<AffineOperands>,
}

impl<'s> Parser<'s> {
    /// `(d0)[s0] -> (d0 + s0)`
    pub fn affine_map(&mut self) -> Parsed<Attribute> {
        let mut variables = self.variables()?;
        self.expect("->")?;
        let results: Vec<_> = self.list("(", ")", |parser| parser.expression(&mut variables))?;
        let Variables { dims, symbols, .. } = variables;
        Ok(Attribute::AffineMap(Arc::new(AffineMap { dims, symbols, results: results.into() })))
    }

    pub(super) fn integer_set(&mut self) -> Parsed<Attribute> {
        let mut variables = self.variables()?;
        self.expect(":")?;
        let mut constraints: Vec<_> =
            self.list("(", ")", |parser| parser.constraint(&mut variables))?;
        if constraints.is_empty() {
            constraints.push((AffineExpr::Constant(0), true));
        }
        let Variables { dims, symbols, .. } = variables;
        let set = IntegerSet { dims, symbols, constraints: constraints.into() };
        Ok(Attribute::IntegerSet(Arc::new(set)))
    }

    /// `%i + symbol(%n)`. Operands that are new to `operands` are added to it.
    pub fn affine_expression(&mut self, operands: &mut AffineOperands) -> Parsed<AffineExpr> {
        let mut variables =
            Variables { operands: Some(mem::take(operands)), ..Variables::default() };
        let expression = self.expression(&mut variables);
        *operands = variables.operands.unwrap_or_default();
        expression
    }

    /// `%i` or `symbol(%n)`. An operand stays whichever of the two it was first.
    fn operand_variable(&mut self, operands: &mut AffineOperands) -> Parsed<AffineExpr> {
        let is_symbol = self.eat("symbol");
        let read = |parser: &mut Self| {
            let (start, name) = (parser.at, parser.operand()?);
            Ok((parser.text[start..parser.at].trim_ascii_end(), name))
        };
        let (spelling, name) = if is_symbol { self.enclosed("(", ")", read) } else { read(self) }?;
        let AffineOperands { dims, symbols, by_spelling } = operands;
        let variable = by_spelling.entry(spelling.into()).or_insert_with(|| {
            let (names, variable): (_, fn(_) -> _) =
                if is_symbol { (symbols, AffineExpr::Symbol) } else { (dims, AffineExpr::Dim) };
            names.push(name);
            variable(names.len() - 1)
        });
        Ok(variable.clone())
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
        Ok(Variables { by_name, dims, symbols, ..Variables::default() })
    }

    fn constraint(&mut self, variables: &mut Variables<'s>) -> Parsed<(AffineExpr, bool)> {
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

    fn expression(&mut self, variables: &mut Variables<'s>) -> Parsed<AffineExpr> {
        variables.operators = 0;
        self.sum(variables)
    }

    fn sum(&mut self, variables: &mut Variables<'s>) -> Parsed<AffineExpr> {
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

    fn product(&mut self, variables: &mut Variables<'s>) -> Parsed<AffineExpr> {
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

    fn factor(&mut self, variables: &mut Variables<'s>) -> Parsed<AffineExpr> {
        variables.operators += 1;
        if variables.operators > MAX_OPERATORS + 1 {
            return Err(
                self.error(format_args!("an expression is limited to {MAX_OPERATORS} operators"))
            );
        }
        match self.peek() {
            b'(' => self.enclosed("(", ")", |parser| parser.sum(variables)),
            b'-' if self.eat("-") => Ok(self.nested(|parser| parser.factor(variables))?.negated()),
            b'0'..=b'9' => self.integer().map(AffineExpr::Constant),
            _ if let Some(operands) = &mut variables.operands => self.operand_variable(operands),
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
