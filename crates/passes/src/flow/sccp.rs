//! `--sccp`: replaces each value that is one constant on every way to it.

use foldhash::HashSet;
use foldir_ir::rewrite::merge_constants;
use foldir_ir::{
    Attribute, Body, Dialect, Growth, NewOp, Op, OpId, Rewrite, RewriteOptions, Rewriter, Type,
    Value, ValueId, require,
};
use foldir_numeric::Tensor;

use crate::Budget;
use crate::analysis::constants::{Constant, find_constants};
use crate::analysis::{BodyIndex, FlowGraph};
use crate::bodies::for_each_numbered_body;
use crate::common_rules::give_refined;

/// Carries constants into and out of branches, loops and functions, in `body` and all that is
/// nested in it, and folds the small ops that they reach. Says whether anything changed.
///
/// A function's arguments are replaced only if it is private and all its calls are known. Inline
/// data that goes to another function is stored twice unless it moves, so that asks `budget`.
pub fn propagate_constants(body: &mut Body, budget: &mut Budget) -> bool {
    let mut plans = plan(&FlowGraph::of(body), budget);
    let (options, mut has_changed) = (RewriteOptions::default(), false);
    let mut rewriter = Rewriter::new(&options);
    for_each_numbered_body(body, &mut |index, body| {
        let replacements = std::mem::take(&mut plans[index]);
        if !replacements.is_empty() {
            has_changed |= replace_all(body, replacements, &mut rewriter);
        }
    });
    has_changed
}

/// A value, and the constant to put before `anchor` for it.
struct Replacement {
    value: ValueId,
    anchor: OpId,
    with: Source,
}

enum Source {
    Copy(NewOp),
    Numbers(Tensor, &'static Dialect),
}

/// The replacements in each body, in the order of the ops.
fn plan(graph: &FlowGraph<'_>, budget: &mut Budget) -> Vec<Vec<Replacement>> {
    let facts = find_constants(graph);
    let mut copies = Copies { graph, budget, made: HashSet::default(), moved: HashSet::default() };
    let mut plans = Vec::new();
    for (index, body) in graph.calls.bodies.iter().enumerate() {
        let mut replacements = Vec::new();
        body.walk(|op| {
            let arguments = op.prev().is_none().then(|| op.block().arguments());
            for value in arguments.into_iter().flatten().chain(op.results()) {
                let with = match facts.of(index, value) {
                    _ if value.is_unused() || value.is_constant() => continue,
                    Constant::Stated(source) if copies.allows(*source, (index, op)) => {
                        Source::Copy(source.to_new())
                    }
                    Constant::Computed(computed) => Source::Numbers(computed.0.clone(), computed.1),
                    _ => continue,
                };
                replacements.push(Replacement { value: value.id(), anchor: op.id(), with });
            }
        });
        plans.push(replacements);
    }
    plans
}

/// Decides which constant ops may be copied to which bodies.
struct Copies<'g, 'a> {
    graph: &'g FlowGraph<'a>,
    budget: &'g mut Budget,
    /// Each constant, by its body and id, with the bodies that it has been copied to.
    made: HashSet<(*const Body, OpId, BodyIndex)>,
    moved: HashSet<(*const Body, OpId)>,
}

impl<'a> Copies<'_, 'a> {
    fn allows(&mut self, source: Op<'a>, (target, op): (BodyIndex, Op<'a>)) -> bool {
        let added = source.constant_attribute().map_or(0, Attribute::inline_bytes);
        let key = (std::ptr::from_ref(source.body()), source.id());
        if added <= Growth::FREE_BYTES
            || std::ptr::eq(source.body(), op.body())
            || self.made.contains(&(key.0, key.1, target))
        {
            return true;
        }
        let is_move = self.is_only_sent_to(source.result_at(0), target) && self.moved.insert(key);
        (is_move || self.budget.spend(Growth::new(op, added, 0)))
            && self.made.insert((key.0, key.1, target))
    }

    /// Whether `value` loses its last use once `target` has its own copy.
    fn is_only_sent_to(&self, value: Value<'a>, target: BodyIndex) -> bool {
        let calls = &self.graph.calls;
        let goes_there = |user: Op<'a>| {
            let callers = calls.function(target).into_iter().flat_map(|own| &own.callers);
            let mut callees = calls.calls_in(target).iter().filter_map(|own| calls.function(own.1));
            callers.into_iter().any(|&(_, call)| call == user)
                || callees.any(|callee| {
                    let is_only_caller = callee.callers.iter().all(|call| call.0 == target);
                    callee.is_closed && is_only_caller && callee.exits.contains(&user)
                })
        };
        value.users().all(goes_there)
    }
}

fn replace_all(body: &mut Body, replacements: Vec<Replacement>, rewriter: &mut Rewriter) -> bool {
    let (mut has_changed, mut replaced) = (false, Vec::new());
    for Replacement { value, anchor, with } in replacements {
        if replace(body, value, (anchor, with), rewriter) {
            has_changed = true;
            replaced.extend(body.value(value).defining_op().map(Op::id));
        }
    }
    for op in replaced.into_iter().rev() {
        if !body.op(op).is_erased() && body.op(op).is_dead() {
            body.erase(op);
        }
    }
    merge_constants(body);
    has_changed
}

/// Makes the users of `value` use the constant. Where that has a more static type, those that do
/// not accept it are left. Says whether there was one that did.
fn replace(
    body: &mut Body,
    value: ValueId,
    (anchor, source): (OpId, Source),
    rewriter: &mut Rewriter,
) -> bool {
    let mut retyped = None;
    let is_added = rewriter.apply(body, anchor, &mut |_| true, |op, rewrite| {
        let value = op.body().value(value);
        let constant = source.add(value.ty(), rewrite)?;
        if constant.ty() == value.ty() {
            return rewrite.replace_uses(value, constant);
        }
        retyped = Some(constant.id());
        require(constant.ty().refines(value.ty()))
    });
    let Some(constant) = retyped.filter(|_| is_added) else { return is_added };
    give_refined(body, value, constant, rewriter);
    let is_used = !body.value(constant).is_unused();
    if let Some(unused) = body.value(constant).defining_op().filter(|_| !is_used) {
        body.erase(unused.id());
    }
    is_used
}

impl Source {
    fn add<'a>(self, ty: Type, rewrite: &mut Rewrite<'a>) -> Option<Value<'a>> {
        match self {
            Self::Copy(copy) => Some(rewrite.add(copy)),
            Self::Numbers(numbers, dialect) => {
                let exact = if ty.is_tensor() { ty.with_extents(numbers.shape())? } else { ty };
                rewrite.constant_in(dialect, exact, numbers)
            }
        }
    }
}
