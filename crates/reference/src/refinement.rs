//! Holds a transformed module to what a call gave before.

use foldir_ir::Module;

use super::{Stop, Value, refines, run_within};

/// One call, and what came of it.
#[derive(Debug)]
pub struct Call {
    /// The name of the function.
    pub function: String,
    /// What it was given.
    pub arguments: Vec<Value>,
    /// Its results, or why it has none.
    pub outcome: Result<Vec<Value>, Stop>,
    steps: u64,
}

impl Call {
    /// Calls a function of `module`, for at most `steps` scalar steps.
    pub fn run(steps: u64, module: &Module, function: &str, arguments: Vec<Value>) -> Self {
        let outcome = run_within(steps, module, function, &arguments);
        Self { function: function.into(), arguments, outcome, steps }
    }

    /// Makes the same call in `after`, and says whether there was anything to compare.
    ///
    /// # Errors
    /// A description of both outcomes, if that in `after` does not refine this one or never comes.
    pub fn check_refined(&self, after: &Module) -> Result<bool, String> {
        const SLOWDOWN: u64 = 64;
        let Ok(expected) = &self.outcome else { return Ok(false) };
        // A pass may have moved any op out of a branch that is not taken.
        let mut elements = 0_u64;
        after.body().walk_all(&mut |op| {
            let counts = op.results().map(|result| result.ty().element_count().unwrap_or(1));
            elements = counts.fold(elements, u64::saturating_add);
        });
        let steps = self.steps.saturating_add(elements).saturating_mul(SLOWDOWN);
        match run_within(steps, after, &self.function, &self.arguments) {
            Ok(actual) if refines(&actual, expected) => Ok(true),
            Err(Stop::Unsupported(_)) => Ok(false),
            actual => Err(format!("{}\n{after}", self.mismatch(actual))),
        }
    }

    /// Says that `actual` is not the outcome of this call.
    pub fn mismatch(&self, actual: impl std::fmt::Debug) -> String {
        let Self { function, arguments, outcome, .. } = self;
        format!("@{function} on {arguments:?}\nexpected {outcome:?}\ngot {actual:?}")
    }
}
