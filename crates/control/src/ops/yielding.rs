//! The end of a region.

use foldir_ir::{ANY, op};

use crate::SCF;

op! {
    /// Ends a region, and gives values to the op that has it.
    Yield = "scf.yield" in SCF {
        operands: (values: [ANY]),
        traits: PURE | TERMINATOR,
        parents: ["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"],
        format: "attr-dict ($values^ `:` type($values))?",
    }
}
