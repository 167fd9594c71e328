//! How much folding may add to a module.

use foldir_ir::{Attribute, Growth, Op, Repetition, Type, Value};

/// Decides on folds that add more constant data than they free. All others are always made.
pub enum Budget {
    /// Every fold is made.
    Unlimited,
    /// Folds are made while their growth fits in this many bytes, which they use up.
    Bytes(u64),
    /// Like [`Self::Bytes`], but it never pays for widening stored weights, nor for storing a fill
    /// or a broadcast. A model keeps those for run time on purpose.
    Slack(u64),
    /// The caller's function decides.
    Control(Box<dyn FnMut(Growth<'_>) -> bool>),
}

impl Budget {
    /// The default for a module with this many bytes of constants: a slack of 1% plus 64 KiB.
    pub fn for_constant_bytes(bytes: u64) -> Self {
        Self::Slack((64 << 10) + bytes / 100)
    }

    /// Whether every fold is made, so that threads need not take turns to ask.
    pub fn is_unlimited(&self) -> bool {
        matches!(self, Self::Unlimited)
    }

    /// Whether it is a [`Self::Slack`], which the user did not ask for.
    pub(crate) fn is_default(&self) -> bool {
        matches!(self, Self::Slack(_))
    }

    /// The bytes that are left, if they are what decides.
    pub fn bytes_left(&self) -> Option<u64> {
        if let Self::Bytes(left) | Self::Slack(left) = *self { Some(left) } else { None }
    }

    /// Whether to make a fold. If so, its growth is spent.
    pub fn spend(&mut self, growth: Growth<'_>) -> bool {
        self.spend_on(growth, self.is_default() && expands(growth.op))
    }

    /// [`Self::spend`], where the caller knows whether the fold widens or repeats stored data.
    pub(crate) fn spend_on(&mut self, growth: Growth<'_>, is_expansion: bool) -> bool {
        match self {
            Self::Unlimited => true,
            Self::Slack(_) if is_expansion => false,
            Self::Bytes(left) | Self::Slack(left) => {
                left.checked_sub(growth.net()).map(|rest| *left = rest).is_some()
            }
            Self::Control(allow) => allow(growth),
        }
    }
}

/// Whether folding `op` would store its largest operand again, repeated or with wider elements.
fn expands(op: Op<'_>) -> bool {
    let bytes = |value: &Value<'_>| value.constant_attribute().map_or(0, Attribute::stored_bytes);
    let stored = op.operands().max_by_key(bytes);
    let weights = stored.and_then(|stored| weight_width(stored.ty(), bytes(&stored)));
    op.interface::<Repetition>().is_some()
        || (op.operands().all(Value::is_constant) && widens(op, weights))
}

/// The bytes in each element of a constant of `bytes`, if that may be weights. A mask is not.
pub(crate) fn weight_width(ty: Type, bytes: u64) -> Option<usize> {
    let are_weights = bytes > Growth::FREE_BYTES && ty.element() != Type::BOOL;
    ty.storage().filter(|_| are_weights).map(|element| element.stored_bytes())
}

/// Whether `op` gives wider elements than those of the `weights` that it is computed from.
pub(crate) fn widens(op: Op<'_>, weights: Option<usize>) -> bool {
    let widths = op.results().filter_map(|result| result.ty().storage());
    weights.is_some_and(|own| widths.into_iter().any(|element| element.stored_bytes() > own))
}
