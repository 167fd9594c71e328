//! The values of one running function.

use std::rc::Rc;

use foldir_ir::{
    Block, Body, Evaluated, Exit, Machine, Op, OpId, Region, RegionId, Text, Traits, Value,
    ValueId, Values, stored_bytes,
};
use foldir_numeric::{Fault, Tensor};
use smallvec::SmallVec;

use super::{Interpreter, Lifetimes};

pub(crate) struct Frame<'i, 'm> {
    interpreter: &'i mut Interpreter<'m>,
    body: &'m Body,
    lifetimes: Rc<Lifetimes>,
    values: Vec<Option<Tensor>>,
    /// The successor that the last terminator chose.
    branch: Option<usize>,
}

impl<'i, 'm> Frame<'i, 'm> {
    pub(crate) fn new(interpreter: &'i mut Interpreter<'m>, body: &'m Body) -> Self {
        let (lifetimes, values) = (interpreter.lifetimes(body), vec![None; body.value_id_bound()]);
        Self { interpreter, body, lifetimes, values, branch: None }
    }

    /// Evaluates `op` by itself, given the values from outside that it and its regions use.
    pub(crate) fn evaluate_alone(
        &mut self,
        op: Op<'m>,
        inputs: &[(Value<'_>, Tensor)],
    ) -> Evaluated {
        self.interpreter.steps = 0;
        for (input, value) in inputs {
            self.values[input.id().index()] = Some(value.clone());
        }
        let results = self.evaluate(op);
        inputs.iter().for_each(|(input, _)| self.values[input.id().index()] = None);
        results
    }

    pub(super) fn run(&mut self, region: Region<'m>, arguments: Values) -> Result<Exit, Fault> {
        let limit = self.interpreter.depth_limit;
        if self.interpreter.depth == limit {
            return Err(Fault::limit(format!("calls and regions nest more than {limit} deep")));
        }
        self.interpreter.depth += 1;
        let exit = self.run_blocks(region, arguments);
        self.interpreter.depth -= 1;
        exit
    }

    fn run_blocks(&mut self, region: Region<'m>, mut arguments: Values) -> Result<Exit, Fault> {
        let mut block = region.entry().ok_or(Fault::unsupported("running an empty region"))?;
        loop {
            let exit = self.run_block(block, arguments)?;
            let Some(successor) = self.branch.take() else { return Ok(exit) };
            block = self.body.op(exit.terminator).successor(successor);
            arguments = exit.values;
        }
    }

    fn run_block(&mut self, block: Block<'m>, arguments: Values) -> Result<Exit, Fault> {
        self.bind(block, arguments)?;
        for op in block.ops() {
            let mut values = self
                .evaluate(op)
                .inspect_err(|_| _ = self.interpreter.culprit.get_or_insert(op))?;
            for (result, value) in op.results().zip(values.drain(..op.results().len())) {
                self.values[result.id().index()] = Some(value);
            }
            for value in self.lifetimes.ending_at(op) {
                self.values[value.index()] = None;
            }
            if op.has(Traits::TERMINATOR) {
                return Ok(Exit { terminator: op.id(), values });
            }
        }
        Err(Fault::unsupported("running a block without a terminator"))
    }

    fn bind(&mut self, block: Block<'m>, arguments: Values) -> Result<(), Fault> {
        let (given, taken) = (arguments.len(), block.arguments().len());
        if given != taken {
            return Err(Fault::undefined(format!(
                "{given} arguments are given, and {taken} taken"
            )));
        }
        for (index, (parameter, value)) in block.arguments().zip(arguments).enumerate() {
            let (ty, shape) = (parameter.ty(), value.shape());
            if !ty.admits(shape) || ty.storage().is_some_and(|element| element != value.element()) {
                return Err(Fault::undefined(format!(
                    "argument #{index}, of shape {shape:?}, is no {ty}"
                )));
            }
            self.values[parameter.id().index()] = Some(value).filter(|_| !parameter.is_unused());
        }
        Ok(())
    }

    fn evaluate(&mut self, op: Op<'m>) -> Evaluated {
        let operands: Result<SmallVec<[Tensor; 3]>, Fault> =
            op.operands().ids().map(|id| self.value(id)).collect();
        let mut operands = operands?;
        self.interpreter.disturb(op, &mut operands);
        let mut values =
            op.evaluate(&operands, self).map_err(|fault| self.blame(op, &operands, fault))?;
        self.interpreter.disturb(op, &mut values);
        if values.len() < op.results().len() {
            return Err(Fault::unsupported("an op that yields too few values"));
        }
        if self.interpreter.step_limit.is_some() {
            let touched =
                if op.has(Traits::TERMINATOR | Traits::CONSTANT) { &[] } else { &values[..] };
            let bytes = touched.iter().chain(&operands).map(stored_bytes).max().unwrap_or(0);
            self.charge(Interpreter::STEPS_PER_OP.saturating_add(bytes))?;
        }
        Ok(values)
    }

    /// Adds to the fault of a scalar op the values that it was given. Kernels do so for tensors.
    #[cold]
    fn blame(&self, op: Op<'m>, operands: &[Tensor], fault: Fault) -> Fault {
        let is_scalar = |value: Value| value.ty().is_int() || value.ty().is_float();
        let is_own = self.interpreter.culprit.is_none() && !op.has_regions() && op.is_pure();
        if !is_own || !op.operands().all(is_scalar) {
            return fault;
        }
        fault.for_values(operands.iter().map(|operand| match operand.has_poison() {
            true => "poison".into(),
            false => operand.element().show(&operand.get(0), true),
        }))
    }
}

impl Machine for Frame<'_, '_> {
    fn is_folding(&self) -> bool {
        self.interpreter.is_folding
    }

    fn charge(&mut self, steps: u64) -> Result<(), Fault> {
        self.interpreter.charge(steps)
    }

    fn warn(&mut self, op: OpId, fault: Fault) {
        self.interpreter.warn(self.body.op(op), &fault);
    }

    fn run_region(&mut self, region: RegionId, arguments: Values) -> Result<Exit, Fault> {
        self.run(self.body.region(region), arguments)
    }

    fn value(&mut self, value: ValueId) -> Result<Tensor, Fault> {
        let known = self.values[value.index()].clone();
        known.ok_or(Fault::unsupported("a use of a value that has not been computed"))
    }

    fn branch(&mut self, successor: usize) -> Result<(), Fault> {
        self.branch = Some(successor);
        Ok(())
    }

    fn call(&mut self, function: &Text, arguments: Values) -> Evaluated {
        self.interpreter.call_function(function, arguments)
    }

    fn variable(&mut self, name: &Text) -> Result<&mut Option<Tensor>, Fault> {
        self.interpreter.variable(name)
    }
}
