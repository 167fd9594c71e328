//! Evaluation: one function per op serves folding and interpreting alike.

mod compile;
mod grid;
mod host;

use foldir_numeric::{Context, Element, Fault, Limits, Tensor};
use smallvec::{SmallVec, smallvec};

pub use self::grid::GridArgument;
pub use self::host::{Exit, Folder, Host};
use crate::{Op, OpDef, Operands, Region, ScalarFunction, Text, Traits, Type};

/// What interpreting one op costs beyond its elements, in the steps of a [`Context`].
pub const STEPS_PER_OP: u64 = 2048;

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

/// What an evaluator works with: its operands' values, the context for its kernels, and the host.
pub struct Eval<'e> {
    op: Op<'e>,
    operands: &'e mut [Tensor],
    context: &'e Context,
    host: &'e mut dyn Host,
}

impl<'e> Eval<'e> {
    /// The values of the first `N` operands, which the op must have.
    #[inline]
    pub fn operands<const N: usize>(&self) -> &[Tensor; N] {
        self.operands.first_chunk().expect("the op's operands have been verified")
    }

    /// The values of all operands.
    pub fn all_operands(&self) -> &[Tensor] {
        self.operands
    }

    /// The values of a group of the op's operands.
    pub fn group(&self, group: Operands<'_>) -> &[Tensor] {
        &self.operands[self.op.position_of(&group)..][..group.len()]
    }

    /// Takes the value of the operand at `position` away, to update it. Its memory is reused if
    /// nothing else needs the old value.
    pub fn take(&mut self, position: usize) -> Tensor {
        std::mem::take(&mut self.operands[position])
    }

    /// [Takes](Self::take) the values of a group of operands.
    pub fn take_group(&mut self, group: Operands<'_>) -> Values {
        (self.op.position_of(&group)..).take(group.len()).map(|at| self.take(at)).collect()
    }

    /// How values of `ty`, or its elements, are held.
    #[inline]
    pub fn element(&self, ty: Type) -> Result<Element, Fault> {
        ty.storage().ok_or_else(|| Fault::unsupported(format!("values of type {ty}")))
    }

    /// The limits, which kernels take.
    #[inline]
    pub fn context(&self) -> &'e Context {
        self.context
    }

    /// Accounts for `steps` of work that no kernel counts, before they are taken.
    #[inline]
    pub fn charge(&self, steps: u64) -> Result<(), Fault> {
        self.context.charge(steps)
    }

    /// Whether results are to become constants. An evaluator may then give any value for poison.
    #[inline]
    pub fn is_folding(&self) -> bool {
        self.host.is_folding()
    }

    /// The host, for what goes beyond arithmetic.
    pub fn host(&mut self) -> &mut dyn Host {
        self.host
    }

    /// Runs one of the op's regions, and gives what its terminator yields.
    pub fn run(&mut self, region: Region<'_>, arguments: Values) -> Evaluated {
        Ok(self.host.run_region(region.id(), arguments, self.context)?.values)
    }

    /// What the [`ScalarFunction`] of `op`, which may be any op, makes of whole tensors.
    pub fn apply(&self, op: Op<'_>, operands: &[Tensor]) -> Evaluated {
        let function = op.interface::<ScalarFunction>().ok_or(Fault::unsupported(op.name()))?;
        function.expand(op, operands, self.is_folding(), |operation, operands| {
            operation.apply(operands, self.context)
        })
    }

    /// Calls a function.
    pub fn call(&mut self, function: &Text, arguments: Values) -> Evaluated {
        self.host.call(function, arguments, self.context)
    }
}

impl OpDef {
    /// Whether such ops have `evaluate` or a [`ScalarFunction`].
    #[inline]
    pub fn has_evaluator(&self) -> bool {
        self.evaluate.is_some() || self.implements::<ScalarFunction>()
    }
}

impl Op<'_> {
    /// Whether [`Op::evaluate`] knows this kind of op.
    pub fn has_evaluator(self) -> bool {
        self.def().has_evaluator() || self.has(Traits::CONSTANT)
    }

    /// The op's results, from one value for each operand, within the limits of one fold.
    pub fn evaluate(self, operands: &[Tensor], host: &mut dyn Host) -> Evaluated {
        self.evaluate_in(&mut SmallVec::<[_; 3]>::from(operands), &Context::new(Limits::FOLD), host)
    }

    /// The op's results, from one value for each operand, which it may [take](Eval::take). They are
    /// checked against its types, and none keeps alive much more memory than it needs.
    #[inline]
    pub fn evaluate_in(
        self,
        operands: &mut [Tensor],
        context: &Context,
        host: &mut dyn Host,
    ) -> Evaluated {
        let mut values = match self.constant_attribute() {
            _ if self.def().has_evaluator() => {
                check_widths(operands)?;
                let evaluate = self.def().evaluate.unwrap_or(apply_scalar_function);
                let values = evaluate(self, &mut Eval { op: self, operands, context, host })?;
                check_widths(&values).map(|()| values)?
            }
            Some(constant) => one(constant
                .to_tensor()
                .ok_or(Fault::unsupported("a constant that is elided, or not dense numbers")))?,
            None if self.has(Traits::TERMINATOR) => {
                operands.iter_mut().map(std::mem::take).collect()
            }
            None => return Err(Fault::unsupported(format!("evaluating {}", self.name()))),
        };
        for (result, value) in self.results().zip(&mut values) {
            let ty = result.ty();
            if !ty.admits(value.shape()) {
                let shape = value.shape();
                return Err(Fault::undefined(format!("a result of shape {shape:?} is no {ty}")));
            }
            if ty.storage().is_some_and(|element| element != value.element()) {
                return Err(Fault::unsupported(format!("a result of type {ty}")));
            }
            if value.rank() > 0 && !self.has(Traits::CONSTANT) {
                *value = std::mem::take(value).unpinned(context)?;
            }
        }
        Ok(values)
    }
}

fn apply_scalar_function(op: Op<'_>, eval: &mut Eval<'_>) -> Evaluated {
    let Some(function) = op.interface::<ScalarFunction>() else {
        return Err(Fault::unsupported(format!(
            "{} on {}",
            op.name(),
            op.operand(0).ty().element()
        )));
    };
    function.evaluate(op, eval)
}

#[inline]
fn check_widths(values: &[Tensor]) -> Result<(), Fault> {
    let fit = values.iter().all(|value| value.element().width() <= MAX_EVALUATED_WIDTH);
    if fit { Ok(()) } else { Err(Fault::limit("the width of an integer")) }
}
