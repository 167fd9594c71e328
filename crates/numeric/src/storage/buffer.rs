//! Memory for results. Page faults cost more than most kernels, so large buffers sit on huge pages
//! and the one freed last is used again.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, PoisonError};

use memmap2::MmapMut;

use crate::Fault;

const HUGE_PAGE: usize = 2 << 20;

/// A freed buffer above this size goes back to the system rather than stay resident unused.
const MAX_SPARE: usize = 128 << 20;

static SPARE: Mutex<Option<MmapMut>> = Mutex::new(None);

/// Bytes of our own.
pub(crate) struct Buffer {
    len: usize,
    memory: Memory,
}

enum Memory {
    Given(Vec<u8>),
    Words(Vec<u64>),
    Pages(MmapMut),
}

impl Buffer {
    /// `len` bytes with arbitrary values, aligned for any lane type.
    pub(crate) fn new(len: usize) -> Result<Self, Fault> {
        if len < HUGE_PAGE {
            return Ok(Self { len, memory: Memory::Words(vec![0; len.div_ceil(8)]) });
        }
        let fits = |spare: &MmapMut| (len..=len.saturating_mul(2)).contains(&spare.len());
        let pages = swap_spare(None).filter(fits).or_else(|| map_pages(len));
        let pages = pages.ok_or(Fault::limit("the system has no memory for the result"))?;
        Ok(Self { len, memory: Memory::Pages(pages) })
    }
}

impl From<Vec<u8>> for Buffer {
    fn from(bytes: Vec<u8>) -> Self {
        Self { len: bytes.len(), memory: Memory::Given(bytes) }
    }
}

fn swap_spare(pages: Option<MmapMut>) -> Option<MmapMut> {
    std::mem::replace(&mut SPARE.lock().unwrap_or_else(PoisonError::into_inner), pages)
}

fn map_pages(len: usize) -> Option<MmapMut> {
    // A whole number of huge pages makes the kernel align the map.
    let pages = MmapMut::map_anon(len.checked_next_multiple_of(HUGE_PAGE)?).ok()?;
    // A short tail stays on small pages. If the advice is refused, so does the rest.
    #[cfg(target_os = "linux")]
    let _ = pages.advise_range(
        memmap2::Advice::HugePage,
        0,
        (len + HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE,
    );
    Some(pages)
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Memory::Pages(pages) = std::mem::replace(&mut self.memory, Memory::Given(Vec::new()))
            && pages.len() <= MAX_SPARE
        {
            swap_spare(Some(pages));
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
            Memory::Pages(pages) => &pages[..self.len],
        }
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        match &mut self.memory {
            Memory::Given(bytes) => bytes,
            Memory::Words(words) => &mut bytemuck::cast_slice_mut(words)[..self.len],
            Memory::Pages(pages) => &mut pages[..self.len],
        }
    }
}
