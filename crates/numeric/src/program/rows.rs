//! Running a program at a row of points, with a vector loop for each instruction.
//!
//! Both sides of a branch run, each for the points that take it. A loop runs point by point.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::table::{Table, lane_at, set_lane};
use super::words::Words;
use super::{Application, Code, Instruction, Loop, Program, Register};
use crate::simd::vectorized;
use crate::storage::Scratch;
use crate::tensor::element_count;
use crate::{Context, Element, Fault, Tensor};

/// The registers of one thread.
pub(super) struct Rows<'a> {
    slots: &'a [Element],
    tables: &'a [Table<'a>],
    context: &'a Context,
    /// The lanes of each register. They are words for the sake of alignment.
    rows: Vec<Vec<u64>>,
    /// The number of points in the current row.
    len: usize,
    /// A flag for each point, which is set once the program has declined it.
    declined: Vec<u8>,
    words: Words<'a>,
}

impl<'a> Rows<'a> {
    /// Registers for rows of up to `capacity` points.
    pub(super) fn new(
        program: &'a Program,
        capacity: usize,
        tables: &'a [Table<'a>],
        context: &'a Context,
    ) -> Self {
        let row = |element: &Element| vec![0; (capacity * element.lane_bytes()).div_ceil(8)];
        let (rows, words) =
            (program.slots.iter().map(row).collect(), Words::new(program, tables, context));
        Self {
            slots: &program.slots,
            tables,
            context,
            rows,
            len: 0,
            declined: vec![0; capacity],
            words,
        }
    }

    pub(super) fn capacity(&self) -> usize {
        self.declined.len()
    }

    /// Turns to a row of `len` new points.
    pub(super) fn start(&mut self, len: usize) {
        self.len = len;
        self.declined.fill(0);
    }

    /// The positions of the points that have been declined.
    pub(super) fn declined(&self) -> impl Iterator<Item = usize> {
        let flags = if self.declined.contains(&1) { &self.declined[..self.len] } else { &[] };
        (0..flags.len()).filter(move |&at| flags[at] != 0)
    }

    pub(super) fn lanes(&self, register: Register) -> &[u8] {
        self.lanes_in(register.slot)
    }

    fn lanes_in(&self, slot: usize) -> &[u8] {
        &cast_slice(&self.rows[slot])[..self.len * self.slots[slot].lane_bytes()]
    }

    #[inline]
    fn word(&self, slot: usize, at: usize) -> u64 {
        lane_at(cast_slice(&self.rows[slot]), at, self.slots[slot].lane_bytes())
    }

    /// Lets `write` fill the lanes of `register` while it reads the others.
    fn write<T>(&mut self, register: Register, write: impl FnOnce(&mut Self, &mut [u8]) -> T) -> T {
        let mut row = std::mem::take(&mut self.rows[register.slot]);
        let bytes = self.len * register.element.lane_bytes();
        let outcome = write(self, &mut cast_slice_mut(&mut row)[..bytes]);
        self.rows[register.slot] = row;
        outcome
    }

    /// Fills `register` with the elements of `tensor` from `first` on.
    pub(super) fn load(&mut self, register: Register, tensor: &Tensor, first: usize) {
        self.write(register, |_, lanes| tensor.load(first, lanes));
        if let Some(mask) = tensor.poison_mask() {
            let poison = mask.lanes::<u8>(first..first + self.len);
            self.declined.iter_mut().zip(poison.iter()).for_each(|(flag, poison)| *flag |= poison);
        }
    }

    /// Fills `register` with the coordinates, along the first of `extents`, of the points from
    /// `first` on.
    pub(super) fn load_coordinates(&mut self, register: Register, extents: &[usize], first: usize) {
        let (extent, inner) = (extents[0], element_count(&extents[1..]));
        let (mut rest, mut point) = (&mut self.rows[register.slot][..self.len], first);
        while !rest.is_empty() {
            let coordinate = point / inner % extent;
            let to_edge = if inner == 1 { extent - coordinate } else { inner - point % inner };
            let stretch;
            (stretch, rest) = rest.split_at_mut(to_edge.min(rest.len()));
            point += stretch.len();
            match inner {
                1 => stretch.iter_mut().zip(coordinate as u64..).for_each(|(lane, at)| *lane = at),
                _ => stretch.fill(coordinate as u64),
            }
        }
    }

    pub(super) fn run_everywhere(&mut self, code: &Code) -> Result<(), Fault> {
        self.context.afford(0)?;
        self.run(code, None)
    }

    /// Runs `code` for the points that have a flag in `active`, or else for all.
    fn run(&mut self, code: &Code, active: Option<&[u8]>) -> Result<(), Fault> {
        for instruction in &code.instructions {
            match instruction {
                Instruction::Apply(application) => self.apply(application, active),
                Instruction::Read { table, indices, result } => {
                    self.compute_each(*result, active, None, |rows, at| {
                        rows.tables[*table]
                            .read(indices.iter().map(|index| rows.word(index.slot, at)))
                    });
                }
                Instruction::Require(condition) => {
                    let failing = self.narrowed(active, *condition, false);
                    self.declined
                        .iter_mut()
                        .zip(failing.iter())
                        .for_each(|(flag, fails)| *flag |= fails);
                }
                Instruction::Copy { from, to } => self.write(*to, |rows, lanes| {
                    copy_where(active, rows.lanes(*from), lanes, to.element.lane_bytes());
                }),
                Instruction::Branch { condition, sides } => {
                    for (side, truth) in sides.iter().zip([true, false]) {
                        let taking = self.narrowed(active, *condition, truth);
                        if taking.contains(&1) {
                            self.run(side, Some(&taking))?;
                        }
                    }
                }
                Instruction::Loop(repeated, results) => self.repeat(repeated, results, active)?,
            }
        }
        Ok(())
    }

    /// The flags of the `active` points at which `condition` is `truth`.
    fn narrowed(&self, active: Option<&[u8]>, condition: Register, truth: bool) -> Scratch<u8> {
        let mut flags = Scratch::new(self.len);
        let flip = u8::from(!truth);
        flags.iter_mut().zip(self.lanes(condition)).for_each(|(flag, holds)| *flag = holds ^ flip);
        flags.iter_mut().zip(active.unwrap_or_default()).for_each(|(flag, active)| *flag &= active);
        flags
    }

    #[inline]
    fn is_running(&self, active: Option<&[u8]>, at: usize) -> bool {
        self.declined[at] == 0 && active.is_none_or(|flags| flags[at] != 0)
    }

    fn apply(&mut self, application: &Application, active: Option<&[u8]>) {
        let Application { slots, result, pipeline, elements, .. } = application;
        let deferred = pipeline.as_ref().map(|pipeline| {
            self.write(*result, |rows, lanes| {
                let inputs = slots[..elements.len()].iter().map(|&slot| rows.lanes_in(slot));
                pipeline.run(&inputs.collect::<SmallVec<[_; 3]>>(), lanes, rows.len)
            })
        });
        if !matches!(deferred, Some(None)) {
            self.compute_each(*result, active, deferred.flatten().as_deref(), |rows, at| {
                application.define(slots.map(|slot| rows.word(slot, at)))
            });
        }
    }

    /// Computes `result` point by point, but `only` where that has a flag. `None` declines a point.
    #[inline]
    fn compute_each(
        &mut self,
        result: Register,
        active: Option<&[u8]>,
        only: Option<&[u8]>,
        compute: impl Fn(&Self, usize) -> Option<u64>,
    ) {
        self.write(result, |rows, lanes| {
            for at in (0..rows.len).filter(|&at| only.is_none_or(|flags| flags[at] != 0)) {
                let word = if rows.is_running(active, at) { compute(rows, at) } else { Some(0) };
                rows.declined[at] |= u8::from(word.is_none());
                set_lane(lanes, at, result.element.lane_bytes(), word.unwrap_or(0));
            }
        });
    }

    fn repeat(
        &mut self,
        repeated: &Loop,
        results: &[Register],
        active: Option<&[u8]>,
    ) -> Result<(), Fault> {
        for at in 0..self.len {
            if !self.is_running(active, at) {
                continue;
            }
            self.context.charge_each(self.slots.len(), size_of::<u64>())?;
            for slot in 0..self.slots.len() {
                self.words.registers[slot] = self.word(slot, at);
            }
            self.declined[at] = u8::from(!self.words.try_to(|words| words.repeat(repeated))?);
            for &Register { slot, element } in results {
                let lanes = cast_slice_mut(&mut self.rows[slot]);
                set_lane(lanes, at, element.lane_bytes(), self.words.registers[slot]);
            }
        }
        Ok(())
    }
}

/// Copies the lanes that have a flag in `active`, or else all.
fn copy_where(active: Option<&[u8]>, from: &[u8], to: &mut [u8], lane_bytes: usize) {
    fn copy<T: Pod>(active: &[u8], from: &[u8], to: &mut [u8]) {
        let lanes = cast_slice_mut::<_, T>(to).iter_mut().zip(cast_slice(from)).zip(active);
        vectorized(
            #[inline(always)]
            || lanes.for_each(|((to, &from), &flag)| *to = if flag == 0 { *to } else { from }),
        );
    }
    match (active, lane_bytes) {
        (None, _) => to.copy_from_slice(from),
        (Some(active), 1) => copy::<u8>(active, from, to),
        (Some(active), 2) => copy::<u16>(active, from, to),
        (Some(active), 4) => copy::<u32>(active, from, to),
        (Some(active), _) => copy::<u64>(active, from, to),
    }
}
