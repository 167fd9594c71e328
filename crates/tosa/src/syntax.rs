//! How the ops spell their attributes, which differs between releases of LLVM.

use foldir_ir::{
    AttributeDef, DictionaryStyle, NewOp, Op, Parsed, Parser, Printer, Version, directive,
};

directive! {
    /// In LLVM 24, each declared attribute as `axis(0)` or `mode<CASE>`, then a dictionary of any
    /// others. In LLVM 22, one dictionary, with enumerations as bare cases.
    pub(crate) Clauses() { parse: parse_clauses, print: print_clauses, }
}

fn parse_clauses(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    let start = parser.offset();
    let declared = if parser.peek_keyword().is_empty() { &[] } else { op.def.attributes };
    for (slot, AttributeDef { name, constraint, .. }) in declared.iter().enumerate() {
        if parser.eat(name) {
            let value = match constraint.enumeration {
                Some(_) if !parser.is_at("<") => Err(parser.expected("'<'")),
                Some(_) => (constraint.syntax.parse)(parser),
                None => parser.enclosed("(", ")", constraint.syntax.parse),
            };
            op.set_slot(slot, Some(value?));
            parser.tell_version(Version::Llvm24, start);
        } else if constraint.is_required {
            return Err(parser.expected(format_args!("'{name}'")));
        }
    }
    parser.attribute_dict_of_llvm22(op)
}

fn print_clauses(op: Op, printer: &mut Printer) {
    if printer.version() == Version::Llvm22 {
        return printer.attribute_dict(op, DictionaryStyle::WithBareEnums, &[]);
    }
    for (slot, AttributeDef { name, constraint, .. }) in op.def().attributes.iter().enumerate() {
        let is_enum = constraint.enumeration.is_some();
        // LLVM leaves a space for an absent clause, unless that is an enumeration's.
        printer.text(if op.slot(slot).is_some() || !is_enum { " " } else { "" });
        if let Some(value) = op.slot(slot) {
            let (open, close) = if is_enum { ("", "") } else { ("(", ")") };
            printer.text(name);
            printer.list(open, close, [value], |out, value| (constraint.syntax.print)(value, out));
        }
    }
    if !op.discardable().is_empty() {
        printer.list(" {", "}", op.discardable(), |out, (name, value)| out.entry(name, value));
    }
}
