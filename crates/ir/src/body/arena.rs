//! Vectors indexed by typed 32-bit ids.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};

pub(super) trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn to_index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// A small number for indexing side tables.
            #[inline]
            $visibility fn index(self) -> usize {
                (self.0.get() - 1) as usize
            }
        }

        impl Id for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self::new(index)
            }

            #[inline]
            fn to_index(self) -> usize {
                self.index()
            }
        }
    )*};
}

ids! {
    /// Names an op within its [`Body`](super::Body).
    pub OpId,
    /// Names a value within its [`Body`](super::Body).
    pub ValueId,
    /// Names a block within its [`Body`](super::Body).
    pub BlockId,
    /// Names a region within its [`Body`](super::Body).
    pub RegionId,
    pub(crate) UseId,
    pub(crate) ExtraId,
}

/// A run of consecutive entries of an arena.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) len: u32,
}

impl Span {
    #[inline]
    pub(super) fn new(start: usize, len: usize) -> Self {
        Self { start: start as u32, len: len as u32 }
    }

    #[inline]
    pub(super) fn indices(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone)]
pub(super) struct Arena<I, T>(Vec<T>, PhantomData<I>);

impl<I: Id, T> Arena<I, T> {
    pub(super) fn new() -> Self {
        Self(Vec::new(), PhantomData)
    }

    #[inline]
    fn check_room(&self) {
        assert!(self.0.len() < i32::MAX as usize, "a body is limited to 2^31 entries of a kind");
    }

    #[inline]
    pub(super) fn next_id(&self) -> I {
        self.check_room();
        I::from_index(self.0.len())
    }

    #[inline]
    pub(super) fn add(&mut self, entry: T) -> I {
        let id = self.next_id();
        self.0.push(entry);
        id
    }

    #[inline]
    pub(super) fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
        self.check_room();
    }
}

impl<I, T> Deref for Arena<I, T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<I, T> DerefMut for Arena<I, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<I: Id, T> Index<I> for Arena<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.to_index()]
    }
}

impl<I: Id, T> IndexMut<I> for Arena<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.to_index()]
    }
}

/// Moves the entries of `from` to the empty `to`. A few are copied, so that `from` keeps its room
/// and `to` gets no more than it needs.
pub(super) fn transfer<T>(from: &mut Vec<T>, to: &mut Vec<T>) {
    const FEW: usize = 1024;
    if from.len() > FEW {
        return std::mem::swap(from, to);
    }
    if to.capacity() < from.len() {
        *to = Vec::with_capacity(from.len());
    }
    to.append(from);
}
