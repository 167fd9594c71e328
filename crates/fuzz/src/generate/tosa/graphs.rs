//! Blocks of networks as exporters write them: in `[N, C, H, W]`, with transposes around each
//! convolution and reshapes around each matrix product.

use itertools::Itertools;

use super::{ELEMENTWISE, MOVEMENT, signed};
use crate::generate::numbers::Domain;
use crate::generate::program::Value;
use crate::generate::types::{BOOL, Extent, F32, F64, I8, I16, I32, Scalar, Type};
use crate::generate::{Generator, Step};

pub(in crate::generate) const GRAPHS: &[Step] = &[
    convolution_block,
    convolution_block,
    squeeze_and_excite,
    channel_shuffle,
    linear_layer,
    layer_norm,
    attention,
];

/// Any ops between a change of layout and its reversal.
pub(in crate::generate) const DETOURS: &[Step] = &[transposed_detour, reshaped_detour];

/// The reference takes long over each product.
const MAX_ELEMENTS: usize = 48;

const CHANNELS_LAST: [usize; 4] = [0, 2, 3, 1];
const CHANNELS_FIRST: [usize; 4] = [0, 3, 1, 2];

/// Numbers that stay finite through many layers, so that a misplaced one shows.
const TAME: Domain = Domain::Between(-4, 4);

/// `ty` with an extent of `size` along `axis`.
fn resized(ty: &Type, axis: usize, size: usize) -> Type {
    let mut ty = ty.clone();
    ty.extents[axis] = Extent::fixed(size);
    ty
}

impl Generator {
    /// What a layer takes: a small tensor of floats, of which at most the batch is dynamic.
    fn activations(&mut self, rank: usize) -> Value {
        let suits = |value: &&Value| {
            let ty = &value.ty;
            (ty.is_ranked_tensor() && ty.element == F32 && ty.rank() == rank)
                && ty.count() <= MAX_ELEMENTS
                && ty.extents[1..].iter().all(|extent| extent.is_static)
        };
        if let Some(value) = self.dice.recent(&self.scope.iter().filter(suits).collect_vec()) {
            return value.clone();
        }
        let mut shape = (0..rank).map(|_| self.dice.pick(&[1, 2, 2, 3, 4])).collect_vec();
        shape[0] = self.dice.pick(&[1, 1, 2]);
        while shape.iter().product::<usize>() > MAX_ELEMENTS {
            shape[self.dice.below(rank)] = 2;
        }
        let mut ty = Type::tensor(F32, &shape);
        ty.extents[0].is_static = !self.dice.chance(self.leanings.dynamic);
        let domain = self.dice.pick(&[TAME, TAME, Domain::Any]);
        self.parameter(&ty, domain)
    }

    /// Weights of this shape, which are at times shared with an earlier layer.
    fn weights(&mut self, shape: &[usize]) -> Value {
        let ty = Type::tensor(F32, shape);
        let is_alike = |value: &&Value| value.ty == ty && self.sources(value).is_empty();
        match self.scope.iter().rfind(is_alike).cloned() {
            Some(shared) if self.dice.chance(30) => shared,
            _ if self.dice.chance(20) => self.constant(&ty, &TAME),
            _ => self.aside(|this| this.constant(&ty, &TAME)),
        }
    }

    /// Weights for `input` that differ along `axis` alone.
    fn weights_along(&mut self, input: &Value, axis: usize) -> Value {
        let mut shape = vec![1; input.ty.rank()];
        shape[axis] = input.ty.extents[axis].size;
        self.weights(&shape)
    }

    pub(super) fn transposed(&mut self, input: &Value, order: &[usize]) -> Value {
        let extents = order.iter().map(|&axis| input.ty.extents[axis]).collect();
        let perms = format!("perms = array<i32: {}>", order.iter().format(", "));
        self.tosa_typed("transpose", &[input], &perms, &Type::ranked(input.ty.element, extents))
    }

    /// `input` in this shape, whose first extent is dynamic if that of `input` is.
    pub(super) fn reshaped(&mut self, input: &Value, shape: &[usize]) -> Value {
        let (mut ty, mut sizes) = (Type::tensor(input.ty.element, shape), signed(shape));
        if !shape.is_empty() && input.ty.extents.first().is_some_and(|first| !first.is_static) {
            (ty.extents[0].is_static, sizes[0]) = (false, -1);
        }
        let sizes = self.constant_shape(&sizes);
        self.tosa_typed("reshape", &[input, &sizes], "", &ty)
    }

    /// An op whose result has the type of `lhs`.
    pub(super) fn combined(&mut self, name: &str, lhs: &Value, rhs: &Value) -> Value {
        if name != "mul" {
            return self.tosa_typed(name, &[lhs, rhs], "", &lhs.ty);
        }
        let shift = self.zeros(I8);
        self.tosa_typed(name, &[lhs, rhs, &shift], "", &lhs.ty)
    }

    pub(super) fn zeros(&mut self, element: Scalar) -> Value {
        self.aside(|this| this.constant(&Type::tensor(element, &[1]), &Domain::Exactly(vec![0])))
    }

    fn reduced(&mut self, name: &str, input: &Value, axis: usize) -> Value {
        let attribute = format!("axis = {axis} : i32");
        self.tosa_typed(name, &[input], &attribute, &resized(&input.ty, axis, 1))
    }

    /// `input` times one number.
    fn scaled(&mut self, input: &Value) -> Value {
        let ty = Type::tensor(input.ty.element, &vec![1; input.ty.rank()]);
        let scale = self.aside(|this| this.constant(&ty, &Domain::Between(1, 3)));
        self.combined("mul", input, &scale)
    }

    fn activation(&mut self, input: &Value) -> Value {
        match self.dice.below(3) {
            0 => input.clone(),
            1 => {
                let bounds = "min_val = 0.0 : f32, max_val = 600.0 : f32";
                self.tosa_typed("clamp", &[input], bounds, &input.ty)
            }
            _ => {
                let gate = self.tosa_typed("abs", &[input], "", &input.ty);
                self.combined("mul", input, &gate)
            }
        }
    }

    /// A convolution that keeps the size of an image.
    fn convolved(&mut self, image: &Value, channels: usize) -> Value {
        let input = self.transposed(image, &CHANNELS_LAST);
        let (own, kernel) = (image.ty.extents[1].size, self.dice.count(1..=2));
        let (name, weights) = match own == channels && self.dice.chance(40) {
            true => ("depthwise_conv2d", self.weights(&[1, kernel, own, 1])),
            false => ("conv2d", self.weights(&[channels, 1, kernel, own])),
        };
        let zero = self.zeros(F32);
        let bias = if self.dice.chance(50) { zero.clone() } else { self.weights(&[channels]) };
        let attributes = format!(
            "pad = array<i64: 0, 0, 0, {}>, stride = array<i64: 1, 1>, \
             dilation = array<i64: 1, 1>, acc_type = f32",
            kernel - 1
        );
        let (operands, ty) =
            ([&input, &weights, &bias, &zero, &zero], resized(&input.ty, 3, channels));
        let output = self.tosa_typed(name, &operands, &attributes, &ty);
        self.transposed(&output, &CHANNELS_FIRST)
    }

    fn product(&mut self, a: &Value, b: &Value) -> Value {
        let (zero, ty) = (self.zeros(F32), resized(&a.ty, 2, b.ty.extents[2].size));
        self.tosa_typed("matmul", &[a, b, &zero, &zero], "", &ty)
    }

    /// `[N, T, C]` times weights, plus a bias.
    fn projected(&mut self, input: &Value, width: usize) -> Value {
        let [batches, tokens, own] = [0, 1, 2].map(|axis| input.ty.extents[axis].size);
        let (rows, weights) = (batches * tokens, self.weights(&[1, own, width]));
        let input = self.reshaped(input, &[1, rows, own]);
        let product = self.product(&input, &weights);
        let product = self.reshaped(&product, &[rows, width]);
        let bias = self.weights_along(&product, 1);
        let sum = self.combined("add", &product, &bias);
        self.reshaped(&sum, &[batches, tokens, width])
    }

    /// Takes a few ordinary steps, and gives the latest tensor that `suits`.
    fn wander(&mut self, suits: impl Fn(&Type) -> bool) -> Option<Value> {
        for _ in 0..self.dice.count(1..=3) {
            let family = self.dice.pick(&[ELEMENTWISE, MOVEMENT]);
            self.dice.pick(family)(self);
        }
        let is_result = |value: &&Value| !self.sources(value).is_empty();
        let mut results = self.scope.iter().filter(is_result);
        results.rfind(|value| value.ty.is_ranked_tensor() && suits(&value.ty)).cloned()
    }

    fn detour_start(&mut self) -> Value {
        let rank = self.dice.habit(&[2, 3, 4]);
        self.tosa_tensor_of_rank(&[F32, F32, I8, I16, I32, I32, BOOL], rank)
    }
}

fn convolution_block(g: &mut Generator) {
    let input = g.activations(4);
    let channels = g.dice.pick(&[input.ty.extents[1].size, input.ty.extents[1].size, 2, 3]);
    let mut image = g.convolved(&input, channels);
    for name in ["sub", "mul", "mul", "add"] {
        if g.dice.chance(70) {
            let weights = g.weights_along(&image, 1);
            image = g.combined(name, &image, &weights);
        }
    }
    if g.dice.chance(15) {
        let ty = resized(&image.ty, 1, channels + input.ty.extents[1].size);
        image = g.tosa_typed("concat", &[&input, &image], "axis = 1 : i32", &ty);
    } else if image.ty == input.ty && g.dice.chance(60) {
        image = g.combined("add", &image, &input);
    }
    g.activation(&image);
}

fn squeeze_and_excite(g: &mut Generator) {
    let image = g.activations(4);
    let rows = g.reduced("reduce_sum", &image, 3);
    let sums = g.reduced("reduce_sum", &rows, 2);
    let means = g.scaled(&sums);
    let gates = g.convolved(&means, image.ty.extents[1].size);
    let gates = g.activation(&gates);
    g.combined("mul", &image, &gates);
}

fn channel_shuffle(g: &mut Generator) {
    let image = g.activations(4);
    let shape = image.ty.shape();
    let groups = [&shape[..1], &g.dice.factors(shape[1], 2), &shape[2..]].concat();
    let groups = g.reshaped(&image, &groups);
    let shuffled = g.transposed(&groups, &[0, 2, 1, 3, 4]);
    g.reshaped(&shuffled, &shape);
}

fn linear_layer(g: &mut Generator) {
    let input = g.activations(3);
    let width = g.dice.pick(&[input.ty.extents[2].size, 2, 4]);
    let output = g.projected(&input, width);
    let output = g.activation(&output);
    if output.ty == input.ty && g.dice.chance(60) {
        g.combined("add", &output, &input);
    }
}

/// Without the root, of which the reference knows no exact value.
fn layer_norm(g: &mut Generator) {
    let rank = g.dice.pick(&[3, 3, 4]);
    let (input, axis) = (g.activations(rank), g.dice.pick(&[1, rank - 1, rank - 1]));
    let wide = g.tosa_typed("cast", &[&input], "", &input.ty.of(F64));
    let sums = g.reduced("reduce_sum", &wide, axis);
    let means = g.scaled(&sums);
    let means = g.tosa_typed("cast", &[&means], "", &means.ty.of(F32));
    let mut output = g.combined("sub", &input, &means);
    for name in ["mul", "add"] {
        let weights = g.weights_along(&output, axis);
        output = g.combined(name, &output, &weights);
    }
}

/// Without the exponential, likewise.
fn attention(g: &mut Generator) {
    let input = g.activations(3);
    let [batches, tokens] = [0, 1].map(|axis| input.ty.extents[axis].size);
    let (heads, depth) = (g.dice.count(1..=2), g.dice.count(1..=2));
    let [queries, keys, values] = [[0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]].map(|order| {
        let all = g.projected(&input, heads * depth);
        let split = g.reshaped(&all, &[batches, tokens, heads, depth]);
        let mut split = g.transposed(&split, &order);
        if g.dice.chance(50) {
            split = g.scaled(&split);
        }
        g.reshaped(&split, &[&[batches * heads], &split.ty.shape()[2..]].concat())
    });
    let scores = g.product(&queries, &keys);
    let scores = g.reshaped(&scores, &[batches, heads, tokens, tokens]);
    let mask = match g.dice.chance(50) {
        true => g.weights(&[1, 1, tokens, tokens]),
        false => g.aside(|g| g.constant(&Type::tensor(F32, &[1; 4]), &Domain::Exactly(vec![0]))),
    };
    let scores = g.combined("add", &scores, &mask);
    let greatest = g.reduced("reduce_max", &scores, 3);
    let scores = g.combined("sub", &scores, &greatest);
    let scores = g.reshaped(&scores, &[batches * heads, tokens, tokens]);
    let mixed = g.product(&scores, &values);
    let mixed = g.reshaped(&mixed, &[batches, heads, tokens, depth]);
    let mixed = g.transposed(&mixed, &[0, 2, 1, 3]);
    g.reshaped(&mixed, &[batches, tokens, heads * depth]);
}

fn transposed_detour(g: &mut Generator) {
    let input = g.detour_start();
    let order = g.dice.permutation(input.ty.rank());
    g.transposed(&input, &order);
    let Some(output) = g.wander(|ty| ty.rank() == order.len()) else { return };
    let back = (0..order.len()).sorted_by_key(|&axis| order[axis]).collect_vec();
    g.transposed(&output, &back);
}

fn reshaped_detour(g: &mut Generator) {
    let input = g.detour_start();
    let shape = g.other_shape(&input.ty);
    g.reshaped(&input, &shape);
    let Some(output) = g.wander(|_| true) else { return };
    let is_same = output.ty.count() == input.ty.count();
    let shape = if is_same { input.ty.shape() } else { g.other_shape(&output.ty) };
    g.reshaped(&output, &shape);
}
