//! The ways in which each program is transformed.

use foldir::Error;
use foldir_ir::{Module, RewriteOptions};
use foldir_passes::{Budget, Work, canonicalize};

use super::Checker;

pub(super) const PIPELINES: &[Pipeline] = &[
    Pipeline::new("canonicalize", |checker, module| rewrite(module, &checker.top_down)),
    Pipeline::new("canonicalize from the bottom", |checker, module| {
        rewrite(module, &checker.bottom_up)
    }),
    Pipeline::new("peepholes", |checker, module| rewrite(module, &checker.peepholes)),
    Pipeline::new("choose-layouts", choose_layouts),
    Pipeline::passes("fold-constants"),
    // Like MLIR's, it peels only one layer of unused ops.
    Pipeline::passes("cse").unsettled(),
    Pipeline::passes("symbol-dce"),
    // Each of these can uncover more for itself, such as a function that is no longer called.
    Pipeline::passes("inline").unsettled(),
    Pipeline::passes("inline{default-pipeline=}").unsettled(),
    Pipeline::passes("sccp").unsettled(),
    Pipeline::passes("loop-invariant-code-motion").unsettled(),
    Pipeline::passes("remove-dead-values").unsettled(),
    Pipeline::passes("tosa-infer-shapes").unsettled(),
    Pipeline::new("fold", |_, module| fold(module, Budget::Unlimited)),
    // A second run gets a new budget.
    Pipeline::new("fold on a small budget", |_, module| fold(module, Budget::Bytes(24)))
        .unsettled(),
];

/// A way to transform a module.
pub(super) struct Pipeline {
    pub(super) name: &'static str,
    /// Without this, the name lists the passes.
    run: Option<fn(&Checker, &mut Module) -> Result<(), Error>>,
    /// Whether a second run must change nothing.
    pub(super) settles: bool,
}

impl Pipeline {
    const fn new(name: &'static str, run: fn(&Checker, &mut Module) -> Result<(), Error>) -> Self {
        Self { name, run: Some(run), settles: true }
    }

    /// Passes as `--pass-pipeline` spells them, such as `inline,cse`.
    const fn passes(name: &'static str) -> Self {
        Self { name, run: None, settles: true }
    }

    const fn unsettled(self) -> Self {
        Self { settles: false, ..self }
    }

    pub(super) fn run(&self, checker: &Checker, module: &mut Module) -> Result<(), Error> {
        if let Some(run) = self.run {
            return run(checker, module);
        }
        let passes: foldir::Pipeline = format!("builtin.module({})", self.name).parse()?;
        Ok(passes.run(module, Some(Budget::Unlimited))?)
    }
}

fn rewrite(module: &mut Module, options: &RewriteOptions) -> Result<(), Error> {
    Ok(canonicalize(module.body_mut(), options, &mut Budget::Unlimited)?)
}

fn choose_layouts(checker: &Checker, module: &mut Module) -> Result<(), Error> {
    let before = Work::of(module.body());
    checker.layouts.improve(module.body_mut(), &mut Budget::Unlimited);
    let after = Work::of(module.body());
    assert!(after.written_bytes <= before.written_bytes, "new layouts write more bytes");
    Ok(())
}

fn fold(module: &mut Module, budget: Budget) -> Result<(), Error> {
    Ok(foldir::fold(module, Some(budget)).map(drop)?)
}
