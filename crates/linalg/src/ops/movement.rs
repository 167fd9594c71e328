//! The structured ops that only move elements.

use foldir_ir::{
    AffineMap, Axes, DYNAMIC, I64Array, ImpliedRegion, Matched, NewOp, Rearranges, Rewrite, Shape,
    Type, Value, Verified, ensure,
};
use foldir_tensor::{Dim, Empty};

use super::fill::refill;
use crate::common::declare::*;
use crate::common::layouts::rearranges;
use crate::common::payload::{IMPLIED_REGION, Payload};
use crate::common::rules::identity;
use crate::common::verify::{distinct_dimensions, other_dimensions};
use crate::constraints::shape_of;

/// The format of an op with one input, one output and this list.
macro_rules! format_with {
    ($list:literal) => {
        concat!(
            "custom<LateAttributes>() `ins` `(` $input `:` type($input) `)`
             `outs` `(` $init `:` type($init) `)` ",
            $list,
            " ` ` attr-dict custom<ResultsLike>(ref(type($init)), type($result_tensors))"
        )
    };
}

structured! { op! {
    /// `input` with its dimensions reordered: dimension `i` of the result is its `permutation[i]`.
    Transpose = "linalg.transpose" {
        operands: (input: SHAPED, init: SHAPED),
        attributes: (permutation: I64Array),
        format: format_with!("`permutation` `=` $permutation"),
        result_name: "transposed",
        loops: transpose_loops,
        interfaces: [Payload = Payload::Move, ImpliedRegion = IMPLIED_REGION, Rearranges: rearranges],
        verify: verify_transpose,
        rules: [identity, merge_transposes, transpose_of_broadcast, transpose_of_fill],
    }
}}

structured! { op! {
    /// `input` repeated along new `dimensions`.
    Broadcast = "linalg.broadcast" {
        operands: (input: SHAPED, init: SHAPED),
        attributes: (dimensions: I64Array),
        format: format_with!("`dimensions` `=` $dimensions"),
        result_name: "broadcasted",
        loops: broadcast_loops,
        interfaces: [Payload = Payload::Move, ImpliedRegion = IMPLIED_REGION],
        verify: verify_broadcast,
        rules: [identity, broadcast_of_broadcast],
    }
}}

impl Broadcast<'_> {
    /// The dimension of the result that each of the input becomes.
    fn kept(self) -> Axes {
        other_dimensions(self.dimensions(), shape_of(self.init().ty()).len())
    }
}

/// Where each dimension ends up under `permutation`.
pub(crate) fn inverse(permutation: &[i64]) -> Axes {
    let mut places = Axes::from_elem(0, permutation.len());
    permutation.iter().enumerate().for_each(|(place, &dim)| places[dim as usize] = place);
    places
}

fn transpose_loops(op: Transpose<'_>) -> Loops<'_> {
    let rank = op.permutation().len();
    Loops::owning(
        *op,
        [AffineMap::projection(rank, inverse(op.permutation())), AffineMap::identity(rank)],
    )
}

fn broadcast_loops(op: Broadcast<'_>) -> Loops<'_> {
    let rank = shape_of(op.init().ty()).len();
    Loops::owning(*op, [AffineMap::projection(rank, op.kept()), AffineMap::identity(rank)])
}

fn verify_transpose(op: Transpose<'_>) -> Verified {
    let (input, init, permutation) = (op.input().ty(), op.init().ty(), op.permutation());
    let shape = shape_of(input);
    let order =
        distinct_dimensions(permutation, shape.len()).filter(|all| all.len() == shape.len());
    let order = order
        .ok_or_else(|| format!("needs each dimension of {input} once, not {permutation:?}"))?;
    let permuted: Shape = order.iter().map(|&dim| shape[dim]).collect();
    ensure!(*permuted == *shape_of(init), "gives {}, not {init}", input.with_shape(&permuted));
    verify_loops(*op)
}

fn verify_broadcast(op: Broadcast<'_>) -> Verified {
    let (input, init, dimensions) = (op.input().ty(), op.init().ty(), op.dimensions());
    let shape = shape_of(init);
    ensure!(
        distinct_dimensions(dimensions, shape.len()).is_some(),
        "needs different dimensions of {init}, not {dimensions:?}"
    );
    ensure!(
        op.kept().iter().map(|&dim| &shape[dim]).eq(shape_of(input)),
        "cannot make {init} from {input} by adding the dimensions {dimensions:?}"
    );
    verify_loops(*op)
}

/// Plans a transpose of `input` into a new `tensor.empty`.
pub(crate) fn transposed<'a>(
    rewrite: &mut Rewrite<'a>,
    input: Value<'a>,
    order: &[usize],
) -> NewOp {
    let extents = shape_of(input.ty());
    let size = |&dim: &usize| {
        let dim = foldir_arith::index_value(rewrite, foldir_ir::Index::Static(dim as i64));
        rewrite.add(Dim::new(input, dim, Type::INDEX))
    };
    let sizes = Vec::from_iter(order.iter().filter(|&&dim| extents[dim] == DYNAMIC).map(size));
    let ty = input.ty().with_shape(&order.iter().map(|&dim| extents[dim]).collect::<Shape>());
    let init = rewrite.add(Empty::new(sizes, ty));
    Transpose::new(input, init, &order.iter().map(|&dim| dim as i64).collect::<Shape>(), [ty])
}

/// `transpose(transpose(x))` → `transpose(x)`
fn merge_transposes(op: Transpose, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<Transpose>()?;
    let order: Shape =
        op.permutation().iter().map(|&dim| inner.permutation()[dim as usize]).collect();
    rewrite.replace_with(Transpose::new(inner.input(), op.init(), &order, [op.ty()]))
}

/// `transpose(broadcast(x))` → `broadcast(transpose(x))`, which moves less
fn transpose_of_broadcast<'a>(op: Transpose<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let inner = op.input().defined_by::<Broadcast>().filter(|_| op.input().has_one_use())?;
    let (kept, places) = (inner.kept(), inverse(op.permutation()));
    let in_input = |&dim: &i64| kept.binary_search(&(dim as usize)).ok();
    let order: Axes = op.permutation().iter().filter_map(in_input).collect();
    let mut added: Shape =
        inner.dimensions().iter().map(|&dim| places[dim as usize] as i64).collect();
    added.sort_unstable();
    let small = transposed(rewrite, inner.input(), &order);
    let small = rewrite.add(small);
    rewrite.replace_with(Broadcast::new(small, op.init(), &added, [op.ty()]))
}

/// `transpose(fill(v) into y)` → `fill(v into y)`
fn transpose_of_fill(op: Transpose, rewrite: &mut Rewrite) -> Matched {
    refill(rewrite, op.input(), op.init())
}

/// `broadcast(broadcast(x))` → `broadcast(x)`
fn broadcast_of_broadcast(op: Broadcast, rewrite: &mut Rewrite) -> Matched {
    let (inner, kept) = (op.input().defined_by::<Broadcast>()?, op.kept());
    let earlier = inner.dimensions().iter().map(|&dim| kept[dim as usize] as i64);
    let mut added: Shape = earlier.chain(op.dimensions().iter().copied()).collect();
    added.sort_unstable();
    rewrite.replace_with(Broadcast::new(inner.input(), op.init(), &added, [op.ty()]))
}
