//! What all elementwise evaluators share: the width of `index`, and when flags count.
//!
//! Attributes and tensors hold an `index` in 64 bits, sign-extended. Under a data layout that gives
//! it another width, values are brought to that width here, and results are brought back.

use foldir_ir::{Eval, Evaluated, Op, Type, one};
use foldir_numeric::{Cast, Element, Fault, Tensor};

use crate::FastMath;

/// The bits in which an `index` is held.
pub(crate) const STORED_INDEX_WIDTH: u32 = 64;

/// The bits in an element of `ty`, an operand or result type of `op`.
#[inline]
pub(crate) fn width(op: Op<'_>, ty: Type) -> u32 {
    ty.element().width().unwrap_or_else(|| op.index_width())
}

/// The kind of element that `op` computes with for `ty`.
#[inline]
pub(crate) fn element(op: Op<'_>, ty: Type) -> Element {
    ty.element().float_format().map_or_else(|| Element::Int(width(op, ty)), Element::Float)
}

/// The flags that can make poison. A fold ignores them, since any value refines poison.
#[inline]
pub(crate) fn flags_in_force<F: Default>(flags: F, eval: &mut Eval<'_>) -> F {
    if eval.machine().is_folding() { F::default() } else { flags }
}

/// Runs `compute` on the operands of `op`, which have one shape, with `index` at its true width.
#[inline]
pub(crate) fn elementwise<const N: usize>(
    op: Op<'_>,
    eval: &Eval<'_>,
    compute: impl FnOnce([&Tensor; N]) -> Evaluated,
) -> Evaluated {
    let operands = eval.operands::<N>();
    check_shapes(operands)?;
    match op.index_width() {
        STORED_INDEX_WIDTH => compute(operands.each_ref()),
        width => {
            let narrowed = resize_indices(op.operands().types(), operands, width)?;
            let results = compute(std::array::from_fn(|index| &narrowed[index]))?;
            resize_indices(op.results().map(|result| result.ty()), &results, STORED_INDEX_WIDTH)
        }
    }
}

/// The kernels would broadcast operands whose dynamic extents differ.
#[inline]
pub(crate) fn check_shapes(operands: &[Tensor]) -> Result<(), Fault> {
    if operands.windows(2).all(|pair| pair[0].shape().iter().eq(pair[1].shape())) {
        return Ok(());
    }
    Err(Fault::undefined("the operands differ in shape"))
}

#[cold]
fn resize_indices(types: impl Iterator<Item = Type>, values: &[Tensor], width: u32) -> Evaluated {
    let resize = |(ty, value): (Type, &Tensor)| {
        if ty.element() != Type::INDEX {
            return Ok(value.clone());
        }
        if width.max(value.element().width()) > STORED_INDEX_WIDTH {
            return Err(Fault::unsupported("an index of more than 64 bits"));
        }
        Cast::Extend { signed: true }.apply(value, Element::Int(width))
    };
    types.zip(values).map(resize).collect()
}

/// Runs `kernel` on the operands of `op`, with poison where they or the result break `flags`.
pub(crate) fn assuming<const N: usize>(
    op: Op<'_>,
    flags: FastMath,
    eval: &mut Eval<'_>,
    kernel: impl FnOnce([&Tensor; N]) -> Result<Tensor, Fault>,
) -> Evaluated {
    let assumptions = foldir_numeric::FastMath::from(flags_in_force(flags, eval));
    elementwise(op, eval, |operands| one(assumptions.around(operands, kernel)))
}
