//! Carries out a plan, if it is within the budget and leaves the IR valid.

use smallvec::SmallVec;

use super::plan::{Plan, Step};
use crate::verify::verify_op;
use crate::{
    Attribute, Block, BlockId, Body, Op, OpId, Place, RegionId, Traits, Type, Value, ValueId,
};

/// How far a changed index is followed. Without a bound, a chain would take quadratic time.
const MAX_INDIRECT_USERS: usize = 64;

/// A rewrite that would add more constant data than it frees.
#[derive(Clone, Copy, Debug)]
pub struct Growth<'a> {
    /// The op that would be rewritten.
    pub op: Op<'a>,
    /// The bytes of the new constants.
    pub added: u64,
    /// The bytes of the constants that would lose their last use.
    pub freed: u64,
}

impl<'a> Growth<'a> {
    /// Constants of up to this many bytes cost nothing: the op that they replace is no smaller.
    pub const FREE_BYTES: u64 = 64;

    /// The growth from rewriting `op`.
    pub fn new(op: Op<'a>, added: u64, freed: u64) -> Self {
        Self { op, added, freed }
    }

    /// The bytes by which the module would grow.
    pub fn net(self) -> u64 {
        self.added.saturating_sub(self.freed)
    }
}

/// An inserted op, with the regions that it took from others.
type Inserted = (OpId, SmallVec<[RegionId; 2]>);

impl Plan {
    /// Makes the planned change, or none at all. Says which.
    pub(super) fn commit(
        &mut self,
        body: &mut Body,
        root: OpId,
        allow: &mut dyn FnMut(Growth<'_>) -> bool,
    ) -> bool {
        let growth = self.growth(body.op(root));
        let mut inserted = SmallVec::<[Inserted; 4]>::new();
        for (place, op) in &mut self.new_ops {
            let regions = op.regions().into();
            body.reserve_implied_region(op);
            inserted.push((body.insert_taking(*place, op), regions));
        }
        self.new_ops.clear();
        let is_complete = self.only_replaces(root);
        // The values in these regions come after all those that the plan has counted on.
        let is_accepted = inserted.iter().all(|&(op, _)| body.build_implied_region(op).is_ok())
            && inserted.iter().all(|&(op, _)| is_valid_so_far(body.op(op), is_complete))
            && self.keeps_types(body)
            && self.keeps_users_valid(body)
            && growth
                .is_none_or(|(added, freed)| allow(Growth { op: body.op(root), added, freed }));
        if !is_accepted {
            withdraw(body, inserted);
            return false;
        }
        for step in self.steps.drain(..) {
            match step {
                Step::ReplaceUses(old, new) => body.replace_uses(old, new),
                Step::SetOperand(op, index, value) => body.set_operand(op, index, value),
                Step::Erase(op) => body.erase(op),
                Step::Inline(block, place) => body.inline_block(block, place),
                Step::Edit(edit) => edit(body),
            }
        }
        true
    }

    /// Whether the steps do no more than replace values and erase `root`.
    fn only_replaces(&self, root: OpId) -> bool {
        self.steps.iter().all(|step| match *step {
            Step::Erase(op) => op == root,
            _ => matches!(step, Step::ReplaceUses(..)),
        })
    }

    /// The bytes added and freed, if the module would grow.
    fn growth(&self, root: Op<'_>) -> Option<(u64, u64)> {
        let attributes = self.new_ops.iter().flat_map(|(_, op)| op.attributes());
        let added = attributes.map(Attribute::stored_bytes).fold(0, u64::saturating_add);
        if added <= Growth::FREE_BYTES {
            return None;
        }
        let erased = self.steps.iter().filter_map(|step| match step {
            Step::Erase(op) => Some(root.body().op(*op)),
            _ => None,
        });
        let reused: foldhash::HashSet<ValueId> =
            self.new_ops.iter().flat_map(|(_, op)| op.operands.iter().copied()).collect();
        let mut seen = foldhash::HashSet::default();
        let mut dies = |value: &Value<'_>| {
            seen.insert(value.id())
                && !reused.contains(&value.id())
                && value.users().all(|user| erased.clone().any(|op| op == user))
        };
        let dying = erased.clone().flat_map(Op::operands).filter(|value| dies(value));
        // Other ops may name a resource too, which cannot be seen from here.
        let freed = dying.filter_map(Value::constant_attribute).map(Attribute::inline_bytes).sum();
        (added > freed).then_some((added, freed))
    }

    /// Whether each value is replaced by another of its type. In a graph region a rule can come
    /// up with the value itself.
    fn keeps_types(&self, body: &Body) -> bool {
        self.steps.iter().all(|step| match *step {
            Step::ReplaceUses(old, new) => {
                old != new && body.value(old).ty() == body.value(new).ty()
            }
            _ => true,
        })
    }

    /// Whether a step changes the IR in a way that cannot be tried beforehand.
    pub(super) fn has_free_edits(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Edit(_) | Step::Inline(..)))
    }

    /// The blocks whose ops the plan puts directly in the function.
    fn blocks_coming_out(&self, body: &Body) -> SmallVec<[BlockId; 2]> {
        let coming_out = |step: &Step| match *step {
            Step::Inline(block, Place::Before(op)) if body.op(op).parent().is_none() => Some(block),
            _ => None,
        };
        self.steps.iter().filter_map(coming_out).collect()
    }

    /// Tries each new operand on the users whose verifiers look at constants or origins. If the plan
    /// only sets operands, it tries those of another type too.
    fn keeps_users_valid(&self, body: &mut Body) -> bool {
        let is_whole = self.steps.iter().all(|step| matches!(step, Step::SetOperand(..)));
        let mut trials = SmallVec::<[(OpId, usize, ValueId); 4]>::new();
        let coming_out = self.blocks_coming_out(body);
        let stays_inside = |block: Block<'_>| {
            block.region().parent().is_some() && !coming_out.contains(&block.id())
        };
        let is_inner_index = |value: Value<'_>| {
            value.ty() == Type::INDEX
                && !value.is_constant()
                && value.block().is_some_and(stays_inside)
        };
        let mut users = SmallVec::<[OpId; 4]>::new();
        for step in &self.steps {
            let found = users.len();
            match *step {
                Step::ReplaceUses(old, new) if is_inner_index(body.value(new)) => {
                    find_origin_checkers(body.value(old).users(), &mut users);
                    if users.len() > found {
                        let uses = body.value(old).uses();
                        trials.extend(uses.map(|usage| (usage.user().id(), usage.position(), new)));
                    }
                }
                Step::ReplaceUses(old, new) if body.value(new).constant_attribute().is_some() => {
                    let uses = body.value(old).uses();
                    let checked = uses.filter(|usage| usage.user().has(Traits::CHECKS_CONSTANTS));
                    for usage in checked {
                        users.push(usage.user().id());
                        trials.push((usage.user().id(), usage.position(), new));
                    }
                }
                Step::SetOperand(op, index, new) => {
                    let user = body.op(op);
                    let is_retyped = is_whole && user.operand(index).ty() != body.value(new).ty();
                    if is_retyped || user.has(Traits::CHECKS_CONSTANTS) {
                        users.push(op);
                    }
                    if is_inner_index(body.value(new)) {
                        find_origin_checkers([user], &mut users);
                    }
                    if users.len() > found {
                        trials.push((op, index, new));
                    }
                }
                _ => {}
            }
        }
        if trials.is_empty() {
            return true;
        }
        let exchange = |body: &mut Body, (op, index, value): &mut (OpId, usize, ValueId)| {
            let previous = body.op(*op).operand(*index).id();
            body.set_operand(*op, *index, std::mem::replace(value, previous));
        };
        trials.iter_mut().for_each(|trial| exchange(body, trial));
        users.dedup();
        let are_valid = users.into_iter().all(|op| verify_op(body.op(op)).is_ok());
        trials.iter_mut().rev().for_each(|trial| exchange(body, trial));
        are_valid
    }
}

/// Adds those of `users` that check origins, and those that they lead to through pure ops on indices.
fn find_origin_checkers<'a>(
    users: impl IntoIterator<Item = Op<'a>>,
    found: &mut SmallVec<[OpId; 4]>,
) {
    let mut reached = SmallVec::<[Op<'a>; 8]>::from_iter(users);
    let (mut next, most) = (0, reached.len() + MAX_INDIRECT_USERS);
    while let Some(&op) = reached.get(next) {
        next += 1;
        found.extend(op.has(Traits::CHECKS_ORIGINS).then(|| op.id()));
        let indices = op.results().filter(|own| op.has(Traits::PURE) && own.ty() == Type::INDEX);
        reached.extend(indices.flat_map(Value::users).take(most - reached.len()));
    }
}

/// An op with regions or successors may only become valid through the steps that follow.
fn is_valid_so_far(op: Op<'_>, is_complete: bool) -> bool {
    (op.has_regions() && !is_complete) || op.has(Traits::TERMINATOR) || verify_op(op).is_ok()
}

fn withdraw(
    body: &mut Body,
    inserted: impl IntoIterator<Item = Inserted, IntoIter: DoubleEndedIterator>,
) {
    for (op, taken) in inserted.into_iter().rev() {
        for (index, home) in taken.into_iter().enumerate() {
            body.move_blocks(body.op(op).region(index).id(), home, None);
        }
        body.erase(op);
    }
    // Nothing has changed, and another look would only plan the same again.
    body.take_touched().for_each(drop);
}
