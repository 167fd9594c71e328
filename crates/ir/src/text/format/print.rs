//! Writes an op by its format.

use smallvec::SmallVec;

use super::directive::Shown;
use super::{Element, Format, Item, Passed, Terminator, Typed};
use crate::define::Part;
use crate::{Op, Printer, Region, RegionStyle, Type, Types, Value};

fn types_of(op: Op<'_>, typed: Typed) -> Types {
    match typed {
        Typed::Operands => op.operands().types().collect(),
        Typed::Results => op.results().map(Value::ty).collect(),
        Typed::Part(part) => op.types_of(part),
    }
}

#[inline]
fn has(op: Op<'_>, part: Passed) -> bool {
    match part {
        Passed::Operands(group) => !op.operand_group(group).is_empty(),
        Passed::Types(Typed::Part(Part::Result(group))) => op.result_group(group).len() > 0,
        Passed::Types(typed) => !types_of(op, typed).is_empty(),
        Passed::Attribute(slot) => {
            op.slot(slot).is_some_and(|value| !op.def().is_default(slot, value))
        }
        Passed::Region(index) => op.regions().nth(index).is_some_and(|region| !region.is_empty()),
        Passed::Arguments(index) => {
            op.region(index).entry().is_some_and(|entry| entry.arguments().len() > 0)
        }
        Passed::Literal(_) => false,
    }
}

/// Whether `op` has any part that `item` names.
fn is_present(op: Op<'_>, item: &Item) -> bool {
    match item.element {
        Element::Operands(group, _) | Element::Assignments { group, .. } => {
            has(op, Passed::Operands(group))
        }
        Element::AllOperands => !op.operands().is_empty(),
        Element::Attribute(slot)
        | Element::QualifiedAttribute(slot)
        | Element::IndexList { slot, .. } => has(op, Passed::Attribute(slot)),
        Element::Region(index, _) => has(op, Passed::Region(index)),
        Element::Counters { region, .. } => has(op, Passed::Arguments(region)),
        Element::Successor(index) => index < op.successors().len(),
        Element::Types(typed, _) | Element::ResultTypes { typed, .. } => {
            has(op, Passed::Types(typed))
        }
        Element::FunctionalType(inputs, results) => {
            has(op, Passed::Types(inputs)) || has(op, Passed::Types(results))
        }
        Element::Custom(_, ref passed) => passed.iter().any(|&part| has(op, part)),
        Element::Optional(ref optional) => is_present(op, &optional.items[optional.anchor]),
        Element::Clauses(ref clauses) => clauses.iter().flatten().any(|item| is_present(op, item)),
        Element::Literal(_)
        | Element::Space
        | Element::Newline
        | Element::Dictionary(_)
        | Element::Properties(_) => false,
    }
}

impl Format {
    #[inline]
    pub(crate) fn print(&self, op: Op<'_>, printer: &mut Printer<'_>) {
        self.print_items(&self.items, op, printer);
    }

    /// What may nest is kept apart from the rest, so that each level takes little stack.
    fn print_items(&self, items: &[Item], op: Op<'_>, printer: &mut Printer<'_>) {
        for item in items {
            if item.follows_space {
                printer.text(" ");
            }
            match item.element {
                Element::Region(index, terminator) => {
                    self.print_regions(index, terminator, op, printer);
                }
                Element::Optional(ref optional) => {
                    let anchor = &optional.items[optional.anchor];
                    let is_there = match anchor.element {
                        Element::Attribute(slot) if op.slot(slot).is_none() => false,
                        _ => is_present(op, anchor),
                    };
                    let items = if is_there { &optional.items } else { &optional.otherwise };
                    if !items.is_empty() {
                        self.print_items(items, op, printer);
                    }
                }
                ref element => self.print_element(element, op, printer),
            }
        }
    }

    #[inline(never)]
    fn print_regions(&self, index: usize, when: Terminator, op: Op<'_>, printer: &mut Printer<'_>) {
        let count = if op.def().regions[index].is_variadic { usize::MAX } else { 1 };
        let entry_arguments = !self.unlabelled.contains(&index);
        printer.separated(op.regions().skip(index).take(count), |printer, region| {
            let terminator = shows_terminator(op, region, when);
            printer.region(region, RegionStyle { entry_arguments, terminator });
        });
    }

    /// The elements that most ops are made of. Only an optimized build keeps their frame small.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn print_element(&self, element: &Element, op: Op<'_>, printer: &mut Printer<'_>) {
        match *element {
            Element::Literal(literal) => printer.text(literal),
            Element::Operands(group, _) => printer.values(op.operand_group(group)),
            Element::AllOperands => printer.values(op.operands()),
            Element::Attribute(slot) => {
                let constraint = &op.def().attributes[slot].constraint;
                match (op.slot(slot), constraint.default) {
                    (Some(value), _) => (constraint.syntax.print)(value, printer),
                    (None, Some(default)) => (constraint.syntax.print)(&default(), printer),
                    (None, None) => {}
                }
            }
            Element::Space => printer.text(" "),
            Element::Types(Typed::Part(Part::Operand(group)), _) => {
                printer.types(op.operand_group(group).types());
            }
            Element::Types(Typed::Part(Part::Result(group)), _) => {
                printer.types(op.result_group(group).map(Value::ty));
            }
            Element::FunctionalType(Typed::Operands, Typed::Results) => {
                printer.signature(op.operands().types(), op.results().map(Value::ty));
            }
            Element::IndexList { group, slot, ref brackets } => {
                let numbers = op.slot(slot).and_then(|numbers| numbers.as_dense_array(Type::I64));
                let ([open, close], values) = (**brackets, op.operand_group(group));
                printer.index_list(open, close, values, numbers.unwrap_or_default());
            }
            Element::Dictionary(style) => {
                if !op.discardable().is_empty()
                    || self.unspelled.iter().any(|&slot| op.slot(slot).is_some())
                {
                    printer.attribute_dict(op, style, &self.spelled);
                }
            }
            Element::Custom(directive, ref passed) if passed.is_empty() => {
                directive.print.inspect(|print| print(op, printer, &[]));
            }
            _ => self.print_rare_element(element, op, printer),
        }
    }

    #[inline(never)]
    fn print_rare_element(&self, element: &Element, op: Op<'_>, printer: &mut Printer<'_>) {
        let def = op.def();
        match *element {
            Element::Types(typed, _) => printer.types(types_of(op, typed)),
            Element::FunctionalType(inputs, results) => {
                printer.signature(types_of(op, inputs), types_of(op, results));
            }
            Element::Newline => printer.newline(0),
            Element::QualifiedAttribute(slot) => {
                let default = || def.attributes[slot].constraint.default.map(|default| default());
                op.slot(slot).cloned().or_else(default).inspect(|value| printer.attribute(value));
            }
            Element::Successor(index) => {
                let count = if def.successors[index].is_variadic { usize::MAX } else { 1 };
                printer.separated(op.successors().skip(index).take(count), Printer::block_name);
            }
            Element::ResultTypes { typed, is_always_list } => match types_of(op, typed)[..] {
                [ty] if !is_always_list && ty.signature().is_none() => printer.ty(ty),
                ref types => printer.list("(", ")", types.iter().copied(), Printer::ty),
            },
            Element::Properties(style) => printer.properties(op, [" <", ">"], style, &self.spelled),
            Element::Counters { region, .. } | Element::Assignments { region, .. } => {
                let Some(entry) = op.region(region).entry() else { return };
                let assigned = self.assigned.map(|group| op.operand_group(group));
                let count = assigned.as_ref().map_or(0, |values| values.len());
                let counters = entry.arguments().len().saturating_sub(count);
                match assigned.filter(|_| matches!(element, Element::Assignments { .. })) {
                    Some(values) => printer.assignments(entry.arguments().skip(counters), values),
                    None => printer.values(entry.arguments().take(counters)),
                }
            }
            Element::Custom(directive, ref passed) => {
                let Some(print) = directive.print else { return };
                let shown = |&passed: &Passed| match passed {
                    Passed::Operands(group) => Shown::Operands(op.operand_group(group)),
                    Passed::Types(typed) => Shown::Types(types_of(op, typed)),
                    Passed::Attribute(slot) => Shown::Attribute(op.slot(slot)),
                    Passed::Region(at) | Passed::Arguments(at) => Shown::Region(op.region(at)),
                    Passed::Literal(literal) => Shown::Literal(literal),
                };
                print(op, printer, &passed.iter().map(shown).collect::<SmallVec<[_; 4]>>());
            }
            Element::Clauses(ref clauses) => {
                let is_given = |items: &&Vec<Item>| items.iter().any(|item| is_present(op, item));
                for items in clauses.iter().filter(is_given) {
                    self.print_items(items, op, printer);
                }
            }
            _ => unreachable!("the other elements are not rare"),
        }
    }
}

fn shows_terminator(op: Op<'_>, region: Region<'_>, when: Terminator) -> bool {
    match when {
        Terminator::UnlessImplicit => !region.terminator().is_some_and(|last| {
            Some(last.def()) == op.def().implicit_terminator
                && last.operands().is_empty()
                && last.discardable().is_empty()
        }),
        Terminator::IfResults => op.results().len() > 0,
        Terminator::Always => true,
    }
}
