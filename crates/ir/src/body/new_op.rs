//! The description of an op that is yet to be inserted.

use smallvec::SmallVec;

use super::{BlockId, Body, Extra, RegionId, ValueId};
use crate::{Attribute, Dictionary, OpDef, Origin, Text, Type};

/// An op to insert. Each declared op has a typed `new` function that makes one.
#[derive(Clone)]
pub struct NewOp {
    /// What kind of op it is.
    pub def: &'static OpDef,
    /// Its operands, all groups in a row.
    pub operands: SmallVec<[ValueId; 6]>,
    /// The types of its results.
    pub result_types: SmallVec<[Type; 2]>,
    /// Where it came from. A rewrite fills this in from the op that it matched.
    pub origin: Origin,
    /// One slot per declared attribute, up to the last that is present.
    pub(super) attributes: SmallVec<[Option<Attribute>; 2]>,
    pub(super) extra: Option<Box<Extra>>,
}

impl NewOp {
    /// An op of kind `def` that has nothing yet.
    #[inline]
    pub fn new(def: &'static OpDef) -> Self {
        Self {
            def,
            operands: SmallVec::new(),
            result_types: SmallVec::new(),
            origin: Origin::default(),
            attributes: SmallVec::new(),
            extra: None,
        }
    }

    /// The declared attribute in `slot`.
    pub fn slot(&self, slot: usize) -> Option<&Attribute> {
        self.attributes.get(slot)?.as_ref()
    }

    /// Sets or clears the declared attribute in `slot`.
    #[inline]
    pub fn set_slot(&mut self, slot: usize, value: Option<Attribute>) {
        assert!(slot < self.def.slot_count(), "the op has this slot");
        let (slots, value) = (&mut self.attributes, self.def.stored(slot, value));
        if let Some(own) = slots.get_mut(slot) {
            *own = value;
            slots.truncate(slots.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        } else if value.is_some() {
            (slots.len()..slot).for_each(|_| slots.push(None));
            slots.push(value);
        }
    }

    /// Sets the attribute called `name`: a declared one if there is one, else a discardable one.
    pub fn set_attribute(&mut self, name: &str, value: Attribute) {
        match self.def.slot_named(name.as_bytes()) {
            Some(slot) => self.set_slot(slot, Some(value)),
            None => self.add_discardable(vec![(name.into(), value)]),
        }
    }

    /// Adds attributes that the op does not declare. They replace any of the same names.
    pub fn add_discardable(&mut self, mut entries: Vec<(Text, Attribute)>) {
        if !entries.is_empty() {
            let discardable = &mut self.extra().discardable;
            entries.extend_from_slice(discardable.as_deref().unwrap_or_default());
            *discardable = Some(Dictionary::from_iter(entries));
        }
    }

    /// Records how many operands each declared group has, if the op needs to be told.
    #[inline]
    pub fn set_group_sizes(&mut self, sizes: &[i64]) {
        if let Some(slot) = self.def.segments_slot() {
            self.set_slot(slot, Some(Attribute::dense_array(Type::I32, sizes)));
        }
    }

    /// Adds a region. If another op has it now, that op is left with an empty one.
    pub fn add_region(&mut self, region: RegionId) {
        self.extra().regions.push(region);
    }

    /// [`NewOp::add_region`], for chaining.
    #[must_use]
    pub fn with_region(mut self, region: impl Into<RegionId>) -> Self {
        self.add_region(region.into());
        self
    }

    /// Adds a successor.
    pub fn add_successor(&mut self, block: BlockId) {
        self.extra().successors.push(block);
    }

    /// [`NewOp::add_successor`], for chaining.
    #[must_use]
    pub fn with_successor(mut self, block: impl Into<BlockId>) -> Self {
        self.add_successor(block.into());
        self
    }

    /// The body that holds the regions of this isolated op. Make them there, then add them.
    pub fn isolated_body(&mut self) -> &mut Body {
        let def = self.def;
        self.extra().isolated.get_or_insert_with(|| Box::new(Body::new(def)))
    }

    /// The regions added so far.
    pub fn regions(&self) -> &[RegionId] {
        self.extra.as_ref().map_or(&[], |extra| &extra.regions)
    }

    /// The successors added so far.
    pub fn successors(&self) -> &[BlockId] {
        self.extra.as_ref().map_or(&[], |extra| &extra.successors)
    }

    /// The declared attributes that are present.
    pub(crate) fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().flatten()
    }

    fn extra(&mut self) -> &mut Extra {
        self.extra.get_or_insert_default()
    }
}
