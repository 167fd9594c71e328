//! Running a program at every point of a grid, on threads.

use std::ops::Range;

use bitvec::prelude::*;

use super::rows::Rows;
use super::{Code, Input, Instruction, Program, Register};
use crate::tensor::{Output, element_count, for_each_chunk};
use crate::{Context, Fault, Tensor};

/// All the rows of a task hold about this many lanes, so that they stay in the cache.
const CACHED_LANES: usize = 32 << 10;
const SHORTEST_ROW: usize = 64;
const LONGEST_ROW: usize = 2048;

/// The most rows that one task runs, over which it spreads the cost of making its registers.
const ROWS_PER_TASK: usize = 64;

/// The points at which a program runs.
#[derive(Clone, Copy, Debug)]
pub struct Grid<'a> {
    /// The extent of each dimension.
    pub shape: &'a [usize],
    /// How many leading dimensions the results lack. The points that differ only in those run in
    /// row-major order, and the last gives the result.
    pub reduced: usize,
}

impl<'a> Grid<'a> {
    /// The shape of the results.
    pub fn kept(self) -> &'a [usize] {
        &self.shape[self.reduced..]
    }

    /// How many points go into each result.
    pub fn depth(self) -> usize {
        element_count(&self.shape[..self.reduced])
    }
}

/// What a program made of a [`Grid`].
pub struct GridResults {
    /// A tensor for each result.
    pub values: Vec<Tensor>,
    declined: BitVec,
}

impl GridResults {
    /// The row-major indices of the elements that the program declined, whose values are arbitrary.
    pub fn declined(&self) -> impl Iterator<Item = usize> {
        self.declined.iter_ones()
    }
}

/// Consecutive elements of the results, which one thread computes.
struct Task<'a> {
    elements: Range<usize>,
    outputs: Vec<&'a mut [u8]>,
    declined: &'a mut BitSlice,
}

impl Program {
    /// Runs `code` at each point of `grid`, which must have some, on threads.
    ///
    /// # Errors
    /// If an input does not broadcast to the grid, a limit is met, or the run is cancelled.
    pub fn run_over(
        &self,
        code: &Code,
        results: &[Register],
        grid: Grid,
        context: &Context,
    ) -> Result<GridResults, Fault> {
        let (len, points) = (element_count(grid.kept()), element_count(grid.shape));
        let inputs = self
            .inputs
            .iter()
            .map(|(register, input)| Ok((*register, input.spread(grid, context)?)));
        let inputs = inputs.collect::<Result<Vec<_>, Fault>>()?;
        let read = Vec::from_iter(inputs.iter().filter_map(|(_, input)| input.tensor()));
        let moved = inputs.iter().map(|(register, _)| register).chain(results);
        let cost =
            code.row_cost as usize + moved.map(|own| own.element.lane_bytes()).sum::<usize>();
        let outputs =
            results.iter().map(|result| Output::new(result.element, grid.kept(), &read, context));
        let mut outputs = outputs.collect::<Result<Vec<_>, _>>()?;
        context.charge_each(points, cost + code.cost() as usize / len.clamp(1, SHORTEST_ROW))?;

        let row_len = (CACHED_LANES / self.slots.len().max(1))
            .next_power_of_two()
            .clamp(SHORTEST_ROW, LONGEST_ROW);
        let is_deep = grid.depth() > 1 || code.has_loop();
        let task_len = if is_deep { row_len } else { row_len * ROWS_PER_TASK };
        let mut declined = bitvec![0; len];
        let words = declined.as_raw_mut_slice().chunks_mut(task_len / usize::BITS as usize);
        let tasks = (0..len).step_by(task_len).zip(words).map(|(start, words)| Task {
            elements: start..len.min(start + task_len),
            outputs: Vec::new(),
            declined: words.view_bits_mut(),
        });
        let mut tasks = Vec::from_iter(tasks);
        for (output, result) in outputs.iter_mut().zip(results) {
            let parts = output.lanes_mut().chunks_mut(task_len * result.element.lane_bytes());
            tasks.iter_mut().zip(parts).for_each(|(task, part)| task.outputs.push(part));
        }
        let work = if code.has_loop() { usize::MAX } else { points.saturating_mul(cost) };
        self.with_tables(points, context, |tables| {
            for_each_chunk(&mut tasks, 1, work, &|_, tasks| {
                let mut rows = Rows::new(self, row_len.min(len), tables, context);
                tasks
                    .iter_mut()
                    .try_for_each(|task| task.run(&mut rows, &inputs, code, results, grid))
            })
            // How far the other threads had got must not show in the count.
            .inspect_err(|_| context.exhaust())
        })?;
        Ok(GridResults { values: outputs.into_iter().map(Output::finish).collect(), declined })
    }
}

impl Task<'_> {
    fn run(
        &mut self,
        rows: &mut Rows,
        inputs: &[(Register, Input)],
        code: &Code,
        results: &[Register],
        grid: Grid,
    ) -> Result<(), Fault> {
        let (Range { start, end }, len) = (self.elements.clone(), element_count(grid.kept()));
        for first in (start..end).step_by(rows.capacity()) {
            rows.start(rows.capacity().min(end - first));
            for level in 0..grid.depth() {
                for (register, input) in inputs {
                    let point = level * len + first;
                    match input {
                        Input::Coordinate(dim) => {
                            rows.load_coordinates(*register, &grid.shape[*dim..], point)
                        }
                        Input::Element(same)
                            if point > start
                                && same.stored_splat().is_some()
                                && !same.has_poison() => {}
                        Input::Accumulator(_) if level > 0 => {}
                        Input::Element(tensor) | Input::Accumulator(tensor) => {
                            rows.load(*register, tensor, point)
                        }
                    }
                }
                rows.run_everywhere(code)?;
            }
            for (output, &result) in self.outputs.iter_mut().zip(results) {
                let lanes = rows.lanes(result);
                output[(first - start) * result.element.lane_bytes()..][..lanes.len()]
                    .copy_from_slice(lanes);
            }
            rows.declined().for_each(|at| self.declined.set(first - start + at, true));
        }
        Ok(())
    }
}

impl Input {
    /// The input with its tensor stretched over `grid`, ready to be read in rows.
    fn spread(&self, grid: Grid, context: &Context) -> Result<Self, Fault> {
        let spread =
            |tensor: &Tensor, shape| Ok(tensor.broadcast(shape)?.streamable(context)?.into_owned());
        match self {
            Self::Coordinate(dim) => Ok(Self::Coordinate(*dim)),
            Self::Element(tensor) => spread(tensor, grid.shape).map(Self::Element),
            Self::Accumulator(tensor) => spread(tensor, grid.kept()).map(Self::Accumulator),
        }
    }

    fn tensor(&self) -> Option<&Tensor> {
        match self {
            Self::Coordinate(_) => None,
            Self::Element(tensor) | Self::Accumulator(tensor) => Some(tensor),
        }
    }
}

impl Code {
    fn has_loop(&self) -> bool {
        self.instructions.iter().any(|instruction| match instruction {
            Instruction::Branch { sides, .. } => sides.iter().any(Self::has_loop),
            other => matches!(other, Instruction::Loop(..)),
        })
    }
}
