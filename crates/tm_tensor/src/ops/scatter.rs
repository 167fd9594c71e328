//! Updating slices.

use std::collections::HashSet;

use foldir_ir::{
    Attribute, Bool, DYNAMIC, Defaulted, Effects, Eval, Evaluated, I64Array, RANKED_TENSOR,
    STEPS_PER_OP, Verified, attribute_kind, ensure, one, op,
};
use foldir_numeric::{Fault, Span};

use crate::common::{
    RANKED, absorb_operand_casts, combine, effects, outputs, shape_of, verify_dimension,
    verify_operands, verify_region, whole,
};
use crate::{TM_TENSOR, Yield};

attribute_kind! {
    /// A boolean that is true by default, read as its opposite.
    pub Unless: bool {
        summary: "true or false",
        read: |attribute| Bool::from_attribute(attribute).map(|holds| !holds),
        write: |fails| Attribute::bool(!fails),
    }
}

op! {
    /// Its output, with each row of the first input merged into it, in order, at the position that
    /// the same row of the second gives. The region takes the new element, and then the old.
    Scatter = "tm_tensor.scatter" in TM_TENSOR {
        operands: (inputs: [RANKED], outputs: [RANKED]),
        attributes: (dimension_map: I64Array, may_repeat as "unique_indices": Defaulted<Unless>),
        results: (updated: [RANKED_TENSOR]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        implicit_terminator: Yield,
        format: "prop-dict `unique_indices` `(` $may_repeat `)`
                 `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)`
                 $code (`->` type($updated)^)?",
        destinations: outputs,
        interfaces: [Effects: effects],
        verify: verify_scatter,
        evaluate: evaluate_scatter,
        rules: [absorb_operand_casts],
    }
}

fn verify_scatter(op: Scatter) -> Verified {
    verify_operands(*op, &[2], 1)?;
    let [updates, indices, original] = [0, 1, 2].map(|at| op.operand(at));
    let Some((&rows, slice)) = shape_of(updates).split_first() else {
        return Err("needs updates that have rows".into());
    };
    let (dims, extents) = (op.dimension_map(), shape_of(original));
    ensure!(
        indices.ty().element().is_int() && shape_of(indices) == [rows, dims.len() as i64],
        "needs a matrix of integers, with a row for each update and a column for each mapped dimension"
    );
    let mapped = dims.iter().map(|&dim| verify_dimension(dim, original));
    ensure!(
        mapped.collect::<Result<HashSet<_>, _>>()?.len() == dims.len(),
        "maps a dimension twice"
    );
    ensure!(
        (slice.len()..=slice.len() + dims.len()).contains(&extents.len()),
        "needs updates and indices that together address each dimension of {}",
        original.ty()
    );
    let fits = |(&size, &extent): (&i64, &i64)| extent == DYNAMIC || size <= extent;
    ensure!(
        slice.iter().rev().zip(extents.iter().rev()).all(fits),
        "has updates that are too large"
    );
    let element = original.ty().element();
    ensure!(updates.ty().element() == element, "needs updates of {element}");
    verify_region(op.code(), [element].into_iter(), element)
}

fn evaluate_scatter(op: Scatter, eval: &mut Eval) -> Evaluated {
    let [updates, indices, mut original] = [0, 1, 2].map(|at| eval.take(at));
    let (rows, slice) = (updates.shape()[0], &updates.shape()[1..]);
    if indices.shape()[0] != rows || indices.has_poison() {
        return Err(Fault::undefined("an update has no position"));
    }
    let shape = [&vec![1; original.rank() - slice.len()], slice].concat();
    let (mut positions, mut source) = (indices.iter(), whole(updates.shape()));
    for row in 0..rows {
        eval.charge(STEPS_PER_OP)?;
        let mut target = whole(&shape);
        for (&dim, start) in op.dimension_map().iter().zip(&mut positions) {
            target[dim as usize].start = start.to_i64().unwrap_or(i64::MAX);
        }
        source[0] = Span::new(row as i64, 1);
        let pair = [updates.slice(&source)?.reshape(&shape)?, original.slice(&target)?];
        let merged = combine(eval, op.code(), pair)?;
        original = original.insert_slice(&merged, &target, eval.context())?;
    }
    one(Ok(original))
}
