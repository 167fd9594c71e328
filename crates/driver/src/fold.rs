//! The main job: fold all that can be, and clean up.

use foldir_ir::{Diagnostic, Module, Op};
use foldir_numeric::Fault;
use foldir_passes::{Budget, FoldReport, Reason, Simplifier, Unfolded, constant_bytes};

/// How much there is in a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// The ops in the module, at any depth.
    pub ops: usize,
    /// The bytes of constant tensor data. A splat counts as one element.
    pub constant_bytes: u64,
}

impl Size {
    /// The size of `module`.
    pub fn of(module: &Module) -> Self {
        Self { ops: module.body().op_count(), constant_bytes: constant_bytes(module.body()) }
    }
}

/// What [`fold`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The size of the input.
    pub before: Size,
    /// The size of the output.
    pub after: Size,
    /// The ops on constants that were left, each with its reason.
    pub left: Vec<Unfolded>,
    /// About how many bytes the folds that the budget did not allow would add.
    pub withheld_bytes: u64,
}

/// Evaluates the constant subgraphs of `module`, canonicalizes it and merges equal ops, all under
/// one `budget`. Without one, the constants may grow by 1 MiB plus 1%.
///
/// # Errors
/// If the rules do not converge, or one of them gives invalid IR.
pub fn fold(module: &mut Module, budget: Option<Budget>) -> Result<Summary, Diagnostic> {
    let before = Size::of(module);
    let mut budget = budget.unwrap_or(Budget::for_constant_bytes(before.constant_bytes));
    let simplified = Simplifier::default().run(module.body_mut(), &mut budget);
    let report = simplified.map_err(|error| error.in_file(module.file()))?;
    module.verify()?;
    let FoldReport { mut left, withheld_bytes, .. } = report;
    module.body().walk_all(&mut |op| left.extend(unknown_work(op)));
    Ok(Summary { before, after: Size::of(module), left, withheld_bytes })
}

/// An op that no dialect declares is never a candidate for folding, but may look like one.
fn unknown_work(op: Op<'_>) -> Option<Unfolded> {
    let is_work = !op.def().is_registered()
        && op.results().len() > 0
        && !op.operands().is_empty()
        && op.operands().all(|operand| operand.constant_attribute().is_some());
    is_work.then(|| Unfolded {
        name: op.name(),
        origin: op.origin(),
        reason: Reason::Fault(Fault::unsupported("foldir does not know this op")),
    })
}
