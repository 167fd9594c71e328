//! Ops that give a tensor's elements another shape.

use itertools::Itertools;

use crate::generate::Generator;
use crate::generate::program::names;
use crate::generate::types::{Extent, I32, I64, Scalar, Type};

/// `[[0, 1], [2]]`, from how many axes each group has.
fn reassociation(groups: &[usize]) -> String {
    let mut axes = 0..;
    format!("{:?}", groups.iter().map(|&len| axes.by_ref().take(len).collect_vec()).collect_vec())
}

pub(super) fn collapse(g: &mut Generator) {
    let source = g.ranked_tensor(2);
    let (mut groups, mut extents) = (Vec::new(), Vec::new());
    let is_unit = source.ty.is_static() && source.ty.count() == 1;
    let mut rest = if is_unit && g.dice.chance(30) { &[] } else { &source.ty.extents[..] };
    while !rest.is_empty() {
        let (group, after) = rest.split_at(g.dice.pick(&[1, 2, 2, 3, 4]).min(rest.len()));
        groups.push(group.len());
        extents.push(Extent {
            size: group.iter().map(|extent| extent.size).product(),
            is_static: group.iter().all(|extent| extent.is_static),
        });
        rest = after;
    }
    let (ty, groups) = (Type::ranked(source.ty.element, extents), reassociation(&groups));
    g.emit(&ty, format!("tensor.collapse_shape {source} {groups} : {} into {ty}", source.ty));
}

pub(super) fn expand(g: &mut Generator) {
    let source = g.ranked_tensor(0);
    let (mut groups, mut extents) = (Vec::new(), Vec::new());
    for extent in &source.ty.extents {
        let count = if extents.len() > 3 { 1 } else { g.dice.pick(&[1, 2, 2, 3]) };
        let (factors, dynamic) = (g.dice.factors(extent.size, count), g.dice.below(count));
        groups.push(count);
        for (axis, size) in factors.into_iter().enumerate() {
            let is_static = extent.is_static || (axis != dynamic && g.dice.chance(65));
            extents.push(Extent { size, is_static });
        }
    }
    if extents.is_empty() {
        extents = vec![Extent::fixed(1); g.dice.count(1..=2)];
    }
    let (shape, groups) = (g.mixed_list(&extents), reassociation(&groups));
    let ty = Type::ranked(source.ty.element, extents);
    let op = format!("tensor.expand_shape {source} {groups} output_shape {shape}");
    g.emit(&ty, format!("{op} : {} into {ty}", source.ty));
}

impl Generator {
    /// A shape with as many elements as `ty`: often that of an earlier tensor.
    pub(in crate::generate) fn other_shape(&mut self, ty: &Type) -> Vec<usize> {
        let earlier = self.scope.iter().map(|value| &value.ty);
        let earlier = earlier.filter(|other| other.is_tensor() && other.count() == ty.count());
        match self.dice.recent(&earlier.collect_vec()) {
            Some(other) if self.dice.chance(40) => other.shape(),
            _ => {
                let rank = self.dice.pick(&[1, 2, 3, 4, ty.rank(), ty.rank()]).max(1);
                self.dice.factors(ty.count(), rank)
            }
        }
    }
}

pub(super) fn reshape(g: &mut Generator) {
    let source = g.subject(Type::is_tensor, |g| g.any_tensor_type(0));
    let shape = g.other_shape(&source.ty);
    let extents = if g.dice.chance(50) {
        let sizes =
            shape.iter().enumerate().map(|(axis, &size)| match source.ty.extents.get(axis) {
                Some(own) if own.size == size && g.dice.chance(80) => g.dim(&source, axis),
                _ => g.index(size),
            });
        let (sizes, ty) = (sizes.collect_vec(), Type::tensor(Scalar::Index, &[shape.len()]));
        let extents = g.emit(&ty, format!("tensor.from_elements {} : {ty}", names(&sizes)));
        g.scope.pop();
        extents
    } else {
        let ty = Type::tensor(g.dice.pick(&[Scalar::Index, I32, I64]), &[shape.len()]);
        g.exactly(&ty, &shape.iter().map(|&size| size as i64).collect_vec())
    };
    let ty = g.lookalike(&source.ty, source.ty.element, &shape);
    g.emit(
        &ty,
        format!("tensor.reshape {source}({extents}) : ({}, {}) -> {ty}", source.ty, extents.ty),
    );
}
