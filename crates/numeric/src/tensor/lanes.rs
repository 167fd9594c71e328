//! How kernels read and write elements.
//!
//! A kernel sees each element as a *lane* of [`Element::lane_bytes`]: 1, 2, 4 or 8 bytes, or
//! several 64-bit words, lowest first. Bits above the element's width are zero when read and must
//! be zero when written. Lanes can be taken as any plain type whose size divides theirs.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use rayon::prelude::*;

use super::cells::Cells;
use super::layout::{Axis, Layout};
use super::strided::View;
use super::{Data, Shape, Tensor, element_count};
use crate::storage::{Buffer, Scratch};
use crate::{Context, Element, Fault, Int, Limits};

/// Work below this many simple steps, such as bytes copied, is not worth waking threads for.
const PARALLEL_WORK: usize = 4 << 20;

/// How many kernels decode or rearrange a view for themselves before the result is kept.
const UNKEPT_PASSES: usize = 3;

impl Element {
    /// The bytes that one element takes while a kernel works on it.
    pub(crate) const fn lane_bytes(self) -> usize {
        match self.stored_bytes() {
            bytes @ ..=8 => bytes.next_power_of_two(),
            bytes => bytes.next_multiple_of(8),
        }
    }
}

/// Writes `value` to every lane of `out`.
pub(crate) fn fill_lanes(value: &Int, out: &mut [u8]) {
    let lane_bytes = Element::Int(value.width()).lane_bytes();
    let filled = lane_bytes.min(out.len());
    match value.to_u64() {
        Some(word) if lane_bytes <= 8 => {
            out[..filled].copy_from_slice(&word.to_le_bytes()[..filled])
        }
        _ => {
            let mut lane = Vec::with_capacity(lane_bytes);
            value.write_le_bytes(&mut lane);
            lane.resize(filled, 0);
            out[..filled].copy_from_slice(&lane);
        }
    }
    repeat_start(out, filled);
}

/// Fills `out` with copies of its first `filled` bytes.
pub(super) fn repeat_start(out: &mut [u8], mut filled: usize) {
    while filled < out.len() {
        let more = filled.min(out.len() - filled);
        out.copy_within(..more, filled);
        filled += more;
    }
}

type Task<'a, T> = dyn Fn(usize, &mut [T]) -> Result<(), Fault> + Sync + 'a;

/// Calls `task` with each chunk of `items` and its index, on several threads if `work` steps are
/// worth it. The fault of the first chunk that has one is returned, whatever the thread count.
pub(crate) fn for_each_chunk<T: Send>(
    items: &mut [T],
    chunk_len: usize,
    work: usize,
    task: &Task<T>,
) -> Result<(), Fault> {
    let chunk_len = chunk_len.max(1);
    if work < PARALLEL_WORK || items.len() <= chunk_len {
        return items.chunks_mut(chunk_len).enumerate().try_for_each(|(i, chunk)| task(i, chunk));
    }
    let chunks = items.par_chunks_mut(chunk_len).enumerate();
    chunks.find_map_first(|(i, chunk)| task(i, chunk).err()).map_or(Ok(()), Err)
}

/// A run of lanes, borrowed from a tensor or loaded from it.
pub(crate) enum Lanes<'a, T> {
    Borrowed(&'a [T]),
    Loaded(Scratch<T>),
}

impl<T: Pod> Deref for Lanes<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Borrowed(lanes) => lanes,
            Self::Loaded(lanes) => lanes,
        }
    }
}

impl Tensor {
    /// The lanes of the elements in `range`, in row-major order, however they are stored.
    ///
    /// Read a few thousand at a time from a [`Self::streamable`] tensor, so that hex is decoded
    /// within the cache; or all at once, for free, from a [`Self::materialized`] one.
    pub(crate) fn lanes<T: Pod>(&self, range: Range<usize>) -> Lanes<'_, T> {
        if let Some(lanes) = self.view().and_then(|view| view.in_place(range.clone())) {
            return Lanes::Borrowed(cast_slice(lanes));
        }
        let mut lanes = Scratch::new(range.len() * self.element.lane_bytes() / size_of::<T>());
        self.load(range.start, cast_slice_mut(&mut lanes));
        Lanes::Loaded(lanes)
    }

    /// All the lanes, if they lie in order in memory.
    pub(crate) fn ready_lanes(&self) -> Option<&[u8]> {
        self.view()?.in_place(0..self.len())
    }

    /// Fills `out`, which must be aligned for them, with the lanes from element `start` on.
    pub(crate) fn load(&self, start: usize, out: &mut [u8]) {
        match &self.data {
            Data::Splat(value) => fill_lanes(value, out),
            Data::View(view) => view.load(start, out),
        }
    }

    /// The same tensor, stored so that short runs of it are cheap to read: a transposed view is
    /// rearranged, and hex that a broadcast repeats, or that kernel after kernel reads, is decoded.
    pub(crate) fn streamable(&self, context: &Context) -> Result<Cow<'_, Self>, Fault> {
        let is_ready = |view: &View| view.is_decoded() && view.layout.distinct().is_sweep();
        let Some(view) = self.view().filter(|view| !is_ready(view)) else {
            return Ok(Cow::Borrowed(self));
        };
        if let Some(data) = view.memo.repacked.get() {
            return Ok(Cow::Owned(Self { data: data.clone(), ..self.clone() }));
        }
        let is_kept = view.memo.passes.fetch_add(1, Relaxed) >= UNKEPT_PASSES;
        if view.layout.is_sweep() && !is_kept {
            return Ok(Cow::Borrowed(self));
        }
        let repacked = self.repacked(context)?;
        if is_kept {
            view.memo.repacked.get_or_init(|| repacked.data.clone());
        }
        Ok(Cow::Owned(repacked))
    }

    /// The same tensor with its distinct elements copied, in order, to a buffer of its own.
    pub(super) fn repacked(&self, context: &Context) -> Result<Self, Fault> {
        let Some(view) = self.view() else { return Ok(self.clone()) };
        let packed = self.distinct().copied(context)?;
        let Some(packed) = packed.view() else { return Ok(self.clone()) };
        let mut axes = view.layout.axes.clone();
        let mut stride = 1;
        for Axis { extent, stride: slot } in axes.iter_mut().rev().filter(|axis| axis.stride != 0) {
            *slot = stride;
            stride *= *extent as isize;
        }
        let view = View::new(packed.cells.clone(), Layout::new(0, axes));
        Ok(Self { poison: self.poison.clone(), ..Self::from_view(self.element, &self.shape, view) })
    }

    /// The same tensor with all its lanes side by side in memory, even if it is a splat.
    pub(crate) fn materialized(&self, context: &Context) -> Result<Cow<'_, Self>, Fault> {
        if self.view().is_some_and(|view| view.is_decoded() && view.layout.is_contiguous()) {
            return Ok(Cow::Borrowed(self));
        }
        Ok(Cow::Owned(Self { poison: self.poison.clone(), ..self.copied(context)? }))
    }

    /// A copy of the values in a buffer of their own.
    pub(super) fn copied(&self, context: &Context) -> Result<Self, Fault> {
        Ok(Output::copy_of(self, context)?.finish())
    }

    /// Whether the elements are stored one after another, in order.
    pub(crate) fn is_contiguous(&self) -> bool {
        self.view().is_some_and(|view| view.layout.is_contiguous())
    }

    /// How many elements one task should load.
    pub(super) fn run_len(&self) -> usize {
        self.view().map_or(((256 << 10) / self.element.lane_bytes()).max(1), View::run_len)
    }

    /// Lets go of the mapped pages under the tensor, after reading all of it.
    pub(crate) fn release(&self) {
        if let Some(view) = self.view() {
            view.release();
        }
    }
}

/// Whether a result that is not a splat is within `limits`, or no more than a widening of what
/// `operands` already hold.
pub(super) fn has_room(
    element: Element,
    shape: &[usize],
    operands: &[&Tensor],
    limits: Limits,
) -> bool {
    let len = element_count(shape);
    let is_held = || {
        let held = operands.iter().filter_map(|operand| operand.view());
        let held_len = held.map(|view| view.layout.distinct().len()).fold(0, usize::saturating_add);
        len <= held_len && element.lane_bytes() <= 16
    };
    len.saturating_mul(element.lane_bytes()) <= limits.result_bytes || is_held()
}

/// The number of elements in a result, if it [has room](has_room).
pub(super) fn checked_len(
    element: Element,
    shape: &[usize],
    operands: &[&Tensor],
    context: &Context,
) -> Result<usize, Fault> {
    let has_room = has_room(element, shape, operands, context.limits());
    if has_room { Ok(element_count(shape)) } else { Err(context.refuse_memory()) }
}

/// A tensor being computed. Its lanes start with arbitrary values.
pub(crate) struct Output {
    element: Element,
    shape: Shape,
    buffer: Buffer,
}

impl Output {
    /// Room for a result computed from `operands`: see [`checked_len`].
    pub(crate) fn new(
        element: Element,
        shape: &[usize],
        operands: &[&Tensor],
        context: &Context,
    ) -> Result<Self, Fault> {
        let len = checked_len(element, shape, operands, context)?;
        let buffer = context.buffer(len * element.lane_bytes())?;
        Ok(Self { element, shape: Shape::from_slice(shape), buffer })
    }

    /// An output that starts with the values of `tensor`.
    pub(crate) fn copy_of(tensor: &Tensor, context: &Context) -> Result<Self, Fault> {
        let mut output = Self::new(tensor.element, &tensor.shape, &[tensor], context)?;
        output.fill(tensor.run_len(), 1, |start, out| {
            tensor.load(start, out);
            Ok(())
        })?;
        tensor.release();
        Ok(output)
    }

    pub(crate) fn lanes_mut<T: Pod>(&mut self) -> &mut [T] {
        cast_slice_mut(&mut self.buffer)
    }

    /// Calls `task` for each run of `run_len` elements, with the index of the first and their
    /// lanes. `cost` is the work per byte of output, where copying is 1: see [`for_each_chunk`].
    pub(crate) fn fill<T: Pod>(
        &mut self,
        run_len: usize,
        cost: usize,
        task: impl Fn(usize, &mut [T]) -> Result<(), Fault> + Sync,
    ) -> Result<(), Fault> {
        let run_len = run_len.max(1);
        let run_bytes = run_len.saturating_mul(self.element.lane_bytes());
        let work = self.buffer.len().saturating_mul(cost);
        for_each_chunk(&mut self.buffer, run_bytes, work, &|run, bytes| {
            task(run * run_len, cast_slice_mut(bytes))
        })
    }

    pub(super) fn into_buffer(self) -> Buffer {
        self.buffer
    }

    pub(crate) fn finish(self) -> Tensor {
        let layout = Layout::contiguous(element_count(&self.shape));
        let view = View::new(Cells::lanes(self.element, self.buffer.into()), layout);
        Tensor::from_view(self.element, &self.shape, view)
    }
}
