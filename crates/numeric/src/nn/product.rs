//! The core of convolution and matmul: sums of products, a register tile at a time.
//!
//! Weights are packed into panels of [`COLUMNS`] output channels. A tile holds the sums of
//! [`ROWS`] output positions for one panel, and reads the input in place through the window.

use std::hint::black_box;
use std::ops::Range;

use bytemuck::Zeroable;

use super::accumulator::{Accumulator, Lane};
use super::window::{Cursor, Window};
use crate::simd::vectorized;
use crate::tensor::{Output, element_count};
use crate::{Context, Fault, Tensor};

/// The tile fills twelve 256-bit registers with `f32` sums, and leaves four for the operands.
const ROWS: usize = 6;
const COLUMNS: usize = 16;

/// The most tiles that share one pass over the weights.
const MAX_TILES_PER_TASK: usize = 16;

/// Bounds the memory in which a task lists what its tiles read.
const MAX_TAPS: usize = 1 << 17;

/// Convolves `input`, whose last dimension is its channels, with `weights` of the shape
/// `[groups, taps * channels, output channels]`. The output positions are divided evenly, in
/// order, among the groups. Both operands hold the accumulator's lanes.
pub(super) fn convolve<A: Accumulator>(
    accumulator: A,
    window: &Window,
    input: &Tensor,
    weights: &Tensor,
    context: &Context,
) -> Result<Tensor, Fault> {
    convolve_onto(accumulator, window, [input, weights], None, context)
}

/// [`convolve`], with sums that start from the elements of `initial`, if given, and not from zero.
/// There must then be something to add.
pub(super) fn convolve_onto<A: Accumulator>(
    accumulator: A,
    window: &Window,
    [input, weights]: [&Tensor; 2],
    initial: Option<&Tensor>,
    context: &Context,
) -> Result<Tensor, Fault> {
    let [groups, depth, columns] = super::dimensions(weights.shape())?;
    let shape = window.output_shape(columns);
    if shape.contains(&0) || input.is_empty() || depth == 0 {
        return Ok(Tensor::zeros(A::Lane::ELEMENT, &shape));
    }
    if window.taps() > MAX_TAPS {
        return Err(Fault::limit("the kernel has too many positions"));
    }
    let mut output = match initial {
        Some(initial) => Output::copy_of(&initial.reshape(&shape)?, context)?,
        None => Output::new(A::Lane::ELEMENT, &shape, &[input, weights], context)?,
    };
    let packed = pack(weights, context)?;
    let packed = packed.lanes::<A::Lane>(0..packed.len());
    let zeros = vec![A::Lane::zeroed(); depth / window.taps()];
    // A tile multiplies padding by its weights where any of its rows has input. That adds nothing,
    // unless a weight is infinite or NaN: then a transposed convolution gives each row a tile of
    // its own, and the others multiply all padding.
    let is_finite = window.slides.is_empty() || all_finite(&packed);
    let product = Product {
        accumulator,
        window,
        input: &input.lanes(0..input.len()),
        zeros: &zeros,
        columns,
        adds_to_output: initial.is_some(),
        tile_rows: if is_finite || !window.is_transposed() { ROWS } else { 1 },
        skips_padding: is_finite || window.is_transposed(),
    };

    let positions = element_count(&shape) / columns;
    let (group_positions, group_weights) = (positions / groups, packed.len() / groups);
    let task_rows = ROWS * (positions / (8 * ROWS)).clamp(1, MAX_TILES_PER_TASK);
    output.fill(task_rows * columns, depth.div_ceil(8), |start, mut out: &mut [A::Lane]| {
        let mut position = start / columns;
        while !out.is_empty() {
            let rows = (group_positions - position % group_positions).min(out.len() / columns);
            let weights = &packed[position / group_positions * group_weights..][..group_weights];
            let (part, rest) = out.split_at_mut(rows * columns);
            product.compute(position, weights.as_chunks().0, part);
            (position, out) = (position + rows, rest);
        }
        accumulator.check()
    })?;
    Ok(output.finish())
}

/// Rearranges `[groups, depth, columns]` into `[groups, panels, depth, COLUMNS]`.
fn pack(weights: &Tensor, context: &Context) -> Result<Tensor, Fault> {
    let [groups, depth, columns] = super::dimensions(weights.shape())?;
    let panels = columns.div_ceil(COLUMNS);
    let padding = [[0, 0], [0, 0], [0, (panels * COLUMNS - columns) as i64]];
    let padded = weights.pad(&padding, &Tensor::zeros(weights.element(), &[]), context)?;
    let packed = padded.reshape(&[groups, depth, panels, COLUMNS])?.transpose(&[0, 2, 1, 3])?;
    Ok(packed.materialized(context)?.into_owned())
}

pub(super) fn all_finite<T: Lane>(lanes: &[T]) -> bool {
    lanes.iter().fold(true, |all, lane| all & lane.is_finite())
}

struct Product<'a, A: Accumulator> {
    accumulator: A,
    window: &'a Window,
    input: &'a [A::Lane],
    /// The channels of a padding position.
    zeros: &'a [A::Lane],
    columns: usize,
    adds_to_output: bool,
    tile_rows: usize,
    skips_padding: bool,
}

/// One tap of a tile: where its weights start in a panel, and the input channels for each row.
type Step<'a, T> = (usize, [&'a [T]; ROWS]);

impl<A: Accumulator> Product<'_, A> {
    /// Fills `out` with the outputs from `position` on.
    fn compute(&self, position: usize, panels: &[[A::Lane; COLUMNS]], out: &mut [A::Lane]) {
        let (columns, tile_rows) = (self.columns, self.tile_rows);
        let end = position + out.len() / columns;
        let (tiles, cursor) = ((position..end).step_by(tile_rows), &mut self.window.cursor());
        let tiles: Vec<_> =
            tiles.map(|first| self.steps(first..end.min(first + tile_rows), cursor)).collect();
        let depth = self.window.taps() * self.zeros.len();
        for (column, panel) in (0..).step_by(COLUMNS).zip(panels.chunks_exact(depth)) {
            for (steps, out) in tiles.iter().zip(out.chunks_mut(tile_rows * columns)) {
                let mut initial = [[A::Lane::zeroed(); COLUMNS]; ROWS];
                let rows = out.chunks_exact(columns).filter(|_| self.adds_to_output);
                for (sums, row) in initial.iter_mut().zip(rows) {
                    sums.iter_mut().zip(&row[column..]).for_each(|(sum, &from)| *sum = from);
                }
                let sums = vectorized(
                    #[inline(always)]
                    || sum_tile(self.accumulator, initial, steps, panel),
                );
                for (sums, row) in sums.iter().zip(out.chunks_exact_mut(columns)) {
                    row[column..].iter_mut().zip(sums).for_each(|(to, sum)| *to = sum.canonical());
                }
            }
        }
    }

    /// The taps that are multiplied for any of `positions`, in order.
    fn steps(&self, positions: Range<usize>, cursor: &mut Cursor) -> Vec<Step<'_, A::Lane>> {
        let channels = self.zeros.len();
        let start = |tap| if self.skips_padding { usize::MAX } else { tap * channels };
        let mut steps: Vec<_> =
            (0..self.window.taps()).map(|tap| (start(tap), [self.zeros; ROWS])).collect();
        for (row, position) in positions.enumerate() {
            for &(tap, source) in cursor.reads(position) {
                steps[tap].0 = tap * channels;
                steps[tap].1[row] = &self.input[source * channels..][..channels];
            }
        }
        steps.retain(|&(start, _)| start != usize::MAX);
        steps
    }
}

#[inline(always)]
fn sum_tile<A: Accumulator>(
    accumulator: A,
    initial: [[A::Lane; COLUMNS]; ROWS],
    steps: &[Step<'_, A::Lane>],
    panel: &[[A::Lane; COLUMNS]],
) -> [[A::Lane; COLUMNS]; ROWS] {
    // The rows are written out: were a loop over them left rolled, the sums would live in memory.
    let [mut s0, mut s1, mut s2, mut s3, mut s4, mut s5] = initial;
    for &(start, [r0, r1, r2, r3, r4, r5]) in steps {
        let len = r0.len();
        let (panel, r1, r2) = (&panel[start..][..len], &r1[..len], &r2[..len]);
        let (r3, r4, r5) = (&r3[..len], &r4[..len], &r5[..len]);
        for (channel, weights) in panel.iter().enumerate() {
            // Integer sums may be reordered, so the compiler would else lay vectors along this loop.
            black_box(());
            add_products(accumulator, &mut s0, r0[channel], weights);
            add_products(accumulator, &mut s1, r1[channel], weights);
            add_products(accumulator, &mut s2, r2[channel], weights);
            add_products(accumulator, &mut s3, r3[channel], weights);
            add_products(accumulator, &mut s4, r4[channel], weights);
            add_products(accumulator, &mut s5, r5[channel], weights);
        }
    }
    [s0, s1, s2, s3, s4, s5]
}

#[inline(always)]
fn add_products<A: Accumulator>(
    accumulator: A,
    sums: &mut [A::Lane; COLUMNS],
    value: A::Lane,
    weights: &[A::Lane; COLUMNS],
) {
    for column in 0..COLUMNS {
        sums[column] = accumulator.add(sums[column], accumulator.mul(value, weights[column]));
    }
}
