//! Checks that each value is defined before every use, on every path.

use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{Block, Body, Diagnostic, Region};

pub(super) fn verify(body: &Body) -> Result<(), Diagnostic> {
    let mut scope = Scope { is_visible: vec![false; body.value_id_bound()] };
    body.regions().try_for_each(|region| scope.region(region))
}

/// The blocks of `region` that control can reach, each with those that it immediately dominates.
/// The entry block comes first.
fn dominator_tree(region: Region<'_>) -> Vec<(Block<'_>, Vec<usize>)> {
    let mut blocks: Vec<Block<'_>> = region.entry().into_iter().collect();
    let mut numbers: foldhash::HashMap<_, u32> =
        blocks.iter().map(|entry| (entry.id(), 0)).collect();
    let mut edges = Vec::new();
    let mut visited = 0;
    while let Some(&block) = blocks.get(visited) {
        for successor in block.successors() {
            let number = *numbers.entry(successor.id()).or_insert_with(|| {
                blocks.push(successor);
                blocks.len() as u32 - 1
            });
            edges.push((visited as u32, number));
        }
        visited += 1;
    }
    let mut tree: Vec<_> = blocks.into_iter().map(|block| (block, Vec::new())).collect();
    if !edges.is_empty() {
        let graph = DiGraph::<(), ()>::from_edges(edges);
        let dominators = dominators::simple_fast(&graph, NodeIndex::new(0));
        for node in graph.node_indices() {
            if let Some(parent) = dominators.immediate_dominator(node) {
                tree[parent.index()].1.push(node.index());
            }
        }
    }
    tree
}

/// A step of a walk over a region's dominator tree.
#[derive(Clone, Copy)]
pub enum DominanceStep<'a> {
    /// A block is entered. Those entered and not yet left are exactly its dominators.
    Enter(Block<'a>),
    /// All blocks that this one dominates have been visited.
    Leave(Block<'a>),
}

impl<'a> Region<'a> {
    /// A depth-first walk over the dominator tree of the blocks that control can reach.
    pub fn dominance_walk(self) -> Vec<DominanceStep<'a>> {
        let tree = dominator_tree(self);
        let mut steps = Vec::with_capacity(tree.len() * 2);
        let mut pending = if tree.is_empty() { vec![] } else { vec![(0, true)] };
        while let Some((node, is_entering)) = pending.pop() {
            let (block, children) = &tree[node];
            if is_entering {
                steps.push(DominanceStep::Enter(*block));
                pending.push((node, false));
                pending.extend(children.iter().rev().map(|&child| (child, true)));
            } else {
                steps.push(DominanceStep::Leave(*block));
            }
        }
        steps
    }
}

struct Scope {
    is_visible: Vec<bool>,
}

impl Scope {
    fn region(&mut self, region: Region<'_>) -> Result<(), Diagnostic> {
        if let Some(block) = region.only_block() {
            if region.is_graph() {
                self.set_visible(block, true);
            }
            self.block(block)?;
            if region.parent().is_some() {
                self.set_visible(block, false);
            }
            return Ok(());
        }
        let mut reached = foldhash::HashSet::default();
        for step in region.dominance_walk() {
            match step {
                DominanceStep::Enter(block) => {
                    reached.insert(block.id());
                    self.block(block)?;
                }
                DominanceStep::Leave(block) => self.set_visible(block, false),
            }
        }
        // A block that never runs may use any value of its region.
        region.blocks().for_each(|block| self.set_visible(block, true));
        let mut unreached = region.blocks().filter(|block| !reached.contains(&block.id()));
        unreached.try_for_each(|block| self.block(block))?;
        region.blocks().for_each(|block| self.set_visible(block, false));
        Ok(())
    }

    fn block(&mut self, block: Block<'_>) -> Result<(), Diagnostic> {
        block.arguments().for_each(|argument| self.is_visible[argument.id().index()] = true);
        for op in block.ops() {
            if let Some(index) = op.operands().ids().position(|id| !self.is_visible[id.index()]) {
                return Err(op.error(format_args!(
                    "uses its operand #{index} where that is not yet defined"
                )));
            }
            if op.has_regions() && op.isolated_body().is_none() {
                op.regions().try_for_each(|region| self.region(region))?;
            }
            op.results().for_each(|result| self.is_visible[result.id().index()] = true);
        }
        Ok(())
    }

    fn set_visible(&mut self, block: Block<'_>, is_visible: bool) {
        let values = block.arguments().chain(block.ops().flat_map(|op| op.results()));
        values.for_each(|value| self.is_visible[value.id().index()] = is_visible);
    }
}
