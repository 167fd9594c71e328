//! Affine maps and integer sets.

use super::Printer;
use crate::AffineExpr::{self, Binary, Constant, Dim, Symbol};
use crate::AffineOp::{Add, Mul};
use crate::{AffineMap, IntegerSet, Operands};

impl Printer<'_> {
    pub(super) fn affine_map(&mut self, map: &AffineMap) {
        self.list("affine_map<", ">", [map], Self::bare_affine_map);
    }

    /// `(d0)[s0] -> (d0 + s0)`
    pub fn bare_affine_map(&mut self, map: &AffineMap) {
        self.variables(map.dims, map.symbols);
        self.list(" -> (", ")", &map.results, Self::expression);
    }

    pub(super) fn integer_set(&mut self, set: &IntegerSet) {
        self.text("affine_set<");
        self.variables(set.dims, set.symbols);
        self.list(" : (", ")>", &set.constraints, |printer, (expression, is_equality)| {
            printer.expression(expression);
            printer.text(if *is_equality { " == 0" } else { " >= 0" });
        });
    }

    /// `%i + symbol(%n)`, where `operands` has one for each of `dims` dimensions, then the symbols.
    pub fn affine_expression(
        &mut self,
        expression: &AffineExpr,
        dims: usize,
        operands: Operands<'_>,
    ) {
        Writer { printer: self, operands: Some((dims, operands)) }.expression(expression);
    }

    fn expression(&mut self, expression: &AffineExpr) {
        Writer { printer: self, operands: None }.expression(expression);
    }

    fn variables(&mut self, dims: usize, symbols: usize) {
        self.list("(", ")", 0..dims, |printer, index| printer.expression(&Dim(index)));
        if symbols > 0 {
            self.list("[", "]", 0..symbols, |printer, index| printer.expression(&Symbol(index)));
        }
    }
}

struct Writer<'w, 'p> {
    printer: &'w mut Printer<'p>,
    /// The number of dimensions, and the values that are written for them and the symbols.
    operands: Option<(usize, Operands<'w>)>,
}

impl Writer<'_, '_> {
    /// `before`, then an operand of an operator that binds more tightly than `+`.
    fn factor(&mut self, before: &str, expression: &AffineExpr) {
        let (open, close) = if matches!(expression, Binary(..)) { ("(", ")") } else { ("", "") };
        self.printer.text(before);
        self.printer.text(open);
        self.expression(expression);
        self.printer.text(close);
    }

    fn expression(&mut self, expression: &AffineExpr) {
        match (expression, &self.operands) {
            (Dim(index), None) => self.printer.list("d", "", [*index], Printer::integer),
            (Symbol(index), None) => self.printer.list("s", "", [*index], Printer::integer),
            (Dim(index), Some((_, operands))) => self.printer.values(operands.get(*index)),
            (Symbol(index), Some((dims, operands))) => {
                self.printer.list("symbol(", ")", operands.get(dims + index), Printer::value);
            }
            (Constant(value), _) => self.printer.integer(*value),
            (Binary(Add, sides), _) => {
                self.expression(&sides.0);
                self.term(&sides.1);
            }
            (Binary(Mul, sides), _) if sides.1 == Constant(-1) => self.factor("-", &sides.0),
            (Binary(op, sides), _) => {
                self.factor("", &sides.0);
                self.printer.list(" ", " ", [op.spelling()], Printer::text);
                self.factor("", &sides.1);
            }
        }
    }

    /// The right side of a sum, with its `+`, or `-` if it is negative.
    fn term(&mut self, term: &AffineExpr) {
        match (term, term.with_constant(Mul)) {
            (Constant(value @ ..0), _) => {
                self.printer.list(" - ", "", [value.unsigned_abs()], Printer::integer);
            }
            (_, Some((x, -1))) if x.sides(Add).is_none() => {
                self.printer.text(" - ");
                self.expression(x);
            }
            (_, Some((x, factor @ ..0))) => {
                self.factor(" - ", x);
                if factor != -1 {
                    self.printer.list(" * ", "", [factor.unsigned_abs()], Printer::integer);
                }
            }
            _ => {
                self.printer.text(" + ");
                self.expression(term);
            }
        }
    }
}
