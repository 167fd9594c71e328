//! Affine maps and integer sets.

use super::Printer;
use crate::AffineExpr::{self, Binary, Constant, Dim, Symbol};
use crate::AffineOp::{Add, Mul};
use crate::{AffineMap, IntegerSet};

impl Printer<'_> {
    pub(super) fn affine_map(&mut self, map: &AffineMap) {
        self.text("affine_map<");
        self.variables(map.dims, map.symbols);
        self.list(" -> (", ")>", &map.results, Self::expression);
    }

    pub(super) fn integer_set(&mut self, set: &IntegerSet) {
        self.text("affine_set<");
        self.variables(set.dims, set.symbols);
        self.list(" : (", ")>", &set.constraints, |printer, (expression, is_equality)| {
            printer.expression(expression);
            printer.text(if *is_equality { " == 0" } else { " >= 0" });
        });
    }

    fn variables(&mut self, dims: usize, symbols: usize) {
        self.list("(", ")", 0..dims, |printer, index| printer.expression(&Dim(index)));
        if symbols > 0 {
            self.list("[", "]", 0..symbols, |printer, index| printer.expression(&Symbol(index)));
        }
    }

    /// An operand of an operator that binds more tightly than `+`.
    fn factor(&mut self, expression: &AffineExpr) {
        match expression {
            Binary(..) => self.list("(", ")", [expression], Self::expression),
            _ => self.expression(expression),
        }
    }

    fn expression(&mut self, expression: &AffineExpr) {
        match expression {
            Dim(index) => self.list("d", "", [*index], Self::integer),
            Symbol(index) => self.list("s", "", [*index], Self::integer),
            Constant(value) => self.integer(*value),
            Binary(Add, sides) => {
                self.expression(&sides.0);
                self.term(&sides.1);
            }
            Binary(Mul, sides) if sides.1 == Constant(-1) => {
                self.list("-", "", [&sides.0], Self::factor)
            }
            Binary(op, sides) => {
                self.factor(&sides.0);
                self.list(" ", " ", [op.spelling()], Self::text);
                self.factor(&sides.1);
            }
        }
    }

    /// The right side of a sum, with its `+`, or `-` if it is negative.
    fn term(&mut self, term: &AffineExpr) {
        match (term, term.with_constant(Mul)) {
            (Constant(value @ ..0), _) => {
                self.list(" - ", "", [value.unsigned_abs()], Self::integer)
            }
            (_, Some((x, -1))) if x.sides(Add).is_none() => {
                self.list(" - ", "", [x], Self::expression)
            }
            (_, Some((x, factor @ ..0))) => {
                self.list(" - ", "", [x], Self::factor);
                if factor != -1 {
                    self.list(" * ", "", [factor.unsigned_abs()], Self::integer);
                }
            }
            _ => self.list(" + ", "", [term], Self::expression),
        }
    }
}
