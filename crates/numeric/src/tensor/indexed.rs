//! Reading and writing at coordinates that another tensor holds.

use bitvec::prelude::*;
use bytemuck::{cast_slice, cast_slice_mut};

use super::assemble::common_value;
use super::lanes::checked_len;
use super::{Output, Shape, Tensor, element_count, for_each_chunk};
use crate::elementwise::{Native, RUN};
use crate::storage::Buffer;
use crate::{Context, Element, Fault};

/// The work in following one index.
const INDEX_COST: usize = 32;

/// How the indices of a gather or scatter address a tensor.
///
/// Indices have the shape `[batch.., positions.., dims.len()]`, and the values that they address
/// have the shape `[batch.., positions.., rest..]`, where `rest` is what remains of the tensor's.
#[derive(Clone, Copy, Debug)]
pub struct Indexing<'a> {
    /// How many leading dimensions the tensor shares with the indices: 1 in TOSA, 0 in `tensor`.
    pub batch_dims: usize,
    /// The dimension of the tensor that each coordinate runs along.
    pub dims: &'a [usize],
}

/// A tensor seen as equal rows, and the rows that some indices pick.
struct Rows {
    /// The transposition that brings the addressed dimensions to the front.
    perms: Shape,
    row_len: usize,
    picked: Buffer,
    picked_shape: Shape,
}

impl Rows {
    fn new(
        shape: &[usize],
        indices: &Tensor,
        indexing: Indexing,
        context: &Context,
    ) -> Result<Self, Fault> {
        let Indexing { batch_dims, dims } = indexing;
        let mismatch = || Fault::undefined("the indices do not match the indexed tensor");
        let (&coordinates, positions) = indices.shape.split_last().ok_or_else(mismatch)?;
        let batch = shape.get(..batch_dims).ok_or_else(mismatch)?;
        let rest = (batch_dims..shape.len()).filter(|dim| !dims.contains(dim));
        let perms: Shape =
            (0..batch_dims).chain(dims.iter().copied()).chain(rest.clone()).collect();
        if coordinates != dims.len() || perms.len() != shape.len() || !positions.starts_with(batch)
        {
            return Err(mismatch());
        }
        if !matches!(indices.element, Element::Int(..=64)) {
            return Err(Fault::unsupported("indices that are not integers of up to 64 bits"));
        }
        if indices.has_poison() {
            return Err(Fault::undefined("an index is poison"));
        }
        let addressed: Shape = perms[..batch_dims + dims.len()].iter().map(|&d| shape[d]).collect();
        if element_count(&addressed) == usize::MAX {
            return Err(Fault::limit("the number of elements overflows"));
        }

        let count = checked_len(Element::Int(64), positions, &[indices], context)?;
        context.charge_each(indices.len(), INDEX_COST)?;
        let mut buffer = context.buffer(count * size_of::<usize>())?;
        let picked: &mut [usize] = cast_slice_mut(&mut buffer);
        let per_batch = element_count(&positions[batch_dims..]).max(1);
        for (batch, rows) in picked.chunks_mut(per_batch).enumerate() {
            rows.fill(batch);
        }
        descend(picked, &*indices.streamable(context)?, &addressed[batch_dims..])?;
        let rest: Shape = rest.map(|dim| shape[dim]).collect();
        let picked_shape = positions.iter().chain(&rest).copied().collect();
        Ok(Self { perms, row_len: element_count(&rest), picked: buffer, picked_shape })
    }

    fn picked(&self) -> &[usize] {
        cast_slice(&self.picked)
    }

    fn has_repeats(&self, tensor: &Tensor, context: &Context) -> Result<bool, Fault> {
        let rows = self.picked().iter().max().map_or(0, |last| last + 1);
        let mut seen = bitvec![0; checked_len(Element::BOOL, &[rows], &[tensor], context)?];
        Ok(self.picked().iter().any(|&row| seen.replace(row, true)))
    }

    fn read(&self, tensor: &Tensor, context: &Context) -> Result<Tensor, Fault> {
        let (row_len, picked, shape) = (self.row_len, self.picked(), &self.picked_shape);
        if shape.contains(&0) {
            return Ok(Tensor::zeros(tensor.element, shape));
        } else if let Some(value) = tensor.splat_value() {
            return Ok(Tensor::splat(tensor.element, shape, value));
        }
        let mut output = Output::new(tensor.element, shape, &[tensor], context)?;
        context.charge_each(element_count(shape), tensor.element.lane_bytes())?;
        let row_bytes = row_len * tensor.element.lane_bytes();
        let run_len = (64_usize << 10).div_ceil(row_bytes) * row_len;
        let rows = tensor.transpose(&self.perms)?;
        // A few rows of a large table are fetched one by one, leaving the rest undecoded.
        if picked.len() * row_bytes.max(256) < rows.len() * rows.element.lane_bytes() {
            output.fill(run_len, 1, |start, out: &mut [u8]| {
                let targets = out.chunks_exact_mut(row_bytes).zip(&picked[start / row_len..]);
                targets.for_each(|(target, row)| rows.load(row * row_len, target));
                Ok(())
            })?;
        } else {
            let rows = rows.materialized(context)?;
            let lanes = rows.lanes::<u8>(0..rows.len());
            output.fill(run_len, 1, |start, out: &mut [u8]| {
                let picked = &picked[start / row_len..][..out.len() / row_bytes];
                copy_rows(row_bytes, &lanes, out, picked.iter().copied().zip(0..));
                Ok(())
            })?;
        }
        rows.release();
        Ok(output.finish())
    }

    /// Where a row is picked more than once, its first position wins.
    fn write(&self, tensor: &Tensor, updates: &Tensor, context: &Context) -> Result<Tensor, Fault> {
        if updates.is_empty() || common_value(&[tensor, updates]).is_some() {
            return Ok(tensor.clone());
        }
        let mut output = Output::copy_of(&tensor.transpose(&self.perms)?, context)?;
        context.charge_each(tensor.len(), tensor.element.lane_bytes())?;
        let updates = updates.materialized(context)?;
        copy_rows(
            self.row_len * tensor.element.lane_bytes(),
            &updates.lanes(0..updates.len()),
            output.lanes_mut(),
            self.picked().iter().copied().enumerate().rev(),
        );
        let mut inverse: Shape = (0..self.perms.len()).collect();
        inverse.sort_unstable_by_key(|&dim| self.perms[dim]);
        output.finish().transpose(&inverse)
    }
}

/// Moves each of `rows` down into the dimensions of `extents`, by its own coordinates in `indices`.
fn descend(rows: &mut [usize], indices: &Tensor, extents: &[usize]) -> Result<(), Fault> {
    let (rank, decoder) = (extents.len(), i64::decoder(indices.element));
    for_each_chunk(rows, RUN, indices.len().saturating_mul(8), &|run, rows| {
        let (start, len) = (run * RUN * rank, rows.len() * rank);
        let lanes = indices.lanes::<u8>(start..start + len);
        let widened = decoder.as_ref().map(|decoder| decoder.collect(&lanes, len * 8));
        let numbers: &[u64] = cast_slice(widened.as_deref().unwrap_or(&lanes));
        for (dim, &extent) in extents.iter().enumerate() {
            // A negative index reads as 2 to the 63 or more.
            let end = (extent as u64).min(1 << 63);
            for (at, (row, coordinates)) in
                rows.iter_mut().zip(numbers.chunks_exact(rank)).enumerate()
            {
                if coordinates[dim] >= end {
                    let fault = out_of_bounds(coordinates[dim].cast_signed(), extent);
                    let shape = &indices.shape[..indices.rank() - usize::from(rank == 1)];
                    return Err(fault.at(start + at * rank + dim, shape));
                }
                *row = row.wrapping_mul(extent).wrapping_add(coordinates[dim] as usize);
            }
        }
        Ok(())
    })
}

#[cold]
pub(super) fn out_of_bounds(index: i64, extent: usize) -> Fault {
    Fault::undefined(format!("an index is out of bounds: {index} is not from 0 to below {extent}"))
}

/// Copies the rows of `source` to those of `target`, for each pair of row numbers.
fn copy_rows(
    row_bytes: usize,
    source: &[u8],
    target: &mut [u8],
    pairs: impl Iterator<Item = (usize, usize)>,
) {
    #[inline(always)]
    fn copy(size: usize, source: &[u8], target: &mut [u8], (from, to): (usize, usize)) {
        target[to * size..][..size].copy_from_slice(&source[from * size..][..size]);
    }
    // A constant size turns the copy into one move.
    match row_bytes {
        1 => pairs.for_each(|pair| copy(1, source, target, pair)),
        2 => pairs.for_each(|pair| copy(2, source, target, pair)),
        4 => pairs.for_each(|pair| copy(4, source, target, pair)),
        8 => pairs.for_each(|pair| copy(8, source, target, pair)),
        _ => pairs.for_each(|pair| copy(row_bytes, source, target, pair)),
    }
}

impl Tensor {
    /// The values that `indices`, read as signed, address: see [`Indexing`].
    pub fn gather(
        &self,
        indices: &Self,
        indexing: Indexing,
        context: &Context,
    ) -> Result<Self, Fault> {
        let rows = Rows::new(&self.shape, indices, indexing, context)?;
        Self::moving_poison(&[self], |operands| rows.read(operands[0], context))
    }

    /// This tensor with the values that `indices` address replaced by `updates`, which may have
    /// extra dimensions of extent 1: see [`Indexing`]. To address a value twice is undefined.
    pub fn scatter(
        &self,
        indices: &Self,
        updates: &Self,
        indexing: Indexing,
        context: &Context,
    ) -> Result<Self, Fault> {
        self.common_element(updates)?;
        let rows = Rows::new(&self.shape, indices, indexing, context)?;
        let updates = updates.reshape(&rows.picked_shape)?;
        if !updates.is_empty() && rows.has_repeats(self, context)? {
            return Err(Fault::undefined("a scatter writes one element twice"));
        }
        Self::moving_poison(&[self, &updates], |operands| {
            rows.write(operands[0], operands[1], context)
        })
    }

    /// A tensor of zero bits but for `values`, each at the next `shape.len()` of `coordinates`.
    /// Of several values at one place the first counts, as in MLIR.
    pub fn from_sparse(shape: &[usize], coordinates: &Self, values: &Self) -> Result<Self, Fault> {
        let context = &Context::default();
        let dims: Shape = (0..shape.len()).collect();
        let indices = coordinates.reshape(&[values.len(), shape.len()])?;
        let rows = Rows::new(shape, &indices, Indexing { batch_dims: 0, dims: &dims }, context)?;
        let zeros = Self::zeros(values.element, shape);
        Self::moving_poison(&[&zeros, values], |operands| {
            rows.write(operands[0], operands[1], context)
        })
    }
}
