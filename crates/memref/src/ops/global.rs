//! Buffers that live as long as the program.

use foldir_ir::{
    AnyAttribute, AnyType, Attribute, Flag, Optional, Str, SymbolName, SymbolRef, Type, Verified,
    directive, ensure, op,
};

use crate::common::checks::global_of;
use crate::constraints::{STATIC, shape_of};
use crate::{Alignment, MEMREF};

op! {
    /// Declares a buffer. Without an initial value, it is defined elsewhere.
    Global = "memref.global" in MEMREF {
        attributes: (
            sym_name: SymbolName,
            sym_visibility: Optional<Str>,
            declared as "type": AnyType,
            initial_value: Optional<AnyAttribute>,
            is_constant as "constant": Flag,
            alignment: Optional<Alignment>,
        ),
        traits: SYMBOL,
        format: "($sym_visibility^)? (`constant` $is_constant^)? $sym_name
                 `:` custom<TypeAndContents>($declared, $initial_value) `` custom<Hints>(`=`)",
        verify: verify_global,
    }
}

op! {
    /// The buffer that a `memref.global` declares.
    GetGlobal = "memref.get_global" in MEMREF {
        attributes: (global as "name": SymbolRef),
        results: (result: STATIC),
        traits: PURE,
        format: "$global `:` type($result) attr-dict",
        verify_in_scope: |op: GetGlobal, scope| {
            global_of(*op, scope, Global::DEF, op.global(), op.ty()).map(drop)
        },
    }
}

directive! {
    /// `memref<2xi8>`, and then perhaps `= dense<[1, 2]>` or `= uninitialized`
    pub(crate) TypeAndContents(declared: Attribute, contents: Attribute) {
        parse: |parser, _, declared, contents| {
            let (start, ty) = (parser.offset(), parser.ty()?);
            if !(STATIC.accepts)(ty) {
                return Err(parser.error_at(start, format_args!("expected {}", STATIC.summary)));
            }
            *declared = Some(Attribute::Type(ty));
            if parser.eat("=") {
                *contents = Some(match parser.eat("uninitialized") {
                    true => Attribute::Unit,
                    false => parser.elements_of_type(Type::tensor(shape_of(ty), ty.element()))?,
                });
            }
            Ok(())
        },
        print: |_, printer, declared, contents| {
            declared.inspect(|ty| printer.attribute(ty));
            match contents {
                None => {}
                Some(Attribute::Unit) => printer.text(" = uninitialized"),
                Some(value) => printer.list(" = ", "", [value], |out, value| out.attribute_without_type(value)),
            }
        },
    }
}

fn verify_global(op: Global) -> Verified {
    let ty = op.declared();
    ensure!((STATIC.accepts)(ty), "must declare {}, not {ty}", STATIC.summary);
    let Some(value) = op.initial_value().filter(|value| *value != Attribute::Unit) else {
        return Ok(());
    };
    let given = value.as_elements().ok_or("needs elements as its initial value")?.ty();
    ensure!(
        given.element() == ty.element() && given.shape() == ty.shape(),
        "cannot fill {ty} from {given}"
    );
    Ok(())
}
