//! Questions about a tensor's shape.

use foldir_ir::{Eval, Evaluated, INDEX, one, op};
use foldir_numeric::Fault;

use crate::TENSOR;
use crate::constraints::{TENSOR_TYPE, WITH_DIMENSIONS};
use crate::index_list::{from_index, to_index};

op! {
    /// The extent of dimension `index`.
    Dim = "tensor.dim" in TENSOR {
        operands: (source: WITH_DIMENSIONS, index: INDEX),
        results: (result: INDEX),
        traits: PURE,
        format: "attr-dict $source `,` $index `:` type($source)",
        result_name: "dim",
        evaluate: evaluate_dim,
    }
}

op! {
    /// The number of dimensions.
    Rank = "tensor.rank" in TENSOR {
        operands: (tensor: TENSOR_TYPE),
        results: (result: INDEX),
        traits: PURE,
        format: "$tensor attr-dict `:` type($tensor)",
        result_name: "rank",
        evaluate: |_: Rank, eval: &mut Eval| one(Ok(from_index(eval.all_operands()[0].rank()))),
    }
}

fn evaluate_dim(_: Dim, eval: &mut Eval) -> Evaluated {
    let [source, index] = eval.operands();
    let extent = usize::try_from(to_index(index)?).ok().and_then(|dim| source.shape().get(dim));
    one(extent.copied().map(from_index).ok_or(Fault::undefined("the tensor has no such dimension")))
}
