//! Immutable bytes that may still be hex text in the input.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Buffer, Source, hex};

/// A run of at most this many digits is decoded at once, so its page is not needed again.
const SHORT_DIGITS: usize = 1024;

/// Immutable bytes: owned, a span of a [`Source`], or a span of hex digits in a source that is
/// decoded on demand. Cloning and slicing are cheap.
#[derive(Clone)]
pub struct Blob {
    store: Store,
    /// Where the blob starts in the store's own bytes, which for hex are digits.
    start: usize,
    len: usize,
}

#[derive(Clone)]
enum Store {
    Owned(Arc<Buffer>),
    Raw(Source),
    Hex(Source),
}

impl Blob {
    /// Takes the longest run of hex digit pairs from `start`, and returns the offset after it.
    pub fn scan_hex(source: &Source, start: usize) -> (Self, usize) {
        let start = start.min(source.bytes().len());
        let len = (hex::end_of_digits(source, start) - start) / 2;
        let blob = Self { store: Store::Hex(source.clone()), start, len };
        let blob = if 2 * len <= SHORT_DIGITS { blob.to_vec().into() } else { blob };
        (blob, start + 2 * len)
    }

    /// The bytes of `source` in `range`.
    ///
    /// # Panics
    /// If the range is not within the source.
    pub fn from_source(source: &Source, range: Range<usize>) -> Self {
        let len = source.bytes()[range.clone()].len();
        Self { store: Store::Raw(source.clone()), start: range.start, len }
    }

    /// The number of bytes, once decoded.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bytes in `range`, sharing this blob's storage.
    ///
    /// # Panics
    /// If the range is not within the blob.
    pub fn slice(&self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len, "range outside the blob");
        let len = range.len();
        Self { store: self.store.clone(), start: self.stored_range(range).start, len }
    }

    /// A decoded copy of the bytes.
    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.len];
        self.read(0, &mut bytes);
        self.release(0..self.len);
        bytes
    }

    fn stored_range(&self, range: Range<usize>) -> Range<usize> {
        let scale = if matches!(self.store, Store::Hex(_)) { 2 } else { 1 };
        self.start + scale * range.start..self.start + scale * range.end
    }

    /// The bytes or the hex digits, whichever the blob holds.
    #[inline]
    pub(crate) fn contents(&self) -> Contents<'_> {
        let range = self.stored_range(0..self.len);
        match &self.store {
            Store::Owned(buffer) => Contents::Bytes(&buffer[range]),
            Store::Raw(source) => Contents::Bytes(&source.bytes()[range]),
            Store::Hex(source) => Contents::Digits(&source.bytes()[range]),
        }
    }

    /// The bytes, if they are in a buffer that nothing else refers to.
    pub(crate) fn unshared(&mut self) -> Option<&mut [u8]> {
        let Store::Owned(buffer) = &mut self.store else { return None };
        Some(&mut Arc::get_mut(buffer)?[self.start..][..self.len])
    }

    /// Fills `out` with the bytes from `start` on.
    #[inline]
    pub(crate) fn read(&self, start: usize, out: &mut [u8]) {
        match self.contents() {
            Contents::Bytes(bytes) => out.copy_from_slice(&bytes[start..][..out.len()]),
            Contents::Digits(digits) => hex::decode(&digits[2 * start..][..2 * out.len()], out),
        }
    }

    /// Says that the bytes in `range` have been read: see [`Source::release`].
    pub(crate) fn release(&self, range: Range<usize>) {
        if let Store::Raw(source) | Store::Hex(source) = &self.store {
            source.release(self.stored_range(range));
        }
    }

    /// The size of the buffer that this blob keeps alive, not counting the input.
    pub(crate) fn pinned_bytes(&self) -> usize {
        match &self.store {
            Store::Owned(buffer) => buffer.len(),
            Store::Raw(_) | Store::Hex(_) => 0,
        }
    }

    /// Whether both blobs are the same span of the same storage.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        match (self.contents(), other.contents()) {
            (Contents::Bytes(a), Contents::Bytes(b))
            | (Contents::Digits(a), Contents::Digits(b)) => std::ptr::eq(a, b),
            _ => false,
        }
    }
}

/// What a blob holds.
pub(crate) enum Contents<'a> {
    Bytes(&'a [u8]),
    Digits(&'a [u8]),
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Buffer::from(bytes).into()
    }
}

impl From<Buffer> for Blob {
    fn from(buffer: Buffer) -> Self {
        Self { len: buffer.len(), store: Store::Owned(Arc::new(buffer)), start: 0 }
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Blob({} bytes)", self.len)
    }
}
