//! The ops, by family. A family keeps its declarations, verifiers and evaluators together.

mod attention;
mod order;
mod scan;
mod scatter;

use foldir_ir::{ANY, op};

pub use self::attention::*;
pub use self::order::*;
pub use self::scan::*;
pub use self::scatter::*;
use crate::TM_TENSOR;

op! {
    /// Gives the value of a region.
    Yield = "tm_tensor.yield" in TM_TENSOR {
        operands: (values: [ANY]),
        traits: PURE | TERMINATOR,
        format: "attr-dict ($values^ `:` type($values))?",
    }
}
