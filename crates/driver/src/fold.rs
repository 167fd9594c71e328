//! The main job: fold all that can be, and clean up.

use foldir_ir::{Body, Diagnostic, Module, Type};
use foldir_passes::{
    Budget, ChooseLayouts, FastMath, FoldReport, Inline, Pass, Simplifier, Unfolded, Work,
    constant_bytes,
};
use foldir_tosa::conform::Losses;

use crate::values::functions;
use crate::{ArgumentShape, Target, shapes, target};

/// New layouts bring ops together that rules then merge, which can free other layouts in turn.
const MAX_ROUNDS: usize = 16;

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
    /// Whether it met its limit on rounds while it was still finding more to do.
    pub is_cut_short: bool,
    /// The public functions that [`FoldOptions::shapes`] or a target gave another type.
    pub signatures: Vec<SignatureChange>,
    /// What the target cost in precision or range.
    pub losses: Losses,
    /// Whether [`FoldOptions::fast_math`] was off, and is known to make the module cheaper.
    pub fast_math_does_more: bool,
}

/// A function whose type has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureChange {
    /// Its name.
    pub function: String,
    /// Its type in the input.
    pub before: Type,
    /// Its type in the output.
    pub after: Type,
}

/// What [`fold_with`] may do besides what [`fold`] does.
#[derive(Default)]
pub struct FoldOptions {
    /// How much the constants may grow, if not by the default.
    pub budget: Option<Budget>,
    /// Also make the rewrites that round differently.
    pub fast_math: bool,
    /// The shape of each argument of the entry function, or none at all.
    pub shapes: Vec<ArgumentShape>,
    /// The name of the entry function, unless it is `main` or the only one.
    pub entry: Option<String>,
    /// What the output must conform to.
    pub target: Option<Target>,
}

/// Evaluates the constant subgraphs of `module`, simplifies it and chooses its layouts, all under
/// one `budget`. Without one, that is [`Budget::for_constant_bytes`].
///
/// # Errors
/// If the rules do not converge, or one of them gives invalid IR.
pub fn fold(module: &mut Module, budget: Option<Budget>) -> Result<Summary, Diagnostic> {
    fold_with(module, FoldOptions { budget, ..FoldOptions::default() })
}

/// [`fold`], with options.
///
/// # Errors
/// Also if the shapes do not suit the module, or it cannot be brought within the target. The
/// module may then be half changed, and invalid: drop it.
pub fn fold_with(module: &mut Module, mut options: FoldOptions) -> Result<Summary, Diagnostic> {
    let (before, mut work_before) = (Size::of(module), Work::of(module.body()));
    if !options.shapes.is_empty() {
        let pinned = shapes::pinned_work(module, options.entry.as_deref(), &options.shapes);
        work_before.written_bytes =
            pinned.map_or(work_before.written_bytes, |own| own.written_bytes);
    }
    let may_retype = !options.shapes.is_empty() || options.target.is_some();
    let old_types = if may_retype { public_types(module) } else { Vec::new() };
    let budget = options.budget.take().unwrap_or(Budget::for_constant_bytes(before.constant_bytes));
    let mut job = Job { simplifier: Simplifier::default(), budget, losses: Losses::default() };
    let report = job.run(module, &options).map_err(|error| error.in_file(module.file()))?;
    module.verify()?;

    let FoldReport { left, withheld_bytes, is_cut_short, .. } = report;
    let (after, work_after) = (Size::of(module), Work::of(module.body()));
    let signatures = signature_changes(old_types, module);
    let fast_math_does_more = !options.fast_math && FastMath::would_change(module.body());
    Ok(Summary {
        before,
        after,
        work_before,
        work_after,
        left,
        withheld_bytes,
        is_cut_short,
        signatures,
        losses: job.losses,
        fast_math_does_more,
    })
}

/// What the steps of one fold share.
struct Job {
    simplifier: Simplifier,
    budget: Budget,
    losses: Losses,
}

impl Job {
    fn run(
        &mut self,
        module: &mut Module,
        options: &FoldOptions,
    ) -> Result<FoldReport, Diagnostic> {
        if !options.shapes.is_empty() {
            let entry = shapes::pin(module, options.entry.as_deref(), &options.shapes)?;
            shapes::propagate(module, &|op| shapes::is_called(op, &entry), &mut self.budget)?;
        }
        let Some(Target::Tosa) = options.target else {
            return self.optimize(module.body_mut(), options.fast_math);
        };
        // TOSA has no calls, and no dynamic shapes.
        self.simplifier.run(module.body_mut(), &mut self.budget)?;
        Inline::default().run(module.body_mut(), &mut self.budget)?;
        shapes::propagate(module, &|_| true, &mut self.budget)?;
        self.optimize(module.body_mut(), options.fast_math)?;
        target::narrow_numbers(module, &mut self.losses)?;
        self.optimize(module.body_mut(), options.fast_math)?;
        target::conform(module, &mut self.losses, &mut self.budget)
    }

    /// Makes every rewrite that keeps each bit, and then the others if `fast_math` allows.
    fn optimize(&mut self, body: &mut Body, fast_math: bool) -> Result<FoldReport, Diagnostic> {
        let Self { simplifier, budget, .. } = self;
        let mut report = simplifier.run(body, budget)?;
        for _ in 0..MAX_ROUNDS {
            let has_changed = ChooseLayouts::default().improve(body, budget)
                || (fast_math && FastMath::improve(body, budget));
            if !has_changed {
                return Ok(report);
            }
            report = simplifier.run(body, budget)?;
        }
        report.is_cut_short = true;
        Ok(report)
    }
}

fn public_types(module: &Module) -> Vec<(String, Type)> {
    let public = functions(module).filter(|(_, function)| function.is_public());
    public.map(|(name, function)| (name, function.function_type())).collect()
}

/// Public functions are never removed or reordered.
fn signature_changes(old_types: Vec<(String, Type)>, module: &Module) -> Vec<SignatureChange> {
    let new_types = functions(module).map(|(_, own)| own).filter(|own| own.is_public());
    let changes = old_types.into_iter().zip(new_types.map(|own| own.function_type()));
    let changes =
        changes.map(|((function, before), after)| SignatureChange { function, before, after });
    changes.filter(|change| change.before != change.after).collect()
}
