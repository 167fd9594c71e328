//! The read-only views of values and their uses.

use std::fmt;
use std::ops::Range;

use foldir_numeric::{Int, Tensor};

use super::arena::Span;
use super::{Block, Body, Op, Owner, UseData, UseId, ValueId};
use crate::{Attribute, ElementsData, Traits, Type, View};

/// A result or a block argument. One that a rewrite has only planned has a type, but no definition
/// and no uses.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    body: &'a Body,
    id: ValueId,
    owner: Owner,
    ty: Type,
}

impl Body {
    /// The value called `id`.
    #[inline]
    pub fn value(&self, id: ValueId) -> Value<'_> {
        let data = &self.values[id];
        Value { body: self, id, owner: data.owner, ty: data.ty }
    }

    /// The value that will be made after `earlier` others.
    pub(crate) fn planned_value(&self, earlier: usize, ty: Type) -> Value<'_> {
        let id = ValueId::new(self.values.len() + earlier);
        Value { body: self, id, owner: Owner::PENDING, ty }
    }
}

impl<'a> Value<'a> {
    /// The value's id.
    #[inline]
    pub fn id(self) -> ValueId {
        self.id
    }

    /// The value's type.
    #[inline]
    pub fn ty(self) -> Type {
        self.ty
    }

    /// The op whose result this is.
    #[inline]
    pub fn defining_op(self) -> Option<Op<'a>> {
        self.owner.op().map(|op| self.body.op(op))
    }

    /// The op whose result this is, if it is of the kind or family `V`.
    #[inline]
    pub fn defined_by<V: View<'a>>(self) -> Option<V> {
        self.defining_op()?.to()
    }

    /// The block whose argument this is.
    pub fn argument_of(self) -> Option<Block<'a>> {
        self.owner.block().map(|block| self.body.block(block))
    }

    /// The block in which the value is defined.
    pub fn block(self) -> Option<Block<'a>> {
        self.argument_of().or_else(|| Some(self.defining_op()?.block()))
    }

    /// Which result of its op, or argument of its block, this is.
    pub fn position(self) -> Option<usize> {
        match self.defining_op() {
            Some(op) => Some(self.id.index() - op.result_at(0).id.index()),
            None => {
                // Arguments are only ever appended, so their ids rise.
                let arguments = &self.body.blocks[self.owner.block()?].arguments;
                arguments.binary_search_by_key(&self.id.index(), |(id, _)| id.index()).ok()
            }
        }
    }

    /// Whether a constant op, poison included, defines this value.
    #[inline]
    pub fn is_constant(self) -> bool {
        self.defining_op().is_some_and(|op| op.has(Traits::CONSTANT))
    }

    /// The attribute of the constant op that defines this value.
    #[inline]
    pub fn constant_attribute(self) -> Option<&'a Attribute> {
        self.defining_op()?.constant_attribute()
    }

    /// The numbers of the constant op that defines this value.
    #[inline]
    pub fn constant(self) -> Option<Tensor> {
        self.constant_attribute()?.to_tensor()
    }

    /// The numbers of a `dense<…>` constant. Most of MLIR's folds read no other kind.
    #[inline]
    pub fn dense_constant(self) -> Option<&'a Tensor> {
        match self.constant_attribute()?.as_elements()?.data() {
            ElementsData::Dense(tensor) => Some(tensor),
            _ => None,
        }
    }

    /// The bits of a constant scalar, or those that all elements of a constant share.
    #[inline]
    pub fn splat_bits(self) -> Option<Int> {
        self.constant_attribute()?.splat_bits()
    }

    /// The value of a constant scalar integer or index.
    #[inline]
    pub fn constant_i64(self) -> Option<i64> {
        self.constant_attribute()?.as_i64()
    }

    #[inline]
    fn first_use(self) -> Option<UseId> {
        self.body.values.get(self.id.index())?.first_use
    }

    /// Every use, the latest first.
    #[inline]
    pub fn uses(self) -> impl Iterator<Item = Use<'a>> + Clone + use<'a> {
        let body = self.body;
        std::iter::successors(self.first_use(), move |&id| body.uses[id].next)
            .map(move |id| Use { body, id })
    }

    /// The op of every use.
    #[inline]
    pub fn users(self) -> impl Iterator<Item = Op<'a>> + Clone + use<'a> {
        self.uses().map(Use::user)
    }

    /// Whether nothing uses the value.
    #[inline]
    pub fn is_unused(self) -> bool {
        self.first_use().is_none()
    }

    /// Whether the value is used exactly once.
    #[inline]
    pub fn has_one_use(self) -> bool {
        self.first_use().is_some_and(|id| self.body.uses[id].next.is_none())
    }
}

impl PartialEq for Value<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Value<'_> {}

impl From<Value<'_>> for ValueId {
    #[inline]
    fn from(value: Value<'_>) -> Self {
        value.id
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}: {}", self.id.index(), self.ty)
    }
}

/// One operand of one op.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    body: &'a Body,
    id: UseId,
}

impl<'a> Use<'a> {
    /// The op that has the operand.
    #[inline]
    pub fn user(self) -> Op<'a> {
        self.body.op(self.body.uses[self.id].user)
    }

    /// Which of the op's operands it is.
    pub fn position(self) -> usize {
        self.id.index() - self.user().operands().start()
    }
}

/// A run of an op's operands, and an iterator over them.
#[derive(Clone)]
pub struct Operands<'a> {
    body: &'a Body,
    start: usize,
    uses: &'a [UseData],
}

impl<'a> Operands<'a> {
    #[inline]
    pub(super) fn new(body: &'a Body, span: Span) -> Self {
        Self { body, start: span.start as usize, uses: &body.uses.as_slice()[span.indices()] }
    }

    pub(super) fn start(&self) -> usize {
        self.start
    }

    /// The operand at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value<'a>> {
        Some(self.body.value(self.uses.get(index)?.value))
    }

    /// Whether there are no operands.
    pub fn is_empty(&self) -> bool {
        self.uses.is_empty()
    }

    /// The operands in `range`, which must lie within these.
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { body: self.body, start: self.start + range.start, uses: &self.uses[range] }
    }

    /// The operands' ids.
    #[inline]
    pub fn ids(self) -> impl ExactSizeIterator<Item = ValueId> + Clone + use<'a> {
        self.uses.iter().map(|operand| operand.value)
    }

    /// The operands' types.
    pub fn types(self) -> impl ExactSizeIterator<Item = Type> + Clone + use<'a> {
        self.map(Value::ty)
    }
}

impl<'a> Iterator for Operands<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        let first = self.uses.split_off_first()?;
        self.start += 1;
        Some(self.body.value(first.value))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.uses.len(), Some(self.uses.len()))
    }
}

impl DoubleEndedIterator for Operands<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        Some(self.body.value(self.uses.split_off_last()?.value))
    }
}

impl ExactSizeIterator for Operands<'_> {}
