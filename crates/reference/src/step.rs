//! One op about to run: its operands' values, its attributes, and ways to build its results.

use foldir_ir::numeric::Element;
use foldir_ir::{Attribute, DYNAMIC, Op, Type};

use super::execution::Frame;
use super::value::{count, positions, shape_of};
use super::{Outcome, Scalar, Stop, Value, unsupported};

pub(super) struct Step<'a> {
    pub(super) op: Op<'a>,
    pub(super) operands: Vec<Value>,
    pub(super) frame: &'a Frame<'a>,
}

impl Step<'_> {
    pub(super) fn unknown(&self) -> Stop {
        unsupported(self.op.name())
    }

    pub(super) fn charge(&self, steps: u64) -> Outcome<()> {
        self.frame.execution.charge(steps)
    }

    /// The first `N` operands.
    pub(super) fn operands<const N: usize>(&self) -> Outcome<&[Value; N]> {
        self.operands.first_chunk().ok_or_else(|| self.unknown())
    }

    /// The operands of a declared group.
    pub(super) fn group(&self, group: usize) -> &[Value] {
        let group = self.op.operand_group(group);
        &self.operands[self.op.position_of(&group)..][..group.len()]
    }

    pub(super) fn run(&self, region: usize, arguments: Vec<Value>) -> Outcome<Vec<Value>> {
        self.frame.run(self.op.region(region), arguments)
    }

    pub(super) fn attribute(&self, name: &str) -> Outcome<Attribute> {
        let def = self.op.def();
        let default = || def.populated_default(def.slot_named(name.as_bytes())?);
        let attribute = self.op.attribute(name).cloned().or_else(default);
        attribute.ok_or_else(|| self.unreadable(name))
    }

    pub(super) fn unreadable(&self, name: &str) -> Stop {
        unsupported(format_args!("`{name}` of {}", self.op.name()))
    }

    pub(super) fn integer(&self, name: &str) -> Outcome<i64> {
        self.attribute(name)?.as_i64().ok_or_else(|| self.unreadable(name))
    }

    pub(super) fn integers(&self, name: &str) -> Outcome<Vec<i64>> {
        match self.attribute(name)? {
            Attribute::DenseArray(array) => Ok(array.words.to_vec()),
            _ => Err(self.unreadable(name)),
        }
    }

    /// Whether a unit attribute is present, or a boolean one true.
    pub(super) fn is_set(&self, name: &str) -> bool {
        self.op.attribute(name).is_some_and(|attribute| attribute.as_i64() != Some(0))
    }

    /// How the case of the enumeration called `name` is spelled.
    pub(super) fn case(&self, name: &str) -> Outcome<&'static str> {
        let Attribute::Enum(def, case) = self.attribute(name)? else {
            return Err(self.unreadable(name));
        };
        def.spelling(case).ok_or_else(|| self.unreadable(name))
    }

    /// The numbers in an attribute.
    pub(super) fn constant(&self, attribute: &Attribute) -> Outcome<Value> {
        let tensor = attribute.to_tensor().ok_or_else(|| unsupported("a constant without data"))?;
        self.charge(count(tensor.shape()))?;
        Ok(Value::from(&tensor))
    }

    /// The list in attribute `name`, with its dynamic entries from an operand group.
    pub(super) fn mixed(&self, name: &str, group: usize) -> Outcome<Vec<i64>> {
        self.fill_in(&self.integers(name)?, self.group(group))
    }

    /// The shape of the result's type, with each `?` taken from `dynamic`.
    pub(super) fn declared_shape(&self, dynamic: &[Value]) -> Outcome<Vec<usize>> {
        let ty = self.op.ty();
        if ty.is_scalable() || (ty.is_shaped() && ty.shape().is_none()) {
            return Err(unsupported(format_args!("the shape of {ty}")));
        }
        shape_of(self.fill_in(ty.shape().unwrap_or_default(), dynamic)?)
    }

    fn fill_in(&self, entries: &[i64], dynamic: &[Value]) -> Outcome<Vec<i64>> {
        let mut dynamic = dynamic.iter();
        let mut next = || dynamic.next().ok_or_else(|| self.unknown())?.only()?.to_i64();
        entries.iter().map(|&entry| if entry == DYNAMIC { next() } else { Ok(entry) }).collect()
    }

    /// The elements of the first result.
    pub(super) fn element(&self) -> Outcome<Element> {
        element_of(self.op.ty())
    }

    /// A value like the first result, with the element that `at` gives for each position.
    pub(super) fn tabulate(
        &self,
        shape: &[usize],
        at: impl FnMut(&[i64]) -> Outcome<Scalar>,
    ) -> Outcome<Value> {
        self.tabulate_as(self.element()?, shape, at)
    }

    pub(super) fn tabulate_as(
        &self,
        element: Element,
        shape: &[usize],
        mut at: impl FnMut(&[i64]) -> Outcome<Scalar>,
    ) -> Outcome<Value> {
        self.charge(count(shape))?;
        let scalars: Outcome<_> = positions(shape).map(|position| at(&position)).collect();
        Value::new(element, shape, scalars?)
    }
}

pub(super) fn element_of(ty: Type) -> Outcome<Element> {
    let element = ty.storage().filter(|_| !ty.is_memref());
    element.ok_or_else(|| unsupported(format_args!("values of type {ty}")))
}

/// Whether the set of flags called `name` includes `flag`.
pub(super) fn has_flag(op: Op<'_>, name: &str, flag: &str) -> bool {
    let Some(Attribute::Enum(def, flags)) = op.attribute(name) else { return false };
    def.value_spelled(flag.as_bytes()).is_some_and(|flag| flags & flag == flag)
}
