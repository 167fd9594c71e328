//! The edges of branches, as rules see them.

use foldhash::HashSet;
use foldir_ir::{Block, Matched, NewOp, Op, Rewrite, Value, require};

use super::Branch;

/// A block, and the values that a branch passes to it.
#[derive(Clone, PartialEq)]
pub(crate) struct Edge<'a> {
    pub(crate) target: Block<'a>,
    pub(crate) values: Vec<Value<'a>>,
}

impl<'a> Edge<'a> {
    /// The edge of `branch` to its successor at `index`.
    pub(crate) fn of(branch: Op<'a>, index: usize) -> Self {
        let values = branch.successor_operands(index).into_iter().flatten().collect();
        Self { target: branch.successor(index), values }
    }

    /// Replaces the root by a `cf.br` along this edge.
    pub(crate) fn take(self, rewrite: &mut Rewrite) -> Matched {
        rewrite.replace_with(Branch::new(self.values).with_successor(self.target))
    }

    /// Leads the edge past all blocks that do nothing but branch on, unless they form a cycle.
    /// Says whether there was one.
    pub(crate) fn shorten(&mut self) -> bool {
        let Some(mut last) = self.next() else { return false };
        let mut passed = HashSet::default();
        while let Some(next) = last.next() {
            if !passed.insert(last.target.id()) {
                return false;
            }
            last = next;
        }
        *self = last;
        true
    }

    fn next(&self) -> Option<Self> {
        let onward = self.target.first_op()?.to::<Branch>()?;
        let mut users = self.target.arguments().flat_map(Value::users);
        require(users.all(|user| user == *onward))?;
        let values = onward.arguments().map(|value| bound_to(value, self.target, &self.values));
        Some(Self { target: onward.successor(0), values: values.collect() })
    }
}

/// What `value` is once `block` has been given `arguments`.
pub(crate) fn bound_to<'a>(value: Value<'a>, block: Block, arguments: &[Value<'a>]) -> Value<'a> {
    let position = (value.argument_of() == Some(block)).then(|| value.position()).flatten();
    position.map_or(value, |position| arguments[position])
}

/// The branch that has the only edge to `block`.
pub(crate) fn only_predecessor(block: Block<'_>) -> Option<Op<'_>> {
    let mut predecessors = block.predecessors();
    predecessors.next().filter(|_| predecessors.len() == 0)
}

/// Replaces the root by `new`, a branch of the same kind, which inherits its other attributes.
pub(crate) fn rewire(rewrite: &mut Rewrite, mut new: NewOp) -> Matched {
    new.add_discardable(rewrite.root().discardable().to_vec());
    rewrite.replace_with(new)
}
