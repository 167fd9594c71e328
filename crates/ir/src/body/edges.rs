//! The edges from terminators to blocks. Each end knows the other, so that one is removed at once
//! however many lead to its block.

use super::{BlockId, Body, Extra, OpId};

/// The successor of `branch` at `index`.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) branch: OpId,
    index: u32,
}

impl Body {
    /// Makes the successor of `op` at `index` be `block`.
    pub fn set_successor(&mut self, op: OpId, index: usize, block: BlockId) {
        self.disconnect(op, index);
        self.extra_mut(op).successors[index] = block;
        self.connect(op, index);
        self.touch(op);
    }

    /// Makes a new `op` a predecessor of each of its successors.
    pub(super) fn connect_all(&mut self, op: OpId) {
        let extra = self.extra_mut(op);
        let count = extra.successors.len();
        extra.edge_positions.resize(count, 0);
        (0..count).for_each(|index| self.connect(op, index));
    }

    pub(super) fn disconnect_all(&mut self, op: OpId) {
        (0..self.extra_mut(op).successors.len()).for_each(|index| self.disconnect(op, index));
    }

    fn connect(&mut self, branch: OpId, index: usize) {
        let block = self.extra_mut(branch).successors[index];
        let edges = &mut self.blocks[block].predecessors;
        let position = edges.len() as u32;
        edges.push(Edge { branch, index: index as u32 });
        self.extra_mut(branch).edge_positions[index] = position;
    }

    fn disconnect(&mut self, branch: OpId, index: usize) {
        let extra = self.extra_mut(branch);
        let (block, position) = (extra.successors[index], extra.edge_positions[index]);
        let edges = &mut self.blocks[block].predecessors;
        edges.swap_remove(position as usize);
        if let Some(&moved) = edges.get(position as usize) {
            self.extra_mut(moved.branch).edge_positions[moved.index as usize] = position;
        }
        if let [only] = *self.blocks[block].predecessors {
            self.touch(only.branch);
        }
    }

    fn extra_mut(&mut self, op: OpId) -> &mut Extra {
        &mut self.extras[self.ops[op].extra.expect("the op has successors")]
    }
}
