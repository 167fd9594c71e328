//! Merges equal constants, and gathers the rest at the start of their function.

use bitvec::vec::BitVec;
use hashbrown::HashTable;

use crate::intern::hash_of;
use crate::{Attribute, Block, BlockId, Body, Op, OpId, Place};

/// The constants seen in one sweep over a body.
#[derive(Default)]
pub(super) struct ConstantPool {
    known: HashTable<(u64, OpId)>,
    is_known: BitVec,
}

/// The entry block of the nearest region that may be isolated from above.
fn home(op: Op<'_>) -> Option<Block<'_>> {
    let mut region = op.block().region();
    while let Some(parent) = region.parent().filter(|parent| parent.def().is_registered()) {
        region = parent.block().region();
    }
    region.entry()
}

impl ConstantPool {
    pub(super) fn reset(&mut self, body: &Body) {
        self.known.clear();
        self.is_known.clear();
        self.is_known.resize(body.op_id_bound(), false);
    }

    /// Merges the constant `id` into an equal one, or else moves it home. Says whether it stays.
    pub(super) fn add(&mut self, body: &mut Body, id: OpId) -> bool {
        let op = body.op(id);
        let Some(home): Option<BlockId> = home(op).map(Block::id) else { return true };
        let mut hash = hash_of((home, op.slot(0)));
        let is_twin = |&(_, other): &(u64, OpId)| {
            let other = body.op(other);
            (other.def(), other.ty(), other.block().id()) == (op.def(), op.ty(), home)
                && other.slot(0) == op.slot(0)
        };
        let mut twin = self.known.find(hash, |entry| entry.0 == hash);
        if twin.is_some_and(|lookalike| !is_twin(lookalike)) {
            hash = hash_of((hash, op.slot(0).map(Attribute::digest)));
            twin = self.known.find(hash, |entry| entry.0 == hash && is_twin(entry));
        }
        if let Some(&(_, twin)) = twin {
            body.replace(id, [body.op(twin).result_at(0).id()]);
            return false;
        }
        let follows_constants = op.prev().is_none_or(|prev| self.is_known[prev.id().index()]);
        if op.block().id() != home || !follows_constants {
            body.move_op(id, Place::Start(home));
        }
        self.known.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        self.is_known.set(id.index(), true);
        true
    }
}
