//! The choice between two regions.

mod rules;

use foldir_ir::{
    ANY, BOOL, Choice, Eval, Evaluated, RegionFlow, ScalarForm, Values, Verified, ensure, op,
};

use self::rules::*;
use crate::common::dataflow::{
    drop_unused_lanes, flow_of_yields, forward_invariant_values, merge_equal_lanes,
};
use crate::common::evaluation::deciding_bits;
use crate::common::structured::verify_yields;
use crate::{SCF, Yield};

op! {
    /// Runs one of two regions, and gives what it yields.
    If = "scf.if" in SCF {
        operands: (condition: BOOL),
        results: (outputs: [ANY]),
        regions: (then_region: OneBlock, else_region: AtMostOneBlock),
        traits: PURE_IF_REGIONS_ARE | NO_REGION_ARGUMENTS,
        implicit_terminator: Yield,
        format: "$condition (`->` type-list($outputs)^)? body($then_region)
                 (`else` body($else_region)^)? attr-dict",
        interfaces: [
            ScalarForm: form_of_if,
            RegionFlow: flow_of_yields,
            Choice: Choice::on_condition,
        ],
        verify: verify_if,
        evaluate: evaluate_if,
        rules: [
            swap_negated_branches,
            merge_adjacent_ifs,
            merge_nested_ifs,
            propagate_to_regions,
            select_outer_values,
            drop_empty_else,
            inline_taken_branch,
            forward_invariant_values,
            merge_equal_lanes,
            drop_unused_lanes,
        ],
    }
}

fn verify_if(op: If) -> Verified {
    ensure!(op.outputs().len() == 0 || !op.else_region().is_empty(), "has results, but no else");
    verify_yields(*op)
}

fn form_of_if(op: If<'_>) -> ScalarForm<'_> {
    ScalarForm::Branch { condition: op.condition(), sides: [op.then_region(), op.else_region()] }
}

fn evaluate_if(op: If, eval: &mut Eval) -> Evaluated {
    let [condition] = eval.operands();
    let taken = op.region(deciding_bits(condition)?.is_zero().into());
    if taken.is_empty() { Ok(Values::new()) } else { eval.run(taken, Values::new()) }
}
