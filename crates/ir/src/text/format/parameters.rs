//! The formats of declared types and attributes, which know only parameters.

use super::cursor::Cursor;
use crate::define::parameter;
use crate::{Attribute, AttributeDef, Parsed, Parser, Printer};

enum Piece {
    Literal(&'static str),
    Space,
    Parameter(usize),
    /// `a = 1, b = 2`
    Struct(Vec<usize>),
    /// A group, which is read if `start` comes next and written if the `anchor` parameter is given.
    Optional {
        start: &'static str,
        anchor: usize,
        pieces: Vec<Piece>,
    },
}

/// The format of a type or attribute, ready to run.
pub struct ParameterFormat {
    declared: &'static [AttributeDef],
    pieces: Vec<Piece>,
}

impl ParameterFormat {
    /// Panics if `text` is faulty.
    pub fn compile(
        name: &'static str,
        declared: &'static [AttributeDef],
        text: &'static str,
    ) -> Self {
        let mut text = Cursor::new(name, text);
        let (pieces, _) = compile(declared, &mut text);
        text.expect_end();
        Self { declared, pieces }
    }

    /// Reads a value, or none, for each parameter.
    pub fn parse(&self, parser: &mut Parser<'_>) -> Parsed<Vec<Option<Attribute>>> {
        let mut values = vec![None; self.declared.len()];
        self.parse_pieces(&self.pieces, parser, &mut values)?;
        Ok(values)
    }

    fn parse_pieces(
        &self,
        pieces: &[Piece],
        parser: &mut Parser<'_>,
        values: &mut [Option<Attribute>],
    ) -> Parsed {
        for piece in pieces {
            match piece {
                Piece::Literal(literal) => parser.expect(literal)?,
                Piece::Parameter(index) => values[*index] = self.parse_value(*index, parser)?,
                Piece::Struct(fields) if !parser.peek_keyword().is_empty() => {
                    parser.separated(|parser| {
                        let mut missing = fields.iter().filter(|&&at| values[at].is_none());
                        let index = missing.find(|&&at| parser.eat(self.declared[at].name));
                        let index = *index.ok_or_else(|| parser.expected("another parameter"))?;
                        parser.expect("=")?;
                        self.parse_value(index, parser).map(|value| values[index] = value)
                    })?;
                }
                Piece::Optional { start, pieces, .. } if parser.is_at(start) => {
                    self.parse_pieces(pieces, parser, values)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn parse_value(&self, index: usize, parser: &mut Parser<'_>) -> Parsed<Option<Attribute>> {
        (self.declared[index].constraint.syntax.parse)(parser).map(Some)
    }

    /// Writes what follows the name.
    pub fn print(&self, values: &[Attribute], printer: &mut Printer<'_>) {
        self.print_pieces(&self.pieces, values, printer);
    }

    fn print_pieces(&self, pieces: &[Piece], values: &[Attribute], printer: &mut Printer<'_>) {
        let is_given = |index: usize| parameter(values, index).is_some();
        for piece in pieces {
            match piece {
                Piece::Literal(literal) => printer.text(literal),
                Piece::Space => printer.text(" "),
                Piece::Parameter(index) => self.print_value(*index, values, printer),
                Piece::Struct(fields) => {
                    printer.separated(fields.iter().filter(|&&at| is_given(at)), |printer, &at| {
                        printer.list("", " = ", [self.declared[at].name], Printer::text);
                        self.print_value(at, values, printer);
                    });
                }
                Piece::Optional { anchor, pieces, .. } if is_given(*anchor) => {
                    self.print_pieces(pieces, values, printer);
                }
                Piece::Optional { .. } => {}
            }
        }
    }

    fn print_value(&self, index: usize, values: &[Attribute], printer: &mut Printer<'_>) {
        let constraint = &self.declared[index].constraint;
        let value = parameter(values, index).cloned().or_else(|| Some(constraint.default?()));
        value.inspect(|value| (constraint.syntax.print)(value, printer));
    }
}

/// The pieces up to a `)` or the end, and the parameter that is marked as the anchor.
fn compile(declared: &[AttributeDef], text: &mut Cursor) -> (Vec<Piece>, Option<usize>) {
    let named = |text: &mut Cursor| {
        text.expect("$");
        let name = text.name();
        let index = declared.iter().position(|own| own.accessor == name);
        index.unwrap_or_else(|| text.fail("a declared name"))
    };
    let (mut pieces, mut anchor) = (Vec::new(), None);
    while text.has_more() {
        let (has_space, piece) = match text.literal() {
            Some(" ") => {
                text.spacing.after_space();
                (false, Piece::Space)
            }
            Some(literal) => (text.spacing.before_literal(literal), Piece::Literal(literal)),
            None if text.eat("(") => {
                let (pieces, anchor) = compile(declared, text);
                text.expect(")?");
                let first = pieces.iter().find(|piece| !matches!(piece, Piece::Space));
                let (Some(&Piece::Literal(start)), Some(anchor)) = (first, anchor) else {
                    text.fail("a group that starts with a literal, and has an anchor")
                };
                (false, Piece::Optional { start, anchor, pieces })
            }
            None if text.eat("struct(params)") => {
                (text.spacing.before_value(), Piece::Struct((0..declared.len()).collect()))
            }
            None if text.eat("struct(") => {
                let mut fields = vec![named(text)];
                while text.eat(",") {
                    fields.push(named(text));
                }
                text.expect(")");
                (text.spacing.before_value(), Piece::Struct(fields))
            }
            None => {
                let index = named(text);
                anchor = text.eat("^").then_some(index).or(anchor);
                (text.spacing.before_value(), Piece::Parameter(index))
            }
        };
        pieces.extend(has_space.then_some(Piece::Space).into_iter().chain([piece]));
    }
    (pieces, anchor)
}
