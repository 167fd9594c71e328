//! Casts to and from the block-scaled floats of the OCP MX formats.

use foldir_ir::{Eval, Evaluated, Latitude, Op, Optional, Verified, one, op};
use foldir_numeric::Rounding::NearestEven;
use foldir_numeric::{Cast, Element, Fault, FloatFormat, FloatOp, Tensor};

use super::{verify_narrowing, verify_widening};
use crate::common::lanes::{check_shapes, element, flags_in_force};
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
        interfaces: [Latitude: FastMath::latitude_of],
        verify: |op| verify_widening(op).and_then(|()| verify_scale(op)),
        evaluate: scale_up,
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
        interfaces: [Latitude: FastMath::latitude_of],
        verify: |op| verify_narrowing(op).and_then(|()| verify_scale(op)),
        evaluate: scale_down,
    }
}

fn verify_scale(op: Op) -> Verified {
    let scale = op.operand(1).ty();
    if scale.is_shaped() { check_same_layout(scale, op.ty()) } else { Ok(()) }
}

fn scale_up(op: ScalingExtF, eval: &mut Eval) -> Evaluated {
    let wide = element(*op, op.ty());
    scaled(*op, op.fastmath(), wide, eval, |input, factor| {
        FloatOp::Mul(NearestEven).apply(&Cast::Float(NearestEven).apply(input, wide)?, factor)
    })
}

fn scale_down(op: ScalingTruncF, eval: &mut Eval) -> Evaluated {
    let narrow = Cast::Float(op.rounding().unwrap_or_default().into());
    scaled(*op, op.fastmath(), element(*op, op.input().ty()), eval, |input, factor| {
        narrow.apply(&FloatOp::Div(NearestEven).apply(input, factor)?, element(*op, op.ty()))
    })
}

/// Runs `kernel` on the input, and on the scale as a power of two of kind `wide`.
fn scaled(
    op: Op,
    flags: Option<FastMath>,
    wide: Element,
    eval: &mut Eval,
    kernel: impl FnOnce(&Tensor, &Tensor) -> Result<Tensor, Fault>,
) -> Evaluated {
    let operands = eval.operands::<2>();
    if op.operand(1).ty().is_shaped() {
        check_shapes(operands)?;
    }
    let assumptions =
        foldir_numeric::FastMath::from(flags_in_force(flags, eval).unwrap_or_default());
    one(assumptions.around(operands.each_ref(), |[input, scale]| {
        let round = Cast::Float(NearestEven);
        let power = round.apply(scale, Element::Float(FloatFormat::F8E8M0FNU))?;
        kernel(input, &round.apply(&power, wide)?)
    }))
}
