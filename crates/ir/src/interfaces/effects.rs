//! What running an op does besides giving its results.

use smallvec::SmallVec;

use crate::{Block, Op, Rearranges, Region, ScalarFunction, Text, Traits, Type, Value, interface};

/// What an op does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It makes new memory.
    Allocate,
    /// It reads.
    Read,
    /// It writes.
    Write,
    /// It ends the life of memory.
    Free,
    /// It touches none, but ends the program unless its operands are as it expects.
    Check,
}

/// The memory that an op touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory<'a> {
    /// What this operand or result refers to. Other values may refer to it too.
    Of(Value<'a>),
    /// The global with this name.
    Named(&'a Text),
    /// Any.
    Anywhere,
}

/// All that an op does to memory, apart from what the ops in its regions do if it is
/// [`Traits::PURE_IF_REGIONS_ARE`]. An op that has neither this nor such a trait may do anything.
#[derive(Clone, Default)]
pub struct Effects<'a>(pub SmallVec<[(Access, Memory<'a>); 2]>);
interface!(Effects<'a>);

impl<'a> Effects<'a> {
    /// These effects, and `access` to `memory`.
    #[must_use]
    pub fn and(mut self, access: Access, memory: Memory<'a>) -> Self {
        self.0.push((access, memory));
        self
    }

    /// `access` to what `value` refers to, and nothing else.
    pub fn on(value: Value<'a>, access: Access) -> Self {
        Self::default().and(access, Memory::Of(value))
    }
}

/// Whether a pure op is defined on all operands that it can be given, and ends. It may then run
/// where it would not have. An op that does not say may not, unless its [`ScalarFunction`] shows it,
/// or it [`Rearranges`] a static tensor.
#[derive(Clone, Copy)]
pub struct Speculation(pub bool);
interface!(Speculation);

impl Speculation {
    /// For an op that only fails on extents that do not fit, which its verifier rules out if all
    /// are in its types.
    pub fn if_static(op: Op<'_>) -> Self {
        let is_fixed = |ty: Type| ty.has_static_shape() || ty.width().is_some();
        Self(op.operands().chain(op.results()).all(|value| is_fixed(value.ty())))
    }

    /// What follows from an op's other descriptions of itself.
    fn implied(op: Op<'_>) -> Self {
        match op.interface::<ScalarFunction>() {
            Some(function) => Self(function.is_always_defined(op)),
            None => Self(op.def().implements::<Rearranges>() && Self::if_static(op).0),
        }
    }
}

impl<'a> Op<'a> {
    /// Whether running the op does nothing but give its results.
    #[inline]
    pub fn is_pure(self) -> bool {
        self.has_only_effects(&|_, _, _| false)
    }

    /// Whether the op does nothing to memory but read it.
    #[inline]
    pub fn only_reads(self) -> bool {
        self.has_only_effects(&|_, access, _| access == Access::Read)
    }

    /// Whether a read after the op may find something else than one before it.
    #[inline]
    pub fn may_write(self) -> bool {
        !self.has_only_effects(&|_, access, _| !matches!(access, Access::Write | Access::Free))
    }

    /// Whether the op only matters through its results.
    #[inline]
    pub fn is_removable(self) -> bool {
        !self.has(Traits::TERMINATOR | Traits::SYMBOL)
            && self.has_only_effects(&Self::is_unobservable)
    }

    /// Whether an effect of the op can only be told from its results.
    pub fn is_unobservable(self, access: Access, memory: Memory<'_>) -> bool {
        match (access, memory) {
            (Access::Allocate, Memory::Of(new)) => new.defining_op() == Some(self),
            _ => access == Access::Read,
        }
    }

    /// Whether erasing the op would change nothing.
    #[inline]
    pub fn is_dead(self) -> bool {
        self.is_unused() && self.is_removable()
    }

    /// Whether all effects of the op, and of those in it, are known and `allowed`.
    #[inline]
    pub fn has_only_effects(self, allowed: &dyn Fn(Self, Access, Memory<'a>) -> bool) -> bool {
        self.has(Traits::PURE) || self.declares_only_effects(allowed)
    }

    fn declares_only_effects(self, allowed: &dyn Fn(Self, Access, Memory<'a>) -> bool) -> bool {
        let mut inner = self.regions().flat_map(Region::blocks).flat_map(Block::ops);
        self.has_only_own_effects(allowed)
            && (!self.has(Traits::PURE_IF_REGIONS_ARE)
                || inner.all(|op| op.has_only_effects(allowed)))
    }

    /// [`Op::has_only_effects`], apart from those that the op takes from its regions.
    pub fn has_only_own_effects(self, allowed: &dyn Fn(Self, Access, Memory<'a>) -> bool) -> bool {
        match self.interface::<Effects>() {
            Some(effects) => {
                effects.0.iter().all(|&(access, memory)| allowed(self, access, memory))
            }
            None => self.has(Traits::PURE | Traits::PURE_IF_REGIONS_ARE),
        }
    }

    /// Whether the op may run where it would not have: it is pure, and always defined.
    pub fn is_speculatable(self) -> bool {
        let mut inner = self.regions().flat_map(Region::blocks).flat_map(Block::ops);
        self.has(Traits::CONSTANT)
            || (self.interface::<Speculation>().unwrap_or_else(|| Speculation::implied(self)).0
                && self.is_pure()
                && inner.all(|op| op.has(Traits::TERMINATOR) || op.is_speculatable()))
    }
}
