//! Merges equal constants, and gathers the rest at the start of their function.

use super::OpTable;
use crate::body::IdSet;
use crate::intern::hash_of;
use crate::{Block, BlockId, Body, Op, OpId, Place, Traits};

/// The constants seen in one sweep over a body.
#[derive(Default)]
pub(super) struct ConstantPool {
    known: OpTable<OpId>,
    is_known: IdSet<OpId>,
}

/// The entry block of the nearest region that may be isolated from above.
fn home(op: Op<'_>) -> Option<Block<'_>> {
    let mut region = op.block().region();
    while let Some(parent) = region.parent().filter(|parent| parent.def().is_registered()) {
        region = parent.block().region();
    }
    region.entry()
}

/// Merges the equal constants in `body`, and moves the rest to the start of their function.
pub fn merge_constants(body: &mut Body) {
    let (mut pool, mut constants) = (ConstantPool::default(), Vec::new());
    body.walk(|op| constants.extend(op.has(Traits::CONSTANT).then_some(op.id())));
    constants.into_iter().for_each(|op| _ = pool.add(body, op));
}

impl ConstantPool {
    pub(super) fn reset(&mut self) {
        self.known.clear();
        self.is_known.clear();
    }

    /// Merges the constant `id` into an equal one, or else moves it home. Says whether it stays.
    pub(super) fn add(&mut self, body: &mut Body, id: OpId) -> bool {
        let op = body.op(id);
        let Some(home): Option<BlockId> = home(op).map(Block::id) else { return true };
        let is_equal = |other: OpId| {
            let other = body.op(other);
            (other.def(), other.ty(), other.block().id()) == (op.def(), op.ty(), home)
                && other.slot(0) == op.slot(0)
        };
        let key = match self.known.find(op, hash_of((home, op.slot(0))), is_equal) {
            Ok(equal) => {
                body.replace(id, [body.op(equal).result_at(0).id()]);
                return false;
            }
            Err(key) => key,
        };
        let follows_constants = op.prev().is_none_or(|prev| self.is_known.contains(prev.id()));
        if op.block().id() != home || !follows_constants {
            body.move_op(id, Place::Start(home));
        }
        self.known.insert(key, id);
        self.is_known.insert(id);
        true
    }
}
