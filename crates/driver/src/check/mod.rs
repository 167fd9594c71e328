//! Looks for an input on which one module does not refine another, by running both.

mod allowance;
mod counterexample;
mod effort;
mod function;
mod inputs;
mod jitter;
mod numbers;
mod pairs;
mod side;

use std::sync::atomic::{AtomicUsize, Ordering};

use foldir_ir::Module;
use rayon::prelude::*;

pub use self::counterexample::Counterexample;
use self::pairs::{Scope, scopes};
use self::side::{Side, variables};

/// How [`check`] goes about its work.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// A float may differ by this share of its size, or of the usual size in its tensor.
    pub tolerance: Option<f64>,
    /// How many inputs to try on each function. By default a larger function gets fewer.
    pub tries: Option<u32>,
    /// Picks the inputs.
    pub seed: u64,
}

/// What [`check`] found for one function.
#[derive(Debug)]
pub enum Verdict {
    /// No difference was found.
    #[non_exhaustive]
    Refines {
        /// The inputs on which the results were compared.
        compared: usize,
        /// The inputs on which the function before was undefined, gave only poison or what its ops
        /// leave open, or met a limit.
        skipped: usize,
        /// Where an op was given its customary result, though its dialect defines none.
        warnings: Vec<String>,
    },
    /// The function after does not refine the one before.
    Differs(Counterexample),
    /// Nothing can be said, for this reason.
    Unjudged(String),
}

/// Runs the functions of the same name in `before` and `after` on edge cases and random inputs,
/// and gives the verdict on each. One in a nested module has a name such as `inner::@f`.
///
/// `progress` is told how many of all the functions are over, or if there is one, of its tries.
pub fn check(
    before: &Module,
    after: &Module,
    options: &CheckOptions,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Vec<(String, Verdict)> {
    let scopes = scopes(before.op(), after.op());
    let count: usize = scopes.iter().map(|scope| scope.functions.len()).sum();
    let of_tries = if count == 1 { progress } else { &|_, _| {} };
    let (done, mut verdicts) = (AtomicUsize::new(0), Vec::new());
    for Scope { modules, functions } in scopes {
        let written = variables(modules);
        let sides = || [Side::new(before, modules[0]), Side::new(after, modules[1])];
        verdicts.par_extend(functions.into_par_iter().map_init(sides, |sides, (name, pair)| {
            let judge = |pair| function::judge(pair, sides, &written, (options, count), of_tries);
            let verdict = pair.and_then(judge).unwrap_or_else(Verdict::Unjudged);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, count);
            (name, verdict)
        }));
    }
    verdicts
}
