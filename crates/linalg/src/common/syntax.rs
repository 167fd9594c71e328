//! The clauses that several ops share.

use foldir_ir::directive;

use crate::ops::DefaultMaps;

/// `ins(…) outs(…)` in a format, between these two parts.
macro_rules! with_operands {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            " (`ins` `(` $inputs^ `:` type($inputs) `)`)?
              (`outs` `(` $outputs^ `:` type($outputs) `)`)? ",
            $after
        )
    };
}

/// The format of a named op, whose own clauses come `$first`.
macro_rules! named_format {
    ($first:literal) => {
        concat!(
            $first,
            $crate::common::syntax::with_operands!(
                " attr-dict",
                "custom<LateAttributes>() (`->` result-types($result_tensors)^)?"
            )
        )
    };
}

pub(crate) use {named_format, with_operands};

directive! {
    /// An attribute dictionary in a place where MLIR reads one, but never writes it.
    pub(crate) LateAttributes() {
        parse: |parser, op| parser.attribute_dict(op),
    }

    /// A result for each of the outputs that is a tensor.
    pub(crate) ResultsLike(outputs: Types, results: Types) {
        parse: |_, _, outputs, results| {
            results.extend(outputs.iter().copied().filter(|ty| ty.is_tensor()));
            Ok(())
        },
    }

    /// `indexing_maps = […]`, unless those are the op's [`DefaultMaps`].
    pub(crate) CustomMaps(maps: Attribute) {
        parse: |parser, _, maps| {
            if parser.eat("indexing_maps") {
                parser.expect("=")?;
                *maps = Some(parser.attribute()?);
            }
            Ok(())
        },
        print: |op, printer, maps| {
            let is_default = |maps| op.interface::<DefaultMaps>().is_some_and(|own| own.0 == maps);
            if let Some(maps) = maps.filter(|&maps| !is_default(maps.clone())) {
                printer.text(" indexing_maps = ");
                printer.attribute(maps);
            }
        },
    }
}
