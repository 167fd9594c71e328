//! Ops that move elements without reading them.

use itertools::Itertools;

use super::{ANY, signed};
use crate::generate::numbers::Domain;
use crate::generate::program::Value;
use crate::generate::types::{I32, I64, Scalar, Type};
use crate::generate::{Generator, Step};

pub(in crate::generate) const MOVEMENT: &[Step] = &[
    concat, concat, pad, pad, reshape, reverse, slice, slice, slice, tile, transpose, transpose,
    gather, scatter,
];

impl Generator {
    fn moved(&mut self, least_rank: usize) -> Value {
        self.tosa_tensor(&[ANY, &[Scalar::Quantized]].concat(), least_rank)
    }

    /// Pads each axis of `input` by two of `padding`, with a value from `domain`.
    pub(super) fn tosa_pad(&mut self, input: &Value, padding: &[usize], domain: Domain) -> Value {
        let padded = input.ty.shape().into_iter().zip(padding.chunks(2));
        let shape = padded.map(|(size, sides)| sides[0] + size + sides[1]).collect_vec();
        let element = input.ty.element;
        let (padding, value) = (self.constant_shape(&signed(padding)), Type::tensor(element, &[1]));
        let value = self.aside(|this| this.leaf(&value, domain));
        self.tosa("pad", &[input, &padding, &value], "", &Type::tensor(element, &shape))
    }
}

fn concat(g: &mut Generator) {
    let member = g.moved(1);
    let (axis, inputs, shape) = g.concatenation(member);
    let result = Type::tensor(inputs[0].ty.element, &shape);
    g.tosa("concat", &inputs.iter().collect_vec(), &format!("axis = {axis} : i32"), &result);
}

fn pad(g: &mut Generator) {
    let (input, most) = (g.moved(1), g.dice.pick(&[0, 1, 1, 2]));
    let padding = (0..2 * input.ty.rank()).map(|_| g.dice.count(0..=most)).collect_vec();
    g.tosa_pad(&input, &padding, Domain::Any);
}

fn reshape(g: &mut Generator) {
    let input = g.moved(0);
    let shape = g.other_shape(&input.ty);
    let mut extents = signed(&shape);
    if !shape.is_empty() && g.dice.chance(25) {
        extents[g.dice.below(shape.len())] = -1;
    }
    let extents = g.tosa_shape(&extents);
    g.tosa("reshape", &[&input, &extents], "", &Type::tensor(input.ty.element, &shape));
}

fn reverse(g: &mut Generator) {
    let input = g.moved(1);
    let axis = format!("axis = {} : i32", g.dice.below(input.ty.rank()));
    g.tosa("reverse", &[&input], &axis, &input.ty);
}

fn slice(g: &mut Generator) {
    let (input, whole) = (g.moved(1), g.dice.pick(&[0, 20, 60, 90]));
    let (mut starts, mut sizes, mut shape) = (Vec::new(), Vec::new(), Vec::new());
    for extent in input.ty.shape() {
        let size = if g.dice.chance(whole) { extent } else { g.dice.count(1..=extent) };
        let start = g.dice.count(0..=extent - size);
        starts.push(start as i64);
        sizes.push(if start + size == extent && g.dice.chance(10) { -1 } else { size as i64 });
        shape.push(size);
    }
    let (starts, sizes) = (g.tosa_shape(&starts), g.tosa_shape(&sizes));
    g.tosa("slice", &[&input, &starts, &sizes], "", &Type::tensor(input.ty.element, &shape));
}

fn tile(g: &mut Generator) {
    let input = g.moved(1);
    let mut multiples = vec![1; input.ty.rank()];
    for _ in 0..g.dice.below(3) {
        multiples[g.dice.below(input.ty.rank())] = g.dice.count(2..=3);
    }
    let shape =
        input.ty.shape().iter().zip(&multiples).map(|(size, times)| size * times).collect_vec();
    let multiples = g.tosa_shape(&signed(&multiples));
    g.tosa("tile", &[&input, &multiples], "", &Type::tensor(input.ty.element, &shape));
}

fn transpose(g: &mut Generator) {
    let input = g.moved(1);
    let order = g.dice.permutation(input.ty.rank());
    let shape = order.iter().map(|&axis| input.ty.extents[axis].size).collect_vec();
    let perms = format!("perms = array<i32: {}>", order.iter().format(", "));
    g.tosa("transpose", &[&input], &perms, &Type::tensor(input.ty.element, &shape));
}

fn gather(g: &mut Generator) {
    let values = g.tosa_tensor_of_rank(ANY, 3);
    let [batches, rows, channels] = [0, 1, 2].map(|axis| values.ty.extents[axis].size);
    let (count, index) = (g.dice.count(1..=3), g.dice.pick(&[I32, I32, I64]));
    let run = if g.leanings.llvm_24 && g.dice.chance(60) {
        Some(g.dice.count(1..=rows.min(3)))
    } else {
        None
    };
    let (indices, last) = (g.blurred(index, &[batches, count]), rows - run.unwrap_or(1));
    let indices = g.aside(|g| g.guarded(&indices, Domain::Between(0, last as i64)));
    let result = Type::tensor(values.ty.element, &[batches, count * run.unwrap_or(1), channels]);
    if let Some(run) = run {
        let run = g.aside(|g| g.exactly(&Type::tensor(I32, &[1]), &[run as i64]));
        g.tosa("row_gather", &[&values, &indices, &run], "", &result);
    } else {
        g.tosa("gather", &[&values, &indices], "", &result);
    }
}

fn scatter(g: &mut Generator) {
    let values = g.tosa_tensor_of_rank(ANY, 3);
    let [batches, rows, channels] = [0, 1, 2].map(|axis| values.ty.extents[axis].size);
    let count = g.dice.count(1..=rows);
    let places =
        (0..batches).flat_map(|_| g.dice.permutation(rows).into_iter().take(count)).collect_vec();
    let indices = g.aside(|g| g.exactly(&Type::tensor(I32, &[batches, count]), &signed(&places)));
    let input = g.shaped_operand(values.ty.element, &[batches, count, channels]);
    g.tosa("scatter", &[&values, &indices, &input], "", &values.ty);
}
