//! The table in which ops find their equals.

use hashbrown::HashTable;

use crate::intern::hash_of;
use crate::{Attribute, Op};

/// Where an entry of [`Twins`] is, or would go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TwinKey(u32);

impl TwinKey {
    /// The table takes bits from both ends of a hash.
    fn hash(self) -> u64 {
        u64::from(self.0) * 0x1_0000_0001
    }
}

/// Entries that stand for ops, by a hash of what makes two ops equal.
///
/// Such a hash reads only a sample of a large constant. Once two that differ look alike, the later
/// one is hashed in full, so that it need not be compared with all the others.
pub struct Twins<E>(HashTable<(TwinKey, E)>);

impl<E> Default for Twins<E> {
    fn default() -> Self {
        Self(HashTable::new())
    }
}

impl<E: Copy + PartialEq> Twins<E> {
    /// The entry that `is_twin` accepts for `op`, whose hash is `hash`, or else the key to insert
    /// `op` under.
    #[inline]
    pub fn find(&self, op: Op<'_>, hash: u64, is_twin: impl Fn(E) -> bool) -> Result<E, TwinKey> {
        let (key, mut has_lookalike) = (TwinKey(hash as u32), false);
        let mut find = |key: TwinKey| {
            let found = self.0.find(key.hash(), |&(own, entry)| {
                has_lookalike |= own == key;
                own == key && is_twin(entry)
            });
            found.map(|&(_, entry)| entry).ok_or((key, has_lookalike))
        };
        match find(key) {
            Err((_, true)) => {
                let digest = op.constant_attribute().map(Attribute::digest);
                find(TwinKey(hash_of((hash, digest)) as u32))
            }
            found => found,
        }
        .map_err(|(key, _)| key)
    }

    /// Adds an entry that [`Twins::find`] did not find.
    #[inline]
    pub fn insert(&mut self, key: TwinKey, entry: E) {
        self.0.insert_unique(key.hash(), (key, entry), |(key, _)| key.hash());
    }

    /// Removes the entry that was inserted last.
    pub fn remove(&mut self, key: TwinKey, entry: E) {
        if let Ok(found) = self.0.find_entry(key.hash(), |own| *own == (key, entry)) {
            found.remove();
        }
    }

    /// Removes all entries.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
