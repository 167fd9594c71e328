//! Running totals.

use foldir_ir::{
    Bool, Effects, Eval, Evaluated, I64, RANKED_TENSOR, STEPS_PER_OP, Verified, ensure, op,
    shapes_agree,
};
use foldir_numeric::{Fault, Span};

use crate::common::{
    RANKED, absorb_operand_casts, combine, effects, outputs, shape_of, verify_dimension,
    verify_operands, verify_region, whole,
};
use crate::{TM_TENSOR, Yield};

op! {
    /// The running totals of its input along `dimension`, and the last that its region computed.
    ///
    /// Unless `inclusive`, they start from the second output, and each leaves out its own element.
    Scan = "tm_tensor.scan" in TM_TENSOR {
        operands: (inputs: [RANKED], outputs: [RANKED]),
        attributes: (dimension: I64, inclusive: Bool),
        results: (updated: [RANKED_TENSOR]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        implicit_terminator: Yield,
        format: "`dimension` `(` $dimension `)` `inclusive` `(` $inclusive `)` attr-dict
                 `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)`
                 $code (`->` type($updated)^)?",
        destinations: outputs,
        interfaces: [Effects: effects],
        verify: verify_scan,
        evaluate: evaluate_scan,
        rules: [absorb_operand_casts],
    }
}

fn verify_scan(op: Scan) -> Verified {
    verify_operands(*op, &[1], 2)?;
    let [input, totals, last] = [0, 1, 2].map(|at| op.operand(at));
    let (element, mut across) = (input.ty().element(), shape_of(input).to_vec());
    across.remove(verify_dimension(op.dimension(), input)?);
    ensure!(op.outputs().types().all(|ty| ty.element() == element), "needs outputs of {element}");
    ensure!(shapes_agree(shape_of(input), shape_of(totals)), "needs totals of its input's shape");
    ensure!(
        shapes_agree(&across, shape_of(last)),
        "needs an accumulator of its input's shape, less the dimension"
    );
    verify_region(op.code(), [element].into_iter(), element)
}

fn evaluate_scan(op: Scan, eval: &mut Eval) -> Evaluated {
    let ([input, mut totals, mut last], axis) =
        ([0, 1, 2].map(|at| eval.take(at)), op.dimension() as usize);
    let mut across = input.shape().to_vec();
    let len = across.remove(axis);
    if totals.shape() != input.shape() || last.shape() != across {
        return Err(Fault::undefined("the outputs do not have the input's shape"));
    }
    let layer = |at: usize| {
        let mut spans = whole(input.shape());
        spans[axis] = Span::new(at as i64, 1);
        spans
    };
    let term = |at| input.slice(&layer(at))?.reshape(&across);
    if input.is_empty() {
        return Ok([totals, last].into_iter().collect());
    }
    let mut total = if op.inclusive() { term(0)? } else { last.clone() };
    for at in 0..len {
        eval.charge(STEPS_PER_OP)?;
        if at > 0 {
            total = combine(eval, op.code(), [total, term(at - usize::from(!op.inclusive()))?])?;
            last = total.clone();
        }
        totals = totals.insert_slice(&total, &layer(at), eval.context())?;
    }
    Ok([totals, last].into_iter().collect())
}
