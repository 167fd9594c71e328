//! All folds and clean-ups that need no look at a model's costs, to a fixed point.

use foldir_ir::{Body, Diagnostic, RewriteOptions};

use crate::{Budget, FoldOptions, FoldReport, canonicalize, cse, fold_constants};

/// Folds constants, canonicalizes and merges equal ops until none of them finds more. Keep one for
/// all runs on a module.
#[derive(Default)]
pub struct Simplifier {
    folding: FoldOptions,
    rewriting: RewriteOptions,
}

impl Simplifier {
    /// Simplifies `body` and all that is nested in it, and tells of the constant work that is left.
    ///
    /// # Errors
    /// If the rules do not converge.
    pub fn run(&mut self, body: &mut Body, budget: &mut Budget) -> Result<FoldReport, Diagnostic> {
        fold_constants(body, &self.folding, budget);
        loop {
            canonicalize(body, &self.rewriting, budget)?;
            let has_merged = cse(body);
            let report = fold_constants(body, &self.folding, budget);
            if report.folded == 0 && !has_merged {
                return Ok(report);
            }
        }
    }
}
