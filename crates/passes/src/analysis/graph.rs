//! Where values are only passed on: along branches, into and out of regions, and through calls.

use std::ops::Range;

use foldhash::HashMap;
use foldir_ir::body::SideTable;
use foldir_ir::{Block, Body, CallSite, Op, OpId, Region, RegionFlow, Value, ValueId};
use smallvec::SmallVec;

use super::{BodyIndex, CallGraph, Function, Site};

/// One lane of one passage, numbered through all of them.
pub type Lane = usize;

/// Values that flow side by side. It is a [`Channel`](foldir_ir::Channel) that may cross bodies.
#[derive(Default)]
pub struct Passage<'a> {
    /// Its lanes.
    pub lanes: Range<Lane>,
    /// The ops that send, each with the position of the operand in the first lane.
    pub senders: SmallVec<[(Site<'a>, usize); 2]>,
    /// The blocks that receive, each with the position of the argument in the first lane.
    pub blocks: SmallVec<[(BodyIndex, Block<'a>, usize); 1]>,
    /// The ops whose results receive.
    pub results: SmallVec<[Site<'a>; 1]>,
    /// How many lanes must stay: all, if unknown code receives them too.
    pub least_width: usize,
    /// The body of the function whose arguments or results these are.
    pub signature: Option<(BodyIndex, Side)>,
}

/// One half of a function's signature.
#[derive(Clone, Copy)]
pub enum Side {
    /// What it takes.
    Arguments,
    /// What it gives.
    Results,
}

/// The operands that one op sends into one passage.
#[derive(Clone)]
pub(super) struct Port {
    pub(super) op: OpId,
    /// The position of the operand in the first lane.
    pub(super) first: usize,
    pub(super) lanes: Range<Lane>,
    /// The position of the port among those of all bodies.
    pub(super) index: usize,
}

/// The passages of a module. A value that is in no lane comes from its op, or from anywhere.
pub struct FlowGraph<'a> {
    /// The bodies, and the calls among them.
    pub calls: CallGraph<'a>,
    /// In the order of their lanes.
    passages: Vec<Passage<'a>>,
    /// For each body, the lane that each value receives.
    lanes: Vec<SideTable<ValueId, Option<u32>>>,
    /// For each body, in the order of the ops and their operands.
    ports: Vec<Vec<Port>>,
    port_count: usize,
}

impl<'a> FlowGraph<'a> {
    /// The passages in `root` and all that is nested in it.
    pub fn of(root: &'a Body) -> Self {
        let calls = CallGraph::of(root);
        let mut passages = Vec::new();
        for (index, &body) in calls.bodies.iter().enumerate() {
            body.branching_regions().for_each(|region| passages.extend(of_branches(index, region)));
            body.ops_with_regions().for_each(|op| passages.extend(of_regions(index, op)));
        }
        for (index, function) in calls.functions() {
            passages.extend(of_arguments(index, function));
            passages.push(of_results(index, function));
        }
        let lanes = calls.bodies.iter().map(|body| SideTable::new(body, None)).collect();
        let ports = vec![Vec::new(); calls.bodies.len()];
        let mut graph = Self { calls, passages: Vec::new(), lanes, ports, port_count: 0 };
        passages.into_iter().filter(|own| !own.lanes.is_empty()).for_each(|own| graph.add(own));
        for ports in &mut graph.ports {
            ports.sort_unstable_by_key(|port| (port.op, port.first));
        }
        graph
    }

    /// Adds a passage whose lanes are still numbered from 0.
    fn add(&mut self, mut passage: Passage<'a>) {
        let start = self.lane_count();
        passage.lanes = start..start + passage.lanes.len();
        for &((body, op), first) in &passage.senders {
            let (lanes, index) = (passage.lanes.clone(), self.port_count);
            self.ports[body].push(Port { op: op.id(), first, lanes, index });
            self.port_count += 1;
        }
        for lane in passage.lanes.clone() {
            for (body, value) in passage.received(lane) {
                self.lanes[body][value.id()] = Some(lane as u32);
            }
        }
        self.passages.push(passage);
    }

    /// All passages.
    pub fn passages(&self) -> &[Passage<'a>] {
        &self.passages
    }

    /// The passage that has `lane`.
    pub fn passage_of(&self, lane: Lane) -> &Passage<'a> {
        &self.passages[self.passages.partition_point(|passage| passage.lanes.end <= lane)]
    }

    /// The lane that a value of `body` receives.
    pub fn lane_into(&self, body: BodyIndex, value: Value<'_>) -> Option<Lane> {
        self.lanes[body][value.id()].map(|lane| lane as Lane)
    }

    pub(super) fn lane_count(&self) -> usize {
        self.passages.last().map_or(0, |last| last.lanes.end)
    }

    pub(super) fn port_count(&self) -> usize {
        self.port_count
    }

    /// The ports of an op, in the order of its operands.
    pub(super) fn ports_of(&self, (body, op): Site<'_>) -> &[Port] {
        let ports = &self.ports[body];
        let from_op = &ports[ports.partition_point(|port| port.op < op.id())..];
        &from_op[..from_op.partition_point(|port| port.op == op.id())]
    }

    /// The port that has the op's operand at `position`, and the lane of that operand.
    pub(super) fn port_at(&self, site: Site<'_>, position: usize) -> Option<(&Port, Lane)> {
        let ports = self.ports_of(site);
        let port = ports[..ports.partition_point(|port| port.first <= position)].last()?;
        Some((port, port.lanes.clone().nth(position - port.first)?))
    }

    /// The operands that an op does not merely pass on.
    pub fn own_operands(&self, site: Site<'a>) -> impl Iterator<Item = Value<'a>> {
        let has_ports = !self.ports_of(site).is_empty();
        let is_own = move |position| !has_ports || self.port_at(site, position).is_none();
        site.1.operands().enumerate().filter(move |&(at, _)| is_own(at)).map(|(_, value)| value)
    }
}

impl<'a> Passage<'a> {
    fn new(width: usize) -> Self {
        Self { lanes: 0..width, ..Self::default() }
    }

    /// The values that receive `lane`, which is one of this passage's.
    pub fn received(&self, lane: Lane) -> impl Iterator<Item = (BodyIndex, Value<'a>)> {
        let offset = lane - self.lanes.start;
        let arguments =
            self.blocks.iter().map(move |&(body, block, at)| (body, block.argument(at + offset)));
        arguments.chain(self.results.iter().map(move |&(body, op)| (body, op.result_at(offset))))
    }
}

/// The passages to the blocks of `region` to which every branch says what it passes.
fn of_branches(body: BodyIndex, region: Region<'_>) -> impl Iterator<Item = Passage<'_>> {
    let mut incoming = HashMap::<_, Option<SmallVec<_>>>::default();
    for branch in region.blocks().filter_map(Block::last_op) {
        for (successor, passed) in branch.edges() {
            match (incoming.entry(successor.id()).or_insert(Some(SmallVec::new())), passed) {
                (Some(all), Some(passed)) => {
                    all.push(((body, branch), branch.position_of(&passed)))
                }
                (all, _) => *all = None,
            }
        }
    }
    region.blocks().filter_map(move |block| {
        let (senders, blocks) = (incoming.remove(&block.id())??, [(body, block, 0)].into());
        Some(Passage { senders, blocks, ..Passage::new(block.arguments().len()) })
    })
}

fn of_regions(body: BodyIndex, op: Op<'_>) -> impl Iterator<Item = Passage<'_>> {
    let channels = op.interface::<RegionFlow>().into_iter().flat_map(|flow| flow.channels);
    channels.map(move |channel| Passage {
        lanes: 0..channel.width,
        senders: channel.senders.iter().map(|&(op, first)| ((body, op), first)).collect(),
        blocks: channel.blocks.iter().map(|&(block, first)| (body, block, first)).collect(),
        results: channel.results.iter().map(|&op| (body, op)).collect(),
        least_width: channel.least_width.min(channel.width),
        signature: None,
    })
}

fn of_arguments<'a>(body: BodyIndex, function: &Function<'a>) -> Option<Passage<'a>> {
    let entry = Region::entry(function.callable.code).filter(|_| function.is_closed)?;
    let mut passage = Passage::new(entry.arguments().len());
    passage.blocks.push((body, entry, 0));
    passage.signature = Some((body, Side::Arguments));
    for &site @ (_, call) in &function.callers {
        passage.senders.push((site, call.position_of(&call.interface::<CallSite>()?.arguments)));
    }
    Some(passage)
}

fn of_results<'a>(body: BodyIndex, function: &Function<'a>) -> Passage<'a> {
    let width = function.callers[0].1.results().len();
    Passage {
        senders: function.exits.iter().map(|&exit| ((body, exit), 0)).collect(),
        results: function.callers.iter().copied().collect(),
        least_width: if function.is_closed { 0 } else { width },
        signature: Some((body, Side::Results)),
        ..Passage::new(width)
    }
}
