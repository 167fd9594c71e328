//! All folds and clean-ups that need no look at a model's costs, to a fixed point.

use foldhash::HashSet;
use foldir_ir::{Body, CallSite, Diagnostic, ExtraRule, Op, RewriteOptions, Text};
use foldir_numeric::Context;

use crate::analysis::CallGraph;
use crate::common_rules::{fold_small_constants, skip_vague_casts};
use crate::cse::cse_with_rules;
use crate::symbol_dce::erase_unused_symbols;
use crate::{
    Budget, ConstantFolder, FoldOptions, FoldReport, canonicalize, cse, propagate_constants,
    remove_dead_values,
};

/// All rounds together may look at this many ops, and at each of the input's this many times. Each
/// step follows its own chains to their end, so only a chain that keeps changing hands gets here.
const LEAST_VISITS: usize = 1 << 23;
const VISITS_PER_OP: usize = 32;

/// Folds constants, carries them through control flow, applies the rules, merges equal ops and
/// drops what is unused, until none of these finds more. Keep one for all runs on a module.
pub struct Simplifier {
    folder: ConstantFolder,
    rewriting: RewriteOptions,
    /// The private functions that were called. Once nothing calls one, it goes.
    called: HashSet<Text>,
}

impl Default for Simplifier {
    fn default() -> Self {
        let extra_rules = vec![
            ExtraRule::for_any_op("fold_small_constants", fold_small_constants),
            ExtraRule::for_any_op("skip_vague_casts", skip_vague_casts),
        ];
        Self {
            folder: ConstantFolder::new(FoldOptions::default(), Context::default()),
            rewriting: RewriteOptions { peepholes: true, extra_rules, ..RewriteOptions::default() },
            called: HashSet::default(),
        }
    }
}

impl Simplifier {
    /// Simplifies `body` and all that is nested in it, and tells of the constant work that is left.
    ///
    /// # Errors
    /// If the rules do not converge.
    pub fn run(&mut self, body: &mut Body, budget: &mut Budget) -> Result<FoldReport, Diagnostic> {
        let mut visits_left = LEAST_VISITS + VISITS_PER_OP * body.op_count();
        self.note_called(body);
        self.folder.run(body, budget);
        if has_flow(body) {
            propagate_constants(body, budget);
        }
        let mut is_first = true;
        loop {
            canonicalize(body, &self.rewriting, budget)?;
            let mut has_changed = match std::mem::take(&mut is_first) {
                true => cse(body),
                false => cse_with_rules(body, &self.rewriting),
            };
            if has_flow(body) {
                self.note_called(body);
                has_changed |= propagate_constants(body, budget) | remove_dead_values(body);
            }
            has_changed |= self.erase_uncalled(body);
            let mut report = self.folder.run(body, budget);
            has_changed |= report.folded > 0;
            match visits_left.checked_sub(body.op_count()) {
                Some(left) if has_changed => visits_left = left,
                _ => {
                    report.is_cut_short = has_changed;
                    return Ok(report);
                }
            }
        }
    }

    fn note_called(&mut self, body: &Body) {
        let graph = CallGraph::of(body);
        let closed = graph.functions().filter(|(_, function)| function.is_closed);
        self.called.extend(closed.filter_map(|(_, own)| own.definition.1.symbol_name().cloned()));
    }

    fn erase_uncalled(&self, body: &mut Body) -> bool {
        let was_called = |op: Op<'_>| op.symbol_name().is_some_and(|own| self.called.contains(own));
        !self.called.is_empty() && erase_unused_symbols(body, &was_called)
    }
}

/// Whether a value can get from one place to another but through an op that computes with it.
fn has_flow(body: &Body) -> bool {
    body.ops_with_regions().any(|op| op.isolated_body().is_none())
        || body.branching_regions().next().is_some()
        || body.has_op(|def| def.implements::<CallSite>())
        || body.nested().any(has_flow)
}
