//! How many inputs a function gets, and how long each run may take.
//!
//! Work is counted in the interpreter's steps, so the verdict does not depend on the machine.

use foldir_ir::Op;
use foldir_passes::Interpreter;

/// By default a function gets as many inputs as fit in this many steps, within these bounds.
const STEPS_PER_FUNCTION: u64 = 1 << 27;
/// The functions of a file with very many share this many steps.
const STEPS_PER_FILE: u64 = STEPS_PER_FUNCTION << 8;
const FEWEST_TRIES: u64 = 8;
const MOST_TRIES: u64 = 2000;
const MOST_JITTERED_RUNS: u64 = 48;

/// The first run, on moderate numbers, shows how much work is normal. It may run a million ops
/// beyond this many times the work of running each op once.
const FIRST_MARGIN: u64 = 1 << 12;
const FIRST_EXTRA_STEPS: u64 = Interpreter::STEPS_PER_OP << 20;
/// The later runs get less, since a random loop bound is mostly enormous.
const LATER_MARGIN: u64 = 1 << 6;
const LATER_EXTRA_STEPS: u64 = Interpreter::STEPS_PER_OP << 12;

/// After this many runs have met a limit, only moderate inputs are tried; after twice as many, none.
const MAX_LIMITS_MET: usize = 6;

pub(super) struct Effort {
    /// The steps that one input is expected to take.
    cost: u64,
    /// The steps that all inputs may take.
    share: u64,
    fixed_tries: Option<u32>,
    pub(super) done: usize,
    limits_met: usize,
}

impl Effort {
    pub(super) fn new(ops: &[Op<'_>], fixed_tries: Option<u32>, functions: usize) -> Self {
        const STEPS_PER_ELEMENT: u64 = 16;
        let operands = ops.iter().flat_map(|op| op.operands());
        let elements = operands.map(|value| value.ty().element_count().unwrap_or(1));
        let cost = (elements.fold(1, u64::saturating_add).saturating_mul(STEPS_PER_ELEMENT))
            .saturating_add(ops.len() as u64 * Interpreter::STEPS_PER_OP);
        let share = STEPS_PER_FUNCTION.min(STEPS_PER_FILE / functions as u64);
        Self { cost, share, fixed_tries, done: 0, limits_met: 0 }
    }

    pub(super) fn tries(&self) -> usize {
        let affordable = (self.share / self.cost).clamp(FEWEST_TRIES, MOST_TRIES);
        self.fixed_tries.map_or(affordable, u64::from) as usize
    }

    /// How often a function is run with jitter before a difference counts.
    pub(super) fn jittered_runs(&self) -> u64 {
        (STEPS_PER_FUNCTION / self.cost).clamp(FEWEST_TRIES, MOST_JITTERED_RUNS)
    }

    pub(super) fn is_spent(&self) -> bool {
        self.done >= self.tries() || self.limits_met >= 2 * MAX_LIMITS_MET
    }

    pub(super) fn needs_plain_input(&self) -> bool {
        self.done == 0 || self.limits_met >= MAX_LIMITS_MET
    }

    pub(super) fn step_limit(&self) -> u64 {
        let (margin, extra) = match self.done {
            0 => (FIRST_MARGIN, FIRST_EXTRA_STEPS),
            _ => (LATER_MARGIN, LATER_EXTRA_STEPS),
        };
        self.cost.saturating_mul(margin).saturating_add(extra)
    }

    /// Counts an input, on which the functions took `steps`, unless one of them met a limit.
    pub(super) fn record(&mut self, steps: Option<u64>) {
        match steps {
            Some(steps) if self.done == 0 => self.cost = self.cost.max(steps),
            Some(_) => {}
            None => self.limits_met += 1,
        }
        self.done += 1;
    }
}
