//! `--fold-constants`: evaluates whole constant subgraphs, and stores only the values that other
//! ops use.
//!
//! Each body's subgraph is found ([`graph`]) and evaluated ([`evaluate`]). Knowing the sizes, the
//! ops to fold are chosen ([`select`]), and then replaced ([`store`]). Only the choice among folds
//! that grow the module looks at all bodies together; the rest runs on each body in parallel.

mod evaluate;
mod graph;
mod select;
mod store;

use std::fmt;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use foldir_ir::{
    Body, Diagnostic, Elements, Op, Origin, Resource, RewriteOptions, Rewriter, Traits,
};
use foldir_numeric::Fault;

use self::graph::Graph;
use crate::bodies::{all_bodies, for_each_body, map_bodies};
use crate::budget::Allowance;
use crate::{Budget, Pass};

/// Which ops [`fold_constants`] evaluates.
#[derive(Clone, Debug, Default)]
pub struct FoldOptions {
    /// Only those of the dialect with this name.
    pub dialect: Option<&'static str>,
}

/// [`fold_constants`] as a pass.
#[derive(Clone, Debug, Default)]
pub struct FoldConstants(pub FoldOptions);

impl Pass for FoldConstants {
    fn run(&self, body: &mut Body, budget: &mut Budget) -> Result<(), Diagnostic> {
        fold_constants(body, &self.0, budget);
        Ok(())
    }

    fn needs_budget(&self) -> bool {
        true
    }
}

/// Why an op whose operands are all constant was left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Its result would grow the module by this many bytes, which the budget does not allow.
    OverBudget(u64),
    /// It is undefined, not supported, or too much work.
    Fault(Fault),
    /// Its result holds poison.
    Poison,
    /// An operand's data is elided, or is not dense numbers.
    Elided,
    /// No constant can have its type, or a user would reject the constant.
    Unstorable,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OverBudget(bytes) => write!(f, "over the budget: it would add {bytes} bytes"),
            Self::Fault(fault) => fault.fmt(f),
            Self::Poison => f.write_str("its result holds poison"),
            Self::Elided => f.write_str("an operand is elided, or is not dense numbers"),
            Self::Unstorable => f.write_str("no constant of its type would be valid here"),
        }
    }
}

/// An op on constants that was left.
#[derive(Clone, Debug)]
pub struct Unfolded {
    /// The op's name.
    pub name: &'static str,
    /// Where it came from.
    pub origin: Origin,
    /// Why it was left.
    pub reason: Reason,
}

/// What [`fold_constants`] did.
#[derive(Clone, Debug, Default)]
pub struct FoldReport {
    /// How many ops it evaluated and removed.
    pub folded: usize,
    /// The ops on constants that it left.
    pub left: Vec<Unfolded>,
    /// About how many bytes the folds that the budget did not allow would add. A chain counts once.
    pub withheld_bytes: u64,
    /// Whether a [`Simplifier`](crate::Simplifier) met its limit on rounds while it was still finding
    /// more to do.
    pub is_cut_short: bool,
    /// Whether it removed an op from inside another, which that may have kept from folding.
    has_changed_region: bool,
}

impl FoldReport {
    fn absorb(&mut self, mut other: Self) {
        self.folded += other.folded;
        self.has_changed_region |= other.has_changed_region;
        self.withheld_bytes = self.withheld_bytes.saturating_add(other.withheld_bytes);
        self.left.append(&mut other.left);
    }
}

/// Whether `op` only gives a constant a type that no constant can have. That is what folding it
/// would make again.
pub(crate) fn is_cast_constant(op: Op<'_>) -> bool {
    op.has(Traits::SHAPE_CAST) && !op.ty().has_static_shape() && op.operand(0).is_constant()
}

/// How many ops refer to each resource, by its address.
pub(crate) type ResourceUses = HashMap<usize, usize>;

pub(crate) fn address(resource: &Arc<Resource>) -> usize {
    Arc::as_ptr(resource).addr()
}

pub(crate) fn resource_uses(body: &Body) -> ResourceUses {
    let mut uses = ResourceUses::default();
    body.for_each_attribute(&mut |attribute| {
        if let Some(resource) = attribute.as_elements().and_then(Elements::resource) {
            *uses.entry(address(resource)).or_default() += 1;
        }
    });
    uses
}

/// The bytes of constant tensor data in `body` and all that is nested in it. A splat counts as one
/// element, and a resource once.
pub fn constant_bytes(body: &Body) -> u64 {
    let (mut seen, mut bytes) = (HashSet::default(), 0u64);
    body.for_each_attribute(&mut |attribute| {
        let resource = attribute.as_elements().and_then(Elements::resource);
        if resource.is_none_or(|resource| seen.insert(address(resource))) {
            bytes = bytes.saturating_add(attribute.stored_bytes());
        }
    });
    bytes
}

/// A body after the folds that do not grow it have been chosen.
enum Progress {
    Done(FoldReport),
    /// These groups of ops would grow it.
    Waiting(Graph, Vec<select::Group>),
}

/// Folds every pure op whose operands are constant, in `body` and all that is nested in it.
///
/// What does not grow the module is always folded. The rest is folded cheapest first, as far as
/// `budget` allows.
pub fn fold_constants(body: &mut Body, options: &FoldOptions, budget: &mut Budget) -> FoldReport {
    let mut folded = 0;
    loop {
        let report = fold_once(body, options, budget);
        folded += report.folded;
        if !report.has_changed_region {
            return FoldReport { folded, ..report };
        }
    }
}

fn fold_once(body: &mut Body, options: &FoldOptions, budget: &mut Budget) -> FoldReport {
    let resource_uses = resource_uses(body);
    let (rewriting, allowance) = (RewriteOptions::default(), budget.allowance());
    let mut progress = map_bodies(body, &|| Rewriter::new(&rewriting), &|rewriter, body| {
        let mut graph = Graph::evaluated(body, options, &resource_uses, allowance);
        let growing = graph.select_free(allowance == Allowance::Unlimited);
        Some(if growing.is_empty() {
            Progress::Done(graph.store(body, rewriter))
        } else {
            Progress::Waiting(graph, growing)
        })
    });

    let waiting =
        progress.iter_mut().zip(all_bodies(body)).filter_map(|(progress, body)| match progress {
            Progress::Waiting(graph, groups) => Some((body, graph, std::mem::take(groups))),
            Progress::Done(_) => None,
        });
    select::within_budget(waiting, budget);

    let (mut report, mut rewriter) = (FoldReport::default(), Rewriter::new(&rewriting));
    let mut progress = progress.into_iter();
    for_each_body(body, &mut |body| match progress.next() {
        Some(Progress::Done(done)) => report.absorb(done),
        Some(Progress::Waiting(graph, _)) => report.absorb(graph.store(body, &mut rewriter)),
        None => {}
    });
    report
}
