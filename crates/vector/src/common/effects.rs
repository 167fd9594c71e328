//! What the ops do to memory, and what a `vector.mask` changes about that.

use foldir_ir::{Access, Effects, Op, Value, interface};

use super::shape::Extent;
use crate::Mask;

/// An op that `vector.mask` may hold.
pub(crate) struct Maskable<'a> {
    /// The dimensions of its mask.
    pub(crate) extents: Vec<Extent>,
    /// What it does to memory.
    pub(crate) effects: Effects<'a>,
}
interface!(Maskable<'a>);

impl Maskable<'_> {
    pub(crate) fn pure(extents: Vec<Extent>) -> Self {
        Self { extents, effects: Effects::default() }
    }
}

/// The effects of a [`Maskable`] op. Under a mask it computes something else than its like outside,
/// and must be neither merged nor moved. So it declares nothing there, and the mask speaks for it.
pub(crate) fn unless_masked(op: Op<'_>) -> Option<Effects<'_>> {
    Some(op.interface::<Maskable>().filter(|_| op.parent_def() != Mask::DEF)?.effects)
}

/// `access` to `array` if it is a memref. A tensor is only a value.
pub(crate) fn touching(array: Value<'_>, access: Access) -> Effects<'_> {
    if array.ty().is_memref() { Effects::on(array, access) } else { Effects::default() }
}

pub(crate) fn reads_base(op: Op<'_>) -> Effects<'_> {
    touching(op.operand(0), Access::Read)
}

pub(crate) fn writes_base(op: Op<'_>) -> Effects<'_> {
    touching(op.operand(0), Access::Write)
}
