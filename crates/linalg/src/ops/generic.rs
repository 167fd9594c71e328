//! The structured op that spells out all of itself, and the ops in the regions of all.

use foldir_arith::index_value;
use foldir_ir::{
    ANY, ArgumentNames, Attribute, Axiswise, Eval, I64, INDEX, Matched, Op, Optional, Printer,
    Rearranges, Rewrite, Str, Verified, directive, ensure, one, op, require,
};
use smallvec::SmallVec;

use crate::common::declare::*;
use crate::common::layouts::{axiswise, rearranges};
use crate::common::loops::listed_maps;
use crate::common::rules::{identity, read_through_broadcast};
use crate::common::syntax::with_operands;
use crate::{IndexingMaps, IteratorType, IteratorTypes, LINALG};

structured! { op! {
    /// Loops that run `payload` on the elements that `indexing_maps` pick.
    Generic = "linalg.generic" {
        operands: (inputs: [ANY], outputs: [SHAPED]),
        attributes: (
            indexing_maps: IndexingMaps,
            iterator_types: IteratorTypes,
            doc: Optional<Str>,
            library_call: Optional<Str>,
        ),
        format: with_operands!(
            "custom<GenericTraits>()",
            "`` custom<GenericAttributes>() terminated($payload) (`->` result-types($result_tensors)^)?"
        ),
        loops: loops,
        interfaces: [
            ArgumentNames: argument_names("out"), Axiswise: axiswise, Rearranges: rearranges,
        ],
        verify: verify_loops,
        rules: [identity],
        peepholes: [read_through_broadcast],
    }
}}

op! {
    /// Gives the new element of each output.
    Yield = "linalg.yield" in LINALG {
        operands: (values: [ANY]),
        traits: PURE | TERMINATOR,
        format: "($values^)? attr-dict (`:` type($values)^)?",
        verify: verify_parent,
    }
}

op! {
    /// The counter of loop `dim` of the op around it.
    Index = "linalg.index" in LINALG {
        attributes: (dim: I64),
        results: (result: INDEX),
        traits: PURE | LOOP_COUNTER,
        format: "$dim attr-dict `:` type($result)",
        verify: verify_parent,
        evaluate: |op: Index, eval: &mut Eval| one(eval.host().value(op.result().id())),
        rules: [only_trip],
    }
}

const ITERATORS_SLOT: usize = 1;

directive! {
    /// The declared attributes, in a dictionary or an alias of one, with the iterator types as
    /// strings.
    pub(crate) GenericTraits() {
        parse: |parser, op| {
            if parser.is_at("{") {
                parser.attribute_dict(op)?;
            } else {
                let (start, traits) = (parser.offset(), parser.attribute()?);
                let traits = traits.as_dictionary();
                for (name, value) in traits.ok_or(parser.error_at(start, "expected a dictionary"))?.iter() {
                    op.set_attribute(&name.to_string_lossy(), value.clone());
                }
            }
            let types = op.slot(ITERATORS_SLOT).and_then(Attribute::as_array);
            let types = types.map(|types| Attribute::Array(types.iter().map(iterator_type).collect()));
            op.set_slot(ITERATORS_SLOT, types);
            Ok(())
        },
        print: |op, printer| {
            let slots = op.def().sorted_slots().iter().filter(|&&slot| slot < op.def().attributes.len());
            let entries = slots.filter_map(|&slot| Some((slot, op.slot(slot)?)));
            printer.list("{", "}", entries, |printer, (slot, value)| match value.as_array() {
                Some(types) if slot == ITERATORS_SLOT => {
                    printer.list("iterator_types = [", "]", types, |printer, ty| {
                        let ty = IteratorType::DEF.value_of(ty).and_then(|own| IteratorType::DEF.spelling(own));
                        printer.list("\"", "\"", ty, Printer::text);
                    });
                }
                _ => printer.entry(op.def().slot_name(slot).as_bytes(), value),
            });
        },
    }

    /// `attrs = {…}`: the other attributes.
    pub(crate) GenericAttributes() {
        parse: |parser, op| {
            if parser.eat("attrs") {
                parser.expect("=")?;
                parser.attribute_dict(op)?;
            }
            Ok(())
        },
        print: |op, printer| {
            if !op.discardable().is_empty() {
                let entries = op.discardable();
                printer.list(" attrs =  {", "}", entries, |to, (name, value)| to.entry(name, value));
            }
        },
    }
}

/// The iterator type that a string names. Anything else stays, for the verifier to judge.
fn iterator_type(written: &Attribute) -> Attribute {
    let value = written.as_text().and_then(|name| IteratorType::DEF.value_spelled(name));
    value.map_or_else(|| written.clone(), |value| IteratorType::DEF.attribute(value))
}

fn loops(op: Generic<'_>) -> Loops<'_> {
    Loops { op: *op, maps: listed_maps(op.indexing_maps()), count: op.iterator_types().len() }
}

/// `%in` for each input, and `output` for each output.
pub(super) fn argument_names(output: &'static str) -> impl Fn(Op<'_>) -> ArgumentNames {
    move |op| {
        let mut names = SmallVec::from_elem("in", op.operands().len() - outputs_of(op).len());
        names.resize(op.operands().len(), output);
        ArgumentNames(names)
    }
}

fn verify_parent(op: Op<'_>) -> Verified {
    ensure!(op.parent_def().implements::<Loops>(), "must be directly in a structured op of linalg");
    Ok(())
}

/// `index(i)` → `0`, if that loop has one trip
fn only_trip(op: Index, rewrite: &mut Rewrite) -> Matched {
    require(Loops::of(op.parent()?).static_extents()[op.dim() as usize] == 1)?;
    let zero = index_value(rewrite, foldir_ir::Index::Static(0));
    rewrite.replace(zero)
}
