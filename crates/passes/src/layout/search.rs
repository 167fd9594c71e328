//! Chooses a layout for each op.
//!
//! Wherever a tensor is rearranged, the op on either side is offered the layout of the other, and
//! passes it on to its neighbours, depth first. On the way back, an op keeps its new layout only if
//! that, with all that followed from it, lowered the cost. So a transpose cancels against another
//! at any distance, or else comes to rest where the tensor is smallest.

use foldir_ir::{Body, Growth, NewAxes, require};
use smallvec::SmallVec;

use super::network::{Edge, Network, Supply};
use super::rearrangement::Id;
use super::route::Cost;
use super::space::Space;
use crate::Budget;
use crate::cost::written_bytes;

/// How often an op considers an offer for free.
const FREE_OFFERS: u8 = 8;

/// How many tensors of ops beyond that one attempt may look at. Together, they keep time linear.
const ALLOWANCE: usize = 32;

/// One of the tensors of a node.
#[derive(Clone, Copy)]
enum Port {
    /// The operand at this edge.
    Input(usize),
    /// The result that is this source.
    Output(usize),
}

/// What a part of the network was before it was changed.
enum Undo {
    Node(usize, Option<Vec<Option<usize>>>),
    Edge(usize, Id),
    Source(usize, Supply),
}

/// A state to which the network can return.
#[derive(Clone, Copy)]
struct Mark {
    changes: usize,
    cost: Cost,
}

enum Task {
    /// Offer this layout of this source to the next op that gives or takes it.
    Offer(usize, Id),
    /// Return to this state, unless the cost has fallen since.
    Judge(Mark),
}

struct Search<'s> {
    body: &'s Body,
    network: &'s mut Network,
    /// What all changes so far add to the cost.
    cost: Cost,
    trail: Vec<Undo>,
    tasks: Vec<Task>,
    /// The number of the attempt that is under way, and what is left of its allowance.
    attempt: usize,
    allowance: usize,
    /// For each node, the last attempt that changed it, and how many offers it has considered.
    visits: Vec<(usize, u8)>,
    /// For each source, the last attempt that offered it, and to how many ops.
    offers: Vec<(usize, usize)>,
}

/// Changes the layouts in `network`, a block of `body`, wherever that lowers the cost.
pub(super) fn improve(network: &mut Network, body: &Body, budget: &mut Budget) {
    let mut search = Search {
        body,
        cost: Cost::default(),
        trail: Vec::new(),
        tasks: Vec::new(),
        attempt: 0,
        allowance: 0,
        visits: vec![(0, 0); network.nodes.len()],
        offers: vec![(0, 0); network.sources.len()],
        network,
    };
    // Where it makes no difference, an op stays with the one that feeds it: backends fuse those.
    // Transposes come before reshapes, since they have more to gain from the free offers.
    for (is_forward, transposes) in [(true, true), (true, false), (false, true), (false, false)] {
        for edge in 0..search.network.edges.len() {
            let Network { table, sources, edges, .. } = &mut *search.network;
            let Edge { source, wanted, .. } = edges[edge];
            let held = sources[source].supply.held;
            let is_due = held != wanted
                && sources[source].constant.is_none()
                && table
                    .between(held, wanted)
                    .is_some_and(|way| table[way].transposes() == transposes);
            match is_forward {
                _ if !is_due => {}
                true => search.attempt(Port::Input(edge), held, budget),
                false => search.attempt(Port::Output(source), wanted, budget),
            }
        }
    }
}

impl Search<'_> {
    /// Offers `layout` at `port`, and keeps what comes of it if that is cheaper.
    fn attempt(&mut self, port: Port, layout: Id, budget: &mut Budget) {
        let Some((node, _)) = self.node_at(port) else { return };
        (self.attempt, self.allowance, self.cost) = (self.attempt + 1, ALLOWANCE, Cost::default());
        let start = self.mark();
        self.offer(port, layout);
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Offer(source, layout) => self.offer_to_next(source, layout),
                Task::Judge(mark) if self.cost >= mark.cost => self.undo(mark),
                Task::Judge(_) => {}
            }
        }
        let op = self.body.op(self.network.nodes[node].op);
        let added = self.cost.copied.clamp(0, u64::MAX.into()) as u64;
        if self.cost.least_transposed > 0
            || (added > 0 && !budget.spend(Growth { op, added, freed: 0 }))
        {
            self.undo(start);
        }
        self.trail.clear();
    }

    /// The node that has `port`, and which of its tensors that is.
    fn node_at(&self, port: Port) -> Option<(usize, usize)> {
        let Network { sources, edges, nodes, .. } = &*self.network;
        match port {
            Port::Input(edge) => Some((edges[edge].node?, edges[edge].position)),
            Port::Output(source) => sources[source].producer.map(|n| (n, nodes[n].inputs.len())),
        }
    }

    /// The ops around one source are met one inside the other, since a transpose that they share
    /// goes only with the last of them.
    fn offer_to_next(&mut self, source: usize, layout: Id) {
        let (attempt, count) = self.offers[source];
        let count = if attempt == self.attempt { count } else { 0 };
        let port = match count.checked_sub(1) {
            None => Some(Port::Output(source)),
            Some(n) => self.network.sources[source].consumers.get(n).copied().map(Port::Input),
        };
        let Some(port) = port else { return };
        self.offers[source] = (self.attempt, count + 1);
        self.tasks.push(Task::Offer(source, layout));
        if self.offer(port, layout).is_none() {
            self.tasks.pop();
        }
    }

    /// Lets the node at `port` take `layout` if it can, and plans to pass that on. Fails if the
    /// allowance is used up.
    fn offer(&mut self, port: Port, layout: Id) -> Option<()> {
        let is_new = |&(node, _): &(usize, usize)| self.visits[node].0 != self.attempt;
        let Some((node, tensor)) = self.node_at(port).filter(is_new) else { return Some(()) };
        match &mut self.visits[node].1 {
            &mut FREE_OFFERS => {
                let tensors = self.network.nodes[node].inputs.len() + 1;
                self.allowance = self.allowance.checked_sub(tensors)?;
            }
            offers => *offers += 1,
        }
        let mark = self.mark();
        if self.lay_out(node, tensor, port, layout).is_none() {
            self.undo(mark);
            return Some(());
        }
        self.visits[node].0 = self.attempt;
        let Network { sources, edges, nodes, .. } = &*self.network;
        let (inputs, output) = (&edges[nodes[node].inputs.clone()], nodes[node].output);
        let inputs = inputs.iter().filter(|edge| !sources[edge.source].is_free());
        let mut next: SmallVec<[(usize, Id); 4]> =
            inputs.map(|edge| (edge.source, edge.wanted)).collect();
        next.push((output, sources[output].supply.held));
        // The largest tensors go first: they show the most axes, and decide the cost.
        next.sort_by_key(|&(source, _)| written_bytes(sources[source].ty));
        self.tasks.push(Task::Judge(mark));
        self.tasks.extend(next.into_iter().map(|(source, layout)| Task::Offer(source, layout)));
        Some(())
    }

    /// Gives `node` the layout that comes nearest to `layout` at `port`, unless it has that.
    fn lay_out(&mut self, node: usize, tensor: usize, port: Port, layout: Id) -> Option<()> {
        let Network { table, describe, sources, edges, nodes, .. } = &mut *self.network;
        let wanted = match port {
            Port::Input(edge) => {
                require(edges[edge].wanted != layout)?;
                table.between(edges[edge].found, layout)?
            }
            Port::Output(source) => {
                Some(layout).filter(|&new| new != sources[source].supply.held)?
            }
        };
        let op = self.body.op(nodes[node].op);
        let declared = describe(op)?;
        let space = Space::of(op, &declared)?;
        let layout = space.layout(tensor, &table[wanted])?;
        let new_axes = space.new_axes(&layout);
        require((declared.allows)(op, NewAxes(&new_axes)))?;
        self.trail.push(Undo::Node(node, nodes[node].new_axes.replace(new_axes)));

        let (inputs, output) = (nodes[node].inputs.clone(), nodes[node].output);
        let held = table.add(space.rearrangement(&layout, inputs.len()));
        for (tensor, index) in inputs.enumerate() {
            let Network { table, edges, .. } = &mut *self.network;
            let (edge, own) = (&mut edges[index], table.add(space.rearrangement(&layout, tensor)));
            let (source, old, new) = (edge.source, edge.wanted, table.then(edge.found, own)?);
            if new != old {
                edge.wanted = new;
                self.trail.push(Undo::Edge(index, old));
                self.change(source, |supply| {
                    supply.release(old);
                    supply.want(new);
                })?;
            }
        }
        self.change(output, |supply| supply.held = held)
    }

    /// Changes how the source at `index` is supplied, and fails if that cannot be done.
    fn change(&mut self, index: usize, change: impl FnOnce(&mut Supply)) -> Option<()> {
        let source = &mut self.network.sources[index];
        self.trail.push(Undo::Source(index, source.supply.clone()));
        change(&mut source.supply);
        self.cost -= source.supply.cost;
        source.supply.cost = source.price(&mut self.network.table)?;
        source.supply.is_new = true;
        self.cost += source.supply.cost;
        Some(())
    }

    fn mark(&self) -> Mark {
        Mark { changes: self.trail.len(), cost: self.cost }
    }

    fn undo(&mut self, mark: Mark) {
        self.cost = mark.cost;
        for undo in self.trail.drain(mark.changes..).rev() {
            match undo {
                Undo::Node(node, new_axes) => self.network.nodes[node].new_axes = new_axes,
                Undo::Edge(edge, wanted) => self.network.edges[edge].wanted = wanted,
                Undo::Source(source, supply) => self.network.sources[source].supply = supply,
            }
        }
    }
}
