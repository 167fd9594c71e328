//! The transposes and reshapes that bring one tensor to all its users, and what they cost.

use std::ops::{AddAssign, SubAssign};

use foldir_ir::{DYNAMIC, Type};
use smallvec::SmallVec;

use super::rearrangement::{Id, Step, Table, can_reshape};
use crate::cost::written_bytes;

/// What a dynamic extent is taken to be when layouts are compared.
const LIKELY_EXTENT: u64 = 256;

/// What layouts are compared by, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost {
    /// The bytes that transposes write, with likely extents for the dynamic ones.
    pub(super) transposed: i128,
    /// The bytes of second copies of constants.
    pub(super) copied: i128,
    /// The number of transposes and reshapes.
    pub(super) ops: i128,
    /// The bytes that transposes write, if each dynamic extent is 1.
    pub(super) least_transposed: i128,
}

impl Cost {
    /// That of a transpose or a reshape of a tensor of type `ty`.
    pub(super) fn of_op(ty: Type, is_transpose: bool) -> Self {
        let least = if is_transpose { written_bytes(ty) } else { 0 };
        let dynamic = ty.shape().unwrap_or_default().iter().filter(|&&extent| extent == DYNAMIC);
        let likely = dynamic.fold(least, |bytes, _| bytes.saturating_mul(LIKELY_EXTENT));
        Self { transposed: likely.into(), copied: 0, ops: 1, least_transposed: least.into() }
    }

    fn add_times(&mut self, other: Self, times: i128) {
        self.transposed += other.transposed * times;
        self.copied += other.copied * times;
        self.ops += other.ops * times;
        self.least_transposed += other.least_transposed * times;
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.add_times(other, 1);
    }
}

impl SubAssign for Cost {
    fn sub_assign(&mut self, other: Self) {
        self.add_times(other, -1);
    }
}

/// The result of one of a [`Route`]'s steps, or without one the tensor that it starts from.
pub(super) type Stop = Option<usize>;

/// A tree of transposes and reshapes of one tensor.
#[derive(Default)]
pub(super) struct Route {
    /// Each with its input.
    pub(super) steps: SmallVec<[(Stop, Step); 3]>,
    /// Where each layout that is wanted is reached.
    pub(super) ends: SmallVec<[(Id, Stop); 3]>,
}

impl Route {
    /// The route from a tensor in the layout `held` to each of those that are `wanted`. Layouts
    /// that differ only in shape share one transpose.
    pub(super) fn new(
        table: &mut Table,
        held: Id,
        wanted: impl Iterator<Item = Id>,
    ) -> Option<Self> {
        let way = |wanted| Some((table.between(held, wanted)?, wanted));
        let mut ways: SmallVec<[(Id, Id); 3]> = wanted.map(way).collect::<Option<_>>()?;
        ways.sort_unstable_by_key(|&(way, _)| (table.steps(way).map(SmallVec::len), way));
        let (mut route, mut transposes) = (Self::default(), SmallVec::<[(Id, usize); 2]>::new());
        for (way, wanted) in ways {
            let is_shared = |&&(other, _): &&(Id, usize)| {
                table[other].orders_like(&table[way]) && can_reshape(&table[way].to)
            };
            let (mut stop, to) = (None, &table[way].to);
            if let Some(&(_, transpose)) = transposes.iter().find(is_shared) {
                stop = Some(transpose);
                for step in table.reshapes(&route.steps[transpose].1.to, to) {
                    stop = Some(route.step(stop, &step));
                }
            } else {
                for step in table.steps(way)? {
                    stop = Some(route.step(stop, step));
                    transposes.extend(stop.filter(|_| step.order.is_some()).map(|at| (way, at)));
                }
            }
            route.ends.push((wanted, stop));
        }
        Some(route)
    }

    fn step(&mut self, input: Stop, step: &Step) -> usize {
        self.steps.iter().position(|(own, taken)| (*own, taken) == (input, step)).unwrap_or_else(
            || {
                self.steps.push((input, step.clone()));
                self.steps.len() - 1
            },
        )
    }

    /// What it costs for a tensor of type `ty`.
    pub(super) fn cost(&self, ty: Type) -> Cost {
        let mut cost = Cost::default();
        self.steps.iter().for_each(|(_, step)| cost += Cost::of_op(ty, step.order.is_some()));
        cost
    }
}
