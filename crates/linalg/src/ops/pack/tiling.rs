//! How the dimensions of a plain tensor relate to those of its packed form.

use foldir_ir::{
    AttributeKind, Axes, DYNAMIC, Eval, I64Array, Index, IndexList, Op, Shape, Value, Verified,
    ensure, shapes_agree,
};
use foldir_numeric::Fault;

use super::Pack;
use crate::common::verify::distinct_dimensions;
use crate::constraints::shape_of;

/// What a pack and an unpack have in common.
pub(super) struct Tiling<'a> {
    pub(super) plain: Value<'a>,
    pub(super) packed: Value<'a>,
    /// The plain dimension of each outer one. An empty list leaves them in order.
    outer: &'a [i64],
    /// The plain dimension of each side of a tile.
    pub(super) inner: &'a [i64],
    pub(super) sides: IndexList<'a>,
}

/// The steps from a plain tensor to the packed one, at run time.
pub(super) struct Tiles {
    /// The plain shape, with whole tiles.
    pub(super) padded: Axes,
    /// That shape with each tiled dimension split in two.
    pub(super) split: Axes,
    /// The transpose of that which is the packed tensor.
    pub(super) order: Axes,
}

impl<'a> Tiling<'a> {
    pub(super) fn of(op: Op<'a>) -> Self {
        let list = |slot| op.slot(slot).and_then(I64Array::from_attribute).unwrap_or_default();
        let [plain, packed] =
            if op.is::<Pack>() { [0, 1] } else { [1, 0] }.map(|at| op.operand(at));
        let values = op.operand_group(op.def().operands.len() - 1);
        Self {
            plain,
            packed,
            outer: list(0),
            inner: list(1),
            sides: IndexList { numbers: list(2), values },
        }
    }

    pub(super) fn rank(&self) -> usize {
        shape_of(self.plain.ty()).len()
    }

    /// The plain dimension that each outer one stands for.
    pub(super) fn outer(&self) -> impl Iterator<Item = usize> {
        (0..self.rank()).map(|dim| self.outer.get(dim).map_or(dim, |&own| own as usize))
    }

    /// The side of a tile along each plain dimension that is cut, from the list of all `sides`.
    pub(super) fn along(&self, sides: &[i64]) -> Vec<Option<i64>> {
        let mut along = vec![None; self.rank()];
        self.inner.iter().zip(sides).for_each(|(&dim, &side)| along[dim as usize] = Some(side));
        along
    }

    /// The packed shape for the `plain` one, as far as that and `sides` are static.
    fn packed_shape(&self, plain: &[i64], sides: &[i64]) -> Shape {
        let along = self.along(sides);
        let count = |dim: usize| match (plain[dim], along[dim]) {
            (extent, None) => extent,
            (extent @ 0.., Some(side @ 1..)) => (extent as u64).div_ceil(side as u64) as i64,
            _ => DYNAMIC,
        };
        self.outer().map(count).chain(sides.iter().copied()).collect()
    }

    /// Whether the tiles cover the plain tensor with nothing over, if that is known.
    pub(super) fn is_exact(&self) -> Option<bool> {
        let (plain, mut is_known) = (shape_of(self.plain.ty()), true);
        for (&dim, side) in self.inner.iter().zip(self.sides.numbers.iter().copied()) {
            match (plain[dim as usize], side) {
                (extent @ 0.., 1..) if extent % side != 0 => return Some(false),
                (0.., 1..) | (_, 1) => {}
                _ => is_known = false,
            }
        }
        is_known.then_some(true)
    }

    /// Whether `other` cuts and orders a tensor in the same way.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let is_same = |(a, b): (Index, Index)| {
            a == b || (a.constant().is_some() && a.constant() == b.constant())
        };
        self.inner == other.inner
            && self.outer().eq(other.outer())
            && self.sides.iter().zip(other.sides.iter()).all(is_same)
    }

    pub(super) fn verify(&self) -> Verified {
        let (plain, packed, rank) = (self.plain.ty(), self.packed.ty(), self.rank());
        for list in [self.inner, self.outer] {
            ensure!(
                distinct_dimensions(list, rank).is_some(),
                "needs different dimensions of {plain}, not {list:?}"
            );
        }
        ensure!([0, rank].contains(&self.outer.len()), "needs to permute all outer dimensions");
        self.sides.verify("tile sizes", self.inner.len())?;
        let sides = self.sides.numbers;
        ensure!(sides.iter().all(|&side| side > 0 || side == DYNAMIC), "needs positive tile sizes");
        let expected = self.packed_shape(shape_of(plain), sides);
        ensure!(
            shapes_agree(&expected, shape_of(packed)) && shape_of(packed)[rank..] == *sides,
            "packs {plain} into {}, not {packed}",
            packed.with_shape(&expected)
        );
        Ok(())
    }

    pub(super) fn evaluate(
        &self,
        eval: &Eval,
        plain: &[usize],
        packed: &[usize],
    ) -> Result<Tiles, Fault> {
        let signed = |shape: &[usize]| shape.iter().map(|&extent| extent as i64).collect::<Shape>();
        let sides = self.sides.evaluate(eval)?;
        if sides.iter().any(|&side| side <= 0)
            || self.packed_shape(&signed(plain), &sides) != signed(packed)
        {
            return Err(Fault::undefined("the tiles do not fit the shapes"));
        }
        let (mut padded, mut split, mut starts) = (Axes::new(), Axes::new(), Axes::new());
        for (&extent, side) in plain.iter().zip(self.along(&sides)) {
            starts.push(split.len());
            let side = side.map(|side| side as usize);
            let count = extent.div_ceil(side.unwrap_or(1));
            padded.push(count * side.unwrap_or(1));
            split.extend([count].into_iter().chain(side));
        }
        let inner = self.inner.iter().map(|&dim| starts[dim as usize] + 1);
        let order = self.outer().map(|dim| starts[dim]).chain(inner).collect();
        Ok(Tiles { padded, split, order })
    }
}
