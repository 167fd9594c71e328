//! What must hold of `--fast-math`, `--shape` and `--target`, which need not refine a program.

use foldir::{ArgumentShape, FoldOptions, Summary, Target, fold_with};
use foldir_ir::func::Func;
use foldir_ir::{Diagnostic, Module};
use foldir_numeric::Element;
use foldir_passes::Budget;
use foldir_reference::{Call, Value};

use super::rounding::Comparison;
use super::{Checker, Event, Finding};

fn folded(input: &Module, options: FoldOptions) -> Result<(Module, Summary), Diagnostic> {
    let mut module = input.clone();
    let summary =
        fold_with(&mut module, FoldOptions { budget: Some(Budget::Unlimited), ..options })?;
    Ok((module, summary))
}

fn check_refined(runs: &[&Call], output: &Module, name: &str) -> Result<(), Finding> {
    let differs = |why| Finding::new(format_args!("{name} changes the meaning"), why);
    runs.iter().try_for_each(|run| run.check_refined(output).map(drop).map_err(differs))
}

impl Checker {
    pub(super) fn check_options(&self, input: &Module, runs: &[Call]) -> Result<(), Finding> {
        self.check_fast_math(input, runs)?;
        let Some(run) = runs.iter().find(|run| run.outcome.is_ok()) else { return Ok(()) };
        let is_alike = |other: &&Call| {
            let shapes =
                |run: &Call| Vec::from_iter(run.arguments.iter().map(|own| own.shape().to_vec()));
            other.function == run.function && shapes(other) == shapes(run)
        };
        let runs: Vec<&Call> = runs.iter().filter(is_alike).collect();
        self.check_shapes(input, &runs)?;
        self.check_target(input, &runs)
    }

    fn check_fast_math(&self, input: &Module, runs: &[Call]) -> Result<(), Finding> {
        const NAME: &str = "fold with fast math";
        let fold = |fast_math| {
            let outcome = folded(input, FoldOptions { fast_math, ..FoldOptions::default() });
            outcome.map_err(|error| Finding::new(format_args!("{NAME} fails"), error))
        };
        let ((exact, plain), (fast, summary)) = (fold(false)?, fold(true)?);
        let (before, after) = (exact.to_string(), fast.to_string());
        if before == after {
            let is_true = !plain.fast_math_does_more;
            return is_true
                .then_some(())
                .ok_or_else(|| Finding::new(format_args!("{NAME} does not do more"), after));
        }
        if summary.work_after.written_bytes > plain.work_after.written_bytes {
            return Err(Finding::new(
                format_args!("{NAME} is dearer"),
                format_args!("{before}became\n{after}"),
            ));
        }
        self.check_syntax(&fast, &after, NAME)?;
        let Some(comparison) = Comparison::of(&exact, &fast) else { return Ok(()) };
        for run in runs {
            if comparison.check(run, NAME)? {
                self.note(Event::Held(NAME));
            }
        }
        Ok(())
    }

    /// Code that is never run may contradict the shapes. Without such code nothing may.
    fn check_shapes(&self, input: &Module, runs: &[&Call]) -> Result<(), Finding> {
        const NAME: &str = "fold with shapes";
        match folded(input, pinned(runs[0])) {
            Ok((output, _)) => {
                self.note(Event::Held(NAME));
                check_refined(runs, &output, NAME)
            }
            Err(error) if is_straight(input) => {
                Err(Finding::new(format_args!("{NAME} fails"), error))
            }
            Err(_) => Ok(()),
        }
    }

    /// Most programs have ops that TOSA lacks. The others keep their meaning, unless a loss is told.
    fn check_target(&self, input: &Module, runs: &[&Call]) -> Result<(), Finding> {
        const NAME: &str = "fold for TOSA";
        let options = FoldOptions { target: Some(Target::Tosa), ..pinned(runs[0]) };
        let Ok((output, summary)) = folded(input, options) else { return Ok(()) };
        self.check_syntax(&output, &output.to_string(), NAME)?;
        let is_wide = |element: Element| element.width() == 64;
        let has_wide = |run: &&Call| run.arguments.iter().any(|input| is_wide(input.element()));
        let signatures = summary.signatures.iter().flat_map(|change| change.before.signature());
        let mut types = signatures.flat_map(|(_, results)| results);
        if summary.losses != Default::default()
            || runs.iter().any(has_wide)
            || types.any(|ty| ty.storage().is_some_and(is_wide))
        {
            return Ok(());
        }
        self.note(Event::Held(NAME));
        check_refined(runs, &output, NAME)
    }
}

/// The options that pin the shapes of the arguments of `run`.
fn pinned(run: &Call) -> FoldOptions {
    let shape = |input: &Value| ArgumentShape(input.shape().iter().copied().map(Some).collect());
    let (entry, shapes) = (Some(run.function.clone()), run.arguments.iter().map(shape).collect());
    FoldOptions { entry, shapes, ..FoldOptions::default() }
}

/// Whether the module is one function, all of whose ops run.
fn is_straight(module: &Module) -> bool {
    let mut branches = 0;
    module.body().walk_all(&mut |op| {
        branches += usize::from(op.is::<Func>())
            + 2 * usize::from(op.has_regions() && !op.is::<Func>())
            + op.successors().len();
    });
    branches == 1
}
