//! Making `tensor.cast`s in rules, and looking through them.

use foldir_ir::{Matched, NewOp, Op, Rewrite, Type, Types, Value};
use smallvec::SmallVec;

use crate::Cast;

/// Plans a `tensor.cast` of `value` to `ty`, unless it has that type.
pub fn cast_to<'a>(rewrite: &mut Rewrite<'a>, value: Value<'a>, ty: Type) -> Value<'a> {
    rewrite.cast(Cast::DEF, value, ty)
}

/// Plans `new` in place of the root, with a `tensor.cast` for each result whose type differs.
pub(crate) fn replace_with_cast(rewrite: &mut Rewrite, new: NewOp) -> Matched {
    rewrite.replace_with_casts(Cast::DEF, new)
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
    op.operands().find_map(Value::precise_source)?;
    let operands = op.operands().map(|operand| operand.precise_source().unwrap_or(operand));
    let (ids, types): (SmallVec<_>, Types) = operands.map(|value| (value.id(), value.ty())).unzip();
    let mut new = op.to_new();
    new.operands = ids;
    adapt(&mut new, &types)?;
    replace_with_cast(rewrite, new)
}
