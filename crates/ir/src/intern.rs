//! Process-wide tables of values that are compared by address.

use std::hash::{BuildHasher, Hash};
use std::sync::{PoisonError, RwLock};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

const SHARDS: usize = 16;

/// A fast hash that is the same in every run.
pub(crate) fn hash_of(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Keeps one copy of each value, for the life of the process.
pub(crate) struct Interner<T: 'static> {
    shards: [RwLock<HashTable<(u64, &'static T)>>; SHARDS],
}

impl<T> Interner<T> {
    pub(crate) const fn new() -> Self {
        Self { shards: [const { RwLock::new(HashTable::new()) }; SHARDS] }
    }

    /// The value that `has_key` recognizes, made from `key` if there is none yet.
    pub(crate) fn intern<K: Hash>(
        &self,
        key: K,
        has_key: impl Fn(&T, &K) -> bool,
        make: impl FnOnce(K) -> T,
    ) -> &'static T {
        let hash = hash_of(&key);
        let shard = &self.shards[(hash >> 32) as usize % SHARDS];
        let find = |table: &HashTable<(u64, &'static T)>| {
            table.find(hash, |(_, value)| has_key(value, &key)).map(|&(_, value)| value)
        };
        if let Some(value) = find(&shard.read().unwrap_or_else(PoisonError::into_inner)) {
            return value;
        }
        let mut table = shard.write().unwrap_or_else(PoisonError::into_inner);
        find(&table).unwrap_or_else(|| {
            let value: &'static T = Box::leak(Box::new(make(key)));
            table.insert_unique(hash, (hash, value), |&(hash, _)| hash);
            value
        })
    }
}
