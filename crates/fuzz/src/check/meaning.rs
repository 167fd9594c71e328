//! What a program means on its inputs, and whether something else agrees.

use foldir_arith::Unreachable;
use foldir_ir::func::Func;
use foldir_ir::{Attribute, Module, Op, Traits};
use foldir_numeric::{Fault, Tensor};
use foldir_passes::Interpreter;
use foldir_reference::{Call, Stop, Value, refines};

use super::{Checker, Event, Finding};
use crate::generate::INPUTS;

/// The reference is slow, and a function of this much work is rare.
pub(super) const REFERENCE_STEPS: u64 = 1 << 14;
const INTERPRETER_STEPS: u64 = 1 << 30;

/// The arguments of each call of `function`, from the attributes of its parameters.
pub(crate) fn inputs(function: Func<'_>) -> Option<Vec<Vec<Tensor>>> {
    let parameters = function.attribute("arg_attrs").and_then(Attribute::as_array);
    let lists = parameters
        .unwrap_or_default()
        .iter()
        .map(|attributes| attributes.as_dictionary()?.get(INPUTS)?.as_array());
    let lists = lists.collect::<Option<Vec<_>>>()?;
    let count = lists.iter().map(|list| list.len()).min().unwrap_or(1);
    let call = |index: usize| lists.iter().map(|list| list[index].to_tensor()).collect();
    (lists.len() == function.signature().0.len()).then(|| (0..count).map(call).collect())?
}

impl Checker {
    /// Runs each public function on its inputs, with the reference and with the interpreter.
    pub(super) fn runs(&self, module: &Module) -> Result<Vec<Call>, Finding> {
        let mut runs = Vec::new();
        let ops = || {
            module.body().regions().flat_map(|region| region.entry()).flat_map(|block| block.ops())
        };
        for function in ops().filter_map(Op::to::<Func>).filter(|function| function.is_public()) {
            let name = function.sym_name().to_string_lossy();
            let calls = inputs(function)
                .ok_or_else(|| Finding::invalid(format!("@{name} has no inputs")))?;
            let (total, mut defined, mut agreed) = (calls.len(), 0, false);
            for inputs in calls {
                let arguments = inputs.iter().map(Value::from).collect();
                let run = Call::run(REFERENCE_STEPS, module, &name, arguments);
                defined += usize::from(run.outcome.is_ok());
                agreed |= self.interpret(module, &run, inputs)?;
                runs.push(run);
            }
            self.note(Event::Function);
            if defined > 0 {
                self.note(Event::Defined);
            }
            if defined == total {
                self.note(Event::AlwaysDefined);
            }
            if agreed {
                // Other ops may lie on a path that was not taken.
                let entry = function.code().entry().into_iter().flat_map(|block| block.ops());
                let ends = entry.clone().filter_map(|op| op.regions().next()?.terminator());
                let inside_ends =
                    ends.clone().filter_map(|end| end.regions().next()?.entry()?.first_op());
                let inner = entry.clone().filter_map(|op| op.regions().next()?.entry()?.first_op());
                entry
                    .chain(inner.filter(|op| op.has(Traits::LOOP_COUNTER)))
                    .chain(ends)
                    .chain(inside_ends)
                    .chain(ops())
                    .for_each(|op| self.note(Event::Evaluator(op.def())));
            }
        }
        Ok(runs)
    }

    /// Holds the interpreter to the reference, and says whether both gave results.
    fn interpret(&self, module: &Module, run: &Call, inputs: Vec<Tensor>) -> Result<bool, Finding> {
        let mut interpreter = Interpreter::new(module).with_step_limit(INTERPRETER_STEPS);
        let stopped = match (&run.outcome, interpreter.call(&run.function, inputs)) {
            (Err(Stop::Undefined(_)), Ok(_)) => {
                let check = "the interpreter misses undefined behaviour";
                return Err(Finding::new(check, run.mismatch("results")));
            }
            (Err(stop @ Stop::Undefined(why)), Err(_)) if why.contains(Unreachable::DEF.name) => {
                self.note(Event::Evaluator(Unreachable::DEF));
                stop.to_string()
            }
            (Err(stop), _) => stop.to_string(),
            (Ok(expected), Ok(results)) => {
                let results: Vec<Value> = results.iter().map(Value::from).collect();
                let differs = || Finding::new("the interpreter differs", run.mismatch(&results));
                return refines(&results, expected).then_some(true).ok_or_else(differs);
            }
            (Ok(_), Err(trap)) if matches!(trap.fault, Fault::Undefined(_)) => {
                return Err(Finding::new("the interpreter traps", run.mismatch(trap.fault)));
            }
            (Ok(_), Err(trap)) => format!("in the interpreter, {}", trap.fault),
        };
        self.note(Event::Stopped(&stopped));
        Ok(false)
    }
}
