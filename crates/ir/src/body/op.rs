//! The read-only view of an op.

use std::fmt;

use super::arena::Span;
use super::{Block, Body, Extra, NO_OFFSET, NewOp, OpData, OpId, Operands, Region, Value, ValueId};
use crate::define::{group_range, segment_range};
use crate::{Attribute, Diagnostic, OpDef, Origin, Text, Traits, Type, Version, View};

/// An op in a [`Body`].
#[derive(Clone, Copy)]
pub struct Op<'a> {
    body: &'a Body,
    id: OpId,
    data: &'a OpData,
}

impl Body {
    /// The op called `id`.
    #[inline]
    pub fn op(&self, id: OpId) -> Op<'_> {
        Op { body: self, id, data: &self.ops[id] }
    }
}

impl<'a> Op<'a> {
    #[inline]
    fn extra(self) -> Option<&'a Extra> {
        self.data.extra.map(|extra| &self.body.extras[extra])
    }

    /// The op's id.
    #[inline]
    pub fn id(self) -> OpId {
        self.id
    }

    /// The body that the op is in.
    #[inline]
    pub fn body(self) -> &'a Body {
        self.body
    }

    /// The release of LLVM whose rules hold for the op.
    #[inline]
    pub fn version(self) -> Version {
        self.body.version()
    }

    /// What kind of op this is.
    #[inline]
    pub fn def(self) -> &'static OpDef {
        self.data.def
    }

    /// The full name, such as `arith.addi`.
    pub fn name(self) -> &'static str {
        self.def().name
    }

    /// Whether the op has any of `traits`.
    #[inline]
    pub fn has(self, traits: Traits) -> bool {
        self.def().traits.intersects(traits)
    }

    /// The typed view of this op, if it is of that kind or family.
    #[inline]
    pub fn to<V: View<'a>>(self) -> Option<V> {
        self.is::<V>().then(|| V::assume(self))
    }

    /// Whether this op is of the kind or family `V`.
    #[inline]
    pub fn is<V: View<'a>>(self) -> bool {
        V::describes(self.def())
    }

    /// Whether the op has been erased.
    #[inline]
    pub fn is_erased(self) -> bool {
        self.data.block.is_none()
    }

    /// All operands.
    #[inline]
    pub fn operands(self) -> Operands<'a> {
        Operands::new(self.body, self.data.operands)
    }

    /// The operand at `index`, which must exist.
    #[inline]
    pub fn operand(self, index: usize) -> Value<'a> {
        self.operands().get(index).expect("the op has this operand")
    }

    /// The operands of the declared group at `group`.
    #[inline]
    pub fn operand_group(self, group: usize) -> Operands<'a> {
        let (def, all) = (self.def(), self.data.operands);
        let range = match def.segments_slot() {
            Some(slot) => {
                let sizes = self.slot(slot).and_then(|sizes| sizes.as_dense_array(Type::I32));
                segment_range(sizes.unwrap_or_default(), group, all.len as usize)
            }
            None => group_range(def.operands, group, all.len as usize),
        };
        Operands::new(self.body, Span::new(all.start as usize + range.start, range.len()))
    }

    /// Where `group`, a run of this op's operands, starts among them all.
    pub fn position_of(self, group: &Operands<'_>) -> usize {
        group.start() - self.data.operands.start as usize
    }

    /// All results.
    #[inline]
    pub fn results(
        self,
    ) -> impl ExactSizeIterator<Item = Value<'a>> + DoubleEndedIterator + Clone + use<'a> {
        self.data.results.indices().map(move |index| self.body.value(ValueId::new(index)))
    }

    /// The results of the declared group at `group`.
    #[inline]
    pub fn result_group(
        self,
        group: usize,
    ) -> impl ExactSizeIterator<Item = Value<'a>> + DoubleEndedIterator + Clone + use<'a> {
        let all = self.data.results;
        let range = group_range(self.def().results, group, all.len as usize);
        range.map(move |index| self.body.value(ValueId::new(all.start as usize + index)))
    }

    /// The result at `index`, which must exist.
    #[inline]
    pub fn result_at(self, index: usize) -> Value<'a> {
        assert!(index < self.data.results.len as usize, "the op has this result");
        self.body.value(ValueId::new(self.data.results.start as usize + index))
    }

    /// The type of the first result, which must exist.
    #[inline]
    pub fn ty(self) -> Type {
        self.result_at(0).ty()
    }

    /// Whether no result is used.
    #[inline]
    pub fn is_unused(self) -> bool {
        self.results().all(Value::is_unused)
    }

    /// The declared attribute in `slot`, as stored: an absent one is not given its default.
    #[inline]
    pub fn slot(self, slot: usize) -> Option<&'a Attribute> {
        self.slots().get(slot)?.as_ref()
    }

    /// One slot per declared attribute, up to the last that is present.
    #[inline]
    pub fn slots(self) -> &'a [Option<Attribute>] {
        &self.body.attributes[self.data.attributes.indices()]
    }

    /// The attributes that the op does not declare, in the order of their names.
    #[inline]
    pub fn discardable(self) -> &'a [(Text, Attribute)] {
        self.extra().and_then(|extra| extra.discardable.as_deref()).unwrap_or_default()
    }

    /// The values of all attributes, declared and discardable.
    pub fn attribute_values(self) -> impl Iterator<Item = &'a Attribute> + use<'a> {
        self.slots().iter().flatten().chain(self.discardable().iter().map(|(_, value)| value))
    }

    /// The declared or discardable attribute called `name`.
    pub fn attribute(self, name: &str) -> Option<&'a Attribute> {
        match self.def().slot_named(name.as_bytes()) {
            Some(slot) => self.slot(slot),
            None => self.extra()?.discardable.as_ref()?.get(name),
        }
    }

    /// The name under which this op is a symbol.
    pub fn symbol_name(self) -> Option<&'a Text> {
        self.attribute("sym_name")?.as_text()
    }

    /// The value of a constant op.
    #[inline]
    pub fn constant_attribute(self) -> Option<&'a Attribute> {
        if self.has(Traits::CONSTANT) { self.slot(0) } else { None }
    }

    /// The body that holds this op's regions, if the op is isolated from above.
    #[inline]
    pub fn isolated_body(self) -> Option<&'a Body> {
        self.extra()?.isolated.as_deref()
    }

    /// All regions.
    #[inline]
    pub fn regions(
        self,
    ) -> impl ExactSizeIterator<Item = Region<'a>> + DoubleEndedIterator + Clone + use<'a> {
        let body = self.isolated_body().unwrap_or(self.body);
        let regions = self.extra().map_or(&[][..], |extra| &extra.regions);
        regions.iter().map(|&id| body.region(id))
    }

    /// The region at `index`, which must exist.
    pub fn region(self, index: usize) -> Region<'a> {
        let region = self.extra().and_then(|extra| extra.regions.get(index));
        self.isolated_body().unwrap_or(self.body).region(*region.expect("the op has this region"))
    }

    /// Whether the op has a region.
    #[inline]
    pub fn has_regions(self) -> bool {
        self.extra().is_some_and(|extra| !extra.regions.is_empty())
    }

    /// The blocks that this terminator may branch to.
    #[inline]
    pub fn successors(self) -> impl ExactSizeIterator<Item = Block<'a>> + Clone + use<'a> {
        let successors = self.extra().map_or(&[][..], |extra| &extra.successors);
        successors.iter().map(move |&id| self.body.block(id))
    }

    /// The successor at `index`, which must exist.
    pub fn successor(self, index: usize) -> Block<'a> {
        self.successors().nth(index).expect("the op has this successor")
    }

    /// Each successor, with the operands that this terminator passes to it if that is known.
    pub fn edges(self) -> impl Iterator<Item = (Block<'a>, Option<Operands<'a>>)> + use<'a> {
        let def = self.def();
        let sizes = def.successor_sizes.and_then(|name| self.attribute(name));
        let sizes = sizes.and_then(|sizes| sizes.as_dense_array(Type::I32));
        let (last_declared, mut start) = (def.successors.len().saturating_sub(1), 0);
        self.successors().enumerate().map(move |(index, successor)| {
            let passed = def.successor_operands.map(|passed_to| {
                let (Some(sizes), Some(member)) = (sizes, index.checked_sub(last_declared)) else {
                    return passed_to(self, index);
                };
                // The verifier asks before it has checked the sizes.
                let shared = passed_to(self, last_declared);
                let size = sizes.get(member).map_or(0, |&size| size.max(0) as usize);
                let end = shared.len().min(start + size);
                shared.slice(std::mem::replace(&mut start, end)..end)
            });
            (successor, passed)
        })
    }

    /// The block that the op, which must not be erased, is in.
    #[inline]
    pub fn block(self) -> Block<'a> {
        self.body.block(self.data.block.expect("the op is not erased"))
    }

    /// The enclosing op, unless that is the isolated op that owns the body.
    pub fn parent(self) -> Option<Self> {
        self.block().region().parent()
    }

    /// The kind of the enclosing op, isolated or not.
    pub fn parent_def(self) -> &'static OpDef {
        self.parent().map_or(self.body.owner, Self::def)
    }

    /// The op after this one in its block.
    #[inline]
    pub fn next(self) -> Option<Self> {
        self.body.links[self.id].next.map(|id| self.body.op(id))
    }

    /// The op before this one in its block.
    #[inline]
    pub fn prev(self) -> Option<Self> {
        self.body.links[self.id].prev.map(|id| self.body.op(id))
    }

    /// Where the op came from.
    #[inline]
    pub fn origin(self) -> Origin {
        Origin {
            offset: Some(self.data.offset).filter(|&offset| offset != NO_OFFSET),
            location: self.body.locations.get(self.id.index()).cloned().flatten(),
        }
    }

    /// An error about this op.
    pub fn error(self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::new(self.origin(), format_args!("'{}' {message}", self.name()))
    }

    /// A description of an op like this one, to alter and insert. It takes over the regions.
    pub fn to_new(self) -> NewOp {
        let mut new = NewOp::new(self.def());
        new.operands.extend(self.operands().map(Value::id));
        new.result_types.extend(self.results().map(Value::ty));
        new.origin = self.origin();
        new.attributes.extend(self.slots().iter().cloned());
        new.extra = self.extra().cloned().map(Box::new);
        new
    }
}

impl PartialEq for Op<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.data, other.data)
    }
}

impl Eq for Op<'_> {}

impl From<Op<'_>> for OpId {
    fn from(op: Op<'_>) -> Self {
        op.id
    }
}

impl fmt::Debug for Op<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} #{}", self.name(), self.id.index())
    }
}
