//! Process-wide tables of values that are compared by address.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::fast::FixedState;

const ROOTS: usize = 1 << 14;
const CHILDREN: usize = 2;
/// Nodes are kept together, where a lookup finds them in fewer pages than among the IR.
const NODES_PER_BATCH: usize = 128;

/// A fast hash that is the same in every run.
pub(crate) fn hash_of(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Keeps one copy of each value, for the life of the process.
///
/// It is a trie over hashes whose slots are written once, so that finding a value takes no lock.
pub(crate) struct Interner<T: 'static> {
    roots: [Slot<T>; ROOTS],
    spare: Mutex<&'static mut [Option<Node<T>>]>,
}

type Slot<T> = OnceLock<&'static Node<T>>;

/// What a lookup reads on its way past comes first, in one cache line.
#[repr(C, align(64))]
struct Node<T: 'static> {
    hash: u64,
    children: [Slot<T>; CHILDREN],
    value: T,
}

impl<T> Interner<T> {
    pub(crate) const fn new() -> Self {
        Self { roots: [const { OnceLock::new() }; _], spare: Mutex::new(&mut []) }
    }

    fn keep(&self, node: Node<T>) -> &'static Node<T> {
        let mut spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        if spare.is_empty() {
            *spare = Vec::leak(std::iter::repeat_with(|| None).take(NODES_PER_BATCH).collect());
        }
        spare.split_off_first_mut().expect("a batch has room").insert(node)
    }

    /// The value that `has_key` recognizes, made from `key` if there is none yet.
    pub(crate) fn intern<K: Hash>(
        &self,
        key: &K,
        has_key: impl Fn(&T) -> bool,
        make: impl Fn() -> T,
    ) -> &'static T {
        let hash = hash_of(key);
        let (mut slots, mut path) = (&self.roots[..], hash);
        loop {
            let node = slots[path as usize % slots.len()].get_or_init(|| {
                self.keep(Node { hash, value: make(), children: Default::default() })
            });
            if node.hash == hash && has_key(&node.value) {
                return &node.value;
            }
            (path, slots) = (path.rotate_right(slots.len().ilog2()), &node.children);
        }
    }
}
