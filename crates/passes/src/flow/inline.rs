//! `--inline`: replaces calls by the code that they run.

use foldir_ir::{
    Attribute, Body, CallSite, Callable, Diagnostic, Growth, Jump, Location, LocationKind, Op,
    OpDef, OpId, Region, RegionShape, RewriteOptions, Rewriter, Traits, ValueId,
};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rayon::prelude::*;

use crate::analysis::{BodyIndex, CallGraph};
use crate::bodies::function_bodies_mut;
use crate::symbol_dce::{erase_unused_symbols, require_symbol_table};
use crate::{Budget, Pass};

/// Inlining may add this many ops, and [`MAX_GROWTH_FACTOR`] for each that there was.
const MAX_ADDED_OPS: usize = 1 << 22;
const MAX_GROWTH_FACTOR: usize = 16;

/// A location tells of at most this many calls that led to it.
const MAX_CALL_SITES: usize = 64;

/// Inlines callees before their callers, and then erases the private functions that nothing uses.
///
/// A call stays if it or its callee says so, if the callee can reach itself, and if that has an op
/// which foldir does not know, for such an op may depend on the function that it is in. Nor is
/// an op with [`Traits::CHECKS_ORIGINS`] taken into another op's region.
pub struct Inline {
    /// Whether each function is canonicalized before it is copied.
    pub canonicalizes: bool,
    /// How often to look again, since canonicalizing can make an indirect call direct.
    pub max_iterations: usize,
    /// The most ops that a callee may have, in percent of its caller's.
    pub threshold: Option<usize>,
}

impl Default for Inline {
    fn default() -> Self {
        Self { canonicalizes: true, max_iterations: 4, threshold: None }
    }
}

impl Pass for Inline {
    fn run(&self, body: &mut Body, budget: &mut Budget) -> Result<(), Diagnostic> {
        require_symbol_table(body, "inline")?;
        let mut room = MAX_ADDED_OPS + MAX_GROWTH_FACTOR * body.op_count();
        for iteration in 0..self.max_iterations {
            let order = Order::of(&CallGraph::of(body));
            let is_first = iteration == 0;
            if !self.inline_all(order, body, (budget, &mut room), is_first)? && !is_first {
                break;
            }
        }
        erase_unused_symbols(body, &|op| op.def().implements::<Callable>());
        Ok(())
    }
}

/// The order in which to take the functions.
struct Order {
    /// Each level calls only into those before it, but for recursion.
    levels: Vec<Vec<(BodyIndex, Vec<(OpId, BodyIndex)>)>>,
    /// For each body that may be inlined, the kind of op that returns from it.
    returns: Vec<Option<&'static OpDef>>,
    /// For each closed function, how many calls of it there are.
    calls_left: Vec<Option<usize>>,
}

impl Order {
    fn of(graph: &CallGraph<'_>) -> Self {
        let count = graph.bodies.len();
        let mut calls = DiGraph::<(), ()>::with_capacity(count, count);
        (0..count).for_each(|_| _ = calls.add_node(()));
        let edges = |from| graph.calls_in(from).iter().map(move |to| (from as u32, to.1 as u32));
        calls.extend_with_edges((0..count).flat_map(edges));

        let mut order =
            Self { levels: Vec::new(), returns: vec![None; count], calls_left: vec![None; count] };
        let mut level_of = vec![0; count];
        // Callees come first.
        for cycle in kosaraju_scc(&calls) {
            let is_recursive = cycle.len() > 1 || calls.contains_edge(cycle[0], cycle[0]);
            for index in cycle.iter().map(|node| node.index()) {
                let body = graph.bodies[index];
                let may_inline = |&&(call, callee): &&(OpId, BodyIndex)| {
                    order.returns[callee].is_some()
                        && body.op(call).interface::<CallSite>().is_some_and(|own| own.may_inline)
                };
                let calls: Vec<_> =
                    graph.calls_in(index).iter().filter(may_inline).copied().collect();
                let level = calls.iter().map(|call| level_of[call.1] + 1).max().unwrap_or(0);
                level_of[index] = level;
                order.levels.resize_with(order.levels.len().max(level + 1), Vec::new);
                order.levels[level].push((index, calls));
                if let Some(function) = graph.function(index) {
                    let may_inline = function.callable.may_inline && !is_recursive;
                    order.returns[index] = may_inline.then_some(function.callable.returns);
                    order.calls_left[index] = function.is_closed.then_some(function.callers.len());
                }
            }
        }
        order
    }
}

/// A function that is ready to be copied.
#[derive(Clone, Copy)]
struct Callee<'a> {
    code: Region<'a>,
    returns: &'static OpDef,
    ops: usize,
    inline_bytes: u64,
    /// Whether an op needs values to stay directly in a function.
    checks_origins: bool,
}

impl<'a> Callee<'a> {
    fn of(body: &'a Body, returns: &'static OpDef) -> Option<Self> {
        let mut callee = Self {
            code: body.regions().next()?,
            returns,
            ops: 0,
            inline_bytes: 0,
            checks_origins: false,
        };
        let mut is_movable = true;
        body.walk(|op| {
            let needs_function = op.parent().is_none() && !op.def().parents.is_empty();
            is_movable &= op.def().is_registered() && (!needs_function || op.def() == returns);
            callee.ops += 1;
            callee.checks_origins |= op.has(Traits::CHECKS_ORIGINS);
            let bytes = op.attribute_values().map(Attribute::inline_bytes);
            callee.inline_bytes += bytes.filter(|&bytes| bytes > Growth::FREE_BYTES).sum::<u64>();
        });
        is_movable.then_some(callee)
    }

    /// How control comes back, if the code is more than one block that returns.
    fn jump(self) -> Option<Jump> {
        self.code.entry()?.last_op()?.interface::<Jump>()
    }

    fn is_straight(self) -> bool {
        self.code.terminator().is_some_and(|last| last.def() == self.returns)
    }

    fn fits_at(self, call: Op<'_>) -> bool {
        let parent = call.parent_def();
        let takes_blocks = parent.regions.iter().all(|region| region.shape == RegionShape::Any);
        (self.is_straight() || (takes_blocks && self.jump().is_some()))
            && !(self.checks_origins && call.parent().is_some())
    }
}

impl Inline {
    /// Says whether it inlined a call. Without one, a function is canonicalized only if `is_first`.
    fn inline_all(
        &self,
        Order { levels, returns, mut calls_left }: Order,
        root: &mut Body,
        (budget, room): (&mut Budget, &mut usize),
        is_first: bool,
    ) -> Result<bool, Diagnostic> {
        let is_worth_threads = root.is_worth_threads();
        let mut waiting = function_bodies_mut(root);
        let mut callees: Vec<Option<Callee<'_>>> = vec![None; waiting.len()];
        let mut has_inlined = false;
        for level in levels {
            let mut jobs = Vec::new();
            for (index, calls) in level {
                let Some(body) = waiting[index].take() else { continue };
                let (size, mut chosen) = (body.op_count(), Vec::new());
                for (call, target) in calls {
                    let op = body.op(call);
                    let Some(callee) = callees[target].filter(|own| own.fits_at(op)) else {
                        continue;
                    };
                    // The last call of a closed function takes its place.
                    let is_move = calls_left[target] == Some(1);
                    let is_free = is_move || callee.inline_bytes == 0;
                    if self.threshold.is_some_and(|percent| callee.ops * 100 / size > percent)
                        || !(is_free || budget.spend(Growth::new(op, callee.inline_bytes, 0)))
                    {
                        continue;
                    }
                    *room = room.checked_sub(callee.ops).ok_or_else(|| {
                        op.error("cannot be inlined: the module would grow past the limit on ops")
                    })?;
                    calls_left[target] = calls_left[target].map(|left| left - 1);
                    chosen.push((call, callee));
                }
                has_inlined |= !chosen.is_empty();
                jobs.push((index, body, chosen));
            }
            let (options, may_grow) = (RewriteOptions::default(), budget.is_unlimited());
            let least_run = if is_worth_threads { 16 } else { usize::MAX };
            let finished = jobs.into_par_iter().with_min_len(least_run).map_init(
                || Rewriter::new(&options),
                |rewriter, (index, body, chosen)| {
                    // Later calls go first, so that each op is moved to another block once.
                    chosen.iter().rev().for_each(|&(call, callee)| inline_call(body, call, callee));
                    if self.canonicalizes && (is_first || !chosen.is_empty()) {
                        rewriter.run(body, &mut |_| may_grow)?;
                    }
                    Ok((index, returns[index].and_then(|returns| Callee::of(body, returns))))
                },
            );
            for outcome in finished.collect::<Vec<Result<_, Diagnostic>>>() {
                let (index, callee) = outcome?;
                callees[index] = callee;
            }
        }
        Ok(has_inlined)
    }
}

fn inline_call(body: &mut Body, call: OpId, callee: Callee<'_>) {
    let site = body.op(call).interface::<CallSite>().expect("the op is a call");
    let arguments: Vec<ValueId> = site.arguments.ids().collect();
    let (first_copy, caller) = (body.op_id_bound(), body.op(call).origin().location);
    match callee.code.entry().filter(|_| callee.is_straight()) {
        Some(block) => {
            let results = body.import_block(block, call, &arguments);
            body.replace(call, results);
        }
        None => {
            let jump = callee.jump().expect("the callee fits");
            let code = body.import_region(callee.code);
            body.splice_region(call, code, &arguments, callee.returns, jump);
        }
    }
    if let Some(caller) = caller.filter(|own| *own.kind() != LocationKind::Unknown) {
        body.update_new_locations(first_copy, |own| called_from(own, &caller));
    }
}

/// The location of an op that had `own` in a function that `caller` called.
fn called_from(own: Option<Location>, caller: &Location) -> Location {
    let callees = std::iter::successors(own.as_ref(), |location| match location.kind() {
        LocationKind::CallSite { callee, .. } => Some(callee),
        _ => None,
    });
    match (callees.count() < MAX_CALL_SITES, own) {
        (_, None) => caller.clone(),
        (false, Some(own)) => own,
        (true, Some(callee)) => {
            Location::new(LocationKind::CallSite { callee, caller: caller.clone() })
        }
    }
}
