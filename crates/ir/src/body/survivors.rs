//! The entries of an arena that stay when its gaps are closed.

use std::iter::successors;

use super::arena::{Id, Span};

const WORD: usize = u64::BITS as usize;

/// A set of entries, each of which learns its new index by counting those before it. At a bit for
/// each entry that stays in cache, where a table of indices would not.
#[derive(Default)]
pub(super) struct Survivors {
    /// The marks of a run of entries, and the new index of the first that is marked.
    words: Vec<(u64, usize)>,
    len: usize,
    /// What to add to each index, if all entries stay.
    offset: Option<usize>,
}

impl Survivors {
    /// Starts over, for an arena of `len` entries.
    pub(super) fn reset(&mut self, len: usize) {
        self.len = len;
        self.words.clear();
        self.words.resize(len.div_ceil(WORD), (0, 0));
    }

    #[inline]
    pub(super) fn mark(&mut self, index: usize) {
        self.words[index / WORD].0 |= 1 << (index % WORD);
    }

    #[inline]
    pub(super) fn is_marked(&self, index: usize) -> bool {
        self.words[index / WORD].0 >> (index % WORD) & 1 != 0
    }

    /// Numbers the marked entries in order, from `first` on.
    pub(super) fn number(&mut self, first: usize) {
        let mut next = first;
        for (marks, start) in &mut self.words {
            *start = next;
            next += marks.count_ones() as usize;
        }
        self.offset = (next - first == self.len).then_some(first);
    }

    /// Where a marked entry goes.
    #[inline]
    fn new_index(&self, index: usize) -> usize {
        if let Some(offset) = self.offset {
            return offset + index;
        }
        let (marks, start) = self.words[index / WORD];
        start + (marks & !(u64::MAX << (index % WORD))).count_ones() as usize
    }

    /// The new id of a marked entry.
    #[inline]
    pub(super) fn id<I: Id>(&self, id: I) -> I {
        I::from_index(self.new_index(id.to_index()))
    }

    #[inline]
    pub(super) fn link<I: Id>(&self, id: Option<I>) -> Option<I> {
        id.map(|id| self.id(id))
    }

    #[inline]
    pub(super) fn span(&self, span: Span) -> Span {
        let start = span.indices().next().map_or(0, |start| self.new_index(start));
        Span::new(start, span.len as usize)
    }

    /// Closes the gaps in `arena`, which may end early, and calls `update` on what stays.
    #[inline]
    pub(super) fn retain<T>(&self, arena: &mut Vec<T>, mut update: impl FnMut(&mut T)) {
        if self.offset.is_some() {
            return arena.iter_mut().for_each(update);
        }
        let (len, mut kept) = (arena.len(), 0);
        for (word, &(marks, _)) in self.words.iter().take(len.div_ceil(WORD)).enumerate() {
            let rests = successors(Some(marks), |rest| Some(rest & rest.wrapping_sub(1)));
            let indices = rests.map(|rest| word * WORD + rest.trailing_zeros() as usize);
            for index in indices.take_while(|&index| index < len.min((word + 1) * WORD)) {
                arena.swap(kept, index);
                update(&mut arena[kept]);
                kept += 1;
            }
        }
        arena.truncate(kept);
    }
}
