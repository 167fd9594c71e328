//! Replaces the selected ops by constants.

use foldir_ir::{Body, Rewriter};

use super::graph::{Graph, State};
use super::{FoldReport, Reason, Unfolded};

impl Graph {
    /// Goes from the last op to the first, so that one used only by folded ops is never stored.
    pub(super) fn store(mut self, body: &mut Body, rewriter: &mut Rewriter<'_>) -> FoldReport {
        let is_stored = |&index: &usize| {
            self.nodes[index].state == State::Selected && self.nodes[index].uses > 0
        };
        let stored: Vec<usize> = (0..self.nodes.len()).filter(is_stored).collect();
        self.restore(body, stored);
        let mut report = FoldReport::default();
        for index in (0..self.nodes.len()).rev() {
            let id = self.nodes[index].op;
            if body.op(id).is_erased() {
                continue;
            }
            let is_inside = body.op(id).parent().is_some();
            if body.op(id).is_unused() {
                body.erase(id);
            } else if self.nodes[index].state == State::Selected {
                // One with an obstacle was selected along with its users, of which one has stayed.
                if let Some(reason) = self.nodes[index].obstacle.take() {
                    self.nodes[index].state = State::Left(reason);
                } else if !self.replace(body, index, rewriter) {
                    self.nodes[index].state = State::Left(Some(Reason::Unstorable));
                }
            }
            let (op, node) = (body.op(id), &mut self.nodes[index]);
            node.values = None;
            match &node.state {
                State::Source => {}
                _ if op.is_erased() => {
                    report.folded += 1;
                    report.has_changed_region |= is_inside;
                }
                State::Left(Some(reason)) => {
                    report.left.push(Unfolded {
                        name: op.name(),
                        origin: op.origin(),
                        reason: reason.clone(),
                    });
                }
                _ => {}
            }
        }
        report.left.reverse();
        report.withheld_bytes = self.withheld_bytes();
        report
    }

    /// The growth of the nodes over the budget, but for those that only lead to others of them.
    fn withheld_bytes(&mut self) -> u64 {
        let mut bytes = 0u64;
        for index in (0..self.nodes.len()).rev() {
            let node = &self.nodes[index];
            if let State::Left(Some(Reason::OverBudget(growth))) = node.state {
                bytes = bytes.saturating_add(if node.uses > 0 { growth } else { 0 });
                node.inputs
                    .clone()
                    .into_iter()
                    .for_each(|input| self.nodes[input as usize].uses -= 1);
            }
        }
        bytes
    }

    fn replace(&mut self, body: &mut Body, index: usize, rewriter: &mut Rewriter<'_>) -> bool {
        self.restore(body, [index]);
        let node = &mut self.nodes[index];
        let Some(values) = node.values.take() else { return false };
        rewriter.apply(body, node.op, &mut |_| true, |op, rewrite| {
            if let Some((resource, _)) = &node.resource {
                rewrite.derive_from(resource.clone());
            }
            for (result, value) in
                op.results().zip(*values).filter(|(result, _)| !result.is_unused())
            {
                let constant = rewrite.constant(result.ty(), value)?;
                rewrite.replace_uses(result, constant)?;
            }
            rewrite.erase(op)
        })
    }
}
