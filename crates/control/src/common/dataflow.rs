//! Rules on the values that flow between a structured op, its regions and its results. They are
//! the same for every such op, once its channels are known.

use foldhash::HashMap;
use foldir_ir::{Channel, Matched, Op, Operands, RegionFlow, Rewrite, Value, ValueId, require};

use crate::Yield;

/// The flow of an op whose results come from the `scf.yield` of one of its regions.
pub(crate) fn flow_of_yields(op: Op<'_>) -> Option<RegionFlow<'_>> {
    RegionFlow::yielding(op, Yield::DEF)
}

/// Whether `holds` of any lane of `channels`.
fn any_lane<'a>(channels: &[Channel<'a>], holds: impl Fn(&Channel<'a>, usize) -> bool) -> bool {
    channels.iter().any(|channel| (0..channel.width).any(|lane| holds(channel, lane)))
}

/// The lanes of all channels of an op, in a row.
struct Lanes<'c, 'a> {
    lanes: Vec<(&'c Channel<'a>, usize)>,
    /// For each value that receives, the index of its lane.
    lane_of: HashMap<ValueId, usize>,
}

impl<'c, 'a> Lanes<'c, 'a> {
    fn of(channels: &'c [Channel<'a>]) -> Self {
        let of_channel = |channel: &'c Channel<'a>| (0..channel.width).map(move |at| (channel, at));
        let lanes: Vec<_> = channels.iter().flat_map(of_channel).collect();
        let mut lane_of = HashMap::default();
        for (index, &(channel, lane)) in lanes.iter().enumerate() {
            lane_of.extend(channel.received(lane).map(|value| (value.id(), index)));
        }
        Self { lanes, lane_of }
    }

    /// Whether each lane is still used once the unused ones are dropped, and with them the pure
    /// ops in `op` that only fed those. Plans to erase these ops.
    fn still_used(&self, op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Vec<bool> {
        let (mut used, mut released) = (Vec::new(), Vec::new());
        for &(channel, lane) in &self.lanes {
            used.push(channel.is_used(lane));
            released.extend(channel.sent(lane).filter(|_| !channel.is_used(lane)));
        }
        let mut uses_left = HashMap::default();
        while let Some(value) = released.pop() {
            if value.block().is_none_or(|block| block.region().parent() != Some(op)) {
                continue;
            }
            *uses_left.entry(value.id()).or_insert_with(|| value.uses().count()) -= 1;
            let is_free = |own: Value| own.is_unused() || uses_left.get(&own.id()) == Some(&0);
            if let Some(&index) = self.lane_of.get(&value.id()) {
                let (channel, lane) = self.lanes[index];
                if channel.received(lane).all(is_free) {
                    used[index] = false;
                    released.extend(channel.sent(lane));
                }
            } else if let Some(producer) = value.defining_op()
                && producer.results().all(is_free)
                && producer.is_pure()
            {
                rewrite.erase(producer);
                released.extend(producer.operands());
            }
        }
        used
    }
}

/// Which values can be in a lane.
#[derive(Clone, Copy, PartialEq)]
enum Content<'a> {
    Nothing,
    Only(Value<'a>),
    Several,
}

impl Content<'_> {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, either) | (either, Self::Nothing) => either,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

/// `for … iter_args(%a = x) { f(%a)  yield %a }` → `… { f(x) … }`: a lane that only ever holds one
/// value from outside is that value
pub(crate) fn forward_invariant_values<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let channels = &op.interface::<RegionFlow>()?.channels;
    let is_computed_inside = |value: Value| value.defining_op().and_then(Op::parent) == Some(op);
    require(any_lane(channels, |channel, lane| !channel.sent(lane).any(is_computed_inside)))?;
    let Lanes { lanes, lane_of } = Lanes::of(channels);
    let (mut feeds, mut arrivals) = (vec![Vec::new(); lanes.len()], Vec::new());
    for (index, &(channel, lane)) in lanes.iter().enumerate() {
        for value in channel.sent(lane) {
            match lane_of.get(&value.id()) {
                Some(&source) => feeds[source].push(index),
                None => arrivals.push((index, Content::Only(value))),
            }
        }
    }
    let mut contents = vec![Content::Nothing; lanes.len()];
    while let Some((index, arriving)) = arrivals.pop() {
        let joined = contents[index].join(arriving);
        if std::mem::replace(&mut contents[index], joined) != joined {
            arrivals.extend(feeds[index].iter().map(|&fed| (fed, joined)));
        }
    }

    let mut matched = None;
    for ((channel, lane), content) in lanes.into_iter().zip(contents) {
        if let Content::Only(value) = content
            && value.block()?.region().parent() != Some(op)
        {
            for received in channel.received(lane).filter(|received| !received.is_unused()) {
                matched = rewrite.replace_uses(received, value);
            }
        }
    }
    matched
}

/// `%a, %b = if c { yield x, x } else { yield y, y }` → `%a` for `%b`
pub(crate) fn merge_equal_lanes<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let mut matched = None;
    let channels = &op.interface::<RegionFlow>()?.channels;
    for channel in channels.iter().filter(|own| own.width > 1 && !own.senders.is_empty()) {
        let mut first_with = HashMap::<Vec<ValueId>, usize>::default();
        for lane in 0..channel.width {
            let first =
                *first_with.entry(channel.sent(lane).map(Value::id).collect()).or_insert(lane);
            for (copy, original) in channel.received(lane).zip(channel.received(first)) {
                if copy != original && !copy.is_unused() {
                    matched = rewrite.replace_uses(copy, original);
                }
            }
        }
    }
    matched
}

/// `%a, %unused = if c { yield x, z } else { … }` → `%a = if c { yield x } else { … }`
pub(crate) fn drop_unused_lanes<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let channels = &op.interface::<RegionFlow>()?.channels;
    require(any_lane(channels, |channel, lane| !channel.is_used(lane)))?;
    let mut still_used = Lanes::of(channels).still_used(op, rewrite).into_iter();

    let (mut new, mut kept_results) = (op.to_new(), Vec::new());
    for channel in channels {
        let used: Vec<bool> = still_used.by_ref().take(channel.width).collect();
        let keeps = |position: usize, first: usize| position < first || used[position - first];
        for &(sender, first) in &channel.senders {
            let kept = retained(sender.operands(), |position| keeps(position, first));
            if sender == op {
                new.operands = kept.into();
            } else {
                let sender = sender.id();
                rewrite.edit(move |body| body.set_operands(sender, &kept))?;
            }
        }
        if channel.results.is_some() {
            kept_results.extend(
                (0..channel.width).filter(|&lane| keeps(lane, 0)).map(|lane| op.result_at(lane)),
            );
        }
        for &(block, first) in &channel.blocks {
            let (block, used) = (block.id(), used.clone());
            rewrite.edit(move |body| {
                body.retain_arguments(block, |position| position < first || used[position - first])
            })?;
        }
    }
    new.result_types = kept_results.iter().map(|result| result.ty()).collect();
    for (old, new) in kept_results.into_iter().zip(rewrite.add_all(new)) {
        rewrite.replace_uses(old, new)?;
    }
    rewrite.erase(op)
}

fn retained(operands: Operands, keep: impl Fn(usize) -> bool) -> Vec<ValueId> {
    operands.ids().enumerate().filter(|&(position, _)| keep(position)).map(|(_, id)| id).collect()
}
