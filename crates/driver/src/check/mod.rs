//! Looks for an input on which one module does not refine another, by running both.

mod inputs;
mod latitude;
mod numbers;

use std::fmt;

use foldhash::HashMap;
use foldir_ir::func::Func;
use foldir_ir::{Module, Op, Type};
use foldir_numeric::{Fault, Tensor};
use foldir_passes::{Interpreter, Trap};

use self::inputs::{Input, Inputs};
use self::latitude::Latitude;
use crate::values::{coordinates, describe_poison, functions, literal};

/// By default a function gets as many inputs as fit in this many steps, within these bounds.
const STEPS_PER_FUNCTION: u64 = 1 << 27;
const FEWEST_TRIES: u64 = 8;
const MOST_TRIES: u64 = 2000;
/// One run may take this many steps, plus so many times those of running each op once.
const STEPS_FOR_LOOPS: u64 = 1 << 26;
const STEPS_MARGIN: u64 = 1 << 12;
/// After this many runs have met a limit, only moderate inputs are tried; after twice as many, none.
const MAX_LIMITS_MET: usize = 6;
/// A larger value is not spelled out.
const MAX_SHOWN_ELEMENTS: u64 = 256;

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

/// An input on which two functions differ. It displays with the results of both.
#[derive(Debug)]
pub struct Counterexample {
    /// The arguments, with their types.
    pub arguments: Vec<(Type, Tensor)>,
    /// The results before, with their types.
    pub before: Vec<(Type, Tensor)>,
    /// The results after, unless that function is undefined.
    pub after: Result<Vec<(Type, Tensor)>, Trap>,
    /// The first result that differs, and the row-major index of the element if the shapes agree.
    place: Option<(usize, Option<usize>)>,
}

/// Runs the functions of the same name in `before` and `after` on edge cases and random inputs,
/// and gives the verdict on each. `progress` is told how many of a function's tries are over.
pub fn check(
    before: &Module,
    after: &Module,
    options: &CheckOptions,
    progress: &mut dyn FnMut(usize, usize),
) -> Vec<(String, Verdict)> {
    let successors: HashMap<_, _> = functions(after).collect();
    let mut sides = [before, after].map(|module| Side::new(module));
    let mut verdicts = Vec::new();
    for (name, function) in functions(before) {
        let verdict = match successors.get(&name) {
            Some(&successor) => {
                let pair = Pair { name: &name, before: function, after: successor, options };
                pair.judge(&mut sides, progress).unwrap_or_else(Verdict::Unjudged)
            }
            None if function.is_public() => Verdict::Unjudged("AFTER does not define it".into()),
            None => continue,
        };
        verdicts.push((name, verdict));
    }
    verdicts
}

/// One of the two modules.
struct Side<'m> {
    interpreter: Interpreter<'m>,
    functions: HashMap<String, Func<'m>>,
}

impl<'m> Side<'m> {
    fn new(module: &'m Module) -> Self {
        Self { interpreter: Interpreter::new(module), functions: functions(module).collect() }
    }

    /// The ops of `function` and of the functions that it refers to, directly or not.
    fn reachable_ops(&self, function: Func<'m>) -> Vec<Op<'m>> {
        let (mut ops, mut pending) = (Vec::new(), vec![function]);
        let mut seen = foldhash::HashSet::from_iter([function.sym_name()]);
        while let Some(function) = pending.pop() {
            function.code().walk(&mut |op| {
                ops.push(op);
                let callees = op.attribute_values().filter_map(|attribute| match attribute {
                    foldir_ir::Attribute::Symbol(name) if seen.insert(name) => {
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

/// About how many steps it takes to run each of `ops` once.
fn cost(ops: &[Op<'_>]) -> u64 {
    let values = ops.iter().flat_map(|op| op.operands());
    let elements = values.map(|value| value.ty().element_count().unwrap_or(1).saturating_mul(16));
    elements.fold(ops.len() as u64 * Interpreter::STEPS_PER_OP, u64::saturating_add)
}

/// A function before and after.
struct Pair<'a, 'm> {
    name: &'a str,
    before: Func<'m>,
    after: Func<'m>,
    options: &'a CheckOptions,
}

impl<'m> Pair<'_, 'm> {
    fn judge(
        &self,
        [before, after]: &mut [Side<'m>; 2],
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<Verdict, String> {
        let parameters = self.parameters()?;
        let (old_ops, new_ops) =
            (before.reachable_ops(self.before), after.reachable_ops(self.after));
        let latitudes = Latitude::of_results(self.before, &old_ops, self.options.tolerance);
        let has_exact_nans = latitudes.iter().all(Latitude::is_exact);
        let ops = [old_ops, new_ops].concat();
        let mut inputs = Inputs::new(&parameters, &ops, has_exact_nans, self.options.seed)?;
        let cost = cost(&ops).max(1);
        let steps = cost.saturating_mul(STEPS_MARGIN).saturating_add(STEPS_FOR_LOOPS);
        let tries = match self.options.tries {
            _ if parameters.is_empty() => 1,
            Some(tries) => tries as usize,
            None => (STEPS_PER_FUNCTION / cost).clamp(FEWEST_TRIES, MOST_TRIES) as usize,
        };

        let (mut compared, mut skipped, mut limits_met) = (0, 0, 0);
        let (mut first_skip, mut obstacle) = (None, None);
        for done in 0..tries {
            if limits_met >= 2 * MAX_LIMITS_MET {
                break;
            }
            progress(done, tries);
            let input = inputs.next(done == 0 || limits_met >= MAX_LIMITS_MET)?;
            let expected = match before.run(self.name, &input, steps) {
                Ok(expected) => expected,
                Err(trap) => {
                    skipped += 1;
                    limits_met += usize::from(matches!(trap.fault, Fault::Limit(_)));
                    let is_obstacle = matches!(trap.fault, Fault::Unsupported(_));
                    if is_obstacle { &mut obstacle } else { &mut first_skip }.get_or_insert(trap);
                    continue;
                }
            };
            // What ran within the limit before should not fail for want of a few steps after.
            let (actual, place) = match after.run(self.name, &input, steps.saturating_mul(4)) {
                Ok(actual) => {
                    let results = latitudes.iter().zip(expected.iter().zip(&actual));
                    let place = results.enumerate().find_map(|(index, (latitude, (old, new)))| {
                        Some((index, latitude.difference(old, new, input.is_moderate)?))
                    });
                    if place.is_none() {
                        compared += 1;
                        continue;
                    }
                    (Ok(actual), place)
                }
                Err(trap) if matches!(trap.fault, Fault::Undefined(_)) => (Err(trap), None),
                Err(trap) => {
                    limits_met += usize::from(matches!(trap.fault, Fault::Limit(_)));
                    obstacle.get_or_insert(trap);
                    continue;
                }
            };
            let typed = |types: &[Type], values| types.iter().copied().zip(values).collect();
            return Ok(Verdict::Differs(Counterexample {
                arguments: typed(&parameters, input.arguments),
                before: typed(self.before.signature().1, expected),
                after: actual.map(|values| typed(self.after.signature().1, values)),
                place,
            }));
        }
        match (obstacle, first_skip) {
            (Some(trap), _) => Err(format!("a run could not be finished\n{trap}")),
            (None, Some(trap)) if compared == 0 => {
                Err(format!("BEFORE gave no result on any of {skipped} inputs\n{trap}"))
            }
            _ => Ok(Verdict::Refines { compared, skipped }),
        }
    }

    /// The types of the arguments before, if both functions take and give the same kinds of value.
    /// A pass may have made shapes more or less precise.
    fn parameters(&self) -> Result<Vec<Type>, String> {
        let (old, new) = (self.before.signature(), self.after.signature());
        let agree = |old: &[Type], new: &[Type]| {
            old.len() == new.len() && old.iter().zip(new).all(|(a, b)| a.element() == b.element())
        };
        if agree(old.0, new.0) && agree(old.1, new.1) {
            return Ok(old.0.to_vec());
        }
        let (old, new) = (self.before.function_type(), self.after.function_type());
        Err(format!("its type changed from {old} to {new}"))
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |f: &mut fmt::Formatter<'_>, label: &str, values: &[(Type, Tensor)]| {
            values.iter().enumerate().try_for_each(|(index, (ty, value))| {
                let text = literal(*ty, value, Some(MAX_SHOWN_ELEMENTS));
                write!(f, "\n  {label:>6} #{index}: {text}")?;
                let poison = describe_poison(value).filter(|_| !value.is_all_poison());
                poison.map_or(Ok(()), |poison| write!(f, ", which {poison}"))
            })
        };
        f.write_str("AFTER does not refine BEFORE")?;
        list(f, "input", &self.arguments)?;
        list(f, "before", &self.before)?;
        let after = match &self.after {
            Ok(after) => after,
            Err(trap) => return write!(f, "\n   after: undefined\n{trap}"),
        };
        list(f, "after", after)?;
        let Some((result, Some(index))) = self.place else { return Ok(()) };
        let (ty, expected) = &self.before[result];
        if expected.len() > 1 {
            let [old, new] = [expected, &after[result].1].map(|value| {
                let element = Tensor::scalar(value.element(), value.get(index));
                let is_poison = value.is_poison_at(index);
                if is_poison { "poison".into() } else { literal(ty.element(), &element, None) }
            });
            let at = coordinates(expected.shape(), index);
            write!(f, "\n  result #{result} first differs at {at:?}: it was {old}, and is {new}")?;
        }
        Ok(())
    }
}
