//! Reading and writing rows by index.

use foldir_ir::{
    DYNAMIC, Eval, Evaluated, InferredTypes, Linear, Type, Value, Verified, ensure, one, op,
};
use foldir_numeric::{Cast, Element, Fault, Indexing, Int, IntOp, NoWrap, Tensor};

use super::peepholes::{gather_in_order, gather_single_rows};
use crate::TOSA;
use crate::common::checks::{verify_result, verify_same_elements};
use crate::common::constants::only_element;
use crate::common::extent::{common_extent, extent, first_known, known};
use crate::common::inference::inferred;
use crate::constraints::{FORMAT, INDEX_TENSOR_2D, SCALAR_I32, TENSOR_3D};

op! {
    /// The `[N, W, C]` rows of `[N, K, C]` values that `[N, W]` indices pick.
    Gather = "tosa.gather" in TOSA {
        operands: (values: TENSOR_3D, indices: INDEX_TENSOR_2D),
        results: (output: TENSOR_3D),
        traits: PURE,
        format: FORMAT,
        interfaces: [Linear = Linear::keeping([Some(0), None, Some(2)])],
        verify: verify_gather,
        infer: infer_gather,
        evaluate: evaluate_gather,
        peepholes: [gather_in_order],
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

op! {
    /// The `[N, W × R, C]` rows of `[N, K, C]` values: a run of `R` from each of `[N, W]` indices.
    RowGather = "tosa.row_gather" in TOSA {
        operands: (values: TENSOR_3D, indices: INDEX_TENSOR_2D, row_count: SCALAR_I32),
        results: (output: TENSOR_3D),
        traits: PURE | CHECKS_CONSTANTS | SINCE_24,
        format: FORMAT,
        verify: |op: RowGather| {
            verify_runs(op.values().ty(), op.indices().ty(), op.row_count(), op.ty())
        },
        infer: |op: RowGather| {
            let shape = gathered_shape(op.values().ty(), op.indices().ty(), run_of(op.row_count()));
            inferred(op.ty(), Some(shape))
        },
        evaluate: evaluate_row_gather,
        peepholes: [gather_single_rows],
    }
}

const ROWS: Indexing<'_> = Indexing { batch_dims: 1, dims: &[1] };

/// How many rows each index stands for, if that is a constant.
fn run_of(row_count: Value<'_>) -> Option<i64> {
    row_count.splat_bits()?.to_i64()
}

/// The shape of the runs of `run` rows that `indices` pick from `values`.
fn gathered_shape(values: Type, indices: Type, run: Option<i64>) -> [i64; 3] {
    let batches = first_known(&[extent(values, 0), extent(indices, 0)]);
    let rows = known(extent(indices, 1)).zip(run).and_then(|(count, run)| count.checked_mul(run));
    [batches, rows.unwrap_or(DYNAMIC), extent(values, 2)]
}

fn verify_gathered(values: Type, indices: Type, run: Option<i64>, result: Type) -> Verified {
    verify_same_elements(values, result)?;
    common_extent("batch", &[values, indices].map(|ty| extent(ty, 0)))?;
    verify_result(result, Some(&gathered_shape(values, indices, run)))
}

fn verify_gather(op: Gather) -> Verified {
    verify_gathered(op.values().ty(), op.indices().ty(), Some(1), op.ty())
}

/// Checks that `result` can hold the runs of `row_count` rows that `indices` pick from `values`.
pub(crate) fn verify_runs(values: Type, indices: Type, row_count: Value, result: Type) -> Verified {
    let run = run_of(row_count);
    ensure!(run.is_none_or(|run| run > 0), "needs at least one row for each index");
    verify_gathered(values, indices, run, result)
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
    inferred(op.ty(), Some(gathered_shape(op.values().ty(), op.indices().ty(), Some(1))))
}

fn infer_scatter(op: Scatter) -> InferredTypes {
    let [values, indices, input] = [0, 1, 2].map(|index| op.operand(index).ty());
    let batches = first_known(&[values, indices, input].map(|ty| extent(ty, 0)));
    let channels = first_known(&[values, input].map(|ty| extent(ty, 2)));
    inferred(op.ty(), Some([batches, extent(values, 1), channels]))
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
    one(values.gather(&coordinates(values, indices)?, ROWS, eval.context()))
}

fn evaluate_row_gather(_: RowGather, eval: &mut Eval) -> Evaluated {
    let [values, indices, row_count] = eval.operands();
    let (firsts, element) = (coordinates(values, indices)?, Element::Int(64));
    let run = only_element(row_count)?.to_i64().and_then(|run| usize::try_from(run).ok());
    let run = run.filter(|run| (1..=values.shape()[1]).contains(run));
    let run = run.ok_or(Fault::undefined("a run of rows is empty, or longer than all rows"))?;
    eval.charge((firsts.len() as u64).saturating_mul(run as u64))?;
    let steps = (0..run).map(|step| Int::from_u64(64, step as u64));
    let steps = Tensor::from_ints(element, &[1, 1, run], steps)?;
    let firsts = Cast::Extend { signed: true }.apply(&firsts, element, eval.context())?;
    let rows = IntOp::Add(NoWrap::reading(true)).apply_strictly(&firsts, &steps, eval.context())?;
    let [batches, count] = [0, 1].map(|axis| indices.shape()[axis]);
    one(values.gather(&rows.reshape(&[batches, count * run, 1])?, ROWS, eval.context()))
}

fn evaluate_scatter(_: Scatter, eval: &mut Eval) -> Evaluated {
    let [values, indices, input] = eval.operands();
    let coordinates = coordinates(values, indices)?;
    if input.shape() != [indices.shape()[0], indices.shape()[1], values.shape()[2]] {
        return Err(Fault::undefined("the input does not have one row for each index"));
    }
    one(values.scatter(&coordinates, input, ROWS, eval.context()))
}
