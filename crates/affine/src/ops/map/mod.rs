//! The ops that apply an affine map.

mod bound;
mod rules;

use std::borrow::Cow;

use foldir_arith::spread_poison;
use foldir_ir::{
    AnyMap, Eval, Evaluated, INDEX, ScalarForm, Speculation, Verified, ensure, one, ops,
};
use foldir_numeric::IntOp;

pub use self::bound::BoundMap;
use self::rules::*;
use super::scope::verify_symbols;
use crate::AFFINE;
use crate::common::{index, numbers};

ops! {
    /// An index from an affine map. It is poison where the map divides by zero.
    MapOp in AFFINE {
        operands: (inputs: [INDEX]),
        attributes: (map: AnyMap),
        results: (result: INDEX),
        traits: PURE,
        format: "$map `` custom<MapOperands>($inputs, ref($map)) attr-dict",
        interfaces: [ScalarForm: form_of_map, Speculation = Speculation(true)],
        verify: verify_map,
        evaluate: evaluate_map,
        rules: [spread_poison, fold_map, compose_maps],
    }
    /// The one result of the map.
    Apply = "affine.apply" {
        traits: CHECKS_ORIGINS,
        verify: |op: Apply| {
            ensure!(op.map().results.len() == 1, "needs a map with one result");
            verify_symbols(op)
        },
        rules: [apply_of_variable],
    }
    /// The least result of the map.
    Min = "affine.min" { rules: [merge_extrema, tidy_extremum], }
    /// The greatest result of the map.
    Max = "affine.max" { rules: [merge_extrema, tidy_extremum], }
}

fn verify_map(op: MapOp) -> Verified {
    let (needed, given) = (op.map().dims + op.map().symbols, op.inputs().len());
    ensure!(
        needed == given,
        "needs an operand for each dimension and symbol: {needed}, not {given}"
    );
    ensure!(!op.map().results.is_empty(), "needs a map that has a result");
    Ok(())
}

fn form_of_map(op: MapOp<'_>) -> ScalarForm<'_> {
    let choose =
        if op.is::<Max>() { IntOp::Max { signed: true } } else { IntOp::Min { signed: true } };
    ScalarForm::Affine { map: Cow::Borrowed(op.map()), combine: Some(choose) }
}

impl MapOp<'_> {
    /// The op's result among those of its map.
    fn choose(self, results: impl IntoIterator<Item = i64>) -> Option<i64> {
        results.into_iter().reduce(if self.is::<Max>() { i64::max } else { i64::min })
    }
}

fn evaluate_map(op: MapOp, eval: &mut Eval) -> Evaluated {
    let inputs = numbers(*op, eval.all_operands())?;
    one(Ok(index(*op, inputs.and_then(|inputs| op.choose(op.map().evaluate(&inputs)?)))))
}
