//! Index arithmetic.

use foldir_ir::Parser;
use foldir_numeric::Source;
use itertools::Itertools;

use super::numbers::Domain;
use super::probe::REGISTRY;
use super::program::{Value, names};
use super::types::{I32, Type};
use super::{Generator, Step};

pub(super) const STEPS: &[Step] =
    &[map, map, linearize, delinearize, round_trip, bounded_comparison];

/// A recent index, or a new one that is mostly small.
fn input(g: &mut Generator) -> Value {
    match g.dice.below(10) {
        0..5 => g.outcome(&Type::INDEX),
        5 => g.operand(&Type::INDEX),
        _ => g.leaf(&Type::INDEX, Domain::Between(-9, 40)),
    }
}

fn expression(g: &mut Generator, dims: usize, symbols: usize, depth: usize) -> String {
    if depth == 0 || g.dice.chance(25) {
        return match g.dice.below(dims + symbols + 1) {
            at if at < dims => format!("d{at}"),
            at if at < dims + symbols => format!("s{}", at - dims),
            _ => g.dice.int(-4..=9).to_string(),
        };
    }
    let op = g.dice.pick(&["+", "+", "-", "*", "mod", "floordiv", "ceildiv"]);
    let rhs = match op {
        "+" | "-" => expression(g, dims, symbols, depth - 1),
        _ if symbols > 0 && g.dice.chance(25) => format!("s{}", g.dice.below(symbols)),
        _ => g.dice.pick(&[2, 3, 4, 6, 8]).to_string(),
    };
    format!("({} {op} {rhs})", expression(g, dims, symbols, depth - 1))
}

fn map(g: &mut Generator) {
    let name = g.dice.habit(&["apply", "min", "max"]);
    let [dims, symbols] =
        [(); 2].map(|()| (0..g.dice.count(0..=2)).map(|_| input(g)).collect_vec());
    let count = if name == "apply" { 1 } else { g.dice.count(1..=3) };
    let results = (0..count).map(|_| expression(g, dims.len(), symbols.len(), 3)).join(", ");
    let list =
        |letter, values: &[Value]| (0..values.len()).map(|at| format!("{letter}{at}")).join(", ");
    let map = format!("affine_map<({})[{}] -> ({results})>", list('d', &dims), list('s', &symbols));
    let map = settled(map);
    g.emit(&Type::INDEX, format!("affine.{name} {map}({})[{}]", names(&dims), names(&symbols)));
}

/// `map` in a form that reads back as itself. As in MLIR, reading regroups the terms of some.
fn settled(map: String) -> String {
    let source = Source::from(map.clone().into_bytes());
    match Parser::new(&source, 0..map.len(), &REGISTRY).attribute().map(|read| read.to_string()) {
        Ok(read) if read != map => settled(read),
        _ => map,
    }
}

fn sizes(g: &mut Generator) -> Vec<usize> {
    (0..g.dice.count(1..=3)).map(|_| g.dice.pick(&[1, 2, 3, 4, 6])).collect()
}

/// `sizes` as a basis, at times without the first.
fn basis(g: &mut Generator, sizes: &[usize]) -> String {
    let skipped = usize::from(g.dice.chance(30));
    let size =
        |&size: &usize| if g.dice.chance(25) { g.index(size).name } else { size.to_string() };
    sizes[skipped..].iter().map(size).join(", ")
}

fn digits(g: &mut Generator, sizes: &[usize]) -> Vec<Value> {
    let digit = |(at, &size): (usize, &usize)| match at {
        0 => input(g),
        _ => g.guarded(&Type::INDEX, Domain::Between(0, size as i64 - 1)),
    };
    sizes.iter().enumerate().map(digit).collect()
}

fn join(g: &mut Generator, digits: &[Value], sizes: &[usize]) -> Value {
    let (disjoint, basis) = (g.dice.maybe(70, "disjoint"), basis(g, sizes));
    let op = format!("affine.linearize_index {disjoint} [{}] by ({basis}) : index", names(digits));
    g.emit(&Type::INDEX, op)
}

fn split(g: &mut Generator, index: &Value, sizes: &[usize]) -> Vec<Value> {
    let (types, basis) = (vec![Type::INDEX; sizes.len()], basis(g, sizes));
    let op =
        format!("affine.delinearize_index {index} into ({basis}) : {}", types.iter().format(", "));
    g.emit_all(&types, op)
}

fn linearize(g: &mut Generator) {
    let sizes = sizes(g);
    let digits = digits(g, &sizes);
    let index = join(g, &digits, &sizes);
    if g.dice.chance(60) {
        let count = g.dice.count(1..=2);
        let factors = g.dice.factors(sizes[sizes.len() - 1], count);
        let leading =
            if g.dice.chance(70) { sizes[..sizes.len() - 1].to_vec() } else { self::sizes(g) };
        split(g, &index, &[leading, factors].concat());
    }
}

fn delinearize(g: &mut Generator) {
    let (index, sizes) = (input(g), sizes(g));
    split(g, &index, &sizes);
}

/// The digits of an index, joined again with some others.
fn round_trip(g: &mut Generator) {
    let (index, own, others) = (input(g), sizes(g), sizes(g));
    let mut parts = [(split(g, &index, &own), own), (digits(g, &others), others)];
    parts.rotate_left(g.dice.below(2));
    let (digits, sizes): (Vec<_>, Vec<_>) = parts.into_iter().take(g.dice.count(1..=2)).unzip();
    join(g, &digits.concat(), &sizes.concat());
}

/// What the rules of `index.cmp` look for.
fn bounded_comparison(g: &mut Generator) {
    let x = input(g);
    let [bound, other] = [(); 2].map(|()| {
        let number = g.dice.pick(&[0, 0, 1, 2, -1, 1i64 << 32]);
        g.emit(&Type::INDEX, format!("index.constant {number}"))
    });
    let name = g.dice.pick(&["maxs", "maxu", "mins", "minu", "sub"]);
    let limited = g.emit(&Type::INDEX, format!("index.{name} {x}, {bound}"));
    let comparison = g.dice.pick(&["eq", "ne", "slt", "sge", "ule", "ugt"]);
    g.emit(&Type::BOOL, format!("index.cmp {comparison}({limited}, {other})"));
    if g.dice.chance(20) {
        let width = g.emit(&Type::INDEX, "index.sizeof".into());
        g.emit(&Type::scalar(I32), format!("index.castu {width} : index to i32"));
    }
}
