//! Rules for any op that declares how control flows through its regions.

use smallvec::SmallVec;

use super::{Matched, Rewrite, require};
use crate::{Block, Channel, Choice, Op, OpDef, Place, RegionFlow, Runs, Value};

impl<'a> Value<'a> {
    /// What this value is once `block` has been given `arguments`.
    pub fn bound_to(self, block: Block<'_>, arguments: &[Self]) -> Self {
        let position = (self.argument_of() == Some(block)).then(|| self.position()).flatten();
        position.map_or(self, |position| arguments[position])
    }

    /// The one number of a constant that has no other.
    fn only_number(self) -> Option<foldir_numeric::Int> {
        self.constant().filter(|numbers| numbers.len() == 1).map(|numbers| numbers.get(0))
    }
}

impl<'a> Rewrite<'a> {
    /// Replaces `op` by the ops of its `block`, given `arguments`, and by what that yields.
    pub fn replace_with_block(
        &mut self,
        op: Op<'a>,
        block: Block<'a>,
        arguments: &[Value<'a>],
    ) -> Matched {
        self.replace_with_block_as(None, op, block, arguments)
    }

    /// Replaces the root by the region that its constant selector picks. If values may change their
    /// types on the way in and out, `cast` is the op that makes up for that.
    pub fn inline_choice(&mut self, cast: Option<&'static OpDef>) -> Matched {
        let op = self.root();
        let choice = op.interface::<Choice>()?;
        let Some(block) = op.region((choice.pick)(op, &choice.selector.only_number()?)).entry()
        else {
            return self.erase(op);
        };
        let channels = op.interface::<RegionFlow>()?.channels;
        let inputs =
            channels.iter().find(|channel| channel.blocks.iter().any(|own| own.0 == block));
        let inputs = inputs.map(|channel| sent_by(op, channel)).unwrap_or_default();
        let arguments = self.cast_all(cast, inputs, block.arguments());
        self.replace_with_block_as(cast, op, block, &arguments)
    }

    /// Replaces the root, a loop whose condition is false and whose first region has no effect, by
    /// the values that it passes straight to its results. `cast` is as for [`Self::inline_choice`].
    pub fn skip_loop(&mut self, cast: Option<&'static OpDef>) -> Matched {
        let op = self.root();
        let RegionFlow { channels, runs: Runs::While(condition) } = op.interface::<RegionFlow>()?
        else {
            return None;
        };
        require(condition.only_number()?.is_zero())?;
        require(op.region(0).only_block()?.ops().all(Op::is_pure))?;
        let inputs = sent_by(op, channels.iter().find(|channel| channel.results.is_some())?);
        let results = self.cast_all(cast, inputs, op.results());
        self.replace_all(results)
    }

    fn replace_with_block_as(
        &mut self,
        cast: Option<&'static OpDef>,
        op: Op<'a>,
        block: Block<'a>,
        arguments: &[Value<'a>],
    ) -> Matched {
        let last = block.last_op()?;
        self.inline(block, Place::Before(op.id()), arguments.iter().copied())?;
        let yielded = last.operands().map(|value| value.bound_to(block, arguments));
        self.set_place(Place::Before(last.id()));
        let results = self.cast_all(cast, yielded, op.results());
        self.set_place(Place::Before(self.root().id()));
        self.replace_op(op, results)?;
        self.erase(last)
    }

    /// Each of `values` with the type of the matching one of `targets`, if there is a `cast`.
    fn cast_all(
        &mut self,
        cast: Option<&'static OpDef>,
        values: impl IntoIterator<Item = Value<'a>>,
        targets: impl Iterator<Item = Value<'a>>,
    ) -> SmallVec<[Value<'a>; 4]> {
        let fitted = |(value, target): (Value<'a>, Value<'a>)| {
            cast.map_or(value, |cast| self.cast(cast, value, target.ty()))
        };
        values.into_iter().zip(targets).map(fitted).collect()
    }
}

/// What `op` itself sends into `channel`.
fn sent_by<'a>(op: Op<'a>, channel: &Channel<'a>) -> SmallVec<[Value<'a>; 4]> {
    let own = channel.senders.iter().filter(|sender| sender.0 == op);
    own.flat_map(|&(_, first)| op.operands().skip(first)).collect()
}
