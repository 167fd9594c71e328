//! The values of one running function.

use std::rc::Rc;

use foldir_ir::{
    Block, Body, Evaluated, Exit, Host, Op, OpId, Region, RegionId, Text, Traits, Value, ValueId,
    Values,
};
use foldir_numeric::{Context, Fault, Tensor};
use smallvec::SmallVec;

use super::{Interpreter, Lifetimes};

/// The work for each element of a new result whose evaluator has counted none.
const STEPS_PER_UNCOUNTED_ELEMENT: u64 = 128;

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
        context: &Context,
    ) -> Evaluated {
        self.interpreter.culprit = None;
        for (input, value) in inputs {
            self.values[input.id().index()] = Some(value.clone());
        }
        let results = self.evaluate(op, context);
        inputs.iter().for_each(|(input, _)| self.values[input.id().index()] = None);
        results
    }

    pub(super) fn run(
        &mut self,
        region: Region<'m>,
        arguments: Values,
        context: &Context,
    ) -> Result<Exit, Fault> {
        let limit = self.interpreter.depth_limit;
        if self.interpreter.depth == limit {
            return Err(Fault::limit(format!("calls and regions nest more than {limit} deep")));
        }
        self.interpreter.depth += 1;
        let exit = self.run_blocks(region, arguments, context);
        self.interpreter.depth -= 1;
        exit
    }

    fn run_blocks(
        &mut self,
        region: Region<'m>,
        mut arguments: Values,
        context: &Context,
    ) -> Result<Exit, Fault> {
        let mut block = region.entry().ok_or(Fault::unsupported("running an empty region"))?;
        loop {
            let exit = self.run_block(block, arguments, context)?;
            let Some(successor) = self.branch.take() else { return Ok(exit) };
            block = self.body.op(exit.terminator).successor(successor);
            arguments = exit.values;
        }
    }

    fn run_block(
        &mut self,
        block: Block<'m>,
        arguments: Values,
        context: &Context,
    ) -> Result<Exit, Fault> {
        self.bind(block, arguments)?;
        for op in block.ops() {
            let mut values = self
                .evaluate(op, context)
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

    fn evaluate(&mut self, op: Op<'m>, context: &Context) -> Evaluated {
        let operands: Result<SmallVec<[Tensor; 3]>, Fault> =
            op.operands().ids().map(|id| self.value(id)).collect();
        let mut operands = operands?;
        for value in self.lifetimes.handed_to(op) {
            self.values[value.index()] = None;
        }
        self.interpreter.disturb(op, &mut operands);
        context.charge(Interpreter::STEPS_PER_OP)?;
        let spent = context.spent();
        let mut values = op
            .evaluate_in(&mut operands, context, self)
            .map_err(|fault| self.blame(op, &operands, fault))?;
        self.interpreter.disturb(op, &mut values);
        if values.len() < op.results().len() {
            return Err(Fault::unsupported("an op that yields too few values"));
        }
        if context.spent() == spent && !op.has(Traits::TERMINATOR) {
            for value in &mut values {
                let len = if value.is_unshared() { value.len() as u64 } else { 0 };
                context.charge(len.saturating_mul(STEPS_PER_UNCOUNTED_ELEMENT))?;
            }
        }
        Ok(values)
    }

    /// Adds to the fault of a scalar op the values that it was given. Kernels do so for tensors.
    #[cold]
    fn blame(&self, op: Op<'m>, operands: &[Tensor], fault: Fault) -> Fault {
        let is_scalar = |value: Value| !value.ty().is_shaped() && value.ty().has_builtin_numbers();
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

impl Host for Frame<'_, '_> {
    fn is_folding(&self) -> bool {
        self.interpreter.is_folding
    }

    fn allows_compiling(&self) -> bool {
        self.interpreter.disturbance.is_none()
    }

    fn warn(&mut self, op: OpId, fault: Fault) {
        self.interpreter.warn(self.body.op(op), &fault);
    }

    fn run_region(
        &mut self,
        region: RegionId,
        arguments: Values,
        context: &Context,
    ) -> Result<Exit, Fault> {
        self.run(self.body.region(region), arguments, context)
    }

    fn value(&mut self, value: ValueId) -> Result<Tensor, Fault> {
        let known = self.values[value.index()].clone();
        known.ok_or(Fault::unsupported("a use of a value that has not been computed"))
    }

    fn define(&mut self, value: ValueId, contents: Tensor) {
        self.values[value.index()] = Some(contents);
    }

    fn release(&mut self, value: ValueId) {
        self.values[value.index()] = None;
    }

    fn branch(&mut self, successor: usize) -> Result<(), Fault> {
        self.branch = Some(successor);
        Ok(())
    }

    fn call(&mut self, function: &Text, arguments: Values, context: &Context) -> Evaluated {
        self.interpreter.call_function(function, arguments, context)
    }

    fn variable(&mut self, name: &Text) -> Result<&mut Option<Tensor>, Fault> {
        self.interpreter.variable(name)
    }
}
