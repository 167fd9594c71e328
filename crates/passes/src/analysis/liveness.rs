//! Which values and ops an effect or a result depends on.

use foldir_ir::body::IdSet;
use foldir_ir::{Op, OpId, Region, Traits};

use super::calls::has_only_effects;
use super::{Analysis, Direction, Fact, Facts, FlowGraph, Site, Solver};

/// Whether a value is needed.
impl Fact for bool {
    fn anything() -> Self {
        true
    }

    fn join(&mut self, other: &Self) -> bool {
        !std::mem::replace(self, *self || *other) && *other
    }
}

/// What is needed in the bodies of a [`FlowGraph`].
pub(crate) struct Liveness {
    pub(crate) values: Facts<bool>,
    /// For each body.
    pub(crate) ops: Vec<IdSet<OpId>>,
}

impl Liveness {
    pub(crate) fn of(graph: &FlowGraph<'_>) -> Self {
        let bodies = &graph.calls.bodies;
        let mut analysis = Needs {
            is_removable_function: graph.calls.functions_with_only(&Op::is_unobservable),
            ops: vec![IdSet::default(); bodies.len()],
            narrow_passages: (0..graph.passages().len()).rev().collect(),
        };
        let blocks = bodies.iter().enumerate().flat_map(|(index, body)| {
            body.regions().flat_map(Region::blocks).map(move |block| (index, block))
        });
        Self { values: Solver::solve(graph, &mut analysis, blocks), ops: analysis.ops }
    }
}

struct Needs {
    is_removable_function: Vec<bool>,
    ops: Vec<IdSet<OpId>>,
    /// The passages that have yet to be held to their least width.
    narrow_passages: Vec<usize>,
}

impl<'a> Analysis<'a> for Needs {
    type Fact = bool;
    const DIRECTION: Direction = Direction::Backward;

    fn visit(&mut self, site @ (body, op): Site<'a>, solver: &mut Solver<'_, 'a, bool>) {
        let graph = solver.graph;
        let is_idle_call =
            |op| graph.calls.callee((body, op)).is_some_and(|own| self.is_removable_function[own]);
        let is_needed = || {
            op.has(Traits::TERMINATOR | Traits::SYMBOL)
                || op.results().any(|result| *solver.facts.of(body, result))
                || !has_only_effects(op, &Op::is_unobservable, &is_idle_call)
        };
        if self.ops[body].contains(op.id()) || !is_needed() {
            return;
        }
        self.ops[body].insert(op.id());
        graph.own_operands(site).for_each(|operand| solver.raise(body, operand, &true));
        solver.connect(site);
        if op.isolated_body().is_none() {
            op.regions().flat_map(Region::blocks).for_each(|block| solver.enter(body, block));
        }
    }

    fn unblock(&mut self, solver: &mut Solver<'_, 'a, bool>) {
        while let Some(index) = self.narrow_passages.pop() {
            let passage = &solver.graph.passages()[index];
            let live = passage.lanes.clone().filter(|&lane| *solver.facts.of_lane(lane)).count();
            if live < passage.least_width {
                let lanes = passage.lanes.clone().take(passage.least_width);
                return lanes.for_each(|lane| solver.raise_lane(lane, &true));
            }
        }
    }
}
