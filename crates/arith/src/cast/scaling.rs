//! Casts to and from the block-scaled floats of the OCP MX formats.

use foldir_ir::{Op, Optional, Verified, op};

use super::{verify_narrowing, verify_widening};
use crate::constraints::{FLOATS, check_same_layout};
use crate::{ARITH, FastMath, RoundingMode};

op! {
    /// A float in a wider format, times the power of two that `scale` gives.
    ScalingExtF = "arith.scaling_extf" in ARITH {
        operands: (input: FLOATS, scale: FLOATS),
        attributes: (fastmath: Optional<FastMath>),
        results: (result: FLOATS),
        traits: PURE,
        format: "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict \
                 `:` type($input) `,` type($scale) `to` type($result)",
        verify: |op| verify_widening(op).and_then(|()| verify_scale(op)),
    }
}

op! {
    /// A float over the power of two that `scale` gives, rounded to a narrower format.
    ScalingTruncF = "arith.scaling_truncf" in ARITH {
        operands: (input: FLOATS, scale: FLOATS),
        attributes: (
            rounding as "roundingmode": Optional<RoundingMode>,
            fastmath: Optional<FastMath>,
        ),
        results: (result: FLOATS),
        traits: PURE,
        format: "$input `,` $scale ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict \
                 `:` type($input) `,` type($scale) `to` type($result)",
        verify: |op| verify_narrowing(op).and_then(|()| verify_scale(op)),
    }
}

fn verify_scale(op: Op) -> Verified {
    let scale = op.operand(1).ty();
    if scale.is_shaped() { check_same_layout(scale, op.ty()) } else { Ok(()) }
}
