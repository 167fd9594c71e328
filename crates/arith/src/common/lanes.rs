//! The elements with which ops compute. An `index` has the width that the data layout gives it.

use foldir_ir::{Op, Type};
use foldir_numeric::Element;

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
