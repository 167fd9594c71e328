//! Lists such as `[%a, 4]`, in which each index is a number or an operand.

use foldir_numeric::{Fault, Tensor};
use smallvec::SmallVec;

use crate::{DYNAMIC, Eval, Operands, Shape, Type, Value, Verified, ensure};

/// One entry of an [`IndexList`].
#[derive(Clone, Copy, PartialEq)]
pub enum Index<'a> {
    /// A number that the op holds.
    Static(i64),
    /// An operand.
    Dynamic(Value<'a>),
}

/// A list that a rule works on.
pub type Indices<'a> = SmallVec<[Index<'a>; 4]>;

impl<'a> Index<'a> {
    /// The number, whether it is static or comes from a constant.
    #[inline]
    pub fn constant(self) -> Option<i64> {
        match self {
            Self::Static(number) => Some(number),
            Self::Dynamic(value) => value.constant_i64().filter(|&number| number != DYNAMIC),
        }
    }

    /// The entry as a number, if it is a constant of at least `least`.
    pub fn folded(self, least: i64) -> Self {
        self.constant().filter(|&number| number >= least).map_or(self, Self::Static)
    }

    /// The entry as `extent`, if that is static.
    pub fn refined(self, extent: i64) -> Self {
        if extent == DYNAMIC { self } else { Self::Static(extent) }
    }

    /// The numbers of a list, with [`DYNAMIC`] for each value.
    pub fn numbers(list: &[Self]) -> Shape {
        let number =
            |index: &Self| if let Self::Static(number) = *index { number } else { DYNAMIC };
        list.iter().map(number).collect()
    }

    /// The values of a list.
    pub fn values(list: &[Self]) -> impl Iterator<Item = Value<'a>> {
        let value =
            |index: &Self| if let Self::Dynamic(value) = *index { Some(value) } else { None };
        list.iter().filter_map(value)
    }

    /// The number that a scalar of type `index` holds at run time.
    pub fn read(scalar: &Tensor) -> Result<i64, Fault> {
        if scalar.has_poison() {
            return Err(Fault::undefined("an index is poison"));
        }
        Ok(scalar.get(0).low_u64().cast_signed())
    }
}

/// A list as an op holds it: each [`DYNAMIC`] among the numbers stands for the next value.
#[derive(Clone)]
pub struct IndexList<'a> {
    /// One number for each entry.
    pub numbers: &'a [i64],
    /// One operand for each dynamic entry.
    pub values: Operands<'a>,
}

impl<'a> IndexList<'a> {
    /// The extents of the ranked type `ty`, with `values` for its `?`s.
    pub fn of_type(ty: Type, values: Operands<'a>) -> Self {
        Self { numbers: ty.shape().unwrap_or_default(), values }
    }

    /// The entries of a verified list.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Index<'a>> + use<'a> {
        let mut values = self.values.clone();
        self.numbers.iter().map(move |&number| {
            let value = if number == DYNAMIC { values.next() } else { None };
            value.map_or(Index::Static(number), Index::Dynamic)
        })
    }

    /// Whether every entry is known to be `number`.
    #[inline]
    pub fn is_all(&self, number: i64) -> bool {
        self.iter().all(|index| index.constant() == Some(number))
    }

    /// Whether an operand is a constant of at least `least`.
    #[inline]
    pub fn can_fold(&self, least: i64) -> bool {
        self.values.clone().any(|value| Index::Dynamic(value).constant() >= Some(least))
    }

    /// The entries, with numbers for the constants of at least `least`.
    pub fn folded(&self, least: i64) -> Indices<'a> {
        self.iter().map(|index| index.folded(least)).collect()
    }

    /// Checks that there are `count` entries, and a value for each dynamic one.
    pub fn verify(&self, what: &str, count: usize) -> Verified {
        ensure!(self.numbers.len() == count, "needs {count} {what}, not {}", self.numbers.len());
        let needed = self.numbers.iter().filter(|&&number| number == DYNAMIC).count();
        let given = self.values.len();
        ensure!(
            needed == given,
            "needs one operand for each dynamic one of its {what}: {needed}, not {given}"
        );
        Ok(())
    }

    /// The entries at run time.
    pub fn evaluate(&self, eval: &Eval) -> Result<Shape, Fault> {
        let mut values = eval.group(self.values.clone()).iter();
        let entry = |&number| match number {
            DYNAMIC => values.next().map_or(Ok(number), Index::read),
            _ => Ok(number),
        };
        self.numbers.iter().map(entry).collect()
    }
}

impl PartialEq for IndexList<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.numbers == other.numbers && self.values.clone().ids().eq(other.values.clone().ids())
    }
}
