//! The sums of products that may list their own indexing maps.

use foldir_ir::{ANY, BlockId, Body, ImpliedRegion, Op, OpId, Optional, Verified, ensure};

use super::named::{DefaultMaps, Notation, noted_loops, verify_named};
use crate::attributes::maps_attribute;
use crate::common::declare::*;
use crate::common::loops::listed_maps;
use crate::common::payload::{IMPLIED_REGION, Payload};
use crate::common::syntax::named_format;
use crate::{IndexingMaps, TypeFn};

structured! { ops! {
    /// A sum of products over the loops that the output lacks, which is added to the output.
    Contraction {
        operands: (inputs: [ANY], outputs: [SHAPED]),
        attributes: (indexing_maps: Optional<IndexingMaps>, cast: Optional<TypeFn>),
        format: named_format!("`` custom<CustomMaps>($indexing_maps)"),
        loops: loops,
        interfaces: [ImpliedRegion = ImpliedRegion(complete), DefaultMaps: default_maps],
        verify: verify_contraction,
    }
    /// A matrix product. Its maps may transpose or broadcast the inputs.
    Matmul = "linalg.matmul" {
        interfaces: [Payload = Payload::Products, Notation = Notation("mnk: m k, k n -> m n")],
    }
    /// Matrix products.
    BatchMatmul = "linalg.batch_matmul" {
        interfaces: [Payload = Payload::Products, Notation = Notation("bmnk: b m k, b k n -> b m n")],
    }
    /// The sum of matrix products.
    BatchReduceMatmul = "linalg.batch_reduce_matmul" {
        interfaces: [Payload = Payload::Products, Notation = Notation("bmnk: b m k, b k n -> m n")],
    }
    /// Any contraction of two tensors.
    Contract = "linalg.contract" {
        attributes: (indexing_maps: IndexingMaps, cast: Optional<TypeFn>),
        interfaces: [Payload = Payload::Products],
    }
    /// Any contraction of two tensors, each followed by the scales of its blocks.
    ScaledContract = "linalg.scaled_contract" {
        attributes: (indexing_maps: IndexingMaps, cast: Optional<TypeFn>),
        traits: SINCE_24,
        interfaces: [Payload = Payload::Scaled],
    }
}}

fn loops(op: Contraction<'_>) -> Option<Loops<'_>> {
    op.indexing_maps().map(|maps| Loops::new(*op, listed_maps(maps))).or_else(|| noted_loops(*op))
}

fn default_maps(op: Op<'_>) -> Option<DefaultMaps> {
    Some(DefaultMaps(maps_attribute(op.interface::<Notation>()?.maps(3, |_| [1; 2]))))
}

/// Builds the region, and spells out the [`DefaultMaps`] as MLIR does.
pub(super) fn complete(body: &mut Body, id: OpId, block: BlockId) -> Verified {
    let op = body.op(id);
    if let Some(slot) =
        op.def().slot_named(b"indexing_maps").filter(|&slot| op.slot(slot).is_none())
    {
        body.set_slot(id, slot, op.interface::<DefaultMaps>().map(|maps| maps.0));
    }
    (IMPLIED_REGION.0)(body, id, block)
}

fn verify_contraction(op: Op<'_>) -> Verified {
    verify_named(op)?;
    let loops = Loops::of(op);
    let factors = if op.is::<ScaledContract>() { [0, 2, 4] } else { [0, 1, 2] };
    ensure!(
        factors.iter().all(|&position| loops.maps[position].as_projection().is_some()),
        "needs indexing maps that only permute the loops and leave some out"
    );
    let [a, b, out] = factors.map(|position| loops.maps[position].used_inputs());
    ensure!(out.contains(&false), "needs a loop to sum over");
    let Some(notation) = op.interface::<Notation>() else {
        let is_placed = |index: usize| out[index] || (a[index] && b[index]);
        ensure!((0..loops.count).all(is_placed), "needs each loop in its output or in both inputs");
        return Ok(());
    };
    for (position, (own, usual)) in loops.maps.iter().zip(notation.maps(3, |_| [1; 2])).enumerate()
    {
        let (own, usual) = (own.used_inputs(), usual.used_inputs());
        let is_broadcast = position < 2
            && own.len() == usual.len()
            && own.last() == Some(&true)
            && own.iter().zip(&usual).all(|(&own, &usual)| usual || !own);
        ensure!(own == usual || is_broadcast, "cannot index operand #{position} by those loops");
    }
    Ok(())
}
