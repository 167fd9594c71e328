//! Ops that move elements without changing them.

mod axes;
mod concat;
pub(crate) mod gather;
mod pad;
mod peepholes;
mod reshape;
mod slice;
mod tile;
mod transpose;

use foldir_ir::{DYNAMIC, Matched, Op, Rewrite, Shape, Value, require};
use foldir_numeric::{Fault, Tensor};
use smallvec::smallvec;

pub use self::concat::*;
pub use self::gather::*;
pub use self::pad::*;
pub use self::reshape::*;
pub use self::slice::*;
pub use self::tile::*;
pub use self::transpose::*;
use crate::common::constants::splat;
use crate::common::extent::{MAX_SHAPE_RANK, extents_of};
use crate::shape_rank;

/// What a `!tosa.shape` has for a size that the rest implies, or that is known only at run time.
const IMPLIED: i64 = -1;

/// The extent in a type for a size in a `!tosa.shape`.
fn as_extent(size: i64) -> i64 {
    if size < 0 { DYNAMIC } else { size }
}

/// The sizes that the value of a `!tosa.shape` lists.
fn sizes_of(shape: &Tensor) -> Result<Shape, Fault> {
    extents_of(shape).ok_or(Fault::limit("the rank of a shape"))
}

/// A shape of which only the rank is known: that of `shape`, divided by `per_axis`.
fn unknown_shape(shape: Value, per_axis: usize) -> Option<Shape> {
    let rank = shape_rank(shape.ty()).filter(|&rank| rank <= MAX_SHAPE_RANK)?;
    Some(smallvec![DYNAMIC; rank / per_axis])
}

/// `op(splat)` → `splat`, for an op that only picks from its first operand
fn pick_from_splat(op: Op, rewrite: &mut Rewrite) -> Matched {
    let bits = splat(op.operand(0))?;
    let is_constant = op.operands().all(|operand| operand.constant_attribute().is_some());
    require(!is_constant || rewrite.evaluate().is_some())?;
    let (element, extents) = (op.operand(0).ty().storage()?, op.ty().extents()?);
    rewrite.replace_with_constants([Tensor::splat(element, &extents, bits)])
}

/// `op(splat)` → a splat, unless it is quantized, which MLIR leaves alone for these ops
fn pick_from_plain_splat(op: Op, rewrite: &mut Rewrite) -> Matched {
    op.ty().element().width()?;
    pick_from_splat(op, rewrite)
}
