//! The attributes that LLVM 24 has taken out of the dictionary.

use foldir_ir::{DictionaryStyle, Version, directive};

use crate::Scan;

directive! {
    /// `attr-dict`. LLVM 24 writes the declared attributes before it, as `name = value`, with
    /// `separator` and a space between them.
    pub(crate) Attributes(separator: Literal) {
        parse: |parser, op, separator| {
            while let Some(slot) = op.def.attributes.iter().position(|own| parser.is_at(own.name)) {
                if op.slot(slot).is_some() {
                    return Err(parser.error("this attribute is given twice"));
                }
                parser.tell_version(Version::Llvm24, parser.offset());
                parser.keyword()?;
                parser.expect("=")?;
                op.set_slot(slot, Some((op.def.attributes[slot].constraint.syntax.parse)(parser)?));
                if !separator.is_empty() && !parser.eat(separator) {
                    break;
                }
            }
            parser.attribute_dict_of_llvm22(op)
        },
        print: |op, printer, separator| {
            // A scan's format spells its first attribute, the kind.
            let (def, first) = (op.def(), usize::from(op.is::<Scan>()));
            let count = if printer.version() < Version::Llvm24 { first } else { def.attributes.len() };
            let given = (first..count).filter_map(|slot| Some((slot, op.slot(slot)?)));
            for (index, (slot, value)) in given.filter(|&(slot, value)| !def.is_default(slot, value)).enumerate() {
                printer.text(if index > 0 { separator } else { "" });
                printer.list(" ", " = ", [def.attributes[slot].name], |printer, name| printer.text(name));
                (def.attributes[slot].constraint.syntax.print)(value, printer);
            }
            let spelled = Vec::from_iter(def.attributes[..count].iter().map(|own| own.name));
            printer.attribute_dict(op, DictionaryStyle::Plain, &spelled);
        },
    }
}
