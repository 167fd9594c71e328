//! Layers of a float network, with the constant scales and offsets that `--fast-math` merges.

use super::{array, signed};
use crate::generate::numbers::Domain;
use crate::generate::program::Value;
use crate::generate::types::{F32, F64, I8, I32, Scalar, Type};
use crate::generate::{Generator, Step};

pub(in crate::generate) const LAYERS: &[Step] = &[|this| {
    let mut value = this.trunk();
    for _ in 0..this.dice.count(1..=3) {
        value = this.dice.pick(KINDS)(this, &value);
    }
}];

const KINDS: &[fn(&mut Generator, &Value) -> Value] = &[
    Generator::adjusted,
    Generator::adjusted,
    Generator::adjusted,
    Generator::adjusted,
    Generator::adjusted,
    Generator::any_convolution,
    Generator::any_convolution,
    Generator::any_product,
    Generator::rearranged,
    Generator::cut_or_extended,
    Generator::summed,
    Generator::branched,
    Generator::widened,
];

/// A value with more elements is not made larger.
const ROOM: usize = 40;

impl Generator {
    /// The latest layer's result, or an input.
    fn trunk(&mut self) -> Value {
        self.scope.last().cloned().unwrap_or_else(|| {
            let element = self.dice.pick(super::FLOATS);
            let shape = [2, 3, 3, 4].map(|most| self.dice.count(1..=most));
            let (ty, domain) = (self.blurred(element, &shape), self.numbers(50));
            self.parameter(&ty, domain)
        })
    }

    /// Any numbers by this chance, and otherwise small ones.
    fn numbers(&mut self, percent: u32) -> Domain {
        if self.dice.chance(percent) { Domain::Any } else { Domain::Between(-7, 7) }
    }

    fn coefficients(&mut self, element: Scalar, shape: &[usize]) -> Value {
        let domain = self.numbers(10);
        self.aside(|this| this.constant(&Type::tensor(element, shape), &domain))
    }

    /// Scaled or offset along the channels, along any axes, or all alike.
    fn adjusted(&mut self, value: &Value) -> Value {
        let (mut shape, style) = (value.ty.shape(), self.dice.below(4));
        for (axis, extent) in shape.iter_mut().rev().enumerate() {
            let varies = [false, axis == 0, axis == 0, self.dice.chance(40)][style];
            *extent = if varies { *extent } else { 1 };
        }
        let constant = self.coefficients(value.ty.element, &shape);
        let name = self.dice.pick(&["mul", "mul", "mul", "add", "add", "sub"]);
        let [lhs, rhs] = if self.dice.chance(80) { [value, &constant] } else { [&constant, value] };
        let shift = self.zeros(I8);
        let operands = &[lhs, rhs, &shift][..if name == "mul" { 3 } else { 2 }];
        self.tosa_typed(name, operands, "", &value.ty)
    }

    /// `value` with this rank, and with its channels if it can keep them.
    fn with_rank(&mut self, value: &Value, rank: usize) -> Value {
        if value.ty.rank() == rank {
            return value.clone();
        }
        let channels = value.ty.shape()[value.ty.rank() - 1];
        let shape =
            [self.dice.factors(value.ty.count() / channels, rank - 1), vec![channels]].concat();
        self.reshaped(value, &shape)
    }

    fn any_convolution(&mut self, value: &Value) -> Value {
        let name =
            self.dice.pick(&["conv2d", "conv2d", "depthwise_conv2d", "transpose_conv2d", "conv3d"]);
        let spatial = if name == "conv3d" { 3 } else { 2 };
        let input = self.with_rank(value, spatial + 2);
        let (element, mut shape) = (input.ty.element, input.ty.shape());
        let (may_grow, channels) = (input.ty.count() < ROOM, shape[spatial + 1]);
        let is_padded = may_grow && self.dice.chance(40);
        let (mut kernel, mut pad) = (Vec::new(), Vec::new());
        for extent in &mut shape[1..=spatial] {
            let sides = [(); 2].map(|()| usize::from(is_padded && self.dice.chance(40)));
            let size = self.dice.count(1..=(*extent).min(2));
            *extent += sides[0] + sides[1];
            *extent =
                if name == "transpose_conv2d" { *extent + size - 1 } else { *extent + 1 - size };
            kernel.push(size);
            pad.extend(sides);
        }
        let count = self.dice.count(1..=if may_grow { 3 } else { 1 });
        let (weights, outputs) = match name {
            "depthwise_conv2d" => ([&kernel[..], &[channels, count]].concat(), channels * count),
            _ => ([&[count], &kernel[..], &[channels]].concat(), count),
        };
        shape[spatial + 1] = outputs;
        let biases = self.dice.pick(&[outputs, outputs, 1]);
        let (weights, bias) =
            (self.coefficients(element, &weights), self.coefficients(element, &[biases]));
        let (zero, ones, pad) = (self.zero_point(element), array(&vec![1; spatial]), array(&pad));
        let window = match name {
            "transpose_conv2d" => format!("out_pad = {pad}"),
            _ => format!("pad = {pad}, dilation = {ones}"),
        };
        let attributes = format!("{window}, stride = {ones}, acc_type = f32");
        self.tosa(
            name,
            &[&input, &weights, &bias, &zero, &zero],
            &attributes,
            &Type::tensor(element, &shape),
        )
    }

    /// Multiplied by a matrix, on either side.
    fn any_product(&mut self, value: &Value) -> Value {
        let input = self.with_rank(value, 3);
        let (element, shape, count) = (input.ty.element, input.ty.shape(), self.dice.count(1..=3));
        let (zero, is_left) = (self.zero_point(element), self.dice.chance(75));
        let [weights, result] = match is_left {
            true => [[shape[0], shape[2], count], [shape[0], shape[1], count]],
            false => [[shape[0], count, shape[1]], [shape[0], count, shape[2]]],
        };
        let weights = self.coefficients(element, &weights);
        let [a, b] = if is_left { [&input, &weights] } else { [&weights, &input] };
        self.tosa("matmul", &[a, b, &zero, &zero], "", &Type::tensor(element, &result))
    }

    fn rearranged(&mut self, value: &Value) -> Value {
        if self.dice.chance(50) {
            let rank = self.dice.count(2..=4);
            let shape = self.dice.factors(value.ty.count(), rank);
            return self.reshaped(value, &shape);
        }
        let order = self.dice.permutation(value.ty.rank());
        self.transposed(value, &order)
    }

    fn cut_or_extended(&mut self, value: &Value) -> Value {
        let (element, mut shape, rank) = (value.ty.element, value.ty.shape(), value.ty.rank());
        let axis = self.dice.below(rank);
        let list = |len: usize, at: usize, usual: i64, own: i64| {
            Vec::from_iter((0..len).map(|index| if index == at { own } else { usual }))
        };
        if shape[axis] > 1 && self.dice.chance(25) {
            return self.split(value, axis);
        }
        let kind = if value.ty.count() < ROOM { self.dice.below(4) } else { 0 };
        let (name, others) = match kind {
            0 => {
                let start = self.dice.below(shape[axis]);
                shape[axis] -= start;
                let starts = self.constant_shape(&list(rank, axis, 0, start as i64));
                ("slice", vec![starts, self.constant_shape(&signed(&shape))])
            }
            1 => {
                shape[axis] *= 2;
                ("tile", vec![self.constant_shape(&list(rank, axis, 1, 2))])
            }
            2 => {
                shape[axis] += 1;
                let fill = if self.dice.chance(60) {
                    self.zero_point(element)
                } else {
                    self.coefficients(element, &[1])
                };
                ("pad", vec![self.constant_shape(&list(2 * rank, 2 * axis, 0, 1)), fill])
            }
            _ => {
                let other = self.coefficients(element, &shape);
                shape[axis] *= 2;
                ("concat", vec![other])
            }
        };
        let attributes =
            if name == "concat" { format!("axis = {axis} : i32") } else { String::new() };
        let operands: Vec<&Value> = [value].into_iter().chain(&others).collect();
        self.tosa(name, &operands, &attributes, &Type::tensor(element, &shape))
    }

    /// The last of two parts along `axis`, which at times overlap. The first is a result.
    fn split(&mut self, value: &Value, axis: usize) -> Value {
        let (extent, mut shape) = (value.ty.shape()[axis], value.ty.shape());
        shape[axis] = self.dice.count(1..=extent - 1);
        let (ty, mut starts) = (Type::tensor(value.ty.element, &shape), vec![0; shape.len()]);
        let [_, last] = [0, extent - shape[axis]].map(|start| {
            starts[axis] = start as i64;
            let (starts, sizes) =
                (self.constant_shape(&starts), self.constant_shape(&signed(&shape)));
            self.tosa("slice", &[value, &starts, &sizes], "", &ty)
        });
        self.adjusted(&last)
    }

    /// Summed along an axis, averaged, looked up or negated.
    fn summed(&mut self, value: &Value) -> Value {
        let (element, mut shape) = (value.ty.element, value.ty.shape());
        let zero = self.zero_point(element);
        match (self.dice.below(3), shape.len()) {
            (0, 4) => {
                let window = "kernel = array<i64: 2, 1>, stride = array<i64: 1, 1>";
                let attributes = format!("{window}, pad = array<i64: 1, 0, 0, 0>, acc_type = f32");
                self.tosa_typed("avg_pool2d", &[value, &zero, &zero], &attributes, &value.ty)
            }
            (0, 3) => {
                let (ty, rows) =
                    (Type::tensor(I32, &[shape[0], 2]), Domain::Between(0, shape[1] as i64 - 1));
                let indices = self.aside(|this| this.constant(&ty, &rows));
                self.tosa(
                    "gather",
                    &[value, &indices],
                    "",
                    &Type::tensor(element, &[shape[0], 2, shape[2]]),
                )
            }
            (1, _) => self.tosa_typed("negate", &[value, &zero, &zero], "", &value.ty),
            (_, rank) => {
                let axis = self.dice.below(rank);
                shape[axis] = 1;
                self.tosa(
                    "reduce_sum",
                    &[value],
                    &format!("axis = {axis} : i32"),
                    &Type::tensor(element, &shape),
                )
            }
        }
    }

    /// A residual join or a gate, whose one side has an activation or a scale.
    fn branched(&mut self, value: &Value) -> Value {
        let side = match self.dice.chance(50) {
            true => self.tosa_typed("tanh", &[value], "", &value.ty),
            false => self.adjusted(value),
        };
        let other = if self.dice.chance(50) { self.adjusted(value) } else { value.clone() };
        let name = self.dice.pick(&["add", "sub", "mul"]);
        self.combined(name, &other, &side)
    }

    /// A norm that is computed in a wider format.
    fn widened(&mut self, value: &Value) -> Value {
        let wide = if value.ty.element == F32 { F64 } else { F32 };
        let mut wide = self.tosa_typed("cast", &[value], "", &value.ty.of(wide));
        for _ in 0..self.dice.count(1..=3) {
            wide = if self.dice.chance(80) { self.adjusted(&wide) } else { self.branched(&wide) };
        }
        self.tosa_typed("cast", &[&wide], "", &value.ty)
    }
}
