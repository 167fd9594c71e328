//! `--fold-constants`: evaluates whole constant subgraphs, and stores only the values that other
//! ops use.
//!
//! The subgraph is found ([`build`]) and evaluated ([`evaluate`]). Knowing the sizes, the ops to
//! fold are chosen ([`select`]), and then replaced ([`store`]).
//!
//! Bodies whose folds are all small and free are taken in parallel. The others share the budget,
//! the limit on work and their resources, so they make one graph, and the kernels use the threads.

mod build;
mod evaluate;
mod graph;
mod history;
mod report;
mod select;
mod store;

use foldir_ir::{Body, Diagnostic, RewriteOptions, Rewriter};
use foldir_numeric::Context;

pub(crate) use self::build::is_cast_constant;
use self::build::{build_large, build_small};
use self::evaluate::{Evaluator, Work};
use self::history::History;
pub use self::report::{FoldReport, Reason, Unfolded};
use crate::bodies::{all_bodies, for_each_numbered_body, map_bodies};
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

/// Folds every op without effects whose operands are constant, calls and loops too, in `body` and
/// all that is nested in it.
///
/// What does not grow the module is always folded. The rest is folded cheapest first, as far as
/// `budget` allows.
pub fn fold_constants(body: &mut Body, options: &FoldOptions, budget: &mut Budget) -> FoldReport {
    ConstantFolder::new(options.clone(), Context::default()).run(body, budget)
}

/// Runs [`fold_constants`] on one module as often as needed, with one limit on the work of all runs.
/// It does not compute again what an earlier run had to leave.
pub struct ConstantFolder {
    options: FoldOptions,
    context: Context,
    history: History,
}

impl ConstantFolder {
    /// A folder whose kernels share the memory of `context`, and stop when that is cancelled.
    pub fn new(options: FoldOptions, context: Context) -> Self {
        Self { options, context, history: History::default() }
    }

    /// Folds `body` and all that is nested in it.
    pub fn run(&mut self, body: &mut Body, budget: &mut Budget) -> FoldReport {
        let mut folded = 0;
        loop {
            let report = self.run_once(body, budget);
            folded += report.folded;
            if !report.has_uncovered_more {
                return FoldReport { folded, ..report };
            }
        }
    }

    fn run_once(&mut self, root: &mut Body, budget: &mut Budget) -> FoldReport {
        let rewriting = RewriteOptions::default();
        let (is_unlimited, is_default) = (budget.is_unlimited(), budget.is_default());
        let mut reports = map_bodies(root, &|| Rewriter::new(&rewriting), &|rewriter, body| {
            Some(self.fold_small(body, is_unlimited, is_default, rewriter))
        });
        if reports.iter().any(Option::is_none) {
            self.fold_large(root, &mut reports, budget, &mut Rewriter::new(&rewriting));
        }
        reports.into_iter().flatten().sum()
    }

    /// Folds `body` by itself, unless it has a fold that is large or would draw on the budget.
    fn fold_small(
        &self,
        body: &mut Body,
        is_unlimited: bool,
        is_default: bool,
        rewriter: &mut Rewriter<'_>,
    ) -> Option<FoldReport> {
        let mut graph = build_small(body, &self.options)?;
        if graph.nodes.is_empty() {
            return Some(FoldReport::default());
        }
        graph.evaluate_all(&mut Evaluator::new(&[body], &self.context, Work::Small), is_unlimited);
        let has_kept_for_sum = graph.leave_destinations(&[body], is_default);
        (!has_kept_for_sum && !graph.has_met_limit() && graph.select_free(is_unlimited).is_empty())
            .then_some(())?;
        loop {
            graph.restore(&mut Evaluator::new(&[body], &self.context, Work::Repeated));
            if graph.store(0, body, rewriter) {
                return Some(graph.report(0, body));
            }
        }
    }

    /// Folds the bodies that have no report yet.
    fn fold_large(
        &mut self,
        root: &mut Body,
        reports: &mut [Option<FoldReport>],
        budget: &mut Budget,
        rewriter: &mut Rewriter<'_>,
    ) {
        let waiting: Vec<bool> = reports.iter().map(Option::is_none).collect();
        let mut graph = build_large(root, &waiting, &self.options, &mut self.history);
        let bodies = all_bodies(root);
        if let Some(bytes) = budget.bytes_left() {
            graph.mark_unaffordable(&bodies, bytes);
        }
        let mut evaluator = Evaluator::new(&bodies, &self.context, Work::Shared(&mut self.history));
        graph.evaluate_all(&mut evaluator, budget.is_unlimited());
        let has_kept_for_sum = graph.leave_destinations(&bodies, budget.is_default());
        let growing = graph.select_free(budget.is_unlimited());
        graph.select_within(&bodies, growing, budget);

        let mut is_stored = false;
        while !is_stored {
            graph.restore(&mut Evaluator::new(&all_bodies(root), &self.context, Work::Repeated));
            is_stored = true;
            for_each_numbered_body(root, &mut |index, body| {
                is_stored &= graph.store(index, body, rewriter)
            });
        }
        for (index, body) in all_bodies(root).into_iter().enumerate() {
            let report = reports[index].get_or_insert_with(|| graph.report(index, body));
            // The sum may have been folded since.
            report.has_uncovered_more |= has_kept_for_sum && report.folded > 0;
        }
    }
}
