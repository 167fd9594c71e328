//! Memory for results. Page faults cost more than most kernels, so the large buffers that were
//! freed last go back to their [`Pool`].
//!
//! They do not ask for huge pages. A virtual machine hands free ones back to its host, and getting
//! them again takes five times as long as small ones.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use memmap2::MmapMut;

use crate::Fault;

/// The allocator reuses memory below this size well enough, and gives larger blocks back too soon.
const LEAST_MAPPED: usize = 256 << 10;

/// The most that stays resident unused: in the buffer freed last, and in all those before it.
const MAX_SPARE: usize = 128 << 20;
const MAX_OLDER_SPARES: usize = 12 << 20;

/// Freed pages, oldest first.
#[derive(Default)]
pub(crate) struct Pool(Mutex<Vec<MmapMut>>);

/// Bytes of our own.
pub(crate) struct Buffer {
    len: usize,
    memory: Memory,
}

enum Memory {
    Given(Vec<u8>),
    Words(Vec<u64>),
    Pages(MmapMut, Weak<Pool>),
}

impl Buffer {
    /// `len` bytes with arbitrary values, aligned for any lane type.
    pub(crate) fn new(len: usize) -> Result<Self, Fault> {
        Self::from_pool(len, &Arc::default())
    }

    /// The same, in memory that goes back to `pool` if that outlives it.
    pub(crate) fn from_pool(len: usize, pool: &Arc<Pool>) -> Result<Self, Fault> {
        if len < LEAST_MAPPED {
            return Ok(Self { len, memory: Memory::Words(vec![0; len.div_ceil(8)]) });
        }
        let pages = pool.take(len).or_else(|| map_pages(len));
        let pages = pages.ok_or(Fault::limit("the system has no memory for the result"))?;
        Ok(Self { len, memory: Memory::Pages(pages, Arc::downgrade(pool)) })
    }
}

impl From<Vec<u8>> for Buffer {
    fn from(bytes: Vec<u8>) -> Self {
        Self { len: bytes.len(), memory: Memory::Given(bytes) }
    }
}

impl Pool {
    fn take(&self, len: usize) -> Option<MmapMut> {
        let mut spares = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = |spare: &MmapMut| (len..=len.saturating_mul(2)).contains(&spare.len());
        let spare = spares.iter().rposition(fits).map(|at| spares.remove(at));
        if spare.is_none() {
            drop_oldest(&mut spares);
        }
        spare
    }

    fn keep(&self, pages: MmapMut) {
        let mut spares = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        drop_oldest(&mut spares);
        spares.push(pages);
    }
}

fn drop_oldest(spares: &mut Vec<MmapMut>) {
    while spares.iter().map(|spare| spare.len()).sum::<usize>() > MAX_OLDER_SPARES {
        spares.remove(0);
    }
}

/// Rounding the size up lets a buffer serve again for one that is slightly larger.
fn map_pages(len: usize) -> Option<MmapMut> {
    MmapMut::map_anon(len.checked_next_multiple_of(LEAST_MAPPED / 4)?).ok()
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Memory::Pages(pages, pool) =
            std::mem::replace(&mut self.memory, Memory::Given(Vec::new()))
            && pages.len() <= MAX_SPARE
            && let Some(pool) = pool.upgrade()
        {
            pool.keep(pages);
        }
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.memory {
            Memory::Given(bytes) => bytes,
            Memory::Words(words) => &bytemuck::cast_slice(words)[..self.len],
            Memory::Pages(pages, _) => &pages[..self.len],
        }
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        match &mut self.memory {
            Memory::Given(bytes) => bytes,
            Memory::Words(words) => &mut bytemuck::cast_slice_mut(words)[..self.len],
            Memory::Pages(pages, _) => &mut pages[..self.len],
        }
    }
}
