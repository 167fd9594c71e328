//! The sparse dataflow solver.

use std::collections::VecDeque;
use std::ops::Range;

use foldir_ir::body::{IdSet, SideTable};
use foldir_ir::{Block, BlockId, Op, OpId, Value, ValueId};

use super::{BodyIndex, FlowGraph, Lane, Site};

/// What an analysis knows of one value. The default is "nothing has arrived yet". A fact only ever
/// rises, and only a few times.
pub trait Fact: Clone + Default {
    /// What holds of a value that comes from, or goes to, where the analysis cannot see.
    fn anything() -> Self;

    /// Makes this fact cover `other` too, and says whether that changed it.
    fn join(&mut self, other: &Self) -> bool;
}

/// The way that facts travel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From operands to results.
    Forward,
    /// From results to operands.
    Backward,
}

/// What ops make of facts. The solver carries them through the lanes.
pub trait Analysis<'a> {
    /// What is known of a value.
    type Fact: Fact;

    /// The way that facts travel.
    const DIRECTION: Direction;

    /// Looks at an op once its block is entered, and again when a fact rises that comes before it:
    /// that of an operand which it does not merely pass on, or of a result.
    fn visit(&mut self, site: Site<'a>, solver: &mut Solver<'_, 'a, Self::Fact>);

    /// Is called whenever nothing is left to do, and may raise facts that nothing else will.
    fn unblock(&mut self, _solver: &mut Solver<'_, 'a, Self::Fact>) {}
}

/// The facts of all values and lanes, and which blocks were entered.
pub struct Facts<F> {
    values: Vec<SideTable<ValueId, F>>,
    lanes: Vec<F>,
    entered: Vec<IdSet<BlockId>>,
}

impl<F> Facts<F> {
    /// The fact of a value in `body`.
    pub fn of(&self, body: BodyIndex, value: Value<'_>) -> &F {
        &self.values[body][value.id()]
    }

    /// The fact of a lane.
    pub fn of_lane(&self, lane: Lane) -> &F {
        &self.lanes[lane]
    }

    /// Whether a block of `body` was entered.
    pub fn has_entered(&self, body: BodyIndex, block: Block<'_>) -> bool {
        self.entered[body].contains(block.id())
    }
}

/// Something whose fact has risen, and has yet to be passed on.
enum Risen<'a> {
    Value(BodyIndex, Value<'a>),
    Lane(Lane),
}

/// Finds the least facts that an [`Analysis`] allows, in time linear in the uses of values.
///
/// It looks at no block until the analysis [enters](Self::enter) it, and passes nothing through an
/// op's operands until the analysis [connects](Self::connect) them. So code that cannot run, or
/// that nothing needs, adds nothing.
pub struct Solver<'g, 'a, F> {
    /// Where values are passed on.
    pub graph: &'g FlowGraph<'a>,
    /// What is known so far.
    pub facts: Facts<F>,
    direction: Direction,
    is_connected: Vec<bool>,
    risen: Vec<Risen<'a>>,
    to_visit: VecDeque<Site<'a>>,
    queued: Vec<IdSet<OpId>>,
}

impl<'g, 'a, F: Fact> Solver<'g, 'a, F> {
    /// Runs `analysis` from the blocks in `entries`.
    pub fn solve<A: Analysis<'a, Fact = F>>(
        graph: &'g FlowGraph<'a>,
        analysis: &mut A,
        entries: impl IntoIterator<Item = (BodyIndex, Block<'a>)>,
    ) -> Facts<F> {
        let bodies = &graph.calls.bodies;
        let mut solver = Self {
            graph,
            facts: Facts {
                values: bodies.iter().map(|body| SideTable::new(body, F::default())).collect(),
                lanes: vec![F::default(); graph.lane_count()],
                entered: vec![IdSet::default(); bodies.len()],
            },
            direction: A::DIRECTION,
            is_connected: vec![false; graph.port_count()],
            risen: Vec::new(),
            to_visit: VecDeque::new(),
            queued: vec![IdSet::default(); bodies.len()],
        };
        // One entry at a time, while its body is in cache.
        for (body, block) in entries {
            solver.enter(body, block);
            solver.settle(analysis);
        }
        loop {
            analysis.unblock(&mut solver);
            if solver.risen.is_empty() && solver.to_visit.is_empty() {
                return solver.facts;
            }
            solver.settle(analysis);
        }
    }

    fn settle(&mut self, analysis: &mut impl Analysis<'a, Fact = F>) {
        loop {
            while let Some(risen) = self.risen.pop() {
                self.pass_on(risen);
            }
            let Some(site) = self.to_visit.pop_front() else { return };
            self.queued[site.0].remove(site.1.id());
            analysis.visit(site, self);
        }
    }

    /// Makes the fact of a value in `body` cover `fact`.
    pub fn raise(&mut self, body: BodyIndex, value: Value<'a>, fact: &F) {
        if self.facts.values[body][value.id()].join(fact) {
            self.risen.push(Risen::Value(body, value));
        }
    }

    /// Makes the fact of a lane cover `fact`.
    pub fn raise_lane(&mut self, lane: Lane, fact: &F) {
        if self.facts.lanes[lane].join(fact) {
            self.risen.push(Risen::Lane(lane));
        }
    }

    /// Has the ops of a block in `body` visited.
    pub fn enter(&mut self, body: BodyIndex, block: Block<'a>) {
        if !self.facts.entered[body].insert(block.id()) {
            return;
        }
        let is_forward = self.direction == Direction::Forward;
        if is_forward {
            self.raise_unexplained(body, block.arguments());
        }
        let first = if is_forward { block.first_op() } else { block.last_op() };
        let step = if is_forward { Op::next } else { Op::prev };
        std::iter::successors(first, |&op| step(op)).for_each(|op| self.revisit((body, op)));
    }

    /// Gives up on those of `values` that receive no lane.
    pub fn raise_unexplained(&mut self, body: BodyIndex, values: impl Iterator<Item = Value<'a>>) {
        let graph = self.graph;
        for value in values.filter(|&value| graph.lane_into(body, value).is_none()) {
            self.raise(body, value, &F::anything());
        }
    }

    /// Lets facts pass between the lanes and all operands that an op sends.
    pub fn connect(&mut self, site: Site<'a>) {
        self.connect_operands(site, 0..usize::MAX);
    }

    /// [`Self::connect`], for the operands in `positions` alone.
    pub fn connect_operands(&mut self, site @ (body, op): Site<'a>, positions: Range<usize>) {
        let ports = self.graph.ports_of(site);
        let ports = &ports[ports.partition_point(|port| port.first < positions.start)..];
        for port in ports.iter().take_while(|port| port.first < positions.end) {
            if !std::mem::replace(&mut self.is_connected[port.index], true) {
                for (lane, position) in port.lanes.clone().zip(port.first..) {
                    self.exchange(body, op.operand(position), lane);
                }
            }
        }
    }

    /// Has an op visited again, if its block has been entered.
    pub fn revisit(&mut self, site @ (body, op): Site<'a>) {
        if self.facts.has_entered(body, op.block()) && self.queued[body].insert(op.id()) {
            self.to_visit.push_back(site);
        }
    }

    /// Passes a fact between a value that is sent and its lane.
    fn exchange(&mut self, body: BodyIndex, sent: Value<'a>, lane: Lane) {
        match self.direction {
            Direction::Forward => self.raise_lane(lane, &self.facts.of(body, sent).clone()),
            Direction::Backward => self.raise(body, sent, &self.facts.lanes[lane].clone()),
        }
    }

    fn pass_on(&mut self, risen: Risen<'a>) {
        let graph = self.graph;
        match (self.direction, risen) {
            (Direction::Forward, Risen::Value(body, value)) => {
                for usage in value.uses() {
                    let user = (body, usage.user());
                    match graph.port_at(user, usage.position()) {
                        Some((port, _)) if !self.is_connected[port.index] => {}
                        Some((_, lane)) => self.exchange(body, value, lane),
                        None => self.revisit(user),
                    }
                }
            }
            (Direction::Forward, Risen::Lane(lane)) => {
                let fact = self.facts.lanes[lane].clone();
                let received = graph.passage_of(lane).received(lane);
                received.for_each(|(body, value)| self.raise(body, value, &fact));
            }
            (Direction::Backward, Risen::Value(body, value)) => {
                if let Some(lane) = graph.lane_into(body, value) {
                    self.raise_lane(lane, &self.facts.of(body, value).clone());
                }
                value.defining_op().into_iter().for_each(|op| self.revisit((body, op)));
            }
            (Direction::Backward, Risen::Lane(lane)) => {
                let passage = graph.passage_of(lane);
                for &(site @ (body, op), first) in &passage.senders {
                    let position = first + lane - passage.lanes.start;
                    let port = graph.port_at(site, position);
                    if port.is_some_and(|(port, _)| self.is_connected[port.index]) {
                        self.exchange(body, op.operand(position), lane);
                    }
                }
            }
        }
    }
}
