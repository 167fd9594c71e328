//! How far an implementation may stray from what an op's evaluator gives.

use crate::{Op, interface};

/// What may differ in the floats that an op gives. Each allows all that the earlier ones do.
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

impl Op<'_> {
    /// The op's [`Latitude`]. One that declares none is held to every bit, so that no wrong result
    /// passes for it.
    pub fn latitude(self) -> Latitude {
        let gives_floats = self.results().any(|result| result.ty().element().is_float());
        self.interface::<Latitude>().filter(|_| gives_floats).unwrap_or(Latitude::Exact)
    }
}
