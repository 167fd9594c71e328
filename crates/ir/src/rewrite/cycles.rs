//! Ops that depend on their own results, as they may in a graph region or a block that never runs.

use foldhash::HashSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::{Body, OpId, Value};

/// The ops on a cycle of uses, and their users. A rule that looks through an operand could go
/// round the cycle for ever.
pub(super) fn ops_at_cycles(body: &Body) -> HashSet<OpId> {
    let mut uses = Vec::new();
    body.walk(|op| {
        let producers = op.operands().filter_map(Value::defining_op);
        uses.extend(
            producers.map(|producer| (op.id().index() as u32, producer.id().index() as u32)),
        );
    });
    let graph = DiGraph::<(), ()>::from_edges(uses);
    let cycles = kosaraju_scc(&graph)
        .into_iter()
        .filter(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
    let members = cycles.flatten().map(|node| body.op(OpId::new(node.index())));
    members.flat_map(|op| op.results()).flat_map(Value::users).map(|user| user.id()).collect()
}
