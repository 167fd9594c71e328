//! When a value is no longer needed.

use std::iter::successors;

use foldir_ir::{Body, Op, OpId, ValueId};
use smallvec::SmallVec;

/// For each op, the values that nothing uses after it.
pub(super) struct Lifetimes(Vec<SmallVec<[ValueId; 4]>>);

#[derive(Clone, Copy)]
enum End {
    Unseen,
    /// The last op in the value's own block that uses it, or has a use inside.
    After(ValueId, OpId),
    /// Another block uses it, so it is kept until the function returns.
    Never,
}

impl Lifetimes {
    pub(super) fn new(body: &Body) -> Self {
        let mut ends = vec![End::Unseen; body.value_id_bound()];
        body.walk(|op| {
            for value in op.operands().chain(op.results()) {
                let mut around = successors(Some(op), |op| op.parent());
                let user = around.find(|op| Some(op.block()) == value.block());
                let end = &mut ends[value.id().index()];
                *end = match (user, *end) {
                    (Some(user), End::Unseen | End::After(..)) => End::After(value.id(), user.id()),
                    _ => End::Never,
                };
            }
        });
        let mut ending = vec![SmallVec::new(); body.op_id_bound()];
        for end in ends {
            if let End::After(value, op) = end {
                ending[op.index()].push(value);
            }
        }
        Self(ending)
    }

    pub(super) fn ending_at(&self, op: Op<'_>) -> &[ValueId] {
        &self.0[op.id().index()]
    }
}
