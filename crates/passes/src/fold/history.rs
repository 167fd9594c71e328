//! What a folder remembers from one run to the next.

use std::any::Any;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use foldhash::quality::RandomState;
use foldir_ir::{Attribute, Body, Growth, Op, Value};
use foldir_numeric::Limits;

use super::Reason;
use crate::structure::hash_structure;

/// A fold may always take this many steps, and [`STEPS_PER_BYTE`] for each byte of its inputs.
pub(super) const LEAST_STEPS: u64 = 1 << 20;
const STEPS_PER_BYTE: u64 = 256;

/// Stands for an op and all that it is computed from, whatever ids they have.
pub(super) type Fingerprint = u64;

/// What is known of a value without having it.
#[derive(Clone, Copy)]
pub(super) struct Measure {
    /// What storing it would take.
    pub(super) bytes: u64,
    pub(super) has_poison: bool,
}

pub(super) struct History {
    hasher: RandomState,
    pub(super) outcomes: HashMap<Fingerprint, Result<Measure, Option<Reason>>>,
    /// The large constants, by address. While one is here, no other gets its address.
    constants: HashMap<usize, Weak<dyn Any + Send + Sync>>,
    /// The work that is left for all folds together.
    steps_left: u64,
}

impl Default for History {
    fn default() -> Self {
        let (hasher, outcomes, constants) = Default::default();
        Self { hasher, outcomes, constants, steps_left: 2 * Limits::FOLD.work }
    }
}

impl History {
    /// The fingerprint of a constant op. A large one is known by its address, so it is never read.
    pub(super) fn of_constant(&mut self, op: Op<'_>) -> Fingerprint {
        let attribute = op.constant_attribute();
        let data: Arc<dyn Any + Send + Sync> = match attribute {
            Some(Attribute::Elements(elements)) if let Some(own) = elements.resource() => {
                own.clone()
            }
            Some(Attribute::Elements(own)) if own.stored_bytes() > Growth::FREE_BYTES => {
                own.clone()
            }
            _ => {
                return self.hasher.hash_one((
                    op.ty(),
                    attribute,
                    attribute.map(Attribute::digest),
                ));
            }
        };
        let address = Arc::as_ptr(&data).addr();
        if self.constants.insert(address, Arc::downgrade(&data)).is_none() {
            let bytes = attribute.map_or(0, Attribute::stored_bytes);
            self.steps_left = self.steps_left.saturating_add(bytes.saturating_mul(STEPS_PER_BYTE));
        }
        self.hasher.hash_one((op.ty(), address))
    }

    /// The fingerprint of an op. `place` is whatever else its meaning depends on.
    pub(super) fn of_op(
        &self,
        op: Op<'_>,
        place: impl Hash,
        of_input: impl Fn(Value<'_>) -> Fingerprint,
    ) -> Fingerprint {
        let mut state = self.hasher.build_hasher();
        place.hash(&mut state);
        // Which operand comes first decides which NaN an op passes on.
        op.operands().for_each(|operand| of_input(operand).hash(&mut state));
        hash_structure(op, &mut state, &of_input);
        state.finish()
    }

    /// A fingerprint of which ops there are in `bodies`, and how they are connected.
    pub(super) fn of_code<'a>(&self, bodies: impl Iterator<Item = &'a Body>) -> Fingerprint {
        let mut state = self.hasher.build_hasher();
        for body in bodies {
            body.walk(|op| {
                op.def().hash(&mut state);
                op.operands().ids().for_each(|operand| operand.hash(&mut state));
            });
        }
        state.finish()
    }

    /// The steps that the next fold may take. It gets half of what is left, so that a loop without
    /// end starves no other fold, and a thousand of them take no longer than two.
    pub(super) fn steps_for(&self, input_bytes: u64) -> u64 {
        let own = LEAST_STEPS.saturating_add(input_bytes.saturating_mul(STEPS_PER_BYTE));
        own.max(Limits::FOLD.work.min(self.steps_left / 2))
    }

    pub(super) fn spend(&mut self, steps: u64) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }
}
