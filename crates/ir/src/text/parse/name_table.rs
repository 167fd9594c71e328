//! The table from the names of values, or of aliases, to what they stand for.
//!
//! Names mostly count up, and are used in about the order in which they are defined. So names that
//! differ only in a last digit share one entry: the hash table is a tenth of the size, and its hot
//! part stays in cache.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// One slot for each last digit, and one for a name that ends otherwise.
const SLOTS: usize = 11;

/// A name without its sigil and last digit. Most are known without a look at the input.
#[derive(Clone, Copy)]
struct Stem<'s> {
    /// The last eight bytes. A name holds no zero byte.
    tail: u64,
    head: &'s [u8],
}

impl<'s> Stem<'s> {
    /// The stem of `name`, and its slot.
    #[inline]
    fn of(name: &'s [u8]) -> (Self, usize) {
        let (stem, slot) = match name {
            [_, stem @ .., digit @ b'0'..=b'9'] => (stem, usize::from(digit - b'0')),
            _ => (name.get(1..).unwrap_or_default(), SLOTS - 1),
        };
        let (head, tail) = stem.split_at(stem.len().saturating_sub(size_of::<u64>()));
        let tail = tail.iter().fold(0, |tail, &byte| tail << 8 | u64::from(byte));
        (Self { tail, head }, slot)
    }

    #[inline]
    fn hash(self, hasher: &RandomState) -> u64 {
        match self.head {
            [] => hasher.hash_one(self.tail),
            head => hasher.hash_one((self.tail, head)),
        }
    }

    #[inline]
    fn is(self, other: Self) -> bool {
        self.tail == other.tail
            && self.head.len() == other.head.len()
            && (self.head.is_empty() || self.head == other.head)
    }
}

#[derive(Clone)]
struct Entry<'s> {
    stem: Stem<'s>,
    /// One more than a position in `defined`, or 0 for a name that is not in scope.
    slots: [u32; SLOTS],
    /// A bit for each slot that has ever been defined.
    seen: u16,
}

#[derive(Clone)]
struct Definition<T> {
    meaning: T,
    entry: u32,
    slot: u8,
}

/// What the names with one sigil stand for.
#[derive(Clone)]
pub(super) struct NameTable<'s, T> {
    hasher: RandomState,
    by_stem: HashTable<u32>,
    entries: Vec<Entry<'s>>,
    /// In order of definition, so that leaving a region drops the last ones.
    defined: Vec<Definition<T>>,
}

impl<T> Default for NameTable<'_, T> {
    fn default() -> Self {
        let (hasher, by_stem) = Default::default();
        Self { hasher, by_stem, entries: Vec::new(), defined: Vec::new() }
    }
}

impl<'s, T> NameTable<'s, T> {
    #[inline]
    fn find(&self, stem: Stem<'_>) -> Option<u32> {
        let is_it = |&entry: &u32| self.entries[entry as usize].stem.is(stem);
        self.by_stem.find(stem.hash(&self.hasher), is_it).copied()
    }

    #[inline]
    fn find_or_add(&mut self, stem: Stem<'s>) -> u32 {
        self.find(stem).unwrap_or_else(|| {
            let entry = self.entries.len() as u32;
            self.entries.push(Entry { stem, slots: [0; SLOTS], seen: 0 });
            let hash = |&entry: &u32| self.entries[entry as usize].stem.hash(&self.hasher);
            *self.by_stem.insert_unique(hash(&entry), entry, hash).get()
        })
    }

    #[inline]
    pub(super) fn get(&self, name: &[u8]) -> Option<&T> {
        let (stem, slot) = Stem::of(name);
        let position = self.entries[self.find(stem)? as usize].slots[slot].checked_sub(1)?;
        Some(&self.defined[position as usize].meaning)
    }

    /// Defines `name`, unless it is already in scope. Says which.
    #[inline]
    pub(super) fn define(&mut self, name: &'s [u8], meaning: T) -> bool {
        let (stem, slot) = Stem::of(name);
        let entry = self.find_or_add(stem);
        self.add(Definition { meaning, entry, slot: slot as u8 })
    }

    #[inline]
    fn add(&mut self, definition: Definition<T>) -> bool {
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
            self.find(theirs.stem).is_some_and(|ours| {
                let mut slots = self.entries[ours as usize].slots.iter().enumerate();
                slots.any(|(slot, &position)| position != 0 && theirs.seen >> slot & 1 != 0)
            })
        })
    }

    /// Defines the names that are in scope in `other`, each as what `translate` makes of it.
    pub(super) fn append(&mut self, other: &Self, translate: impl Fn(&T) -> T) {
        let entries: Vec<_> = other.entries.iter().map(|own| self.find_or_add(own.stem)).collect();
        for Definition { meaning, entry, slot } in &other.defined {
            let (meaning, entry) = (translate(meaning), entries[*entry as usize]);
            self.add(Definition { meaning, entry, slot: *slot });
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
