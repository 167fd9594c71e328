//! The tensors that a program reads at computed indices.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::Program;
use crate::{Context, Fault, Tensor};

/// A table is decoded whole unless it has this many times more elements than are likely to be read.
const MAX_UNREAD: usize = 16;

pub(super) struct Table<'a> {
    tensor: &'a Tensor,
    /// Its lanes, if they lie ready in memory.
    lanes: Option<&'a [u8]>,
}

impl Program {
    /// Calls `run` with the tables, made ready for about `reads` reads each.
    pub(super) fn with_tables<T>(
        &self,
        reads: usize,
        context: &Context,
        run: impl FnOnce(&[Table]) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut tensors = Vec::new();
        for tensor in &self.tables {
            let is_much_read =
                tensor.stored_splat().is_none() && tensor.len() / MAX_UNREAD <= reads;
            tensors.push(if is_much_read {
                tensor.materialized(context)?
            } else {
                Cow::Borrowed(tensor)
            });
        }
        run(&Vec::from_iter(
            tensors.iter().map(|tensor| Table { tensor, lanes: tensor.ready_lanes() }),
        ))
    }
}

impl Table<'_> {
    /// The element at `indices`, unless there is none or it is poison.
    #[inline]
    pub(super) fn read(&self, indices: impl Iterator<Item = u64>) -> Option<u64> {
        let coordinates: SmallVec<[i64; 4]> = indices.map(u64::cast_signed).collect();
        let index = self.tensor.index_of(&coordinates).ok()?;
        (!self.tensor.is_poison_at(index)).then(|| match self.lanes {
            Some(lanes) => lane_at(lanes, index, self.tensor.element().lane_bytes()),
            None => self.tensor.get(index).low_u64(),
        })
    }
}

/// The lane at `index` among `lanes`, which take up to a word each.
#[inline(always)]
pub(super) fn lane_at(lanes: &[u8], index: usize, lane_bytes: usize) -> u64 {
    match lane_bytes {
        1 => lanes[index].into(),
        2 => u16::from_le_bytes(lanes.as_chunks().0[index]).into(),
        4 => u32::from_le_bytes(lanes.as_chunks().0[index]).into(),
        _ => u64::from_le_bytes(lanes.as_chunks().0[index]),
    }
}

/// Writes the lane at `index` among `lanes`, which take up to a word each.
#[inline(always)]
pub(super) fn set_lane(lanes: &mut [u8], index: usize, lane_bytes: usize, word: u64) {
    match lane_bytes {
        1 => lanes[index] = word as u8,
        2 => lanes.as_chunks_mut().0[index] = (word as u16).to_le_bytes(),
        4 => lanes.as_chunks_mut().0[index] = (word as u32).to_le_bytes(),
        _ => lanes.as_chunks_mut().0[index] = word.to_le_bytes(),
    }
}
