//! Clauses that ops on memory share.

use foldir_ir::{
    Attribute, DictionaryStyle, I64, NewOp, Op, Parsed, Parser, Printer, Type, Version,
    attribute_kind, directive,
};

/// The attributes that [`Hints`] spells, in their order.
const HINTS: [&str; 3] = ["alignment", "nontemporal", "invariant"];

attribute_kind! {
    /// A number of bytes that an address is a multiple of.
    pub Alignment: i64 {
        summary: "an i64 that is a power of two",
        read: |attribute| I64::from_attribute(attribute).filter(|&n| n > 0 && n.count_ones() == 1),
        write: |bytes| Attribute::int(Type::I64, bytes),
    }
}

directive! {
    /// `attr-dict`, for an op whose format names all of its attributes but `alignment`,
    /// `nontemporal` and `invariant`. LLVM 24 puts those before it, as `name = value` if
    /// `open` is `=`, and as `name(value)` if it is `(`.
    pub Hints(open: Literal) {
        parse: |parser, op, open| parse_hints(parser, op, open),
        print: print_hints,
    }

    /// One keyword for `false`, and another for `true`.
    pub Either(choice: Attribute, no: Literal, yes: Literal) {
        parse: |parser, _, choice, no, yes| {
            let word = [*no, *yes].into_iter().position(|word| parser.eat(word));
            let word = word.ok_or_else(|| parser.expected(format_args!("'{no}' or '{yes}'")))?;
            *choice = Some(Attribute::bool(word == 1));
            Ok(())
        },
        print: |_, printer, choice, no, yes| {
            printer.text(if choice.and_then(Attribute::as_i64) == Some(0) { no } else { yes });
        },
    }
}

fn parse_hints(parser: &mut Parser, op: &mut NewOp, open: &str) -> Parsed {
    let def = op.def;
    let slot_of = |word: &[u8]| {
        def.slot_named(word).filter(|_| HINTS.iter().any(|hint| hint.as_bytes() == word))
    };
    while let Some(slot) = slot_of(parser.peek_keyword()).filter(|&slot| op.slot(slot).is_none()) {
        parser.tell_version(Version::Llvm24, parser.offset());
        parser.keyword()?;
        parser.expect(open)?;
        let value = match parser.peek() {
            b'0'..=b'9' => Attribute::int(Type::I64, parser.integer()?),
            _ => parser.attribute()?,
        };
        op.set_slot(slot, Some(value));
        if open == "(" {
            parser.expect(")")?;
        }
    }
    parser.attribute_dict(op)
}

fn print_hints(op: Op, printer: &mut Printer, open: &str) {
    let is_before = printer.version() >= Version::Llvm24;
    let (open, close) = if open == "=" { (" = ", "") } else { ("(", ")") };
    for name in HINTS.into_iter().filter(|_| is_before) {
        let value = op.def().slot_named(name.as_bytes()).and_then(|slot| op.slot(slot));
        if let Some(value) = value.filter(|value| value.as_i64() != Some(0)) {
            [" ", name, open].into_iter().for_each(|text| printer.text(text));
            printer.attribute_without_type(value);
            printer.text(close);
        }
    }
    let names = op.def().attributes.iter().map(|declared| declared.name);
    let spelled: Vec<_> = names.filter(|name| is_before || !HINTS.contains(name)).collect();
    printer.attribute_dict(op, DictionaryStyle::Plain, &spelled);
}
