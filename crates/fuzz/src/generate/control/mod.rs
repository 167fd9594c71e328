//! Steps of the scf and cf dialects.

mod parallel;

use itertools::Itertools;

use super::numbers::Domain;
use super::program::{Value, declared, typed, types};
use super::types::{Container, I8, I32, I64, Scalar, Type};
use super::{Generator, Step, calls};

pub(super) const STEPS: &[Step] = &[
    if_else,
    if_else,
    if_else,
    for_loop,
    for_loop,
    while_loop,
    while_loop,
    index_switch,
    execute_region,
    conditional_branch,
    conditional_branch,
    switch,
    switch,
    branch_loop,
    assert,
    calls::call,
    calls::leave_trace,
    conversion,
    parallel::forall,
    parallel::parallel,
];

/// `%a = %x, %b = %y`
pub(super) fn bindings(arguments: &[Value], values: &[Value]) -> String {
    arguments.iter().zip(values).map(|(argument, value)| format!("{argument} = {value}")).join(", ")
}

pub(super) fn types_of(values: &[Value]) -> impl Iterator<Item = &Type> {
    values.iter().map(|value| &value.ty)
}

/// `^label(%a : i8)`
fn target(label: &str, values: &[Value]) -> String {
    if values.is_empty() { label.to_owned() } else { format!("{label}({})", typed(values)) }
}

impl Generator {
    /// Some values for control flow to pass on.
    pub(super) fn carried(&mut self, least: usize) -> Vec<Value> {
        let count = self.dice.pick(&[0, 1, 1, 1, 2, 2, 3]).max(least);
        let any = |ty: &Type| ty.container != Container::Shape;
        (0..count).map(|_| self.subject(any, |this| Type::scalar(this.any_element()))).collect()
    }

    /// Takes a few steps, and gives values of the same types as `like`: at times those very ones.
    pub(super) fn successors(&mut self, like: &[Value]) -> Vec<Value> {
        self.inner_steps();
        let next = |value: &Value| {
            if self.dice.chance(25) { value.clone() } else { self.outcome(&value.ty) }
        };
        like.iter().map(next).collect()
    }

    fn yielding_region(&mut self, arguments: &[Value], like: &[Value]) -> String {
        self.region(arguments, |this| format!("scf.yield {}", typed(&this.successors(like))))
    }

    /// A small integer to choose a case by.
    fn selector(&mut self, ty: &Type) -> Value {
        if self.dice.chance(50) { self.outcome(ty) } else { self.leaf(ty, Domain::Between(-1, 2)) }
    }

    fn cases(&mut self) -> Vec<i64> {
        let order = self.dice.permutation(4).into_iter().take(self.dice.below(4));
        order.map(|case| case as i64 - 1).collect()
    }

    /// Whether `counter` is below a small bound, and its next value.
    fn count_up(&mut self, counter: &Value) -> (Value, Value) {
        let ty = &counter.ty;
        let (bound, one) = (self.leaf(ty, Domain::Between(0, 3)), self.exactly(ty, &[1]));
        let next = self.emit(ty, format!("arith.addi {counter}, {one} : {ty}"));
        (self.emit(&Type::BOOL, format!("arith.cmpi slt, {counter}, {bound} : {ty}")), next)
    }

    /// Starts a block.
    fn label(&mut self, label: &str, arguments: &[Value]) {
        self.write(format!("{label}({}):", declared(arguments)));
    }

    /// Writes a branch to `count` targets, blocks for them, and the block where they all meet.
    /// A block may start with the same `step` again, which the first branch may have decided.
    fn fork(&mut self, count: usize, step: Step, branch: impl FnOnce(&[String]) -> String) {
        let (carried, join) = (self.carried(0), self.fresh_name("^b"));
        let (mut arms, mut targets) = (Vec::<(String, Vec<Value>)>::new(), Vec::new());
        for _ in 0..count {
            let (label, like) = match self.dice.below(5) {
                0 => (join.clone(), carried.clone()),
                1 if !arms.is_empty() => self.dice.pick(&arms),
                _ => {
                    arms.push((self.fresh_name("^b"), self.carried(0)));
                    arms[arms.len() - 1].clone()
                }
            };
            let pass =
                |value: Value| if self.dice.chance(60) { value } else { self.operand(&value.ty) };
            targets.push(target(&label, &like.into_iter().map(pass).collect_vec()));
        }
        self.write(branch(&targets));
        for (label, like) in arms {
            let arguments = self.fresh_like(&like);
            self.label(&label, &arguments);
            if self.dice.chance(self.leanings.reckless) {
                self.write("ub.unreachable".into());
                continue;
            }
            let values = self.scoped(&arguments, |this| {
                if this.depth < 2 && this.dice.chance(15) {
                    step(this);
                }
                if this.dice.chance(25) { carried.clone() } else { this.successors(&carried) }
            });
            self.write(format!("cf.br {}", target(&join, &values)));
        }
        let results = self.fresh_like(&carried);
        self.label(&join, &results);
        self.scope.extend(results);
    }
}

fn if_else(g: &mut Generator) {
    let (carried, condition) = (g.carried(0), g.condition());
    for _ in 0..g.dice.pick(&[1, 1, 1, 2]) {
        let mut op = format!(
            "scf.if {condition} -> ({}) {}",
            types(&carried),
            g.yielding_region(&[], &carried)
        );
        if !carried.is_empty() || g.dice.chance(50) {
            op = format!("{op} else {}", g.yielding_region(&[], &carried));
        }
        g.emit_all(types_of(&carried), op);
        g.forget_some(carried.len());
    }
}

fn for_loop(g: &mut Generator) {
    let mut initial = g.carried(1);
    if g.dice.chance(g.leanings.dynamic / 2) {
        let known = g.operand(&Type::tensor(I32, &[2]));
        let ty = g.blurred(I32, &[2]);
        initial.push(g.cast(&known, &ty));
    }
    let ty = Type::scalar(g.dice.pick(&[Scalar::Index, Scalar::Index, I32, I8]));
    // Each range is short, signed or not. In the last, an i8 counter wraps on its final step.
    let (start, least, most) =
        g.dice.pick(&[(0, 0, 4), (0, 0, 1), (2, 1, 5), (-5, -6, -1), (123, 122, 127)]);
    let low = g.exactly(&ty, &[start]);
    let high =
        if g.dice.chance(10) { low.clone() } else { g.leaf(&ty, Domain::Between(least, most)) };
    let step = g.leaf(&ty, Domain::Between(1, 3));
    let (counter, arguments, unsigned) =
        (g.fresh(&ty), g.fresh_like(&initial), g.dice.maybe(15, "unsigned "));
    let body =
        g.yielding_region(&[std::slice::from_ref(&counter), &arguments].concat(), &arguments);
    let head = format!("scf.for {unsigned}{counter} = {low} to {high} step {step}");
    let carried = format!("iter_args({}) -> ({})", bindings(&arguments, &initial), types(&initial));
    g.emit_all(types_of(&initial), format!("{head} {carried} : {ty} {body}"));
    g.forget_some(initial.len());
}

fn while_loop(g: &mut Generator) {
    let mut initial = g.carried(0);
    initial.insert(0, g.leaf(&Type::scalar(I32), Domain::Between(0, 2)));
    let before = g.fresh_like(&initial);
    let (mut passed, mut counter_place) = (Vec::new(), 0);
    let test = g.region(&before, |g| {
        let (goes_on, next) = g.count_up(&before[0]);
        if g.dice.chance(15) {
            let then = g.yielding_region(&[], &before[..1]);
            let op = format!("scf.if {goes_on} -> (i32) {then} else {{ scf.yield {next} : i32 }}");
            g.emit(&next.ty, op);
        }
        let counter = if g.dice.chance(50) { next } else { before[0].clone() };
        let others = match g.dice.below(3) {
            0 => before[1..].to_vec(),
            1 => g.successors(&before[1..]),
            _ => g.carried(0),
        };
        let all = [vec![counter], others].concat();
        let order = if g.dice.chance(40) {
            g.dice.permutation(all.len())
        } else {
            (0..all.len()).collect()
        };
        counter_place = order.iter().position(|&place| place == 0).unwrap_or_default();
        passed = order.into_iter().map(|place| all[place].clone()).collect();
        format!("scf.condition({goes_on}) {}", typed(&passed))
    });
    let after = g.fresh_like(&passed);
    let body = g.labelled_region(&after, |g| {
        let (_, next) = g.count_up(&after[counter_place]);
        format!("scf.yield {}", typed(&[vec![next], g.successors(&initial[1..])].concat()))
    });
    let signature = format!("({}) -> ({})", types(&initial), types(&passed));
    let op = format!("scf.while ({}) : {signature} {test} do {body}", bindings(&before, &initial));
    g.emit_all(types_of(&passed), op);
    g.forget_some(passed.len());
}

fn index_switch(g: &mut Generator) {
    let (carried, selector) = (g.carried(1), g.selector(&Type::INDEX));
    let cases = g
        .cases()
        .into_iter()
        .map(|case| format!("case {case} {}\n", g.yielding_region(&[], &carried)))
        .join("");
    let default = g.yielding_region(&[], &carried);
    let op =
        format!("scf.index_switch {selector} -> {}\n{cases}default {default}", types(&carried));
    g.emit_all(types_of(&carried), op);
    g.forget_some(carried.len());
}

fn execute_region(g: &mut Generator) {
    let (carried, no_inline) = (g.carried(1), g.dice.maybe(20, " no_inline"));
    let region = g.region(&[], |g| {
        g.may_branch = true;
        format!("scf.yield {}", typed(&g.successors(&carried)))
    });
    g.emit_all(
        types_of(&carried),
        format!("scf.execute_region -> ({}){no_inline} {region}", types(&carried)),
    );
    g.forget_some(carried.len());
}

fn conditional_branch(g: &mut Generator) {
    if !g.may_branch {
        return if_else(g);
    }
    let condition = g.condition();
    g.fork(2, conditional_branch, |targets| {
        format!("cf.cond_br {condition}, {}", targets.join(", "))
    });
}

fn switch(g: &mut Generator) {
    if !g.may_branch {
        return index_switch(g);
    }
    let ty = Type::scalar(g.dice.habit(&[I32, I32, I8, I64]));
    let (selector, cases) = (g.selector(&ty), g.cases());
    g.fork(cases.len() + 1, switch, |targets| {
        let keys = std::iter::once("default".to_owned()).chain(cases.iter().map(i64::to_string));
        let arms = keys.zip(targets).map(|(key, target)| format!("{key}: {target}"));
        format!("cf.switch {selector} : {ty}, [{}]", arms.format(", "))
    });
}

fn branch_loop(g: &mut Generator) {
    if !g.may_branch {
        return for_loop(g);
    }
    let mut initial = g.carried(0);
    initial.insert(0, g.leaf(&Type::scalar(I32), Domain::Between(0, 2)));
    let [head, body, exit] = [(); 3].map(|()| g.fresh_name("^b"));
    g.write(format!("cf.br {}", target(&head, &initial)));
    let arguments = g.fresh_like(&initial);
    g.label(&head, &arguments);
    g.scope.extend_from_slice(&arguments);
    let (goes_on, next) = g.count_up(&arguments[0]);
    g.write(format!("cf.cond_br {goes_on}, {body}, {exit}"));
    g.label(&body, &[]);
    let values = g.scoped(&[], |g| g.successors(&arguments[1..]));
    g.write(format!("cf.br {}", target(&head, &[vec![next], values].concat())));
    g.label(&exit, &[]);
    g.scope.extend_from_slice(&arguments[1..]);
}

fn assert(g: &mut Generator) {
    let holds = g.guarded(&Type::BOOL, Domain::NonZero);
    g.write(format!("cf.assert {holds}, \"holds\""));
}

/// Casts a value to its own type, directly or by way of another.
fn conversion(g: &mut Generator) {
    let mut value = g.carried(1).swap_remove(0);
    let there_and_back = [value.ty.of(I64), value.ty.clone()];
    for ty in &there_and_back[g.dice.below(2)..] {
        value = g
            .emit(ty, format!("builtin.unrealized_conversion_cast {value} : {} to {ty}", value.ty));
    }
}
