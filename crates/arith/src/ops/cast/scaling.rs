//! Casts to and from the block-scaled floats of the OCP MX formats.

use foldir_ir::{Latitude, Op, Optional, ScalarFunction, Term, Verified, op};
use foldir_numeric::Rounding::NearestEven;
use foldir_numeric::{Cast, Element, FloatFormat, FloatOp, Operation};

use super::{verify_narrowing, verify_widening};
use crate::common::lanes::element;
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
        interfaces: [ScalarFunction: scale_up, Latitude: FastMath::latitude_of],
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
        interfaces: [ScalarFunction: scale_down, Latitude: FastMath::latitude_of],
        verify: |op| verify_narrowing(op).and_then(|()| verify_scale(op)),
    }
}

fn verify_scale(op: Op) -> Verified {
    let scale = op.operand(1).ty();
    if scale.is_shaped() { check_same_layout(scale, op.ty()) } else { Ok(()) }
}

fn scale_up(op: ScalingExtF) -> ScalarFunction {
    let wide = element(*op, op.ty());
    power_of_two(wide)
        .and(Operation::Cast(Cast::Float(NearestEven), wide), &[INPUT])
        .and(FloatOp::Mul(NearestEven), &[Term::Step(2), POWER])
        .assuming(op.fastmath().unwrap_or_default())
}

fn scale_down(op: ScalingTruncF) -> ScalarFunction {
    let narrow = Cast::Float(op.rounding().unwrap_or_default().into());
    power_of_two(element(*op, op.input().ty()))
        .and(FloatOp::Div(NearestEven), &[INPUT, POWER])
        .then(Operation::Cast(narrow, element(*op, op.ty())))
        .assuming(op.fastmath().unwrap_or_default())
}

const INPUT: Term = Term::Operand(0);
const SCALE: Term = Term::Operand(1);
const POWER: Term = Term::Step(1);

/// The steps that give [`POWER`]: the scale as a power of two of kind `wide`.
fn power_of_two(wide: Element) -> ScalarFunction {
    let round_to = |element| Operation::Cast(Cast::Float(NearestEven), element);
    ScalarFunction::default()
        .and(round_to(Element::Float(FloatFormat::F8E8M0FNU)), &[SCALE])
        .then(round_to(wide))
}
