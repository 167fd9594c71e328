//! The named ops whose loops and region are fixed. A [`table`] says what each computes, and its
//! syntax, verifier, region and value all follow from that.

/// Declares a family of named ops from rows of `View = "name": payload, "notation";`.
macro_rules! named_ops {
    (
        $(#[doc = $family_doc:literal])*
        $family:ident { $(attributes: $attributes:tt,)? loops: $loops:expr, verify: $verify:expr, }
        $($(#[doc = $doc:literal])* $view:ident = $name:literal: $payload:expr $(, $notation:literal)?;)+
    ) => {
        structured! { ops! {
            $(#[doc = $family_doc])*
            $family {
                operands: (inputs: [ANY], outputs: [SHAPED]),
                $(attributes: $attributes,)?
                format: NAMED_FORMAT,
                loops: $loops,
                interfaces: [ImpliedRegion = IMPLIED_REGION, DerivedAttribute: memoized_maps, Axiswise: axiswise],
                verify: $verify,
            }
            $($(#[doc = $doc])* $view = $name {
                interfaces: [Payload = $payload $(, Notation = Notation($notation))?],
            })+
        }}
    };
}

mod notation;
mod table;

use foldir_ir::{
    ANY, AffineMap, Attribute, Axiswise, DerivedAttribute, ImpliedRegion, Op, Verified, Version,
    ensure, interface,
};

pub(crate) use self::notation::Notation;
pub use self::table::*;
use crate::attributes::{dense_steps, maps_attribute};
use crate::common::declare::*;
use crate::common::layouts::axiswise;
use crate::common::payload::{IMPLIED_REGION, Payload, payload_of};
use crate::common::syntax::named_format;
use crate::constraints::shape_of;

pub(crate) const NAMED_FORMAT: &str = named_format!("");

/// The indexing maps that an op has unless it lists its own.
pub(crate) struct DefaultMaps(pub(crate) Attribute);
interface!(DefaultMaps);

/// A loop along each dimension of the output, which all inputs but the scalars share.
pub(crate) fn same_shape_loops(op: Op<'_>) -> Loops<'_> {
    let rank_of = |ty| shape_of(ty).len();
    let rank = op.operands().next_back().map_or(0, |output| rank_of(output.ty()));
    let map = |ty| AffineMap::projection(rank, 0..if rank_of(ty) == 0 { 0 } else { rank });
    Loops::owning(op, op.operands().types().map(map))
}

/// The loops that the op's [`Notation`] gives.
pub(crate) fn noted_loops(op: Op<'_>) -> Option<Loops<'_>> {
    let lists = op.to::<Windowed>().map_or([None; 2], |op| [op.strides(), op.dilations()]);
    let steps = |window| {
        lists.map(|list| {
            list.and_then(dense_steps).and_then(|all| all.get(window).to_i64()).unwrap_or(1)
        })
    };
    Some(Loops::owning(op, op.interface::<Notation>()?.maps(op.operands().len(), steps)))
}

/// MLIR keeps the maps of such an op on it, and shows them in generic syntax.
pub(crate) fn memoized_maps(op: Op<'_>) -> Option<DerivedAttribute> {
    op.def().implements::<Notation>().then_some(DerivedAttribute {
        name: "linalg.memoized_indexing_maps",
        value: |op| maps_attribute(Loops::of(op).maps.into_iter().map(|map| map.into_owned())),
    })
}

/// Checks an op that has a [`Payload`].
pub(crate) fn verify_named(op: Op<'_>) -> Verified {
    payload_of(op)?;
    verify_loops(op)
}

fn verify_pointwise(op: Op<'_>) -> Verified {
    let version = op.version();
    ensure!(version < Version::Llvm24, "is not in {version}, which has linalg.elementwise for it");
    verify_named(op)
}

fn verify_windowed(op: Windowed<'_>) -> Verified {
    let count = op.interface::<Notation>().map_or(0, Notation::windows);
    for (name, steps) in [("strides", op.strides()), ("dilations", op.dilations())] {
        let steps = steps.and_then(dense_steps);
        ensure!(steps.is_none_or(|steps| steps.len() == count), "needs {count} {name}");
        ensure!(
            steps.is_none_or(|steps| steps.iter().all(|step| !step.is_zero())),
            "has {name} of 0"
        );
    }
    verify_named(*op)
}
