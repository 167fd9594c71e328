//! Dominators and predecessors, on random graphs of blocks.

use std::collections::BTreeSet;

use foldir_ir::{BlockId, Body, DominanceStep, Module, Op};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::toy::parse;

/// The successors of each block. None is the entry.
fn graphs() -> impl Strategy<Value = Vec<Vec<usize>>> {
    (2..14usize).prop_flat_map(|count| vec(vec(1..count, 1..4), count))
}

fn function(graph: &[Vec<usize>]) -> Module {
    let mut text = String::from("func.func @f() {\n");
    for (block, successors) in graph.iter().enumerate() {
        let names: Vec<_> = successors.iter().map(|successor| format!("^b{successor}")).collect();
        text += &format!("^b{block}: \"any.br\"()[{}] : () -> ()\n", names.join(", "));
    }
    parse(&(text + "}"))
}

fn blocks(body: &Body) -> Vec<BlockId> {
    body.regions().flat_map(|region| region.blocks()).map(BlockId::from).collect()
}

fn reached_without(graph: &[Vec<usize>], removed: usize) -> BTreeSet<usize> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![0]);
    while let Some(block) = pending.pop() {
        if block != removed && reached.insert(block) {
            pending.extend(&graph[block]);
        }
    }
    reached
}

proptest! {
    #[test]
    fn a_dominator_is_a_block_that_no_path_avoids(graph in graphs()) {
        let module = function(&graph);
        let body = module.body().nested().next().unwrap();
        let (ids, mut entered, mut visited) = (blocks(body), BTreeSet::new(), BTreeSet::new());
        let number = |block: foldir_ir::Block| ids.iter().position(|&id| id == block.id()).unwrap();
        for step in body.regions().next().unwrap().dominance_walk() {
            match step {
                DominanceStep::Leave(block) => _ = entered.remove(&number(block)),
                DominanceStep::Enter(block) => {
                    entered.insert(number(block));
                    visited.insert(number(block));
                    let dominates = |&own: &usize| !reached_without(&graph, own).contains(&number(block));
                    prop_assert_eq!(&entered, &(0..graph.len()).filter(dominates).collect());
                }
            }
        }
        prop_assert_eq!(visited, reached_without(&graph, usize::MAX));
    }

    #[test]
    fn predecessors_follow_edits(graph in graphs(), edits in vec((0..99usize, 0..99usize, 0..99usize), 0..30)) {
        let mut module = function(&graph);
        let body = module.body_mut().nested_mut().next().unwrap();
        let ids = blocks(body);
        for (block, index, target) in edits {
            let Some(branch) = body.block(ids[block % ids.len()]).last_op() else { continue };
            let (branch, index) = (branch.id(), index % branch.successors().len());
            match target {
                0..10 => body.erase(branch),
                _ => body.set_successor(branch, index, ids[target % ids.len()]),
            }
        }
        let branches = || ids.iter().filter_map(|&id| body.block(id).last_op());
        for block in ids.iter().map(|&id| body.block(id)) {
            let edges = |op: Op| vec![op.id(); op.successors().filter(|&own| own == block).count()];
            let mut actual: Vec<_> = block.predecessors().map(Op::id).collect();
            actual.sort();
            prop_assert_eq!(actual, branches().flat_map(edges).collect::<Vec<_>>());
        }
    }
}
