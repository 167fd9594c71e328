//! What ops on tensors declare so that rules of other dialects can see through them: which are
//! casts of a shape, and which results are updated copies of an operand.

use crate::{
    DYNAMIC, Matched, NewOp, Op, OpDef, Operands, Rewrite, Traits, Type, Use, Value, interface,
};

/// The operands of which an op's results are updated copies, one for each, with the same shapes.
pub struct Destinations<'a>(pub Operands<'a>);
interface!(Destinations<'a>);

/// For a write in a parallel loop, the op with the same parts that gives the updated destination.
pub struct SequentialForm(pub &'static OpDef);
interface!(SequentialForm);

/// The op gives the same elements over and over. Folding it would store what is cheaper to compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    /// It repeats a tensor along some dimensions.
    Broadcast,
    /// It writes one value all over a destination. Later passes look for such an op, and not for
    /// the splat that it equals.
    Fill,
}
interface!(Repetition);

impl Type {
    /// Whether this is the ranked type `vague`, perhaps with extents for some of its `?`s.
    pub fn refines(self, vague: Self) -> bool {
        let (Some(known), Some(extents)) = (self.shape(), vague.shape()) else { return false };
        known.len() == extents.len()
            && known.iter().zip(extents).all(|(&own, &extent)| extent == own || extent == DYNAMIC)
            && self.element() == vague.element()
            && self.encoding() == vague.encoding()
    }
}

impl<'a> Op<'a> {
    /// The operands of which the results are updated copies, one for each, if the op has such.
    pub fn destinations(self) -> Option<Operands<'a>> {
        Some(self.interface::<Destinations>()?.0)
    }
}

impl Value<'_> {
    /// The operand of the [`Traits::SHAPE_CAST`] that gives this value.
    #[inline]
    pub fn cast_source(self) -> Option<Self> {
        Some(self.defining_op().filter(|op| op.has(Traits::SHAPE_CAST))?.operand(0))
    }

    /// Like [`Value::cast_source`], if the cast only loses static extents.
    #[inline]
    pub fn precise_source(self) -> Option<Self> {
        self.cast_source().filter(|source| source.ty().refines(self.ty()))
    }

    /// The tensor of which this value is an updated copy. They have one shape.
    pub fn destination(self) -> Option<Self> {
        self.defining_op()?.destinations()?.get(self.position()?)
    }
}

impl<'a> Use<'a> {
    /// The result of the user that is an updated copy of this operand.
    pub fn update(self) -> Option<Value<'a>> {
        let (user, destinations) = (self.user(), self.user().destinations()?);
        let index = self.position().checked_sub(user.position_of(&destinations))?;
        (index < user.results().len()).then(|| user.result_at(index))
    }
}

impl<'a> Rewrite<'a> {
    /// Adds a [`Traits::SHAPE_CAST`] of kind `cast` from `value` to `ty`, unless it has that type.
    pub fn cast(&mut self, cast: &'static OpDef, value: Value<'a>, ty: Type) -> Value<'a> {
        if value.ty() == ty {
            return value;
        }
        let mut new = NewOp::new(cast);
        new.operands.push(value.id());
        new.result_types.push(ty);
        self.add(new)
    }

    /// Replaces the root by `new`, with a [`Rewrite::cast`] for each result whose type differs.
    pub fn replace_with_casts(&mut self, cast: &'static OpDef, new: NewOp) -> Matched {
        let mut results = self.add_all(new);
        for (new, old) in results.iter_mut().zip(self.root().results()) {
            *new = self.cast(cast, *new, old.ty());
        }
        self.replace_all(results)
    }
}
