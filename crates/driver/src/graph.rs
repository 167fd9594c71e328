//! `--view-op-graph`: the ops as a Graphviz picture, with constant subgraphs marked.

use foldhash::HashMap;
use foldir_ir::{Block, Op, Region, Traits, Value, ValueId};
use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::error::harmless;

const PLAIN: &str = "shape=box";
const ARGUMENT: &str = "shape=ellipse";
const CONSTANT: &str = "shape=box style=filled fillcolor=lightgrey";
const CONSTANT_WORK: &str = "shape=box style=filled fillcolor=gold";

const DATA_FLOW: &str = "";
const CONTROL_FLOW: &str = "style=dashed";
const NESTING: &str = "style=dotted arrowhead=none";

/// What the picture shows.
pub(crate) struct GraphStyle {
    /// The most characters of an attribute's value.
    pub(crate) max_label_len: u16,
    pub(crate) attributes: bool,
    pub(crate) result_types: bool,
    pub(crate) data_flow: bool,
    pub(crate) control_flow: bool,
}

struct Node {
    label: String,
    look: &'static str,
}

impl std::fmt::Display for Node {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&harmless(&self.label))
    }
}

struct Drawing<'s> {
    style: &'s GraphStyle,
    graph: DiGraph<Node, &'static str>,
    /// The node that defines each value of the current body.
    sources: HashMap<ValueId, NodeIndex>,
    /// They become edges at the end of the body, since a use may come before its definition.
    uses: Vec<(ValueId, NodeIndex)>,
}

impl GraphStyle {
    /// The DOT text for `op` and all that is in it.
    pub(crate) fn draw(&self, op: Op<'_>) -> String {
        let (graph, sources, uses) = Default::default();
        let mut drawing = Drawing { style: self, graph, sources, uses };
        drawing.op(op);
        let dot = Dot::with_attr_getters(
            &drawing.graph,
            &[Config::EdgeNoLabel],
            &|_, edge| (*edge.weight()).into(),
            &|_, (_, node)| node.look.into(),
        );
        dot.to_string().trim_end().into()
    }

    fn label(&self, op: Op<'_>) -> String {
        let mut lines = vec![op.name().escape_debug().to_string()];
        if self.attributes {
            let declared = op.slots().iter().enumerate().filter_map(|(slot, value)| {
                let value = value.as_ref().filter(|value| !op.def().is_default(slot, value))?;
                Some((op.def().slot_name(slot).into(), value))
            });
            let others = op.discardable().iter().map(|(name, own)| (name.to_string_lossy(), own));
            let limit = self.max_label_len.into();
            for (name, value) in declared.chain(others) {
                lines.push(format!("{}: {value:.limit$}", name.escape_debug()));
            }
        }
        if self.result_types {
            lines.extend(op.results().map(|result| result.ty().to_string()));
        }
        lines.join("\n") + "\n"
    }
}

impl Drawing<'_> {
    fn is_constant(&self, value: Value<'_>) -> bool {
        let source = self.sources.get(&value.id());
        source.is_some_and(|&node| matches!(self.graph[node].look, CONSTANT | CONSTANT_WORK))
    }

    fn op(&mut self, op: Op<'_>) -> NodeIndex {
        let is_work = op.is_pure() && op.results().len() > 0 && !op.operands().is_empty();
        let look = match () {
            () if op.has(Traits::CONSTANT) => CONSTANT,
            () if is_work && op.operands().all(|value| self.is_constant(value)) => CONSTANT_WORK,
            () => PLAIN,
        };
        let node = self.graph.add_node(Node { label: self.style.label(op), look });
        self.sources.extend(op.results().map(|result| (result.id(), node)));
        if self.style.data_flow {
            self.uses.extend(op.operands().ids().map(|value| (value, node)));
        }
        let outer = op
            .isolated_body()
            .map(|_| (std::mem::take(&mut self.sources), std::mem::take(&mut self.uses)));
        op.regions().flat_map(Region::blocks).for_each(|block| self.block(block, node));
        if let Some(outer) = outer {
            for (value, user) in &self.uses {
                self.graph.add_edge(self.sources[value], *user, DATA_FLOW);
            }
            (self.sources, self.uses) = outer;
        }
        node
    }

    /// Draws `block`, and ties its arguments and the ops that end it to `owner`.
    fn block(&mut self, block: Block<'_>, owner: NodeIndex) {
        for (index, argument) in block.arguments().enumerate() {
            let label = format!("argument {index}: {}", argument.ty());
            let node = self.graph.add_node(Node { label, look: ARGUMENT });
            self.graph.add_edge(owner, node, NESTING);
            self.sources.insert(argument.id(), node);
        }
        let mut previous = None;
        for op in block.ops() {
            let node = self.op(op);
            if op.has(Traits::SYMBOL) || op.next().is_none() {
                self.graph.add_edge(owner, node, NESTING);
            }
            if let Some(previous) = previous.replace(node).filter(|_| self.style.control_flow) {
                self.graph.add_edge(previous, node, CONTROL_FLOW);
            }
        }
    }
}
