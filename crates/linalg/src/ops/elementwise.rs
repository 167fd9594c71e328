//! The named ops that work on one element at a time, and that take attributes.

use foldir_ir::{
    ANY, AffineMap, AttributeKind, Axiswise, ImpliedRegion, Matched, Op, Optional, Printer,
    Rewrite, Version, directive, require,
};

use super::contraction::complete;
use super::fill::copy_of_fill;
use super::named::{DefaultMaps, NAMED_FORMAT, same_shape_loops, verify_named};
use crate::attributes::maps_attribute;
use crate::common::declare::*;
use crate::common::layouts::axiswise;
use crate::common::loops::listed_maps;
use crate::common::payload::{IMPLIED_REGION, Payload};
use crate::common::syntax::named_format;
use crate::constraints::shape_of;
use crate::{ElementwiseKind, Fill, IndexingMaps, TypeFn};

structured! { op! {
    /// A function of the elements that its maps pick.
    Elementwise = "linalg.elementwise" {
        operands: (inputs: [ANY], outputs: [SHAPED]),
        attributes: (kind: ElementwiseKind, indexing_maps: Optional<IndexingMaps>),
        format: named_format!("custom<KindOfFunction>($kind) `` custom<CustomMaps>($indexing_maps)"),
        loops: loops,
        interfaces: [
            Payload: payload,
            ImpliedRegion = ImpliedRegion(complete),
            DefaultMaps: default_maps,
            Axiswise: axiswise,
        ],
        verify: verify_named,
    }
}}

structured! { op! {
    /// The input, converted to the element type of the output.
    CopyOp = "linalg.copy" {
        operands: (inputs: [ANY], outputs: [SHAPED]),
        attributes: (cast: Optional<TypeFn>),
        format: NAMED_FORMAT,
        loops: same_shape_loops,
        interfaces: [Payload = Payload::Convert, ImpliedRegion = IMPLIED_REGION, Axiswise: axiswise],
        verify: verify_named,
        rules: [copy_onto_itself, copy_of_fill, copy_over_fill],
    }
}}

directive! {
    /// `kind=#linalg.elementwise_kind<exp>` in LLVM 22, and `<exp>` in LLVM 24.
    pub(crate) KindOfFunction(kind: Attribute) {
        parse: |parser, _, kind| {
            let (start, is_named) = (parser.offset(), parser.eat("kind"));
            parser.tell_version(if is_named { Version::Llvm22 } else { Version::Llvm24 }, start);
            *kind = Some(match is_named {
                true => parser.expect("=").and_then(|()| parser.attribute())?,
                false => parser.enum_attribute(ElementwiseKind::DEF)?,
            });
            Ok(())
        },
        print: |_, printer, kind| match (kind, printer.version()) {
            (Some(kind), Version::Llvm22) => printer.list("kind=", "", [kind], Printer::attribute),
            (Some(kind), Version::Llvm24) => printer.enum_attribute(ElementwiseKind::DEF, kind),
            (None, _) => {}
        },
    }
}

fn loops(op: Elementwise<'_>) -> Loops<'_> {
    op.indexing_maps()
        .map_or_else(|| same_shape_loops(*op), |maps| Loops::new(*op, listed_maps(maps)))
}

/// The region is built before the op is verified, so its kind may be anything.
fn payload(op: Op<'_>) -> Option<Payload> {
    op.slot(0).and_then(ElementwiseKind::from_attribute).map(Payload::Apply)
}

fn default_maps(op: Op<'_>) -> Option<DefaultMaps> {
    let rank = shape_of(op.operands().next_back()?.ty()).len();
    Some(DefaultMaps(maps_attribute(op.operands().map(|_| AffineMap::identity(rank)))))
}

/// `copy(x into x)` → `x`
fn copy_onto_itself(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operand(0) == op.operand(1))?;
    rewrite.replace_all(op.results().map(|_| op.operand(0)))
}

/// `copy(x into fill(y))` → `copy(x into y)`
fn copy_over_fill(op: Op, rewrite: &mut Rewrite) -> Matched {
    rewrite.set_operand(op, 1, op.operand(1).defined_by::<Fill>()?.operand(1))
}
