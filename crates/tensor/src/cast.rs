//! Casts, which change what a type says about a tensor and keep its bits.

use foldir_ir::{
    DYNAMIC, Eval, Evaluated, Matched, NewOp, Op, Rewrite, Type, Types, Value, Verified, ensure,
    one, op, require,
};
use smallvec::SmallVec;

use crate::TENSOR;
use crate::constraints::{NUMBERS, TENSOR_TYPE};
use crate::create::cast_of_empty;
use crate::slice::cast_of_extract_slice;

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

/// Plans a cast of `value` to `ty`, unless it has that type.
pub fn cast_to<'a>(rewrite: &mut Rewrite<'a>, value: Value<'a>, ty: Type) -> Value<'a> {
    if value.ty() == ty { value } else { rewrite.add(Cast::new(value, ty)) }
}

/// Plans `new` in place of the root, with a cast for each result whose type differs.
pub fn replace_with_cast(rewrite: &mut Rewrite, new: NewOp) -> Matched {
    let mut results = rewrite.add_all(new);
    for (new, old) in results.iter_mut().zip(rewrite.root().results()) {
        *new = cast_to(rewrite, *new, old.ty());
    }
    rewrite.replace_all(results)
}

/// Whether `precise` is the ranked type `vague`, perhaps with extents for some of its `?`s.
pub(crate) fn refines(precise: Type, vague: Type) -> bool {
    let (Some(known), Some(extents)) = (precise.shape(), vague.shape()) else { return false };
    known.len() == extents.len()
        && known.iter().zip(extents).all(|(&known, &extent)| extent == known || extent == DYNAMIC)
        && precise.element() == vague.element()
        && precise.encoding() == vague.encoding()
}

/// The source of the cast that gives `value`, if the cast only loses static extents.
#[inline]
pub fn precise_source(value: Value<'_>) -> Option<Value<'_>> {
    let source = value.defined_by::<Cast>()?.source();
    refines(source.ty(), value.ty()).then_some(source)
}

/// `op(cast(x))` → `op(x)`, for each operand whose `tensor.cast` only loses static extents
///
/// A rule of any op can call this. `adapt` gets the new op and the types of its operands, and
/// brings its attributes and result types into line with them. A result whose type changes is cast
/// back. If `adapt` gives `None`, or the new op does not verify, nothing changes.
///
/// ```
/// use foldir_ir::{Matched, Op, Rewrite};
///
/// /// `copy(cast(x))` → `cast(copy(x))`
/// fn copy_of_cast(op: Op, rewrite: &mut Rewrite) -> Matched {
///     foldir_tensor::fold_cast_into_consumer(op, rewrite, |copy, operand_types| {
///         copy.result_types[0] = operand_types[0];
///         Some(())
///     })
/// }
/// ```
#[inline]
pub fn fold_cast_into_consumer(
    op: Op<'_>,
    rewrite: &mut Rewrite<'_>,
    adapt: impl FnOnce(&mut NewOp, &[Type]) -> Matched,
) -> Matched {
    op.operands().find_map(precise_source)?;
    let operands = op.operands().map(|operand| precise_source(operand).unwrap_or(operand));
    let (ids, types): (SmallVec<_>, Types) = operands.map(|value| (value.id(), value.ty())).unzip();
    let mut new = op.to_new();
    new.operands = ids;
    adapt(&mut new, &types)?;
    replace_with_cast(rewrite, new)
}

/// `op(x)` → `x`, if it has the type of the result
#[inline]
pub(crate) fn same_type(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operand(0).ty() == op.ty())?;
    rewrite.replace(op.operand(0))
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
