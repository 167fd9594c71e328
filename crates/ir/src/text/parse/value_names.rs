//! The table from the names of values to the values.
//!
//! Names mostly count up, and are used soon after they are defined. So names that differ only in a
//! last digit share one entry: the hash table is a tenth of the size, and its hot part stays in cache.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::ValueId;

/// One slot for each last digit, and one for a name that ends otherwise.
const SLOTS: usize = 11;

/// The values that a name stands for: the first, and how many.
pub(super) type Run = (ValueId, u32);

struct Entry<'s> {
    stem: &'s [u8],
    /// One more than a position in `defined`, or 0 for a name that is not in scope.
    slots: [u32; SLOTS],
    /// A bit for each slot that has ever been defined.
    seen: u16,
}

struct Definition {
    run: Run,
    entry: u32,
    slot: u8,
}

#[derive(Default)]
pub(super) struct ValueNames<'s> {
    hasher: RandomState,
    by_stem: HashTable<u32>,
    entries: Vec<Entry<'s>>,
    /// In order of definition, so that leaving a region drops the last ones.
    defined: Vec<Definition>,
}

#[inline]
fn split(name: &[u8]) -> (&[u8], usize) {
    match name {
        [stem @ .., digit @ b'0'..=b'9'] => (stem, usize::from(digit - b'0')),
        _ => (name, SLOTS - 1),
    }
}

/// Compares short names without the call that `==` makes.
#[inline]
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}

impl<'s> ValueNames<'s> {
    #[inline]
    fn find(&self, hash: u64, stem: &[u8]) -> Option<u32> {
        self.by_stem
            .find(hash, |&entry| are_equal(self.entries[entry as usize].stem, stem))
            .copied()
    }

    #[inline]
    pub(super) fn get(&self, name: &[u8]) -> Option<Run> {
        let (stem, slot) = split(name);
        let entry = self.find(self.hasher.hash_one(stem), stem)?;
        let position = self.entries[entry as usize].slots[slot].checked_sub(1)?;
        Some(self.defined[position as usize].run)
    }

    #[inline]
    fn find_or_add(&mut self, stem: &'s [u8]) -> u32 {
        let hash = self.hasher.hash_one(stem);
        self.find(hash, stem).unwrap_or_else(|| {
            let entry = self.entries.len() as u32;
            self.entries.push(Entry { stem, slots: [0; SLOTS], seen: 0 });
            let rehash = |&entry: &u32| self.hasher.hash_one(self.entries[entry as usize].stem);
            *self.by_stem.insert_unique(hash, entry, rehash).get()
        })
    }

    /// Defines `name`, unless it is already in scope. Says which.
    #[inline]
    pub(super) fn define(&mut self, name: &'s [u8], run: Run) -> bool {
        let (stem, slot) = split(name);
        let entry = self.find_or_add(stem);
        self.add(Definition { run, entry, slot: slot as u8 })
    }

    #[inline]
    fn add(&mut self, definition: Definition) -> bool {
        let (entry, slot) = (&mut self.entries[definition.entry as usize], definition.slot);
        let is_new = entry.slots[usize::from(slot)] == 0;
        if is_new {
            self.defined.push(definition);
            entry.slots[usize::from(slot)] = self.defined.len() as u32;
            entry.seen |= 1 << slot;
        }
        is_new
    }

    /// Whether `other` has ever defined a name that is in scope here.
    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        other.entries.iter().any(|theirs| {
            self.find(self.hasher.hash_one(theirs.stem), theirs.stem).is_some_and(|ours| {
                let mut slots = self.entries[ours as usize].slots.iter().enumerate();
                slots.any(|(slot, &position)| position != 0 && theirs.seen >> slot & 1 != 0)
            })
        })
    }

    /// Defines the names that are in scope in `other`, whose values have been `moved` here.
    pub(super) fn append(&mut self, other: &Self, moved: impl Fn(ValueId) -> ValueId) {
        let entries: Vec<_> = other.entries.iter().map(|own| self.find_or_add(own.stem)).collect();
        for &Definition { run: (first, count), entry, slot } in &other.defined {
            self.add(Definition {
                run: (moved(first), count),
                entry: entries[entry as usize],
                slot,
            });
        }
    }

    pub(super) fn mark(&self) -> usize {
        self.defined.len()
    }

    /// Forgets the names that were defined since `mark`. Their entries stay, for the next function.
    pub(super) fn unwind(&mut self, mark: usize) {
        for Definition { entry, slot, .. } in self.defined.drain(mark..) {
            self.entries[entry as usize].slots[usize::from(slot)] = 0;
        }
    }
}
