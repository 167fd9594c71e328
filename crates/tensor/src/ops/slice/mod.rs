//! Reading and writing a strided window of a tensor.

pub(crate) mod rules;
pub(crate) mod window;

use foldir_ir::{Eval, Evaluated, I64Array, INDEX, Op, RANKED_TENSOR, Verified, one, op, same};
use foldir_numeric::Fault;

pub use self::rules::constant_slice_rule;
use self::rules::*;
pub use self::window::Window;
use crate::TENSOR;
use crate::common::constants::rearrange_splat;

op! {
    /// A window of `source`. The result may leave out dimensions of size 1.
    ExtractSlice = "tensor.extract_slice" in TENSOR {
        operands: (source: RANKED_TENSOR, offsets: [INDEX], sizes: [INDEX], strides: [INDEX]),
        attributes: (static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array),
        results: (result: RANKED_TENSOR),
        traits: PURE,
        format: "$source `` index-list($offsets, $static_offsets) index-list($sizes, $static_sizes)
                 index-list($strides, $static_strides)
                 attr-dict `:` type($source) `to` type($result)",
        result_name: "extracted_slice",
        verify: |op: ExtractSlice| Window::of(*op).verify(op.source().ty(), op.ty()),
        evaluate: evaluate_extract_slice,
        rules: [
            rearrange_splat,
            whole_window,
            extract_of_insert_slice,
            extract_constant_window,
            extract_slice_of_cast,
        ],
    }
}

const INSERTION_FORMAT: &str = "$source `into` $dest `` index-list($offsets, $static_offsets)
    index-list($sizes, $static_sizes) index-list($strides, $static_strides)
    attr-dict `:` type($source) `into` type($dest)";

op! {
    /// `dest` with a window replaced by `source`, which may leave out dimensions of size 1.
    InsertSlice = "tensor.insert_slice" in TENSOR {
        operands: (
            source: RANKED_TENSOR, dest: RANKED_TENSOR, offsets: [INDEX], sizes: [INDEX], strides: [INDEX]
        ),
        attributes: (static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array),
        results: (result: RANKED_TENSOR = same(dest)),
        traits: PURE,
        format: INSERTION_FORMAT,
        result_name: "inserted_slice",
        destinations: |op: Op<'_>| op.operand_group(1),
        verify: verify_insertion,
        evaluate: evaluate_insertion,
        rules: [
            whole_window,
            overwritten_insertion,
            insert_of_extract_slice,
            empty_insertion,
            insert_constant_window,
            insert_slice_of_cast,
        ],
    }
}

op! {
    /// One iteration's write to a shared result of the enclosing `scf.forall`. It evaluates to
    /// what `tensor.insert_slice` would give, for the loop to keep.
    ParallelInsertSlice = "tensor.parallel_insert_slice" in TENSOR {
        operands: (
            source: RANKED_TENSOR, dest: RANKED_TENSOR, offsets: [INDEX], sizes: [INDEX], strides: [INDEX]
        ),
        attributes: (static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array),
        parents: ["scf.forall.in_parallel"],
        format: INSERTION_FORMAT,
        destinations: |op: Op<'_>| op.operand_group(1),
        sequential_form: InsertSlice,
        verify: verify_insertion,
        evaluate: evaluate_insertion,
        rules: [insert_constant_window, insert_slice_of_cast],
    }
}

fn verify_insertion(op: Op) -> Verified {
    Window::of(op).verify(op.operand(1).ty(), op.operand(0).ty())
}

fn evaluate_extract_slice(op: ExtractSlice, eval: &mut Eval) -> Evaluated {
    let ([source], window) = (eval.operands(), Window::of(*op));
    let spans = window.evaluate(eval)?;
    one(source.slice(&spans)?.reshape(&window.part_extents(op.ty(), &spans)))
}

fn evaluate_insertion(op: Op, eval: &mut Eval) -> Evaluated {
    let (dest, [source], window) = (eval.take(1), eval.operands(), Window::of(op));
    let spans = window.evaluate(eval)?;
    if *source.shape() != *window.part_extents(op.operand(0).ty(), &spans) {
        return Err(Fault::undefined("the source does not have the sizes of the slice"));
    }
    one(dest.insert_slice(source, &spans, eval.context()))
}
