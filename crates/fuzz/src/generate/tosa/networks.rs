//! Convolutions, pools, matrix products, resizing and Fourier transforms.

use itertools::Itertools;

use super::{array, signed};
use crate::generate::numbers::Domain;
use crate::generate::program::Value;
use crate::generate::types::{BF16, F8E4M3, F8E5M2, F16, F32, I8, I16, I32, I48, Scalar, Type};
use crate::generate::{Generator, Size, Step};

pub(in crate::generate) const NETWORKS: &[Step] = &[
    convolution,
    convolution,
    transposed_convolution,
    max_pool,
    average_pool,
    matmul,
    resize,
    fourier,
];

const INPUTS: &[Scalar] = &[F32, F32, F16, BF16, F8E4M3, F8E5M2, I8, I8, I16];

/// The most elements in the input of a convolution or a pool, in a small program.
const MAX_IMAGE: usize = 40;

/// How a kernel moves over the spatial axes of a tensor.
#[derive(Default)]
struct Sweep {
    kernel: Vec<usize>,
    stride: Vec<usize>,
    dilation: Vec<usize>,
    /// Before and after each axis.
    pad: Vec<usize>,
    output: Vec<usize>,
}

impl Generator {
    /// A tensor with a batch axis, spatial axes and a channel axis, which is at times padded.
    fn image(&mut self, elements: &[Scalar], rank: usize) -> Value {
        // The reference takes long over each product.
        let image = self.subject(
            |ty| {
                ty.is_ranked_tensor()
                    && elements.contains(&ty.element)
                    && ty.rank() == rank
                    && ty.count() <= MAX_IMAGE
            },
            |this| {
                let (element, mut shape) = (this.dice.habit(elements), this.shape(rank));
                while this.leanings.size != Size::LargeTensors
                    && shape.iter().product::<usize>() > MAX_IMAGE
                {
                    shape[this.dice.below(rank)] = 1;
                }
                this.blurred(element, &shape)
            },
        );
        if self.dice.chance(65) {
            return image;
        }
        let is_spatial = |side: usize| (2..2 * rank - 2).contains(&side);
        let padding = (0..2 * rank)
            .map(|side| usize::from(self.dice.chance(if is_spatial(side) { 50 } else { 3 })));
        let (padding, number) =
            (padding.collect_vec(), self.dice.habit(&[0, 0, 0, 3, -128, 127, -7]));
        let domain = self.dice.pick(&[
            Domain::Exactly(vec![number]),
            Domain::Exactly(vec![-1 << (image.ty.element.width() - 1)]),
            Domain::Any,
        ]);
        let padded = self.tosa_pad(&image, &padding, domain);
        if padded.ty.is_ranked_tensor() { padded } else { image }
    }

    /// A sweep whose last step ends at the edge, and whose padding is less than the kernel.
    fn sweep(&mut self, image: &Type, most_dilation: usize) -> Sweep {
        let mut sweep = Sweep::default();
        let most_kernel = self.dice.pick(&[1, 3, 3, 3]);
        for extent in &image.extents[1..image.rank() - 1] {
            let (kernel, dilation, pad, travel) = loop {
                let (kernel, dilation) =
                    (self.dice.count(1..=most_kernel), self.dice.count(1..=most_dilation));
                let pad = [(); 2].map(|()| self.dice.below(kernel) * self.dice.below(2));
                let padded = pad[0] + extent.size + pad[1];
                if let Some(travel) = padded.checked_sub((kernel - 1) * dilation + 1) {
                    break (kernel, dilation, pad, travel);
                }
            };
            let stride =
                self.dice.pick(&(1..=3).filter(|&n| travel.is_multiple_of(n)).collect_vec());
            sweep.kernel.push(kernel);
            sweep.stride.push(stride);
            sweep.dilation.push(dilation);
            sweep.pad.extend(pad);
            sweep.output.push(travel / stride + 1);
        }
        sweep
    }

    fn accumulator(&mut self, input: Scalar) -> Scalar {
        match input {
            I8 => I32,
            I16 => I48,
            F8E4M3 | F8E5M2 => F16,
            F16 => self.dice.pick(&[F16, F32]),
            _ => F32,
        }
    }

    /// Writes any kind of convolution, given the shapes of its weights and its result.
    fn convolve(
        &mut self,
        name: &str,
        input: &Value,
        weights: &[usize],
        shape: &[usize],
        attributes: &str,
    ) {
        let (element, accumulator) = (input.ty.element, self.accumulator(input.ty.element));
        let weight = if element.is_float() { element } else { I8 };
        let result = if matches!(element, F16 | BF16) { element } else { accumulator };
        // `mlir-opt` computes with a transposed kernel's extents even if they are dynamic.
        let weights = match name {
            "transpose_conv2d" => Type::tensor(weight, weights),
            _ => self.blurred(weight, weights),
        };
        let weights = self.aside(|this| this.operand(&weights));
        let bias = Type::tensor(result, &[self.dice.pick(&[1, shape[shape.len() - 1]])]);
        let bias = self.aside(|this| this.guarded(&bias, Domain::Between(-100, 100)));
        let [input_zp, weight_zp] = [element, weight].map(|element| self.zero_point(element));
        let operands = [input, &weights, &bias, &input_zp, &weight_zp];
        self.tosa(
            name,
            &operands,
            &format!("{attributes}, acc_type = {accumulator}"),
            &Type::tensor(result, shape),
        );
    }

    /// Writes a pool, whose window LLVM 24 can also take as operands.
    fn pool(&mut self, name: &str, operands: &[&Value], attributes: &str) {
        let image = &operands[0].ty;
        let Sweep { kernel, stride, pad, output, .. } = self.sweep(image, 1);
        let shape = [image.extents[0].size, output[0], output[1], image.extents[3].size];
        let result = Type::tensor(image.element, &shape);
        if self.leanings.llvm_24 && self.dice.chance(60) {
            let window = [kernel, stride, pad].map(|list| self.tosa_shape(&signed(&list)));
            let operands = operands.iter().copied().chain(&window).collect_vec();
            self.tosa(&format!("{name}_adaptive"), &operands, attributes, &result);
        } else {
            let [kernel, stride, pad] = [kernel, stride, pad].map(|list| array(&list));
            let attributes =
                format!("kernel = {kernel}, stride = {stride}, pad = {pad}, {attributes}");
            self.tosa(name, operands, &attributes, &result);
        }
    }
}

fn convolution(g: &mut Generator) {
    let (name, rank) = g.dice.habit(&[("conv2d", 4), ("depthwise_conv2d", 4), ("conv3d", 5)]);
    let input = g.image(INPUTS, rank);
    let (batches, channels) = (input.ty.extents[0].size, input.ty.extents[rank - 1].size);
    let (sweep, count) = (g.sweep(&input.ty, 2), g.dice.pick(&[1, 1, 1, 2, 2, 3, 9]));
    let (weights, outputs) = match name {
        "depthwise_conv2d" => ([&sweep.kernel[..], &[channels, count]].concat(), channels * count),
        _ => ([&[count], &sweep.kernel[..], &[channels]].concat(), count),
    };
    let [pad, stride, dilation] =
        [&sweep.pad, &sweep.stride, &sweep.dilation].map(|list| array(list));
    let attributes = format!("pad = {pad}, stride = {stride}, dilation = {dilation}");
    g.convolve(
        name,
        &input,
        &weights,
        &[&[batches], &sweep.output[..], &[outputs]].concat(),
        &attributes,
    );
}

fn transposed_convolution(g: &mut Generator) {
    let input = g.image(INPUTS, 4);
    let mut shape = input.ty.shape();
    let mut weights = [g.dice.count(1..=3), 0, 0, shape[3]];
    let (mut pad, mut strides) = (Vec::new(), Vec::new());
    for axis in [1, 2] {
        let (kernel, stride) = (g.dice.int(1..=3), g.dice.int(1..=2));
        let full = (shape[axis] as i64 - 1) * stride + kernel;
        let before = g.dice.int(1 - kernel..=1);
        let after = g.dice.int((1 - kernel).max(1 - full - before)..=1);
        (weights[axis], shape[axis]) = (kernel as usize, (before + full + after) as usize);
        pad.extend([before, after]);
        strides.push(stride);
    }
    shape[3] = weights[0];
    let attributes = format!("out_pad = {}, stride = {}", array(&pad), array(&strides));
    g.convolve("transpose_conv2d", &input, &weights, &shape, &attributes);
}

fn max_pool(g: &mut Generator) {
    let (input, nan_mode) = (g.image(INPUTS, 4), g.nan_mode());
    g.pool("max_pool2d", &[&input], nan_mode);
}

fn average_pool(g: &mut Generator) {
    let input = g.image(INPUTS, 4);
    let element = input.ty.element;
    let accumulator = if element.is_float() { g.accumulator(element) } else { I32 };
    let [from, to] = [(); 2].map(|()| g.zero_point(element));
    g.pool("avg_pool2d", &[&input, &from, &to], &format!("acc_type = {accumulator}"));
}

fn matmul(g: &mut Generator) {
    let a = g.tosa_tensor_of_rank(INPUTS, 3);
    let ([batches, rows, depth], element) =
        ([0, 1, 2].map(|axis| a.ty.extents[axis].size), a.ty.element);
    let columns = g.extent();
    let (name, shape) = match g.leanings.llvm_24 && g.dice.chance(60) {
        true => ("matmul_t", [g.dice.pick(&[1, batches]), columns, depth]),
        false => ("matmul", [batches, depth, columns]),
    };
    let b = g.shaped_operand(element, &shape);
    let [a_zp, b_zp] = [(); 2].map(|()| g.zero_point(element));
    let result = Type::tensor(g.accumulator(element), &[batches, rows, columns]);
    g.tosa(name, &[&a, &b, &a_zp, &b_zp], "", &result);
}

fn resize(g: &mut Generator) {
    let input = g.tosa_tensor_of_rank(&[F32, F16, BF16, I8, I16], 4);
    let (mut shape, is_identity) = (input.ty.shape(), g.dice.chance(25));
    let (mut scale, mut offsets, mut borders) = (Vec::new(), Vec::new(), Vec::new());
    for size in &mut shape[1..3] {
        let numerator = g.dice.int(1..=4);
        let (denominator, offset, border, travel) = loop {
            let (denominator, offset, border) = match is_identity {
                true => (numerator, 0, 0),
                false => {
                    (g.dice.int(1..=3), g.dice.int(-numerator..=2), g.dice.int(-2..=numerator - 1))
                }
            };
            let travel = (*size as i64 - 1) * numerator - offset + border;
            if travel >= 0 && travel % denominator == 0 {
                break (denominator, offset, border, travel);
            }
        };
        *size = (travel / denominator + 1) as usize;
        scale.extend([numerator, denominator]);
        offsets.push(offset);
        borders.push(border);
    }
    let mode = g.dice.pick(&["NEAREST_NEIGHBOR", "BILINEAR"]);
    let element = input.ty.element;
    let element =
        if mode == "BILINEAR" && element.is_int() { g.accumulator(element) } else { element };
    let [scale, offset, border] = [scale, offsets, borders].map(|list| g.tosa_shape(&list));
    g.tosa(
        "resize",
        &[&input, &scale, &offset, &border],
        &format!("mode = #tosa.resize_mode<{mode}>"),
        &Type::tensor(element, &shape),
    );
}

fn fourier(g: &mut Generator) {
    let mut shape = [g.dice.count(1..=2), 1 << g.dice.below(3), 1 << g.dice.below(4)];
    let real = g.shaped_operand(F32, &shape);
    let op = if g.dice.chance(50) {
        let (imaginary, inverse) = (g.shaped_operand(F32, &shape), g.dice.chance(50));
        g.tosa_text("fft2d", &[&real, &imaginary], &format!("inverse = {inverse}"))
    } else {
        shape[2] = shape[2] / 2 + 1;
        g.tosa_text("rfft2d", &[&real], "")
    };
    let ty = g.blurred(F32, &shape);
    g.emit_all([&ty, &ty], format!("{op} ({ty}, {ty})"));
}
