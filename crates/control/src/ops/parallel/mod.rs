//! The parallel loop with reductions.

mod rules;

use foldir_ir::{
    ANY, Eval, Evaluated, INDEX, Index, RegionFlow, Runs, Shape, Value, Verified, ensure, op,
};

use self::rules::*;
use crate::SCF;
use crate::common::evaluation::for_each_point;
use crate::common::structured::{block_of, terminator_of, verify_flow, verify_indices};

op! {
    /// Runs its region for each point of a grid, in any order, and combines what they give.
    Parallel = "scf.parallel" in SCF {
        operands: (lower: [INDEX], upper: [INDEX], step: [INDEX], initial: [ANY] = each(outputs)),
        results: (outputs: [ANY]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE | CHECKS_CONSTANTS,
        implicit_terminator: Reduce,
        format: "` ` `(` counters($code) `)` `=` `(` $lower `)` `to` ` ` `(` $upper `)`
                 `step` ` ` `(` $step `)` (`init` ` ` `(` $initial^ `)`)?
                 (`->` result-types($outputs)^)? terminated($code) attr-dict",
        interfaces: [RegionFlow = RegionFlow::new([], Runs::AnyNumber)],
        verify: verify_parallel,
        evaluate: evaluate_parallel,
        rules: [drop_trivial_parallel_axes, merge_nested_parallels],
    }
}

op! {
    /// Ends an iteration, with a value for each reduction and a region that combines two such.
    Reduce = "scf.reduce" in SCF {
        operands: (values: [ANY]),
        regions: (reductions: [OneBlock]),
        traits: PURE_IF_REGIONS_ARE | TERMINATOR,
        parents: ["scf.parallel"],
        format: "(`(` $values^ `:` type($values) `)`)? terminated($reductions) attr-dict",
        verify: verify_reduce,
    }
}

op! {
    /// Gives the combination of two values.
    ReduceReturn = "scf.reduce.return" in SCF {
        operands: (value: ANY),
        traits: PURE | TERMINATOR,
        parents: ["scf.reduce"],
        format: "$value attr-dict `:` type($value)",
    }
}

fn verify_parallel(op: Parallel) -> Verified {
    let (rank, block) = (op.step().len(), block_of(op.code()));
    ensure!(rank > 0, "needs at least one dimension");
    ensure!(
        [op.lower().len(), op.upper().len(), block.arguments().len()] == [rank; 3],
        "needs as many bounds and induction variables as it has steps, {rank}"
    );
    ensure!(op.step().filter_map(Value::constant_i64).all(|step| step > 0), "needs positive steps");
    verify_indices(block, rank)?;
    verify_flow(("reductions of", terminator_of(op.code()).operands()), ("results", op.outputs()))
}

fn verify_reduce(op: Reduce) -> Verified {
    let (values, regions) = (op.values().len(), op.reductions().len());
    ensure!(values == regions, "has {values} values, but {regions} regions");
    for (ty, region) in op.values().types().zip(op.reductions()) {
        let takes = block_of(region).arguments().map(Value::ty);
        ensure!(takes.eq([ty, ty]), "needs a region that takes two values of type {ty}");
        let given = terminator_of(region).to::<ReduceReturn>().map(|last| last.value().ty());
        ensure!(given == Some(ty), "needs a region that ends with scf.reduce.return of {ty}");
    }
    Ok(())
}

/// Reduces in row-major order, as MLIR's lowering to sequential loops does.
fn evaluate_parallel(op: Parallel, eval: &mut Eval) -> Evaluated {
    let read = |group| eval.group(group).iter().map(Index::read).collect::<Result<Shape, _>>();
    let [lower, upper, step] = [op.lower(), op.upper(), op.step()].map(read);
    let (mut totals, reduce) = (eval.take_group(op.initial()), terminator_of(op.code()));
    for_each_point(*op, [&lower?, &upper?, &step?], |counters| {
        let terms = eval.run(op.code(), counters)?;
        for ((total, term), region) in totals.iter_mut().zip(terms).zip(reduce.regions()) {
            *total =
                eval.run(region, [std::mem::take(total), term].into_iter().collect())?.remove(0);
        }
        Ok(())
    })?;
    Ok(totals)
}
