//! An op's own attributes.
//!
//! A declared op lists them in the order of their names, without the names. Releases of LLVM add
//! optional attributes without a new version of the format, so a list may be shorter or longer than
//! the declaration. It is then fitted to that by the kinds of its attributes, if only one fit exists.

use std::borrow::Cow;

use foldir_ir::{Attribute, NewOp, OpDef, Text, Type, Version, ensure};
use smallvec::SmallVec;

use super::tables::OpName;
use super::{Cursor, Read, Reader, undecodable};
use crate::format::{property_order, since};

/// How many absent attributes a list and a declaration may differ by.
const MAX_DIFFERENCE: usize = 3;

/// The attributes that are present, each with its slot.
type Fit<'s> = SmallVec<[(usize, Cow<'s, Attribute>); 4]>;

/// The orders that an op's slots may come in.
pub(super) type Layouts = [Vec<usize>; 3];

/// The search for the ways to read one op's list.
struct Search<'s> {
    def: &'static OpDef,
    so_far: Fit<'s>,
    found: Option<Fit<'s>>,
    is_ambiguous: bool,
}

impl<'s> Reader<'s> {
    /// Reads an op's dictionary, in which foldir may have merged its properties.
    #[inline]
    pub(super) fn read_attributes(&mut self, input: &mut Cursor, op: &mut NewOp) -> Read {
        let mut number = input.varint()?;
        if !op.def.is_registered()
            && let Some(&[properties, others]) = self.tables.merged.get(&number)
        {
            op.set_slot(0, Some(self.entry_at::<Attribute>(*input, properties)?.into_owned()));
            number = others;
        }
        match self.entry_at(*input, number)? {
            Cow::Borrowed(Attribute::Dictionary(all)) => self.set_attributes(op, all),
            _ => Err(input.corrupt("an attribute is of the wrong kind")),
        }
    }

    pub(super) fn read_properties(
        &mut self,
        name: &OpName,
        input: &mut Cursor,
        op: &mut NewOp,
    ) -> Read {
        let (def, mut data) = (name.def, *input.one_of(&self.tables.properties)?);
        if !name.was_registered {
            let properties = self.entry(&mut data)?;
            match &properties {
                Attribute::Dictionary(all) if def.is_registered() => {
                    self.set_attributes(op, all)?
                }
                _ if def.is_registered() => {
                    return Err(data.corrupt("properties are no dictionary"));
                }
                _ => op.set_slot(0, Some(properties)),
            }
            return data.finish();
        }
        let unknown = || {
            let what = format!("the properties of '{}' are", def.name);
            let dialect = def.name.split('.').next().unwrap_or_default();
            undecodable(what, dialect, ", or written with --emit-bytecode-version=4")
        };
        ensure!(def.is_registered(), "{}", unknown());
        let mut search = Search { def, so_far: Fit::new(), found: None, is_ambiguous: false };
        for difference in 0..=MAX_DIFFERENCE {
            for slots in name.layouts.get_or_init(|| layouts(def)) {
                self.fit(&mut search, slots, data, difference)?;
                if let Some(fit) = &mut search.found {
                    ensure!(!search.is_ambiguous, "{}", unknown());
                    fit.drain(..)
                        .for_each(|(slot, value)| op.set_slot(slot, Some(value.into_owned())));
                    return Ok(());
                }
            }
        }
        Err(unknown())
    }

    /// Finds each way to read all of `data` as `slots` that leaves out `difference` absent
    /// attributes on either side.
    fn fit(
        &mut self,
        search: &mut Search<'s>,
        slots: &[usize],
        mut data: Cursor,
        difference: usize,
    ) -> Read {
        let (def, mut past_absent) = (search.def, data);
        if difference > 0 && past_absent.varint() == Ok(0) {
            self.fit(search, slots, past_absent, difference - 1)?;
        }
        let has_inline_sizes = self.tables.version >= since::INLINE_SEGMENT_SIZES;
        let Some((&slot, later)) = slots.split_first() else {
            let mut fit = search.so_far.clone();
            if let Some(slot) = def.segments_slot().filter(|_| has_inline_sizes) {
                let Ok(sizes) = segment_sizes(&mut data, def.operands.len()) else { return Ok(()) };
                fit.push((slot, Cow::Owned(sizes)));
            }
            match &search.found {
                _ if !data.is_empty() => {}
                Some(other) => search.is_ambiguous |= *other != fit,
                None => search.found = Some(fit),
            }
            return Ok(());
        };
        let constraint = def.attributes.get(slot).map(|attribute| &attribute.constraint);
        if constraint.is_none() && has_inline_sizes {
            return self.fit(search, later, data, difference);
        }
        if constraint.is_some_and(|constraint| constraint.is_native) {
            let Ok(flag @ (0 | 1)) = data.byte() else { return Ok(()) };
            let fitted = search.so_far.len();
            search.so_far.extend((flag == 1).then_some((slot, Cow::Owned(Attribute::Unit))));
            self.fit(search, later, data, difference)?;
            search.so_far.truncate(fitted);
            return Ok(());
        }
        let is_optional = constraint.is_some_and(|constraint| !constraint.is_required);
        if is_optional && difference > 0 {
            self.fit(search, later, data, difference - 1)?;
        }
        let count = self.tables.attributes.entries.len() as u64;
        match data.flagged_if(is_optional) {
            Ok((0, Some(false))) => self.fit(search, later, data, difference)?,
            Ok((index, None | Some(true))) if index < count => {
                let value = self.entry_at(data, index)?;
                if constraint.is_none_or(|constraint| (constraint.accepts)(&value)) {
                    search.so_far.push((slot, value));
                    self.fit(search, later, data, difference)?;
                    search.so_far.pop();
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives `op` these attributes: in their slots if it declares them, and else as discardable.
    fn set_attributes(&mut self, op: &mut NewOp, all: &[(Text, Attribute)]) -> Read {
        // Each op gets a copy of the list, which costs far more than a shared entry.
        self.allowance.spend(all.len() * size_of::<Attribute>())?;
        let mut discardable = Vec::new();
        for (name, value) in all {
            match op.def.slot_named(name) {
                Some(slot) => op.set_slot(slot, Some(value.clone())),
                None => discardable.push((name.clone(), value.clone())),
            }
        }
        op.add_discardable(discardable);
        Ok(())
    }
}

/// The orders that slots come in: LLVM 22's alone, and then with the later ones sorted in, or at the
/// end, where LLVM 24 has those that a trait brings.
fn layouts(def: &OpDef) -> Layouts {
    let is_later = |slot: &usize| {
        def.attributes.get(*slot).is_some_and(|own| own.constraint.since > Version::Llvm22)
    };
    let all = property_order(def);
    let (early, later) =
        (all.clone().filter(move |slot| !is_later(slot)), all.clone().filter(is_later));
    [early.clone().collect(), all.collect(), early.chain(later).collect()]
}

/// The sizes of `groups` operand groups: each in turn, or those that are not zero, each packed with
/// its position.
fn segment_sizes(input: &mut Cursor, groups: usize) -> Read<Attribute> {
    let (count, is_sparse) = input.flagged()?;
    let position_bits: u32 = if is_sparse && count > 0 { input.number()? } else { 0 };
    input
        .check(position_bits <= 8 && count <= groups as u64, "there are too many operand groups")?;
    let mut sizes = SmallVec::<[i64; 8]>::from_elem(0, groups);
    for next in 0..count {
        let packed = input.varint()?;
        let position = if is_sparse { packed % (1 << position_bits) } else { next };
        let size =
            sizes.get_mut(position as usize).zip(i32::try_from(packed >> position_bits).ok());
        let (size, value) =
            size.ok_or_else(|| input.corrupt("an operand group is out of range"))?;
        *size = value.into();
    }
    Ok(Attribute::dense_array(Type::I32, &sizes))
}
