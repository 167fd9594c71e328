//! Rules for ops of every kind, which `foldir fold` tries after an op's own.

use foldir_ir::{
    Attribute, Body, Folder, Growth, Matched, Op, OpId, Rewrite, Rewriter, Traits, Value, ValueId,
    Values, require, stored_bytes,
};
use foldir_numeric::Tensor;
use smallvec::SmallVec;

/// The most bytes of operands that an op may have to be evaluated by itself, as one step of another
/// pass. Larger ones are left to [`fold_constants`](crate::fold_constants), which weighs them.
const MAX_CHEAP_BYTES: u64 = 1 << 18;

/// The results of a pure op without regions, if they take little work, hold no poison, and are no
/// larger than its operands.
pub(crate) fn evaluate_if_cheap(op: Op<'_>, operands: &[Tensor]) -> Option<Values> {
    let taken = operands.iter().map(stored_bytes).fold(0, u64::saturating_add);
    require(taken <= MAX_CHEAP_BYTES)?;
    let values = op.evaluate(operands, &mut Folder).ok()?;
    let given = values.iter().map(stored_bytes).fold(0, u64::saturating_add);
    require(given <= taken.max(Growth::FREE_BYTES) && !values.iter().any(Tensor::has_poison))?;
    Some(values)
}

/// `op(small constants…)` → the constants that it evaluates to
pub(crate) fn fold_small_constants(op: Op<'_>, rewrite: &mut Rewrite<'_>) -> Matched {
    require(!op.operands().is_empty() && op.operands().all(Value::is_constant))?;
    require(op.has(Traits::PURE) && !op.has(Traits::TERMINATOR) && !op.has_regions())?;
    require(!crate::fold::is_cast_constant(op))?;
    let is_small = |value: &Value<'_>| {
        let own = value.constant_attribute().and_then(Attribute::as_elements);
        own.is_none_or(|own| own.resource().is_none() && own.stored_bytes() <= MAX_CHEAP_BYTES)
    };
    let operands = op.operands().map(|value| Some(value).filter(is_small)?.constant());
    let values = evaluate_if_cheap(op, &operands.collect::<Option<SmallVec<[_; 3]>>>()?)?;
    rewrite.replace_with_constants(values)
}

/// `op(cast(x))` → `op(x)`, if the cast only loses static extents and `op` is valid without it
pub(crate) fn skip_vague_casts<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    use_refined(op, rewrite, Value::precise_source)
}

/// Makes each user of `value` that accepts it use `refined`: the same, with a more static type.
pub(crate) fn give_refined(
    body: &mut Body,
    value: ValueId,
    refined: ValueId,
    rewriter: &mut Rewriter,
) {
    let users: Vec<OpId> = body.value(value).users().map(Op::id).collect();
    for user in users {
        rewriter.apply(body, user, &mut |_| true, |op, rewrite| {
            let refined = op.body().value(refined);
            use_refined(op, rewrite, |operand| (operand.id() == value).then_some(refined))
        });
    }
}

/// Gives `op` what `refined` has for each operand: the same value, with a more static type.
pub(crate) fn use_refined<'a>(
    op: Op<'a>,
    rewrite: &mut Rewrite<'a>,
    refined: impl Fn(Value<'a>) -> Option<Value<'a>>,
) -> Matched {
    let mut matched = None;
    for (index, value) in op.operands().map(refined).enumerate() {
        if let Some(value) = value {
            matched = rewrite.set_operand(op, index, value);
        }
    }
    // The rewriter verifies the op alone, which must be all that is known to constrain its operands.
    let def = matched.map(|()| op.def())?;
    require(def.is_registered() && def.verify_in_scope.is_none() && !op.has(Traits::TERMINATOR))
}
