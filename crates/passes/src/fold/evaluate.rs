//! Computes the values of nodes, holding each large one no longer than it is needed.

use std::sync::Arc;

use foldhash::HashMap;
use foldir_ir::{Body, CallSite, Folder, SymbolTable, Values, stored_bytes};
use foldir_numeric::{Context, Fault, Limits, Tensor};
use smallvec::SmallVec;

use super::Reason;
use super::graph::{Graph, Node, State, declared_bytes, inputs_of};
use super::history::{History, LEAST_STEPS, Measure};
use crate::analysis::BodyIndex;
use crate::interpret::{Frame, Interpreter};

/// A value that is this much larger than its sources is computed again if it is selected after all,
/// so that a model's worth of such values is never in memory at once.
const MAX_SPECULATIVE_GROWTH: u64 = 1 << 20;

/// The memory for a result that is only of use if it is a splat.
const MAX_UNAFFORDABLE_BYTES: usize = Limits::FOLD.result_bytes / 32;

/// The values in memory at once may take this much, and this many times as much as the constants.
const MAX_HELD_BYTES: u64 = 2 * Limits::FOLD.result_bytes as u64;
const MAX_HELD_FACTOR: u64 = 8;

/// What evaluating the nodes of a graph takes.
pub(super) struct Evaluator<'e, 'm> {
    bodies: &'e [&'m Body],
    context: &'e Context,
    work: Work<'e>,
}

/// How much work a fold may take.
pub(super) enum Work<'h> {
    /// So little that it need not be counted.
    Small,
    /// A share of what the history has left. That also learns the outcome.
    Shared(&'h mut History),
    /// What it took before.
    Repeated,
}

impl<'e, 'm> Evaluator<'e, 'm> {
    pub(super) fn new(bodies: &'e [&'m Body], context: &'e Context, work: Work<'e>) -> Self {
        Self { bodies, context, work }
    }

    fn history(&mut self) -> Option<&mut History> {
        if let Work::Shared(history) = &mut self.work { Some(history) } else { None }
    }

    fn limits_for(&self, node: &Node, inputs: &[Tensor]) -> Limits {
        let input_bytes = || inputs.iter().map(stored_bytes).fold(0, u64::saturating_add);
        let work = match &self.work {
            Work::Small => LEAST_STEPS,
            Work::Shared(history) => history.steps_for(input_bytes()),
            Work::Repeated => u64::MAX,
        };
        let frugal = node.is_unaffordable.then_some(MAX_UNAFFORDABLE_BYTES);
        Limits { work, result_bytes: frugal.unwrap_or(Limits::FOLD.result_bytes) }
    }
}

impl Graph {
    /// Marks the nodes whose types are too large for `budget`, like those of all that they lead to.
    pub(super) fn mark_unaffordable(&mut self, bodies: &[&Body], budget: u64) {
        let most = self.source_bytes().saturating_add(budget).max(MAX_UNAFFORDABLE_BYTES as u64);
        let mut is_needed = vec![false; self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            let is_too_large = || declared_bytes(node.op(bodies)).is_some_and(|own| own > most);
            node.is_unaffordable = node.state == State::Open && !is_needed[index] && is_too_large();
            if !node.is_unaffordable {
                node.inputs().for_each(|input| is_needed[input] = true);
            }
        }
    }

    fn source_bytes(&self) -> u64 {
        let sources = self.nodes.iter().filter(|node| node.state == State::Source);
        sources.fold(0, |sum, source| sum.saturating_add(source.bytes))
    }

    /// Finds each node's size, or why it has none. Keeps the values that are likely to be stored.
    pub(super) fn evaluate_all(&mut self, evaluator: &mut Evaluator<'_, '_>, is_unlimited: bool) {
        let (mut inner_uses, mut wanted) = (vec![0; self.nodes.len()], Vec::new());
        for index in 0..self.nodes.len() {
            let node = &self.nodes[index];
            node.inputs().for_each(|input| inner_uses[input] += node.op_count);
            let history = evaluator.history();
            let known = history.and_then(|own| own.outcomes.get(&node.fingerprint)).cloned();
            let has_failed = |input: usize| matches!(self.nodes[input].state, State::Left(_));
            match known.or(node.inputs().any(has_failed).then_some(Err(None))) {
                _ if node.state != State::Open => {}
                Some(outcome) => self.record(index, outcome, evaluator),
                None => wanted.push(index),
            }
        }
        let keep = |index: usize, node: &Node| {
            let is_near_its_sources =
                node.bytes <= node.ancestry.bytes.saturating_add(MAX_SPECULATIVE_GROWTH);
            node.uses > inner_uses[index] && (is_near_its_sources || is_unlimited)
        };
        self.evaluate(wanted, evaluator, keep);
    }

    /// Whether a node has failed for lack of work or memory.
    pub(super) fn has_met_limit(&self) -> bool {
        let is_limit =
            |state: &State| matches!(state, State::Left(Some(Reason::Fault(Fault::Limit(_)))));
        self.nodes.iter().any(|node| is_limit(&node.state))
    }

    /// Makes sure that each node that is to be stored has its values.
    pub(super) fn restore(&mut self, evaluator: &mut Evaluator<'_, '_>) {
        let mut is_wanted: Vec<bool> = (self.nodes.iter())
            .map(|node| node.state == State::Selected && node.uses > 0 && node.op_count > 0)
            .collect();
        if !self.lacking.is_empty() {
            self.lacking.drain(..).for_each(|index| is_wanted[index] = true);
            self.move_off_erased_ops(evaluator.bodies);
        }
        let wanted = (0..self.nodes.len()).filter(|&index| is_wanted[index]).collect();
        self.evaluate(wanted, evaluator, |index, _| is_wanted[index]);
    }

    fn move_off_erased_ops(&mut self, bodies: &[&Body]) {
        for (index, members) in self.members.iter().enumerate() {
            let remaining = members.iter().filter(|own| !bodies[index].op(own.op).is_erased());
            remaining.for_each(|member| self.nodes[member.node].site = (index, member.op));
        }
    }

    /// Those of `pending`, and of all that they are computed from, that lack their values, in order.
    fn with_missing_inputs(&self, mut pending: Vec<usize>) -> Vec<usize> {
        pending.retain(|&index| self.nodes[index].values.is_none());
        if pending.is_empty() {
            return pending;
        }
        let mut is_needed = vec![false; self.nodes.len()];
        while let Some(index) = pending.pop() {
            let node = &self.nodes[index];
            if node.values.is_none() && !std::mem::replace(&mut is_needed[index], true) {
                pending.extend(node.inputs());
            }
        }
        (0..self.nodes.len()).filter(|&index| is_needed[index]).collect()
    }

    /// Evaluates the `wanted` nodes. A large value is dropped after its last use on the way, unless
    /// `keep` wants it.
    fn evaluate(
        &mut self,
        wanted: Vec<usize>,
        evaluator: &mut Evaluator<'_, '_>,
        keep: impl Fn(usize, &Node) -> bool,
    ) {
        let order = self.with_missing_inputs(wanted);
        if order.is_empty() {
            return;
        }
        let mut last_use = vec![None; self.nodes.len()];
        for &index in &order {
            last_use[index] = Some(index);
            self.nodes[index].inputs().for_each(|at| last_use[at] = last_use[at].and(Some(index)));
        }
        let held_sources = self.source_bytes().saturating_mul(MAX_HELD_FACTOR);
        let mut room = MAX_HELD_BYTES.saturating_add(held_sources);
        let mut tables = HashMap::<Option<BodyIndex>, Arc<SymbolTable<'_>>>::default();
        let body_of = |graph: &Self, index: usize| graph.nodes[index].site.0;
        let runs: Vec<_> = order.chunk_by(|&a, &b| body_of(self, a) == body_of(self, b)).collect();
        for run in runs {
            let (body, bodies) = (body_of(self, run[0]), evaluator.bodies);
            let table = self.symbol_tables.get(body).copied().flatten();
            let mut interpreter =
                run.iter().any(|&at| self.nodes[at].is_program(bodies)).then(|| {
                    let new =
                        || table.map(|own| SymbolTable::of_body(bodies[own])).unwrap_or_default();
                    Interpreter::for_folding(
                        tables.entry(table).or_insert_with(|| new().into()).clone(),
                    )
                });
            let mut frame = interpreter.as_mut().map(|own| Frame::new(own, bodies[body]));
            for &index in run {
                self.evaluate_node(index, frame.as_mut(), evaluator, &mut room);
                for used in self.nodes[index].inputs().chain([index]) {
                    let node = &mut self.nodes[used];
                    let is_done = last_use[used] == Some(index) && !keep(used, node);
                    if is_done && node.weight() > 0 && node.values.take().is_some() {
                        room = room.saturating_add(node.held_bytes());
                    }
                }
            }
        }
    }

    /// `room` is the memory that is left for values.
    fn evaluate_node<'m>(
        &mut self,
        index: usize,
        frame: Option<&mut Frame<'_, 'm>>,
        evaluator: &mut Evaluator<'_, 'm>,
        room: &mut u64,
    ) {
        let values = self.values_of(index, frame, evaluator);
        let node = &mut self.nodes[index];
        if node.state == State::Source {
            return node.values = values.ok().map(Box::new);
        }
        let outcome = values.and_then(|values| {
            let bytes = values.iter().map(stored_bytes).fold(0, u64::saturating_add);
            let no_room = || Reason::Fault(Fault::limit("the values in memory at once"));
            *room = room.checked_sub(bytes).ok_or_else(no_room)?;
            let has_poison = values.iter().any(Tensor::has_poison);
            node.values = Some(Box::new(values));
            Ok(Measure { bytes, has_poison })
        });
        if !node.is_measured || outcome.is_err() {
            self.record(index, outcome, evaluator);
        }
    }

    /// An op that only fails because an input did has no reason of its own.
    fn values_of<'m>(
        &self,
        index: usize,
        frame: Option<&mut Frame<'_, 'm>>,
        evaluator: &mut Evaluator<'_, 'm>,
    ) -> Result<Values, Option<Reason>> {
        let node = &self.nodes[index];
        let (op, mut known) = (node.op(evaluator.bodies), SmallVec::<[Tensor; 3]>::new());
        for &(input, position) in &node.inputs {
            let input = &self.nodes[input as usize];
            let values = input.values.as_ref();
            let values = values.ok_or((input.state == State::Source).then_some(Reason::Elided))?;
            known.push(values.get(position as usize).ok_or(None)?.clone());
        }
        let context = evaluator.context.with_limits(evaluator.limits_for(node, &known));
        let evaluated = match frame.filter(|_| node.is_program(evaluator.bodies)) {
            Some(frame) => {
                let inputs: Vec<_> = inputs_of(op).into_iter().zip(known).collect();
                frame.evaluate_alone(op, &inputs, &context)
            }
            None => op.evaluate_in(&mut known, &context, &mut Folder),
        };
        if let Some(history) = evaluator.history() {
            history.spend(context.spent());
        }
        evaluated.map_err(|fault| match declared_bytes(op) {
            Some(bytes) if node.is_unaffordable && context.lacked_memory() => {
                Some(Reason::OverBudget(bytes))
            }
            _ => Some(Reason::Fault(fault)),
        })
    }

    fn record(
        &mut self,
        index: usize,
        outcome: Result<Measure, Option<Reason>>,
        evaluator: &mut Evaluator<'_, '_>,
    ) {
        let node = &mut self.nodes[index];
        let has_regions = node.op(evaluator.bodies).has_regions();
        // Another run may need an unaffordable value on the way to a small one.
        let is_final = has_regions || !matches!(outcome, Err(Some(Reason::OverBudget(_))));
        if let Some(history) = evaluator.history().filter(|_| is_final) {
            history.outcomes.insert(node.fingerprint, outcome.clone());
            self.has_uncovered_more |= has_regions && outcome.is_err();
        }
        node.is_measured = true;
        match outcome {
            Ok(Measure { bytes, has_poison }) => {
                node.bytes = bytes;
                if has_poison {
                    node.obstacle = Some((!node.inputs.is_empty()).then_some(Reason::Poison));
                }
            }
            Err(reason) => node.state = State::Left(reason),
        }
    }
}

impl Node {
    /// Whether it takes an interpreter.
    fn is_program(&self, bodies: &[&Body]) -> bool {
        let op = self.op(bodies);
        op.has_regions() || op.def().implements::<CallSite>()
    }

    /// The memory that its values count for. The module holds those of a source anyway.
    fn held_bytes(&self) -> u64 {
        if self.state == State::Source { 0 } else { self.bytes }
    }
}
