//! Random nests of control flow give the same results before and after they are canonicalized.

use foldir_ir::Module;
use foldir_numeric::{Element, Int, Tensor};
use foldir_testing::{canonicalize, parse, run};
use proptest::prelude::*;

/// Turns a list of choices into a program.
struct Generator {
    choices: std::vec::IntoIter<u8>,
    names: usize,
}

/// The `i8` values and the conditions that are in scope.
#[derive(Clone)]
struct Scope {
    numbers: Vec<String>,
    conditions: Vec<String>,
}

impl Scope {
    fn with(&self, numbers: &[&String]) -> Self {
        let mut scope = self.clone();
        scope.numbers.extend(numbers.iter().copied().cloned());
        scope
    }
}

impl Generator {
    fn choose(&mut self, count: usize) -> usize {
        usize::from(self.choices.next().unwrap_or(0)) % count
    }

    /// One of `values`, most often a recent one.
    fn pick(&mut self, values: &[String]) -> String {
        let reach = if self.choose(2) == 0 { values.len().min(3) } else { values.len() };
        values[values.len() - 1 - self.choose(reach)].clone()
    }

    fn fresh<const N: usize>(&mut self) -> [String; N] {
        std::array::from_fn(|_| {
            self.names += 1;
            format!("%v{}", self.names)
        })
    }

    fn pair(&mut self, scope: &Scope) -> String {
        format!("{}, {} : i8, i8", self.pick(&scope.numbers), self.pick(&scope.numbers))
    }

    /// Some ops, and two values for a terminator.
    fn block(&mut self, mut scope: Scope, depth: usize) -> (String, String) {
        let count = self.choose(depth + 2);
        ((0..count).map(|_| self.op(&mut scope, depth)).collect(), self.pair(&scope))
    }

    fn region(&mut self, scope: Scope, depth: usize) -> String {
        let (ops, values) = self.block(scope, depth - 1);
        format!("{ops} scf.yield {values}")
    }

    fn op(&mut self, scope: &mut Scope, depth: usize) -> String {
        let [r, s, i, a, b] = self.fresh();
        let [x, y] = [(); 2].map(|()| self.pick(&scope.numbers));
        let c = self.pick(&scope.conditions);
        let text = match self.choose(if depth == 0 { 3 } else { 9 }) {
            0 => format!("{r} = arith.muli {x}, {y} : i8  {s} = arith.subi {x}, {y} : i8"),
            kind @ (1 | 2) => {
                scope.conditions.push(r.clone());
                return match kind {
                    1 => format!("{r} = arith.cmpi slt, {x}, {y} : i8\n"),
                    _ => format!("{r} = arith.xori {c}, %true : i1\n"),
                };
            }
            3 | 4 => {
                let [yes, no] = [(); 2].map(|()| self.region(scope.clone(), depth));
                format!("{r}, {s} = scf.if {c} -> (i8, i8) {{ {yes} }} else {{ {no} }}")
            }
            5 => {
                let upper = ["%zero", "%one", "%three", "%x"][self.choose(4)];
                let body = self.region(scope.with(&[&i, &a, &b]), depth);
                format!(
                    "{r}, {s} = scf.for {i} = %zero to {upper} step %one
                     iter_args({a} = {x}, {b} = {y}) -> (i8, i8) : i8 {{ {body} }}"
                )
            }
            6 => {
                let [more, n, last] = self.fresh();
                let mut inner = scope.with(&[&a, &b]);
                inner.conditions.push(more.clone());
                let (before, forwarded) = self.block(inner, depth - 1);
                let (after, again) = self.block(scope.with(&[&a, &b]), depth - 1);
                format!(
                    "{r}, {s}, {last} = scf.while ({i} = %zero, {a} = {x}, {b} = {y}) : (i8, i8, i8) -> (i8, i8, i8) {{
                       {more} = arith.cmpi slt, {i}, %x : i8  {before}  scf.condition({more}) {i}, {forwarded}, i8
                     }} do {{ ^body({i}: i8, {a}: i8, {b}: i8):
                       {n} = arith.addi {i}, %one : i8  {after}  scf.yield {n}, {again}, i8 }}"
                )
            }
            7 => {
                let [case, default] = [(); 2].map(|()| self.region(scope.clone(), depth));
                format!(
                    "{i} = arith.index_cast {x} : i8 to index
                     {r}, {s} = scf.index_switch {i} -> i8, i8 case 1 {{ {case} }} default {{ {default} }}"
                )
            }
            _ => format!(
                "{r}, {s} = scf.execute_region -> (i8, i8) {{ {} }}",
                self.blocks(scope, depth)
            ),
        };
        scope.numbers.extend([r, s]);
        text + "\n"
    }

    /// Blocks that only branch forwards.
    fn blocks(&mut self, outer: &Scope, depth: usize) -> String {
        const LAST: usize = 3;
        let (mut text, mut scope) = (String::new(), outer.clone());
        for index in 0..LAST {
            let (ops, values) = self.block(scope.clone(), depth - 1);
            let mut edge =
                |values| format!("^b{}({values})", index + 1 + self.choose(LAST - index));
            let (first, same) = (edge(values.clone()), edge(values));
            let other = format!("^b{}({})", index + 1, self.pair(&scope));
            let branch = match self.choose(3) {
                0 => format!("cf.br {first}"),
                1 => format!("cf.cond_br {}, {first}, {other}", self.pick(&scope.conditions)),
                _ => format!(
                    "cf.switch {} : i8, [default: {first}, 0: {same}, 1: {other}]",
                    self.pick(&outer.numbers)
                ),
            };
            let [a, b] = self.fresh();
            text += &format!("{ops} {branch}\n^b{}({a}: i8, {b}: i8):\n", index + 1);
            scope = outer.with(&[&a, &b]);
        }
        text + &self.region(scope, depth)
    }
}

fn program(choices: Vec<u8>) -> String {
    let names = |names: &str| names.split(' ').map(str::to_owned).collect();
    let mut scope =
        Scope { numbers: names("%zero %one %x %y"), conditions: names("%true %false %c") };
    let mut generator = Generator { choices: choices.into_iter(), names: 0 };
    let ops: String = (0..4).map(|_| generator.op(&mut scope, 2)).collect();
    format!(
        "func.func @main(%x: i8, %y: i8, %c: i1) -> (i8, i8) {{
           %true = arith.constant true  %false = arith.constant false
           %zero = arith.constant 0 : i8  %one = arith.constant 1 : i8  %three = arith.constant 3 : i8
           {ops} return {} }}",
        generator.pair(&scope)
    )
}

fn outcomes(module: &Module) -> Vec<Int> {
    let scalar = |width, value| Tensor::scalar(Element::Int(width), Int::from_i64(width, value));
    let inputs = [(0, 1, 0), (1, 5, 1), (2, -3, 0), (3, 2, 1)];
    let results = inputs
        .into_iter()
        .flat_map(|(x, y, c)| run(module, &[scalar(8, x), scalar(8, y), scalar(1, c)]).unwrap());
    results.map(|result| result.get(0)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(128))]

    #[test]
    fn canonicalizing_keeps_results(choices in prop::collection::vec(any::<u8>(), 400)) {
        let text = program(choices);
        prop_assert_eq!(outcomes(&canonicalize(&text)), outcomes(&parse(&text)), "{}", text);
    }
}
