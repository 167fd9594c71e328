//! The verifier: what every valid module obeys.

mod declaration;
mod dominance;
mod dominators;
mod symbols;

use rayon::prelude::*;

pub use self::declaration::verify_op;
pub use self::dominators::DominanceStep;
pub use self::symbols::SymbolTable;
use crate::{Block, Body, Diagnostic, Op, Region, Traits, Value};

/// What an op's verifier returns. An error continues a sentence that starts with the op's name.
pub type Verified = Result<(), String>;

/// Returns a verifier's error, formatted from the other arguments, unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(::std::format!($($message)+).into());
        }
    };
}

/// What surrounds an op that is being verified.
pub struct Scope<'a> {
    /// The nearest enclosing op that is isolated from above, such as a function.
    pub owner: Op<'a>,
    /// The symbols of the nearest module. They may not have been verified yet.
    pub symbols: &'a SymbolTable<'a>,
    /// What surrounds the owner in turn.
    pub outer: Option<&'a Self>,
}

/// Verifies all that is in `body`, nested bodies too, and gives the first error.
pub(crate) fn verify_body(body: &Body, scope: &Scope<'_>) -> Result<(), Diagnostic> {
    let ops = || body.regions().try_for_each(|region| verify_region(region, scope));
    let has_symbols = body.owner().traits.intersects(Traits::SYMBOL_TABLE);
    let symbols = || if has_symbols { scope.symbols.verify() } else { Ok(()) };
    if body.is_worth_threads() {
        let ((symbols, dominance), ops) = rayon::join(|| (symbols(), dominance::verify(body)), ops);
        return symbols.and(ops).and(dominance);
    }
    symbols()?;
    ops()?;
    dominance::verify(body)
}

fn verify_region(region: Region<'_>, scope: &Scope<'_>) -> Result<(), Diagnostic> {
    if let Some(branch) = region.entry().and_then(|entry| entry.predecessors().next()) {
        return Err(branch.error("branches to the entry block of its region"));
    }
    for block in region.blocks() {
        let first_error =
            |mut run| Iterator::try_for_each(&mut run, |op| verify_in(op, scope)).err();
        match block.runs_for_threads() {
            Some(runs) => runs.into_par_iter().find_map_first(first_error).map_or(Ok(()), Err)?,
            None => block.ops().try_for_each(|op| verify_in(op, scope))?,
        }
        if let Some(last) = block.last_op()
            && needs_terminator(block)
            && !last.has(Traits::TERMINATOR | Traits::UNREGISTERED)
        {
            return Err(last.error("is the last op of its block, but is not a terminator"));
        }
    }
    Ok(())
}

/// An op's own verifiers run after its regions are verified, so that they can rely on them.
#[inline]
fn verify_in(op: Op<'_>, scope: &Scope<'_>) -> Result<(), Diagnostic> {
    op.prefetch_siblings();
    declaration::check(op).and_then(|()| check_structure(op)).map_err(|why| op.error(why))?;
    if let Some(body) = op.isolated_body() {
        let own = op.has(Traits::SYMBOL_TABLE).then(|| SymbolTable::new(op));
        let symbols = own.as_ref().unwrap_or(scope.symbols);
        verify_body(body, &Scope { owner: op, symbols, outer: Some(scope) })?;
    } else if op.has_regions() {
        op.regions().try_for_each(|region| verify_region(region, scope))?;
    }
    if op.has(Traits::CHECKS_CONSTANTS) {
        doubtful_constants(op).try_for_each(verify_op)?;
    }
    declaration::run_verifiers(op)?;
    let in_scope = op.def().verify_in_scope.map_or(Ok(()), |verify| verify(op, scope));
    in_scope.map_err(|why| op.error(why))
}

/// The constants that `op` uses whose data is not plainly of their type. They may not have been
/// verified yet: a use can come first in a graph region or another block, or on another thread.
fn doubtful_constants(op: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    let is_doubtful = |value: &Value<'_>| {
        value.constant_attribute().is_some_and(|own| own.ty() != Some(value.ty()))
    };
    op.operands().filter(is_doubtful).filter_map(Value::defining_op)
}

fn needs_terminator(block: Block<'_>) -> bool {
    let region = block.region();
    region.only_block().is_none()
        || !region.parent_def().traits.intersects(Traits::NO_TERMINATOR | Traits::UNREGISTERED)
}

/// Checks an op that a rule has changed in place, but not what is in its regions.
pub(crate) fn verify_in_place(op: Op<'_>) -> Result<(), Diagnostic> {
    check_structure(op).map_err(|why| op.error(why)).and_then(|()| verify_op(op))
}

/// Checks how `op` fits among its parent, blocks and successors.
#[inline]
fn check_structure(op: Op<'_>) -> Verified {
    let def = op.def();
    if op.has(Traits::TERMINATOR) || op.successors().len() > 0 {
        ensure!(op.next().is_none(), "must be the last op of its block");
    }
    if !def.parents.is_empty() {
        let parent = op.parent_def().name;
        ensure!(
            def.parents.contains(&parent),
            "must be in {}, not in {parent}",
            def.parents.join(" or ")
        );
    }
    for (index, (successor, passed)) in op.edges().enumerate() {
        let is_sibling =
            successor.is_placed() && successor.region().id() == op.block().region().id();
        ensure!(is_sibling, "branches to a block of another region");
        let Some(passed) = passed else { continue };
        let (given, taken) = (passed.len(), successor.arguments().len());
        ensure!(given == taken, "passes {given} values to successor #{index}, which takes {taken}");
        for (value, argument) in passed.zip(successor.arguments()) {
            let (given, taken) = (value.ty(), argument.ty());
            ensure!(given == taken, "passes {given} to successor #{index}, which takes {taken}");
        }
    }
    for (index, region) in op.regions().enumerate() {
        for block in region.blocks() {
            let is_complete = block.first_op().is_some() || !needs_terminator(block);
            ensure!(
                is_complete,
                "has an empty block in region #{index}, where a terminator is needed"
            );
        }
    }
    if op.has(Traits::SYMBOL) && op.symbol_name().is_some() {
        symbols::check_symbol(op)?;
    }
    Ok(())
}
