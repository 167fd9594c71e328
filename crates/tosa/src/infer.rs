//! Carries shapes forward through a function: `--tosa-infer-shapes`.

use foldir_ir::{
    Block, Body, Op, OpId, Place, RegionId, Shape, Type, Value, ValueId, shapes_agree,
};

use crate::common::checks::is_tosa;
use crate::common::inference::either;
use crate::{ApplyScale, CondIf, WhileLoop};

/// The most loops in one another whose arguments are refined. Each multiplies the work.
const MAX_LOOP_DEPTH: usize = 6;

/// Gives the results of the TOSA ops in a function's `body` the most static types that their
/// operands allow. A user that needs the old type, such as a `return`, gets a `tensor.cast`.
pub fn infer_shapes(body: &mut Body) {
    let regions: Vec<RegionId> = body.regions().map(|region| region.id()).collect();
    let mut inference = Inference { body, changes: Vec::new(), loop_depth: 0 };
    regions.into_iter().for_each(|region| inference.region(region));
    for (value, old) in inference.changes {
        cast_back(body, value, old);
    }
}

struct Inference<'a> {
    body: &'a mut Body,
    /// Each value whose type has changed, with the type that it had.
    changes: Vec<(ValueId, Type)>,
    loop_depth: usize,
}

impl Inference<'_> {
    fn region(&mut self, region: RegionId) {
        let ops = self.body.region(region).blocks().flat_map(Block::ops);
        let ops: Vec<OpId> = ops.filter(|&op| is_tosa(op)).map(Op::id).collect();
        ops.into_iter().for_each(|op| self.op(op));
    }

    fn op(&mut self, id: OpId) {
        let op = self.body.op(id);
        if op.has_regions() {
            let regions: Vec<RegionId> = op.regions().map(|region| region.id()).collect();
            if let Some(op) = op.to::<CondIf>() {
                let inputs: Vec<Type> = op.inputs().types().collect();
                regions.into_iter().for_each(|region| self.enter(region, &inputs, refined));
            } else if op.is::<WhileLoop>() && self.loop_depth < MAX_LOOP_DEPTH {
                let inputs = op.operands().types().collect();
                self.loop_depth += 1;
                let carried = self.carried_types(inputs, regions[1]);
                regions.into_iter().for_each(|region| self.enter(region, &carried, |_, new| new));
                self.loop_depth -= 1;
            }
        }
        let op = self.body.op(id);
        let inferred = op.def().infer.and_then(|infer| infer(op)).unwrap_or_default();
        for (index, ty) in inferred.into_iter().enumerate() {
            let result = self.body.op(id).result_at(index);
            self.set_type(result.id(), refined(result.ty(), ty));
        }
    }

    /// Goes through a region, whose arguments get what `merge` makes of their types and `given`.
    fn enter(&mut self, region: RegionId, given: &[Type], merge: fn(Type, Type) -> Type) {
        let arguments = self.body.region(region).entry().into_iter().flat_map(Block::arguments);
        let merged = |(argument, &ty): (Value, &Type)| (argument.id(), merge(argument.ty(), ty));
        for (argument, ty) in arguments.zip(given).map(merged).collect::<Vec<_>>() {
            self.set_type(argument, ty);
        }
        self.region(region);
    }

    /// The types that hold on every turn of a loop. It tries those of the inputs, and loosens them
    /// until the loop's body gives back nothing else.
    fn carried_types(&mut self, mut carried: Vec<Type>, body: RegionId) -> Vec<Type> {
        loop {
            let settled = self.changes.len();
            self.enter(body, &carried, |_, new| new);
            let last = self.body.region(body).terminator();
            let yielded = last.into_iter().flat_map(|last| last.operands().types());
            let looser = either(carried.iter().copied(), yielded).unwrap_or_default();
            for (value, old) in self.changes.drain(settled..).rev() {
                self.body.set_type(value, old);
            }
            if looser[..] == carried {
                return carried;
            }
            carried = looser.into_vec();
        }
    }

    fn set_type(&mut self, value: ValueId, ty: Type) {
        let old = self.body.value(value).ty();
        if old != ty {
            self.changes.push((value, old));
            self.body.set_type(value, ty);
        }
    }
}

/// `current`, with what `inferred` adds to its shape, unless the two contradict each other.
fn refined(current: Type, inferred: Type) -> Type {
    match (current.shape(), inferred.shape()) {
        (None, Some(shape)) if current.is_tensor() => current.with_shape(shape),
        (Some(own), Some(shape)) if shapes_agree(own, shape) => {
            current.with_shape(&own.iter().zip(shape).map(|(&a, &b)| a.max(b)).collect::<Shape>())
        }
        _ => current,
    }
}

/// Whether `user` takes a tensor of any shape.
fn takes_refined_type(user: Op) -> bool {
    use foldir_tensor::{Dim, Extract, Rank};
    // The result of `apply_scale` is not inferred, and must keep the rank of its operands.
    (is_tosa(user) && !user.is::<ApplyScale>())
        || user.is::<Dim>()
        || user.is::<Extract>()
        || user.is::<Rank>()
}

/// Casts `id` to its `old` type for the users that need that.
fn cast_back(body: &mut Body, id: ValueId, old: Type) {
    let value = body.value(id);
    let uses = value.uses().filter(|usage| !takes_refined_type(usage.user()));
    let uses: Vec<_> = uses.map(|usage| (usage.user().id(), usage.position())).collect();
    let mut cast = foldir_tensor::Cast::new(id, old);
    let place = match (value.defining_op(), value.argument_of()) {
        _ if uses.is_empty() => return,
        (Some(op), _) => {
            cast.origin = op.origin();
            Place::After(op.id())
        }
        (_, Some(block)) => Place::Start(block.id()),
        (None, None) => return,
    };
    let cast = body.insert(place, cast);
    let cast = body.op(cast).result_at(0).id();
    uses.into_iter().for_each(|(user, position)| body.set_operand(user, position, cast));
}
