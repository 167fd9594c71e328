//! The one op that stands for several structured ones.

use foldir_ir::{
    Effects, Eval, Evaluated, I64, Latitude, RANKED_TENSOR, Verified, ensure, one, op,
};
use foldir_numeric::{
    Extremum, Fault, FloatOp, FloatUnary, NanMode, Operation, Order, Reduction, Rounding,
};

use crate::LINALG;
use crate::common::loops::{memory_effects, outputs_of};
use crate::common::rules::operand_of_cast;
use crate::common::verify::verify_destinations;
use crate::constraints::{SHAPED, shape_of};

op! {
    /// `exp(input - max)` over the sum of those, where both run along `dimension`.
    Softmax = "linalg.softmax" in LINALG {
        operands: (input: SHAPED, output: SHAPED),
        attributes: (dimension: I64),
        results: (result: [RANKED_TENSOR]),
        format: "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`
                 `outs` `(` $output `:` type($output) `)` (`->` type($result)^)?",
        destinations: outputs_of,
        interfaces: [Effects: memory_effects, Latitude = Latitude::Rounding],
        verify: verify_softmax,
        evaluate: evaluate_softmax,
        rules: [operand_of_cast],
    }
}

fn verify_softmax(op: Softmax) -> Verified {
    let (input, output, dimension) = (op.input().ty(), op.output().ty(), op.dimension());
    ensure!(
        input.element() == output.element() && input.shape_agrees_with(output),
        "cannot write the softmax of {input} to {output}"
    );
    ensure!((0..shape_of(input).len() as i64).contains(&dimension), "has no dimension {dimension}");
    verify_destinations(*op, outputs_of(*op))
}

fn evaluate_softmax(op: Softmax, eval: &mut Eval) -> Evaluated {
    let ([input, output], axis, context) =
        (eval.operands(), op.dimension() as usize, eval.context());
    if !op.input().ty().element().is_float() {
        return Err(Fault::unsupported("a softmax of integers"));
    }
    if input.shape() != output.shape() {
        return Err(Fault::undefined("the input and the output differ in shape"));
    }
    if input.is_empty() {
        return one(Ok(output.clone()));
    }
    let order = Order { signed: true, nans: NanMode::Ignore };
    let greatest = Reduction::Extreme(Extremum::Max, order).apply(input, axis, context)?;
    let shifted = FloatOp::Sub(Rounding::NearestEven).apply(input, &greatest, context)?;
    let powers = Operation::from(FloatUnary::Exp).apply(&[&shifted], context)?;
    let total = Reduction::Sum { signed: true }.apply(&powers, axis, context)?;
    one(FloatOp::Div(Rounding::NearestEven).apply(&powers, &total, context))
}
