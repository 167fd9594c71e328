//! Computes in f32 what was only widened from f32.
//!
//! Ops that hand each other f64 form an island. One that is entered and left only by conversions of
//! floats is retyped, and the conversions from and to f32 go.

use foldir_ir::body::IdSet;
use foldir_ir::{Attribute, Body, Growth, Linear, Op, OpId, Place, Traits, Type, Value, verify_op};
use foldir_numeric::FloatFormat;

use crate::Narrowing;
use crate::bodies::{all_bodies, map_bodies};

const FLOATS: Narrowing = Narrowing::FLOATS;

/// Does in f32 the work in f64 that starts from narrower floats and ends in them. Results round
/// differently. Gives the number of ops that changed or went.
pub(super) fn narrow_widened(body: &mut Body) -> usize {
    let narrow = |(): &mut (), body: &mut Body| {
        Some(islands(body).into_iter().map(|island| island.narrow(body)).sum::<usize>())
    };
    map_bodies(body, &|| (), &narrow).into_iter().sum()
}

/// Whether [`narrow_widened`] has work to do.
pub(super) fn can_narrow_widened(body: &Body) -> bool {
    all_bodies(body).into_iter().any(|body| !islands(body).is_empty())
}

/// The format on the other side, if `op` converts floats to or from f64.
fn converted(op: Op<'_>) -> Option<FloatFormat> {
    if op.operands().len() != 1 || op.results().len() != 1 || op.has_regions() {
        return None;
    }
    match [op.operand(0).ty(), op.ty()].map(|ty| ty.element().float_format()) {
        [Some(FloatFormat::F64), other] | [other, Some(FloatFormat::F64)] => {
            other.filter(|&other| other != FloatFormat::F64 && Linear::of(op).is_some())
        }
        _ => None,
    }
}

/// Whether `op` means the same, but for rounding, with f32 for each f64.
fn is_indifferent(op: Op<'_>) -> bool {
    let is_plain = |value: Value| FLOATS.applies_to(value) || value.ty() == Type::INDEX;
    let is_other_float =
        |value: Value| value.ty().element().is_float() && !FLOATS.applies_to(value);
    match converted(op) {
        _ if !op.is_pure() => false,
        Some(other) => FloatFormat::F32.includes(other),
        None if op.has(Traits::TERMINATOR) => op.parent().is_some() && op.successors().len() == 0,
        None if op.has_regions() => true,
        // Integers may steer it, as a gather's indices do, but it must not convert them.
        None => {
            let takes_wide = op.operands().any(|operand| FLOATS.applies_to(operand));
            op.results().all(is_plain)
                && !op.operands().any(is_other_float)
                && (takes_wide || op.operands().all(is_plain))
        }
    }
}

/// A constant so small that each user gets its own copy, and so joins no islands.
fn is_small_constant(value: Value<'_>) -> bool {
    value.constant_attribute().is_some_and(|data| data.stored_bytes() <= Growth::FREE_BYTES)
}

#[derive(Default)]
struct Island {
    ops: Vec<OpId>,
    /// The narrow value of each wide attribute, by op and slot.
    attributes: Vec<(OpId, usize, Attribute)>,
    /// The narrow value of each small constant, by user and position.
    constants: Vec<(OpId, usize, Attribute)>,
}

/// The islands that can be narrowed.
fn islands(body: &Body) -> Vec<Island> {
    let (mut seen, mut islands) = (IdSet::default(), Vec::new());
    body.walk(|op| {
        let widens = op.results().len() == 1 && op.ty().element() == FLOATS.from;
        if widens && converted(op).is_some() && seen.insert(op.id()) {
            islands.extend(reach(op, &mut seen).and_then(|ops| Island::of(body, ops)));
        }
    });
    islands
}

/// The ops of the island of `start`, unless f64 enters or leaves it in another way.
fn reach(start: Op<'_>, seen: &mut IdSet<OpId>) -> Option<Vec<OpId>> {
    let (mut pending, mut ops, mut is_closed) = (vec![start], Vec::new(), true);
    while let Some(op) = pending.pop() {
        ops.push(op.id());
        is_closed &= is_indifferent(op);
        let mut visit = |next: Op<'_>| {
            pending.extend(seen.insert(next.id()).then(|| start.body().op(next.id())));
        };
        for operand in
            op.operands().filter(|&own| FLOATS.applies_to(own) && !is_small_constant(own))
        {
            match operand.defining_op().or_else(|| operand.argument_of()?.region().parent()) {
                Some(owner) => visit(owner),
                None => is_closed = false,
            }
        }
        FLOATS.defined_by(op).flat_map(|value| op.body().value(value).users()).for_each(&mut visit);
        op.regions()
            .flat_map(|own| own.blocks())
            .filter_map(|own| own.last_op())
            .for_each(&mut visit);
        op.parent().filter(|_| op.has(Traits::TERMINATOR)).into_iter().for_each(&mut visit);
    }
    is_closed.then_some(ops)
}

impl Island {
    /// The island of `ops`, if all its numbers fit.
    fn of(body: &Body, ops: Vec<OpId>) -> Option<Self> {
        let mut island = Self::default();
        let narrowed = |attribute| FLOATS.attribute(attribute, |_| None).ok();
        for op in ops.iter().map(|&op| body.op(op)) {
            for (slot, attribute) in op.slots().iter().enumerate() {
                let Some(attribute) = attribute else { continue };
                island.attributes.extend(narrowed(attribute)?.map(|new| (op.id(), slot, new)));
            }
            for (position, operand) in op.operands().enumerate() {
                if FLOATS.applies_to(operand) && is_small_constant(operand) {
                    island.constants.push((
                        op.id(),
                        position,
                        narrowed(operand.constant_attribute()?)??,
                    ));
                }
            }
        }
        Some(Self { ops, ..island })
    }

    /// Retypes the island, unless one of its ops insists on f64. Gives the number of ops changed.
    fn narrow(mut self, body: &mut Body) -> usize {
        let values = self.ops.iter().flat_map(|&op| FLOATS.defined_by(body.op(op)));
        let types: Vec<_> = values.map(|value| (value, body.value(value).ty())).collect();
        let is_idle = |&op: &OpId| converted(body.op(op)) == Some(FloatFormat::F32);
        let (idle, busy): (Vec<OpId>, Vec<OpId>) = self.ops.iter().copied().partition(is_idle);
        FLOATS.retype(body, types.iter().map(|&(value, _)| value));
        self.exchange_attributes(body);
        let mut replaced = Vec::new();
        for (user, position, value) in self.constants.drain(..) {
            let old = body.op(user).operand(position);
            let Some(mut copy) = old.defining_op().map(Op::to_new) else { continue };
            copy.result_types[0] = FLOATS.ty(old.ty());
            copy.set_slot(0, Some(value));
            let (old, copy) = (old.id(), body.insert(Place::Before(user), copy));
            body.set_operand(user, position, body.op(copy).result_at(0).id());
            replaced.push((user, position, old, copy));
        }
        let keeps_type = |&op: &OpId| body.op(op).operand(0).ty() == body.op(op).ty();
        if idle.iter().all(keeps_type) && busy.iter().all(|&op| verify_op(body.op(op)).is_ok()) {
            idle.into_iter().for_each(|op| body.replace(op, [body.op(op).operand(0).id()]));
            return self.ops.len();
        }
        for (user, position, old, copy) in replaced {
            body.set_operand(user, position, old);
            body.erase(copy);
        }
        self.exchange_attributes(body);
        types.into_iter().for_each(|(value, ty)| body.set_type(value, ty));
        0
    }

    fn exchange_attributes(&mut self, body: &mut Body) {
        for (op, slot, attribute) in &mut self.attributes {
            if let Some(old) = body.op(*op).slot(*slot).cloned() {
                body.set_slot(*op, *slot, Some(std::mem::replace(attribute, old)));
            }
        }
    }
}
