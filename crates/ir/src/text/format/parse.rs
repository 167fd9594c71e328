//! Reads an op by its format.

use smallvec::{SmallVec, smallvec};

use super::directive::Read;
use super::draft::Draft;
use super::{Count, Directive, Element, Format, Item, OptionalGroup, Passed, Terminator};
use crate::{Attribute, DictionaryStyle, NewOp, Parsed, Parser, Type, Types};

impl Format {
    #[inline]
    pub(crate) fn parse(&self, parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
        let mut draft = Draft::default();
        let mut reader = Reader { format: self, draft: &mut draft };
        reader.items(&self.items, parser, op)?;
        reader.finish(parser, op)
    }
}

/// Leaves those of the first `count` regions empty that have not been read.
fn skip_regions(parser: &mut Parser<'_>, op: &mut NewOp, count: usize) {
    (op.regions().len()..count).for_each(|_| parser.empty_region(op));
}

struct Reader<'f> {
    format: &'f Format,
    draft: &'f mut Draft,
}

impl Reader<'_> {
    #[inline]
    fn finish(&mut self, parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
        if !op.def.regions.is_empty() {
            let single = op.def.regions.iter().filter(|region| !region.is_variadic).count();
            skip_regions(parser, op, single);
        }
        self.draft.add_operands(self.format, parser, op)?;
        self.draft.add_results(self.format, parser, op)
    }

    /// What may nest is kept apart from the rest, so that each level takes little stack.
    fn items(&mut self, items: &[Item], parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
        for item in items {
            match item.element {
                Element::Region(index, terminator) => self.regions(index, terminator, parser, op),
                Element::Optional(ref optional) => self.optional(optional, parser, op),
                ref element => self.element(element, parser, op),
            }?;
        }
        Ok(())
    }

    /// The elements that most ops are made of. Only an optimized build keeps their frame small.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn element(&mut self, element: &Element, parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
        match *element {
            Element::Literal(literal)
                if let &[byte] = literal.as_bytes()
                    && byte.is_ascii_punctuation()
                    && parser.peek() == byte =>
            {
                parser.advance(1);
            }
            Element::Literal(literal) => parser.expect(literal)?,
            Element::Operands(group, Count::One) => {
                self.draft.add_names(Some(group), &[parser.operand()?]);
            }
            Element::Operands(group, Count::Any) => {
                self.draft.add_names(Some(group), &parser.operands()?);
            }
            Element::AllOperands => self.draft.add_names(None, &parser.operands()?),
            Element::Attribute(slot) => {
                let (start, constraint) = (parser.offset(), &op.def.attributes[slot].constraint);
                let value = (constraint.syntax.parse)(parser)?;
                parser.tell_since(constraint.since, start);
                op.set_slot(slot, Some(value));
            }
            Element::Types(typed, Count::One) => self.draft.add_types(typed, &[parser.ty()?]),
            Element::FunctionalType(of_inputs, of_results) => {
                let (inputs, results) = parser.signature()?;
                self.draft.add_types(of_inputs, &inputs);
                self.draft.add_types(of_results, &results);
            }
            Element::Dictionary(DictionaryStyle::Plain) => parser.attribute_dict(op)?,
            Element::Custom(directive, ref passed) if passed.is_empty() => {
                (directive.parse)(parser, op, &mut [])?;
            }
            _ => self.rare_element(element, parser, op)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn rare_element(
        &mut self,
        element: &Element,
        parser: &mut Parser<'_>,
        op: &mut NewOp,
    ) -> Parsed {
        match *element {
            Element::Operands(group, Count::AtMostOne) if parser.peek() == b'%' => {
                self.draft.add_names(Some(group), &[parser.operand()?]);
            }
            Element::Types(typed, Count::AtMostOne) if parser.is_at_type() => {
                self.draft.add_types(typed, &[parser.ty()?]);
            }
            Element::Types(typed, _) if parser.is_at_type() => {
                self.draft.add_types(typed, &parser.types()?);
            }
            Element::ResultTypes { typed, .. } if parser.is_at("(") => {
                self.draft.add_types(typed, &parser.list::<_, Types>("(", ")", Parser::ty)?);
            }
            Element::ResultTypes { typed, .. } => self.draft.add_types(typed, &[parser.ty()?]),
            Element::QualifiedAttribute(slot) => {
                parser.tell_since(op.def.attributes[slot].constraint.since, parser.offset());
                op.set_slot(slot, Some(parser.attribute()?));
            }
            Element::Successor(index) if !op.def.successors[index].is_variadic => {
                parser.successor(op)?;
            }
            Element::Successor(_) if parser.peek() == b'^' => {
                parser.separated(|parser| parser.successor(op))?;
            }
            Element::Dictionary(style) | Element::Properties(style) => {
                if matches!(element, Element::Properties(_)) {
                    parser.bracketed_properties(op)?;
                }
                match style {
                    DictionaryStyle::WithKeyword => parser.attribute_dict_with_keyword(op)?,
                    _ => parser.attribute_dict(op)?,
                }
            }
            Element::IndexList { group, slot, ref brackets } => {
                let (names, numbers) = parser.index_list(brackets[0], brackets[1])?;
                self.draft.add_names(Some(group), &names);
                op.set_slot(slot, Some(Attribute::dense_array(Type::I64, &numbers)));
            }
            Element::Counters { is_list, like, .. } if !is_list || parser.peek() == b'%' => loop {
                let name = parser.value_name()?;
                let counter = parser.argument(name, Type::INDEX);
                self.draft.add_argument(counter, like.map(|group| (group, 0)));
                if !is_list || !parser.eat(",") {
                    break;
                }
            },
            Element::Assignments { group, .. } => {
                let (names, operands) = parser.assignments()?;
                self.draft.add_names(Some(group), &operands);
                for (place, name) in names.into_iter().enumerate() {
                    self.draft
                        .add_argument(parser.argument(name, Type::NONE), Some((group, place)));
                }
            }
            Element::Custom(directive, ref passed) => self.custom(directive, passed, parser, op)?,
            Element::Clauses(ref clauses) => self.clauses(clauses, parser, op)?,
            // Space, or a list that is empty.
            _ => {}
        }
        Ok(())
    }

    #[inline(never)]
    fn regions(
        &mut self,
        index: usize,
        terminator: Terminator,
        parser: &mut Parser<'_>,
        op: &mut NewOp,
    ) -> Parsed {
        skip_regions(parser, op, index);
        let is_group = op.def.regions[index].is_variadic;
        let mut has_next = !is_group || parser.is_at("{");
        while has_next {
            let arguments = self.draft.take_arguments(self.format, parser, op)?;
            parser.region(op, &arguments)?;
            if terminator != Terminator::Always || op.def.implicit_terminator.is_some() {
                parser.complete_region(op);
            }
            has_next = is_group && parser.eat(",");
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn optional(
        &mut self,
        optional: &OptionalGroup,
        parser: &mut Parser<'_>,
        op: &mut NewOp,
    ) -> Parsed {
        let items = &optional.items[optional.first..];
        let rest = match items[0].element {
            Element::Literal(literal) if literal.as_bytes().first() != Some(&parser.peek()) => None,
            Element::Literal(literal) => parser.eat(literal).then(|| &items[1..]),
            Element::Operands(..) => (parser.peek() == b'%').then_some(items),
            _ => self.after_start(items, parser, op)?,
        };
        match rest.unwrap_or(&optional.otherwise) {
            [] => Ok(()),
            rest => self.items(rest, parser, op),
        }
    }

    /// What is left to read of an optional group, if the first of its `items` is there.
    #[inline(never)]
    fn after_start<'i>(
        &mut self,
        items: &'i [Item],
        parser: &mut Parser<'_>,
        op: &mut NewOp,
    ) -> Parsed<Option<&'i [Item]>> {
        let ((first, others), start) = (items.split_at(1), parser.offset());
        let is_next = match first[0].element {
            Element::AllOperands | Element::Counters { .. } => parser.peek() == b'%',
            Element::Region(..) => parser.is_at("{") && !parser.is_at("{-#"),
            Element::Successor(_) => parser.peek() == b'^',
            Element::Types(..) | Element::ResultTypes { .. } => parser.is_at_type(),
            Element::FunctionalType(..) | Element::Assignments { .. } => parser.is_at("("),
            Element::IndexList { ref brackets, .. } => parser.is_at(brackets[0]),
            Element::Attribute(_) | Element::QualifiedAttribute(_)
                if matches!(parser.peek(), b':' | b'{') =>
            {
                false
            }
            // What follows the group may be an attribute of another kind.
            Element::Attribute(slot) | Element::QualifiedAttribute(slot) => {
                let constraint = &op.def.attributes[slot].constraint;
                let value = parser.attempt(|parser| {
                    let value = Some((constraint.syntax.parse)(parser)?);
                    value.filter(constraint.accepts).ok_or_else(|| parser.expected("another kind"))
                });
                let Some(value) = value else { return Ok(None) };
                parser.tell_since(constraint.since, start);
                op.set_slot(slot, Some(value));
                return Ok(Some(others));
            }
            _ => {
                self.items(first, parser, op)?;
                return Ok((parser.offset() > start).then_some(others));
            }
        };
        Ok(is_next.then_some(items))
    }

    fn clauses(
        &mut self,
        clauses: &[Vec<Item>],
        parser: &mut Parser<'_>,
        op: &mut NewOp,
    ) -> Parsed {
        let mut is_read: SmallVec<[bool; 8]> = smallvec![false; clauses.len()];
        loop {
            let next =
                clauses.iter().enumerate().find_map(|(index, items)| match items[0].element {
                    Element::Literal(keyword) if parser.is_at(keyword) => Some((index, keyword)),
                    _ => None,
                });
            let Some((index, keyword)) = next else { return Ok(()) };
            if std::mem::replace(&mut is_read[index], true) {
                return Err(parser.error(format_args!("'{keyword}' is given twice")));
            }
            self.items(&clauses[index], parser, op)?;
        }
    }

    fn custom(
        &mut self,
        directive: &Directive,
        passed: &[Passed],
        parser: &mut Parser<'_>,
        op: &mut NewOp,
    ) -> Parsed {
        let (draft, mut read) = (&mut *self.draft, SmallVec::<[Read; 4]>::new());
        for &passed in passed {
            read.push(match passed {
                Passed::Operands(group) => Read::Operands(draft.names_of(group).into()),
                Passed::Types(typed) => Read::Types(draft.types_of(typed).into()),
                Passed::Attribute(slot) => Read::Attribute(op.slot(slot).cloned()),
                Passed::Region(index) => {
                    skip_regions(parser, op, index);
                    Read::Region(draft.take_arguments(self.format, parser, op)?)
                }
                Passed::Arguments(_) => Read::Region(std::mem::take(draft.arguments())),
                Passed::Literal(literal) => Read::Literal(literal),
            });
        }
        let start = parser.offset();
        (directive.parse)(parser, op, &mut read)?;
        for (&passed, read) in passed.iter().zip(&mut read) {
            match (passed, read) {
                (Passed::Operands(group), Read::Operands(names)) => {
                    draft.add_names(Some(group), names);
                }
                (Passed::Types(typed), Read::Types(types)) => draft.add_types(typed, types),
                (Passed::Attribute(slot), Read::Attribute(value @ Some(_))) => {
                    parser.tell_since(op.def.attributes[slot].constraint.since, start);
                    op.set_slot(slot, value.take());
                }
                (Passed::Arguments(_), Read::Region(named)) => draft.arguments().append(named),
                _ => {}
            }
        }
        Ok(())
    }
}
