//! How far an implementation may stray from what an op's evaluator gives.

use foldir_numeric::{FloatOp, FloatUnary, Operation};

use super::ScalarFunction;
use crate::{Op, interface};

/// What may differ in the floats that an op gives. Each allows all that the earlier ones do.
///
/// An op declares it only where its dialect allows more than follows from its [`ScalarFunction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Latitude {
    /// Nothing.
    Exact,
    /// Which NaN it is.
    NanBits,
    /// The sign of a zero.
    ZeroSigns,
    /// The last digits, and where a result overflows.
    Rounding,
}
interface!(Latitude);

impl Latitude {
    /// What any implementation of `operation` needs.
    fn of(operation: &Operation) -> Self {
        use FloatOp::{Atan2, CopySign, Pow, StrictPow};
        use FloatUnary::{
            Abs, Ceil, Floor, FlushDenormal, Neg, Reciprocal, Round, RoundEven, Sqrt, Trunc,
        };
        match operation {
            Operation::FloatUnary(Neg | Abs) | Operation::Float(CopySign) => Self::Exact,
            Operation::FloatUnary(Ceil | Floor | Round | RoundEven | Trunc)
            | Operation::FloatUnary(FlushDenormal | Reciprocal | Sqrt) => Self::NanBits,
            // IEEE 754 does not prescribe how the other functions are rounded.
            Operation::FloatUnary(_)
            | Operation::Float(Pow | StrictPow | Atan2)
            | Operation::WholePower => Self::Rounding,
            Operation::Float(_) | Operation::MultiplyAdd(_) => Self::NanBits,
            _ => Self::Exact,
        }
    }
}

impl Op<'_> {
    /// The [`Latitude`] that the op declares, or that its [`ScalarFunction`] needs if that is more.
    /// An op that has neither is held to every bit, so that no wrong result passes for it.
    pub fn latitude(self) -> Latitude {
        if !self.results().any(|result| result.ty().element().is_float()) {
            return Latitude::Exact;
        }
        let declared = self.interface::<Latitude>().unwrap_or(Latitude::Exact);
        let function = self.interface::<ScalarFunction>().unwrap_or_default();
        function.operations().map(Latitude::of).fold(declared, Latitude::max)
    }
}
