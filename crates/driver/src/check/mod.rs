//! Looks for an input on which one module does not refine another, by running both.

mod counterexample;
mod effort;
mod inputs;
mod latitude;
mod numbers;

use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::{HashMap, HashSet};
use foldir_ir::func::Func;
use foldir_ir::{Attribute, Module, Op, Type};
use foldir_numeric::{Fault, Tensor};
use foldir_passes::{Interpreter, Trap};
use rayon::prelude::*;

pub use self::counterexample::Counterexample;
use self::effort::Effort;
use self::inputs::{Input, Inputs};
use self::latitude::Latitude;
use crate::values::functions;

/// How [`check`] goes about its work.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// Floats may differ by this share of their size, or by this much if they are below 1.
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
    Refines {
        /// The inputs on which the results were compared.
        compared: usize,
        /// The inputs on which the function before was undefined, or met a limit.
        skipped: usize,
    },
    /// The function after does not refine the one before.
    Differs(Counterexample),
    /// Nothing can be said, for this reason.
    Unjudged(String),
}

/// Runs the functions of the same name in `before` and `after` on edge cases and random inputs,
/// and gives the verdict on each.
///
/// `progress` is told how many of all the functions are over, or if there is one, of its tries.
pub fn check(
    before: &Module,
    after: &Module,
    options: &CheckOptions,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Vec<(String, Verdict)> {
    let by_name = [before, after].map(|module| HashMap::from_iter(functions(module)));
    let is_compared = |(name, function): &(String, Func<'_>)| {
        function.is_public() || by_name[1].contains_key(name)
    };
    let compared = Vec::from_iter(functions(before).filter(is_compared));
    let (count, done) = (compared.len(), AtomicUsize::new(0));
    let sides = || [(before, &by_name[0]), (after, &by_name[1])].map(Side::new);
    let judge = compared.into_par_iter().map_init(sides, |sides, (name, before)| {
        let verdict =
            by_name[1].get(&name).ok_or("AFTER does not define it".to_owned()).and_then(|&after| {
                let pair = Pair { name: &name, before, after, options, functions: count };
                pair.judge(sides, if count == 1 { progress } else { &|_, _| {} })
            });
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, count);
        (name, verdict.unwrap_or_else(Verdict::Unjudged))
    });
    judge.collect()
}

/// One of the two modules, as one thread runs it.
struct Side<'m> {
    interpreter: Interpreter<'m>,
    functions: &'m HashMap<String, Func<'m>>,
}

impl<'m> Side<'m> {
    fn new((module, functions): (&'m Module, &'m HashMap<String, Func<'m>>)) -> Self {
        Self { interpreter: Interpreter::new(module), functions }
    }

    /// The ops of `function` and of the functions that it refers to, directly or not.
    fn reachable_ops(&self, function: Func<'m>) -> Vec<Op<'m>> {
        let (mut ops, mut pending) = (Vec::new(), vec![function]);
        let mut seen = HashSet::from_iter([function.sym_name()]);
        while let Some(function) = pending.pop() {
            function.code().walk(&mut |op| {
                ops.push(op);
                let callees = op.attribute_values().filter_map(|attribute| match attribute {
                    Attribute::Symbol(name) if seen.insert(name) => {
                        self.functions.get(&*name.to_string_lossy())
                    }
                    _ => None,
                });
                pending.extend(callees);
            });
        }
        ops
    }

    fn run(&mut self, name: &str, input: &Input, steps: u64) -> Result<Vec<Tensor>, Trap> {
        self.interpreter.restart(steps);
        Ok(self.interpreter.call(name, input.arguments.clone())?.into_vec())
    }
}

/// What came of one input.
enum Trial {
    Agrees,
    Differs(Counterexample),
    /// The function before was undefined or met a limit, so there is nothing to refine.
    Skipped(Trap),
    /// Something kept foldir from seeing a result that matters.
    Blocked(Trap),
}

/// A function before and after.
struct Pair<'a, 'm> {
    name: &'a str,
    before: Func<'m>,
    after: Func<'m>,
    options: &'a CheckOptions,
    /// How many functions share the effort.
    functions: usize,
}

impl<'m> Pair<'_, 'm> {
    fn judge(
        &self,
        sides: &mut [Side<'m>; 2],
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Verdict, String> {
        let parameters = self.parameters()?;
        let mut ops = sides[0].reachable_ops(self.before);
        let latitudes = Latitude::of_results(self.before, &ops, self.options.tolerance);
        ops.extend(sides[1].reachable_ops(self.after));
        let has_exact_nans = latitudes.iter().all(Latitude::is_exact);
        let is_algebraic = !latitudes.is_empty() && latitudes.iter().all(Latitude::is_algebraic);
        let mut inputs = Inputs::new(parameters, &ops, has_exact_nans, self.options.seed)?;
        let tries = if parameters.is_empty() { Some(1) } else { self.options.tries };
        let mut effort = Effort::new(&ops, tries, self.functions);

        let (mut compared, mut first_skip, mut obstacle) = (0, None, None);
        while !effort.is_spent() {
            progress(effort.done, effort.tries());
            let input = inputs.next(effort.needs_plain_input(), is_algebraic)?;
            let trial = self.trial(sides, input, &latitudes, effort.step_limit());
            let has_met_limit = matches!(&trial,
                Trial::Skipped(trap) | Trial::Blocked(trap) if matches!(trap.fault, Fault::Limit(_)));
            effort.record((!has_met_limit).then(|| sides[0].interpreter.steps()));
            match trial {
                Trial::Agrees => compared += 1,
                Trial::Differs(counterexample) => return Ok(Verdict::Differs(counterexample)),
                Trial::Skipped(trap) => first_skip = first_skip.or(Some(trap)),
                Trial::Blocked(trap) => obstacle = obstacle.or(Some(trap)),
            }
        }
        let skipped = effort.done - compared;
        match (obstacle, first_skip) {
            (Some(trap), _) => Err(format!("a run could not be finished\n{trap}")),
            (None, Some(trap)) if compared == 0 => {
                Err(format!("BEFORE gave no result on any input, of {skipped} tried\n{trap}"))
            }
            _ => Ok(Verdict::Refines { compared, skipped }),
        }
    }

    fn trial(
        &self,
        [before, after]: &mut [Side<'m>; 2],
        input: Input,
        latitudes: &[Latitude],
        step_limit: u64,
    ) -> Trial {
        let expected = match before.run(self.name, &input, step_limit) {
            Ok(expected) => expected,
            Err(trap) if matches!(trap.fault, Fault::Unsupported(_)) => {
                return Trial::Blocked(trap);
            }
            Err(trap) => return Trial::Skipped(trap),
        };
        // What just ran within the limit before should not fail for want of a few steps after.
        let actual = after.run(self.name, &input, step_limit.saturating_mul(4));
        let place = match &actual {
            Ok(actual) => {
                let mut results = latitudes.iter().zip(expected.iter().zip(actual)).enumerate();
                let place = results.find_map(|(index, (latitude, (old, new)))| {
                    Some((index, latitude.difference(old, new, input.is_moderate)?))
                });
                if place.is_none() {
                    return Trial::Agrees;
                }
                place
            }
            Err(trap) if matches!(trap.fault, Fault::Undefined(_)) => None,
            Err(trap) => return Trial::Blocked(trap.clone()),
        };
        let typed = |types: &[Type], values| types.iter().copied().zip(values).collect();
        Trial::Differs(Counterexample {
            arguments: typed(self.before.signature().0, input.arguments),
            before: typed(self.before.signature().1, expected),
            after: actual.map(|values| typed(self.after.signature().1, values)),
            place,
        })
    }

    /// The types of the arguments before, if both functions take and give the same kinds of value.
    /// A pass may have made shapes more or less precise.
    fn parameters(&self) -> Result<&'static [Type], String> {
        let (old, new) = (self.before.signature(), self.after.signature());
        let agree = |old: &[Type], new: &[Type]| {
            old.len() == new.len() && old.iter().zip(new).all(|(a, b)| a.element() == b.element())
        };
        if agree(old.0, new.0) && agree(old.1, new.1) {
            return Ok(old.0);
        }
        let (old, new) = (self.before.function_type(), self.after.function_type());
        Err(format!("its type changed from {old} to {new}"))
    }
}
