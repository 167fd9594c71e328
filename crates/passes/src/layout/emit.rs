//! Rewrites a block to the layouts that were chosen.

use foldhash::HashMap;
use foldir_ir::{Block, Matched, NewAxes, Rewrite, Value};

use super::network::{Edge, Network};
use super::rearrangement::Id;
use super::route::{Route, Stop};

struct Emitter<'e, 'a> {
    network: &'e mut Network,
    rewrite: &'e mut Rewrite<'a>,
    /// The new result of each node that has been rebuilt, by its source.
    results: HashMap<usize, Value<'a>>,
    /// The steps of each source's route that have been taken.
    stops: HashMap<(usize, usize), Value<'a>>,
    /// The layouts in which each constant has been stored.
    constants: HashMap<(usize, Id), Value<'a>>,
}

/// Plans new ops for all of `network` that has changed, and leaves the old ones unused.
pub(super) fn emit<'a>(
    network: &mut Network,
    block: Block<'a>,
    rewrite: &mut Rewrite<'a>,
) -> Matched {
    let mut edges = std::mem::take(&mut network.edges).into_iter().peekable();
    let mut nodes = std::mem::take(&mut network.nodes).into_iter().peekable();
    let (results, stops, constants) = Default::default();
    let mut emitter = Emitter { network, rewrite, results, stops, constants };
    for op in block.ops() {
        emitter.rewrite.move_to(op);
        let node = nodes.next_if(|node| node.op == op.id());
        let mut rebuilt = node.and_then(|node| Some((node.new_axes?, node.output, op.to_new())));
        while let Some(edge) = edges.next_if(|edge| edge.before == op.id()) {
            if !emitter.network.sources[edge.source].supply.is_new {
                continue;
            }
            let value = emitter.supply(&edge)?;
            match &mut rebuilt {
                Some((.., new)) if edge.user == op.id() => new.operands[edge.position] = value.id(),
                _ => emitter.rewrite.set_operand(op.body().op(edge.user), edge.position, value)?,
            }
        }
        if let Some((new_axes, output, mut new)) = rebuilt {
            let Network { table, describe, sources, .. } = &*emitter.network;
            new.result_types[0] = op.ty().with_shape(&table[sources[output].supply.held].to);
            (describe(op)?.adapt)(op, NewAxes(&new_axes), &mut new, emitter.rewrite)?;
            emitter.results.insert(output, emitter.rewrite.add(new));
        }
    }
    Some(())
}

impl<'a> Emitter<'_, 'a> {
    /// The operand for `edge`. Whatever that needs is added just before its first use.
    fn supply(&mut self, edge: &Edge) -> Option<Value<'a>> {
        let Network { table, sources, .. } = &mut *self.network;
        let source = &sources[edge.source];
        let found = self.rewrite.root().body().value(source.value);
        if source.constant.is_none() {
            let route = Route::new(table, source.supply.held, source.supply.wanted())?;
            let &(_, end) = route.ends.iter().find(|(layout, _)| *layout == edge.wanted)?;
            let start = self.results.get(&edge.source).copied().unwrap_or(found);
            return self.follow(&route, edge.source, start, end);
        }
        if edge.wanted == source.supply.held {
            return Some(found);
        }
        if let Some(&stored) = self.constants.get(&(edge.source, edge.wanted)) {
            return Some(stored);
        }
        let layout = &table[edge.wanted];
        let value = layout.apply(&found.constant()?)?;
        let stored = self.rewrite.constant(source.ty.with_shape(&layout.to), value)?;
        self.constants.insert((edge.source, edge.wanted), stored);
        Some(stored)
    }

    fn follow(
        &mut self,
        route: &Route,
        source: usize,
        start: Value<'a>,
        end: Stop,
    ) -> Option<Value<'a>> {
        let Some(index) = end else { return Some(start) };
        if let Some(&reached) = self.stops.get(&(source, index)) {
            return Some(reached);
        }
        let (before, step) = &route.steps[index];
        let input = self.follow(route, source, start, *before)?;
        let (builder, ty) = (self.network.builder, input.ty().with_shape(&step.to));
        let new = match &step.order {
            Some(order) => builder.transpose?(self.rewrite, input, order, ty),
            None => (builder.reshape)(self.rewrite, input, ty),
        };
        let reached = self.rewrite.add(new?);
        self.stops.insert((source, index), reached);
        Some(reached)
    }
}
