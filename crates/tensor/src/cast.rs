//! Casts, which change what a type says about a tensor and keep its bits.

use foldir_ir::{Eval, Evaluated, Rewrite, Type, Value, Verified, ensure, one, op};
use foldir_numeric::Tensor;

use crate::TENSOR;
use crate::constraints::{NUMBERS, TENSOR_TYPE};

op! {
    /// The same tensor under a type that says more or less about its shape. It is undefined if
    /// the tensor does not have that shape.
    Cast = "tensor.cast" in TENSOR {
        operands: (source: TENSOR_TYPE),
        results: (dest: TENSOR_TYPE),
        traits: PURE,
        format: "$source attr-dict `:` type($source) `to` type($dest)",
        result_name: "cast",
        verify: |op: Cast| verify_cast(op.source().ty(), op.ty(), Type::element),
        evaluate: |_: Cast, eval: &mut Eval| one(Ok(eval.all_operands()[0].clone())),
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

/// Plans a cast of `value` to `ty`, unless it has that type.
pub fn cast_to<'a>(rewrite: &mut Rewrite<'a>, value: Value<'a>, ty: Type) -> Value<'a> {
    if value.ty() == ty { value } else { rewrite.add(Cast::new(value, ty)) }
}

/// Plans an `arith.constant` that holds `value`, and a cast to `ty` if that is not static.
pub fn materialize<'a>(rewrite: &mut Rewrite<'a>, ty: Type, value: Tensor) -> Option<Value<'a>> {
    let exact = if ty.is_tensor() { ty.with_extents(value.shape())? } else { ty };
    let constant = foldir_arith::materialize(rewrite, exact, value)?;
    Some(cast_to(rewrite, constant, ty))
}
