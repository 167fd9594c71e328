//! What a rule wants changed. A rule only reads the IR, so one that gives up has changed nothing.

use std::cell::OnceCell;
use std::sync::Arc;

use foldir_numeric::{Context, Limits, Tensor};
use smallvec::SmallVec;

use super::{Matched, require};
use crate::{
    Attribute, Block, BlockId, Body, Dialect, Folder, NewOp, Op, OpId, Place, Resource, Type,
    Value, ValueId, Values,
};

/// The largest result, in bytes, that is written inline although it comes from a resource.
const MAX_INLINE_BYTES: u64 = 256;

pub(super) enum Step {
    ReplaceUses(ValueId, ValueId),
    SetOperand(OpId, usize, ValueId),
    Erase(OpId),
    Inline(BlockId, Place),
    Edit(Box<dyn FnOnce(&mut Body)>),
}

/// New ops are inserted first, in order; then the steps are taken, in order.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) new_ops: Vec<(Place, NewOp)>,
    /// The types of the results of the new ops, in order.
    new_types: Vec<Type>,
    pub(super) steps: Vec<Step>,
    /// It outlives each plan, so that one fold reuses the memory of another.
    context: OnceCell<Context>,
}

/// Records the change that a rule wants to make to the op that it matched, the root.
///
/// The rewriter carries the change out once the rule returns `Some`, unless it would go over the
/// growth budget, change a value's type, make an invalid op, or stop a user from verifying.
pub struct Rewrite<'a> {
    matched: Op<'a>,
    root: Op<'a>,
    plan: &'a mut Plan,
    place: Place,
    resource: Option<Arc<Resource>>,
}

impl<'a> Rewrite<'a> {
    #[inline]
    pub(super) fn new(root: Op<'a>, plan: &'a mut Plan) -> Self {
        let place = Place::Before(root.id());
        let mut rewrite = Self { matched: root, root, plan, place, resource: None };
        rewrite.start_over();
        rewrite
    }

    /// Forgets what a rule planned before it gave up.
    #[inline]
    pub(super) fn start_over(&mut self) {
        (self.root, self.place) = (self.matched, Place::Before(self.matched.id()));
        if !(self.plan.new_ops.is_empty()
            && self.plan.new_types.is_empty()
            && self.plan.steps.is_empty()
            && self.resource.is_none())
        {
            self.plan.new_ops.clear();
            self.plan.steps.clear();
            self.plan.new_types.clear();
            self.resource = None;
        }
    }

    /// The op that the rule matched.
    pub fn root(&self) -> Op<'a> {
        self.root
    }

    /// Goes on as if the rule had matched `op`: what is added from now on comes before it, and
    /// from it.
    pub fn move_to(&mut self, op: Op<'a>) {
        (self.root, self.place, self.resource) = (op, Place::Before(op.id()), None);
    }

    /// Puts the ops added from now on at `place`, and not just before the root.
    pub fn set_place(&mut self, place: Place) {
        self.place = place;
    }

    /// Adds an op, and gives its results.
    pub fn add_all(&mut self, mut op: NewOp) -> SmallVec<[Value<'a>; 2]> {
        let (body, first) = (self.root.body(), self.plan.new_types.len());
        let planned = |(index, &ty)| body.planned_value(first + index, ty);
        let results = op.result_types.iter().enumerate().map(planned).collect();
        self.plan.new_types.extend_from_slice(&op.result_types);
        if op.origin.offset.is_none() && op.origin.location.is_none() {
            op.origin = self.root.origin();
        }
        self.plan.new_ops.push((self.place, op));
        results
    }

    /// The type of a value that exists or has been planned.
    pub fn type_of(&self, value: ValueId) -> Type {
        let body = self.root.body();
        let planned = value.index().checked_sub(body.value_id_bound());
        planned.map_or_else(|| body.value(value).ty(), |index| self.plan.new_types[index])
    }

    /// Adds an op, and gives its first result, which must exist.
    pub fn add(&mut self, op: NewOp) -> Value<'a> {
        self.add_all(op)[0]
    }

    /// Adds a constant of the root's dialect, if that can hold `value` with type `ty`.
    pub fn constant(&mut self, ty: Type, value: Tensor) -> Option<Value<'a>> {
        self.constant_in(self.root.def().dialect, ty, value)
    }

    /// Adds a constant of `dialect`, if that can hold `value` with type `ty`.
    pub fn constant_in(&mut self, dialect: &Dialect, ty: Type, value: Tensor) -> Option<Value<'a>> {
        (dialect.materialize?)(self, ty, value)
    }

    /// Says that new constants are computed from `resource`. By default, the root's operands tell.
    pub fn derive_from(&mut self, resource: Arc<Resource>) {
        self.resource = Some(resource);
    }

    /// The attribute for a new constant: [`Attribute::from_tensor`], or a resource if the value is
    /// large and comes from one.
    pub fn constant_attribute(&self, ty: Type, value: Tensor) -> Option<Attribute> {
        let inline = Attribute::from_tensor(ty, value)?;
        let as_resource = || {
            let elements = inline.as_elements()?;
            require(elements.stored_bytes() > MAX_INLINE_BYTES)?;
            let of_operand =
                |value: Value<'a>| value.constant_attribute()?.as_elements()?.resource();
            let origin =
                self.resource.as_ref().or_else(|| self.root.operands().find_map(of_operand));
            elements.as_resource_like(origin?)
        };
        Some(as_resource().map_or(inline, Attribute::from))
    }

    /// The context for one fold, with none of its work spent.
    #[inline]
    pub fn context(&self) -> &Context {
        let context = self.plan.context.get_or_init(|| Context::new(Limits::FOLD));
        context.reset();
        context
    }

    /// The root's results, if its operands are all constants and it evaluates without a fault.
    #[inline]
    pub fn evaluate(&self) -> Option<Values> {
        require(self.root.operands().all(|operand| operand.constant_attribute().is_some()))?;
        let mut operands = SmallVec::<[Tensor; 3]>::new();
        for operand in self.root.operands() {
            operands.push(operand.constant()?);
        }
        self.root.evaluate_in(&mut operands, self.context(), &mut Folder).ok()
    }

    /// Replaces the root, which has one result, by `value`.
    #[inline]
    pub fn replace(&mut self, value: impl Into<ValueId>) -> Matched {
        self.replace_op(self.root, [value])
    }

    /// Replaces the root by one value for each result.
    pub fn replace_all(&mut self, values: impl IntoIterator<Item: Into<ValueId>>) -> Matched {
        self.replace_op(self.root, values)
    }

    /// Replaces the root by a new op with the same result types.
    pub fn replace_with(&mut self, op: NewOp) -> Matched {
        let results = self.add_all(op);
        self.replace_all(results)
    }

    /// Replaces the root by one constant for each result.
    pub fn replace_with_constants(&mut self, values: impl IntoIterator<Item = Tensor>) -> Matched {
        let mut constants = SmallVec::<[ValueId; 2]>::new();
        for (result, value) in self.root.results().zip(values) {
            constants.push(self.constant(result.ty(), value)?.id());
        }
        self.replace_all(constants)
    }

    /// Replaces `op` by one value for each result.
    #[inline]
    pub fn replace_op(
        &mut self,
        op: Op<'_>,
        values: impl IntoIterator<Item: Into<ValueId>>,
    ) -> Matched {
        let mut values = values.into_iter();
        for result in op.results() {
            self.replace_uses(result, values.next()?)?;
        }
        self.erase(op)
    }

    /// Makes every user of `old` use `new`.
    #[inline]
    pub fn replace_uses(&mut self, old: Value<'_>, new: impl Into<ValueId>) -> Matched {
        self.step(Step::ReplaceUses(old.id(), new.into()))
    }

    /// Makes the operand of `op` at `index` use `value`, whose type may differ.
    pub fn set_operand(&mut self, op: Op<'_>, index: usize, value: impl Into<ValueId>) -> Matched {
        self.step(Step::SetOperand(op.id(), index, value.into()))
    }

    /// Erases `op`, which by then must be unused.
    #[inline]
    pub fn erase(&mut self, op: Op<'_>) -> Matched {
        self.step(Step::Erase(op.id()))
    }

    /// Moves the ops of `block`, its terminator too, to `place`, with `arguments` for its own.
    pub fn inline(
        &mut self,
        block: Block<'_>,
        place: Place,
        arguments: impl IntoIterator<Item: Into<ValueId>>,
    ) -> Matched {
        let mut arguments = arguments.into_iter();
        for parameter in block.arguments() {
            self.replace_uses(parameter, arguments.next()?)?;
        }
        self.step(Step::Inline(block.id(), place))
    }

    /// Makes any other change. It cannot be tried beforehand, so the rewriter verifies the ops that
    /// it touched afterwards, and stops with an error that names the rule if one is invalid.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Body) + 'static) -> Matched {
        self.step(Step::Edit(Box::new(edit)))
    }

    #[inline]
    fn step(&mut self, step: Step) -> Matched {
        self.plan.steps.push(step);
        Some(())
    }
}
