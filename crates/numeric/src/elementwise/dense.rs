//! Running an op over operands that are not all splats.

use std::sync::{Mutex, PoisonError};

use bytemuck::{Pod, cast_slice_mut};
use num_traits::PrimInt;
use smallvec::SmallVec;

use super::shortcut::Pipeline;
use super::{Definition, Outcome, RUN, blame, definition_cost, widest};
use crate::storage::Scratch;
use crate::tensor::{Lanes, Output, PALETTE_LEN, element_count, fill_lanes};
use crate::{Context, Element, Fault, Int, Tensor};

/// The fewest elements for which it pays to work on a palette.
const WORTH_A_PALETTE: usize = 16 * PALETTE_LEN;

/// An op, and the kind of its result.
#[derive(Clone, Copy)]
pub(super) struct Kernel<'a, const N: usize> {
    pub(super) element: Element,
    pub(super) definition: Definition<'a, N>,
    pub(super) pipeline: Option<&'a Pipeline<'a>>,
    pub(super) context: &'a Context,
}

impl<const N: usize> Kernel<'_, N> {
    /// The result in `shape`, with the poison that the op makes. It raises no fault where the mask
    /// `inherited` is true.
    pub(super) fn apply(
        self,
        operands: [&Tensor; N],
        shape: &[usize],
        inherited: Option<&Tensor>,
    ) -> Result<Tensor, Fault> {
        if let Some(result) = self.apply_to_palette(operands, shape) {
            return Ok(result);
        }
        let streamable = |operand: &Tensor| {
            Ok(operand
                .clone()
                .without_poison()
                .broadcast(shape)?
                .streamable(self.context)?
                .into_owned())
        };
        let operands: SmallVec<[_; 3]> =
            operands.into_iter().map(streamable).collect::<Result<_, Fault>>()?;
        let operands = std::array::from_fn(|index| &operands[index]);
        Pass { kernel: self, operands, inherited, poison: Mutex::default() }.run()
    }

    /// The result, if one operand has a palette, the rest are splats, and no value in that palette
    /// raises a fault: it may not occur among the elements.
    fn apply_to_palette(self, operands: [&Tensor; N], shape: &[usize]) -> Option<Tensor> {
        let mut varying = operands.into_iter().filter(|operand| operand.stored_splat().is_none());
        let is_worthwhile = self.pipeline.is_some() && element_count(shape) >= WORTH_A_PALETTE;
        let bytes = varying.next().filter(|_| is_worthwhile && varying.next().is_none())?;
        let bytes = bytes.clone().without_poison().broadcast(shape).ok()?;
        let palette = bytes.palette()?;
        let palettes = operands.map(|operand| match operand.stored_splat() {
            Some(value) => Tensor::scalar(operand.element(), value.clone()),
            None => palette.clone(),
        });
        let results = self.apply(palettes.each_ref(), palette.shape(), None).ok()?;
        bytes.with_palette(&results, self.context)
    }
}

/// A kernel at work on operands of one shape.
struct Pass<'a, const N: usize> {
    kernel: Kernel<'a, N>,
    operands: [&'a Tensor; N],
    inherited: Option<&'a Tensor>,
    /// The poison that the op itself makes, once there is any.
    poison: Mutex<Option<Output>>,
}

impl<const N: usize> Pass<'_, N> {
    fn run(self) -> Result<Tensor, Fault> {
        let Kernel { element, pipeline, context, .. } = self.kernel;
        let widest = widest(&self.operands, element);
        let cost = pipeline.map_or(definition_cost(widest), |pipeline| pipeline.shortcut.cost);
        let mut output = Output::new(element, self.operands[0].shape(), &self.operands, context)?;
        context.charge_each(self.operands[0].len(), cost)?;
        let run_len = RUN * 8 / widest.lane_bytes().max(8);
        let cost_per_byte = cost.div_ceil(element.lane_bytes());
        output.fill(run_len, cost_per_byte, |start, out| self.fill_run(start, out))?;
        Ok(match self.poison.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Some(mask) => output.finish().with_poison(mask.finish()),
            None => output.finish(),
        })
    }

    fn fill_run(&self, start: usize, out: &mut [u8]) -> Result<(), Fault> {
        let lane_bytes = self.kernel.element.lane_bytes();
        let run = start..start + out.len() / lane_bytes;
        let loaded: [Lanes<u8>; N] = self.operands.map(|operand| operand.lanes(run.clone()));
        let inputs = loaded.each_ref().map(|lanes| &lanes[..]);
        let deferred = self.kernel.pipeline.map(|fast| fast.run(&inputs, out, run.len()));
        let mut flags = match deferred {
            Some(None) => return Ok(()),
            Some(Some(deferred)) => deferred,
            None => Scratch::filled(run.len(), 1),
        };
        let defers_only_failures =
            self.kernel.pipeline.is_some_and(|fast| fast.shortcut.defers_only_failures);
        // Each flag turns from saying that its element is deferred to saying that it is poison.
        let inherited = self.inherited.map(|mask| mask.lanes::<u8>(run));
        for (index, flag) in flags.iter_mut().enumerate().filter(|(_, flag)| **flag != 0) {
            if inherited.as_ref().is_some_and(|mask| mask[index] != 0) {
                continue;
            }
            let blame =
                |fault| blame(fault, &self.operands, start + index, self.operands[0].shape());
            match self.define(inputs, index).map_err(blame)? {
                Some(value) => fill_lanes(&value, &mut out[index * lane_bytes..][..lane_bytes]),
                None if defers_only_failures => break,
                None => continue,
            }
            *flag = 0;
        }
        self.mark_poison(start, &flags, out)
    }

    fn define(&self, inputs: [&[u8]; N], index: usize) -> Outcome {
        let values: [Int; N] = std::array::from_fn(|operand| {
            let element = self.operands[operand].element();
            Int::from_le_bytes(element.width(), &inputs[operand][index * element.lane_bytes()..])
        });
        (self.kernel.definition)(values.each_ref())
    }

    /// Marks the elements from `start` on as poison where `flags` say so, and clears their lanes.
    fn mark_poison(&self, start: usize, flags: &[u8], out: &mut [u8]) -> Result<(), Fault> {
        if !flags.contains(&1) {
            return Ok(());
        }
        match self.kernel.element.lane_bytes() {
            1 => clear::<u8>(flags, out),
            2 => clear::<u16>(flags, out),
            4 => clear::<u32>(flags, out),
            8 => clear::<u64>(flags, out),
            wide => {
                let lanes = out.chunks_exact_mut(wide).zip(flags);
                lanes.filter(|(_, flag)| **flag != 0).for_each(|(lane, _)| lane.fill(0));
            }
        }
        let mut poison = self.poison.lock().unwrap_or_else(PoisonError::into_inner);
        let mask = match &mut *poison {
            Some(mask) => mask,
            None => {
                let mut mask = Output::new(
                    Element::BOOL,
                    self.operands[0].shape(),
                    &self.operands,
                    self.kernel.context,
                )?;
                mask.lanes_mut::<u8>().fill(0);
                poison.insert(mask)
            }
        };
        mask.lanes_mut()[start..][..flags.len()].copy_from_slice(flags);
        Ok(())
    }
}

fn clear<T: Pod + PrimInt + From<bool>>(flags: &[u8], lanes: &mut [u8]) {
    let lanes = cast_slice_mut::<_, T>(lanes).iter_mut();
    lanes.zip(flags).for_each(|(lane, &flag)| *lane = *lane * (flag == 0).into());
}
