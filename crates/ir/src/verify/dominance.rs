//! Checks that each value is defined before every use, on every path.

use super::DominanceStep;
use crate::{Block, Body, Diagnostic, Region};

pub(super) fn verify(body: &Body) -> Result<(), Diagnostic> {
    let mut scope = Scope { is_visible: vec![false; body.value_id_bound()] };
    body.regions().try_for_each(|region| scope.region(region))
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
