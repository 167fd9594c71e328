//! Which values are the same constant on every way that control can take.

use std::rc::Rc;

use foldir_ir::{Choice, Dialect, Op, Region, RegionFlow, Runs, Traits, Value};
use foldir_numeric::{Int, Tensor};
use smallvec::SmallVec;

use super::{Analysis, BodyIndex, Direction, Fact, Facts, FlowGraph, Site, Solver};
use crate::common_rules::evaluate_if_cheap;

/// What a value is known to be.
#[derive(Clone, Default)]
pub(crate) enum Constant<'a> {
    /// No way to it has been found.
    #[default]
    Unreached,
    /// What this constant op gives.
    Stated(Op<'a>),
    /// These numbers, which an op of this dialect computed.
    Computed(Rc<(Tensor, &'static Dialect)>),
    Varies,
}

impl Constant<'_> {
    fn numbers(&self) -> Option<Tensor> {
        match self {
            Self::Stated(op) => op.constant_attribute()?.to_tensor(),
            Self::Computed(computed) => Some(computed.0.clone()),
            Self::Unreached | Self::Varies => None,
        }
    }

    fn only_number(&self) -> Option<Int> {
        self.numbers().filter(|numbers| numbers.len() == 1).map(|numbers| numbers.get(0))
    }

    fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stated(a), Self::Stated(b)) => {
                a == b || (a.ty() == b.ty() && a.constant_attribute() == b.constant_attribute())
            }
            _ => self.numbers().is_some_and(|numbers| Some(numbers) == other.numbers()),
        }
    }
}

impl Fact for Constant<'_> {
    fn anything() -> Self {
        Self::Varies
    }

    fn join(&mut self, other: &Self) -> bool {
        *self = match (&*self, other) {
            (Self::Varies, _) | (_, Self::Unreached) => return false,
            (Self::Unreached, _) => other.clone(),
            _ if self.is_same_as(other) => return false,
            _ => Self::Varies,
        };
        true
    }
}

/// The constants of all values in `graph`.
pub(crate) fn find_constants<'a>(graph: &FlowGraph<'a>) -> Facts<Constant<'a>> {
    let is_open = |&(index, _): &(BodyIndex, _)| {
        !graph.calls.function(index).is_some_and(|function| function.is_closed)
    };
    let entries =
        graph.calls.bodies.iter().enumerate().filter(is_open).flat_map(|(index, body)| {
            body.regions().filter_map(Region::entry).map(move |entry| (index, entry))
        });
    Solver::solve(graph, &mut Propagation::default(), entries)
}

#[derive(Default)]
struct Propagation<'a> {
    /// The operands that a visit found unreached.
    awaited: Vec<(BodyIndex, Value<'a>)>,
}

type Constants<'g, 'a> = Solver<'g, 'a, Constant<'a>>;

impl<'a> Analysis<'a> for Propagation<'a> {
    type Fact = Constant<'a>;
    const DIRECTION: Direction = Direction::Forward;

    fn visit(&mut self, site @ (body, op): Site<'a>, solver: &mut Constants<'_, 'a>) {
        if op.has(Traits::CONSTANT) {
            return solver.raise(body, op.result_at(0), &Constant::Stated(op));
        }
        let callee = solver.graph.calls.callee(site);
        if !op.has_regions() && !op.has(Traits::TERMINATOR) && op.is_pure() {
            return self.evaluate(site, solver);
        }
        solver.raise_unexplained(body, op.results());
        if op.successors().len() > 0 {
            return self.branch(site, solver);
        }
        solver.connect(site);
        if let Some(callee) = callee {
            let code = solver.graph.calls.bodies[callee].regions().filter_map(Region::entry);
            code.for_each(|entry| solver.enter(callee, entry));
        } else if op.has_regions() && op.isolated_body().is_none() {
            self.enter_regions(site, solver);
        } else if op.has(Traits::TERMINATOR) {
            // It may hold the condition of a loop.
            let has_own_operand = solver.graph.own_operands(site).next().is_some();
            op.parent().filter(|_| has_own_operand).inspect(|&op| solver.revisit((body, op)));
        }
    }

    /// A value stays unreached if it depends on itself, as it may in a graph region, or comes from a
    /// call that never returns. What uses it must not be taken for dead code.
    fn unblock(&mut self, solver: &mut Constants<'_, 'a>) {
        for (body, value) in self.awaited.drain(..) {
            if matches!(solver.facts.of(body, value), Constant::Unreached) {
                solver.raise(body, value, &Constant::Varies);
            }
        }
    }
}

/// What is known of the number that decides where control goes.
enum Decision {
    Pending,
    Known(Int),
    Open,
}

impl<'a> Propagation<'a> {
    fn evaluate(&mut self, (body, op): Site<'a>, solver: &mut Constants<'_, 'a>) {
        let fact = |value| solver.facts.of(body, value);
        let varies = op.operands().any(|value| matches!(fact(value), Constant::Varies));
        let unreached = op.operands().find(|&value| matches!(fact(value), Constant::Unreached));
        if let Some(value) = unreached.filter(|_| !varies) {
            return self.awaited.push((body, value));
        }
        let evaluate = || {
            let operands = op.operands().map(|value| fact(value).numbers());
            evaluate_if_cheap(op, &operands.collect::<Option<SmallVec<[_; 3]>>>()?)
        };
        let mut values = (!varies).then(evaluate).flatten().into_iter().flatten();
        for result in op.results() {
            let computed = |value| Constant::Computed(Rc::new((value, op.def().dialect)));
            solver.raise(body, result, &values.next().map_or(Constant::Varies, computed));
        }
    }

    fn decide(&mut self, body: BodyIndex, value: Value<'a>, facts: &Facts<Constant>) -> Decision {
        match facts.of(body, value) {
            Constant::Unreached => {
                self.awaited.push((body, value));
                Decision::Pending
            }
            fact => fact.only_number().map_or(Decision::Open, Decision::Known),
        }
    }

    /// The indices of the regions or successors, of `count`, that an op may choose.
    fn choices(
        &mut self,
        (body, op): Site<'a>,
        count: usize,
        facts: &Facts<Constant>,
    ) -> std::ops::Range<usize> {
        let Some(choice) = op.interface::<Choice>() else { return 0..count };
        match self.decide(body, choice.selector, facts) {
            Decision::Pending => 0..0,
            Decision::Known(number) => {
                let picked = (choice.pick)(op, &number);
                picked..picked + 1
            }
            Decision::Open => 0..count,
        }
    }

    fn branch(&mut self, site @ (body, op): Site<'a>, solver: &mut Constants<'_, 'a>) {
        let taken = self.choices(site, op.successors().len(), &solver.facts);
        for (successor, passed) in op.edges().take(taken.end).skip(taken.start) {
            if let Some(passed) = passed {
                let first = op.position_of(&passed);
                solver.connect_operands(site, first..first + passed.len());
            }
            solver.enter(body, successor);
        }
    }

    fn enter_regions(&mut self, site @ (body, op): Site<'a>, solver: &mut Constants<'_, 'a>) {
        let count = op.regions().len();
        let entered = match op.interface::<RegionFlow>().map(|flow| flow.runs) {
            Some(Runs::While(condition)) => match self.decide(body, condition, &solver.facts) {
                Decision::Pending => 0..1,
                Decision::Known(holds) if holds.is_zero() => 0..1,
                _ => 0..count,
            },
            _ => self.choices(site, count, &solver.facts),
        };
        let entries = entered.filter_map(|index| op.region(index).entry());
        entries.for_each(|entry| solver.enter(body, entry));
    }
}
