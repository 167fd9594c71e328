//! Poison, kept as a boolean tensor beside the values.

use std::sync::Arc;

use super::{Output, Tensor};
use crate::{Context, Element, Fault, Int};

impl Tensor {
    /// A tensor whose elements are all poison.
    pub fn poison(element: Element, shape: &[usize]) -> Self {
        let mask = Self::splat(Element::BOOL, shape, Int::from_bool(true));
        Self::zeros(element, shape).with_poison(mask)
    }

    /// Whether any element is poison.
    #[inline]
    pub fn has_poison(&self) -> bool {
        self.poison.is_some()
    }

    /// Whether there are elements and all are poison.
    pub fn is_all_poison(&self) -> bool {
        self.poison_mask().is_some_and(|mask| mask.splat_value().is_some())
    }

    /// Whether the element at a row-major `index` is poison.
    pub fn is_poison_at(&self, index: usize) -> bool {
        self.poison_mask().is_some_and(|mask| !mask.get(index).is_zero())
    }

    /// The tensor with each poison element replaced by the value that it happens to hold.
    #[must_use]
    pub fn without_poison(self) -> Self {
        Self { poison: None, ..self }
    }

    /// A boolean tensor of the same shape that is true where this one is poison, if it is anywhere.
    #[inline]
    pub fn poison_mask(&self) -> Option<&Self> {
        self.poison.as_deref()
    }

    /// The mask, all false if there is no poison.
    pub(crate) fn poison_flags(&self) -> Self {
        self.poison_mask().cloned().unwrap_or_else(|| Self::zeros(Element::BOOL, &self.shape))
    }

    /// The tensor with poison exactly where `mask`, a boolean tensor of the same shape, is true.
    pub(crate) fn with_poison(self, mask: Self) -> Self {
        debug_assert!(mask.element == Element::BOOL && mask.shape == self.shape);
        let is_clear = mask.is_empty() || mask.splat_value().is_some_and(|flag| flag.is_zero());
        Self { poison: (!is_clear).then(|| Arc::new(mask.without_poison())), ..self }
    }

    /// The tensor with poison also where `mask`, a boolean tensor that broadcasts to it, is true.
    pub fn add_poison(self, mask: &Self) -> Result<Self, Fault> {
        if mask.element != Element::BOOL {
            return Err(Fault::undefined("a poison mask must be boolean"));
        }
        let added = mask.broadcast(&self.shape)?;
        let Some(old) = self.poison_mask() else { return Ok(self.with_poison(added)) };
        let union = match (old.splat_value(), added.splat_value()) {
            (Some(_), _) => return Ok(self),
            (_, Some(flag)) if flag.is_zero() => return Ok(self),
            (_, Some(_)) => added,
            (None, None) => {
                let mut union = Output::copy_of(old, &Context::default())?;
                union.fill(added.run_len(), 1, |start, flags: &mut [u8]| {
                    let more = added.lanes::<u8>(start..start + flags.len());
                    flags.iter_mut().zip(more.iter()).for_each(|(flag, more)| *flag |= more);
                    Ok(())
                })?;
                union.finish()
            }
        };
        Ok(self.with_poison(union))
    }

    /// Applies `movement` to the values of `operands`, and again to their masks if any has poison.
    pub(super) fn moving_poison(
        operands: &[&Self],
        movement: impl Fn(&[&Self]) -> Result<Self, Fault>,
    ) -> Result<Self, Fault> {
        let values = movement(operands)?.without_poison();
        if !operands.iter().any(|operand| operand.has_poison()) {
            return Ok(values);
        }
        let masks: Vec<_> = operands.iter().map(|operand| operand.poison_flags()).collect();
        Ok(values.with_poison(movement(&masks.iter().collect::<Vec<_>>())?))
    }
}
