//! Finds the ops that compute on constants alone.

use foldhash::HashMap;
use foldir_ir::body::SideTable;
use foldir_ir::{
    Access, Body, CallSite, DominanceStep, Elements, Growth, Memory, Op, OpId, Region, Repetition,
    Traits, Value,
};
use foldir_numeric::Fault;

use super::graph::{Ancestry, Graph, Inputs, Member, Node, State, declared_bytes, inputs_of};
use super::history::{Fingerprint, History};
use super::{FoldOptions, Reason};
use crate::analysis::{BodyIndex, CallGraph, has_only_effects};
use crate::budget::{weight_width, widens};
use crate::stored::{ResourceUses, address, resource_uses};
use crate::structure::are_alike;

/// The largest value in a fold that needs no share of the limits.
const SMALL_BYTES: u64 = 1 << 14;

/// The graph of `body` alone, unless it has a resource, a large value, a region or a call in it.
pub(super) fn build_small(body: &Body, options: &FoldOptions) -> Option<Graph> {
    let mut graph = Graph { members: vec![Vec::new()], ..Graph::default() };
    Builder::new(&mut graph, (0, body), options, None).body()?;
    Some(graph)
}

/// One graph for those of the bodies in `root` that are `wanted`.
pub(super) fn build_large(
    root: &Body,
    wanted: &[bool],
    options: &FoldOptions,
    history: &mut History,
) -> Graph {
    let calls = CallGraph::of(root);
    let is_foldable_function = calls.functions_with_only(&only_checks);
    let foldable = calls.bodies.iter().zip(&is_foldable_function).filter(|(_, is)| **is);
    let mut shared = Shared {
        functions: history.of_code(foldable.map(|(body, _)| *body)),
        is_foldable_function,
        resource_uses: resource_uses(root),
        by_fingerprint: HashMap::default(),
        calls: &calls,
        history,
    };
    let mut graph = Graph::default();
    for (index, &body) in calls.bodies.iter().enumerate() {
        if shared.is_foldable_function[index] {
            body.walk(|op| graph.add_dialect_of(op));
        }
        let callee = calls.calls_in(index).first().and_then(|call| calls.function(call.1));
        graph.symbol_tables.push(callee.map(|function| function.definition.0));
        graph.is_called.push(calls.function(index).is_some());
        graph.members.push(Vec::new());
        if wanted[index] {
            Builder::new(&mut graph, (index, body), options, Some(&mut shared)).body();
        }
    }
    graph
}

/// Whether `op` only gives a constant a type that no constant can have. That is what folding it
/// would make again.
pub(crate) fn is_cast_constant(op: Op<'_>) -> bool {
    op.has(Traits::SHAPE_CAST) && !op.ty().has_static_shape() && op.operand(0).is_constant()
}

/// An assertion that holds when it is evaluated has no effect.
fn only_checks(_: Op<'_>, access: Access, _: Memory<'_>) -> bool {
    access == Access::Check
}

/// What the bodies of a large graph have in common.
struct Shared<'s, 'a> {
    calls: &'s CallGraph<'a>,
    is_foldable_function: Vec<bool>,
    /// Stands for the code of those functions. Once that is rewritten, a call may fare better.
    functions: Fingerprint,
    resource_uses: ResourceUses,
    history: &'s mut History,
    by_fingerprint: HashMap<Fingerprint, usize>,
}

/// Adds the ops of one body. Each step gives `None` if it finds that the graph is not small.
struct Builder<'b, 's, 'a> {
    graph: &'b mut Graph,
    index: BodyIndex,
    body: &'a Body,
    options: &'b FoldOptions,
    /// There is none for a small graph.
    shared: Option<&'b mut Shared<'s, 'a>>,
    node_of: SideTable<OpId, Option<u32>>,
}

impl<'b, 's, 'a> Builder<'b, 's, 'a> {
    fn new(
        graph: &'b mut Graph,
        (index, body): (BodyIndex, &'a Body),
        options: &'b FoldOptions,
        shared: Option<&'b mut Shared<'s, 'a>>,
    ) -> Self {
        Self { graph, index, body, options, shared, node_of: SideTable::new(body, None) }
    }

    fn body(&mut self) -> Option<()> {
        self.body.regions().try_for_each(|region| self.region(region))
    }

    fn region(&mut self, region: Region<'a>) -> Option<()> {
        if let Some(block) = region.only_block() {
            return block.ops().try_for_each(|op| self.op(op));
        }
        region.dominance_walk().into_iter().try_for_each(|step| match step {
            DominanceStep::Enter(block) => block.ops().try_for_each(|op| self.op(op)),
            DominanceStep::Leave(_) => Some(()),
        })
    }

    #[inline]
    fn op(&mut self, op: Op<'a>) -> Option<()> {
        if op.operands().all(|operand| self.is_constant(operand)) && self.is_candidate(op) {
            let inputs = inputs_of(op);
            if inputs.iter().all(|&input| self.is_constant(input)) && self.add(op, &inputs)? {
                return Some(());
            }
        }
        let is_open = op.has_regions() && op.isolated_body().is_none();
        if is_open { op.regions().try_for_each(|region| self.region(region)) } else { Some(()) }
    }

    fn is_constant(&self, value: Value<'_>) -> bool {
        let op = value.defining_op();
        op.is_some_and(|op| op.has(Traits::CONSTANT) || self.node_of[op.id()].is_some())
    }

    fn is_candidate(&self, op: Op<'_>) -> bool {
        op.results().len() > 0
            && !op.has(Traits::CONSTANT | Traits::TERMINATOR | Traits::LOOP_COUNTER)
            && self.options.dialect.is_none_or(|name| name == op.def().dialect.name)
    }

    /// Adds an op on constants, and says whether it is to be evaluated. If not, what is inside it
    /// may still fold.
    fn add(&mut self, op: Op<'a>, inputs: &[Value<'a>]) -> Option<bool> {
        if !op.def().is_registered() {
            if !inputs.is_empty() {
                let fault = Fault::unsupported("foldir does not know this op");
                self.leave(op, Some(Reason::Fault(fault)));
            }
            return Some(false);
        }
        let is_program = op.has_regions() || op.def().implements::<CallSite>();
        if is_program {
            let (shared, index) = (self.shared.as_ref()?, self.index);
            let calls_foldable = |op| {
                shared.calls.callee((index, op)).is_some_and(|own| shared.is_foldable_function[own])
            };
            if !has_only_effects(op, &only_checks, &calls_foldable) {
                return Some(false);
            }
        } else if !op.is_pure() {
            return Some(false);
        } else if self.shared.is_none() && declared_bytes(op)? > SMALL_BYTES {
            return None;
        }
        let input =
            |own: &Value<'a>| Some((self.node(own.defining_op()?)?, own.position()? as u32));
        let inputs = inputs.iter().map(input).collect::<Option<_>>()?;
        let mut node = self.computed(op, inputs);
        let Some(shared) = &self.shared else { return Some(self.insert(op, node, false)) };

        let of_input = |value: Value<'_>| {
            let node = value.defining_op().and_then(|op| self.node_of[op.id()]);
            let own = node.map_or(0, |node| self.graph.nodes[node as usize].fingerprint);
            own.wrapping_add(value.position().unwrap_or(0) as u64)
        };
        let place = (op.index_width(), is_program.then_some((self.index, shared.functions)));
        node.fingerprint = shared.history.of_op(op, place, of_input);
        if is_program && let Some(Err(reason)) = shared.history.outcomes.get(&node.fingerprint) {
            self.leave(op, reason.clone());
            return Some(false);
        }
        // Inline data would be stored for each op all the same, and is weighed for each.
        let is_stored_once = node.ancestry.resource.is_some()
            || declared_bytes(op).is_some_and(|bytes| bytes <= Growth::FREE_BYTES);
        Some(self.insert(op, node, is_stored_once && !is_program))
    }

    /// The node of `op`, which is a constant if it has none yet.
    fn node(&mut self, op: Op<'a>) -> Option<u32> {
        if self.node_of[op.id()].is_none() {
            let elements = op.constant_attribute().and_then(|constant| constant.as_elements());
            let bytes = elements.map_or(0, Elements::stored_bytes);
            let mut node = Node { state: State::Source, bytes, ..self.blank(op) };
            node.ancestry.bytes = bytes;
            node.ancestry.weight_width = weight_width(op.ty(), bytes);
            let resource = elements.and_then(Elements::resource);
            match &mut self.shared {
                Some(shared) => {
                    let uses = |own| shared.resource_uses.get(&address(own)).copied().unwrap_or(1);
                    node.ancestry.resource = resource.map(|own| (own.clone(), uses(own)));
                    node.fingerprint = shared.history.of_constant(op);
                }
                None if resource.is_some() || bytes > SMALL_BYTES => return None,
                None => {}
            }
            self.insert(op, node, resource.is_some() || bytes <= Growth::FREE_BYTES);
        }
        self.node_of[op.id()]
    }

    fn computed(&self, op: Op<'a>, inputs: Inputs) -> Node {
        let of_inputs = || inputs.iter().map(|input| &self.graph.nodes[input.0 as usize]);
        let ancestries = || of_inputs().map(|input| &input.ancestry).rev();
        let mut node = self.blank(op);
        if let Some(largest) = ancestries().max_by_key(|own| own.bytes) {
            let with_resource = ancestries().filter(|own| own.resource.is_some());
            node.ancestry = Ancestry {
                bytes: ancestries().fold(0, |sum, own| sum.saturating_add(own.bytes)),
                resource: with_resource
                    .max_by_key(|own| own.bytes)
                    .and_then(|own| own.resource.clone()),
                ..*largest
            };
        }
        node.is_expansion = op.interface::<Repetition>().is_some()
            || widens(op, node.ancestry.weight_width)
            || (op.has(Traits::VIEW) && of_inputs().take(1).any(|input| input.is_expansion));
        node.obstacle = is_cast_constant(op).then_some(None);
        Node { inputs, ..node }
    }

    fn blank(&self, op: Op<'_>) -> Node {
        let dialect = op.def().dialect;
        Node {
            site: (self.index, op.id()),
            op_count: 0,
            fingerprint: 0,
            inputs: Inputs::new(),
            uses: 0,
            state: State::Open,
            is_measured: false,
            bytes: 0,
            ancestry: Ancestry { bytes: 0, dialect, weight_width: None, resource: None },
            is_expansion: false,
            is_unaffordable: false,
            obstacle: None,
            values: None,
        }
    }

    /// Records that `op` stays. Its users are not constant work.
    fn leave(&mut self, op: Op<'a>, reason: Option<Reason>) {
        self.insert(op, Node { state: State::Left(reason), ..self.blank(op) }, false);
        self.node_of[op.id()] = None;
    }

    /// Makes `op` one of `node`, or if `may_share`, of an earlier one that computes the same.
    fn insert(&mut self, op: Op<'a>, node: Node, may_share: bool) -> bool {
        self.graph.add_dialect_of(op);
        let (nodes, mut index) = (&mut self.graph.nodes, None);
        if let Some(shared) = self.shared.as_mut().filter(|_| may_share) {
            let first = *shared.by_fingerprint.entry(node.fingerprint).or_insert(nodes.len());
            let is_same = |other: &Node| {
                other.inputs == node.inputs && are_alike(other.op(&shared.calls.bodies), op)
            };
            index = nodes.get(first).is_some_and(is_same).then_some(first);
        }
        let index = index.unwrap_or_else(|| {
            nodes.push(node);
            nodes.len() - 1
        });
        nodes[index].op_count += 1;
        nodes[index].uses += op.results().map(|result| result.uses().count()).sum::<usize>();
        let member = Member { op: op.id(), node: index, is_unstorable: false };
        self.graph.members[self.index].push(member);
        self.node_of[op.id()] = Some(index as u32);
        true
    }
}
