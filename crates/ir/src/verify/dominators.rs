//! The dominator tree of a region's blocks, by Lengauer and Tarjan's algorithm. The iterative one
//! that graph libraries offer is quadratic where many blocks share an exit.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::{Block, Region};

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
        let search = Search::of(self);
        let mut children = vec![Numbers::new(); search.blocks.len()];
        for (block, parent) in search.immediate_dominators().into_iter().enumerate().skip(1) {
            children[parent].push(block);
        }
        let mut steps = Vec::with_capacity(children.len() * 2);
        let mut pending = Vec::from_iter(self.entry().map(|_| (0, true)));
        while let Some((number, is_entering)) = pending.pop() {
            if is_entering {
                steps.push(DominanceStep::Enter(search.blocks[number]));
                pending.push((number, false));
                pending.extend(children[number].iter().rev().map(|&child| (child, true)));
            } else {
                steps.push(DominanceStep::Leave(search.blocks[number]));
            }
        }
        steps
    }
}

type Numbers = SmallVec<[usize; 2]>;

/// The reachable blocks, numbered in the order in which a depth-first search finds them.
#[derive(Default)]
struct Search<'a> {
    blocks: Vec<Block<'a>>,
    /// The first of each block's predecessors is the one that it was found from.
    predecessors: Vec<Numbers>,
}

impl<'a> Search<'a> {
    fn of(region: Region<'a>) -> Self {
        let (mut search, mut numbers) = (Self::default(), HashMap::default());
        let mut edges = Vec::from_iter(region.entry().map(|entry| (0, entry)));
        while let Some((from, block)) = edges.pop() {
            let number = *numbers.entry(block.id()).or_insert_with(|| {
                let (number, first_edge) = (search.blocks.len(), edges.len());
                search.blocks.push(block);
                search.predecessors.push(Numbers::new());
                edges.extend(block.successors().map(|successor| (number, successor)));
                edges[first_edge..].reverse();
                number
            });
            search.predecessors[number].push(from);
        }
        search
    }

    fn immediate_dominators(&self) -> Vec<usize> {
        let count = self.blocks.len();
        let mut forest = Forest {
            semidominators: (0..count).collect(),
            ancestors: vec![None; count],
            lowest: (0..count).collect(),
            path: Vec::new(),
        };
        let (mut dominators, mut semidominated) = (vec![0; count], vec![Numbers::new(); count]);
        for (block, predecessors) in self.predecessors.iter().enumerate().skip(1).rev() {
            for &predecessor in predecessors {
                let lowest = forest.lowest_above(predecessor);
                let semidominators = &mut forest.semidominators;
                semidominators[block] = semidominators[block].min(semidominators[lowest]);
            }
            semidominated[forest.semidominators[block]].push(block);
            let parent = predecessors[0];
            forest.ancestors[block] = Some(parent);
            for other in std::mem::take(&mut semidominated[parent]) {
                let lowest = forest.lowest_above(other);
                dominators[other] = if forest.is_lower(lowest, other) { lowest } else { parent };
            }
        }
        for block in 1..count {
            if dominators[block] != forest.semidominators[block] {
                dominators[block] = dominators[dominators[block]];
            }
        }
        dominators
    }
}

/// The edges of the search that have been passed, with their paths shortened as they are used.
struct Forest {
    semidominators: Vec<usize>,
    ancestors: Vec<Option<usize>>,
    /// The block with the lowest semidominator from each one up to, but without, its ancestor.
    lowest: Vec<usize>,
    path: Vec<(usize, usize)>,
}

impl Forest {
    fn is_lower(&self, a: usize, b: usize) -> bool {
        self.semidominators[a] < self.semidominators[b]
    }

    /// The block with the lowest semidominator from `start` up to, but without, its root.
    fn lowest_above(&mut self, start: usize) -> usize {
        let mut block = start;
        while let Some(ancestor) = self.ancestors[block].filter(|&up| self.ancestors[up].is_some())
        {
            self.path.push((std::mem::replace(&mut block, ancestor), ancestor));
        }
        while let Some((block, ancestor)) = self.path.pop() {
            if self.is_lower(self.lowest[ancestor], self.lowest[block]) {
                self.lowest[block] = self.lowest[ancestor];
            }
            self.ancestors[block] = self.ancestors[ancestor];
        }
        self.lowest[start]
    }
}
