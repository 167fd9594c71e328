//! Computes the values of nodes, holding each large one no longer than it is needed.

use foldhash::{HashMap, HashSet};
use foldir_ir::{Body, Evaluated, Folder, Op, Type, Values, stored_bytes};
use foldir_numeric::{Context, Limits, Tensor};
use smallvec::SmallVec;

use super::Reason;
use super::graph::{Graph, Node, State, inputs_of};
use crate::budget::Allowance;
use crate::interpret::{Frame, Interpreter};

/// A value that is this much larger than its sources is computed again if it is selected after all,
/// so that a model's worth of such values is never in memory at once.
const MAX_SPECULATIVE_GROWTH: u64 = 1 << 20;

/// The most memory for a result that is only of use if it turns out to be a splat.
const MAX_UNAFFORDABLE_BYTES: usize = Limits::FOLD.result_bytes / 32;

/// What storing the largest result of `op` takes unless it is a splat, as far as its type tells.
fn declared_bytes(op: Op<'_>) -> u64 {
    let bytes =
        |ty: Type| Some(ty.element_count()?.saturating_mul(ty.storage()?.stored_bytes() as u64));
    op.results().filter_map(|result| bytes(result.ty())).max().unwrap_or(0)
}

impl Graph {
    /// Finds each node's size, or why it has none. Keeps the values that are likely to be stored.
    pub(super) fn evaluate_all(&mut self, body: &Body, allowance: Allowance) {
        if let Allowance::Bytes(bytes) = allowance {
            self.find_hopeless(body, bytes);
        }
        let mut inner_uses = vec![0; self.nodes.len()];
        self.nodes
            .iter()
            .flat_map(|node| &node.inputs)
            .for_each(|&input| inner_uses[input as usize] += 1);
        let keep = |index: usize, node: &Node| {
            let is_modest = node.bytes <= node.source_bytes.saturating_add(MAX_SPECULATIVE_GROWTH);
            node.uses > inner_uses[index] && (is_modest || allowance == Allowance::Unlimited)
        };
        self.evaluate(body, &(0..self.nodes.len()).collect::<Vec<_>>(), keep);
    }

    /// Marks the nodes whose types are too large for `budget`, like those of all that they lead to.
    fn find_hopeless(&mut self, body: &Body, budget: u64) {
        let sources = self.nodes.iter().filter(|node| node.state == State::Source);
        let most = sources.fold(budget, |sum, source| sum.saturating_add(source.bytes));
        let most = most.max(MAX_UNAFFORDABLE_BYTES as u64);
        let mut is_needed = vec![false; self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            let is_too_large = || declared_bytes(body.op(node.op)) > most;
            node.is_hopeless = node.state == State::Open && !is_needed[index] && is_too_large();
            if !node.is_hopeless {
                node.inputs.iter().for_each(|&input| is_needed[input as usize] = true);
            }
        }
    }

    /// Makes sure that each of `wanted` has its values.
    pub(super) fn restore(&mut self, body: &Body, wanted: impl IntoIterator<Item = usize>) {
        let is_missing = |&index: &usize| self.nodes[index].values.is_none();
        let mut pending: Vec<usize> = wanted.into_iter().filter(is_missing).collect();
        if pending.is_empty() {
            return;
        }
        let wanted: HashSet<usize> = pending.iter().copied().collect();
        let mut needed = wanted.clone();
        while let Some(index) = pending.pop() {
            let inputs = self.nodes[index].inputs.iter().map(|&input| input as usize);
            pending.extend(inputs.filter(|input| is_missing(input) && needed.insert(*input)));
        }
        let mut order: Vec<usize> = needed.into_iter().collect();
        order.sort_unstable();
        self.evaluate(body, &order, |index, _| wanted.contains(&index));
    }

    /// Evaluates the nodes in `order`. A large value is dropped after its last use among them,
    /// unless `keep` wants it.
    fn evaluate(&mut self, body: &Body, order: &[usize], keep: impl Fn(usize, &Node) -> bool) {
        let mut last_use: HashMap<usize, usize> = HashMap::default();
        for &index in order {
            last_use.insert(index, index);
            for &input in &self.nodes[index].inputs {
                last_use.entry(input as usize).and_modify(|last| *last = index);
            }
        }
        let mut interpreter = Interpreter::for_folding(Default::default());
        let ordinary = Context::new(Limits::FOLD);
        let frugal =
            ordinary.with_limits(Limits { result_bytes: MAX_UNAFFORDABLE_BYTES, ..Limits::FOLD });
        let has_regions = order.iter().any(|&index| body.op(self.nodes[index].op).has_regions());
        let mut frame = has_regions.then(|| Frame::new(&mut interpreter, body));
        for &index in order {
            let op = body.op(self.nodes[index].op);
            let context = if self.nodes[index].is_hopeless { &frugal } else { &ordinary };
            context.reset();
            match self.evaluate_node(op, index, frame.as_mut(), context) {
                Ok(values) => self.record(op, index, values),
                Err(_) if self.nodes[index].state == State::Source => {}
                Err(reason) => self.nodes[index].state = State::Left(reason),
            }
            for used in self.nodes[index]
                .inputs
                .clone()
                .into_iter()
                .map(|input| input as usize)
                .chain([index])
            {
                let node = &mut self.nodes[used];
                if node.weight() > 0 && last_use.get(&used) == Some(&index) && !keep(used, node) {
                    node.values = None;
                }
            }
        }
    }

    /// An op that only fails because an input did has no reason of its own.
    fn evaluate_node<'m>(
        &self,
        op: Op<'m>,
        index: usize,
        frame: Option<&mut Frame<'_, 'm>>,
        context: &Context,
    ) -> Result<Values, Option<Reason>> {
        let (inputs, mut known) = (inputs_of(op), SmallVec::<[Tensor; 3]>::new());
        for (input, &node) in inputs.iter().zip(&self.nodes[index].inputs) {
            let node = &self.nodes[node as usize];
            let values = node
                .values
                .as_ref()
                .ok_or((node.state == State::Source).then_some(Reason::Elided))?;
            known.push(
                input.position().and_then(|position| values.get(position)).ok_or(None)?.clone(),
            );
        }
        let evaluated: Evaluated = match frame.filter(|_| op.has_regions()) {
            Some(frame) => frame.evaluate_alone(
                op,
                &inputs.into_iter().zip(known).collect::<Vec<_>>(),
                context,
            ),
            None => op.evaluate_in(&mut known, context, &mut Folder),
        };
        evaluated.map_err(|fault| {
            let is_over_budget = self.nodes[index].is_hopeless && context.lacked_memory();
            Some(if is_over_budget {
                Reason::OverBudget(declared_bytes(op))
            } else {
                Reason::Fault(fault)
            })
        })
    }

    fn record(&mut self, op: Op<'_>, index: usize, values: Values) {
        let is_wrapped_constant = self.is_wrapped_constant(op, index, &values);
        let node = &mut self.nodes[index];
        if node.state == State::Open {
            node.bytes = values.iter().map(stored_bytes).fold(0, u64::saturating_add);
            if values.iter().any(Tensor::has_poison) {
                node.obstacle = Some((!node.inputs.is_empty()).then_some(Reason::Poison));
            } else if is_wrapped_constant {
                node.obstacle = Some(None);
            }
        }
        node.values = Some(Box::new(values));
    }

    /// Whether `op` only gives a constant a type that no constant can have. That is what folding
    /// it would make again.
    fn is_wrapped_constant(&self, op: Op<'_>, index: usize, values: &Values) -> bool {
        let &[input] = &*self.nodes[index].inputs else { return false };
        let input = &self.nodes[input as usize];
        op.ty().is_tensor()
            && !op.ty().has_static_shape()
            && input.state == State::Source
            && input.values.as_deref() == Some(values)
    }
}
