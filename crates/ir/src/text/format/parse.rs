//! Reads an op by its format.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Element, Format, Item, Typed};
use crate::define::Part;
use crate::{
    Attribute, DictionaryStyle, NewOp, OpDef, OperandName, Parsed, Parser, Type, ValueDef,
};

/// The operands and types read so far. Types may follow their operands at any distance.
#[derive(Default)]
struct Collected {
    names: SmallVec<[OperandName; 8]>,
    name_runs: SmallVec<[(Option<usize>, Range<usize>); 4]>,
    types: SmallVec<[Type; 8]>,
    type_runs: SmallVec<[(Typed, Range<usize>); 4]>,
}

impl Format {
    #[inline]
    pub(crate) fn parse(&self, parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
        let mut collected = Collected::default();
        collected.items(&self.items, parser, op)?;
        collected.add_operands(parser, op)?;
        collected.add_results(parser, op)
    }
}

fn is_variadic(def: &OpDef, typed: Typed) -> bool {
    match typed {
        Typed::Part(Part::Operand(group)) => def.operands[group].is_variadic,
        Typed::Part(Part::Result(group)) => def.results[group].is_variadic,
        _ => true,
    }
}

impl Collected {
    fn items(&mut self, items: &[Item], parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
        for item in items {
            match item.element {
                Element::Literal(literal) => parser.expect(literal)?,
                Element::Operands(Some(group)) if !op.def.operands[group].is_variadic => {
                    self.add_names(Some(group), &[parser.operand()?]);
                }
                Element::Operands(group) => self.add_names(group, &parser.operands()?),
                Element::Attribute(slot) => {
                    let (start, constraint) =
                        (parser.offset(), &op.def.attributes[slot].constraint);
                    let value = (constraint.syntax.parse)(parser)?;
                    parser.tell_since(constraint.since, start);
                    op.set_slot(slot, Some(value));
                }
                Element::Region(_) => {
                    parser.region(op, &[])?;
                    parser.complete_region(op);
                }
                Element::Successor(_) => parser.successor(op)?,
                Element::Types(typed) if !is_variadic(op.def, typed) => {
                    self.add_types(typed, &[parser.ty()?]);
                }
                Element::Types(typed) if parser.is_at_type() => {
                    self.add_types(typed, &parser.types()?)
                }
                Element::Types(typed) => self.add_types(typed, &[]),
                Element::FunctionalType(of_inputs, of_results) => {
                    let (inputs, results) = parser.signature()?;
                    self.add_types(of_inputs, &inputs);
                    self.add_types(of_results, &results);
                }
                Element::Dictionary(DictionaryStyle::WithKeyword) => {
                    parser.attribute_dict_with_keyword(op)?
                }
                Element::Dictionary(_) => parser.attribute_dict(op)?,
                Element::Clauses => parser.attribute_clauses(op)?,
                Element::IndexList { group, slot } => {
                    let (names, numbers) = parser.index_list("[", "]")?;
                    self.add_names(Some(group), &names);
                    op.set_slot(slot, Some(Attribute::dense_array(Type::I64, &numbers)));
                }
                Element::Optional { ref items, .. } => self.optional(items, parser, op)?,
            }
        }
        Ok(())
    }

    /// An optional group is there if its first element is.
    #[inline]
    fn optional(&mut self, items: &[Item], parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
        let (first, others) = items.split_at(1);
        let rest = match first[0].element {
            Element::Literal(literal) => parser.eat(literal).then_some(others),
            Element::Operands(_) => (parser.peek() == b'%').then_some(items),
            Element::Region(_) => parser.is_at("{").then_some(items),
            _ if matches!(parser.peek(), b':' | b'{') => None,
            _ => parser.attempt(|parser| self.items(first, parser, op)).map(|()| others),
        };
        rest.map_or(Ok(()), |rest| self.items(rest, parser, op))
    }

    #[inline]
    fn add_names(&mut self, group: Option<usize>, names: &[OperandName]) {
        self.name_runs.push((group, self.names.len()..self.names.len() + names.len()));
        names.iter().for_each(|&name| self.names.push(name));
    }

    #[inline]
    fn add_types(&mut self, typed: Typed, types: &[Type]) {
        self.type_runs.push((typed, self.types.len()..self.types.len() + types.len()));
        types.iter().for_each(|&ty| self.types.push(ty));
    }

    #[inline]
    fn names_of(&self, group: Option<usize>) -> Option<&[OperandName]> {
        self.name_runs.iter().find(|run| run.0 == group).map(|run| &self.names[run.1.clone()])
    }

    #[inline]
    fn types_of(&self, typed: Typed) -> Option<&[Type]> {
        self.type_runs.iter().find(|run| run.0 == typed).map(|run| &self.types[run.1.clone()])
    }

    /// The type of a part, if that is written, fixed by its constraint, or derived from another.
    #[inline]
    fn type_of(&self, op: &NewOp, part: Part) -> Option<Type> {
        let declared: &ValueDef = match part {
            Part::Operand(group) => &op.def.operands[group],
            Part::Result(group) => &op.def.results[group],
            Part::Attribute(slot) => return op.slot(slot)?.ty(),
        };
        if let Some(types) = self.types_of(Typed::Part(part)) {
            return types.first().copied();
        }
        declared.constraint.only.or_else(|| {
            let &(_, source, derive) =
                op.def.prepared().derivations.iter().find(|own| own.0 == part)?;
            self.type_of(op, source).map(derive)
        })
    }

    #[inline]
    fn known_type(&self, parser: &Parser<'_>, op: &NewOp, part: Part) -> Parsed<Type> {
        self.type_of(op, part).ok_or_else(|| {
            let (name, part) = (op.def.name, op.def.part_name(part));
            let message = format_args!("'{name}' gives no type for '{part}'");
            parser.error_at(op.origin.offset.unwrap_or(parser.offset()), message)
        })
    }

    #[inline]
    fn add_operands(&self, parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
        let groups = 0..op.def.operands.len();
        let names_in = |group| self.names_of(Some(group)).unwrap_or_default();
        if op.def.segments_slot().is_some() {
            let sizes: SmallVec<[i64; 8]> =
                groups.clone().map(|group| names_in(group).len() as i64).collect();
            op.set_group_sizes(&sizes);
        }
        if let Some(types) = self.types_of(Typed::Operands) {
            return match self.names_of(None) {
                Some(names) => parser.add_operands(op, names, types),
                None => {
                    let names: SmallVec<[_; 8]> = groups.flat_map(names_in).copied().collect();
                    parser.add_operands(op, &names, types)
                }
            };
        }
        for group in groups {
            let (names, part) = (names_in(group), Part::Operand(group));
            match self.types_of(Typed::Part(part)) {
                Some(types) => parser.add_operands(op, names, types)?,
                None if names.is_empty() => {}
                None => parser.add_operands_of(op, names, self.known_type(parser, op, part)?)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn add_results(&self, parser: &Parser<'_>, op: &mut NewOp) -> Parsed {
        if let Some(types) = self.types_of(Typed::Results) {
            op.result_types.extend_from_slice(types);
            return Ok(());
        }
        for (group, declared) in op.def.results.iter().enumerate() {
            let part = Part::Result(group);
            if declared.is_variadic {
                op.result_types
                    .extend_from_slice(self.types_of(Typed::Part(part)).unwrap_or_default());
            } else {
                op.result_types.push(self.known_type(parser, op, part)?);
            }
        }
        Ok(())
    }
}
