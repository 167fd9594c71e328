//! Reading and writing rows by index.

use foldir_ir::{Eval, Evaluated, InferredTypes, Verified, ensure, one, op};
use foldir_numeric::{Fault, Indexing, Tensor};
use smallvec::smallvec;

use crate::TOSA;
use crate::constraints::{FORMAT, INDEX_TENSOR_2D, TENSOR_3D};
use crate::extent::{common_extent, extent, first_known, known, verify_same_elements};

op! {
    /// The `[N, W, C]` rows of `[N, K, C]` values that `[N, W]` indices pick.
    Gather = "tosa.gather" in TOSA {
        operands: (values: TENSOR_3D, indices: INDEX_TENSOR_2D),
        results: (output: TENSOR_3D),
        traits: PURE,
        format: FORMAT,
        verify: verify_gather,
        infer: infer_gather,
        evaluate: evaluate_gather,
    }
}

op! {
    /// `[N, K, C]` values with the rows at `[N, W]` distinct indices replaced by those of `input`.
    Scatter = "tosa.scatter" in TOSA {
        operands: (values_in: TENSOR_3D, indices: INDEX_TENSOR_2D, input: TENSOR_3D),
        results: (values_out: TENSOR_3D),
        traits: PURE,
        format: FORMAT,
        verify: verify_scatter,
        infer: infer_scatter,
        evaluate: evaluate_scatter,
    }
}

const ROWS: Indexing<'_> = Indexing { batch_dims: 1, dims: &[1] };

fn verify_gather(op: Gather) -> Verified {
    let (values, indices, result) = (op.values().ty(), op.indices().ty(), op.ty());
    verify_same_elements(values, result)?;
    common_extent("batch", &[values, indices, result].map(|ty| extent(ty, 0)))?;
    common_extent("number of indices", &[indices, result].map(|ty| extent(ty, 1)))?;
    common_extent("number of channels", &[values, result].map(|ty| extent(ty, 2))).map(drop)
}

fn verify_scatter(op: Scatter) -> Verified {
    let [values, indices, input] = [0, 1, 2].map(|index| op.operand(index).ty());
    let result = op.ty();
    verify_same_elements(values, result)?;
    verify_same_elements(input, result)?;
    common_extent("batch", &[values, indices, input, result].map(|ty| extent(ty, 0)))?;
    common_extent("number of channels", &[values, input, result].map(|ty| extent(ty, 2)))?;
    let rows = common_extent("number of rows", &[values, result].map(|ty| extent(ty, 1)))?;
    let writes = common_extent("number of indices", &[indices, input].map(|ty| extent(ty, 1)))?;
    if let (Some(rows), Some(writes)) = (known(rows), known(writes)) {
        ensure!(writes <= rows, "cannot write {writes} different rows among {rows}");
    }
    Ok(())
}

fn infer_gather(op: Gather) -> InferredTypes {
    let (values, indices) = (op.values().ty(), op.indices().ty());
    let batches = first_known(&[extent(values, 0), extent(indices, 0)]);
    Some(smallvec![op.ty().with_shape(&[batches, extent(indices, 1), extent(values, 2)])])
}

fn infer_scatter(op: Scatter) -> InferredTypes {
    let [values, indices, input] = [0, 1, 2].map(|index| op.operand(index).ty());
    let batches = first_known(&[values, indices, input].map(|ty| extent(ty, 0)));
    let channels = first_known(&[values, input].map(|ty| extent(ty, 2)));
    Some(smallvec![op.ty().with_shape(&[batches, extent(values, 1), channels])])
}

/// The indices as coordinates of one dimension each.
fn coordinates(values: &Tensor, indices: &Tensor) -> Result<Tensor, Fault> {
    match (values.shape(), indices.shape()) {
        ([_, _, _], &[batches, count]) => indices.reshape(&[batches, count, 1]),
        _ => Err(Fault::undefined("an operand has the wrong rank")),
    }
}

fn evaluate_gather(_: Gather, eval: &mut Eval) -> Evaluated {
    let [values, indices] = eval.operands();
    one(values.gather(&coordinates(values, indices)?, ROWS))
}

fn evaluate_scatter(_: Scatter, eval: &mut Eval) -> Evaluated {
    let [values, indices, input] = eval.operands();
    let coordinates = coordinates(values, indices)?;
    if input.shape() != [indices.shape()[0], indices.shape()[1], values.shape()[2]] {
        return Err(Fault::undefined("the input does not have one row for each index"));
    }
    one(values.scatter(&coordinates, input, ROWS))
}
