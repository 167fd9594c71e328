//! Operators that the specification does not define.

use foldir_ir::{Str, op};

use crate::TOSA;
use crate::constraints::{FORMAT, TENSOR};

op! {
    /// An operator that only some implementation knows. It may have any effect.
    Custom = "tosa.custom" in TOSA {
        operands: (inputs: [TENSOR]),
        attributes: (operator_name: Str, domain_name: Str, implementation_attrs: Str),
        results: (outputs: [TENSOR]),
        format: FORMAT,
    }
}
