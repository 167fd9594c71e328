//! The ops that a merge removes: those that only scale or offset a value by a constant.

use foldir_ir::{Linear, Op, Type, Value, require};
use foldir_numeric::FloatFormat;

use super::coefficient::{along_axes, along_loops, negated_if, shrunk};
use super::constants::{Change, Merged};

/// How far beyond a source the conversion back to a narrower format is looked for.
const MAX_STEPS_TO_CONVERSION: usize = 8;

/// The format of `ty`, if it is one for arithmetic. Narrower floats hold quantized data.
pub(super) fn format_of(ty: Type) -> Option<FloatFormat> {
    use FloatFormat::{BF16, F16, F32, F64};
    ty.element().float_format().filter(|format| matches!(format, BF16 | F16 | F32 | F64))
}

/// How `op` is linear, if it is, and in floats alone.
pub(super) fn linear(op: Op<'_>) -> Option<Linear> {
    require(op.results().len() == 1 && format_of(op.ty()).is_some() && op.is_pure())?;
    let linear = Linear::of(op)?;
    let are_floats = linear.factors().all(|(_, own)| format_of(op.operand(own.0).ty()).is_some());
    are_floats.then_some(linear)
}

/// An op that gives `input`, changed by `constant`.
pub(super) struct Source<'a> {
    pub(super) op: Op<'a>,
    pub(super) input: Value<'a>,
    pub(super) constant: Value<'a>,
    pub(super) is_scale: bool,
    is_negated: bool,
    linear: Linear,
}

impl<'a> Source<'a> {
    /// A quick test that most other ops fail.
    pub(super) fn may_be(op: Op<'_>) -> bool {
        let is_float_constant =
            |operand: Value| operand.is_constant() && format_of(operand.ty()).is_some();
        op.operands().len() > 1 && op.operands().any(is_float_constant)
    }

    pub(super) fn of(op: Op<'a>) -> Option<Self> {
        let linear = linear(op)?;
        let [mut varying, mut fixed] = linear.factors().collect::<Vec<_>>()[..] else {
            return None;
        };
        require(linear.terms.iter().all(|term| !term.has_gaps))?;
        if op.operand(varying.1.0).is_constant() {
            std::mem::swap(&mut varying, &mut fixed);
        }
        let ((term, (input, subscripts)), (fixed_term, (constant, fixed_subscripts))) =
            (varying, fixed);
        let (input, constant) = (op.operand(*input), op.operand(*constant));
        let is_in_place = subscripts.loops == linear.result.loops
            && subscripts.loops.iter().all(Option::is_some)
            && subscripts.reshaped == linear.result.reshaped;
        require(is_in_place && input.ty() == op.ty() && !term.is_negated)?;
        require(constant.is_constant() && !input.is_constant() && !op.is_unused())?;
        require(linear.summed_axes(fixed_subscripts).is_empty())?;
        let (is_scale, is_negated) = (linear.terms.len() == 1, fixed_term.is_negated);
        Some(Self { op, input, constant, is_scale, is_negated, linear })
    }

    /// What the op does to its input.
    pub(super) fn change(&self, merged: &Merged) -> Option<Change> {
        let Self { op, constant, linear, .. } = self;
        let (_, (_, subscripts)) =
            linear.factors().find(|(_, own)| op.operand(own.0) == *constant)?;
        let (values, shape) = (merged.get(*constant)?.value()?, op.ty().tensor_shape()?);
        let own_shape = constant.ty().tensor_shape()?;
        let values = along_loops(&values, own_shape, subscripts, linear.loop_count())?;
        // Before it is shrunk, it must fit: a splat too could stretch a dynamic extent.
        let values = along_axes(&values, shape, &linear.result)?;
        let values = negated_if(self.is_negated, shrunk(values)?)?;
        Some(if self.is_scale { Change::Scale(values) } else { Change::Offset(values) })
    }

    /// The format in which the result ends up, if only scales and offsets come before a conversion.
    /// A batch norm in a model of f16 is computed in f32, between two conversions.
    pub(super) fn final_format(&self) -> Option<FloatFormat> {
        let mut op = self.op;
        for _ in 0..MAX_STEPS_TO_CONVERSION {
            let result = Some(op.result_at(0)).filter(|result| result.has_one_use())?;
            op = result.users().next()?;
            let terms = linear(op)?.terms;
            if terms.len() == 1 && terms[0].factors.len() == 1 {
                if op.ty().element() != result.ty().element() {
                    return format_of(op.ty());
                }
            } else {
                Self::of(op)?;
            }
        }
        None
    }
}
