//! Operands as tensors with a dimension for each loop.

use foldir_ir::{Access, AffineExpr, AffineMap, Axes, Eval};
use foldir_numeric::{Element, Fault, Indexing, Int, Tensor};

use crate::common::loops::Loops;

/// The work in finding one coordinate from an expression.
const STEPS_PER_COORDINATE: u64 = 256;

/// The loops of an op on operands whose shapes are known.
pub(super) struct Nest<'n, 'a> {
    pub(super) loops: &'n Loops<'a>,
    pub(super) operands: &'n [Tensor],
    /// How many trips of each loop are to be run.
    pub(super) extents: Axes,
}

pub(super) fn out_of_bounds() -> Fault {
    Fault::undefined("an indexing map leaves its operand")
}

/// Moves to the next point in row-major order, and says whether there is one.
pub(super) fn advance(point: &mut [i64], extents: &[usize]) -> bool {
    point.iter_mut().zip(extents).rev().any(|(counter, &extent)| {
        *counter = (*counter + 1) % extent as i64;
        *counter > 0
    })
}

impl<'n, 'a> Nest<'n, 'a> {
    pub(super) fn new(loops: &'n Loops<'a>, operands: &'n [Tensor]) -> Result<Self, Fault> {
        let is_indexed =
            |(map, operand): (&AffineMap, &Tensor)| map.results.len() == operand.rank();
        if loops.op.results().len() == 0
            || !loops.maps.iter().map(|map| &**map).zip(operands).all(is_indexed)
        {
            return Err(Fault::unsupported("loops over memrefs or vectors"));
        }
        let mut extents = vec![None; loops.count];
        for (index, operand, dim) in loops.plain_dimensions() {
            let extent = operands[operand].shape()[dim];
            if *extents[index].get_or_insert(extent) != extent {
                return Err(Fault::undefined(format!("the operands differ along loop {index}")));
            }
        }
        Ok(Self { loops, operands, extents: extents.into_iter().flatten().collect() })
    }

    /// The nest with one trip for each of the `kept` loops whose trips all give the same.
    pub(super) fn without_repeats(mut self, kept: &[usize]) -> Self {
        let loops = self.loops;
        if !loops.op.has_only_effects(&|_, access, _| access == Access::Check) {
            return self;
        }
        let mut matters = vec![false; loops.count];
        loops.counters().for_each(|counter| matters[counter.dim() as usize] = true);
        for (position, operand) in self.operands.iter().enumerate().filter(|own| loops.reads(own.0))
        {
            // All the trips of a window are checked against the bounds.
            let is_plain = loops.axes(position).is_some() && !operand.has_poison();
            if !(is_plain && operand.stored_splat().is_some()) {
                let used = loops.maps[position].used_inputs();
                matters.iter_mut().zip(used).for_each(|(matters, is_used)| *matters |= is_used);
            }
        }
        kept.iter().filter(|&&index| !matters[index]).for_each(|&index| self.extents[index] = 1);
        self
    }

    pub(super) fn shape(&self, order: &[usize]) -> Axes {
        order.iter().map(|&index| self.extents[index]).collect()
    }

    /// `tensor`, indexed as the operand at `position` is, with a dimension for each loop in `order`.
    /// That must have all the loops that its map uses.
    pub(super) fn view(
        &self,
        position: usize,
        tensor: &Tensor,
        order: &[usize],
        eval: &Eval,
    ) -> Result<Tensor, Fault> {
        let map = &*self.loops.maps[position];
        let linear = |result: &AffineExpr| {
            let (factors, start) = result.as_linear(map.dims)?;
            Some((start, order.iter().map(|&index| factors[index]).collect()))
        };
        match map.results.iter().map(linear).collect::<Option<Vec<_>>>() {
            Some(coordinates) => tensor.reindexed(&self.shape(order), &coordinates),
            None => self.gathered(map, tensor, order, eval)?.broadcast(&self.shape(order)),
        }
    }

    /// [`Self::view`] for a map that divides, with extent 1 along the loops that it does not use.
    fn gathered(
        &self,
        map: &AffineMap,
        tensor: &Tensor,
        order: &[usize],
        eval: &Eval,
    ) -> Result<Tensor, Fault> {
        let is_used = map.used_inputs();
        let mut shape: Axes =
            order.iter().map(|&at| if is_used[at] { self.extents[at] } else { 1 }).collect();
        let count =
            shape.iter().fold(tensor.rank() as u64, |all, &own| all.saturating_mul(own as u64));
        eval.charge(count.saturating_mul(STEPS_PER_COORDINATE))?;
        let (mut at, mut point) = (vec![0; order.len()], vec![0; map.dims]);
        let mut coordinates = Vec::new();
        loop {
            order.iter().zip(&at).for_each(|(&index, &trip)| point[index] = trip);
            coordinates.extend(map.evaluate(&point).ok_or_else(out_of_bounds)?);
            if !advance(&mut at, &shape) {
                break;
            }
        }
        shape.push(tensor.rank());
        let coordinates = coordinates.into_iter().map(|own| Int::from_i64(64, own));
        let indices = Tensor::from_ints(Element::Int(64), &shape, coordinates)?;
        let dims = Vec::from_iter(0..tensor.rank());
        tensor.gather(&indices, Indexing { batch_dims: 0, dims: &dims }, eval.context())
    }

    /// The output at `position`, from `values` with a dimension for each loop in `order`.
    pub(super) fn as_output(
        &self,
        position: usize,
        values: &Tensor,
        order: &[usize],
    ) -> Result<Tensor, Fault> {
        let axes = self.loops.axes(position).unwrap_or_default();
        let place = |&index: &usize| order.iter().position(|&own| own == index);
        let permutation: Axes = axes.iter().flatten().filter_map(place).collect();
        let shape: Axes =
            axes.iter().map(|axis| axis.map_or(1, |index| self.extents[index])).collect();
        values.transpose(&permutation)?.reshape(&shape)?.broadcast(self.operands[position].shape())
    }
}
