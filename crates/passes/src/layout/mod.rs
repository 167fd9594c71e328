//! `--choose-layouts`: lays tensors out so that few bytes are transposed and few are reshaped.
//!
//! A chain of transposes and reshapes is one [`rearrangement`]. Seen through those, a block is a
//! [`network`] of ops that can take their tensors in other layouts ([`space`]), and of the
//! [`route`]s by which each tensor reaches its users. The [`search`] changes layouts while the
//! routes get cheaper, and only then is the block rewritten ([`emit`]).

mod emit;
mod network;
mod rearrangement;
mod route;
mod search;
mod space;

use foldir_ir::{
    Axiswise, BlockId, Body, Diagnostic, Op, OpId, Rearranges, RewriteOptions, Rewriter, Value,
};

use self::network::Network;
use crate::bodies::for_each_body;
use crate::stored::{address, resource_uses};
use crate::{Budget, Pass};

/// One search can open the way for another, though seldom for a third.
const MAX_SEARCHES: usize = 4;

/// Moves transposes and reshapes through [`Axiswise`] ops until they cancel or merge.
///
/// Every result keeps its bits. Each change lowers the bytes that are transposed, or else the
/// number of ops. A constant is stored in a second layout only as far as the budget allows.
#[derive(Clone, Copy)]
pub struct ChooseLayouts {
    /// How each op takes another layout. By default, as it declares.
    pub describe: fn(Op<'_>) -> Option<Axiswise>,
}

impl Default for ChooseLayouts {
    fn default() -> Self {
        Self { describe: |op| op.interface::<Axiswise>() }
    }
}

impl Pass for ChooseLayouts {
    fn run(&self, body: &mut Body, budget: &mut Budget) -> Result<(), Diagnostic> {
        self.improve(body, budget);
        Ok(())
    }

    fn needs_budget(&self) -> bool {
        true
    }
}

impl ChooseLayouts {
    /// Changes `body` and all that is nested in it, and says whether there was anything to gain.
    pub fn improve(self, body: &mut Body, budget: &mut Budget) -> bool {
        let (uses, options) = (resource_uses(body), RewriteOptions::default());
        let has_shared_data = |constant: Value<'_>| {
            let resource =
                constant.constant_attribute().and_then(|own| own.as_elements()?.resource());
            resource.and_then(|own| uses.get(&address(own))).is_some_and(|&count| count > 1)
        };
        let (mut rewriter, mut has_changed) = (Rewriter::new(&options), false);
        for_each_body(body, &mut |body| {
            for block in blocks_in_order(body) {
                let search = || {
                    let mut network = Network::of(body.block(block), self, &has_shared_data)?;
                    search::improve(&mut network, body, budget);
                    rewrite(body, block, network, &mut rewriter)
                };
                has_changed |= std::iter::from_fn(search).take(MAX_SEARCHES).count() > 0;
            }
        });
        has_changed
    }
}

/// The blocks whose ops run in order, each after those that are nested in it.
fn blocks_in_order(body: &Body) -> Vec<BlockId> {
    let mut blocks = Vec::new();
    if !body.has_op(|def| def.implements::<Rearranges>()) {
        return blocks;
    }
    body.walk(|op| {
        if op.prev().is_none() && !op.block().region().is_graph() {
            blocks.push(op.block().id());
        }
    });
    blocks.reverse();
    blocks
}

/// Carries out what was chosen, if that is any change.
fn rewrite(
    body: &mut Body,
    block: BlockId,
    mut network: Network,
    rewriter: &mut Rewriter<'_>,
) -> Option<()> {
    network.sources.iter().find(|source| source.supply.is_new)?;
    let first = body.block(block).first_op()?.id();
    // The search has paid for the constants.
    let is_done = rewriter.apply(body, first, &mut |_| true, |first, rewrite| {
        emit::emit(&mut network, first.block(), rewrite)
    });
    is_done.then(|| erase_unused(body, block))
}

fn erase_unused(body: &mut Body, block: BlockId) {
    let ops: Vec<OpId> = body.block(block).ops().map(Op::id).collect();
    for op in ops.into_iter().rev() {
        if body.op(op).is_dead() {
            body.erase(op);
        }
    }
}
