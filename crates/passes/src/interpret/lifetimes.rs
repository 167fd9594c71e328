//! When a value is no longer needed.

use std::iter::successors;

use foldhash::{HashMap, HashSet};
use foldir_ir::{BlockId, Body, Op, OpId, RegionFlow, Runs, Value, ValueId};
use smallvec::SmallVec;

pub(super) struct Lifetimes {
    /// For each op, the values that nothing uses after it.
    ending: Vec<SmallVec<[ValueId; 4]>>,
    /// For each op, the tensors that nothing uses once it has them as operands.
    handed: Vec<SmallVec<[ValueId; 4]>>,
}

#[derive(Clone, Copy)]
enum End {
    Unseen,
    /// The last op in the value's own block that uses it, or has a use inside.
    After(ValueId, OpId),
    /// Another block uses it, so it is kept until the function returns.
    Never,
}

/// The uses of tensors in regions below their own.
#[derive(Default)]
struct InnerUses {
    /// The last op in a block that uses a value, or has a use inside.
    last: HashMap<(ValueId, BlockId), OpId>,
    /// The ops that have a use inside.
    around: HashSet<(ValueId, OpId)>,
}

/// `user` and the ops around it, up to but without the one in the block of `value`.
fn inner_ops<'a>(user: Op<'a>, value: Value<'a>) -> impl Iterator<Item = Op<'a>> {
    successors(Some(user), |op| op.parent()).take_while(move |op| Some(op.block()) != value.block())
}

impl InnerUses {
    fn add(&mut self, user: Op<'_>, value: Value<'_>) {
        for op in inner_ops(user, value) {
            self.last.insert((value.id(), op.block().id()), op.id());
            self.around.extend(op.parent().map(|parent| (value.id(), parent.id())));
        }
    }

    /// Whether no use of `value` can follow that by `user`, given the `last` user in its own block.
    fn is_final(&self, user: Op<'_>, value: Value<'_>, last: OpId) -> bool {
        let runs_once = |op: Op| {
            op.interface::<RegionFlow>().is_some_and(|flow| matches!(flow.runs, Runs::Once))
        };
        let outermost = inner_ops(user, value).try_fold(user, |_, op| {
            let is_last = self.last[&(value.id(), op.block().id())] == op.id();
            let is_only_block = op.block().region().blocks().nth(1).is_none();
            op.parent().filter(|&parent| is_last && is_only_block && runs_once(parent))
        });
        outermost.map(Op::id) == Some(last) && !self.around.contains(&(value.id(), user.id()))
    }
}

impl Lifetimes {
    pub(super) fn new(body: &Body) -> Self {
        let (mut ends, mut inner) =
            (vec![End::Unseen; body.value_id_bound()], InnerUses::default());
        body.walk(|op| {
            for value in op.operands().chain(op.results()) {
                let mut around = successors(Some(op), |op| op.parent());
                let user = around.find(|op| Some(op.block()) == value.block());
                let end = &mut ends[value.id().index()];
                *end = match (user, *end) {
                    (Some(user), End::Unseen | End::After(..)) => End::After(value.id(), user.id()),
                    _ => End::Never,
                };
                if value.ty().is_tensor() {
                    inner.add(op, value);
                }
            }
        });
        let mut handed = vec![SmallVec::new(); body.op_id_bound()];
        body.walk(|op| {
            let is_final = |value: &Value| match ends[value.id().index()] {
                End::After(_, last) => value.ty().is_tensor() && inner.is_final(op, *value, last),
                End::Unseen | End::Never => false,
            };
            handed[op.id().index()].extend(op.operands().filter(is_final).map(Value::id));
        });
        let mut ending = vec![SmallVec::new(); body.op_id_bound()];
        for end in ends {
            if let End::After(value, op) = end {
                ending[op.index()].push(value);
            }
        }
        Self { ending, handed }
    }

    pub(super) fn ending_at(&self, op: Op<'_>) -> &[ValueId] {
        &self.ending[op.id().index()]
    }

    /// The op becomes the one owner of these, and so may update them in place.
    pub(super) fn handed_to(&self, op: Op<'_>) -> &[ValueId] {
        &self.handed[op.id().index()]
    }
}
