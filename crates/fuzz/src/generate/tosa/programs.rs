//! Shape arithmetic, control flow and variables.

use itertools::Itertools;

use super::ANY;
use crate::generate::control::{bindings, types_of};
use crate::generate::numbers::{self, Domain};
use crate::generate::program::{Value, typed, types};
use crate::generate::types::{BOOL, Container, F16, F32, I8, I32, Type};
use crate::generate::{Generator, Step};

pub(in crate::generate) const PROGRAMS: &[Step] = &[
    shape_arithmetic,
    shape_arithmetic,
    shape_function,
    shape_parts,
    cond_if,
    while_loop,
    variable,
];

impl Generator {
    fn new_shape(&mut self, rank: usize) -> Value {
        let reckless = self.dice.chance(self.leanings.reckless);
        self.constant(
            &Type::tosa_shape(rank),
            &if reckless { Domain::Any } else { Domain::Between(1, 9) },
        )
    }

    fn some_shape(&mut self) -> Value {
        let earlier =
            self.scope.iter().rfind(|value| value.ty.container == Container::Shape).cloned();
        let rank = self.dice.count(1..=3);
        earlier.filter(|_| self.dice.chance(60)).unwrap_or_else(|| self.new_shape(rank))
    }

    /// A region that yields what `fill` gives.
    fn graph(&mut self, arguments: &[Value], fill: impl FnOnce(&mut Self) -> Vec<Value>) -> String {
        self.labelled_region(arguments, |this| format!("tosa.yield {}", typed(&fill(this))))
    }
}

fn shape_arithmetic(g: &mut Generator) {
    let name = g.dice.pick(&["add", "sub", "mul", "div_ceil", "div_floor", "mod", "max", "min"]);
    let lhs = g.some_shape();
    let rhs = g.new_shape(lhs.ty.count());
    g.tosa_typed(&format!("{name}_shape"), &[&lhs, &rhs], "", &lhs.ty);
}

fn shape_function(g: &mut Generator) {
    let (name, shape) =
        (g.dice.pick(&["exp2_shape", "log2_ceil_shape", "log2_floor_shape"]), g.some_shape());
    g.tosa_typed(name, &[&shape], "", &shape.ty);
}

fn shape_parts(g: &mut Generator) {
    let shape = g.some_shape();
    let rank = shape.ty.count();
    match g.dice.below(3 + usize::from(g.leanings.llvm_24)) {
        0 => {
            let tensor = g.tosa_tensor(ANY, 1);
            let axis = format!("axis = {} : i32", g.dice.below(tensor.ty.rank()));
            g.tosa_typed("dim", &[&tensor], &axis, &Type::tosa_shape(1));
        }
        1 => {
            let other = g.new_shape(1);
            g.tosa_typed("concat_shape", &[&shape, &other], "", &Type::tosa_shape(rank + 1));
        }
        2 => {
            let size = g.dice.count(1..=rank);
            let [start, len] = [g.dice.count(0..=rank - size), size]
                .map(|number| g.aside(|g| g.exactly(&Type::tensor(I32, &[1]), &[number as i64])));
            g.tosa_typed("slice_shape", &[&shape, &start, &len], "", &Type::tosa_shape(size));
        }
        _ => {
            let other =
                if g.dice.chance(g.leanings.reckless) { g.new_shape(rank) } else { shape.clone() };
            let broadcasts = format!("allow_broadcast = {}", g.dice.chance(50));
            g.write(g.tosa_text("assert_equal_shape", &[&shape, &other], &broadcasts) + " ()");
        }
    }
}

fn cond_if(g: &mut Generator) {
    let inputs = [g.tosa_tensor(ANY, 0)];
    let condition = Type::tensor(BOOL, g.dice.pick(&[&[][..], &[1]]));
    let (condition, arguments) = (g.operand(&condition), g.fresh_like(&inputs));
    let [yes, no] = [(); 2].map(|()| g.graph(&arguments, |g| g.successors(&arguments)));
    let head =
        format!("tosa.cond_if {condition} ({}) : {}", bindings(&arguments, &inputs), condition.ty);
    let types = types(&inputs);
    g.emit_all(types_of(&inputs), format!("{head} ({types}) -> {types} {yes} else {no}"));
}

fn while_loop(g: &mut Generator) {
    let counter = Type::tensor(I32, &[]);
    let initial = [g.aside(|g| g.leaf(&counter, Domain::Between(0, 2))), g.tosa_tensor(ANY, 0)];
    let (before, after) = (g.fresh_like(&initial), g.fresh_like(&initial));
    let test = g.region(&before, |g| {
        if g.dice.chance(10) {
            return format!("tosa.yield {}", typed(&[g.exactly(&counter.of(BOOL), &[0])]));
        }
        let bound = g.leaf(&counter, Domain::Between(0, 3));
        let goes_on = g.tosa_typed("greater", &[&bound, &before[0]], "", &counter.of(BOOL));
        format!("tosa.yield {}", typed(&[goes_on]))
    });
    let body = g.graph(&after, |g| {
        let one = g.aside(|g| g.exactly(&counter, &[1]));
        let next = g.aside(|g| g.tosa_typed("add", &[&after[0], &one], "", &counter));
        [next].into_iter().chain(g.successors(&after[1..])).collect_vec()
    });
    let (bindings, types) = (bindings(&before, &initial), types(&initial));
    g.emit_all(
        types_of(&initial),
        format!("tosa.while_loop ({bindings}) : ({types}) -> ({types}) {test} do {body}"),
    );
}

/// Reads a new variable before and after writing it.
fn variable(g: &mut Generator) {
    let value = g.tosa_tensor(&[F32, F16, I8, I32], 0);
    let (name, ty) = (g.fresh_symbol(), value.ty.to_static());
    let initial = numbers::attribute(&ty, &g.elements(&ty, &Domain::Any));
    g.function.symbols.push(format!("tosa.variable @{name} = {initial}"));
    g.emit(&ty, format!("tosa.variable_read @{name} : {ty}"));
    g.write(format!("tosa.variable_write @{name}, {value} : {}", value.ty));
    g.emit(&ty, format!("tosa.variable_read @{name} : {ty}"));
}
