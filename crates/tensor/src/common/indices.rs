//! Indices and extents: in the lists that ops hold, and at run time.

use foldir_ir::{Attribute, DYNAMIC, Index, Indices, NewOp, Shape, Type, Value};
use foldir_numeric::{Element, Fault, Int, Tensor};
use smallvec::SmallVec;

/// The shape of a [`Tensor`].
pub(crate) type Extents = SmallVec<[usize; 6]>;

/// Gives `op`, whose last operand groups and first attributes hold lists, these ones.
pub(crate) fn set_lists(op: &mut NewOp, lists: &[Indices]) {
    let tensors = op.def.operands.len() - lists.len();
    let mut group_sizes = Shape::from_elem(1, tensors);
    op.operands.truncate(tensors);
    for (slot, list) in lists.iter().enumerate() {
        let before = op.operands.len();
        op.operands.extend(Index::values(list).map(Value::id));
        group_sizes.push((op.operands.len() - before) as i64);
        op.set_slot(slot, Some(Attribute::dense_array(Type::I64, &Index::numbers(list))));
    }
    op.set_group_sizes(&group_sizes);
}

pub(crate) fn count_dynamic(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// The elements of an integer tensor, read as signed.
pub(crate) fn to_indices(tensor: &Tensor) -> Result<Shape, Fault> {
    if tensor.has_poison() {
        return Err(Fault::undefined("an index is poison"));
    }
    let indices: Option<Shape> = tensor.iter().map(|bits| bits.to_i64()).collect();
    indices.ok_or(Fault::undefined("an index does not fit in 64 bits"))
}

/// A scalar of type `index`.
pub(crate) fn from_index(index: usize) -> Tensor {
    Tensor::scalar(Element::Int(64), Int::from_u64(64, index as u64))
}

/// `indices` as the shape of a tensor.
pub(crate) fn to_extents(indices: Shape) -> Result<Extents, Fault> {
    let extent = |index| usize::try_from(index).map_err(|_| Fault::undefined("a size is negative"));
    indices.into_iter().map(extent).collect()
}
