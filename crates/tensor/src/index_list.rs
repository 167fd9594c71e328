//! Lists such as `[%a, 4]`, in which each index is a number or an operand.

use foldir_ir::{
    Attribute, DYNAMIC, Eval, NewOp, Operands, Rewrite, Shape, Type, Value, Verified, ensure,
};
use foldir_numeric::{Element, Fault, Int, Tensor};
use smallvec::SmallVec;

use crate::constraints::shape_of;

/// The shape of a [`Tensor`].
pub(crate) type Extents = SmallVec<[usize; 6]>;

/// One entry of a list.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Index<'a> {
    Static(i64),
    Dynamic(Value<'a>),
}

/// A list that a rule works on.
pub(crate) type Indices<'a> = SmallVec<[Index<'a>; 4]>;

impl<'a> Index<'a> {
    /// The number, whether it is static or comes from a constant.
    #[inline]
    pub(crate) fn constant(self) -> Option<i64> {
        match self {
            Self::Static(number) => Some(number),
            Self::Dynamic(value) => value.constant_i64().filter(|&number| number != DYNAMIC),
        }
    }

    /// The entry as a number, if it is a constant of at least `least`.
    pub(crate) fn folded(self, least: i64) -> Self {
        self.constant().filter(|&number| number >= least).map_or(self, Self::Static)
    }

    /// The entry as `extent`, if that is static.
    pub(crate) fn refined(self, extent: i64) -> Self {
        if extent == DYNAMIC { self } else { Self::Static(extent) }
    }

    /// The entry as a value, for which a number needs a new constant.
    pub(crate) fn to_value(self, rewrite: &mut Rewrite<'a>) -> Value<'a> {
        match self {
            Self::Static(number) => foldir_arith::index_constant(rewrite, number),
            Self::Dynamic(value) => value,
        }
    }
}

/// The numbers of a list, with [`DYNAMIC`] for each value.
pub(crate) fn numbers(list: &[Index]) -> Shape {
    let number = |index: &Index| if let Index::Static(number) = *index { number } else { DYNAMIC };
    list.iter().map(number).collect()
}

/// The values of a list.
pub(crate) fn values<'a>(list: &[Index<'a>]) -> impl Iterator<Item = Value<'a>> {
    list.iter()
        .filter_map(|index| if let Index::Dynamic(value) = *index { Some(value) } else { None })
}

/// Gives `op`, whose last operand groups and first attributes hold lists, these ones.
pub(crate) fn set_lists(op: &mut NewOp, lists: &[Indices]) {
    let tensors = op.def.operands.len() - lists.len();
    let mut group_sizes = Shape::from_elem(1, tensors);
    op.operands.truncate(tensors);
    for (slot, list) in lists.iter().enumerate() {
        let before = op.operands.len();
        op.operands.extend(values(list).map(Value::id));
        group_sizes.push((op.operands.len() - before) as i64);
        op.set_slot(slot, Some(Attribute::dense_array(Type::I64, &numbers(list))));
    }
    op.set_group_sizes(&group_sizes);
}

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

    /// The entries of a verified list.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = Index<'a>> + use<'a> {
        let mut values = self.values.clone();
        self.numbers.iter().map(move |&number| {
            let value = if number == DYNAMIC { values.next() } else { None };
            value.map_or(Index::Static(number), Index::Dynamic)
        })
    }

    /// Whether every entry is known to be `number`.
    #[inline]
    pub(crate) fn is_all(&self, number: i64) -> bool {
        self.iter().all(|index| index.constant() == Some(number))
    }

    /// Whether an operand is a constant of at least `least`.
    #[inline]
    pub(crate) fn can_fold(&self, least: i64) -> bool {
        self.values.clone().any(|value| Index::Dynamic(value).constant() >= Some(least))
    }

    /// The entries, with numbers for the constants of at least `least`.
    pub(crate) fn folded(&self, least: i64) -> Indices<'a> {
        self.iter().map(|index| index.folded(least)).collect()
    }

    /// Checks that there are `count` entries, and a value for each dynamic one.
    pub(crate) fn verify(&self, what: &str, count: usize) -> Verified {
        ensure!(self.numbers.len() == count, "needs {count} {what}, not {}", self.numbers.len());
        let (needed, given) = (count_dynamic(self.numbers), self.values.len());
        ensure!(
            needed == given,
            "needs one operand for each dynamic one of its {what}: {needed}, not {given}"
        );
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

impl PartialEq for IndexList<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.numbers == other.numbers && self.values.clone().ids().eq(other.values.clone().ids())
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
    Tensor::scalar(Element::Int(64), Int::from_u64(64, index as u64))
}
