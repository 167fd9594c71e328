//! Casts that lose nothing, and so tell nothing new.

use foldir_ir::{Matched, Op, Rewrite, Type, Value, require};
use foldir_numeric::{Context, Element, FloatFormat, Tensor};

use crate::types::is_signed;
use crate::{Cast, Comparison};

/// The cast that `op` is, if it is between plain numbers and reads them as their types say.
fn plain_cast(op: Op<'_>) -> Option<Cast<'_>> {
    let cast = op.to::<Cast>().filter(|cast| !cast.input_unsigned())?;
    cast.input().ty().element().width().and(cast.ty().element().width())?;
    cast.discardable().is_empty().then_some(cast)
}

/// The tensor of which `value` is a cast that keeps every number.
fn unwidened(value: Value<'_>) -> Option<Value<'_>> {
    let input = plain_cast(value.defining_op()?)?.input();
    let (from, to) = (input.ty(), value.ty());
    let keeps_all = match (from.storage()?, to.storage()?) {
        (Element::Float(from), Element::Float(to)) => to.includes(from),
        (Element::Int(own), Element::Int(wider)) => {
            own < wider && (is_signed(to) || !is_signed(from))
        }
        _ => false,
    };
    keeps_all.then_some(input)
}

/// Whether TOSA has a cast between the two, or would once they are narrowed to 32 bits. Exporters
/// go by way of a third type on purpose where it has none.
fn has_direct_cast(a: Type, b: Type) -> bool {
    let goes = |float: Type, integer: Type| integer != Type::BOOL && float.width() >= Some(16);
    match (a.is_float(), b.is_float()) {
        (true, true) => a.width().max(b.width()) >= Some(32),
        (true, false) => goes(a, b),
        (false, true) => goes(b, a),
        (false, false) => true,
    }
}

/// `cast(widen(x))` → `cast(x)`, or `x`
pub(crate) fn cast_of_widened(op: Op, rewrite: &mut Rewrite) -> Matched {
    let input = unwidened(plain_cast(op)?.input())?;
    let (from, to) = (input.ty().element(), op.ty().element());
    if from == to {
        return rewrite.replace(input);
    }
    require(has_direct_cast(from, to))?;
    rewrite.set_operand(op, 0, input)
}

/// `compare(widen(x), widen(y))` → `compare(x, y)`, where `y` may be a constant that fits
pub(crate) fn compare_unwidened<'a>(op: Comparison<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    use FloatFormat::{BF16, F16, F32};
    let element = op.operands().find_map(unwidened)?.ty().element();
    // TOSA compares nothing narrower.
    require(element == Type::I32 || matches!(element.float_format(), Some(F16 | BF16 | F32)))?;
    let mut narrow = op.to_new();
    for (index, operand) in op.operands().enumerate() {
        narrow.operands[index] = match unwidened(operand) {
            Some(input) => input.id(),
            None => {
                let ty = operand.ty().with_element(element);
                rewrite.constant(ty, narrowed(operand, ty, rewrite.context())?)?.id()
            }
        };
    }
    rewrite.replace_with(narrow)
}

/// The numbers of a constant as those of a tensor of type `ty`, if it can hold them all.
fn narrowed(constant: Value, ty: Type, context: &Context) -> Option<Tensor> {
    let (wide, narrow) =
        ((constant.ty().storage()?, is_signed(constant.ty())), (ty.storage()?, true));
    let numbers = constant.constant()?;
    let narrowed =
        foldir_numeric::Cast::tosa(wide, narrow).apply(&numbers, narrow.0, context).ok()?;
    let back = foldir_numeric::Cast::tosa(narrow, wide).apply(&narrowed, wide.0, context).ok()?;
    (back == numbers).then_some(narrowed)
}
