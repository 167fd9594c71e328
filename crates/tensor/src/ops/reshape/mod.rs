//! The ops that give the same elements, in the same row-major order, another shape.

mod groups;
mod layouts;
mod rules;

use foldir_ir::{
    Eval, Evaluated, I64Array, INDEX, IndexList, RANKED_TENSOR, Rearranges, Verified, Version,
    ensure, one, op, same_type,
};
use foldir_numeric::Fault;

pub use self::groups::{ranges as group_ranges, verify_groups};
pub use self::layouts::RESHAPER;
use self::layouts::rearranges;
use self::rules::*;
use crate::common::constants::rearrange_splat;
use crate::common::indices::{Extents, to_extents, to_indices};
use crate::constraints::{EXTENTS, TENSOR_TYPE, shape_of};
use crate::ops::create::view_of_empty;
use crate::{Groups, Reassociation, TENSOR};

/// The most dimensions that a shape computed at run time may have.
const MAX_RANK: usize = 1 << 16;

op! {
    /// `source` with the extents that `shape` holds.
    Reshape = "tensor.reshape" in TENSOR {
        operands: (source: TENSOR_TYPE, shape: EXTENTS),
        results: (result: TENSOR_TYPE),
        traits: PURE | VIEW,
        format: "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
        result_name: "reshape",
        verify: verify_reshape,
        evaluate: evaluate_reshape,
        rules: [rearrange_splat, reshape_of_reshape, identity_reshape],
    }
}

op! {
    /// `src` with each dimension split into a group of them.
    ExpandShape = "tensor.expand_shape" in TENSOR {
        operands: (src: RANKED_TENSOR, output_shape: [INDEX]),
        attributes: (reassociation: Reassociation, static_output_shape: I64Array),
        results: (result: RANKED_TENSOR),
        traits: PURE | VIEW,
        format: "$src $reassociation `output_shape` index-list($output_shape, $static_output_shape)
                 attr-dict `:` type($src) `into` type($result)",
        result_name: "expanded",
        interfaces: [Rearranges: rearranges],
        verify: |op: ExpandShape| {
            op.sizes().verify("output extents", shape_of(op.ty()).len())?;
            ensure!(
                op.version() < Version::Llvm24 || op.static_output_shape() == shape_of(op.ty()),
                "needs an output shape that is static just where {} is, and alike, in LLVM 24",
                op.ty()
            );
            verify_groups(op.reassociation(), op.ty(), op.src().ty())
        },
        evaluate: evaluate_expand,
        rules: [
            same_type,
            regroup_constant,
            undo_regrouping,
            expand_of_expand,
            expand_of_collapse,
            expand_of_cast,
            regroup_scalars,
        ],
        peepholes: [view_of_empty],
    }
}

op! {
    /// `src` with each group of dimensions merged into one.
    CollapseShape = "tensor.collapse_shape" in TENSOR {
        operands: (src: RANKED_TENSOR),
        attributes: (reassociation: Reassociation),
        results: (result: RANKED_TENSOR),
        traits: PURE | VIEW,
        format: "$src $reassociation attr-dict `:` type($src) `into` type($result)",
        result_name: "collapsed",
        interfaces: [Rearranges: rearranges],
        verify: verify_collapse,
        evaluate: evaluate_collapse,
        rules: [
            same_type,
            regroup_constant,
            undo_regrouping,
            collapse_of_collapse,
            collapse_of_expand,
            regroup_scalars,
            collapse_of_cast,
        ],
        peepholes: [view_of_empty],
    }
}

impl<'a> ExpandShape<'a> {
    fn sizes(self) -> IndexList<'a> {
        IndexList { numbers: self.static_output_shape(), values: self.output_shape() }
    }
}

fn verify_collapse(op: CollapseShape) -> Verified {
    let (from, to) = (op.src().ty(), op.ty());
    verify_groups(op.reassociation(), from, to)?;
    // LLVM 22 lets any tensor collapse to rank 0.
    if op.version() >= Version::Llvm24 && from.has_static_shape() {
        ensure!(from.element_count() == to.element_count(), "cannot fit {from} exactly into {to}");
    }
    Ok(())
}

fn verify_reshape(op: Reshape) -> Verified {
    let (from, shape, to) = (op.source().ty(), op.shape().ty(), op.ty());
    ensure!(from.element() == to.element(), "cannot change the element type of {from} to {to}'s");
    if from.has_static_shape() && to.has_static_shape() {
        ensure!(from.element_count() == to.element_count(), "cannot fit {from} exactly into {to}");
    }
    if let Some(rank) = to.rank() {
        ensure!(shape_of(shape) == [rank as i64], "needs {rank} extents for {to}, not {shape}");
    }
    Ok(())
}

fn evaluate_reshape(_: Reshape, eval: &mut Eval) -> Evaluated {
    let [source, shape] = eval.operands();
    if shape.len() > MAX_RANK {
        return Err(Fault::limit("the rank of a reshaped tensor"));
    }
    one(source.reshape(&to_extents(to_indices(shape)?)?))
}

/// The extent that each group of `expanded` collapses to.
fn collapsed_extents(groups: Groups, expanded: &[usize]) -> Result<Extents, Fault> {
    let product = |group: &[usize]| match group.contains(&0) {
        true => Some(0),
        false => group.iter().try_fold(1_usize, |product, &extent| product.checked_mul(extent)),
    };
    let extents: Option<Extents> =
        group_ranges(groups).map(|group| product(&expanded[group])).collect();
    extents.ok_or(Fault::limit("a collapsed extent"))
}

fn evaluate_expand(op: ExpandShape, eval: &mut Eval) -> Evaluated {
    let ([source], extents) = (eval.operands(), to_extents(op.sizes().evaluate(eval)?)?);
    if *collapsed_extents(op.reassociation(), &extents)? != *source.shape() {
        return Err(Fault::undefined("the output shape does not multiply to the source's"));
    }
    one(source.reshape(&extents))
}

fn evaluate_collapse(op: CollapseShape, eval: &mut Eval) -> Evaluated {
    let [source] = eval.operands();
    one(source.reshape(&collapsed_extents(op.reassociation(), source.shape())?))
}
