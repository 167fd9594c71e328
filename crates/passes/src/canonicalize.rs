//! `--canonicalize`: applies each op's rules until nothing changes.

use foldir_ir::{Body, Diagnostic, Registry, RewriteOptions, Rewriter};

use crate::bodies::{for_each_numbered_body, map_bodies};
use crate::{Budget, Pass};

/// [`canonicalize`] as a pass.
#[derive(Default)]
pub struct Canonicalize(pub RewriteOptions);

impl Pass for Canonicalize {
    fn run(&self, body: &mut Body, budget: &mut Budget) -> Result<(), Diagnostic> {
        canonicalize(body, &self.0, budget)
    }

    fn check(&self, registry: &Registry) -> Result<(), String> {
        let exists = |name: &&String| {
            let ops = registry.dialects().iter().flat_map(|dialect| dialect.ops);
            ops.flat_map(|def| def.all_rules()).any(|rule| rule.name == *name)
        };
        self.0.disabled.iter().find(|name| !exists(name)).map_or(Ok(()), |name| {
            Err(format!("foldir has no rule {name:?}; its rules have their own names"))
        })
    }
}

/// Rewrites `body`, and all that is nested in it, to a fixed point.
///
/// # Errors
/// If the rules do not converge.
pub fn canonicalize(
    body: &mut Body,
    options: &RewriteOptions,
    budget: &mut Budget,
) -> Result<(), Diagnostic> {
    // Threads cannot share a budget without their timing showing in the output. So they put off
    // whatever would draw on it, and the bodies that did are then finished one by one.
    let is_unlimited = budget.is_unlimited();
    let outcomes = map_bodies(body, &|| Rewriter::new(options), &|rewriter, body| {
        let mut is_finished = true;
        let outcome = rewriter.run(body, &mut |_| {
            is_finished = is_unlimited;
            is_unlimited
        });
        Some(outcome.map(|()| is_finished))
    });
    let are_finished = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;
    if !are_finished.contains(&false) {
        return Ok(());
    }
    let (mut rewriter, mut outcome) = (Rewriter::new(options), Ok(()));
    for_each_numbered_body(body, &mut |index, body| {
        if !are_finished[index] && outcome.is_ok() {
            outcome = rewriter.run(body, &mut |growth| budget.spend(growth));
        }
    });
    outcome
}
