//! Table look-up.

use foldir_ir::{Axiswise, DYNAMIC, Eval, Evaluated, Verified, ensure, one, op};

use super::require_signed;
use crate::TOSA;
use crate::common::axes::elementwise;
use crate::common::inference::shaped_like_input;
use crate::constraints::{FORMAT, TENSOR, TENSOR_1D};

op! {
    /// Looks each `i8` up in 256 entries, or interpolates each `i16` between 513.
    Table = "tosa.table" in TOSA {
        operands: (input: TENSOR, table: TENSOR_1D),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        interfaces: [Axiswise: elementwise::<1>],
        verify: verify_table,
        infer: shaped_like_input,
        evaluate: evaluate_table,
    }
}

fn verify_table(op: Table) -> Verified {
    let (input, result) = (op.input().ty(), op.ty());
    let (Some(from), Some(to)) = (input.shape(), result.shape()) else { return Ok(()) };
    let is_kept = |(&from, &to): (&i64, &i64)| to == from || to == DYNAMIC;
    ensure!(
        from.len() == to.len() && from.iter().zip(to).all(is_kept),
        "cannot give {result} from {input}"
    );
    Ok(())
}

fn evaluate_table(op: Table, eval: &mut Eval) -> Evaluated {
    require_signed(*op)?;
    let [input, table] = eval.operands();
    one(input.look_up(table, eval.context()))
}
