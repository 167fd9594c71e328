//! Casts, which change what a type says about a tensor and keep its bits.

use foldir_ir::{
    DYNAMIC, Eval, Evaluated, Matched, Rewrite, Type, Verified, ensure, one, op, require, same_type,
};

use crate::constraints::{NUMBERS, TENSOR_TYPE};
use crate::ops::create::cast_of_empty;
use crate::ops::slice::rules::cast_of_extract_slice;
use crate::{TENSOR, cast_to};

op! {
    /// The same tensor under a type that says more or less about its shape. It is undefined if
    /// the tensor does not have that shape.
    Cast = "tensor.cast" in TENSOR {
        operands: (source: TENSOR_TYPE),
        results: (dest: TENSOR_TYPE),
        traits: PURE | SHAPE_CAST | VIEW,
        format: "$source attr-dict `:` type($source) `to` type($dest)",
        result_name: "cast",
        verify: |op: Cast| verify_cast(op.source().ty(), op.ty(), Type::element),
        evaluate: |_: Cast, eval: &mut Eval| one(Ok(eval.all_operands()[0].clone())),
        rules: [same_type, cast_of_cast, cast_of_extract_slice, cast_of_empty],
    }
}

op! {
    /// The same bits as elements of another type of the same width.
    Bitcast = "tensor.bitcast" in TENSOR {
        operands: (source: NUMBERS),
        results: (dest: NUMBERS),
        traits: PURE,
        format: "$source attr-dict `:` type($source) `to` type($dest)",
        verify: |op: Bitcast| verify_cast(op.source().ty(), op.ty(), |ty| ty.element().width()),
        evaluate: evaluate_bitcast,
        rules: [same_type, bitcast_of_bitcast],
    }
}

/// Checks that the shapes agree, and that the types are alike in what `kept` picks.
fn verify_cast<T: PartialEq>(from: Type, to: Type, kept: impl Fn(Type) -> T) -> Verified {
    ensure!(kept(from) == kept(to), "cannot turn the elements of {from} into those of {to}");
    ensure!(from.shape_agrees_with(to), "cannot change the shape of {from} to that of {to}");
    Ok(())
}

fn evaluate_bitcast(op: Bitcast, eval: &mut Eval) -> Evaluated {
    let [source] = eval.operands();
    one(source.bitcast(eval.element(op.ty())?))
}

/// `cast(cast(x))` → `cast(x)`, unless the type in between asserts something more
fn cast_of_cast<'a>(op: Cast<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let source = op.source().defined_by::<Cast>()?.source();
    if let Some(middle) = op.source().ty().shape() {
        let ends = [source.ty().shape(), op.ty().shape()];
        let is_implied = |(dim, &extent): (usize, &i64)| {
            ends.iter().flatten().any(|end| extent == DYNAMIC || end[dim] == extent)
        };
        require(ends != [None; 2] && middle.iter().enumerate().all(is_implied))?;
    }
    let cast = cast_to(rewrite, source, op.ty());
    rewrite.replace(cast)
}

/// `bitcast(bitcast(x))` → `bitcast(x)`
fn bitcast_of_bitcast(op: Bitcast, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace_with(Bitcast::new(op.source().defined_by::<Bitcast>()?.source(), op.ty()))
}
