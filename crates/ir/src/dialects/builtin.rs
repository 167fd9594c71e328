//! The `builtin` dialect's ops.

use crate::{
    ANY, Dialect, Matched, Op, Optional, Rewrite, Str, SymbolName, Value, Verified, ensure, op,
    require,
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
        format: "($sym_name^)? prop-dict-with-keyword $contents",
        verify: verify_module,
    }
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
