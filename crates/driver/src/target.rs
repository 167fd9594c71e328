//! `--target`: leaves only what a specification allows.

use std::str::FromStr;

use foldir_ir::{Diagnostic, Module, Op, RewriteOptions};
use foldir_passes::{Budget, FoldOptions, FoldReport, canonicalize, cse, fold_constants};
use foldir_tosa::conform::{Losses, adopt, legalize, narrow, objection, objection_to_kind};

/// What the output must conform to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// TOSA 1.0, with any of its profiles and extensions. It is written `tosa`.
    Tosa,
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "tosa" { Ok(Self::Tosa) } else { Err("the only target is tosa") }
    }
}

/// The first step: after it, the module has no numbers of 64 bits, and can be optimized again.
pub(crate) fn narrow_numbers(module: &mut Module, losses: &mut Losses) -> Result<(), Diagnostic> {
    // Other dialects' ops need not be valid on narrow numbers, so they must be gone by then.
    adopt(module.body_mut());
    first_objection(module, objection_to_kind)?;
    narrow(module.body_mut(), losses)?;
    module.verify()
}

/// The last step. It makes ops that an optimization would take apart again.
pub(crate) fn conform(
    module: &mut Module,
    losses: &mut Losses,
    budget: &mut Budget,
) -> Result<FoldReport, Diagnostic> {
    legalize(module.body_mut(), losses);
    let report = fold_constants(module.body_mut(), &FoldOptions::default(), budget);
    canonicalize(module.body_mut(), &RewriteOptions::default(), budget)?;
    cse(module.body_mut());
    first_objection(module, objection).map(|()| report)
}

fn first_objection(
    module: &Module,
    objection: fn(Op<'_>) -> Option<String>,
) -> Result<(), Diagnostic> {
    let mut first = None;
    module.body().walk_all(&mut |op| {
        if first.is_none() {
            first = objection(op).map(|why| op.error(why));
        }
    });
    first.map_or(Ok(()), Err)
}
