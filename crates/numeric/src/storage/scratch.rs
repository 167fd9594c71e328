//! Short-lived working memory, reused within each thread.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

/// Bounds on what a thread keeps between uses.
const MAX_KEPT: usize = 8;
const MAX_KEPT_WORDS: usize = (1 << 20) / 8;

thread_local! {
    static FREE: RefCell<Vec<Vec<u64>>> = const { RefCell::new(Vec::new()) };
}

/// A slice that starts with arbitrary values and is cheap to make in a loop. It is aligned for any
/// lane type.
pub(crate) struct Scratch<T> {
    words: Vec<u64>,
    len: usize,
    lane: PhantomData<T>,
}

impl<T: Pod> Scratch<T> {
    pub(crate) fn new(len: usize) -> Self {
        let mut words = FREE.with_borrow_mut(Vec::pop).unwrap_or_default();
        let needed = (len * size_of::<T>()).div_ceil(8);
        if words.len() < needed {
            words = vec![0; needed];
        }
        Self { words, len, lane: PhantomData }
    }

    pub(crate) fn filled(len: usize, value: T) -> Self {
        let mut scratch = Self::new(len);
        scratch.fill(value);
        scratch
    }
}

impl<T> Drop for Scratch<T> {
    fn drop(&mut self) {
        FREE.with_borrow_mut(|free| {
            if free.len() < MAX_KEPT && self.words.len() <= MAX_KEPT_WORDS {
                free.push(std::mem::take(&mut self.words));
            }
        });
    }
}

impl<T: Pod> Deref for Scratch<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }
}

impl<T: Pod> DerefMut for Scratch<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.len]
    }
}
