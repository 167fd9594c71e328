//! The part of the `vector` dialect that `arith` code relies on: broadcasts.

use foldir_ir::{
    ANY, Eval, Evaluated, Matched, Repetition, Rewrite, Type, TypeKind, Verified, ensure, one, op,
    same_type,
};
use foldir_numeric::Fault;

use crate::VECTOR;
use crate::common::constants::{replace_with_splat, splat};
use crate::common::rules::spread_poison;
use crate::constraints::VECTORS;

op! {
    /// A scalar or vector, repeated along new leading dimensions and along those of extent one.
    Broadcast = "vector.broadcast" in VECTOR {
        operands: (source: ANY),
        results: (vector: VECTORS),
        traits: PURE,
        format: "$source attr-dict `:` type($source) `to` type($vector)",
        interfaces: [Repetition = Repetition::Broadcast],
        verify: verify_broadcast,
        evaluate: broadcast,
        rules: [same_type, broadcast_splat, spread_poison, broadcast_twice],
    }
}

/// Each extent of a vector type, with whether it is scalable, from the last to the first.
fn trailing_dimensions(ty: Type) -> impl ExactSizeIterator<Item = (i64, bool)> {
    let (shape, scalable) = match ty.kind() {
        TypeKind::Vector { shape, scalable, .. } => (&shape[..], &scalable[..]),
        _ => Default::default(),
    };
    shape.iter().enumerate().rev().map(|(dim, &extent)| (extent, scalable.contains(&dim)))
}

fn verify_broadcast(op: Broadcast) -> Verified {
    let (from, to) = (op.source().ty(), op.ty());
    let element = if from.is_vector() { from.element() } else { from };
    ensure!(element == to.element(), "needs a scalar or vector of {}, not {from}", to.element());
    let (sources, targets) = (trailing_dimensions(from), trailing_dimensions(to));
    ensure!(sources.len() <= targets.len(), "cannot lower the rank from {from} to {to}");
    ensure!(
        sources.zip(targets).all(|(source, target)| source == target || source == (1, false)),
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
