//! Input bytes, and the bookkeeping that keeps few of their mapped pages resident.
#![allow(unsafe_code)]

use std::fs::File;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io};

use memmap2::Mmap;

use super::hex::Survey;

/// What one page fault brings in: the kernel maps the neighbouring pages too.
const FAULT_BYTES: usize = 64 << 10;

/// Pages are let go in batches of this size, since each release interrupts every running thread.
const RELEASE_BATCH: usize = 8 << 20;

/// The bytes of an input, mapped from a file or owned. Cloning is cheap.
#[derive(Clone)]
pub struct Source(Arc<(Bytes, Survey)>);

/// All threads read this all the time, so it shares no cache line with what they write.
#[repr(align(128))]
enum Bytes {
    Owned(Vec<u8>),
    Mapped { map: Mmap, passed: Box<Mutex<Passed>> },
}

/// The pages read since the last release.
#[derive(Default)]
struct Passed {
    hull: Range<usize>,
    latest: usize,
    bytes: usize,
}

impl Source {
    /// Maps a file.
    ///
    /// # Safety
    /// Nothing may change or truncate the file while this source, or a blob or tensor taken from it,
    /// is alive. To write to the same path, rename a new file over it.
    pub unsafe fn map(file: &File) -> io::Result<Self> {
        // SAFETY: the map is read-only, and the caller keeps the file unchanged.
        let map = unsafe { Mmap::map(file)? };
        Ok(Self::new(Bytes::Mapped { map, passed: Box::default() }))
    }

    fn new(bytes: Bytes) -> Self {
        Self(Arc::new((bytes, Survey::default())))
    }

    pub(super) fn survey(&self) -> &Survey {
        &self.0.1
    }

    /// The whole input.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.0.0 {
            Bytes::Owned(bytes) => bytes,
            Bytes::Mapped { map, .. } => map,
        }
    }

    /// Says that `range` has been read, so that its mapped pages need not stay resident. They are
    /// let go in batches, and can always be read again.
    pub fn release(&self, range: Range<usize>) {
        let Bytes::Mapped { map, passed } = &self.0.0 else { return };
        let range = range.start..range.end.min(map.len());
        if range.is_empty() || map.len() < RELEASE_BATCH {
            return;
        }
        let batch = passed.lock().unwrap_or_else(PoisonError::into_inner).add(range);
        if let Some(batch) = batch {
            drop_pages(map, batch);
        }
    }
}

impl Passed {
    /// Adds a range, and returns the hull of the batch if that is now full.
    fn add(&mut self, range: Range<usize>) -> Option<Range<usize>> {
        if self.bytes == 0 {
            self.hull = range.clone();
        }
        self.hull = self.hull.start.min(range.start)..self.hull.end.max(range.end);
        self.bytes += range.len() + self.latest.abs_diff(range.start).min(FAULT_BYTES);
        self.latest = range.end;
        (self.bytes >= RELEASE_BATCH).then(|| std::mem::take(self).hull)
    }
}

#[cfg(unix)]
fn drop_pages(map: &Mmap, range: Range<usize>) {
    let start = range.start - range.start % FAULT_BYTES;
    let advice = memmap2::UncheckedAdvice::DontNeed;
    // SAFETY: the range lies in a read-only map of a file, so a dropped page reads the same when
    // it is faulted in again. A failure only leaves the pages resident.
    let _ = unsafe { map.unchecked_advise_range(advice, start, range.end - start) };
}

#[cfg(not(unix))]
fn drop_pages(_: &Mmap, _: Range<usize>) {}

impl From<Vec<u8>> for Source {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(Bytes::Owned(bytes))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({} bytes)", self.bytes().len())
    }
}
