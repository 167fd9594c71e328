//! The encoded attributes, or the encoded types.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::output::Output;

#[derive(Default)]
pub(super) struct Entries {
    pub(super) count: u64,
    pub(super) sizes: Output,
    pub(super) data: Output,
    /// Where each shared entry lies among the bytes of `data`, and its number.
    shared: HashTable<(Range<usize>, u64)>,
    hasher: RandomState,
}

impl Entries {
    /// The number of a new entry, which `fill` writes.
    #[inline]
    pub(super) fn add(&mut self, is_binary: bool, fill: impl FnOnce(&mut Output)) -> u64 {
        let start = self.data.len();
        fill(&mut self.data);
        self.sizes.flagged(self.data.len() - start, is_binary);
        self.count += 1;
        self.count - 1
    }

    pub(super) fn add_text(&mut self, text: &[u8]) -> u64 {
        self.add(false, |data| {
            data.bytes(text);
            data.byte(0);
        })
    }

    /// The number of the binary entry with these bytes, which is added unless it has been shared before.
    #[inline]
    pub(super) fn share(&mut self, bytes: &[u8]) -> u64 {
        let (hash, known) = (self.hasher.hash_one(bytes), self.data.own_bytes());
        let is_same = |(range, _): &(Range<usize>, u64)| known[range.clone()] == *bytes;
        if let Some(&(_, number)) = self.shared.find(hash, is_same) {
            return number;
        }
        let range = known.len()..known.len() + bytes.len();
        let number = self.add(true, |data| data.bytes(bytes));
        self.shared.insert_unique(hash, (range, number), |(range, _)| {
            self.hasher.hash_one(&self.data.own_bytes()[range.clone()])
        });
        number
    }
}
