//! The `builtin` dialect's ops.

use crate::{
    ANY, Attribute, Dialect, DictionaryStyle, Matched, NewOp, Op, Optional, Parsed, Parser,
    Printer, RegionStyle, Rewrite, Str, SymbolName, Value, Verified, ensure, op, require,
};

/// The `builtin` dialect.
pub static BUILTIN: Dialect =
    Dialect { ops: &[ModuleOp::DEF, UnrealizedConversionCast::DEF], ..Dialect::new("builtin") };

op! {
    /// A container for functions and other ops.
    ModuleOp = "builtin.module" in BUILTIN {
        attributes: (sym_name: Optional<SymbolName>, sym_visibility: Optional<Str>),
        regions: (contents: OneBlock),
        traits: ISOLATED | NO_TERMINATOR | GRAPH_REGIONS | NO_REGION_ARGUMENTS | SYMBOL | SYMBOL_TABLE,
        default_dialect: "builtin",
        parse: parse_module,
        print: print_module,
        verify: verify_module,
    }
}

fn parse_module(parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
    if parser.is_at("@") {
        op.set_attribute("sym_name", Attribute::string(parser.symbol_name()?));
    }
    parser.bracketed_properties(op)?;
    parser.attribute_dict_with_keyword(op)?;
    parser.region(op, &[])?;
    parser.complete_region(op);
    Ok(())
}

fn print_module(op: ModuleOp<'_>, printer: &mut Printer<'_>) {
    if let Some(name) = op.sym_name() {
        printer.text(" ");
        printer.symbol_name(name);
    }
    printer.properties(*op, [" <", ">"], DictionaryStyle::WithKeyword, &["sym_name"]);
    printer.text(" ");
    printer.region(op.contents(), RegionStyle { entry_arguments: true, terminator: true });
}

fn verify_module(op: Op<'_>) -> Verified {
    for (name, _) in op.discardable() {
        let shown = name.to_string_lossy();
        ensure!(
            name.contains(&b'.'),
            "takes only attributes with a dialect's prefix, not '{shown}'"
        );
    }
    Ok(())
}

op! {
    /// Stands for a conversion between types that a later pass is to settle.
    UnrealizedConversionCast = "builtin.unrealized_conversion_cast" in BUILTIN {
        operands: (inputs: [ANY]),
        results: (outputs: [ANY]),
        traits: PURE,
        format: "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
        verify: |op: Op<'_>| {
            ensure!(op.results().len() > 0, "needs at least one result");
            Ok(())
        },
        rules: [cast_to_same_types, cast_there_and_back],
    }
}

/// `cast(x : A to A)` → `x`
fn cast_to_same_types(op: UnrealizedConversionCast<'_>, rewrite: &mut Rewrite<'_>) -> Matched {
    require(op.inputs().types().eq(op.outputs().map(Value::ty)))?;
    rewrite.replace_all(op.inputs())
}

/// `cast(cast(x : A to B) : B to A)` → `x`
fn cast_there_and_back(op: UnrealizedConversionCast<'_>, rewrite: &mut Rewrite<'_>) -> Matched {
    let inner: UnrealizedConversionCast<'_> = op.inputs().next()?.defined_by()?;
    require(
        inner.outputs().eq(op.inputs()) && inner.inputs().types().eq(op.outputs().map(Value::ty)),
    )?;
    rewrite.replace_all(inner.inputs())
}
