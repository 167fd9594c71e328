//! What the reshapes tell the choice of layouts.

use foldir_ir::{NewOp, Op, Rearranger, Rearranges, Rewrite, Shape, Type, Value, ValueId, require};

use super::groups::{cuts, from_ends};
use super::{CollapseShape, ExpandShape};

/// Makes reshapes of static shapes from `tensor.collapse_shape` and `tensor.expand_shape`, which
/// other passes see through.
pub const RESHAPER: Rearranger = Rearranger { transpose: None, reshape: regrouped, halfway };

pub(super) fn rearranges(op: Op<'_>) -> Option<Rearranges<'_>> {
    let input = op.operand(0);
    require(input.ty().has_static_shape() && op.ty().has_static_shape())?;
    Some(Rearranges { input, order: None, builder: &RESHAPER })
}

fn regrouped(_: &mut Rewrite<'_>, input: Value<'_>, ty: Type) -> Option<NewOp> {
    let (from, to) = (input.ty().shape()?, ty.shape()?);
    if from.len() > to.len() {
        return Some(CollapseShape::new(input, &from_ends(cuts(from, to)?), ty));
    }
    require(ty.has_static_shape())?;
    Some(ExpandShape::new(input, None::<ValueId>, &from_ends(cuts(to, from)?), to, ty))
}

/// The finest shape that both collapse to, unless one collapses to the other.
fn halfway(from: &[i64], to: &[i64]) -> Option<Shape> {
    require(cuts(from, to).is_none() && cuts(to, from).is_none())?;
    let counts = |shape: &[i64]| {
        let running = shape.iter().filter(|&&extent| extent > 1).scan(1_i64, |count, &extent| {
            *count = count.saturating_mul(extent);
            Some(*count)
        });
        running.collect::<Shape>()
    };
    let (mut last, others) = (1, counts(to));
    let shared = counts(from).into_iter().filter(|count| others.contains(count));
    Some(shared.map(|count| count / std::mem::replace(&mut last, count)).collect())
}
