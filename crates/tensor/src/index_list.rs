//! Lists such as `[%a, 4]`, in which each index is a number or an operand.

use foldir_ir::{DYNAMIC, Eval, Operands, Shape, Type, Verified, ensure};
use foldir_numeric::{Fault, Tensor};
use smallvec::SmallVec;

use crate::constraints::shape_of;

/// The shape of a [`Tensor`].
pub(crate) type Extents = SmallVec<[usize; 6]>;

/// A list as an op holds it: each [`DYNAMIC`] among the numbers stands for the next value.
#[derive(Clone)]
pub(crate) struct IndexList<'a> {
    pub(crate) numbers: &'a [i64],
    pub(crate) values: Operands<'a>,
}

impl<'a> IndexList<'a> {
    /// The extents of the ranked type `ty`, with `values` for its `?`s.
    pub(crate) fn of_type(ty: Type, values: Operands<'a>) -> Self {
        Self { numbers: shape_of(ty), values }
    }

    /// Checks that there are `count` entries, and a value for each dynamic one.
    pub(crate) fn verify(&self, what: &str, count: usize) -> Verified {
        ensure!(self.numbers.len() == count, "needs {count} {what}, not {}", self.numbers.len());
        let (needed, given) = (count_dynamic(self.numbers), self.values.len());
        ensure!(needed == given, "has {needed} dynamic {what}, but {given} operands for them");
        Ok(())
    }

    /// The entries at run time.
    pub(crate) fn evaluate(&self, eval: &Eval) -> Result<Shape, Fault> {
        let mut values = eval.group(self.values.clone()).iter();
        let entry = |&number| match number {
            DYNAMIC => values.next().map_or(Ok(number), to_index),
            _ => Ok(number),
        };
        self.numbers.iter().map(entry).collect()
    }

    /// The entries at run time, as the shape of a tensor.
    pub(crate) fn evaluate_extents(&self, eval: &Eval) -> Result<Extents, Fault> {
        self.evaluate(eval)?.into_iter().map(to_extent).collect()
    }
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

/// The value of a scalar index.
pub(crate) fn to_index(scalar: &Tensor) -> Result<i64, Fault> {
    Ok(to_indices(scalar)?[0])
}

pub(crate) fn to_extent(index: i64) -> Result<usize, Fault> {
    index.try_into().map_err(|_| Fault::undefined("a size is negative"))
}

/// A scalar of type `index`.
pub(crate) fn from_index(index: usize) -> Tensor {
    use foldir_numeric::{Element, Int};
    Tensor::scalar(Element::Int(64), Int::from_u64(64, index as u64))
}
