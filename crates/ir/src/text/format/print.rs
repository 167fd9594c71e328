//! Writes an op by its format.

use super::{Element, Format, Item, Typed};
use crate::define::Part;
use crate::{DictionaryStyle, Op, Printer, RegionStyle, Type, Types, Value};

fn types_of(op: Op<'_>, typed: Typed) -> Types {
    match typed {
        Typed::Operands => op.operands().types().collect(),
        Typed::Results => op.results().map(Value::ty).collect(),
        Typed::Part(Part::Operand(group)) => op.operand_group(group).types().collect(),
        Typed::Part(Part::Result(group)) => op.result_group(group).map(Value::ty).collect(),
        Typed::Part(Part::Attribute(slot)) => {
            op.slot(slot).and_then(|own| own.ty()).into_iter().collect()
        }
    }
}

fn is_present(op: Op<'_>, anchor: &Element) -> bool {
    match *anchor {
        Element::Operands(Some(group)) => !op.operand_group(group).is_empty(),
        Element::Operands(None) => !op.operands().is_empty(),
        Element::Attribute(slot) => {
            op.slot(slot).is_some_and(|value| !op.def().is_default(slot, value))
        }
        Element::Region(index) => !op.region(index).is_empty(),
        Element::Types(typed) => !types_of(op, typed).is_empty(),
        _ => true,
    }
}

impl Format {
    #[inline]
    pub(crate) fn print(&self, op: Op<'_>, printer: &mut Printer<'_>) {
        self.print_items(&self.items, op, printer);
    }

    fn print_items(&self, items: &[Item], op: Op<'_>, printer: &mut Printer<'_>) {
        let def = op.def();
        for item in items {
            if item.follows_space {
                printer.text(" ");
            }
            match item.element {
                Element::Literal(literal) => printer.text(literal),
                Element::Operands(Some(group)) => printer.values(op.operand_group(group)),
                Element::Operands(None) => printer.values(op.operands()),
                Element::Attribute(slot) => {
                    let constraint = &def.attributes[slot].constraint;
                    match (op.slot(slot), constraint.default) {
                        (Some(value), _) => (constraint.syntax.print)(value, printer),
                        (None, Some(default)) => (constraint.syntax.print)(&default(), printer),
                        (None, None) => {}
                    }
                }
                Element::Region(index) => {
                    let region = op.region(index);
                    let is_implicit = region.terminator().is_some_and(|last| {
                        Some(last.def()) == def.implicit_terminator
                            && last.operands().is_empty()
                            && last.discardable().is_empty()
                    });
                    printer.region(
                        region,
                        RegionStyle { entry_arguments: true, terminator: !is_implicit },
                    );
                }
                Element::Successor(index) => printer.block_name(op.successor(index)),
                Element::Types(typed) => printer.types(types_of(op, typed)),
                Element::FunctionalType(inputs, results) => {
                    printer.signature(types_of(op, inputs), types_of(op, results));
                }
                Element::Dictionary(style) => {
                    if !op.discardable().is_empty()
                        || self.unspelled.iter().any(|&slot| op.slot(slot).is_some())
                    {
                        printer.attribute_dict(op, style, &self.spelled);
                    }
                }
                Element::Properties => {
                    printer.properties(op, [" <", ">"], DictionaryStyle::Plain, &self.spelled);
                }
                Element::Clauses => printer.attribute_clauses(op),
                Element::IndexList { group, slot } => {
                    let numbers =
                        op.slot(slot).and_then(|numbers| numbers.as_dense_array(Type::I64));
                    printer.index_list(
                        "[",
                        "]",
                        op.operand_group(group),
                        numbers.unwrap_or_default(),
                    );
                }
                Element::Optional { ref items, anchor } => {
                    if is_present(op, &items[anchor].element) {
                        self.print_items(items, op, printer);
                    }
                }
            }
        }
    }
}
