//! Process-wide tables of values that are compared by address.

use std::hash::{BuildHasher, Hash};
use std::sync::OnceLock;

use foldhash::fast::FixedState;

const ROOT_BITS: u32 = 12;
const CHILD_BITS: u32 = 2;

/// A fast hash that is the same in every run.
pub(crate) fn hash_of(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Keeps one copy of each value, for the life of the process.
///
/// It is a trie over hashes whose slots are written once, so that finding a value takes no lock.
pub(crate) struct Interner<T> {
    roots: [Slot<T>; 1 << ROOT_BITS],
}

type Slot<T> = OnceLock<Box<Node<T>>>;

struct Node<T> {
    hash: u64,
    value: T,
    children: [Slot<T>; 1 << CHILD_BITS],
}

impl<T> Interner<T> {
    pub(crate) const fn new() -> Self {
        Self { roots: [const { OnceLock::new() }; _] }
    }

    /// The value that `has_key` recognizes, made from `key` if there is none yet.
    pub(crate) fn intern<K: Hash>(
        &self,
        key: &K,
        has_key: impl Fn(&T) -> bool,
        make: impl Fn() -> T,
    ) -> &T {
        let hash = hash_of(key);
        let (mut slots, mut path) = (&self.roots[..], hash);
        loop {
            let node = slots[path as usize % slots.len()].get_or_init(|| {
                Box::new(Node { hash, value: make(), children: Default::default() })
            });
            if node.hash == hash && has_key(&node.value) {
                return &node.value;
            }
            (path, slots) = (path.rotate_right(slots.len().ilog2()), &node.children);
        }
    }
}
