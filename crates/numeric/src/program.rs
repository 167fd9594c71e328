//! Small register programs, which run scalar code at the speed of the kernels.
//!
//! A program runs over a whole [`Grid`], with each instruction a vector loop over a row of points
//! ([`rows`]), or just once, one word at a time ([`words`]). Both use the shortcuts and definitions
//! of the elementwise kernels.
//!
//! A program knows nothing of poison or undefined behaviour. Where it meets either it *declines*,
//! and its caller evaluates that point in the ordinary way. So their rules are not repeated here.

mod grid;
mod rows;
mod table;
mod words;

use smallvec::SmallVec;

pub use self::grid::{Grid, GridResults};
use crate::elementwise::{DEFINITION_COST, Pipeline};
use crate::{Element, Int, Operation, ScalarRule, Tensor};

/// The work in running an instruction once, beyond that of its kernel.
const DISPATCH_COST: u64 = 32;

/// Holds a scalar of 1 to 64 bits.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    slot: usize,
    element: Element,
}

impl Register {
    /// The kind of what it holds.
    pub fn element(self) -> Element {
        self.element
    }
}

/// Scalar code, with the tensors that it reads.
///
/// A method that adds to it gives `None` for what a program cannot do, such as to hold an `i128`.
///
/// ```
/// use foldir_numeric::{Code, Context, Grid, IntOp, NoWrap, Program};
///
/// # fn main() { assert_eq!(times_table(), Some(6)); }
/// # fn times_table() -> Option<u64> {
/// let (mut program, mut code) = (Program::default(), Code::default());
/// let factors = [program.coordinate(0), program.coordinate(1)];
/// let product = program.apply(&mut code, &IntOp::Mul(NoWrap::NONE).into(), &factors)?;
/// let grid = Grid { shape: &[10, 10], reduced: 0 };
/// let table = program.run_over(&code, &[product], grid, &Context::default()).ok()?;
/// table.values[0].get(23).to_u64()
/// # }
/// ```
#[derive(Default)]
pub struct Program {
    /// The kind of each register.
    slots: Vec<Element>,
    inputs: Vec<(Register, Input)>,
    tables: Vec<Tensor>,
}

/// What a register holds at each point, before the code runs.
enum Input {
    Coordinate(usize),
    Element(Tensor),
    Accumulator(Tensor),
}

/// A sequence of instructions.
#[derive(Default)]
pub struct Code {
    instructions: Vec<Instruction>,
    /// The work at one point of a row, without the trips of loops.
    row_cost: u64,
}

enum Instruction {
    Apply(Application),
    Read {
        table: usize,
        indices: SmallVec<[Register; 4]>,
        result: Register,
    },
    Require(Register),
    Copy {
        from: Register,
        to: Register,
    },
    Branch {
        condition: Register,
        sides: Box<[Code; 2]>,
    },
    /// A loop, and the registers in which it leaves its results.
    Loop(Box<Loop>, Vec<Register>),
}

struct Application {
    /// The slots of the operands. Those that it lacks repeat the first.
    slots: [usize; 3],
    result: Register,
    pipeline: Option<Pipeline<'static>>,
    elements: SmallVec<[Element; 3]>,
    rule: ScalarRule,
}

enum Loop {
    Counted { bounds: [Register; 3], signed: bool, counter: Register, body: Code },
    Conditional { head: Code, condition: Register, body: Code },
}

impl Application {
    /// What the definition makes of an element that the shortcut has deferred.
    #[cold]
    fn define(&self, words: [u64; 3]) -> Option<u64> {
        let values = self.elements.iter().zip(words);
        let values: SmallVec<[Int; 3]> =
            values.map(|(kind, word)| Int::from_u64(kind.width(), word)).collect();
        let value = (self.rule.definition)(&SmallVec::<[_; 3]>::from_iter(&values));
        Some(value.ok()??.low_u64())
    }
}

impl Code {
    fn push(&mut self, instruction: Instruction, row_cost: u64) {
        self.instructions.push(instruction);
        self.row_cost += row_cost;
    }

    /// The work in running it once, without the trips of loops in it.
    fn cost(&self) -> u64 {
        self.row_cost + DISPATCH_COST * (self.instructions.len() as u64 + 1)
    }

    /// Adds the check that a boolean is true.
    pub fn require(&mut self, condition: Register) {
        self.push(Instruction::Require(condition), 1);
    }

    /// Adds the choice between two `sides`, of which the first is for a true `condition`.
    pub fn branch(&mut self, condition: Register, sides: [Self; 2]) {
        let cost = sides[0].row_cost + sides[1].row_cost + 2;
        self.push(Instruction::Branch { condition, sides: sides.into() }, cost);
    }

    /// Adds a loop that runs `body` for each `counter` from the first of `bounds` to below the
    /// second, in steps of the third. It leaves its results in `results`.
    pub fn count(
        &mut self,
        bounds: [Register; 3],
        signed: bool,
        counter: Register,
        body: Self,
        results: &[Register],
    ) {
        let repeated = Loop::Counted { bounds, signed, counter, body };
        self.push(Instruction::Loop(repeated.into(), results.into()), DISPATCH_COST);
    }

    /// Adds a loop that runs `head` and `body` in turn, until `head` leaves `condition` false and
    /// its results in `results`.
    pub fn repeat(&mut self, head: Self, condition: Register, body: Self, results: &[Register]) {
        let repeated = Loop::Conditional { head, condition, body };
        self.push(Instruction::Loop(repeated.into(), results.into()), DISPATCH_COST);
    }
}

impl Program {
    /// A new register, to be [assigned](Self::assign).
    pub fn register(&mut self, element: Element) -> Option<Register> {
        (1..=64).contains(&element.width()).then(|| self.new_slot(element))
    }

    fn new_slot(&mut self, element: Element) -> Register {
        self.slots.push(element);
        Register { slot: self.slots.len() - 1, element }
    }

    /// A register with the 64-bit coordinate of the point along `dim`.
    pub fn coordinate(&mut self, dim: usize) -> Register {
        let register = self.new_slot(Element::Int(64));
        self.inputs.push((register, Input::Coordinate(dim)));
        register
    }

    /// A register with the element of `tensor` at the point. The tensor may be any view that
    /// broadcasts to the grid, such as a scalar.
    pub fn element(&mut self, tensor: Tensor) -> Option<Register> {
        let register = self.register(tensor.element())?;
        self.inputs.push((register, Input::Element(tensor)));
        Some(register)
    }

    /// A register that starts each reduction with an element of `initial`, which broadcasts to the
    /// results. It keeps what the code assigns to it from one point to the next.
    pub fn accumulator(&mut self, initial: Tensor) -> Option<Register> {
        let register = self.register(initial.element())?;
        self.inputs.push((register, Input::Accumulator(initial)));
        Some(register)
    }

    /// Adds to `code` an `operation` on `operands`, and gives its result.
    pub fn apply(
        &mut self,
        code: &mut Code,
        operation: &Operation,
        operands: &[Register],
    ) -> Option<Register> {
        let elements: SmallVec<_> = operands.iter().map(|operand| operand.element).collect();
        let rule = operation.rule(&elements).ok()?;
        if matches!(operation, Operation::Identity | Operation::Bitcast(_)) {
            return Some(Register { element: rule.result, ..operands[0] });
        }
        let result = self.register(rule.result)?;
        let pipeline = (rule.shortcut)().and_then(|fast| fast.between(&elements, rule.result));
        let cost = pipeline.as_ref().map_or(DEFINITION_COST, |fast| fast.shortcut.cost);
        let slots = std::array::from_fn(|at| operands.get(at).unwrap_or(&operands[0]).slot);
        let application = Application { slots, result, pipeline, elements, rule };
        code.push(Instruction::Apply(application), cost as u64);
        Some(result)
    }

    /// Adds to `code` the reading of `tensor` at 64-bit `indices`, and gives the element.
    pub fn read(
        &mut self,
        code: &mut Code,
        tensor: Tensor,
        indices: &[Register],
    ) -> Option<Register> {
        let result = self.register(tensor.element())?;
        self.tables.push(tensor);
        let (table, cost) = (self.tables.len() - 1, 32 + 16 * indices.len() as u64);
        code.push(Instruction::Read { table, indices: indices.into(), result }, cost);
        Some(result)
    }

    /// Adds to `code` the copying of each of `values` to its target, all as if at once.
    pub fn assign(&mut self, code: &mut Code, targets: &[Register], values: &[Register]) {
        let mut copy = |from, to: Register| {
            code.push(Instruction::Copy { from, to }, to.element.lane_bytes() as u64);
        };
        let mut overwritten: Vec<usize> = targets.iter().map(|target| target.slot).collect();
        overwritten.sort_unstable();
        let mut values = values.to_vec();
        for value in
            values.iter_mut().filter(|value| overwritten.binary_search(&value.slot).is_ok())
        {
            let saved = self.new_slot(value.element);
            copy(std::mem::replace(value, saved), saved);
        }
        values.into_iter().zip(targets).for_each(|(value, &target)| copy(value, target));
    }
}
