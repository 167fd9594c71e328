//! The ops of one body that compute on constants alone.

use std::sync::Arc;

use foldhash::HashSet;
use foldir_ir::{Body, Growth, Op, OpId, Region, Resource, Traits, Value, Values};
use foldir_numeric::Fault;
use smallvec::SmallVec;

use super::{FoldOptions, Reason, ResourceUses, address};
use crate::budget::Allowance;

/// How many levels of a nest of ops with regions may each run into a limit, before the levels
/// inside them are no longer tried.
const MAX_COSTLY_ROUNDS: usize = 3;

#[derive(Clone, PartialEq)]
pub(super) enum State {
    /// A constant op.
    Source,
    /// Evaluated, or yet to be, and not decided on.
    Open,
    /// To be replaced by a constant, or erased if all its users are.
    Selected,
    /// To stay, for this reason if there is one worth telling.
    Left(Option<Reason>),
}

pub(super) struct Node {
    pub(super) op: OpId,
    /// The node of each of [`inputs_of`] the op.
    pub(super) inputs: SmallVec<[u32; 4]>,
    /// How many uses its results have, less those by selected nodes.
    pub(super) uses: usize,
    pub(super) state: State,
    /// What storing its results would take.
    pub(super) bytes: u64,
    /// The bytes of the constants that it is computed from, some perhaps counted twice.
    pub(super) source_bytes: u64,
    /// Whether no budget at hand could pay for it or its users, unless it turns out to be a splat.
    pub(super) is_hopeless: bool,
    /// Set if its results are known, but cannot be constants.
    pub(super) obstacle: Option<Option<Reason>>,
    /// The resource that it is or is computed from, and how many ops in the module refer to that.
    pub(super) resource: Option<(Arc<Resource>, usize)>,
    pub(super) values: Option<Box<Values>>,
}

impl Node {
    /// Its bytes as the budget counts them.
    pub(super) fn weight(&self) -> u64 {
        if self.bytes <= Growth::FREE_BYTES { 0 } else { self.bytes }
    }
}

/// Each node comes after its inputs.
#[derive(Default)]
pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
}

/// The operands of `op`, then the values from outside it that its regions use.
pub(super) fn inputs_of(op: Op<'_>) -> SmallVec<[Value<'_>; 4]> {
    let mut inputs: SmallVec<_> = op.operands().collect();
    for region in op.regions() {
        let is_outside =
            |value: &Value<'_>| !value.block().is_some_and(|block| region.contains(block));
        region.walk(&mut |inner| inputs.extend(inner.operands().filter(is_outside)));
    }
    inputs
}

impl Graph {
    /// The graph of `body`, with every node's size known.
    pub(super) fn evaluated(
        body: &Body,
        options: &FoldOptions,
        resource_uses: &ResourceUses,
        allowance: Allowance,
    ) -> Self {
        // An op with regions is one node. Should it fail, what is inside it may still fold.
        let (mut opened, mut failures) = (HashSet::default(), Vec::new());
        let mut costly_rounds = 0;
        loop {
            let node_of = vec![None; body.op_id_bound()];
            let mut builder = Builder {
                graph: Self::default(),
                node_of,
                options,
                resource_uses,
                opened: &opened,
            };
            body.regions().for_each(|region| builder.region(region));
            let mut graph = builder.graph;
            graph.evaluate_all(body, allowance);
            let has_failed = |node: &Node| {
                matches!(node.state, State::Left(_)) && body.op(node.op).has_regions()
            };
            if !graph.nodes.iter().any(has_failed) {
                graph.nodes.append(&mut failures);
                return graph;
            }
            let is_costly = |node: &Node| {
                has_failed(node)
                    && matches!(node.state, State::Left(Some(Reason::Fault(Fault::Limit(_)))))
            };
            costly_rounds += usize::from(graph.nodes.iter().any(is_costly));
            for node in graph.nodes.into_iter().filter(has_failed) {
                opened.insert(node.op);
                if costly_rounds >= MAX_COSTLY_ROUNDS && is_costly(&node) {
                    for region in body.op(node.op).regions() {
                        region.walk(&mut |op| opened.extend(op.has_regions().then(|| op.id())));
                    }
                }
                failures.push(Node { inputs: SmallVec::new(), ..node });
            }
        }
    }
}

struct Builder<'a> {
    graph: Graph,
    node_of: Vec<Option<u32>>,
    options: &'a FoldOptions,
    resource_uses: &'a ResourceUses,
    opened: &'a HashSet<OpId>,
}

impl Builder<'_> {
    fn region(&mut self, region: Region<'_>) {
        if let Some(block) = region.only_block() {
            return block.ops().for_each(|op| self.op(op));
        }
        for step in region.dominance_walk() {
            if let foldir_ir::DominanceStep::Enter(block) = step {
                block.ops().for_each(|op| self.op(op));
            }
        }
    }

    fn op(&mut self, op: Op<'_>) {
        if op.operands().all(|operand| self.is_constant(operand)) && self.is_candidate(op) {
            let inputs = inputs_of(op);
            if inputs.iter().all(|&input| self.is_constant(input)) {
                let inputs = inputs
                    .iter()
                    .filter_map(|input| input.defining_op())
                    .map(|op| self.node(op))
                    .collect();
                self.add(op, inputs, State::Open);
                return;
            }
        }
        if op.has_regions() && op.isolated_body().is_none() {
            op.regions().for_each(|region| self.region(region));
        }
    }

    fn is_constant(&self, value: Value<'_>) -> bool {
        value
            .defining_op()
            .is_some_and(|op| op.has(Traits::CONSTANT) || self.node_of[op.id().index()].is_some())
    }

    fn is_candidate(&self, op: Op<'_>) -> bool {
        op.results().len() > 0
            && !op.has(Traits::CONSTANT | Traits::TERMINATOR)
            && self.options.dialect.is_none_or(|name| name == op.def().dialect.name)
            && !self.opened.contains(&op.id())
            && op.is_pure()
    }

    /// The node of `op`, which is a constant if it has none yet.
    fn node(&mut self, op: Op<'_>) -> u32 {
        self.node_of[op.id().index()]
            .unwrap_or_else(|| self.add(op, SmallVec::new(), State::Source))
    }

    fn add(&mut self, op: Op<'_>, inputs: SmallVec<[u32; 4]>, state: State) -> u32 {
        let nodes = &mut self.graph.nodes;
        let of_inputs = || inputs.iter().map(|&input| &nodes[input as usize]);
        let elements = op.constant_attribute().and_then(|constant| constant.as_elements());
        let bytes = elements.map_or(0, |elements| elements.stored_bytes());
        let source_bytes =
            of_inputs().fold(bytes, |sum, input| sum.saturating_add(input.source_bytes));
        let resource = match elements.and_then(|elements| elements.resource()) {
            Some(own) => {
                Some((own.clone(), self.resource_uses.get(&address(own)).copied().unwrap_or(1)))
            }
            None => (of_inputs()
                .filter(|input| input.resource.is_some())
                .min_by_key(|input| !input.source_bytes))
            .and_then(|largest| largest.resource.clone()),
        };
        let uses = op.results().map(|result| result.uses().count()).sum();
        let (op, obstacle, values) = (op.id(), None, None);
        nodes.push(Node {
            op,
            inputs,
            uses,
            state,
            bytes,
            source_bytes,
            is_hopeless: false,
            obstacle,
            resource,
            values,
        });
        *self.node_of[op.index()].insert(nodes.len() as u32 - 1)
    }
}
