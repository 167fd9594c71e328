//! `--remove-dead-values`: drops the ops, arguments, carried values and results that nothing needs.

use foldhash::HashMap;
use foldir_ir::{Attribute, BlockId, Body, Op, OpId, Type};

use crate::analysis::liveness::Liveness;
use crate::analysis::{FlowGraph, Passage};
use crate::bodies::for_each_numbered_body;

/// Removes all that no effect and no result of a function that can be seen from outside depends
/// on, in `body` and all that is nested in it. Says whether there was any.
///
/// A private function whose calls are all known loses the arguments and results that none needs.
pub fn remove_dead_values(body: &mut Body) -> bool {
    let mut edits = plan(&FlowGraph::of(body));
    let has_changed = edits.iter().any(|edits| !edits.is_empty());
    for_each_numbered_body(body, &mut |index, body| std::mem::take(&mut edits[index]).apply(body));
    has_changed
}

/// For each position, whether it stays. Those past the end do.
#[derive(Clone, Default)]
struct Kept(Vec<bool>);

impl Kept {
    fn keeps(&self, position: usize) -> bool {
        self.0.get(position).copied().unwrap_or(true)
    }

    fn set(&mut self, first: usize, lanes: &[bool]) {
        self.0.resize(self.0.len().max(first + lanes.len()), true);
        self.0[first..][..lanes.len()].copy_from_slice(lanes);
    }

    fn of<T: Clone>(&self, items: &[T]) -> Vec<T> {
        let kept = items.iter().enumerate().filter(|&(position, _)| self.keeps(position));
        kept.map(|(_, item)| item.clone()).collect()
    }
}

/// What one op loses.
#[derive(Default)]
struct Narrowing {
    operands: Kept,
    results: Kept,
    /// For a function or a call.
    signature: [Kept; 2],
}

/// The changes to one body.
#[derive(Default)]
struct Edits {
    dead: Vec<OpId>,
    ops: HashMap<OpId, Narrowing>,
    blocks: Vec<(BlockId, Kept)>,
}

fn plan(graph: &FlowGraph<'_>) -> Vec<Edits> {
    let live = Liveness::of(graph);
    let mut edits: Vec<Edits> = graph.calls.bodies.iter().map(|_| Edits::default()).collect();
    for ((body, needed), edits) in graph.calls.bodies.iter().zip(&live.ops).zip(&mut edits) {
        body.walk(|op| edits.dead.extend((!needed.contains(op.id())).then_some(op.id())));
    }
    for passage in graph.passages() {
        let lanes: Vec<bool> = passage.lanes.clone().map(|at| *live.values.of_lane(at)).collect();
        if lanes.contains(&false) {
            narrow(graph, passage, &lanes, &mut edits);
        }
    }
    edits
}

fn narrow(graph: &FlowGraph<'_>, passage: &Passage<'_>, lanes: &[bool], edits: &mut [Edits]) {
    for &(body, block, first) in &passage.blocks {
        let mut kept = Kept::default();
        kept.set(first, lanes);
        edits[body].blocks.push((block.id(), kept));
    }
    let mut edit = |(body, op): (usize, Op<'_>), change: &dyn Fn(&mut Narrowing)| {
        change(edits[body].ops.entry(op.id()).or_default());
    };
    for &(site, first) in &passage.senders {
        edit(site, &|own| own.operands.set(first, lanes));
    }
    for &site in &passage.results {
        edit(site, &|own| own.results.set(0, lanes));
    }
    if let Some((function, side)) = passage.signature {
        let function = graph.calls.function(function).expect("a signature is a function's");
        for &site in function.callers.iter().chain([&function.definition]) {
            edit(site, &|own| own.signature[side as usize].set(0, lanes));
        }
    }
}

impl Edits {
    fn is_empty(&self) -> bool {
        self.dead.is_empty() && self.ops.is_empty() && self.blocks.is_empty()
    }

    fn apply(self, body: &mut Body) {
        // Inner ops come later, and must go first.
        self.dead.into_iter().rev().for_each(|op| body.erase(op));
        let mut ops: Vec<_> = self.ops.into_iter().collect();
        ops.retain(|&(op, _)| !body.op(op).is_erased());
        ops.sort_unstable_by_key(|&(op, _)| op);
        for (op, Narrowing { operands, signature, .. }) in &ops {
            if !operands.0.is_empty() {
                body.retain_operands(*op, |position| operands.keeps(position));
            }
            narrow_signature(body, *op, signature);
        }
        for (block, kept) in &self.blocks {
            body.retain_arguments(*block, |position| kept.keeps(position));
        }
        for (op, Narrowing { results, .. }) in ops.iter().filter(|own| !own.1.results.0.is_empty())
        {
            body.retain_results(*op, |position| results.keeps(position));
        }
    }
}

/// Brings the attributes that describe the arguments and results of a function or call into line.
fn narrow_signature(body: &mut Body, op: OpId, [arguments, results]: &[Kept; 2]) {
    let mut update = |name: &str, narrowed: &dyn Fn(&Attribute) -> Option<Attribute>| {
        let slot = body.op(op).def().slot_named(name.as_bytes())?;
        body.set_slot(op, slot, narrowed(body.op(op).slot(slot)?));
        Some(())
    };
    update("function_type", &|old| {
        let Attribute::Type(ty) = old else { return None };
        let (inputs, outputs) = ty.signature()?;
        Some(Attribute::Type(Type::function(&arguments.of(inputs), &results.of(outputs))))
    });
    for (name, kept) in [("arg_attrs", arguments), ("res_attrs", results)] {
        update(name, &|old| {
            let Attribute::Array(all) = old else { return None };
            let all = kept.of(all);
            let is_bare = |own: &Attribute| own.as_dictionary().is_some_and(|own| own.is_empty());
            (!all.iter().all(is_bare)).then(|| Attribute::Array(all.into()))
        });
    }
}
