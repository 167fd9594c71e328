//! What a pipeline is made of.

use foldir_ir::{Body, Diagnostic, Registry};

use crate::Budget;

/// A change to a body and all that is nested in it. A closure that takes what [`Pass::run`] takes
/// is one.
pub trait Pass: Send + Sync {
    /// Makes the change. Whatever adds constant data asks `budget` first.
    ///
    /// # Errors
    /// If the pass cannot do its job on this body.
    fn run(&self, body: &mut Body, budget: &mut Budget) -> Result<(), Diagnostic>;

    /// Whether it can add so much data that a pipeline with it needs a budget.
    fn needs_budget(&self) -> bool {
        false
    }

    /// Checks the pass's options against the dialects, before any input is read.
    ///
    /// # Errors
    /// If an option names something that is not there.
    fn check(&self, _registry: &Registry) -> Result<(), String> {
        Ok(())
    }
}

impl<F: Fn(&mut Body, &mut Budget) -> Result<(), Diagnostic> + Send + Sync> Pass for F {
    fn run(&self, body: &mut Body, budget: &mut Budget) -> Result<(), Diagnostic> {
        self(body, budget)
    }
}
