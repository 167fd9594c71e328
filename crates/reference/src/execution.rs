//! Runs functions, regions and blocks, and hands each op to its dialect.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use foldir_ir::{Block, Module, Op, Region, SymbolTable, Text, Traits, Type, ValueId};

use super::step::Step;
use super::{
    Outcome, Stop, Value, affine, arith, complex, control, linalg, math, quant, require, tensor,
    tm_tensor, tosa, unsupported,
};

/// How deeply regions and calls may nest.
const MAX_DEPTH: u32 = 64;

/// The state of a whole run.
pub(super) struct Execution<'a> {
    pub(super) symbols: SymbolTable<'a>,
    /// The variables that have been written.
    pub(super) variables: RefCell<HashMap<Text, Value>>,
    steps_left: Cell<u64>,
    depth: Cell<u32>,
}

impl<'a> Execution<'a> {
    pub(super) fn new(module: &'a Module, steps: u64) -> Outcome<Self> {
        let symbols = SymbolTable::new(module.op());
        Ok(Self { symbols, variables: <_>::default(), steps_left: steps.into(), depth: 0.into() })
    }

    /// Accounts for scalar steps before they are taken.
    pub(super) fn charge(&self, steps: u64) -> Outcome<()> {
        let left = self.steps_left.get().checked_sub(steps);
        self.steps_left.set(left.ok_or_else(|| Stop::Limit("too many steps".into()))?);
        Ok(())
    }

    pub(super) fn call(&self, name: &[u8], arguments: Vec<Value>) -> Outcome<Vec<Value>> {
        let body = self.symbols.get(name).and_then(|function| function.regions().next());
        let Some(body) = body.filter(|body| !body.is_empty()) else {
            return Err(unsupported(format_args!("@{} has no body", name.escape_ascii())));
        };
        Frame { execution: self, values: RefCell::default(), point: RefCell::default() }
            .run(body, arguments)
    }
}

/// The state of one call.
pub(super) struct Frame<'a> {
    pub(super) execution: &'a Execution<'a>,
    values: RefCell<HashMap<ValueId, Value>>,
    /// The counters of the innermost structured op that is running.
    point: RefCell<Vec<i64>>,
}

impl<'a> Frame<'a> {
    /// Runs `region`, and gives the operands of the terminator that leaves it.
    pub(super) fn run(&self, region: Region<'a>, arguments: Vec<Value>) -> Outcome<Vec<Value>> {
        let Some(entry) = region.entry() else { return Ok(Vec::new()) };
        let depth = self.execution.depth.get();
        if depth == MAX_DEPTH {
            return Err(Stop::Limit("calls and regions nest too deeply".into()));
        }
        self.execution.depth.set(depth + 1);
        let results = self.run_from(entry, arguments);
        self.execution.depth.set(depth);
        results
    }

    /// Does `run` with `point` for the counters.
    pub(super) fn at_point<T>(&self, point: Vec<i64>, run: impl FnOnce() -> T) -> T {
        let outer = self.point.replace(point);
        let outcome = run();
        self.point.replace(outer);
        outcome
    }

    pub(super) fn counter(&self, dim: i64) -> Outcome<i64> {
        self.point.borrow().get(dim as usize).copied().ok_or_else(|| unsupported("such a loop"))
    }

    fn run_from(&self, mut block: Block<'a>, mut arguments: Vec<Value>) -> Outcome<Vec<Value>> {
        loop {
            self.bind(block.arguments(), arguments)?;
            for op in block.ops().filter(|op| !op.has(Traits::TERMINATOR)) {
                self.execute(op).map_err(|stop| match stop {
                    Stop::Undefined(why) => Stop::Undefined(format!("{}: {why}", op.name())),
                    stop => stop,
                })?;
            }
            let terminator = block.last_op().filter(|op| op.has(Traits::TERMINATOR));
            let terminator = terminator.ok_or_else(|| unsupported("a block without an end"))?;
            let step = self.step(terminator)?;
            let Some(jump) = control::branch(terminator, &step)? else { return Ok(step.operands) };
            (block, arguments) = jump;
        }
    }

    /// `op` with the current values of its operands.
    pub(super) fn step(&self, op: Op<'a>) -> Outcome<Step<'_>> {
        self.execution.charge(1)?;
        let values = self.values.borrow();
        let operands: Option<_> = op.operands().ids().map(|id| values.get(&id).cloned()).collect();
        let operands = operands.ok_or_else(|| unsupported("a use before its definition"))?;
        Ok(Step { op, operands, frame: self })
    }

    fn execute(&self, op: Op<'a>) -> Outcome<()> {
        let step = self.step(op)?;
        let results = match op.name().split_once('.') {
            Some(("arith" | "ub" | "vector", _)) => arith::evaluate(&step),
            Some(("index", name)) => arith::index::evaluate(&step, name).map(|result| vec![result]),
            Some(("affine", name)) => affine::evaluate(&step, name),
            Some(("complex", name)) => complex::evaluate(&step, name).map(|result| vec![result]),
            Some(("math", name)) => math::evaluate(&step, name),
            Some(("quant", name)) => quant::evaluate(&step, name).map(|result| vec![result]),
            Some(("tm_tensor", name)) => tm_tensor::evaluate(&step, name),
            Some(("func" | "cf" | "scf", _)) => control::evaluate(&step),
            Some(("linalg", name)) => linalg::evaluate(&step, name),
            Some(("tensor", name)) => tensor::evaluate(&step, name).map(|result| vec![result]),
            Some(("tosa", name)) => tosa::evaluate(&step, name),
            _ => Err(step.unknown()),
        };
        self.bind(op.results(), results?)
    }

    fn bind(
        &self,
        names: impl ExactSizeIterator<Item = foldir_ir::Value<'a>>,
        values: Vec<Value>,
    ) -> Outcome<()> {
        require(names.len() == values.len(), "the number of values is wrong")?;
        for (name, mut value) in names.zip(values) {
            let ty = name.ty();
            require(ty.admits(value.shape()), "a value does not have the shape of its type")?;
            if ty.storage().is_some_and(|element| element != value.element()) {
                return Err(unsupported(format_args!("{:?} as {ty}", value.element())));
            }
            let width =
                name.block().and_then(|block| block.first_op()).map_or(64, |op| op.index_width());
            // An `index` is held in 64 bits, sign-extended from its own width.
            if ty.element() == Type::INDEX && width != 64 {
                let scalars =
                    value.scalars().iter().map(|scalar| scalar.resized(width).resized(64));
                value = Value::new(value.element(), value.shape(), scalars.collect())?;
            }
            self.values.borrow_mut().insert(name.id(), value);
        }
        Ok(())
    }
}
