//! Choosing between two tensors by a third.

use super::{Shortcut, Word, broadcast_shape, by_word, evaluate};
use crate::{Context, Element, Fault, Int, Tensor};

impl Tensor {
    /// Takes `on_true` where this boolean tensor is true and `on_false` elsewhere, with
    /// broadcasting. Poison comes only from the condition and from the side that it chooses.
    pub fn select(
        &self,
        on_true: &Self,
        on_false: &Self,
        context: &Context,
    ) -> Result<Self, Fault> {
        let element = on_true.common_element(on_false)?;
        if self.element() != Element::BOOL {
            return Err(Fault::undefined("a condition must be boolean"));
        }
        let choose = |condition: &Int| usize::from(condition.is_zero());
        let sides = [on_true, on_false];
        if let Some(condition) = self.stored_splat().filter(|_| !self.has_poison()) {
            let shape = broadcast_shape(&[self, on_true, on_false])?;
            return sides[choose(condition)].broadcast(&shape);
        }
        if on_true.has_poison() || on_false.has_poison() {
            let [true_values, false_values] = sides.map(|side| side.clone().without_poison());
            let chosen_poison =
                self.select(&on_true.poison_flags(), &on_false.poison_flags(), context)?;
            let chosen = self.select(&true_values, &false_values, context)?;
            return chosen.add_poison(&chosen_poison.without_poison());
        }
        let definition = |[condition, a, b]: [&Int; 3]| Ok(Some([a, b][choose(condition)].clone()));
        let shortcut = || by_word!(element.width(), blend());
        evaluate([self, on_true, on_false], element, &definition, &shortcut, context)
    }
}

/// A true condition, once sign-extended, has every bit set.
pub(super) fn blend<W: Word>() -> Shortcut<'static> {
    Shortcut::new(|[condition, a, b]: [W; 3]| ((a & condition) | (b & !condition), false))
}
