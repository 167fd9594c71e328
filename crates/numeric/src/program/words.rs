//! Running a program at one point, with a word for each register.

use super::table::Table;
use super::{Code, Input, Instruction, Loop, Program, Register};
use crate::int::low_mask;
use crate::{Context, Fault, Int, Tensor};

/// Work is charged in batches of this many steps, since that takes longer than a short trip.
const BATCH: u64 = 1 << 16;

/// How many reads of each table to expect from a run whose length is not known.
const LIKELY_READS: usize = 256;

/// Why a run did not reach its end.
pub(super) enum Stop {
    Declined,
    /// It met a limit, or was cancelled.
    Failed(Box<Fault>),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Failed(fault.into())
    }
}

pub(super) struct Words<'a> {
    pub(super) registers: Vec<u64>,
    tables: &'a [Table<'a>],
    context: &'a Context,
    uncharged: u64,
}

impl Program {
    /// Runs `code` once, on inputs that are scalars, and gives the values of `results` unless it
    /// declines.
    ///
    /// # Errors
    /// If it meets a limit, or is cancelled.
    pub fn run(
        &self,
        code: &Code,
        results: &[Register],
        context: &Context,
    ) -> Result<Option<Vec<Tensor>>, Fault> {
        self.with_tables(LIKELY_READS, context, |tables| {
            let mut words = Words::new(self, tables, context);
            for (register, input) in &self.inputs {
                words.registers[register.slot] = match input {
                    Input::Element(scalar) if scalar.len() == 1 && !scalar.has_poison() => {
                        scalar.get(0).low_u64()
                    }
                    _ => return Ok(None),
                };
            }
            let is_done = words.try_to(|words| words.run(code))?;
            let value = |&result: &Register| Tensor::scalar(result.element, words.get(result));
            Ok(is_done.then(|| results.iter().map(value).collect()))
        })
    }
}

impl<'a> Words<'a> {
    pub(super) fn new(program: &Program, tables: &'a [Table<'a>], context: &'a Context) -> Self {
        Self { registers: vec![0; program.slots.len()], tables, context, uncharged: 0 }
    }

    /// Charges for `run`, and tells whether it reached its end.
    pub(super) fn try_to(
        &mut self,
        run: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<bool, Fault> {
        match run(self) {
            Err(Stop::Failed(fault)) => Err(*fault),
            ended => {
                self.context.charge(std::mem::take(&mut self.uncharged)).map(|()| ended.is_ok())
            }
        }
    }

    fn get(&self, register: Register) -> Int {
        Int::from_u64(register.element.width(), self.registers[register.slot])
    }

    #[inline(always)]
    fn run(&mut self, code: &Code) -> Result<(), Stop> {
        self.uncharged += code.cost();
        for instruction in &code.instructions {
            let registers = &mut self.registers[..];
            match instruction {
                Instruction::Apply(application) => {
                    let words = application.slots.map(|slot| registers[slot]);
                    let fast = application.pipeline.as_ref().and_then(|fast| fast.run_once(words));
                    let result = fast.or_else(|| application.define(words));
                    registers[application.result.slot] = result.ok_or(Stop::Declined)?;
                }
                Instruction::Read { table, indices, result } => {
                    let element =
                        self.tables[*table].read(indices.iter().map(|at| registers[at.slot]));
                    registers[result.slot] = element.ok_or(Stop::Declined)?;
                }
                Instruction::Require(condition) if registers[condition.slot] == 0 => {
                    return Err(Stop::Declined);
                }
                Instruction::Require(_) => {}
                Instruction::Copy { from, to } => registers[to.slot] = registers[from.slot],
                Instruction::Branch { condition, sides } => {
                    let side = &sides[usize::from(registers[condition.slot] == 0)];
                    self.run_side(side)?;
                }
                Instruction::Loop(repeated, _) => self.repeat(repeated)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn run_side(&mut self, side: &Code) -> Result<(), Stop> {
        self.run(side)
    }

    pub(super) fn repeat(&mut self, repeated: &Loop) -> Result<(), Stop> {
        match repeated {
            Loop::Counted { bounds, signed, counter, body } => {
                let number = |bound| self.get(bound).extend(64, *signed).low_u64();
                let wide =
                    |word: u64| if *signed { i128::from(word.cast_signed()) } else { word.into() };
                let [lower, upper, step] = bounds.map(number);
                if wide(step) <= 0 {
                    return Err(Stop::Declined);
                }
                let trips = ((wide(upper) - wide(lower)).max(0) as u64).div_ceil(step);
                self.context.afford_alone(trips.saturating_mul(body.cost()))?;
                let mask = low_mask(counter.element.width());
                for trip in 0..trips {
                    self.registers[counter.slot] = lower.wrapping_add(trip * step) & mask;
                    self.run(body)?;
                    self.charge_batch()?;
                }
            }
            Loop::Conditional { head, condition, body } => loop {
                self.run(head)?;
                if self.registers[condition.slot] == 0 {
                    break;
                }
                self.run(body)?;
                self.charge_batch()?;
            },
        }
        Ok(())
    }

    #[inline(always)]
    fn charge_batch(&mut self) -> Result<(), Stop> {
        if self.uncharged >= BATCH {
            self.context.charge(std::mem::take(&mut self.uncharged))?;
        }
        Ok(())
    }
}
