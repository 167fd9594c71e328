//! Compares one function before and after.

use foldhash::HashSet;
use foldir_ir::func::Func;
use foldir_ir::interfaces::Latitude;
use foldir_ir::{Text, Type};
use foldir_numeric::{Fault, Tensor};
use foldir_passes::Trap;

use super::allowance::Allowance;
use super::effort::Effort;
use super::inputs::Inputs;
use super::jitter::{explains, jitter};
use super::pairs::named_symbols;
use super::side::{Call, Side, Variables};
use super::{CheckOptions, Counterexample, Verdict};

/// What came of one input.
enum Trial {
    Agrees,
    /// The outputs have the same shapes, and no elements.
    Empty,
    /// Each element before was poison, or hung on what its ops leave open.
    Open,
    Differs(Counterexample),
    /// The function before was undefined or met a limit, so there is nothing to refine.
    Skipped(Trap),
    /// Something kept foldir from seeing a result that matters.
    Blocked(Trap),
}

/// An output, and the row-major index of one of its elements.
type Place = (usize, usize);

struct Comparison<'a, 'm> {
    functions: [Func<'m>; 2],
    sides: &'a mut [Side<'m>; 2],
    /// Those that either function touches.
    variables: Vec<(&'m Text, Type)>,
    /// For each result, and then each variable.
    allowances: Vec<Allowance>,
    options: &'a CheckOptions,
    effort: Effort,
}

/// The verdict on `functions`, which are two of `count` pairs that share the effort.
pub(super) fn judge<'m>(
    functions: [Func<'m>; 2],
    sides: &mut [Side<'m>; 2],
    written: &Variables<'m>,
    (options, count): (&CheckOptions, usize),
    progress: &dyn Fn(usize, usize),
) -> Result<Verdict, String> {
    let mut ops = sides[0].reachable_ops(functions[0]);
    let (mut allowances, of_variables) =
        Allowance::of_outputs(functions[0], &ops, options.tolerance);
    ops.extend(sides[1].reachable_ops(functions[1]));
    let mut seen = HashSet::default();
    let named = ops.iter().flat_map(|&op| named_symbols(op)).filter(|name| seen.insert(*name));
    let variables = Vec::from_iter(named.filter_map(|name| Some((name, *written.get(name)?))));
    allowances.extend(variables.iter().map(|_| of_variables));

    let parameters = functions[0].signature().0.iter().copied();
    let types = Vec::from_iter(parameters.chain(variables.iter().map(|(_, ty)| *ty)));
    let has_exact_nans = allowances.iter().all(|own| own.latitude == Latitude::Exact);
    let inputs = Inputs::new(&types, &ops, has_exact_nans, options.seed)?;
    let effort = Effort::new(&ops, if types.is_empty() { Some(1) } else { options.tries }, count);
    Comparison { functions, sides, variables, allowances, options, effort }.run(inputs, progress)
}

impl Comparison<'_, '_> {
    fn run(
        mut self,
        mut inputs: Inputs,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Verdict, String> {
        let (mut agreed, mut empty, mut open, mut first_skip, mut obstacle) = (0, 0, 0, None, None);
        while !self.effort.is_spent() {
            progress(self.effort.done, self.effort.tries());
            let mut input = inputs.next(self.effort.needs_plain_input())?;
            // Every other run is the first of a program, whose variables have their own values.
            if self.effort.done.is_multiple_of(2) {
                input.values.truncate(self.functions[0].signature().0.len());
            }
            let (trial, steps) = self.trial(input.values, input.is_moderate);
            let has_met_limit = matches!(&trial,
                Trial::Skipped(trap) | Trial::Blocked(trap) if matches!(trap.fault, Fault::Limit(_)));
            self.effort.record((!has_met_limit).then_some(steps));
            match trial {
                Trial::Agrees => agreed += 1,
                Trial::Empty => empty += 1,
                Trial::Open => open += 1,
                Trial::Differs(counterexample) => return Ok(Verdict::Differs(counterexample)),
                Trial::Skipped(trap) => first_skip = first_skip.or(Some(trap)),
                Trial::Blocked(trap) => obstacle = obstacle.or(Some(trap)),
            }
        }
        let (compared, tried) = (agreed + empty, self.effort.done);
        match (obstacle, first_skip) {
            (Some(trap), _) => Err(format!("a run could not be finished\n{trap}")),
            _ if agreed == 0 && open > 0 => Err(format!(
                "BEFORE gave only poison, or what its ops leave open, on {tried} tried"
            )),
            (None, Some(trap)) if compared == 0 => {
                Err(format!("BEFORE gave no result on any input, of {tried} tried\n{trap}"))
            }
            _ => {
                let warnings = self.sides.iter().flat_map(|side| side.interpreter.warnings());
                let warnings = warnings.map(str::to_owned).collect();
                Ok(Verdict::Refines { compared, skipped: tried - compared, warnings })
            }
        }
    }

    /// What comes of `inputs`, and the steps that the function before takes on them.
    fn trial(&mut self, inputs: Vec<Tensor>, are_moderate: bool) -> (Trial, u64) {
        let variables = self.variables.clone();
        let mut call = Call {
            function: self.functions[0].sym_name(),
            variables: &variables,
            inputs: &inputs,
            arguments: self.functions[0].signature().0.len(),
            step_limit: self.effort.step_limit(),
        };
        let (old, steps) = (self.sides[0].run(&call), self.sides[0].interpreter.steps());
        // What just ran within the limit before should not fail for want of a few steps after.
        call.step_limit = call.step_limit.saturating_mul(4);
        let trial = match old {
            Ok(old) => self.compare(&call, old, are_moderate),
            Err(trap) if matches!(trap.fault, Fault::Unsupported(_)) => Trial::Blocked(trap),
            Err(trap) => Trial::Skipped(trap),
        };
        (trial, steps)
    }

    fn compare(&mut self, call: &Call<'_>, old: Vec<Tensor>, are_moderate: bool) -> Trial {
        let new = match self.sides[1].run(call) {
            Ok(new) => new,
            Err(trap) if matches!(trap.fault, Fault::Undefined(_)) => {
                return self.counterexample(call, old, Err(trap), None);
            }
            Err(trap) => return Trial::Blocked(trap),
        };
        let mut suspects = Vec::new();
        for (output, ((a, b), allowance)) in old.iter().zip(&new).zip(&self.allowances).enumerate()
        {
            let is_unwritten = output >= old.len() - call.variables.len() && a.is_all_poison();
            if is_unwritten {
                continue;
            }
            if a.shape() != b.shape() {
                return self.counterexample(call, old, Ok(new), Some((output, None)));
            }
            let most = if allowance.latitude == Latitude::Exact { 1 } else { usize::MAX };
            suspects.extend(allowance.differences(a, b).take(most).map(|index| (output, index)));
        }
        let known = old.iter().map(known_elements).fold(0, usize::saturating_add);
        let is_open = known == suspects.len();
        self.drop_explained(0, call, [&old, &new], &mut suspects);
        // A rewrite may move an overflow, but not into the range of ordinary numbers.
        if !are_moderate {
            self.drop_explained(1, call, [&new, &old], &mut suspects);
        }
        match suspects.first() {
            Some(&(output, index)) => {
                self.counterexample(call, old, Ok(new), Some((output, Some(index))))
            }
            None if old.iter().all(Tensor::is_empty) => Trial::Empty,
            None if is_open => Trial::Open,
            None => Trial::Agrees,
        }
    }

    /// Keeps those `suspects` at which jitter does not move `own`, the outputs of this side, as far
    /// as the `other` side's.
    fn drop_explained(
        &mut self,
        side: usize,
        call: &Call<'_>,
        [own, other]: [&[Tensor]; 2],
        suspects: &mut Vec<Place>,
    ) {
        let is_after = side == 1;
        let needed = if is_after { Latitude::Rounding } else { Latitude::NanBits };
        let may_stray = |&(output, _): &Place| self.allowances[output].latitude >= needed;
        let is_rounded = is_after || self.options.tolerance.is_some();
        let least = if is_rounded { Latitude::Rounding } else { Latitude::Exact };
        let side = &mut self.sides[side];
        for seed in 0..self.effort.jittered_runs() {
            if !suspects.iter().any(may_stray) {
                break;
            }
            side.interpreter.set_disturbance(Some(jitter(seed, least)));
            let Ok(jittered) = side.run(call) else { continue };
            suspects.retain(|place @ &(output, index)| {
                !(may_stray(place)
                    && explains(&own[output], &jittered[output], &other[output], index))
            });
        }
        side.interpreter.set_disturbance(None);
    }

    fn counterexample(
        &self,
        call: &Call<'_>,
        old: Vec<Tensor>,
        new: Result<Vec<Tensor>, Trap>,
        place: Option<(usize, Option<usize>)>,
    ) -> Trial {
        let typed = |types: &[Type], values: Vec<Tensor>| {
            let variables = self.variables.iter().map(|(_, ty)| *ty);
            types.iter().copied().chain(variables).zip(values).collect()
        };
        let [before, after] = self.functions.map(Func::signature);
        Trial::Differs(Counterexample {
            arguments: typed(before.0, call.inputs.to_vec()),
            before: typed(before.1, old),
            after: new.map(|values| typed(after.1, values)),
            variables: self
                .variables
                .iter()
                .map(|(name, _)| name.to_string_lossy().into())
                .collect(),
            counts: [before.0.len(), before.1.len()],
            place,
        })
    }
}

/// How many elements of `value` are compared. Of a splat that differs, one is.
fn known_elements(value: &Tensor) -> usize {
    match value.poison_mask() {
        _ if value.is_all_poison() => 0,
        Some(mask) => mask.iter().filter(|flag| flag.is_zero()).count(),
        None if value.splat_value().is_some() => 1,
        None => value.len(),
    }
}
