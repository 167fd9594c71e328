//! Replaces the selected ops by constants.

use foldir_ir::{Body, Op, OpId, Rewriter, Traits, ValueId};
use smallvec::SmallVec;

use super::graph::{Graph, State};
use crate::analysis::BodyIndex;
use crate::common_rules::give_refined;

impl Graph {
    /// Goes from the last op of a body to the first, so that one used only by folded ops is never
    /// stored. Says whether it is done: if not, values must be restored for another go.
    pub(super) fn store(
        &mut self,
        index: BodyIndex,
        body: &mut Body,
        rewriter: &mut Rewriter,
    ) -> bool {
        let mut members = std::mem::take(&mut self.members[index]);
        let lacking = self.lacking.len();
        for member in members.iter_mut().rev() {
            let (op, node) = (body.op(member.op), &self.nodes[member.node]);
            if op.is_erased() || member.is_unstorable {
                continue;
            }
            let is_inside = op.parent().is_some() && node.state != State::Source;
            // An op that was evaluated has shown that it has no effect.
            if op.is_dead() || (op.is_unused() && node.state == State::Selected) {
                body.erase(member.op);
            } else if node.state != State::Selected || node.obstacle.is_some() {
                continue;
            } else if node.values.is_none() {
                self.lacking.push(member.node);
            } else {
                member.is_unstorable = !self.replace(body, member.op, member.node, rewriter);
            }
            if body.op(member.op).is_erased() {
                self.has_uncovered_more |= is_inside;
                let node = &mut self.nodes[member.node];
                node.op_count -= 1;
                // A node that lacks its values may need these to get them.
                node.values.take_if(|_| node.op_count == 0 && self.lacking.is_empty());
            }
        }
        self.members[index] = members;
        self.lacking.len() == lacking
    }

    fn replace(&mut self, body: &mut Body, op: OpId, node: usize, rewriter: &mut Rewriter) -> bool {
        let (node, mut constants) = (&mut self.nodes[node], SmallVec::<[ValueId; 1]>::new());
        let is_replaced = rewriter.apply(body, op, &mut |_| true, |op, rewrite| {
            if let Some((resource, _)) = &node.ancestry.resource {
                rewrite.derive_from(resource.clone());
            }
            let values = op.results().zip(node.values.as_deref()?);
            for (result, value) in values.filter(|(result, _)| !result.is_unused()) {
                // A call has no constants of its own, and not every dialect's can be of any type.
                let nearest = [op.def().dialect, node.ancestry.dialect];
                let mut dialects = nearest.iter().chain(&self.dialects);
                let constant = dialects
                    .find_map(|own| rewrite.constant_in(own, result.ty(), value.clone()))?;
                rewrite.replace_uses(result, constant)?;
                constants.push(constant.id());
            }
            rewrite.erase(op)
        });
        for constant in constants.into_iter().filter(|_| is_replaced) {
            let value = body.value(constant);
            // The node's other ops are to name the same resource.
            let stored = value.cast_source().unwrap_or(value).constant_attribute();
            if let Some(resource) = stored.and_then(|own| own.as_elements()?.resource()) {
                node.ancestry.resource = Some((resource.clone(), 1));
            }
            drop_needless_cast(body, constant, rewriter);
        }
        is_replaced
    }
}

/// If `value` is a constant under a type with a `?`, gives the users that accept it the constant.
fn drop_needless_cast(body: &mut Body, value: ValueId, rewriter: &mut Rewriter) {
    let cast = body.value(value).defining_op().filter(|op| op.has(Traits::SHAPE_CAST));
    let Some(cast) = cast.map(Op::id) else { return };
    give_refined(body, value, body.op(cast).operand(0).id(), rewriter);
    if body.op(cast).is_unused() {
        body.erase(cast);
    }
}
