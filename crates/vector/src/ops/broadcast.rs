//! Repeating a scalar or a vector.

use foldir_arith::{replace_with_splat, splat, spread_poison};
use foldir_ir::{
    ANY, Eval, Evaluated, Matched, Repetition, Rewrite, Verified, ensure, one, op, same_type,
};
use foldir_numeric::Fault;

use crate::VECTOR;
use crate::common::shape::{Extent, extents, verify_lanes};
use crate::constraints::ANY_VECTOR;

op! {
    /// A scalar or vector, repeated along new leading dimensions and along those of extent one.
    Broadcast = "vector.broadcast" in VECTOR {
        operands: (source: ANY),
        results: (vector: ANY_VECTOR),
        traits: PURE,
        format: "$source attr-dict `:` type($source) `to` type($vector)",
        interfaces: [Repetition = Repetition::Broadcast],
        verify: verify_broadcast,
        evaluate: broadcast,
        rules: [same_type, broadcast_splat, spread_poison, broadcast_twice],
    }
}

fn verify_broadcast(op: Broadcast) -> Verified {
    let (from, to) = (op.source().ty(), op.ty());
    verify_lanes(op.source(), to)?;
    let [sources, targets] = [from, to].map(|ty| extents(ty).into_iter().rev());
    ensure!(sources.len() <= targets.len(), "cannot lower the rank from {from} to {to}");
    ensure!(
        sources.zip(targets).all(|(source, target)| source == target || source == Extent::fixed(1)),
        "can only stretch a fixed extent of 1, so {from} cannot become {to}"
    );
    Ok(())
}

fn broadcast(op: Broadcast, eval: &mut Eval) -> Evaluated {
    let [source] = eval.operands();
    one(source.broadcast(&op.ty().extents().ok_or(Fault::limit("the extents of a vector"))?))
}

/// `broadcast(scalar or splat)` → a splat
fn broadcast_splat(op: Broadcast, rewrite: &mut Rewrite) -> Matched {
    replace_with_splat(rewrite, splat(op.source())?)
}

/// `broadcast(broadcast(x))` → `broadcast(x)`
fn broadcast_twice(op: Broadcast, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace_with(Broadcast::new(op.source().defined_by::<Broadcast>()?.source(), op.ty()))
}
