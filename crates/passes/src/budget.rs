//! How much folding may add to a module.

use foldir_ir::Growth;

/// Decides on folds that add more constant data than they free. All others are always made.
pub enum Budget {
    /// Every fold is made.
    Unlimited,
    /// Folds are made while their growth fits in this many bytes, which they use up.
    Bytes(u64),
    /// The caller's function decides.
    Control(Box<dyn FnMut(Growth<'_>) -> bool>),
}

/// What threads may know of a [`Budget`], which they cannot share.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Allowance {
    Unlimited,
    Bytes(u64),
    Unknown,
}

impl Budget {
    /// The default for a module with this many bytes of constants: 1 MiB, plus 1% of them.
    pub fn for_constant_bytes(bytes: u64) -> Self {
        Self::Bytes((1 << 20) + bytes / 100)
    }

    pub(crate) fn allowance(&self) -> Allowance {
        match *self {
            Self::Unlimited => Allowance::Unlimited,
            Self::Bytes(left) => Allowance::Bytes(left),
            Self::Control(_) => Allowance::Unknown,
        }
    }

    /// Whether every fold is made, so that threads need not take turns to ask.
    pub fn is_unlimited(&self) -> bool {
        matches!(self, Self::Unlimited)
    }

    /// Whether to make a fold. If so, its growth is spent.
    pub fn spend(&mut self, growth: Growth<'_>) -> bool {
        match self {
            Self::Unlimited => true,
            Self::Bytes(left) => left.checked_sub(growth.net()).map(|rest| *left = rest).is_some(),
            Self::Control(allow) => allow(growth),
        }
    }
}
