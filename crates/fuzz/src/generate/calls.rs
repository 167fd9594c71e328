//! Calls, the functions that they call, and effects that show whether and in what order they ran.

use std::mem::{replace, take};

use itertools::Itertools;

use super::control::types_of;
use super::numbers::Domain;
use super::program::{Value, declared, names, typed, types};
use super::types::{Container, I32, Type};
use super::{Generator, Step};

pub(super) const STEPS: &[Step] = &[call, call, call, leave_trace];

const COUNTER: Type = Type::scalar(I32);

/// A function that has been written.
#[derive(Clone)]
pub(super) struct Callee {
    name: String,
    /// Each with the numbers on which the function is defined.
    parameters: Vec<(Value, Domain)>,
    results: Vec<Value>,
}

impl Callee {
    fn parameters(&self) -> Vec<Value> {
        self.parameters.iter().map(|(parameter, _)| parameter.clone()).collect()
    }

    fn signature(&self) -> String {
        format!("({}) -> ({})", types(&self.parameters()), types(&self.results))
    }
}

impl Generator {
    /// Writes a function of its own. Its parameters are the arguments that its steps ask for.
    fn new_callee(&mut self) -> Callee {
        let outer = (
            take(&mut self.function.statements),
            take(&mut self.scope),
            take(&mut self.windows),
            take(&mut self.parameters),
            replace(&mut self.may_branch, true),
        );
        let constants = replace(&mut self.leanings.constants, self.dice.pick(&[30, 60]));
        let (callee, results) = self.scoped(&[], Self::callee_body);
        let body = self.function.statements.join("\n");
        (self.function.statements, self.scope, self.windows, self.parameters, self.may_branch) =
            outer;
        self.leanings.constants = constants;

        let (visibility, parameters) = match self.dice.chance(20) {
            true => ("", self.with_inputs(&callee.parameters).join(", ")),
            false => ("private ", declared(&callee.parameters())),
        };
        let (name, attributes) = (&callee.name, self.dice.maybe(15, "attributes {no_inline} "));
        self.function.symbols.push(format!(
            "func.func {visibility}@{name}({parameters}) -> ({}) {attributes}{{\n{body}\nreturn {}\n}}",
            types(&results),
            typed(&results),
        ));
        self.callees.push(callee.clone());
        callee
    }

    /// Writes the statements of a callee, and gives it with the values to return.
    fn callee_body(&mut self) -> (Callee, Vec<Value>) {
        self.inner_steps();
        self.inner_steps();
        let mut results = self.carried(0);
        results
            .extend(self.scope.last().filter(|own| own.ty.container != Container::Shape).cloned());
        if self.dice.chance(30) {
            let unused = Type::scalar(self.any_element());
            self.parameter(&unused, Domain::Any);
        }
        let levels = self.dice.chance(25).then(|| self.parameter(&COUNTER, Domain::Between(0, 3)));
        let (name, parameters) = (self.fresh_symbol(), self.parameters.clone());
        let callee = Callee { name, parameters, results: results.clone() };
        if let Some(levels) = levels {
            results = self.recurse(&callee, &levels);
        }
        (callee, results)
    }

    /// Has `callee` call itself while its last parameter, `levels`, is positive.
    fn recurse(&mut self, callee: &Callee, levels: &Value) -> Vec<Value> {
        // It is too late for more parameters.
        self.leanings.constants = 100;
        let [zero, one] = [0, 1].map(|number| self.exactly(&COUNTER, &[number]));
        let goes_on = self.emit(&Type::BOOL, format!("arith.cmpi sgt, {levels}, {zero} : i32"));
        let deeper = self.region(&[], |this| {
            let pass = |(own, domain): &(Value, Domain)| match domain {
                _ if own.name == levels.name => {
                    this.emit(&COUNTER, format!("arith.subi {levels}, {one} : i32"))
                }
                Domain::Any if this.dice.chance(40) => this.outcome(&own.ty),
                _ => own.clone(),
            };
            let arguments = callee.parameters.iter().map(pass).collect_vec();
            let target = if this.dice.chance(30) { &this.forwarder(callee) } else { callee };
            let results = this.call(target, &arguments);
            let results = if this.dice.chance(50) { results } else { this.successors(&results) };
            format!("scf.yield {}", typed(&results))
        });
        let (types, last) = (types(&callee.results), typed(&callee.results));
        let op = format!("scf.if {goes_on} -> ({types}) {deeper} else {{ scf.yield {last} }}");
        self.emit_all(types_of(&callee.results), op)
    }

    /// Writes a function that only calls `callee`.
    fn forwarder(&mut self, callee: &Callee) -> Callee {
        let (name, parameters) = (self.fresh_symbol(), callee.parameters());
        let results = self.fresh_like(&callee.results);
        let defined = if results.is_empty() { String::new() } else { names(&results) + " = " };
        self.function.symbols.push(format!(
            "func.func private @{name}({}) -> ({}) {{\n{defined}call @{}({}) : {}\nreturn {}\n}}",
            declared(&parameters),
            types(&results),
            callee.name,
            names(&parameters),
            callee.signature(),
            typed(&results),
        ));
        Callee { name, ..callee.clone() }
    }

    fn call(&mut self, callee: &Callee, arguments: &[Value]) -> Vec<Value> {
        let (name, signature) = (&callee.name, callee.signature());
        let op = if self.dice.chance(85) {
            format!("func.call @{name}")
        } else {
            let function = self.fresh_name("%v");
            self.write(format!("{function} = func.constant @{name} : {signature}"));
            format!("func.call_indirect {function}")
        };
        let op = format!("{op}({}) : {signature}", names(arguments));
        self.emit_all(types_of(&callee.results), op)
    }

    fn argument(&mut self, (parameter, domain): &(Value, Domain)) -> Value {
        match domain {
            Domain::Any => self.outcome(&parameter.ty),
            _ => self.leaf(&parameter.ty, domain.clone()),
        }
    }

    /// The value of the variable in which steps have left a trace, if any has.
    pub(super) fn read_trace(&mut self) -> Option<Value> {
        let (name, ty) = (self.trace.as_ref()?, Type::tensor(I32, &[]));
        Some(self.emit(&ty, format!("tosa.variable_read @{name} : {ty}")))
    }
}

/// Calls a function, at times twice with arguments that are mostly the same.
pub(super) fn call(g: &mut Generator) {
    let earlier = g.dice.recent(&g.callees).filter(|_| g.dice.chance(40));
    let callee = earlier.unwrap_or_else(|| g.new_callee());
    let mut arguments = callee.parameters.iter().map(|own| g.argument(own)).collect_vec();
    loop {
        g.call(&callee, &arguments);
        g.forget_some(callee.results.len());
        if g.dice.chance(75) {
            return;
        }
        for (argument, parameter) in arguments.iter_mut().zip(&callee.parameters) {
            if g.dice.chance(25) {
                *argument = g.argument(parameter);
            }
        }
    }
}

/// Mixes a number into a variable, which the outermost function reads last.
pub(super) fn leave_trace(g: &mut Generator) {
    if g.trace.is_none() {
        let name = g.fresh_symbol();
        g.function.symbols.push(format!("tosa.variable @{name} = dense<1> : tensor<i32>"));
        g.trace = Some(name);
    }
    let (number, three) = (g.outcome(&COUNTER), g.exactly(&COUNTER, &[3]));
    let Some((stored, name)) = g.read_trace().zip(g.trace.clone()) else { return };
    let old = g.emit(&COUNTER, format!("tensor.extract {stored}[] : tensor<i32>"));
    let scaled = g.emit(&COUNTER, format!("arith.muli {old}, {three} : i32"));
    let sum = g.emit(&COUNTER, format!("arith.addi {scaled}, {number} : i32"));
    let new = g.emit(&stored.ty, format!("tensor.from_elements {sum} : tensor<i32>"));
    g.write(format!("tosa.variable_write @{name}, {new} : tensor<i32>"));
}
