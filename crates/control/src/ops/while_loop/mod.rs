//! The general loop.

mod rules;

use foldir_ir::{
    ANY, BOOL, Channel, Eval, Evaluated, RegionFlow, Runs, ScalarForm, Verified, View, ensure, op,
};

use self::rules::*;
use crate::common::dataflow::{drop_unused_lanes, forward_invariant_values, merge_equal_lanes};
use crate::common::evaluation::deciding_bits;
use crate::common::structured::{block_of, terminator_of, verify_flow};
use crate::{SCF, Yield};

op! {
    /// Runs `before` and `after` in turn, until `before` ends with a false condition.
    While = "scf.while" in SCF {
        operands: (initial: [ANY]),
        results: (outputs: [ANY]),
        regions: (before: OneBlock, after: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        format: "(` ` assignments($before, $initial)^)? `:` functional-type($initial, $outputs)
                 $before `do` terminated($after) attr-dict-with-keyword",
        interfaces: [ScalarForm: form_of_while, RegionFlow: flow_of_while],
        verify: verify_while,
        evaluate: evaluate_while,
        rules: [
            propagate_to_body,
            repeat_comparison,
            align_forwarded_values,
            sink_guarded_ops,
            forward_invariant_values,
            merge_equal_lanes,
            drop_unused_lanes,
        ],
    }
}

op! {
    /// Passes values on to the second region of a loop if the condition holds, and else to its
    /// results.
    Condition = "scf.condition" in SCF {
        operands: (condition: BOOL, forwarded: [ANY]),
        traits: PURE | TERMINATOR,
        parents: ["scf.while"],
        format: "`(` $condition `)` attr-dict ($forwarded^ `:` type($forwarded))?",
    }
}

impl<'a> While<'a> {
    /// The terminator of `before`.
    pub fn test(self) -> Condition<'a> {
        Condition::assume(terminator_of(self.before()))
    }
}

fn flow_of_while(op: While<'_>) -> RegionFlow<'_> {
    let carried = Channel::new(op.initial().len()).sent_by(*op).yielded_by(op.after());
    let forwarded = Channel::new(op.outputs().len()).yielded_by(op.before());
    RegionFlow::new(
        [carried.into_region(op.before()), forwarded.into_region(op.after()).into_results(*op)],
        Runs::While(op.test().condition()),
    )
}

fn verify_while(op: While) -> Verified {
    let again = terminator_of(op.after());
    ensure!(op.test().is::<Condition>(), "needs its first region to end with scf.condition");
    ensure!(again.is::<Yield>(), "needs its second region to end with scf.yield");
    let before = ("a first region that takes", block_of(op.before()).arguments());
    verify_flow(("initial values", op.initial()), before.clone())?;
    verify_flow(("yields", again.operands()), before)?;
    let forwarded = ("a condition that forwards", op.test().forwarded());
    verify_flow(forwarded.clone(), ("results", op.outputs()))?;
    verify_flow(forwarded, ("a second region that takes", block_of(op.after()).arguments()))
}

fn form_of_while(op: While<'_>) -> ScalarForm<'_> {
    ScalarForm::ConditionalLoop { initial: op.initial(), head: op.before(), body: op.after() }
}

fn evaluate_while(op: While, eval: &mut Eval) -> Evaluated {
    if let Some(results) = eval.run_compiled()? {
        return Ok(results);
    }
    let mut carried = eval.take_group(op.initial());
    loop {
        eval.charge(1)?;
        let mut forwarded = eval.run(op.before(), carried)?;
        if deciding_bits(&forwarded.remove(0))?.is_zero() {
            return Ok(forwarded);
        }
        carried = eval.run(op.after(), forwarded)?;
    }
}
