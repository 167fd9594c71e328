//! Evaluation: one function per op serves folding and interpreting alike.

use foldir_numeric::{Element, Fault, Tensor};
use smallvec::{SmallVec, smallvec};

use crate::{Op, OpId, Operands, Region, RegionId, Text, Traits, Type, ValueId};

/// The most scalar steps that one fold may take. A fuzzer would take that long for a hang.
pub const MAX_FOLD_WORK: u64 = if cfg!(fuzzing) { 1 << 22 } else { 1 << 34 };

/// The widest integers that are computed with. The work grows faster than the width.
const MAX_EVALUATED_WIDTH: u32 = 1 << 16;

/// The values of an op's results. A scalar is a tensor of rank 0.
pub type Values = SmallVec<[Tensor; 1]>;

/// The values of an op's results, or why it has none.
pub type Evaluated = Result<Values, Fault>;

/// The outcome of an op with one result, from a kernel's.
#[inline]
pub fn one(result: Result<Tensor, Fault>) -> Evaluated {
    Ok(smallvec![result?])
}

/// How control left a region.
pub struct Exit {
    /// The terminator.
    pub terminator: OpId,
    /// What it evaluated to: its operands, unless it has an evaluator.
    pub values: Values,
}

/// What an evaluator can ask of whoever runs it. The defaults are those of a lone fold.
pub trait Machine {
    /// Whether results are to become constants. An evaluator may then give any value for poison.
    fn is_folding(&self) -> bool {
        true
    }

    /// Accounts for `steps` scalar steps, before they are taken.
    fn charge(&mut self, steps: u64) -> Result<(), Fault> {
        if steps <= MAX_FOLD_WORK { Ok(()) } else { Err(Fault::limit("the work of one fold")) }
    }

    /// Notes that the op was given a result where its dialect defines none.
    fn warn(&mut self, _op: OpId, _fault: Fault) {}

    /// Runs a region of the op that is being evaluated.
    fn run_region(&mut self, _region: RegionId, _arguments: Values) -> Result<Exit, Fault> {
        Err(Fault::unsupported("running a region in this fold"))
    }

    /// The value of something that a region of the op being evaluated uses from outside.
    fn value(&mut self, _value: ValueId) -> Result<Tensor, Fault> {
        Err(Fault::unsupported("looking into a region in this fold"))
    }

    /// Continues at this successor of the terminator that is being evaluated. The evaluator's
    /// values become that block's arguments.
    fn branch(&mut self, _successor: usize) -> Result<(), Fault> {
        Err(Fault::unsupported("branching in this fold"))
    }

    /// Calls a function.
    fn call(&mut self, _function: &Text, _arguments: Values) -> Evaluated {
        Err(Fault::unsupported("calling a function in this fold"))
    }

    /// The current value of a global variable: at first, what the op that defines that symbol
    /// evaluates to, if anything.
    fn variable(&mut self, _name: &Text) -> Result<&mut Option<Tensor>, Fault> {
        Err(Fault::unsupported("using a variable in this fold"))
    }
}

/// The [`Machine`] that folds one op.
pub struct Folder;

impl Machine for Folder {}

/// What an evaluator works with: its operands' values, and the machine.
pub struct Eval<'e> {
    op: Op<'e>,
    operands: &'e [Tensor],
    machine: &'e mut dyn Machine,
}

impl<'e> Eval<'e> {
    /// The values of the first `N` operands, which the op must have.
    #[inline]
    pub fn operands<const N: usize>(&self) -> &'e [Tensor; N] {
        self.operands.first_chunk().expect("the op's operands have been verified")
    }

    /// The values of all operands.
    pub fn all_operands(&self) -> &'e [Tensor] {
        self.operands
    }

    /// The values of a group of the op's operands.
    pub fn group(&self, group: Operands<'_>) -> &'e [Tensor] {
        &self.operands[self.op.position_of(&group)..][..group.len()]
    }

    /// How values of `ty`, or its elements, are held.
    #[inline]
    pub fn element(&self, ty: Type) -> Result<Element, Fault> {
        ty.storage().ok_or_else(|| Fault::unsupported(format!("values of type {ty}")))
    }

    /// The machine, for what goes beyond arithmetic.
    pub fn machine(&mut self) -> &mut dyn Machine {
        self.machine
    }

    /// Runs one of the op's regions, and gives what its terminator yields.
    pub fn run(&mut self, region: Region<'_>, arguments: Values) -> Evaluated {
        Ok(self.machine.run_region(region.id(), arguments)?.values)
    }
}

impl Op<'_> {
    /// Whether [`Op::evaluate`] knows this kind of op.
    pub fn has_evaluator(self) -> bool {
        self.def().evaluate.is_some() || self.has(Traits::CONSTANT)
    }

    /// The op's results, from one value for each operand. They are checked against its types.
    #[inline]
    pub fn evaluate(self, operands: &[Tensor], machine: &mut dyn Machine) -> Evaluated {
        let values = match (self.def().evaluate, self.constant_attribute()) {
            (Some(evaluate), _) => {
                check_widths(operands)?;
                let values = evaluate(self, &mut Eval { op: self, operands, machine })?;
                check_widths(&values).map(|()| values)?
            }
            (None, Some(constant)) => one(constant
                .to_tensor()
                .ok_or(Fault::unsupported("a constant that is elided, or not dense numbers")))?,
            (None, None) if self.has(Traits::TERMINATOR) => operands.iter().cloned().collect(),
            (None, None) => return Err(Fault::unsupported(format!("evaluating {}", self.name()))),
        };
        for (result, value) in self.results().zip(&values) {
            let ty = result.ty();
            if !ty.admits(value.shape()) {
                let shape = value.shape();
                return Err(Fault::undefined(format!("a result of shape {shape:?} is no {ty}")));
            }
            if ty.storage().is_some_and(|element| element != value.element()) {
                return Err(Fault::unsupported(format!("a result of type {ty}")));
            }
        }
        Ok(values)
    }
}

#[inline]
fn check_widths(values: &[Tensor]) -> Result<(), Fault> {
    let fit = values.iter().all(|value| value.element().width() <= MAX_EVALUATED_WIDTH);
    if fit { Ok(()) } else { Err(Fault::limit("the width of an integer")) }
}
