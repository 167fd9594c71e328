//! The table in which ops find their equals.

use hashbrown::HashTable;

use crate::intern::hash_of;
use crate::{Attribute, Op};

/// Where an entry of [`OpTable`] is, or would go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct OpKey(u32);

impl OpKey {
    /// The table takes bits from both ends of a hash.
    fn hash(self) -> u64 {
        u64::from(self.0) * 0x1_0000_0001
    }
}

/// Entries that stand for ops, by a hash of what makes two ops equal.
///
/// Such a hash reads only a sample of a large constant. Once two that differ look alike, the later
/// one is hashed in full, so that it need not be compared with all the others.
pub struct OpTable<E>(HashTable<(OpKey, E)>);

impl<E> Default for OpTable<E> {
    fn default() -> Self {
        Self(HashTable::new())
    }
}

impl<E: Copy + PartialEq> OpTable<E> {
    /// The entry that `is_equal` accepts for `op`, whose hash is `hash`, or else the key to insert
    /// `op` under.
    #[inline]
    pub fn find(&self, op: Op<'_>, hash: u64, is_equal: impl Fn(E) -> bool) -> Result<E, OpKey> {
        let (key, mut has_lookalike) = (OpKey(hash as u32), false);
        let mut find = |key: OpKey| {
            let found = self.0.find(key.hash(), |&(own, entry)| {
                has_lookalike |= own == key;
                own == key && is_equal(entry)
            });
            found.map(|&(_, entry)| entry).ok_or((key, has_lookalike))
        };
        match find(key) {
            Err((_, true)) => {
                let digest = op.constant_attribute().map(Attribute::digest);
                find(OpKey(hash_of((hash, digest)) as u32))
            }
            found => found,
        }
        .map_err(|(key, _)| key)
    }

    /// Adds an entry that [`OpTable::find`] did not find.
    #[inline]
    pub fn insert(&mut self, key: OpKey, entry: E) {
        self.0.insert_unique(key.hash(), (key, entry), |(key, _)| key.hash());
    }

    /// Removes the entry that was inserted last.
    pub fn remove(&mut self, key: OpKey, entry: E) {
        if let Ok(found) = self.0.find_entry(key.hash(), |own| *own == (key, entry)) {
            found.remove();
        }
    }

    /// Removes all entries.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
