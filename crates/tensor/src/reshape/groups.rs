//! Reassociations: which run of an expanded tensor's dimensions each collapsed one stands for.

use std::ops::Range;

use foldir_ir::{Attribute, DYNAMIC, Shape, Type, Verified, ensure};

use crate::Groups;
use crate::constraints::shape_of;

fn dims_of(group: &Attribute) -> &[Attribute] {
    group.as_array().unwrap_or_default()
}

/// The expanded dimensions in each group of a verified reassociation.
pub(crate) fn ranges(groups: Groups<'_>) -> impl Iterator<Item = Range<usize>> + Clone {
    groups.iter().scan(0, |end, group| {
        let start = *end;
        *end += dims_of(group).len();
        Some(start..*end)
    })
}

/// The extent that a group collapses to, unless that overflows.
pub(crate) fn product(extents: &[i64]) -> Option<i64> {
    if extents.contains(&DYNAMIC) {
        return Some(DYNAMIC);
    }
    extents.iter().try_fold(1_i64, |product, &extent| product.checked_mul(extent))
}

/// The shape that `expanded` collapses to, unless that overflows.
pub(crate) fn collapsed_shape(groups: Groups, expanded: &[i64]) -> Option<Shape> {
    ranges(groups).map(|group| product(&expanded[group])).collect()
}

pub(crate) fn verify_groups(groups: Groups, expanded: Type, collapsed: Type) -> Verified {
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
