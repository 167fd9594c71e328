//! Removes blocks that control cannot reach.

use bitvec::bitvec;

use crate::{BlockId, Body};

/// Erases every block that its region's entry does not lead to. Says whether there was one.
pub(super) fn erase_unreachable_blocks(body: &mut Body) -> bool {
    let regions: Vec<_> = body.branching_regions().collect();
    if regions.is_empty() {
        return false;
    }
    let mut reached = bitvec![0; body.block_id_bound()];
    let mut pending: Vec<_> = regions.iter().filter_map(|region| region.entry()).collect();
    while let Some(block) = pending.pop() {
        if !reached.replace(block.id().index(), true) {
            pending.extend(block.successors());
        }
    }
    let blocks = regions.iter().flat_map(|region| region.blocks()).map(|block| block.id());
    let unreached: Vec<BlockId> = blocks.filter(|block| !reached[block.index()]).collect();
    unreached.iter().for_each(|&block| body.erase_block(block));
    !unreached.is_empty()
}
