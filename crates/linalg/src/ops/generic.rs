//! The structured op that spells out all of itself, and the ops in the regions of all.

use std::collections::HashSet;

use foldir_arith::index_value;
use foldir_ir::{
    ANY, ArgumentNames, Attribute, AttributeKind, Axiswise, Body, Eval, I32Array, I64, INDEX,
    Matched, Op, OpId, Optional, Printer, Rearranges, Rewrite, Str, Value, Verified, directive,
    ensure, one, op, require,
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
        peepholes: [read_through_broadcast, drop_unused_output],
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

const MAPS_SLOT: usize = 0;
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

/// `a, unused = generic(…)` → `a = generic(…)`, as when only the maximum of an argmax is wanted
fn drop_unused_output(op: Generic, rewrite: &mut Rewrite) -> Matched {
    require(op.results().len() > 1 && !op.is_unused())?;
    let loops = Loops::of(*op);
    let (result, dead) =
        op.results().enumerate().filter(|(_, own)| own.is_unused()).find_map(|(index, _)| {
            let position = loops.input_count() + index;
            let mut is_sized = vec![false; loops.count];
            loops
                .plain_dimensions()
                .filter(|own| own.1 != position)
                .for_each(|own| is_sized[own.0] = true);
            require(!is_sized.contains(&false))?;
            Some((index, serving_only(&loops, index)?))
        })?;
    let (id, position) = (op.id(), loops.input_count() + result);
    let (block, last) = (loops.block().id(), loops.block().last_op()?.id());
    let mut maps = op.indexing_maps().to_vec();
    maps.remove(position);
    let sizes = [op.inputs().len() as i64, op.outputs().len() as i64 - 1];
    rewrite.edit(move |body: &mut Body| {
        body.retain_operands(last, |own| own != result);
        dead.into_iter().for_each(|op| body.erase(op));
        body.retain_arguments(block, |own| own != position);
        body.retain_operands(id, |own| own != position);
        body.set_slot(id, MAPS_SLOT, Some(Attribute::Array(maps.into())));
        body.set_slot(id, Generic::DEF.attributes.len(), Some(I32Array::to_attribute(&sizes)));
        body.retain_results(id, |own| own != result);
    })
}

/// The ops that only the output at `index` needs, last first, if no others read its element.
fn serving_only(loops: &Loops, index: usize) -> Option<Vec<OpId>> {
    let (block, mut dead) = (loops.block(), Vec::new());
    let (last, mut is_dead) = (block.last_op()?, HashSet::new());
    let serves_no_other = |value: Value, is_dead: &HashSet<OpId>| {
        value.uses().all(|usage| {
            is_dead.contains(&usage.user().id())
                || (usage.user(), usage.position()) == (last, index)
        })
    };
    for op in std::iter::successors(last.prev(), |op| op.prev()) {
        if op.is_removable() && op.results().all(|result| serves_no_other(result, &is_dead)) {
            is_dead.insert(op.id());
            dead.push(op.id());
        }
    }
    serves_no_other(block.argument(loops.input_count() + index), &is_dead).then_some(dead)
}

/// `index(i)` → `0`, if that loop has one trip
fn only_trip(op: Index, rewrite: &mut Rewrite) -> Matched {
    require(Loops::of(op.parent()?).static_extents()[op.dim() as usize] == 1)?;
    let zero = index_value(rewrite, foldir_ir::Index::Static(0));
    rewrite.replace(zero)
}
