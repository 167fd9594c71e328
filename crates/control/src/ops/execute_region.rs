//! A region of any number of blocks, where only one is allowed.

use std::iter::{once, successors};

use foldir_ir::func::Func;
use foldir_ir::{
    ANY, Block, Eval, Flag, Jump, Matched, Op, Region, RegionFlow, Rewrite, Values, Verified,
    ensure, op, require,
};

use crate::common::dataflow::{
    drop_unused_lanes, flow_of_yields, forward_invariant_values, merge_equal_lanes,
};
use crate::common::structured::verify_yields;
use crate::{Branch, SCF, Yield};

op! {
    /// Runs its region once, and gives what it yields.
    ExecuteRegion = "scf.execute_region" in SCF {
        attributes: (no_inline: Flag),
        results: (outputs: [ANY]),
        regions: (code: Any),
        traits: PURE_IF_REGIONS_ARE | NO_REGION_ARGUMENTS,
        format: "(`->` result-types($outputs)^)? (`no_inline` $no_inline^)? terminated($code)
                 attr-dict",
        interfaces: [RegionFlow: flow_of_yields],
        verify: verify_execute_region,
        evaluate: |op: ExecuteRegion, eval: &mut Eval| eval.run(op.code(), Values::new()),
        rules: [
            inline_only_block,
            inline_blocks,
            forward_invariant_values,
            merge_equal_lanes,
            drop_unused_lanes,
        ],
    }
}

fn verify_execute_region(op: ExecuteRegion) -> Verified {
    ensure!(!op.code().is_empty(), "needs a block in its region");
    verify_yields(*op)
}

/// `execute_region { a }` → `a`
fn inline_only_block<'a>(op: ExecuteRegion<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let last = op.code().terminator().filter(|last| last.is::<Yield>() && !op.no_inline())?;
    rewrite.replace_with_block(*op, last.block(), &[])
}

/// `execute_region { ^a: … yield x }  rest`, where blocks are allowed → `^a: … br ^b(x)  ^b: rest`
fn inline_blocks(op: ExecuteRegion, rewrite: &mut Rewrite) -> Matched {
    require([Func::DEF, ExecuteRegion::DEF].contains(&op.parent_def()) && can_inline(op))?;
    // The later ones of the block go first, so that each op after them is moved once.
    let later = successors(op.next(), |op| op.next()).filter_map(Op::to::<ExecuteRegion>);
    let later = later.filter(|&later| later.code().only_block().is_none() && can_inline(later));
    let ops: Vec<_> = once(op).chain(later).map(|op| op.id()).collect();
    rewrite.edit(move |body| {
        for op in ops.into_iter().rev() {
            body.splice_region(op, body.op(op).region(0).id(), &[], Yield::DEF, Jump(Branch::DEF));
        }
    })
}

/// The terminators that leave `region`.
fn exits(region: Region<'_>) -> impl Iterator<Item = Op<'_>> {
    region.blocks().filter_map(Block::last_op).filter(|last| last.successors().len() == 0)
}

/// Whether the blocks of `op` would mean the same in the region around it.
fn can_inline(op: ExecuteRegion) -> bool {
    let fits_anywhere = |last: Op| last.def().parents.is_empty() && last.def().is_registered();
    !op.no_inline() && exits(op.code()).all(|last| last.is::<Yield>() || fits_anywhere(last))
}
