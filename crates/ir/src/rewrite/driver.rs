//! The greedy rewriter.
//!
//! It visits ops in the order that MLIR's does, which decides where new constants end up, and so
//! whether the output is the same to the byte.

use foldhash::HashSet;

use super::constants::ConstantPool;
use super::cycles::ops_at_cycles;
use super::liveness::erase_dead_values;
use super::plan::Plan;
use super::unreachable::erase_unreachable_blocks;
use super::{Growth, Matched, Rewrite, Rule, require};
use crate::body::Workspace;
use crate::verify::verify_in_place;
use crate::{Body, Diagnostic, Op, OpDef, OpId, Traits};

/// A rule set that needs more sweeps than this, or more rewrites for each op, does not converge.
const MAX_SWEEPS: usize = 1000;
const MAX_REWRITES_PER_OP: usize = 1000;

/// A body with fewer erased ops than this stays in cache as it is.
const LEAST_GAPS: usize = 1 << 15;

type RuleFn = dyn for<'a> Fn(Op<'a>, &mut Rewrite<'a>) -> Matched + Send + Sync;
type Observer = dyn Fn(&'static OpDef, &'static str) + Send + Sync;

/// A rule that the caller adds to those that an op declares. It is tried after them.
pub struct ExtraRule {
    /// `None` for ops of every kind.
    def: Option<&'static OpDef>,
    name: &'static str,
    apply: Box<RuleFn>,
}

impl ExtraRule {
    /// A rule called `name` for ops of kind `def`.
    pub fn new(
        def: &'static OpDef,
        name: &'static str,
        apply: impl for<'a> Fn(Op<'a>, &mut Rewrite<'a>) -> Matched + Send + Sync + 'static,
    ) -> Self {
        Self { def: Some(def), name, apply: Box::new(apply) }
    }

    /// A rule called `name` for ops of every kind.
    pub fn for_any_op(
        name: &'static str,
        apply: impl for<'a> Fn(Op<'a>, &mut Rewrite<'a>) -> Matched + Send + Sync + 'static,
    ) -> Self {
        Self { def: None, name, apply: Box::new(apply) }
    }
}

/// How a [`Rewriter`] goes about its work.
#[derive(Default)]
pub struct RewriteOptions {
    /// Start each sweep at the last op, and not the first.
    pub bottom_up: bool,
    /// Leave unreachable blocks and dead block arguments alone.
    pub keep_regions: bool,
    /// Stop after this many sweeps, done or not.
    pub max_sweeps: Option<usize>,
    /// End a sweep after this many rewrites.
    pub max_rewrites: Option<usize>,
    /// Also apply each op's peepholes, which go beyond MLIR's canonicalizations.
    pub peepholes: bool,
    /// The names of rules not to apply.
    pub disabled: Vec<String>,
    /// More rules.
    pub extra_rules: Vec<ExtraRule>,
    /// Is told of each rule that is applied, with the kind of its op.
    pub observer: Option<Box<Observer>>,
}

/// A stack of ops, none of them twice.
#[derive(Default)]
struct Worklist {
    ops: Vec<OpId>,
    holds: Vec<bool>,
}

impl Worklist {
    #[inline]
    fn push(&mut self, op: OpId) {
        if op.index() >= self.holds.len() {
            self.holds.resize(op.index() * 2 + 64, false);
        }
        if !std::mem::replace(&mut self.holds[op.index()], true) {
            self.ops.push(op);
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<OpId> {
        self.ops.pop().inspect(|op| self.holds[op.index()] = false)
    }
}

/// How many ops one sweep has applied a rule to, and how many it has found dead.
struct Changes {
    rewritten: usize,
    erased: usize,
}

/// Applies rules. Keep one for many bodies: it reuses its memory.
pub struct Rewriter<'o> {
    options: &'o RewriteOptions,
    workspace: Option<Box<Workspace>>,
    plan: Plan,
    constants: ConstantPool,
    in_order: Vec<OpId>,
    worklist: Worklist,
    /// Ops with a change inside. They wait until that has settled, so that each costs one look.
    enclosing: Worklist,
    /// Whether the last plan had steps that could not be tried beforehand.
    is_unverified: bool,
}

impl<'o> Rewriter<'o> {
    /// A rewriter with these options.
    pub fn new(options: &'o RewriteOptions) -> Self {
        Self {
            options,
            workspace: None,
            plan: Plan::default(),
            constants: ConstantPool::default(),
            in_order: Vec::new(),
            worklist: Worklist::default(),
            enclosing: Worklist::default(),
            is_unverified: false,
        }
    }

    /// Rewrites `body` and all that are nested in it to a fixed point, with no bound on growth.
    pub fn run_all(&mut self, body: &mut Body) -> Result<(), Diagnostic> {
        body.nested_mut().try_for_each(|nested| self.run_all(nested))?;
        self.run(body, &mut |_| true)
    }

    /// Rewrites `body`, but not those nested in it, to a fixed point. A rewrite that would grow
    /// the module is made only if `allow` agrees. Ids in `body` may all change.
    pub fn run(
        &mut self,
        body: &mut Body,
        allow: &mut dyn FnMut(Growth<'_>) -> bool,
    ) -> Result<(), Diagnostic> {
        let mut workspace = self.workspace.take().unwrap_or_default();
        let outcome = workspace.edit(body, |body| {
            body.record_touches(true);
            let outcome = self.sweep_until_settled(body, allow);
            body.record_touches(false);
            outcome
        });
        self.workspace = Some(workspace);
        // An error leaves ids behind, which mean nothing in the next body.
        while self.worklist.pop().or_else(|| self.enclosing.pop()).is_some() {}
        outcome
    }

    /// Tries one rule on one op, with the same checks as [`Rewriter::run`]. Says whether it applied.
    #[inline]
    pub fn apply(
        &mut self,
        body: &mut Body,
        op: OpId,
        allow: &mut dyn FnMut(Growth<'_>) -> bool,
        rule: impl for<'a> FnOnce(Op<'a>, &mut Rewrite<'a>) -> Matched,
    ) -> bool {
        let root = body.op(op);
        rule(root, &mut Rewrite::new(root, &mut self.plan)).is_some()
            && self.commit(body, op, allow)
    }

    #[inline]
    fn commit(
        &mut self,
        body: &mut Body,
        op: OpId,
        allow: &mut dyn FnMut(Growth<'_>) -> bool,
    ) -> bool {
        self.is_unverified = self.plan.has_free_edits();
        self.plan.commit(body, op, allow)
    }

    fn sweep_until_settled(
        &mut self,
        body: &mut Body,
        allow: &mut dyn FnMut(Growth<'_>) -> bool,
    ) -> Result<(), Diagnostic> {
        let mut fuel = (body.op_id_bound() + body.value_id_bound()) * MAX_REWRITES_PER_OP;
        let mut frozen = HashSet::default();
        // A sweep after which there are fewer blocks or ops is progress, however many it takes.
        let (mut pruning_sweeps, mut fewest_ops) = (0, usize::MAX);
        for sweep in 0..self.options.max_sweeps.unwrap_or(usize::MAX) {
            let mut changed =
                sweep == 0 && !self.options.keep_regions && erase_unreachable_blocks(body);
            self.fill_worklist(body);
            let merged = self.in_order.len().saturating_sub(self.worklist.ops.len());
            if self.in_order.len() < fewest_ops {
                (pruning_sweeps, fewest_ops) = (sweep, self.in_order.len());
            }
            let allowance = if sweep - pruning_sweeps > MAX_SWEEPS { 0 } else { fuel };
            let Changes { rewritten, erased } = self.sweep(body, allow, allowance, &mut frozen)?;
            fuel -= rewritten;
            changed |= rewritten + erased > 0;
            if !self.options.keep_regions {
                let is_pruned = erase_unreachable_blocks(body);
                pruning_sweeps += usize::from(is_pruned);
                changed |= is_pruned | erase_dead_values(body);
            }
            if merged + rewritten + erased > LEAST_GAPS.max(body.op_id_bound() / 2) {
                body.compact();
                frozen.clear();
            }
            if !changed {
                break;
            }
        }
        Ok(())
    }

    /// Empties the worklists, with at most `fuel` rewrites. No rule is tried on a `frozen` op.
    fn sweep(
        &mut self,
        body: &mut Body,
        allow: &mut dyn FnMut(Growth<'_>) -> bool,
        fuel: usize,
        frozen: &mut HashSet<OpId>,
    ) -> Result<Changes, Diagnostic> {
        let (mut rewritten, mut erased) = (0, 0);
        while let Some(op) = self.worklist.pop().or_else(|| self.enclosing.pop()) {
            if body.op(op).is_erased() || self.options.max_rewrites.is_some_and(|n| rewritten >= n)
            {
                continue;
            }
            if body.op(op).is_dead() {
                body.erase(op);
                erased += 1;
            } else if !frozen.contains(&op)
                && let Some(rule) = self.try_rules(body, op, allow)
            {
                rewritten += 1;
                if self.is_unverified {
                    verify_touched(body, rule)?;
                }
                // Cycles are rare, so they are only looked for once the work drags on.
                if rewritten % (2 * self.in_order.len()) == 0 {
                    *frozen = ops_at_cycles(body);
                }
                if rewritten > fuel {
                    let message = format!("is rewritten without end, last by the rule {rule}");
                    return Err(body.op(op).error(message));
                }
            } else {
                continue;
            }
            self.revisit_touched(body);
        }
        Ok(Changes { rewritten, erased })
    }

    fn fill_worklist(&mut self, body: &mut Body) {
        body.take_touched().for_each(drop);
        self.constants.reset();
        self.in_order.clear();
        body.walk(|op| self.in_order.push(op.id()));
        for &op in &self.in_order {
            if !body.op(op).has(Traits::CONSTANT) || self.constants.add(body, op) {
                self.worklist.push(op);
            } else {
                body.take_touched().for_each(|user| self.worklist.push(user));
            }
        }
        if !self.options.bottom_up {
            self.worklist.ops.reverse();
        }
    }

    fn revisit_touched(&mut self, body: &mut Body) {
        let first_new = self.worklist.ops.len();
        body.take_touched().for_each(|op| self.worklist.push(op));
        let touched = self.worklist.ops[first_new..].iter().map(|&op| body.op(op));
        let parents = touched.filter(|op| !op.is_erased()).filter_map(Op::parent);
        parents.for_each(|parent| self.enclosing.push(parent.id()));
    }

    /// Applies the first rule that matches `op`, and gives its name.
    #[inline]
    pub fn try_rules(
        &mut self,
        body: &mut Body,
        op: OpId,
        allow: &mut dyn FnMut(Growth<'_>) -> bool,
    ) -> Option<&'static str> {
        let (def, options) = (body.op(op).def(), self.options);
        let applied = 'found: {
            if def.traits.intersects(Traits::COMMUTATIVE)
                && self.apply(body, op, allow, move_constant_right)
            {
                break 'found "move_constant_right";
            }
            let peepholes = if options.peepholes { &def.peepholes[..] } else { &[] };
            let mut rules = def.rules.iter().chain(peepholes).copied().flatten();
            while let Some(rule) =
                first_match(body.op(op), &mut rules, &mut self.plan, &options.disabled)
            {
                if self.commit(body, op, allow) {
                    break 'found rule.name;
                }
            }
            let mut extra =
                options.extra_rules.iter().filter(|rule| rule.def.is_none_or(|own| own == def));
            extra.find(|rule| self.apply(body, op, allow, &rule.apply))?.name
        };
        if let Some(observer) = &options.observer {
            observer(def, applied);
        }
        Some(applied)
    }
}

/// Verifies the ops that `rule` has just changed, and those whose regions they end.
fn verify_touched(body: &Body, rule: &str) -> Result<(), Diagnostic> {
    let touched = body.touched().iter().map(|&op| body.op(op)).filter(|op| !op.is_erased());
    let around = touched.clone().filter(|op| op.has(Traits::TERMINATOR)).filter_map(Op::parent);
    let mut seen = HashSet::default();
    touched.chain(around).filter(|op| seen.insert(op.id())).try_for_each(|op| {
        verify_in_place(op).map_err(|error| {
            Diagnostic::new(op.origin(), format_args!("after the rule {rule}, {}", error.message()))
        })
    })
}

/// The next of `rules` that matches `op`. What it wants is left in `plan`.
#[inline]
fn first_match(
    op: Op<'_>,
    rules: &mut impl Iterator<Item = &'static Rule>,
    plan: &mut Plan,
    disabled: &[String],
) -> Option<&'static Rule> {
    let mut rewrite = Rewrite::new(op, plan);
    rules.find(|rule| {
        rewrite.start_over();
        (rule.apply)(op, &mut rewrite).is_some() && !disabled.iter().any(|name| name == rule.name)
    })
}

/// `op(constant, x)` → `op(x, constant)`
#[inline]
fn move_constant_right(op: Op<'_>, rewrite: &mut Rewrite<'_>) -> Matched {
    let is_constant =
        |index| op.operand(index).defining_op().is_some_and(|def| def.has(Traits::CONSTANT));
    require(is_constant(0) && !is_constant(1))?;
    rewrite.set_operand(op, 0, op.operand(1))?;
    rewrite.set_operand(op, 1, op.operand(0))
}
