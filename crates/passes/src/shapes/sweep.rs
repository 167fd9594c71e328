//! One pass over a body that changes types in place, and then casts values for the users that need it.

use foldhash::HashSet;
use foldir_ir::body::IdSet;
use foldir_ir::{
    Block, Body, NewOp, Op, OpId, Place, RegionFlow, RegionId, RewriteOptions, Rewriter, Runs,
    Traits, Type, Use, Value, ValueId,
};

use super::{ShapeInference, common_type, precise, refined, shared_shape};

/// The most loops in one another whose arguments are refined. Each multiplies the work.
const MAX_LOOP_DEPTH: usize = 6;

/// An op and the position of one of its operands.
type Operand = (OpId, usize);

/// One lane of a [`Channel`](foldir_ir::Channel).
struct Lane {
    senders: Vec<Operand>,
    receivers: Vec<ValueId>,
    /// What holds for all that has been seen to be sent.
    sent: Option<Type>,
}

pub(super) struct Sweep<'a> {
    inference: &'a ShapeInference,
    body: &'a mut Body,
    /// Each value whose type has changed, with the type that it had.
    changes: Vec<(ValueId, Type)>,
    /// The operands that must have some new type.
    needs: Vec<(Operand, Type)>,
    /// How many loops are being tried with types that may not hold.
    trials: usize,
}

impl<'a> Sweep<'a> {
    /// Says whether a type has changed.
    pub(super) fn run(inference: &'a ShapeInference, body: &'a mut Body) -> bool {
        let regions: Vec<RegionId> = body.regions().map(|region| region.id()).collect();
        let mut sweep = Self { inference, body, changes: Vec::new(), needs: Vec::new(), trials: 0 };
        regions.into_iter().for_each(|region| sweep.region(region));
        let Self { body, changes, needs, .. } = sweep;
        let needed: HashSet<Operand> = needs.iter().map(|need| need.0).collect();
        let mut is_cast = IdSet::default();
        let is_served = |usage: Use| {
            inference.accepts(usage.user())
                || (usage.user().has(Traits::TERMINATOR)
                    && usage.user().parent_def().infer.is_some())
                || needed.contains(&(usage.user().id(), usage.position()))
        };
        for &(value, old) in &changes {
            if is_cast.insert(value) {
                inference.cast_back(body, value, old, is_served);
            }
        }
        needs.into_iter().for_each(|(operand, ty)| inference.cast_operand(body, operand, ty));
        !changes.is_empty()
    }

    fn region(&mut self, region: RegionId) {
        let ops = self.body.region(region).blocks().flat_map(Block::ops);
        let is_open = |&op: &Op| (self.inference.refines)(op) && op.isolated_body().is_none();
        let ops: Vec<OpId> = ops.filter(is_open).map(Op::id).collect();
        ops.into_iter().for_each(|op| self.op(op));
    }

    fn op(&mut self, id: OpId) {
        if self.body.op(id).has_regions() {
            self.regions(id);
        }
        let op = self.body.op(id);
        if let Some(infer) = op.def().infer {
            let results: Vec<_> =
                op.results().map(Value::id).zip(infer(op).unwrap_or_default()).collect();
            results.into_iter().for_each(|(result, ty)| self.refine(result, ty));
        } else if let Some(known) = shared_shape(op) {
            self.share_shape(id, known);
        }
        if self.trials == 0 && (self.inference.folds)(self.body.op(id)) {
            let options = RewriteOptions::default();
            let mut rules = self.body.op(id).def().rules.iter().copied().flatten();
            let mut rewriter = Rewriter::new(&options);
            rules.any(|rule| rewriter.apply(self.body, id, &mut |_| true, rule.apply));
        }
    }

    /// Gives all tensors of an op the `known` shape.
    fn share_shape(&mut self, id: OpId, known: Type) {
        let op = self.body.op(id);
        let tensors = op.operands().enumerate().filter(|(_, operand)| operand.ty().is_tensor());
        self.needs.extend(tensors.map(|(at, operand)| ((id, at), refined(operand.ty(), known))));
        let results: Vec<ValueId> = op.results().map(Value::id).collect();
        results.into_iter().for_each(|result| self.refine(result, known));
    }

    /// Goes through the regions of an op. A loop is tried with the types of its inputs, which are
    /// loosened until its regions give back nothing else.
    fn regions(&mut self, id: OpId) {
        let op = self.body.op(id);
        let regions: Vec<RegionId> = op.regions().map(|region| region.id()).collect();
        let flow = op.interface::<RegionFlow>();
        let is_loop = flow.as_ref().is_some_and(|flow| !matches!(flow.runs, Runs::Once));
        let mut lanes =
            flow.filter(|_| self.trials < MAX_LOOP_DEPTH).map(lanes).unwrap_or_default();
        let is_strict = op.def().infer.is_none();
        if is_loop && !lanes.is_empty() {
            self.trials += 1;
            loop {
                let settled = (self.changes.len(), self.needs.len());
                let is_steady = self.go_through(id, &regions, &mut lanes);
                self.changes
                    .drain(settled.0..)
                    .rev()
                    .for_each(|(own, old)| self.body.set_type(own, old));
                self.needs.truncate(settled.1);
                if is_steady {
                    break;
                }
            }
            self.trials -= 1;
        }
        self.go_through(id, &regions, &mut lanes);
        for Lane { senders, receivers, sent } in lanes {
            let Some((&first, sent)) = receivers.first().zip(sent) else { continue };
            receivers.into_iter().for_each(|receiver| self.refine(receiver, sent));
            if is_strict {
                let ty = self.body.value(first).ty();
                self.needs.extend(senders.into_iter().map(|operand| (operand, ty)));
            }
        }
    }

    /// Goes through each region once. Says whether all that they send is as their arguments assumed.
    fn go_through(&mut self, id: OpId, regions: &[RegionId], lanes: &mut [Lane]) -> bool {
        let mut is_steady = true;
        lanes.iter_mut().for_each(|lane| _ = lane.gather(self.body, |sender| sender.id() == id));
        let mut is_assumed = vec![false; lanes.len()];
        for &region in regions {
            for (lane, is_assumed) in lanes.iter().zip(&mut is_assumed) {
                for &receiver in &lane.receivers {
                    let block = self.body.value(receiver).argument_of();
                    if block.is_some_and(|block| block.region().id() == region) {
                        *is_assumed = true;
                        lane.sent.into_iter().for_each(|ty| self.refine(receiver, ty));
                    }
                }
            }
            self.region(region);
            for (lane, &is_assumed) in lanes.iter_mut().zip(&is_assumed) {
                let is_here = |sender: Op| sender.block().region().id() == region;
                is_steady &= !(lane.gather(self.body, is_here) && is_assumed);
            }
        }
        is_steady
    }

    fn refine(&mut self, value: ValueId, inferred: Type) {
        let old = self.body.value(value).ty();
        let new = refined(old, inferred);
        if new != old {
            self.changes.push((value, old));
            self.body.set_type(value, new);
        }
    }
}

fn lanes(flow: RegionFlow<'_>) -> Vec<Lane> {
    let mut lanes = Vec::new();
    for channel in &flow.channels {
        lanes.extend((0..channel.width).map(|lane| Lane {
            senders: channel.senders.iter().map(|&(op, first)| (op.id(), first + lane)).collect(),
            receivers: channel.received(lane).map(Value::id).collect(),
            sent: None,
        }));
    }
    lanes
}

impl Lane {
    /// Takes in what the chosen senders send. Says whether that is news.
    fn gather(&mut self, body: &Body, is_chosen: impl Fn(Op<'_>) -> bool) -> bool {
        let senders = self.senders.iter().map(|&(op, position)| (body.op(op), position));
        let types =
            senders.filter(|&(op, _)| is_chosen(op)).map(|(op, at)| precise(op.operand(at)).ty());
        let sent = self.sent.into_iter().chain(types).reduce(common_type);
        std::mem::replace(&mut self.sent, sent) != sent
    }
}

impl ShapeInference {
    /// Casts `id` to its `old` type, for each use that is not served by its new one.
    pub(super) fn cast_back(
        &self,
        body: &mut Body,
        id: ValueId,
        old: Type,
        is_served: impl Fn(Use) -> bool,
    ) {
        let value = body.value(id);
        let uses = value.uses().filter(|&usage| !is_served(usage));
        let uses: Vec<Operand> = uses.map(|usage| (usage.user().id(), usage.position())).collect();
        let (place, like) = match (value.defining_op(), value.argument_of()) {
            _ if uses.is_empty() => return,
            (Some(op), _) => (Place::After(op.id()), Some(op.id())),
            (_, Some(block)) => (Place::Start(block.id()), None),
            (None, None) => return,
        };
        let cast = self.insert_cast(body, place, like, id, old);
        uses.into_iter().for_each(|(user, position)| body.set_operand(user, position, cast));
    }

    /// Gives an operand the type `ty`, which its value is known to have.
    pub(super) fn cast_operand(&self, body: &mut Body, (op, position): Operand, ty: Type) {
        let operand = body.op(op).operand(position);
        if operand.ty() != ty {
            let (old, source) = (operand.id(), precise(operand));
            let value = match source.ty() == ty {
                true => source.id(),
                false => self.insert_cast(body, Place::Before(op), Some(op), source.id(), ty),
            };
            body.set_operand(op, position, value);
            let old = body
                .value(old)
                .defining_op()
                .filter(|own| own.def() == self.cast && own.is_unused());
            old.map(Op::id).into_iter().for_each(|cast| body.erase(cast));
        }
    }

    fn insert_cast(
        &self,
        body: &mut Body,
        place: Place,
        like: Option<OpId>,
        value: ValueId,
        ty: Type,
    ) -> ValueId {
        let mut cast = NewOp::new(self.cast);
        cast.operands.push(value);
        cast.result_types.push(ty);
        cast.origin = like.map(|op| body.op(op).origin()).unwrap_or_default();
        let cast = body.insert(place, cast);
        body.op(cast).result_at(0).id()
    }
}
