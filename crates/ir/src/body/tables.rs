//! What an analysis keeps beside a body, by id.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use bitvec::vec::BitVec;

use super::{BlockId, Body, OpId, ValueId};

/// An id that tables can be indexed by.
pub trait Key: Copy {
    /// The id's position.
    fn position(self) -> usize;

    /// A bound on the positions in `body`.
    fn bound(body: &Body) -> usize;
}

macro_rules! keys {
    ($($id:ident below $bound:ident,)*) => {$(
        impl Key for $id {
            #[inline]
            fn position(self) -> usize {
                self.index()
            }

            fn bound(body: &Body) -> usize {
                body.$bound()
            }
        }
    )*};
}

keys! {
    OpId below op_id_bound,
    ValueId below value_id_bound,
    BlockId below block_id_bound,
}

/// An entry for each op, value or block that a body had when the table was made.
#[derive(Clone)]
pub struct SideTable<K, T>(Vec<T>, PhantomData<K>);

impl<K: Key, T: Clone> SideTable<K, T> {
    /// A table for `body`, with `entry` everywhere.
    pub fn new(body: &Body, entry: T) -> Self {
        Self(vec![entry; K::bound(body)], PhantomData)
    }
}

impl<K: Key, T> SideTable<K, T> {
    /// The entry for `key`, unless that is newer than the table.
    #[inline]
    pub fn get(&self, key: K) -> Option<&T> {
        self.0.get(key.position())
    }
}

impl<K: Key, T> Index<K> for SideTable<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, key: K) -> &T {
        &self.0[key.position()]
    }
}

impl<K: Key, T> IndexMut<K> for SideTable<K, T> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut T {
        &mut self.0[key.position()]
    }
}

/// A set of the ops, values or blocks of one body, in a bit for each.
#[derive(Clone)]
pub struct IdSet<K>(BitVec, PhantomData<K>);

impl<K> Default for IdSet<K> {
    fn default() -> Self {
        Self(BitVec::new(), PhantomData)
    }
}

impl<K: Key> IdSet<K> {
    /// Whether `key` is in the set.
    #[inline]
    pub fn contains(&self, key: K) -> bool {
        self.0.get(key.position()).is_some_and(|bit| *bit)
    }

    /// Adds `key`, and says whether it is new.
    #[inline]
    pub fn insert(&mut self, key: K) -> bool {
        if key.position() >= self.0.len() {
            self.0.resize((key.position() + 1).next_multiple_of(64) * 2, false);
        }
        !self.0.replace(key.position(), true)
    }

    /// Takes out `key`, which must have been added.
    #[inline]
    pub fn remove(&mut self, key: K) {
        self.0.set(key.position(), false);
    }

    /// Takes out all keys.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
