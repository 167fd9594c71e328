//! Writes valid programs that lean toward what breaks folders.
//!
//! A function grows by steps, each of which applies an op to a recent value. The generator knows
//! every extent at run time, and every number that stands for a size or a position, however little
//! of that the types and constants show. So it can stay within bounds while the folder must guess.
//!
//! It writes text, so a wrong verifier cannot hide a program from it. Only the steps in `declared`
//! ask foldir what is valid.

mod affine;
mod arith;
mod calls;
mod complex;
mod control;
mod declared;
mod dice;
mod linalg;
mod numbers;
mod operands;
mod probe;
mod program;
mod quant;
mod tensor;
mod themes;
mod tm_tensor;
mod tosa;
mod types;

use foldir_numeric::{Element, Int};
use itertools::Itertools;

use self::dice::Dice;
use self::numbers::Domain;
pub(crate) use self::probe::REGISTRY;
pub use self::program::Program;
pub(crate) use self::program::{Function, INPUTS};
use self::program::{Value, mentions, names};
use self::themes::{THEMES, Theme};
use self::types::Type;

/// How many inputs each function has.
const RUNS: usize = 6;

/// Adds an op, and whatever its operands need.
type Step = fn(&mut Generator);

/// How large a program is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// A function or two on small tensors.
    Small,
    /// So many functions that threads share them.
    ManyFunctions,
    /// Constants so large that threads share them.
    LargeTensors,
}

/// The leanings of one function. Each number is a chance in percent.
struct Leanings {
    size: Size,
    llvm_24: bool,
    /// Whether constants are TOSA's, and types are those that it takes.
    is_tosa: bool,
    /// That a new operand is a constant, and not an argument.
    constants: u32,
    /// That an op is applied to its own result.
    repeats: u32,
    splats: u32,
    small_numbers: u32,
    /// That an extent is dynamic.
    dynamic: u32,
    /// That an op has flags which make poison.
    flags: u32,
    /// That an operand is not kept from making its op undefined.
    reckless: u32,
}

/// Writes one function.
struct Generator {
    dice: Dice,
    leanings: Leanings,
    /// The groups of steps that it draws on.
    families: &'static [&'static [Step]],
    function: Function,
    parameters: Vec<(Value, Domain)>,
    /// The values that are visible here, oldest first.
    scope: Vec<Value>,
    /// The slices that have been taken here.
    windows: Vec<tensor::Window>,
    numbers: Vec<(Element, Int)>,
    callees: Vec<calls::Callee>,
    /// The variable in which steps leave a trace.
    trace: Option<String>,
    next_name: usize,
    /// How many regions and branches enclose this point.
    depth: usize,
    /// Whether the region that is being written may have several blocks.
    may_branch: bool,
}

impl Program {
    /// The program of this size for `seed`.
    pub fn generate(seed: u64, size: Size) -> Self {
        let mut dice = Dice::new(seed);
        let count = match size {
            Size::Small => dice.pick(&[1, 1, 1, 2]),
            Size::ManyFunctions => 600,
            Size::LargeTensors => 1,
        };
        let llvm_24 = dice.chance(25);
        let function = |index| Generator::new(index, dice.bits(), size, llvm_24).finish();
        Self { functions: (0..count).map(function).collect(), needs_llvm_24: llvm_24 }
    }
}

impl Generator {
    fn new(index: usize, seed: u64, size: Size, llvm_24: bool) -> Self {
        let mut dice = Dice::new(seed);
        let &Theme { is_tosa, families, .. } = dice.weighted(THEMES, |theme| theme.weight);
        let is_large = size == Size::LargeTensors;
        let leanings = Leanings {
            size,
            llvm_24,
            is_tosa,
            constants: if is_large { 100 } else { dice.pick(&[30, 60, 60, 100]) },
            repeats: dice.pick(&[0, 20, 70]),
            splats: if is_large { 10 } else { dice.pick(&[10, 50, 90]) },
            small_numbers: dice.pick(&[0, 10, 50, 90]),
            dynamic: dice.pick(&[0, 0, 20, 60]),
            flags: dice.pick(&[0, 40, 100]),
            reckless: dice.pick(&[0, 0, 0, 15]),
        };
        Self {
            dice,
            leanings,
            families,
            function: Function { name: format!("f{index}"), ..Function::default() },
            parameters: Vec::new(),
            scope: Vec::new(),
            windows: Vec::new(),
            numbers: Vec::new(),
            callees: Vec::new(),
            trace: None,
            next_name: 0,
            depth: 0,
            may_branch: true,
        }
    }

    fn finish(mut self) -> Function {
        let most = if self.leanings.size == Size::LargeTensors { 3 } else { 8 };
        let count = self.dice.count(2..=most);
        self.steps(count);
        self.read_trace();
        // Inputs come last, so that they can be related to any of the constants.
        let parameters = std::mem::take(&mut self.parameters);
        self.function.parameters = self.with_inputs(&parameters);
        let counts = self.function.statements.iter().flat_map(|text| mentions(text)).counts();
        let is_unused =
            |value: &Value| counts.get(&*value.name) == Some(&1) && !value.name.starts_with("%a");
        let results = self.scope.iter().filter(|value| is_unused(value) || self.dice.chance(4));
        Function { results: results.cloned().collect(), visible: self.scope, ..self.function }
    }

    /// Declares each parameter, with the attribute that holds its inputs.
    fn with_inputs(&mut self, parameters: &[(Value, Domain)]) -> Vec<String> {
        let splats = std::mem::replace(&mut self.leanings.splats, 10);
        let declare = |(parameter, domain): &(Value, Domain)| {
            let ty = &parameter.ty;
            let input = |run| {
                let is_extreme =
                    run < RUNS / 2 && matches!(domain, Domain::Any) && self.dice.chance(70);
                let domain = if is_extreme { &Domain::Landmarks } else { domain };
                numbers::attribute(ty, &self.elements(ty, domain))
            };
            format!("{parameter}: {ty} {{{INPUTS} = [{}]}}", (0..RUNS).map(input).join(", "))
        };
        let declared = parameters.iter().map(declare).collect();
        self.leanings.splats = splats;
        declared
    }

    fn steps(&mut self, count: usize) {
        for _ in 0..count {
            let family = self.dice.pick(self.families);
            self.dice.habit(family)(self);
            if self.dice.chance(self.leanings.repeats) {
                self.repeat();
            }
        }
    }

    fn fresh_name(&mut self, prefix: &str) -> String {
        self.next_name += 1;
        format!("{prefix}{}", self.next_name)
    }

    /// A name for a symbol or a resource, which no other function uses.
    fn fresh_symbol(&mut self) -> String {
        self.fresh_name(&format!("{}_", self.function.name))
    }

    /// A value that is not yet defined.
    fn fresh(&mut self, ty: &Type) -> Value {
        Value { name: self.fresh_name("%v"), ty: ty.clone(), known: None, definition: None }
    }

    fn fresh_like(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| self.fresh(&value.ty)).collect()
    }

    fn write(&mut self, statement: String) {
        self.function.statements.push(statement);
    }

    /// Writes an op with one result.
    fn emit(&mut self, ty: &Type, op: String) -> Value {
        let mut result = self.fresh(ty);
        self.write(format!("{result} = {op}"));
        result.definition = (op.len() < 300 && !op.contains('\n')).then_some(op);
        self.scope.push(result.clone());
        result
    }

    /// Writes an op with any number of results.
    fn emit_all<'t>(
        &mut self,
        types: impl IntoIterator<Item = &'t Type>,
        op: String,
    ) -> Vec<Value> {
        let results = types.into_iter().map(|ty| self.fresh(ty)).collect_vec();
        self.write(if results.is_empty() { op } else { format!("{} = {op}", names(&results)) });
        self.scope.extend(results.iter().cloned());
        results
    }

    /// Hides some of the latest `count` values, so that they stay unused.
    fn forget_some(&mut self, count: usize) {
        let latest = self.scope.split_off(self.scope.len() - count);
        self.scope.extend(latest.into_iter().filter(|_| self.dice.chance(75)));
    }

    /// Notes that `value` holds `elements` on every input.
    fn know(&mut self, mut value: Value, elements: &[i64]) -> Value {
        value.known = Some(elements.to_vec());
        if let Some(visible) = self.scope.iter_mut().rfind(|visible| visible.name == value.name) {
            visible.known.clone_from(&value.known);
        }
        value
    }

    /// Runs `fill` with `arguments` visible, and then hides them and all that it defined.
    fn scoped<T>(&mut self, arguments: &[Value], fill: impl FnOnce(&mut Self) -> T) -> T {
        let (values, windows) = (self.scope.len(), self.windows.len());
        self.scope.extend_from_slice(arguments);
        self.depth += 1;
        let outcome = fill(self);
        self.depth -= 1;
        self.scope.truncate(values);
        self.windows.truncate(windows);
        outcome
    }

    /// The text of a region of one block, whose last op `fill` gives.
    fn region(&mut self, arguments: &[Value], fill: impl FnOnce(&mut Self) -> String) -> String {
        let outer = std::mem::take(&mut self.function.statements);
        let may_branch = std::mem::replace(&mut self.may_branch, false);
        let last = self.scoped(arguments, fill);
        self.write(last);
        self.may_branch = may_branch;
        let inner = std::mem::replace(&mut self.function.statements, outer);
        format!("{{\n  {}\n}}", inner.iter().flat_map(|statement| statement.lines()).format("\n  "))
    }

    /// The text of a region that declares its own arguments.
    fn labelled_region(
        &mut self,
        arguments: &[Value],
        fill: impl FnOnce(&mut Self) -> String,
    ) -> String {
        self.region(arguments, |this| {
            this.write(format!("^entry({}):", program::declared(arguments)));
            fill(this)
        })
    }

    /// Takes a few steps inside a region or a branch: fewer, the deeper it lies.
    fn inner_steps(&mut self) {
        let count = self.dice.count(0..=3usize.saturating_sub(self.depth));
        self.steps(count);
    }
}
