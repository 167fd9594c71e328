//! Reads an op by its format.

use smallvec::SmallVec;

use super::{Element, Format, Item, MAX_GROUPS, TypeSource, Typed};
use crate::define::Part;
use crate::{Attribute, DictionaryStyle, NewOp, OpDef, OperandName, Parsed, Parser, Type};

/// Where a list starts and ends among all that have been read.
type Run = (u32, u32);

/// The operands and types read so far. Types may follow their operands at any distance.
#[derive(Default)]
struct Collected {
    names: SmallVec<[OperandName; 8]>,
    /// By group.
    name_runs: [Run; MAX_GROUPS],
    types: SmallVec<[Type; 8]>,
    /// By [`Typed::position`].
    type_runs: [Run; 2 * MAX_GROUPS + 2],
}

impl Format {
    #[inline]
    pub(crate) fn parse(&self, parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
        let mut collected = Collected::default();
        collected.items(&self.items, parser, op)?;
        collected.add_operands(self, parser, op)?;
        collected.add_results(self, parser, op)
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
                Element::Literal(literal)
                    if let &[byte] = literal.as_bytes()
                        && byte.is_ascii_punctuation()
                        && parser.peek() == byte =>
                {
                    parser.advance(1);
                }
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
                Element::Properties => {
                    parser.bracketed_properties(op)?;
                    parser.attribute_dict(op)?;
                }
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
            Element::Literal(literal) if literal.as_bytes().first() != Some(&parser.peek()) => None,
            Element::Literal(literal) => parser.eat(literal).then_some(others),
            Element::Operands(_) => (parser.peek() == b'%').then_some(items),
            Element::Region(_) => parser.is_at("{").then_some(items),
            _ if matches!(parser.peek(), b':' | b'{') => None,
            _ => parser.attempt(|parser| self.items(first, parser, op)).map(|()| others),
        };
        rest.map_or(Ok(()), |rest| self.items(rest, parser, op))
    }

    #[inline(always)]
    fn add_names(&mut self, group: Option<usize>, names: &[OperandName]) {
        let run = append(&mut self.names, names);
        if let Some(group) = group {
            self.name_runs[group] = run;
        }
    }

    #[inline(always)]
    fn add_types(&mut self, typed: Typed, types: &[Type]) {
        self.type_runs[typed.position()] = append(&mut self.types, types);
    }

    #[inline]
    fn names_of(&self, group: usize) -> &[OperandName] {
        let (start, end) = self.name_runs[group];
        &self.names[start as usize..end as usize]
    }

    #[inline]
    fn types_of(&self, typed: Typed) -> &[Type] {
        let (start, end) = self.type_runs[typed.position()];
        &self.types[start as usize..end as usize]
    }

    #[inline]
    fn type_from(&self, source: &TypeSource, op: &NewOp) -> Option<Type> {
        let (mut ty, derivations) = match source {
            TypeSource::Written(typed, derivations) => {
                (*self.types_of(*typed).first()?, derivations)
            }
            TypeSource::Attribute(slot, derivations) => (op.slot(*slot)?.ty()?, derivations),
            TypeSource::Fixed(ty) => return Some(*ty),
        };
        derivations.iter().for_each(|derive| ty = derive(ty));
        Some(ty)
    }

    #[inline]
    fn add_operands(&self, format: &Format, parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
        let groups = 0..op.def.operands.len();
        if op.def.segments_slot().is_some() {
            let sizes = self.name_runs.map(|(start, end)| i64::from(end - start));
            op.set_group_sizes(&sizes[groups.clone()]);
        }
        if format.types_all_operands {
            let grouped: SmallVec<[_; 8]> =
                groups.flat_map(|group| self.names_of(group)).copied().collect();
            let names = if grouped.is_empty() { &self.names } else { &grouped };
            return parser.add_operands(op, names, self.types_of(Typed::Operands));
        }
        for (group, source) in groups.zip(&format.operand_types) {
            let (names, own) = (self.names_of(group), Typed::Part(Part::Operand(group)));
            if matches!(source, TypeSource::Written(typed, _) if *typed == own) {
                parser.add_operands(op, names, self.types_of(own))?;
            } else if !names.is_empty() {
                let ty = self.type_from(source, op);
                let ty = ty.ok_or_else(|| untyped(parser, op, Part::Operand(group)))?;
                parser.add_operands_of(op, names, ty)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn add_results(&self, format: &Format, parser: &Parser<'_>, op: &mut NewOp) -> Parsed {
        if format.types_all_results {
            op.result_types.extend_from_slice(self.types_of(Typed::Results));
            return Ok(());
        }
        for (group, source) in format.result_types.iter().enumerate() {
            let part = Part::Result(group);
            if op.def.results[group].is_variadic {
                op.result_types.extend_from_slice(self.types_of(Typed::Part(part)));
            } else {
                let ty = self.type_from(source, op).ok_or_else(|| untyped(parser, op, part))?;
                op.result_types.push(ty);
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn append<T: Copy>(all: &mut SmallVec<[T; 8]>, items: &[T]) -> Run {
    let start = all.len();
    items.iter().for_each(|&item| all.push(item));
    (start as u32, (start + items.len()) as u32)
}

#[cold]
fn untyped(parser: &Parser<'_>, op: &NewOp, part: Part) -> crate::Diagnostic {
    let message = format_args!("'{}' gives no type for '{}'", op.def.name, op.def.part_name(part));
    parser.error_at(op.origin.offset.unwrap_or(parser.offset()), message)
}
