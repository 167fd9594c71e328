//! Branches to one or two blocks.

mod rules;

use foldir_ir::{ANY, BOOL, Choice, Eval, I32Array, Jump, Op, Optional, Verified, ensure, op};

use self::rules::*;
use crate::CF;
use crate::common::evaluation::{deciding_bits, take_edge};

op! {
    /// Continues at another block.
    Branch = "cf.br" in CF {
        operands: (arguments: [ANY]),
        successors: (target),
        traits: PURE | TERMINATOR,
        format: "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict",
        successor_operands: |op: Op<'_>, _| op.operands(),
        interfaces: [Jump = Jump(Branch::DEF)],
        evaluate: |op: Op, eval: &mut Eval| take_edge(op, 0, eval),
        rules: [
            merge_blocks,
            skip_forwarding_block,
        ],
    }
}

op! {
    /// Continues at one of two blocks.
    CondBranch = "cf.cond_br" in CF {
        operands: (condition: BOOL, true_arguments: [ANY], false_arguments: [ANY]),
        attributes: (branch_weights: Optional<I32Array>),
        successors: (if_true, if_false),
        traits: PURE | TERMINATOR,
        format: "$condition (`weights` `(` $branch_weights^ `)`)? `,` \
                 $if_true (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,` \
                 $if_false (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict",
        successor_operands: |op: Op<'_>, index: usize| op.operand_group(1 + index),
        interfaces: [Choice: Choice::on_condition, Jump = Jump(Branch::DEF)],
        verify: verify_weights,
        evaluate: |op: Op, eval: &mut Eval| {
            let [condition] = eval.operands();
            take_edge(op, deciding_bits(condition)?.is_zero().into(), eval)
        },
        rules: [
            take_constant_edge,
            skip_forwarding_blocks,
            join_edges,
            repeat_decision,
            propagate_to_successors,
            avoid_unreachable,
        ],
    }
}

fn verify_weights(op: CondBranch) -> Verified {
    let weights = op.branch_weights().unwrap_or_default();
    ensure!(matches!(weights.len(), 0 | 2), "has two successors, but {} weights", weights.len());
    ensure!(weights != [0, 0], "needs a weight that is not zero");
    Ok(())
}
