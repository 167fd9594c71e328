//! Compiling scalar ops to a [`Program`].
//!
//! It happens when the values from outside are known, so those become the program's inputs, and an
//! op that needs only them is evaluated here, once.

use foldhash::HashMap;
use foldir_numeric::{Code, Fault, Int, IntOp, NoWrap, Program, Register, Tensor};

use super::{Eval, STEPS_PER_OP, Values};
use crate::interfaces::index_conversions;
use crate::{
    AffineExpr, AffineOp, Op, Region, STORED_INDEX_WIDTH, ScalarForm, ScalarFunction, Traits, Type,
    Value, ValueId,
};

/// The work in compiling one op.
const STEPS_TO_COMPILE: u64 = 4 * STEPS_PER_OP;

/// Its methods give `None` for what does not compile.
pub(super) struct Compiler<'c, 'e> {
    eval: &'c mut Eval<'e>,
    pub(super) program: Program,
    /// The values that are the same wherever and whenever the program runs.
    known: HashMap<ValueId, Tensor>,
    pub(super) registers: HashMap<ValueId, Register>,
}

impl Eval<'_> {
    /// The results of the op, which has a [`ScalarForm`], from running it as compiled code. There
    /// are none if it does not compile, or meets poison or undefined behaviour: the evaluator must
    /// then go through it step by step.
    pub fn run_compiled(&mut self) -> Result<Option<Values>, Fault> {
        let (op, context) = (self.op, self.context);
        let is_scalar = op.operands().chain(op.results()).all(|value| is_scalar(value.ty()));
        if !is_scalar || !self.host.allows_compiling() {
            return Ok(None);
        }
        let known = op.operands().ids().zip(self.operands.iter().cloned()).collect();
        let (mut compiler, mut code) = (Compiler { known, ..Compiler::new(self) }, Code::default());
        let Some(results) = compiler.op(op, &mut code) else { return Ok(None) };
        Ok(compiler.program.run(&code, &results, context)?.map(Values::from_vec))
    }
}

fn is_scalar(ty: Type) -> bool {
    !ty.is_shaped() && ty.has_builtin_numbers()
}

impl<'c, 'e> Compiler<'c, 'e> {
    pub(super) fn new(eval: &'c mut Eval<'e>) -> Self {
        let (program, known, registers) = Default::default();
        Self { eval, program, known, registers }
    }

    /// Adds the ops of `region` to `code`, and gives what it yields. Any arguments beyond these,
    /// and its loop counters, have their registers already.
    pub(super) fn region(
        &mut self,
        region: Region<'_>,
        arguments: &[Register],
        code: &mut Code,
    ) -> Option<Vec<Register>> {
        let Some(block) = region.entry() else { return Some(Vec::new()) };
        self.registers.extend(block.arguments().map(Value::id).zip(arguments.iter().copied()));
        for op in block.ops().filter(|op| !op.has(Traits::LOOP_COUNTER)) {
            self.eval.charge(STEPS_TO_COMPILE).ok()?;
            if op.has(Traits::TERMINATOR) {
                let only_yields = !op.has_evaluator() && op.successors().len() == 0;
                return only_yields.then(|| self.registers_of(op.operands()))?;
            }
            if let Some(values) = self.evaluate_once(op) {
                self.known.extend(op.results().map(Value::id).zip(values));
            } else {
                let results = self.op(op, code)?;
                self.registers.extend(op.results().map(Value::id).zip(results));
            }
        }
        None
    }

    /// The results of `op`, if they are cheap to find and the same every time.
    fn evaluate_once(&mut self, op: Op<'_>) -> Option<Values> {
        let is_cheap =
            op.has(Traits::CONSTANT) || op.results().all(|result| is_scalar(result.ty()));
        (is_cheap && !op.has_regions() && op.is_pure()).then_some(())?;
        let mut operands =
            op.operands().map(|value| self.known(value)).collect::<Option<Values>>()?;
        op.evaluate_in(&mut operands, self.eval.context, self.eval.host).ok()
    }

    fn known(&mut self, value: Value<'_>) -> Option<Tensor> {
        let id = value.id();
        if !self.known.contains_key(&id) && !self.registers.contains_key(&id) {
            self.known.insert(id, self.eval.host.value(id).ok()?);
        }
        self.known.get(&id).cloned()
    }

    fn register(&mut self, value: Value<'_>) -> Option<Register> {
        if !self.registers.contains_key(&value.id()) {
            let scalar = self.known(value).filter(|_| is_scalar(value.ty()))?;
            self.registers.insert(value.id(), self.program.element(scalar)?);
        }
        self.registers.get(&value.id()).copied()
    }

    fn registers_of<'a>(
        &mut self,
        values: impl IntoIterator<Item = Value<'a>>,
    ) -> Option<Vec<Register>> {
        values.into_iter().map(|value| self.register(value)).collect()
    }

    /// New registers for the types of `values`.
    fn variables<'a>(&mut self, values: impl Iterator<Item = Value<'a>>) -> Option<Vec<Register>> {
        let storage = |ty: Type| ty.storage().filter(|_| is_scalar(ty));
        values.map(|value| self.program.register(storage(value.ty())?)).collect()
    }

    /// New registers that start with `values`.
    fn variables_from<'a>(
        &mut self,
        values: impl Iterator<Item = Value<'a>> + Clone,
        code: &mut Code,
    ) -> Option<Vec<Register>> {
        let (variables, values) = (self.variables(values.clone())?, self.registers_of(values)?);
        self.program.assign(code, &variables, &values);
        Some(variables)
    }

    /// Adds `region` to `code`, and the assignment of what it yields to `targets`.
    fn region_into(
        &mut self,
        targets: &[Register],
        region: Region<'_>,
        arguments: &[Register],
        mut code: Code,
    ) -> Option<Code> {
        let yielded = self.region(region, arguments, &mut code)?;
        self.program.assign(&mut code, targets, &yielded);
        Some(code)
    }

    /// Adds `expression` to `code`. An overflow makes poison, and so goes to the evaluator.
    fn affine(
        &mut self,
        expression: &AffineExpr,
        inputs @ (dims, symbols): (&[Register], &[Register]),
        code: &mut Code,
    ) -> Option<Register> {
        let (op, sides) = match expression {
            AffineExpr::Dim(index) => return Some(dims[*index]),
            AffineExpr::Symbol(index) => return Some(symbols[*index]),
            AffineExpr::Constant(number) => {
                let bits = Int::from_i64(STORED_INDEX_WIDTH, *number);
                return self.program.element(Tensor::scalar(Type::INDEX.storage()?, bits));
            }
            AffineExpr::Binary(op, sides) => (op, sides),
        };
        let (a, b) = (self.affine(&sides.0, inputs, code)?, self.affine(&sides.1, inputs, code)?);
        let mut apply = |op: IntOp, a, b| self.program.apply(code, &op.into(), &[a, b]);
        let checked = NoWrap::reading(true);
        match op {
            AffineOp::Add => apply(IntOp::Add(checked), a, b),
            AffineOp::Mul => apply(IntOp::Mul(checked), a, b),
            AffineOp::FloorDiv => apply(IntOp::FloorDiv, a, b),
            AffineOp::CeilDiv => apply(IntOp::CeilDiv { signed: true }, a, b),
            AffineOp::Mod => {
                matches!(sides.1, AffineExpr::Constant(1..)).then_some(())?;
                let quotient = apply(IntOp::FloorDiv, a, b)?;
                let multiple = apply(IntOp::Mul(checked), quotient, b)?;
                apply(IntOp::Sub(checked), a, multiple)
            }
        }
    }

    /// Adds `op` to `code`, and gives its results.
    fn op(&mut self, op: Op<'_>, code: &mut Code) -> Option<Vec<Register>> {
        if let Some(function) = op.interface::<ScalarFunction>() {
            let operands = self.registers_of(op.operands().take(function.arity()))?;
            let results =
                function.expand(op, &operands, self.eval.is_folding(), |operation, operands| {
                    let operands = Vec::from_iter(operands.iter().map(|&&register| register));
                    self.program
                        .apply(code, operation, &operands)
                        .ok_or(Fault::unsupported("compiling"))
                });
            return Some(results.ok()?.into_vec());
        }
        match op.interface::<ScalarForm>()? {
            ScalarForm::Read { tensor, indices } => {
                let (tensor, indices) = (self.known(tensor)?, self.registers_of(indices)?);
                Some(vec![self.program.read(code, tensor, &indices)?])
            }
            ScalarForm::Affine { map, combine } => {
                (op.index_width() == STORED_INDEX_WIDTH).then_some(())?;
                let inputs = self.registers_of(op.operands())?;
                let results =
                    map.results.iter().map(|own| self.affine(own, inputs.split_at(map.dims), code));
                let results: Vec<_> = results.collect::<Option<_>>()?;
                let Some(combine) = combine else { return Some(results) };
                let step = |a, &b| self.program.apply(code, &combine.into(), &[a, b]);
                Some(vec![results[1..].iter().try_fold(results[0], step)?])
            }
            ScalarForm::Require(condition) => {
                code.require(self.register(condition)?);
                Some(Vec::new())
            }
            ScalarForm::Branch { condition, sides } => {
                let (condition, results) =
                    (self.register(condition)?, self.variables(op.results())?);
                let [yes, no] =
                    sides.map(|side| self.region_into(&results, side, &[], Code::default()));
                code.branch(condition, [yes?, no?]);
                Some(results)
            }
            ScalarForm::CountedLoop { bounds, signed, initial, body } => {
                let conversions = index_conversions(op, bounds[0].ty());
                let convert =
                    |this: &mut Self, way: usize, value, code: &mut Code| match &conversions {
                        Some(conversions) => this.program.apply(code, &conversions[way], &[value]),
                        None => Some(value),
                    };
                let [lower, upper, step] = bounds.map(|bound| {
                    let held = self.register(bound)?;
                    convert(self, 0, held, code)
                });
                let (counter, mut trip) =
                    (self.program.register(lower?.element())?, Code::default());
                let carried = self.variables_from(initial, code)?;
                let arguments = [&[convert(self, 1, counter, &mut trip)?], &carried[..]].concat();
                let trip = self.region_into(&carried, body, &arguments, trip)?;
                code.count([lower?, upper?, step?], signed, counter, trip, &carried);
                Some(carried)
            }
            ScalarForm::ConditionalLoop { initial, head, body } => {
                let (carried, mut test) = (self.variables_from(initial, code)?, Code::default());
                let yielded = self.region(head, &carried, &mut test)?;
                let (&condition, results) = yielded.split_first()?;
                let trip = self.region_into(&carried, body, results, Code::default())?;
                code.repeat(test, condition, trip, results);
                Some(results.to_vec())
            }
        }
    }
}
