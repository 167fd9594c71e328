//! Changes to a body's ops and values. Each keeps the use lists, the op order and the predecessors right.

use smallvec::SmallVec;

use super::arena::Span;
use super::{
    BlockId, Body, Extra, Links, NO_OFFSET, NewOp, OpData, OpId, Owner, UseData, UseId, ValueData,
    ValueId,
};
use crate::{Attribute, Traits, Type};

/// A position between ops.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// Just before this op.
    Before(OpId),
    /// Just after this op.
    After(OpId),
    /// Before all ops of this block.
    Start(BlockId),
    /// After all ops of this block.
    End(BlockId),
}

/// Ops.
impl Body {
    /// Makes the op that `new` describes, at `place`.
    #[inline]
    pub fn insert(&mut self, place: Place, mut new: NewOp) -> OpId {
        self.insert_taking(place, &mut new)
    }

    /// [`Body::insert`], which leaves `new` gutted. A description is too large to move cheaply.
    pub(crate) fn insert_taking(&mut self, place: Place, new: &mut NewOp) -> OpId {
        let id = self.ops.next_id();
        let operands = self.add_operands(id, &new.operands);
        let results = Span::new(self.values.len(), new.result_types.len());
        for &ty in &new.result_types {
            self.values.add(ValueData { ty, owner: Owner::of_op(id), first_use: None });
        }
        let attributes = self.add_attributes(new);
        let extra = new.extra.take().map(|mut extra| {
            self.adopt(id, &mut extra);
            self.extras.add(*extra)
        });
        if let location @ Some(_) = new.origin.location.take() {
            self.locations.resize(id.index(), None);
            self.locations.push(location);
        }
        let (def, offset) = (new.def, new.origin.offset.unwrap_or(NO_OFFSET));
        self.ops.add(OpData { def, offset, block: None, operands, results, attributes, extra });
        self.links.add(Links::default());
        self.link(id, place);
        if extra.is_some() {
            self.connect_all(id);
        }
        self.touch(id);
        id
    }

    #[inline]
    fn add_attributes(&mut self, new: &mut NewOp) -> Span {
        let span = Span::new(self.attributes.len(), new.attributes.len());
        self.attributes.extend(new.attributes.iter_mut().map(Option::take));
        span
    }

    /// Makes `op` the parent of its regions.
    fn adopt(&mut self, op: OpId, extra: &mut Extra) {
        if let Some(isolated) = &mut extra.isolated {
            isolated.roots = extra.regions.clone();
            isolated.set_index_width(self.index_width, extra.discardable.as_ref());
            isolated.set_version(self.version);
            if isolated.owner.traits.intersects(Traits::SYMBOL_TABLE) {
                isolated.owner_attributes.clone_from(&extra.discardable);
            }
            return;
        }
        for region in &mut extra.regions {
            if self.regions[*region].parent.is_some() {
                let taken = std::mem::replace(region, self.add_region());
                self.move_blocks(taken, *region, None);
            }
            self.regions[*region].parent = Some(op);
        }
    }

    /// Moves `op` to `place`.
    pub fn move_op(&mut self, op: OpId, place: Place) {
        if !matches!(place, Place::Before(other) | Place::After(other) if other == op) {
            self.unlink(op);
            self.link(op, place);
        }
    }

    /// Erases `op` and all that is in it. Whatever still uses its results must go too.
    pub fn erase(&mut self, op: OpId) {
        self.unlink(op);
        self.drop_operands(op);
        let OpData { attributes, extra, .. } = self.ops[op];
        self.attributes[attributes.indices()].fill_with(|| None);
        let Some(extra) = extra else { return };
        self.disconnect_all(op);
        let extra = std::mem::take(&mut self.extras[extra]);
        if extra.isolated.is_none() {
            extra.regions.into_iter().for_each(|region| self.clear_region(region));
        }
    }

    /// Makes the users of each result of `op` use the matching one of `values`, and erases `op`.
    pub fn replace(&mut self, op: OpId, values: impl IntoIterator<Item = ValueId>) {
        for (result, value) in self.ops[op].results.indices().zip(values) {
            self.replace_uses(ValueId::new(result), value);
        }
        self.erase(op);
    }

    /// Sets or clears the declared attribute in `slot`.
    pub fn set_slot(&mut self, op: OpId, slot: usize, value: Option<Attribute>) {
        let OpData { def, attributes, .. } = self.ops[op];
        let mut new = NewOp::new(def);
        new.attributes.extend(self.attributes[attributes.indices()].iter_mut().map(Option::take));
        new.set_slot(slot, value);
        self.ops[op].attributes = self.add_attributes(&mut new);
        self.touch(op);
    }

    #[inline]
    fn link(&mut self, op: OpId, place: Place) {
        let placed = |other: OpId| self.ops[other].block.expect("a place is beside a live op");
        let (block, prev, next) = match place {
            Place::Before(next) => (placed(next), self.links[next].prev, Some(next)),
            Place::After(prev) => (placed(prev), Some(prev), self.links[prev].next),
            Place::Start(block) => (block, None, self.blocks[block].first),
            Place::End(block) => (block, self.blocks[block].last, None),
        };
        self.ops[op].block = Some(block);
        self.join(block, prev, Some(op));
        self.join(block, Some(op), next);
    }

    #[inline]
    fn unlink(&mut self, op: OpId) {
        let Links { prev, next } = self.links[op];
        if let Some(block) = self.ops[op].block.take() {
            self.join(block, prev, next);
        }
    }

    /// Makes `prev` and `next` neighbours, where `None` is an end of `block`.
    #[inline]
    pub(super) fn join(&mut self, block: BlockId, prev: Option<OpId>, next: Option<OpId>) {
        match prev {
            Some(prev) => self.links[prev].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.links[next].prev = prev,
            None => self.blocks[block].last = prev,
        }
    }
}

/// Values and their uses.
impl Body {
    /// Makes the operand of `op` at `index` use `value`.
    pub fn set_operand(&mut self, op: OpId, index: usize, value: ValueId) {
        let operand = self.ops[op].operands.indices().nth(index).expect("the op has this operand");
        self.redirect(UseId::new(operand), value);
    }

    /// Gives `op` other operands. Attributes that give the sizes of groups are left as they are.
    pub fn set_operands(&mut self, op: OpId, values: &[ValueId]) {
        self.drop_operands(op);
        self.ops[op].operands = self.add_operands(op, values);
        self.touch(op);
    }

    /// Drops the operands of `op` whose positions `keep` refuses, and recounts its groups.
    pub fn retain_operands(&mut self, op: OpId, keep: impl Fn(usize) -> bool) {
        let (def, count) = (self.ops[op].def, self.op(op).operands().len());
        let of_successors = def.successor_sizes.and_then(|name| def.slot_named(name.as_bytes()));
        for slot in def.segments_slot().into_iter().chain(of_successors) {
            let sizes = self.op(op).slot(slot).and_then(|sizes| sizes.as_dense_array(Type::I32));
            let mut sizes = sizes.unwrap_or_default().to_vec();
            // Either list describes the last operands.
            let mut positions = (0..count).rev();
            for size in sizes.iter_mut().rev() {
                *size =
                    positions.by_ref().take(*size as usize).filter(|&at| keep(at)).count() as i64;
            }
            self.set_slot(op, slot, Some(Attribute::dense_array(Type::I32, &sizes)));
        }
        let operands = self.op(op).operands().ids().enumerate();
        let kept: Vec<_> = operands.filter(|&(at, _)| keep(at)).map(|(_, id)| id).collect();
        self.set_operands(op, &kept);
    }

    /// Replaces `op` by one without the results whose positions `keep` refuses. They must be unused.
    pub fn retain_results(&mut self, op: OpId, keep: impl Fn(usize) -> bool) {
        let results = self.op(op).results().enumerate().filter(|&(at, _)| keep(at));
        let (kept, types): (Vec<_>, _) = results.map(|(_, own)| (own.id(), own.ty())).unzip();
        let new = NewOp { result_types: types, ..self.op(op).to_new() };
        let new = self.insert(Place::Before(op), new);
        for (index, old) in kept.into_iter().enumerate() {
            self.replace_uses(old, self.op(new).result_at(index).id());
        }
        self.erase(op);
    }

    /// Makes every user of `old` use `new`.
    pub fn replace_uses(&mut self, old: ValueId, new: ValueId) {
        while old != new
            && let Some(operand) = self.values[old].first_use
        {
            self.redirect(operand, new);
        }
    }

    /// [`Body::replace_uses`], as if each use of `old` had been made of `new`, in order, just now.
    pub(crate) fn append_uses(&mut self, old: ValueId, new: ValueId) {
        let uses = std::iter::successors(self.values[old].first_use, |&id| self.uses[id].next);
        let uses: SmallVec<[UseId; 8]> = uses.collect();
        uses.into_iter().rev().for_each(|operand| self.redirect(operand, new));
    }

    /// Changes the type of `value`.
    pub fn set_type(&mut self, value: ValueId, ty: Type) {
        self.values[value].ty = ty;
    }

    /// A stand-in for a value whose definition a reader has yet to reach. Replace its uses then.
    pub fn add_pending_value(&mut self, ty: Type) -> ValueId {
        self.values.add(ValueData { ty, owner: Owner::PENDING, first_use: None })
    }

    #[inline]
    fn add_operands(&mut self, user: OpId, values: &[ValueId]) -> Span {
        let span = Span::new(self.uses.len(), values.len());
        for &value in values {
            let operand = self.uses.add(UseData { value, user, prev: None, next: None });
            self.attach(operand, value);
        }
        span
    }

    fn drop_operands(&mut self, op: OpId) {
        for operand in self.ops[op].operands.indices() {
            self.detach(UseId::new(operand));
        }
        self.ops[op].operands.len = 0;
    }

    #[inline]
    fn redirect(&mut self, operand: UseId, value: ValueId) {
        self.detach(operand);
        self.attach(operand, value);
        self.touch(self.uses[operand].user);
    }

    #[inline]
    fn attach(&mut self, operand: UseId, value: ValueId) {
        let next = self.values[value].first_use.replace(operand);
        let data = &mut self.uses[operand];
        (data.value, data.prev, data.next) = (value, None, next);
        if let Some(next) = next {
            self.uses[next].prev = Some(operand);
        }
    }

    #[inline]
    fn detach(&mut self, operand: UseId) {
        let UseData { value, prev, next, .. } = self.uses[operand];
        match prev {
            Some(prev) => self.uses[prev].next = next,
            None => self.values[value].first_use = next,
        }
        if let Some(next) = next {
            self.uses[next].prev = prev;
        }
        // An op left with one use or none may now be dead, or match a rule that wants one use.
        if self.touched.is_some() {
            let ValueData { owner, first_use, .. } = self.values[value];
            if let Some(op) = owner.op()
                && first_use.is_none_or(|first| self.uses[first].next.is_none())
            {
                self.touch(op);
            }
        }
    }
}

/// The rewriter's record of edits.
impl Body {
    /// Starts or stops recording which ops are touched.
    pub(crate) fn record_touches(&mut self, record: bool) {
        self.touched = record.then(Vec::new);
    }

    /// The ops that [`Body::take_touched`] would give.
    pub(crate) fn touched(&self) -> &[OpId] {
        self.touched.as_deref().unwrap_or_default()
    }

    /// The ops touched since the last call, in order, some perhaps twice or erased.
    #[inline]
    pub(crate) fn take_touched(&mut self) -> impl Iterator<Item = OpId> {
        self.touched.iter_mut().flat_map(|touched| touched.drain(..))
    }

    /// Has a rewriter that is at work look at `op` again.
    #[inline]
    pub fn touch(&mut self, op: OpId) {
        if let Some(touched) = &mut self.touched {
            touched.push(op);
        }
    }
}
