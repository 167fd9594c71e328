//! torch-mlir's scans, scatters and sorts.

use itertools::Itertools;

use super::numbers::Domain;
use super::program::{Value, names, typed, types};
use super::types::{F32, I8, I32, I64, Scalar, Type};
use super::{Generator, Step};

pub(super) const STEPS: &[Step] = &[scan, scatter, sort, top];

/// An element type, a small shape, and one of its axes.
fn setting(g: &mut Generator) -> (Scalar, Vec<usize>, usize) {
    let shape = (0..g.dice.count(1..=3)).map(|_| g.dice.pick(&[1, 2, 3, 5])).collect_vec();
    let axis = g.dice.below(shape.len());
    (g.dice.pick(&[I8, I32, I64, F32]), shape, axis)
}

/// A tensor with many equal elements, at times behind a cast.
fn tensor(g: &mut Generator, element: Scalar, shape: &[usize]) -> Value {
    let exact = g.leaf(&Type::tensor(element, shape), Domain::Between(-3, 5));
    let vague = g.blurred(element, shape);
    if vague == exact.ty { exact } else { g.cast(&exact, &vague) }
}

/// A region that applies `op` to the first two of its arguments, of which it has two for each of `elements`.
fn region(g: &mut Generator, elements: &[Scalar], op: &str) -> String {
    let arguments =
        elements.iter().flat_map(|&own| [own; 2]).map(|own| g.fresh(&Type::scalar(own)));
    let arguments = arguments.collect_vec();
    g.labelled_region(&arguments, |g| {
        let ty = if op.starts_with("cmp") { &Type::BOOL } else { &arguments[0].ty };
        let result =
            g.emit(ty, format!("arith.{op} {} : {}", names(&arguments[..2]), arguments[0].ty));
        format!("tm_tensor.yield {result} : {ty}")
    })
}

fn arithmetic(g: &mut Generator, element: Scalar) -> String {
    let op = format!(
        "{}{}",
        g.dice.pick(&["add", "sub", "mul"]),
        if element.is_float() { "f" } else { "i" }
    );
    region(g, &[element], &op)
}

fn comparison(g: &mut Generator, elements: &[Scalar], relations: [&str; 2]) -> String {
    let family = if elements[0].is_float() { "cmpf o" } else { "cmpi s" };
    let op = format!("{family}{},", g.dice.pick(&relations));
    region(g, elements, &op)
}

fn emit(g: &mut Generator, head: String, inputs: &[Value], outputs: &[Value], region: String) {
    let inputs = if inputs.is_empty() { String::new() } else { format!("ins({})", typed(inputs)) };
    let op = format!(
        "tm_tensor.{head} {inputs} outs({}) {region} -> {}",
        typed(outputs),
        types(outputs)
    );
    g.emit_all(outputs.iter().map(|output| &output.ty), op);
}

fn scan(g: &mut Generator) {
    let (element, shape, axis) = setting(g);
    let across = [&shape[..axis], &shape[axis + 1..]].concat();
    let [input, totals, last] = [&shape, &shape, &across].map(|shape| tensor(g, element, shape));
    let (head, region) = (
        format!("scan dimension({axis}) inclusive({})", g.dice.chance(50)),
        arithmetic(g, element),
    );
    emit(g, head, &[input], &[totals, last], region);
}

fn scatter(g: &mut Generator) {
    let (element, shape, _) = setting(g);
    let (rows, depth) = (g.dice.count(1..=4), g.dice.count(1..=shape.len()));
    let dims = g.dice.permutation(depth);
    let starts =
        (0..rows).flat_map(|_| &dims).map(|&dim| g.dice.below(shape[dim]) as i64).collect_vec();
    let indices = g.exactly(&Type::tensor(I32, &[rows, depth]), &starts);
    let updates = g
        .leaf(&Type::tensor(element, &[&[rows], &shape[depth..]].concat()), Domain::Between(-3, 5));
    let (original, region) = (tensor(g, element, &shape), arithmetic(g, element));
    let head = format!(
        "scatter {{dimension_map = array<i64: {}>}} unique_indices(false)",
        dims.iter().format(", ")
    );
    emit(g, head, &[updates, indices], &[original], region);
}

fn sort(g: &mut Generator) {
    let (element, shape, axis) = setting(g);
    let elements = &[element, I64][..g.dice.count(1..=2)];
    let leaf = |&own: &Scalar| g.leaf(&Type::tensor(own, &shape), Domain::Between(-3, 5));
    let (outputs, region) =
        (elements.iter().map(leaf).collect_vec(), comparison(g, elements, ["le", "ge"]));
    emit(g, format!("sort dimension({axis})"), &[], &outputs, region);
}

/// The outputs start out equal, as torch-mlir fills them.
fn top(g: &mut Generator) {
    let (element, shape, axis) = setting(g);
    let mut kept = shape.clone();
    kept[axis] = g.dice.count(1..=shape[axis]);
    let inputs = [element, I32].map(|own| tensor(g, own, &shape));
    let start = g.dice.int(-4..=6);
    let outputs = [(element, start), (I32, 0)]
        .map(|(own, number)| g.leaf(&Type::tensor(own, &kept), Domain::Between(number, number)));
    let (count, region) = (g.dice.count(1..=2), comparison(g, &[element], ["lt", "gt"]));
    emit(g, format!("topk dimension({axis})"), &inputs[..count], &outputs, region);
}
