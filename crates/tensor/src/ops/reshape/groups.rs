//! Reassociations: which run of an expanded tensor's dimensions each collapsed one stands for.

use std::ops::Range;

use foldir_ir::{Attribute, DYNAMIC, Shape, Type, Verified, ensure};

use crate::Groups;
use crate::common::indices::count_dynamic;
use crate::constraints::shape_of;

fn dims_of(group: &Attribute) -> &[Attribute] {
    group.as_array().unwrap_or_default()
}

/// The expanded dimensions in each group of a verified reassociation.
pub fn ranges(groups: Groups<'_>) -> impl Iterator<Item = Range<usize>> + Clone {
    groups.iter().scan(0, |end, group| {
        let start = *end;
        *end += dims_of(group).len();
        Some(start..*end)
    })
}

/// The extent that a group collapses to, unless that overflows.
pub(super) fn product(extents: &[i64]) -> Option<i64> {
    if extents.contains(&DYNAMIC) {
        return Some(DYNAMIC);
    }
    extents.iter().try_fold(1_i64, |product, &extent| product.checked_mul(extent))
}

/// The shape that `expanded` collapses to, unless that overflows.
pub(super) fn collapsed_shape(groups: Groups, expanded: &[i64]) -> Option<Shape> {
    ranges(groups).map(|group| product(&expanded[group])).collect()
}

/// Checks that `groups` relate the shapes of two ranked types, which have one element type.
pub fn verify_groups(groups: Groups, expanded: Type, collapsed: Type) -> Verified {
    let (shape, count) = (shape_of(expanded), groups.len());
    ensure!(
        expanded.element() == collapsed.element(),
        "needs one element type for {expanded} and {collapsed}"
    );
    ensure!(
        collapsed.rank() == Some(count),
        "has {count} groups for the dimensions of {collapsed}"
    );
    let listed = groups.iter().flat_map(dims_of).map(Attribute::as_i64);
    let is_partition = groups.iter().all(|group| !dims_of(group).is_empty())
        && listed.eq((0..shape.len() as i64).map(Some));
    ensure!(
        is_partition || groups.is_empty(),
        "needs groups that are not empty, and list each dimension of {expanded} in order"
    );
    let implied = collapsed_shape(groups, shape).ok_or("has a group whose extent overflows")?;
    ensure!(
        *implied == *shape_of(collapsed),
        "has groups that relate {expanded} to {}, not {collapsed}",
        collapsed.with_shape(&implied)
    );
    Ok(())
}

/// The reassociation whose groups end before these dimensions.
pub(super) fn from_ends(ends: impl IntoIterator<Item = usize>) -> Vec<Attribute> {
    let mut start = 0;
    let group = |end| {
        let dims = std::mem::replace(&mut start, end)..end;
        Attribute::Array(dims.map(|dim| Attribute::int(Type::I64, dim as i64)).collect())
    };
    ends.into_iter().map(group).collect()
}

/// The reassociation that groups dimensions by `fine`, and then those groups by `coarse`.
pub(super) fn compose(fine: Groups, coarse: Groups) -> Vec<Attribute> {
    let ends: Vec<usize> = ranges(fine).map(|group| group.end).collect();
    from_ends(ranges(coarse).map(|group| ends[group.end - 1]))
}

/// The reassociation that gives `coarse` when it is composed with `fine`, if there is one.
pub(super) fn quotient(fine: Groups, coarse: Groups) -> Option<Vec<Attribute>> {
    let mut fine = ranges(fine).zip(1..);
    let end = |group: Range<usize>| Some(fine.find(|(own, _)| own.end == group.end)?.1);
    Some(from_ends(ranges(coarse).map(end).collect::<Option<Vec<_>>>()?))
}

/// Whether the number of elements in a tensor of this shape tells all of its extents.
pub(super) fn is_fixed_by_count(shape: &[i64]) -> bool {
    match count_dynamic(shape) {
        0 => true,
        1 => !shape.contains(&0),
        _ => false,
    }
}

/// Where to cut `fine` so that its runs collapse to the extents of `coarse`, given that tensors of
/// the two shapes have equally many elements.
pub(super) fn cuts(fine: &[i64], coarse: &[i64]) -> Option<Vec<usize>> {
    if !is_fixed_by_count(coarse) {
        return None;
    }
    let mut ends = Vec::new();
    for (dim, &extent) in coarse.iter().enumerate() {
        let (start, later) = (ends.last().copied().unwrap_or(0), &coarse[dim + 1..]);
        let first = if later.is_empty() { fine.len().max(start + 1) } else { start + 1 };
        let fits = |&end: &usize| {
            product(&fine[start..end]) == Some(extent) && product(&fine[end..]) == product(later)
        };
        ends.push((first..=fine.len()).find(fits)?);
    }
    Some(ends)
}
