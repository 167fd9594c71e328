//! The folds and canonicalizations of the reshaping ops.

use foldir_arith::{MulI, index_value};
use foldir_ir::{
    Attribute, DYNAMIC, Index, Indices, Matched, NewOp, Op, Rewrite, Type, Value, require,
};

use super::groups::{
    collapsed_shape, compose, cuts, from_ends, is_fixed_by_count, quotient, ranges,
};
use super::{CollapseShape, ExpandShape, Reshape};
use crate::common::casts::replace_with_cast;
use crate::common::indices::to_indices;
use crate::constraints::shape_of;
use crate::{Dim, FromElements, Groups, Splat, cast_to, fold_cast_into_consumer};

/// `reshape(reshape(t, _), shape)` → `reshape(t, shape)`
pub(super) fn reshape_of_reshape(op: Reshape, rewrite: &mut Rewrite) -> Matched {
    let (first, mut new) = (op.source().defined_by::<Reshape>()?, op.to_new());
    new.operands[0] = first.source().id();
    rewrite.replace_with(new)
}

/// `reshape(t, shape)` → `t`, if the types are equal and each extent is proved to be `t`'s own
pub(super) fn identity_reshape(op: Reshape, rewrite: &mut Rewrite) -> Matched {
    let source = op.source();
    require(source.ty() == op.ty())?;
    let shape = source.ty().shape()?;
    let is_own = |(dim, extent): (usize, Value)| match extent.defined_by::<Dim>() {
        Some(query) => query.source() == source && query.dimension() == Some(dim),
        None => Index::Dynamic(extent).constant() == Some(shape[dim]),
    };
    let is_proved = match op.shape().defined_by::<FromElements>() {
        // The number of elements leaves a vector or a scalar no other shape.
        _ if shape.len() <= 1 => true,
        Some(extents) => extents.elements().enumerate().all(is_own),
        None => op.ty().has_static_shape() && *to_indices(&op.shape().constant()?).ok()? == *shape,
    };
    require(is_proved)?;
    rewrite.replace(source)
}

/// `expand_shape(constant)` or `collapse_shape(constant)` → a constant
pub(super) fn regroup_constant(op: Op, rewrite: &mut Rewrite) -> Matched {
    let reshaped = op.operand(0).dense_constant()?.reshape(&op.ty().extents()?).ok()?;
    rewrite.replace_with_constants([reshaped])
}

/// `expand_shape(splat(a))` → `splat(a)`, and likewise `collapse_shape` and `from_elements`
pub(super) fn regroup_scalars(op: Op, rewrite: &mut Rewrite) -> Matched {
    let producer = op.operand(0).defining_op()?;
    require(producer.is::<Splat>() || producer.is::<FromElements>())?;
    require(producer.ty().has_static_shape())?;
    let mut new = NewOp::new(producer.def());
    new.operands.extend(producer.operands().ids());
    new.result_types.push(op.ty());
    rewrite.replace_with(new)
}

fn groups_of(op: Op<'_>) -> Option<Groups<'_>> {
    let expanded = op.to().map(ExpandShape::reassociation);
    expanded.or_else(|| op.to().map(CollapseShape::reassociation))
}

/// `expand_shape(collapse_shape(t))` or the reverse → `t`, if no extent can have changed
pub(super) fn undo_regrouping(op: Op, rewrite: &mut Rewrite) -> Matched {
    let first = op.operand(0).defining_op().filter(|first| first.def() != op.def())?;
    let (groups, source, shape) = (groups_of(first)?, first.operand(0), shape_of(op.ty()));
    require(source.ty() == op.ty())?;
    let restores_groups = || {
        first.is::<ExpandShape>() || ranges(groups).all(|group| is_fixed_by_count(&shape[group]))
    };
    require(is_fixed_by_count(shape) || (Some(groups) == groups_of(op) && restores_groups()))?;
    rewrite.replace(source)
}

fn expansion(source: Value, groups: Groups, sizes: &[Index], ty: Type) -> NewOp {
    ExpandShape::new(source, Index::values(sizes), groups, &Index::numbers(sizes), ty)
}

/// An expansion of another source, by other groups, to the same result as `op`.
fn reexpansion(op: ExpandShape, source: Value, groups: Groups) -> NewOp {
    ExpandShape::new(source, op.output_shape(), groups, op.static_output_shape(), op.ty())
}

/// `expand_shape(expand_shape(t))` → `expand_shape(t)`
pub(super) fn expand_of_expand(op: ExpandShape, rewrite: &mut Rewrite) -> Matched {
    let first = op.src().defined_by::<ExpandShape>()?;
    require(op.reassociation().len() > first.reassociation().len())?;
    let groups = compose(op.reassociation(), first.reassociation());
    rewrite.replace_with(reexpansion(op, first.src(), &groups))
}

/// `collapse_shape(collapse_shape(t))` → `collapse_shape(t)`
pub(super) fn collapse_of_collapse(op: CollapseShape, rewrite: &mut Rewrite) -> Matched {
    let first = op.src().defined_by::<CollapseShape>()?;
    require(first.reassociation().len() > op.reassociation().len())?;
    let groups = compose(first.reassociation(), op.reassociation());
    rewrite.replace_with(CollapseShape::new(first.src(), &groups, op.ty()))
}

/// The reassociation between two shapes that collapse to the same one, each by its own groups.
fn regrouping(fine: (&[i64], Groups), coarse: (&[i64], Groups)) -> Option<Vec<Attribute>> {
    if fine.1.is_empty() {
        return cuts(fine.0, coarse.0).map(from_ends);
    }
    let mut ends = Vec::new();
    for (group, target) in ranges(fine.1).zip(ranges(coarse.1)) {
        let within = cuts(&fine.0[group.clone()], &coarse.0[target])?;
        ends.extend(within.into_iter().map(|end| group.start + end));
    }
    Some(from_ends(ends))
}

/// `expand_shape(collapse_shape(t))` → one of them, if that gives the same extents
pub(super) fn expand_of_collapse(op: ExpandShape, rewrite: &mut Rewrite) -> Matched {
    let collapse = op.src().defined_by::<CollapseShape>()?;
    let source = collapse.src();
    let from = (shape_of(source.ty()), collapse.reassociation());
    let to = (shape_of(op.ty()), op.reassociation());
    require(from.0.len() != to.0.len())?;
    rewrite.replace_with(if from.0.len() > to.0.len() {
        CollapseShape::new(source, &regrouping(from, to)?, op.ty())
    } else {
        reexpansion(op, source, &regrouping(to, from)?)
    })
}

/// `collapse_shape(expand_shape(t))` → one of them, if the groups of one nest in the other's
pub(super) fn collapse_of_expand<'a>(op: CollapseShape<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let expand = op.src().defined_by::<ExpandShape>()?;
    let (source, split, merged) = (expand.src(), expand.reassociation(), op.reassociation());
    if split == merged {
        let cast = cast_to(rewrite, source, op.ty());
        return rewrite.replace(cast);
    }
    if split.len() > merged.len() {
        return rewrite.replace_with(CollapseShape::new(
            source,
            &quotient(split, merged)?,
            op.ty(),
        ));
    }
    let (groups, sizes) = (quotient(merged, split)?, expand.sizes().folded(0));
    let sizes: Option<Indices> =
        ranges(merged).map(|group| multiply(rewrite, &sizes[group])).collect();
    rewrite.replace_with(expansion(source, &groups, &sizes?, op.ty()))
}

fn multiply<'a>(rewrite: &mut Rewrite<'a>, factors: &[Index<'a>]) -> Option<Index<'a>> {
    let mut known = Index::numbers(factors).into_iter().filter(|&factor| factor != DYNAMIC);
    let known = known.try_fold(1, i64::checked_mul)?;
    let times = |rewrite: &mut Rewrite<'a>, a: Value<'a>, b: Value<'a>| {
        rewrite.add(MulI::new(a, b, Default::default(), Type::INDEX))
    };
    Some(match Index::values(factors).reduce(|a, b| times(rewrite, a, b)) {
        None => Index::Static(known),
        Some(unknown) if known == 1 => Index::Dynamic(unknown),
        Some(unknown) => {
            let known = index_value(rewrite, Index::Static(known));
            Index::Dynamic(times(rewrite, unknown, known))
        }
    })
}

/// `collapse_shape(cast(t))` → `cast(collapse_shape(t))`
pub(super) fn collapse_of_cast(op: CollapseShape, rewrite: &mut Rewrite) -> Matched {
    fold_cast_into_consumer(*op, rewrite, |collapse, types| {
        let shape = collapsed_shape(op.reassociation(), shape_of(types[0]))?;
        collapse.result_types[0] = op.ty().with_shape(&shape);
        Some(())
    })
}

/// `expand_shape(cast(t: 8), [%c2, 4])` → `cast(expand_shape(t, [2, 4]))`
pub(super) fn expand_of_cast<'a>(op: ExpandShape<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (known, groups) = (shape_of(op.src().precise_source()?.ty()), op.reassociation());
    let dims = op.sizes().iter().zip(shape_of(op.ty()));
    let mut sizes: Indices = dims.map(|(size, &extent)| size.refined(extent)).collect();
    for (group, _) in ranges(groups).zip(known).filter(|&(_, &extent)| extent != DYNAMIC) {
        sizes[group].iter_mut().for_each(|size| *size = size.folded(0));
    }
    require(Index::values(&sizes).count() < op.output_shape().len())?;
    let shape = Index::numbers(&sizes);
    require(shape.iter().all(|&extent| extent >= 0 || extent == DYNAMIC))?;
    let source_type = op.src().ty().with_shape(&collapsed_shape(groups, &shape)?);
    let source = cast_to(rewrite, op.src(), source_type);
    replace_with_cast(rewrite, expansion(source, groups, &sizes, op.ty().with_shape(&shape)))
}
