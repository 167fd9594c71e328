//! The passes, by name.

use foldir_ir::func::Func;
use foldir_ir::{Body, Op, RewriteOptions};
use foldir_passes::{
    Budget, Canonicalize, ChooseLayouts, FastMath, FoldConstants, FoldOptions, Inline, Pass,
};

use super::{Options, switch};
use crate::graph::GraphStyle;
use crate::stats::{op_counts_as_json, op_counts_as_table};

/// What a step of a pipeline does.
pub(super) enum Action {
    Rewrite(Box<dyn Pass>),
    /// The same, after which the functions that it ran on get the result types that they return.
    RewriteAndRetype(Box<dyn Pass>),
    StripLocations,
    /// Gives text for stderr.
    Report(Box<dyn Fn(Op<'_>) -> String + Send + Sync>),
}

impl<P: Pass + 'static> From<P> for Action {
    fn from(pass: P) -> Self {
        Self::Rewrite(Box::new(pass))
    }
}

/// An entry of [`PASSES`].
pub(crate) struct PassDef {
    /// The name in flags and pipelines.
    pub(crate) name: &'static str,
    /// The name in IR dumps and timings, which is MLIR's.
    pub(crate) title: &'static str,
    pub(crate) summary: &'static str,
    pub(super) build: fn(&mut Options<'_>) -> Result<Action, String>,
}

macro_rules! passes {
    ($($name:literal, $title:literal, $summary:literal => $build:expr;)*) => {
        &[$(PassDef { name: $name, title: $title, summary: $summary, build: $build }),*]
    };
}

pub(crate) static PASSES: &[PassDef] = passes! {
    "canonicalize", "Canonicalizer", "Apply each op's rules until nothing changes"
        => |options| canonicalize(options, false);
    "choose-layouts", "ChooseLayouts", "Move transposes and reshapes until they cancel or merge"
        => |_| Ok(ChooseLayouts::default().into());
    "cse", "CSE", "Merge ops that compute the same thing" => |_| Ok(plain(|body| _ = foldir_passes::cse(body)));
    "fast-math", "FastMath", "Merge scales and offsets into weights, and narrow what was only widened"
        => |_| Ok(FastMath.into());
    "fold-constants", "FoldConstants", "Evaluate whole constant subgraphs, within the growth budget"
        => |_| Ok(FoldConstants(FoldOptions::default()).into());
    "inline", "Inliner", "Replace calls by the code that they run" => inline;
    "loop-invariant-code-motion", "LoopInvariantCodeMotion",
        "Move out of loops what is the same on every trip"
        => |_| Ok(plain(|body| _ = foldir_passes::hoist_loop_invariants(body)));
    "peepholes", "Peepholes", "--canonicalize, with the exact rules that MLIR lacks"
        => |options| canonicalize(options, true);
    "remove-dead-values", "RemoveDeadValues",
        "Drop the ops, arguments and results that nothing needs" => remove_dead_values;
    "sccp", "SCCP", "Carry constants through branches, loops and calls" => sccp;
    "print-op-stats", "PrintOpStats", "Count the ops by name, on stderr" => print_op_stats;
    "strip-debuginfo", "StripDebugInfo", "Make every location unknown"
        => |_| Ok(Action::StripLocations);
    "symbol-dce", "SymbolDCE", "Remove private symbols that nothing uses" => symbol_dce;
    "tosa-infer-shapes", "TosaInferShapesPass", "Make the types of TOSA's results more static"
        => infer_shapes;
    "tosa-layerwise-constant-fold", "TosaLayerwiseConstantFoldPass",
        "--fold-constants, for TOSA ops alone" => fold_tosa;
    "tosa-reduce-transposes", "TosaReduceTransposes", "--choose-layouts, under MLIR's name"
        => |_| Ok(ChooseLayouts::default().into());
    "view-op-graph", "ViewOpGraph", "Draw the ops as DOT on stderr, with constant subgraphs marked"
        => view_op_graph;
};

/// A pass that has no options, needs no budget and cannot fail.
fn plain(run: fn(&mut Body)) -> Action {
    Action::from(move |body: &mut Body, _: &mut Budget| {
        run(body);
        Ok(())
    })
}

fn canonicalize(options: &mut Options<'_>, peepholes: bool) -> Result<Action, String> {
    // A negative limit is no limit.
    let limit = |text: &str| text.parse::<i64>().map(|limit| usize::try_from(limit).ok());
    let keeps_regions = |text| match text {
        "disabled" => Ok(true),
        "normal" => Ok(false),
        _ => Err("it must be disabled or normal; foldir does not merge blocks"),
    };
    let names = |text: &str| Ok::<_, String>(text.split_terminator(',').map(Into::into).collect());
    let max_sweeps = options.take("max-iterations", limit)?.flatten();
    // Without a limit on sweeps, the rewriter reports rules that do not converge.
    let must_converge = options.take("test-convergence", switch)? == Some(true);
    Ok(Action::from(Canonicalize(RewriteOptions {
        bottom_up: options.take("top-down", switch)? == Some(false),
        keep_regions: options.take("region-simplify", keeps_regions)?.unwrap_or_default(),
        max_sweeps: max_sweeps.filter(|_| !must_converge),
        max_rewrites: options.take("max-num-rewrites", limit)?.flatten(),
        peepholes,
        disabled: options.take("disable-patterns", names)?.unwrap_or_default(),
        ..RewriteOptions::default()
    })))
}

fn fold_tosa(options: &mut Options<'_>) -> Result<Action, String> {
    // MLIR needs this to fold a reduction whose input has other users. foldir always does.
    options.take("aggressive-reduce-constant", switch)?;
    Ok(FoldConstants(FoldOptions { dialect: Some(foldir_tosa::TOSA.name) }).into())
}

fn infer_shapes(options: &mut Options<'_>) -> Result<Action, String> {
    fn in_functions(body: &mut Body, infer: fn(&mut Body)) {
        if body.owner() == Func::DEF {
            infer(body);
        } else {
            body.nested_mut().for_each(|nested| in_functions(nested, infer));
        }
    }
    let infer = match options.take("fold-shape-expressions", switch)? {
        Some(true) => foldir_tosa::infer_and_fold_shapes,
        _ => foldir_tosa::infer_shapes,
    };
    let pass = Box::new(move |body: &mut Body, _: &mut Budget| {
        in_functions(body, infer);
        Ok(())
    });
    Ok(match options.take("convert-function-boundaries", switch)? {
        Some(true) => Action::RewriteAndRetype(pass),
        _ => Action::Rewrite(pass),
    })
}

fn inline(options: &mut Options<'_>) -> Result<Action, String> {
    let canonicalizes = |pipeline| match pipeline {
        "" => Ok(false),
        "canonicalize" => Ok(true),
        _ => Err("it must be canonicalize, or empty"),
    };
    let default = Inline::default();
    let canonicalizes = options.take("default-pipeline", canonicalizes)?;
    let max_iterations = options.take("max-iterations", str::parse)?;
    // A negative threshold is none.
    let threshold = options.take("inlining-threshold", str::parse::<i64>)?;
    Ok(Action::from(Inline {
        canonicalizes: canonicalizes.unwrap_or(default.canonicalizes),
        max_iterations: max_iterations.unwrap_or(default.max_iterations),
        threshold: threshold.and_then(|percent| percent.try_into().ok()),
    }))
}

fn sccp(_: &mut Options<'_>) -> Result<Action, String> {
    Ok(Action::from(|body: &mut Body, budget: &mut Budget| {
        foldir_passes::propagate_constants(body, budget);
        Ok(())
    }))
}

fn remove_dead_values(options: &mut Options<'_>) -> Result<Action, String> {
    // MLIR needs this to drop the lanes of ops with regions. foldir always does.
    options.take("canonicalize", switch)?;
    Ok(plain(|body| _ = foldir_passes::remove_dead_values(body)))
}

fn symbol_dce(_: &mut Options<'_>) -> Result<Action, String> {
    Ok(Action::from(|body: &mut Body, _: &mut Budget| {
        foldir_passes::require_symbol_table(body, "symbol-dce")?;
        foldir_passes::symbol_dce(body);
        Ok(())
    }))
}

fn print_op_stats(options: &mut Options<'_>) -> Result<Action, String> {
    let is_json = options.take("json", switch)? == Some(true);
    Ok(Action::Report(Box::new(if is_json { op_counts_as_json } else { op_counts_as_table })))
}

fn view_op_graph(options: &mut Options<'_>) -> Result<Action, String> {
    let style = GraphStyle {
        max_label_len: options.take("max-label-len", str::parse)?.unwrap_or(20),
        attributes: options.take("print-attrs", switch)?.unwrap_or(true),
        result_types: options.take("print-result-types", switch)?.unwrap_or(true),
        data_flow: options.take("print-data-flow-edges", switch)?.unwrap_or(true),
        control_flow: options.take("print-control-flow-edges", switch)?.unwrap_or(false),
    };
    Ok(Action::Report(Box::new(move |op| style.draw(op))))
}
