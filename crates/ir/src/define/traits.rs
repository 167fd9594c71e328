//! Facts about a kind of op that generic code relies on.

use std::ops::BitOr;

/// A set of facts about a kind of op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits(u32);

macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "only numbers the bits")]
        enum Bit { $($name),* }

        impl Traits {
            $($(#[$doc])* pub const $name: Self = Self(1 << Bit::$name as u32);)*
        }
    };
}

traits! {
    /// The op does nothing but give its results, so an unused one can go and equal ones can merge.
    PURE,
    /// The op is pure if all ops in its regions are.
    PURE_IF_REGIONS_ARE,
    /// The op's result is its first declared attribute.
    CONSTANT,
    /// The op's two operands can be swapped. The rewriter moves a constant to the right.
    COMMUTATIVE,
    /// The op gives its one operand, under a type that says more or less about its shape.
    SHAPE_CAST,
    /// The op gives the elements of its first operand in their order, and so need write nothing.
    VIEW,
    /// The op gives a tensor whose elements are unspecified, which takes no work.
    UNINITIALIZED,
    /// The op's result counts the trips of the op around it, which [defines](crate::Host::define)
    /// it for each. It is neither constant nor equal to one in another block.
    LOOP_COUNTER,
    /// The op ends a block.
    TERMINATOR,
    /// The op's regions use no value from outside. It has no operands or results.
    ISOLATED,
    /// The op's blocks need no terminator.
    NO_TERMINATOR,
    /// Ops in the op's regions may use values in any order.
    GRAPH_REGIONS,
    /// The op's regions have no arguments.
    NO_REGION_ARGUMENTS,
    /// The op defines the symbol that its `sym_name` gives.
    SYMBOL,
    /// The symbols directly in the op's region have distinct names and can be looked up.
    SYMBOL_TABLE,
    /// The verifier looks at operands that are constants, so a fold can make the op invalid. The
    /// rewriter withholds any fold that would.
    CHECKS_CONSTANTS,
    /// The verifier looks at where `index` operands come from, through pure ops, and is content with
    /// constants and with values directly in the function. The rewriter withholds a change that
    /// would make the op invalid, and it is not inlined into another op's region.
    CHECKS_ORIGINS,
    /// LLVM 22 does not have the op.
    SINCE_24,
    /// LLVM 22 has only generic syntax for the op.
    CUSTOM_SINCE_24,
    /// No registered dialect declares the op, so nothing is known about it.
    UNREGISTERED,
}

impl Traits {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// The traits in either set.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the sets have a trait in common.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Traits {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}
