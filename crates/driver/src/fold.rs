//! The main job: fold all that can be, and clean up.

use foldir_ir::{Body, Diagnostic, Module, Op};
use foldir_numeric::Fault;
use foldir_passes::{
    Budget, ChooseLayouts, FoldReport, Reason, Simplifier, Unfolded, Work, constant_bytes,
};

/// New layouts bring ops together that rules then merge, which can free other layouts in turn.
const MAX_LAYOUT_ROUNDS: usize = 16;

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
    /// What the input costs to run.
    pub work_before: Work,
    /// What the output costs to run.
    pub work_after: Work,
    /// The ops on constants that were left, each with its reason.
    pub left: Vec<Unfolded>,
    /// About how many bytes the folds that the budget did not allow would add.
    pub withheld_bytes: u64,
}

/// Evaluates the constant subgraphs of `module`, simplifies it and chooses its layouts, all under
/// one `budget`. Without one, the constants may grow by 1 MiB plus 1%.
///
/// # Errors
/// If the rules do not converge, or one of them gives invalid IR.
pub fn fold(module: &mut Module, budget: Option<Budget>) -> Result<Summary, Diagnostic> {
    let (before, work_before) = (Size::of(module), Work::of(module.body()));
    let mut budget = budget.unwrap_or(Budget::for_constant_bytes(before.constant_bytes));
    let simplified = optimize(module.body_mut(), &mut budget);
    let report = simplified.map_err(|error| error.in_file(module.file()))?;
    module.verify()?;
    let FoldReport { mut left, withheld_bytes, .. } = report;
    module.body().walk_all(&mut |op| left.extend(unknown_work(op)));
    let (after, work_after) = (Size::of(module), Work::of(module.body()));
    Ok(Summary { before, after, work_before, work_after, left, withheld_bytes })
}

/// Makes every rewrite that keeps each bit.
fn optimize(body: &mut Body, budget: &mut Budget) -> Result<FoldReport, Diagnostic> {
    let mut simplifier = Simplifier::default();
    let mut report = simplifier.run(body, budget)?;
    for _ in 0..MAX_LAYOUT_ROUNDS {
        if !ChooseLayouts::default().improve(body, budget) {
            break;
        }
        report = simplifier.run(body, budget)?;
    }
    Ok(report)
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
