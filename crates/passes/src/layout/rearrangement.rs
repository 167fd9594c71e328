//! What any chain of transposes and reshapes comes to.

use std::ops::Index;

use foldhash::HashMap;
use foldir_ir::{Axes, DYNAMIC, Rearranger, Shape};
use foldir_numeric::Tensor;
use smallvec::{SmallVec, smallvec};

/// The highest rank that a tensor is given, unless it had more. Many targets stop here.
pub(super) const MAX_NEW_RANK: usize = 6;

/// A reshape to `factors`, a transpose of those, and a reshape to `to`.
///
/// There are as few factors as can be, so chains that do the same are equal. A dynamic extent is
/// always a factor of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Rearrangement {
    pub(super) from: Shape,
    pub(super) factors: Shape,
    pub(super) order: Axes,
    pub(super) to: Shape,
}

/// A transpose if it has an order, or else a reshape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub(super) order: Option<Axes>,
    pub(super) to: Shape,
}

pub(super) type Steps = SmallVec<[Step; 3]>;

/// A factor that lies within one axis of each of two shapes.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) extent: i64,
    pub(super) left: usize,
    pub(super) right: usize,
}

/// The fewest factors of which both shapes are made, if there are such. None is 1.
pub(super) fn common_parts(left: &[i64], right: &[i64]) -> Option<SmallVec<[Part; 8]>> {
    let [mut lefts, mut rights] =
        [left, right].map(|shape| shape.iter().copied().enumerate().filter(|&(_, n)| n != 1));
    let (mut parts, mut next) = (SmallVec::new(), (lefts.next(), rights.next()));
    while let (Some((left, a)), Some((right, b))) = next {
        let extent = a.min(b);
        parts.push(Part { extent, left, right });
        next = match () {
            () if a == b => (lefts.next(), rights.next()),
            () if extent == DYNAMIC || a.max(b) % extent != 0 => return None,
            () if a < b => (lefts.next(), Some((right, b / a))),
            () => (Some((left, a / b)), rights.next()),
        };
    }
    (next == (None, None)).then_some(parts)
}

/// The indices of `keys`, in the order in which they are listed in `order`. Equal ones keep theirs.
pub(super) fn ordered_by(keys: impl Iterator<Item = usize> + Clone, order: &[usize]) -> Axes {
    let with_key = |&key| keys.clone().enumerate().filter(move |&(_, own)| own == key);
    order.iter().flat_map(with_key).map(|(index, _)| index).collect()
}

pub(super) fn permuted(shape: &[i64], order: &[usize]) -> Shape {
    order.iter().map(|&axis| shape[axis]).collect()
}

fn inverted(order: &[usize]) -> Axes {
    let mut inverse: Axes = smallvec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &axis)| inverse[axis] = place);
    inverse
}

/// A reshape can work out one extent, but no more.
pub(super) fn can_reshape(shape: &[i64]) -> bool {
    shape.iter().filter(|&&extent| extent == DYNAMIC).count() <= 1
}

fn reshapes(builder: &Rearranger, from: &[i64], to: &[i64]) -> Steps {
    let shapes = (builder.halfway)(from, to).into_iter().chain([to.into()]);
    shapes.filter(|_| from != to).map(|to| Step { order: None, to }).collect()
}

impl Rearrangement {
    pub(super) fn new(from: &[i64], factors: &[i64], order: &[usize], to: &[i64]) -> Self {
        let order: Axes = order.iter().copied().filter(|&axis| factors[axis] != 1).collect();
        let (mut merged, mut places, mut last_place) = (Shape::new(), Axes::new(), 0);
        for (axis, &extent) in factors.iter().enumerate() {
            let Some(place) = order.iter().position(|&own| own == axis) else { continue };
            match merged.last_mut() {
                Some(last) if place == last_place + 1 && *last != DYNAMIC && extent != DYNAMIC => {
                    *last *= extent;
                }
                _ => {
                    merged.push(extent);
                    places.push(place);
                }
            }
            last_place = place;
        }
        let mut order: Axes = (0..merged.len()).collect();
        order.sort_unstable_by_key(|&factor| places[factor]);
        Self { from: from.into(), factors: merged, order, to: to.into() }
    }

    pub(super) fn identity(shape: &[i64]) -> Self {
        Self::new(shape, shape, &Axes::from_iter(0..shape.len()), shape)
    }

    /// The transpose in `order`, or without one the reshape, if the shapes show all that it does.
    pub(super) fn of(from: &[i64], order: Option<&[usize]>, to: &[i64]) -> Option<Self> {
        let Some(order) = order else {
            let same = Self::identity(from);
            let is_clear = can_reshape(from) && same.factors == Self::identity(to).factors;
            return is_clear.then(|| Self { to: to.into(), ..same });
        };
        (*permuted(from, order) == *to).then(|| Self::new(from, from, order, to))
    }

    /// Whether the elements change their order.
    pub(super) fn transposes(&self) -> bool {
        !self.order.is_sorted()
    }

    pub(super) fn is_identity(&self) -> bool {
        !self.transposes() && self.from == self.to
    }

    /// Whether both leave the elements in the same order.
    pub(super) fn orders_like(&self, other: &Self) -> bool {
        self.factors == other.factors && self.order == other.order
    }

    fn inverse(&self) -> Self {
        Self {
            from: self.to.clone(),
            factors: permuted(&self.factors, &self.order),
            order: inverted(&self.order),
            to: self.from.clone(),
        }
    }

    /// This and then `next`, if one transpose can do the work of both.
    fn then(&self, next: &Self) -> Option<Self> {
        let parts = common_parts(&permuted(&self.factors, &self.order), &next.factors)?;
        let before = ordered_by(parts.iter().map(|part| part.left), &inverted(&self.order));
        let after = ordered_by(parts.iter().map(|part| part.right), &next.order);
        let factors: Shape = before.iter().map(|&part| parts[part].extent).collect();
        let factor_of = inverted(&before);
        let order: Axes = after.iter().map(|&part| factor_of[part]).collect();
        Some(Self::new(&self.from, &factors, &order, &next.to))
    }

    /// The transpose of `from` that puts the elements in order, and gives `to` if any does.
    fn transpose_first(&self) -> Option<(Axes, Shape)> {
        let parts = common_parts(&self.from, &self.factors)?;
        let (units, others): (Axes, Axes) =
            (0..self.from.len()).partition(|&axis| self.from[axis] == 1);
        if parts.len() != others.len() {
            return None;
        }
        let moved = ordered_by(parts.iter().map(|part| part.right), &self.order);
        let is_unit_in = |shape: &[i64]| shape.iter().map(|&extent| extent == 1).collect();
        let mut are_units: SmallVec<[bool; 8]> = is_unit_in(&self.to);
        let unit_count = are_units.iter().filter(|&&is_unit| is_unit).count();
        if (self.to.len(), unit_count) != (self.from.len(), units.len()) {
            are_units = is_unit_in(&self.from);
        }
        let (mut units, mut moved) = (units.into_iter(), moved.iter().map(|&part| others[part]));
        let next = |is_unit| if is_unit { units.next() } else { moved.next() };
        let order: Axes = are_units.into_iter().map(next).collect::<Option<_>>()?;
        let shape = permuted(&self.from, &order);
        Some((order, shape))
    }

    /// The fewest ops that do this, if any can.
    fn steps(&self, builder: &Rearranger) -> Option<Steps> {
        let reshape = |from: &Shape, to: &Shape| reshapes(builder, from, to);
        if self.is_identity() || (!self.transposes() && can_reshape(&self.from)) {
            return Some(reshape(&self.from, &self.to));
        }
        let (before, order) = match (self.transpose_first(), self.inverse().transpose_first()) {
            (Some((order, _)), _) => (self.from.clone(), order),
            (None, Some((back, shape))) => (shape, inverted(&back)),
            (None, None) => (self.factors.clone(), self.order.clone()),
        };
        let after = permuted(&before, &order);
        let (first, last) = (reshape(&self.from, &before), reshape(&after, &self.to));
        let steps: Steps =
            first.into_iter().chain([Step { order: Some(order), to: after }]).chain(last).collect();
        let max_rank = MAX_NEW_RANK.max(self.from.len()).max(self.to.len());
        (before.len() <= max_rank && (steps.len() == 1 || can_reshape(&before))).then_some(steps)
    }

    /// Does this to `tensor`.
    pub(super) fn apply(&self, tensor: &Tensor) -> Option<Tensor> {
        let extents = |shape: &Shape| shape.iter().map(|&n| n.try_into().ok()).collect();
        let [factors, to]: [Option<Axes>; 2] = [&self.factors, &self.to].map(extents);
        tensor.reshape(&factors?).ok()?.transpose(&self.order).ok()?.reshape(&to?).ok()
    }
}

/// A [`Rearrangement`] in a [`Table`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Id(u32);

/// Holds each rearrangement once. A network repeats a few of them over and over.
pub(super) struct Table {
    builder: &'static Rearranger,
    entries: Vec<(Rearrangement, Option<Steps>)>,
    ids: HashMap<Rearrangement, Id>,
    /// Two in a row, with whether the first is undone.
    chains: HashMap<(bool, Id, Id), Option<Id>>,
}

impl Table {
    pub(super) fn new(builder: &'static Rearranger) -> Self {
        Self { builder, entries: Vec::new(), ids: HashMap::default(), chains: HashMap::default() }
    }

    /// The ops that give a tensor another shape.
    pub(super) fn reshapes(&self, from: &[i64], to: &[i64]) -> Steps {
        reshapes(self.builder, from, to)
    }

    pub(super) fn add(&mut self, rearrangement: Rearrangement) -> Id {
        *self.ids.entry(rearrangement).or_insert_with_key(|new| {
            self.entries.push((new.clone(), new.steps(self.builder)));
            Id(self.entries.len() as u32 - 1)
        })
    }

    /// `first` and then `second`.
    pub(super) fn then(&mut self, first: Id, second: Id) -> Option<Id> {
        self.chain(false, first, second)
    }

    /// What leads from the result of `given` to that of `wanted`, which start from one tensor.
    pub(super) fn between(&mut self, given: Id, wanted: Id) -> Option<Id> {
        self.chain(true, given, wanted)
    }

    fn chain(&mut self, is_undone: bool, first: Id, second: Id) -> Option<Id> {
        if let Some(&known) = self.chains.get(&(is_undone, first, second)) {
            return known;
        }
        let start = if is_undone { &self[first].inverse() } else { &self[first] };
        let both = start.then(&self[second]).map(|both| self.add(both));
        self.chains.insert((is_undone, first, second), both);
        both
    }

    /// The fewest ops that do `id`, if any can.
    pub(super) fn steps(&self, id: Id) -> Option<&Steps> {
        self.entries[id.0 as usize].1.as_ref()
    }
}

impl Index<Id> for Table {
    type Output = Rearrangement;

    fn index(&self, id: Id) -> &Rearrangement {
        &self.entries[id.0 as usize].0
    }
}
