//! Reading and writing one element.

use foldir_ir::{
    ANY, Eval, Evaluated, INDEX, Operands, Shape, Type, Verified, element_of, ensure, one, op, same,
};
use foldir_numeric::Fault;

use crate::TENSOR;
use crate::constraints::{RANKED, shape_of};
use crate::index_list::to_index;

op! {
    /// The element at `indices`.
    Extract = "tensor.extract" in TENSOR {
        operands: (tensor: RANKED, indices: [INDEX]),
        results: (result: ANY = element_of(tensor)),
        traits: PURE,
        format: "$tensor `[` $indices `]` attr-dict `:` type($tensor)",
        result_name: "extracted",
        verify: |op: Extract| verify_indices(op.tensor().ty(), op.indices()),
        evaluate: evaluate_extract,
    }
}

op! {
    /// `dest` with the element at `indices` replaced by `scalar`.
    Insert = "tensor.insert" in TENSOR {
        operands: (scalar: ANY = element_of(dest), dest: RANKED, indices: [INDEX]),
        results: (result: RANKED = same(dest)),
        traits: PURE,
        format: "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
        result_name: "inserted",
        verify: |op: Insert| verify_indices(op.ty(), op.indices()),
        evaluate: evaluate_insert,
    }
}

fn verify_indices(ty: Type, indices: Operands) -> Verified {
    let (rank, count) = (shape_of(ty).len(), indices.len());
    ensure!(rank == count, "needs {rank} indices into {ty}, not {count}");
    Ok(())
}

fn coordinates(eval: &Eval, indices: Operands) -> Result<Shape, Fault> {
    eval.group(indices).iter().map(to_index).collect()
}

fn evaluate_extract(op: Extract, eval: &mut Eval) -> Evaluated {
    let [tensor] = eval.operands();
    one(tensor.extract(&coordinates(eval, op.indices())?))
}

fn evaluate_insert(op: Insert, eval: &mut Eval) -> Evaluated {
    let [scalar, dest] = eval.operands();
    one(dest.insert(scalar, &coordinates(eval, op.indices())?))
}
