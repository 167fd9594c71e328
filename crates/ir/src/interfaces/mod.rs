//! What an op tells the algorithms that know no dialect.

mod calls;
mod effects;
mod flow;
mod implied;
mod latitude;
mod layout;
mod linear;
mod scalar;
mod tensors;

use std::any::Any;

pub use self::calls::{CallSite, Callable};
pub use self::effects::{Access, Effects, Memory, Speculation};
pub use self::flow::{Channel, Choice, Jump, RegionFlow, Runs};
pub use self::implied::{ArgumentNames, DerivedAttribute, ImpliedRegion};
pub use self::latitude::Latitude;
pub use self::layout::{Axes, Axiswise, NewAxes, Rearranger, Rearranges};
pub use self::linear::{Cut, Linear, Subscripts, Summand};
pub(crate) use self::scalar::index_conversions;
pub use self::scalar::{STORED_INDEX_WIDTH, ScalarForm, ScalarFunction, Term};
pub use self::tensors::{Destinations, Repetition, SequentialForm};
use crate::{Op, OpDef};

/// A description that an op can give of itself, such as how values flow through its regions.
///
/// An op lists those that it gives under `interfaces` in [`op!`](crate::op), and an algorithm asks
/// with [`Op::interface`]. Any crate can define one:
///
/// ```
/// use foldir_ir::*;
///
/// /// The operand that an op undoes.
/// struct Undoes<'a>(Value<'a>);
/// interface!(Undoes<'a>);
///
/// /// How many cycles an op takes.
/// struct Cycles(u32);
/// interface!(Cycles);
///
/// static TOY: Dialect = Dialect { ops: &[Not::DEF], ..Dialect::new("toy") };
///
/// op! {
///     /// The opposite truth value.
///     Not = "toy.not" in TOY {
///         operands: (input: BOOL),
///         results: (result: BOOL),
///         format: "$input attr-dict",
///         interfaces: [Undoes: undoes, Cycles = Cycles(1)],
///     }
/// }
///
/// fn undoes(op: Not<'_>) -> Undoes<'_> {
///     Undoes(op.input())
/// }
///
/// let text = "func.func @f(%x: i1) { %y = toy.not %x  return }";
/// let (module, mut cycles) = (Module::parse(text, &Registry::new(&[&TOY]))?, 0);
/// module.body().walk_all(&mut |op| cycles += op.interface::<Cycles>().map_or(0, |own| own.0));
/// assert_eq!(cycles, 1);
/// # Ok::<(), Diagnostic>(())
/// ```
pub trait Interface: 'static {
    /// The description of an op that lives for `'a`.
    type Of<'a>;
}

/// Makes a type an [`Interface`]: `interface!(Name)`, or `interface!(Name<'a>)` if it borrows
/// from the op.
#[macro_export]
macro_rules! interface {
    ($name:ident) => {
        impl $crate::interfaces::Interface for $name {
            type Of<'a> = Self;
        }
    };
    ($name:ident<$a:lifetime>) => {
        impl $crate::interfaces::Interface for $name<'static> {
            type Of<$a> = $name<$a>;
        }
    };
}

/// How one kind of op describes itself as `I`. It may decline for a particular op.
#[doc(hidden)]
pub struct Describe<I: Interface>(pub for<'a> fn(Op<'a>) -> Option<I::Of<'a>>);

/// The [`Describe`] of any interface.
pub(crate) type AnyInterface = &'static (dyn Any + Sync);

impl OpDef {
    /// Whether ops of this kind can describe themselves as `I`.
    #[inline]
    pub fn implements<I: Interface>(&self) -> bool {
        self.describer::<I>().is_some()
    }

    #[inline]
    fn describer<I: Interface>(&self) -> Option<&'static Describe<I>> {
        let [of_family, own] = self.interfaces;
        own.iter().chain(of_family).find_map(|&any| (any as &dyn Any).downcast_ref())
    }
}

impl<'a> Op<'a> {
    /// The op's description of itself as `I`, if it gives one.
    #[inline]
    pub fn interface<I: Interface>(self) -> Option<I::Of<'a>> {
        (self.def().describer::<I>()?.0)(self)
    }
}
