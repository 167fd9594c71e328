//! Reading and writing the slices that a tensor of coordinates addresses.

use foldir_ir::{
    Eval, Evaluated, Flag, I64Array, RANKED_TENSOR, Shape, Type, Verified, ensure, one, op,
};
use foldir_numeric::{Fault, Indexing};

use crate::TENSOR;
use crate::common::constants::rearrange_splat;
use crate::common::indices::Extents;
use crate::constraints::{COORDINATES, shape_of};

op! {
    /// For each row of `indices`, the slice of `source` with those coordinates in `gather_dims`.
    Gather = "tensor.gather" in TENSOR {
        operands: (source: RANKED_TENSOR, indices: COORDINATES),
        attributes: (gather_dims: I64Array, unique: Flag),
        results: (result: RANKED_TENSOR),
        traits: PURE,
        format: "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)?
                 attr-dict `:` functional-type(operands, results)",
        result_name: "gather",
        verify: |op: Gather| {
            verify_slices(op.source().ty(), op.indices().ty(), op.gather_dims(), op.ty())
        },
        evaluate: evaluate_gather,
        rules: [rearrange_splat],
    }
}

op! {
    /// `dest` with the slices that `indices` address in `scatter_dims` taken from `source`.
    Scatter = "tensor.scatter" in TENSOR {
        operands: (source: RANKED_TENSOR, dest: RANKED_TENSOR, indices: COORDINATES),
        attributes: (scatter_dims: I64Array, unique: Flag),
        results: (result: RANKED_TENSOR),
        traits: PURE,
        format: "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)`
                 (`unique` $unique^)? attr-dict `:` functional-type(operands, results)",
        result_name: "scatter",
        verify: |op: Scatter| {
            ensure!(op.unique(), "needs 'unique': to write a slice twice has no meaning");
            verify_slices(op.dest().ty(), op.indices().ty(), op.scatter_dims(), op.source().ty())
        },
        evaluate: evaluate_scatter,
    }
}

/// The shape of the slices of `whole` at `dims`, one for each row of `indices`. The addressed
/// dimensions have the extent `unit`, or are left out.
fn slices_shape<T: Copy>(
    whole: &[T],
    indices: &[T],
    dims: &[i64],
    unit: Option<T>,
) -> impl Iterator<Item = T> {
    let rows = &indices[..indices.len().saturating_sub(1)];
    let extent =
        move |(dim, &extent)| if dims.binary_search(&dim).is_ok() { unit } else { Some(extent) };
    rows.iter().copied().chain((0..).zip(whole).filter_map(extent))
}

fn verify_slices(whole: Type, indices: Type, dims: &[i64], slices: Type) -> Verified {
    let (shape, count) = (shape_of(whole), dims.len() as i64);
    let (Some(&first), Some(&last)) = (dims.first(), dims.last()) else {
        return Err("needs at least one dimension to address".into());
    };
    ensure!(
        dims.is_sorted_by(|a, b| a < b) && first >= 0 && last < shape.len() as i64,
        "needs dimensions of {whole} in rising order, not {dims:?}"
    );
    ensure!(
        shape_of(indices).last() == Some(&count),
        "addresses {count} dimensions, which must be the last extent of {indices}"
    );
    let expected = |unit| {
        whole.with_shape(&slices_shape(shape, shape_of(indices), dims, unit).collect::<Shape>())
    };
    ensure!(
        slices == expected(Some(1)) || slices == expected(None),
        "addresses slices that make up {} or {}, not {slices}",
        expected(Some(1)),
        expected(None)
    );
    Ok(())
}

fn to_axes(dims: &[i64]) -> Extents {
    dims.iter().map(|&dim| dim as usize).collect()
}

fn evaluate_gather(op: Gather, eval: &mut Eval) -> Evaluated {
    let ([source, indices], dims) = (eval.operands(), op.gather_dims());
    let slices =
        source.gather(indices, Indexing { batch_dims: 0, dims: &to_axes(dims) }, eval.context())?;
    let unit = (op.ty().rank() != Some(slices.rank())).then_some(1);
    let extents: Extents = slices_shape(source.shape(), indices.shape(), dims, unit).collect();
    one(slices.reshape(&extents))
}

fn evaluate_scatter(op: Scatter, eval: &mut Eval) -> Evaluated {
    let ([source, dest, indices], dims) = (eval.operands(), op.scatter_dims());
    let fits = |unit| {
        slices_shape(dest.shape(), indices.shape(), dims, unit).eq(source.shape().iter().copied())
    };
    if !fits(Some(1)) && !fits(None) {
        return Err(Fault::undefined("the source does not have the shape of the slices"));
    }
    one(dest.scatter(
        indices,
        source,
        Indexing { batch_dims: 0, dims: &to_axes(dims) },
        eval.context(),
    ))
}
