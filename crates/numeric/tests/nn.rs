//! The neural-network kernels agree, bit for bit, with naive loops over scalar arithmetic.

#[expect(dead_code, reason = "shared with the tests of data movement")]
mod model;

use std::sync::LazyLock;

use foldir_numeric::FloatFormat::{BF16, F8E4M3FN, F8E5M2, F16, F32, F64};
use foldir_numeric::{
    AveragePool, Context, Convolution, ConvolutionKind, Element, Fault, FloatOp, Fourier, Int,
    MatMul, MaxPool, NanMode, Order, Pooling, Quantized, Resize, ResizeMode, Rounding, Tensor,
};
use model::{Model, coordinates};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRng;

use Element::{Float, Int as Integer};

static CONTEXT: LazyLock<Context> = LazyLock::new(Context::default);

const EVEN: Rounding = Rounding::NearestEven;

/// Input, weight, accumulator and output.
const TYPES: &[[Element; 4]] = &[
    [Integer(8), Integer(8), Integer(32), Integer(32)],
    [Integer(8), Integer(4), Integer(32), Integer(32)],
    [Integer(16), Integer(8), Integer(48), Integer(48)],
    [Integer(16), Integer(16), Integer(32), Integer(32)],
    [Integer(32), Integer(32), Integer(64), Integer(64)],
    [Integer(64), Integer(64), Integer(64), Integer(64)],
    [Float(F8E4M3FN), Float(F8E4M3FN), Float(F16), Float(F16)],
    [Float(F8E5M2), Float(F8E5M2), Float(F16), Float(F16)],
    [Float(F16); 4],
    [Float(F16), Float(F16), Float(F32), Float(F16)],
    [Float(BF16); 4],
    [Float(BF16), Float(BF16), Float(F32), Float(BF16)],
    [Float(F32); 4],
    [Float(F64); 4],
];

/// An operand with its model. Some have extreme values, some poison, and some are splats.
struct Operand {
    tensor: Tensor,
    model: Model,
    zero_point: i64,
}

impl Operand {
    fn new(rng: &mut TestRng, element: Element, shape: &[usize]) -> Self {
        let (wild, splat) = (select_from(rng, &[0.0, 0.0, 0.05, 1.0]), rng.random_bool(0.1));
        let mut value = || match element {
            Element::Complex(_) => unreachable!("the cases are real"),
            Float(format) if rng.random_bool(wild) => match rng.random_range(0..8) {
                0 => format.infinity(rng.random()).or(format.nan()).unwrap(),
                _ => Int::from_u64(format.width(), rng.random()),
            },
            Float(format) => format.from_f64(rng.random_range(-4.0..4.0)).unwrap(),
            Integer(width) if rng.random_bool(wild) => Int::from_u64(width, rng.random()),
            Integer(width) => Int::from_i64(width, rng.random_range(-200..200)),
        };
        let first = value();
        let mut model =
            Model::from_fn(shape, |_| Some(if splat { first.clone() } else { value() }));
        let mut tensor = match splat {
            true => Tensor::splat(element, shape, first),
            false => {
                Tensor::from_ints(element, shape, model.values.iter().flatten().cloned()).unwrap()
            }
        };
        // Integer poison is left out: the value under it may or may not overflow.
        if matches!(element, Float(_)) && !tensor.is_empty() && rng.random_bool(0.15) {
            let at = coordinates(shape).nth(rng.random_range(0..tensor.len())).unwrap();
            let index = model.index(at.iter().copied());
            let at: Vec<_> = at.iter().map(|&i| i as i64).collect();
            tensor = tensor.insert(&Tensor::poison(element, &[]), &at, &CONTEXT).unwrap();
            model.values[index] = None;
        }
        let zero_point = if element == Integer(8) { rng.random_range(-128..128) } else { 0 };
        Self { tensor, model, zero_point }
    }

    fn quantized(&self) -> Quantized<'_> {
        Quantized { tensor: &self.tensor, zero_point: self.zero_point, unsigned: false }
    }

    /// An element less the zero point, as `kind`.
    fn read(&self, at: impl IntoIterator<Item = usize>, kind: Element) -> Option<Int> {
        let value = convert(self.model.at(at)?, self.tensor.element(), kind);
        Some(value.wrapping_sub(&Int::from_i64(kind.width(), self.zero_point)))
    }
}

fn select_from<T: Copy>(rng: &mut TestRng, choices: &[T]) -> T {
    choices[rng.random_range(0..choices.len())]
}

fn convert(value: Int, from: Element, to: Element) -> Int {
    match (from, to) {
        (Float(from), Float(to)) if from.is_nan(&value) => to.nan().unwrap(),
        (Float(from), Float(to)) => from.convert(&value, to, EVEN).unwrap(),
        _ => value.sign_extend(to.width()),
    }
}

/// Scalar arithmetic that passes poison on and remembers whether a sum overflowed.
#[derive(Default)]
struct Naive {
    overflowed: std::cell::Cell<bool>,
}

impl Naive {
    fn float(op: FloatOp, kind: Element, a: &Int, b: &Int) -> Option<Int> {
        let Float(format) = kind else { return None };
        Some(convert(op.scalar(format, a, b).unwrap(), kind, kind))
    }

    fn add(&self, kind: Element, a: Option<Int>, b: Option<Int>) -> Option<Int> {
        let (a, b) = (a?, b?);
        Self::float(FloatOp::Add(EVEN), kind, &a, &b).or_else(|| {
            let sum = i128::from(a.to_i64()?) + i128::from(b.to_i64()?);
            let wrapped = Int::from_i64(kind.width(), sum as i64);
            self.overflowed.update(|before| before || i128::from(wrapped.to_i64().unwrap()) != sum);
            Some(wrapped)
        })
    }

    fn mul(&self, kind: Element, a: Option<Int>, b: Option<Int>) -> Option<Int> {
        let (a, b) = (a?, b?);
        Self::float(FloatOp::Mul(EVEN), kind, &a, &b).or_else(|| Some(a.wrapping_mul(&b)))
    }

    fn sum(&self, kind: Element, mut terms: impl Iterator<Item = Option<Int>>) -> Option<Int> {
        terms.try_fold(Int::zero(kind.width()), |sum, term| self.add(kind, Some(sum), term))
    }

    #[track_caller]
    fn check(self, expected: &Model, result: Result<Tensor, Fault>) {
        if self.overflowed.get() {
            assert!(matches!(result, Err(Fault::Undefined(_))), "{result:?}");
        } else {
            expected.assert_matches(&result.unwrap());
        }
    }
}

/// One spatial dimension of a window, with sizes that fit each other.
#[derive(Clone, Copy, Debug)]
struct Axis {
    input: i64,
    output: i64,
    kernel: i64,
    stride: i64,
    dilation: i64,
    pad: [i64; 2],
    transposed: bool,
}

impl Axis {
    fn new(rng: &mut TestRng, transposed: bool, fits: impl Fn(&Self) -> bool) -> Self {
        loop {
            let [input, kernel, stride, dilation] =
                [5, 4, 4, 3].map(|end| rng.random_range(1..end));
            let pad = [0; 2].map(|_| rng.random_range(if transposed { 1 - kernel } else { 0 }..3));
            let travel = input - 1 + pad[0] + pad[1] - (kernel - 1) * dilation;
            let output = match transposed {
                true => (input - 1) * stride + pad[0] + pad[1] + kernel,
                false if travel % stride == 0 => travel / stride + 1,
                false => continue,
            };
            let axis = Self { input, output, kernel, stride, dilation, pad, transposed };
            if (1..7).contains(&output) && fits(&axis) {
                return axis;
            }
        }
    }

    fn source(&self, output: usize, tap: usize) -> Option<usize> {
        let (output, tap) = (output as i64, tap as i64);
        let source = match self.transposed {
            true => {
                Some(output - self.pad[0] - tap).filter(|y| y % self.stride == 0)? / self.stride
            }
            false => output * self.stride - self.pad[0] + tap * self.dilation,
        };
        (0..self.input).contains(&source).then_some(source as usize)
    }
}

fn shape_of(first: usize, axes: &[Axis], extent: fn(&Axis) -> i64, last: usize) -> Vec<usize> {
    [first].into_iter().chain(axes.iter().map(|axis| extent(axis) as usize)).chain([last]).collect()
}

/// The taps of the output at `at`, each with its batch and pixel if it lands on the input.
fn taps(axes: &[Axis], at: &[usize]) -> Vec<(Vec<usize>, Option<Vec<usize>>)> {
    let kernel: Vec<_> = axes.iter().map(|axis| axis.kernel as usize).collect();
    let read = |tap: Vec<usize>| {
        let pixel = (0..axes.len()).map(|dim| axes[dim].source(at[dim + 1], tap[dim]));
        let source = [Some(at[0])].into_iter().chain(pixel).collect();
        (tap, source)
    };
    coordinates(&kernel).map(read).collect()
}

fn reads(axes: &[Axis], at: &[usize]) -> Vec<(Vec<usize>, Vec<usize>)> {
    taps(axes, at).into_iter().filter_map(|(tap, source)| Some((tap, source?))).collect()
}

fn pooling(rng: &mut TestRng) -> ([Axis; 2], Pooling) {
    let fits = |axis: &Axis| axis.dilation == 1 && axis.pad.iter().all(|&pad| pad < axis.kernel);
    let axes @ [y, x] = [0; 2].map(|_| Axis::new(rng, false, fits));
    let pad = [y.pad[0], y.pad[1], x.pad[0], x.pad[1]];
    (axes, Pooling { kernel: [y.kernel, x.kernel], stride: [y.stride, x.stride], pad })
}

proptest! {
    #[test]
    fn matmul(mut rng in model::rng(), [left, right, output, _] in select(TYPES)) {
        let [batches, height, depth, width] = [4, 15, 7, 20].map(|end| rng.random_range(0..end));
        let a = Operand::new(&mut rng, left, &[batches, height, depth]);
        let b = Operand::new(&mut rng, right, &[batches, depth, width]);
        let naive = Naive::default();
        let expected = Model::from_fn(&[batches, height, width], |at| {
            let product = |c| naive.mul(output, a.read([at[0], at[1], c], output), b.read([at[0], c, at[2]], output));
            naive.sum(output, (0..depth).map(product))
        });
        let op = MatMul { output };
        naive.check(&expected, op.apply(a.quantized(), b.quantized(), &CONTEXT));
        let products = expected.values.len() * depth.max(1);
        prop_assert_eq!(op.work(a.tensor.shape(), b.tensor.shape()), products as u64);
    }

    #[test]
    fn convolution(mut rng in model::rng(), types in select(TYPES)) {
        use ConvolutionKind::{Dense, Depthwise, Transposed};
        let [input, weight, accumulator, output] = types;
        let (kind, rank) = select_from(&mut rng, &[(Dense, 2), (Dense, 3), (Depthwise, 2), (Transposed, 2)]);
        let axes: Vec<_> = (0..rank).map(|_| Axis::new(&mut rng, kind == Transposed, |_| true)).collect();
        let [batches, channels, multiplier] = [3, 4, 4].map(|end| rng.random_range(1..end));
        let outputs = if kind == Depthwise { channels * multiplier } else { select_from(&mut rng, &[1, 3, 17]) };
        let mut weight_shape = shape_of(outputs, &axes, |axis| axis.kernel, channels);
        if kind == Depthwise {
            weight_shape = [&weight_shape[1..], &[multiplier]].concat();
        }
        let input = Operand::new(&mut rng, input, &shape_of(batches, &axes, |axis| axis.input, channels));
        let weight = Operand::new(&mut rng, weight, &weight_shape);
        let biases = select_from(&mut rng, &[1, outputs]);
        let bias = Operand::new(&mut rng, output, &[biases]);

        let naive = Naive::default();
        let expected = Model::from_fn(&shape_of(batches, &axes, |axis| axis.output, outputs), |at| {
            let oc = at[rank + 1];
            let mut factors = Vec::new();
            for (tap, source) in taps(&axes, at) {
                if source.is_none() && kind == Transposed {
                    continue;
                }
                let padding = Some(Int::zero(accumulator.width()));
                let read = |ic| source.as_ref().map_or(padding.clone(), |at| input.read([&at[..], &[ic]].concat(), accumulator));
                let pair = |ic, at: &[&[usize]]| (read(ic), at.concat());
                match kind {
                    Depthwise => factors.push(pair(oc / multiplier, &[&tap, &[oc / multiplier, oc % multiplier]])),
                    _ => factors.extend((0..channels).map(|ic| pair(ic, &[&[oc], &tap, &[ic]]))),
                }
            }
            let product = |(x, w)| naive.mul(accumulator, x, weight.read(w, accumulator));
            let sum = convert(naive.sum(accumulator, factors.into_iter().map(product))?, accumulator, output);
            let bias = bias.model.at([oc % biases])?;
            match output {
Element::Complex(_) => unreachable!("the cases are real"),
                Float(format) => FloatOp::Add(EVEN).scalar(format, &sum, &bias).ok(),
                Integer(_) => naive.add(output, Some(sum), Some(bias)),
            }
        });
        let pad: Vec<_> = axes.iter().flat_map(|axis| axis.pad).collect();
        let (stride, dilation): (Vec<_>, Vec<_>) = axes.iter().map(|a| (a.stride, a.dilation)).unzip();
        let op = Convolution { kind, pad: &pad, stride: &stride, dilation: &dilation, accumulator, output };
        naive.check(&expected, op.apply(input.quantized(), weight.quantized(), &bias.tensor, &CONTEXT));
    }

    #[test]
    fn average_pool(mut rng in model::rng(), [element, _, accumulator, _] in select(TYPES)) {
        let (axes, pooling) = pooling(&mut rng);
        let input = Operand::new(&mut rng, element, &shape_of(2, &axes, |axis| axis.input, 3));
        let output_zero_point = Operand::new(&mut rng, element, &[]).zero_point;
        let naive = Naive::default();
        let expected = Model::from_fn(&shape_of(2, &axes, |axis| axis.output, 3), |at| {
            let reads = reads(&axes, at);
            let count = reads.len() as i64;
            let values = reads.into_iter().map(|(_, pixel)| input.read([pixel, vec![at[3]]].concat(), accumulator));
            let sum = naive.sum(accumulator, values)?;
            if let Float(format) = accumulator {
                let mean = Naive::float(FloatOp::Div(EVEN), accumulator, &sum, &format.from_f64(count as f64)?);
                return Some(convert(mean?, accumulator, element));
            }
            let (sum, k) = (i128::from(sum.to_i64()?), 64 - (count - 1).leading_zeros());
            let (multiplier, half) = ((((1 << 30) + 1) << k) / i128::from(count), 1 << (29 + k));
            naive.overflowed.update(|before| before || sum >= half.min(1 << 31) || sum < -half.min(1 << 31));
            let mean = ((sum * multiplier + half) >> (30 + k)) + i128::from(output_zero_point);
            let limit = 1 << (element.width() - 1);
            Some(Int::from_i64(element.width(), mean.clamp(-limit, limit - 1) as i64))
        });
        let op = AveragePool { pooling, accumulator, output_zero_point };
        naive.check(&expected, op.apply(input.quantized(), &CONTEXT));
    }

    #[test]
    fn max_pool(mut rng in model::rng(), [element, ..] in select(TYPES), ignores_nans: bool) {
        let (axes, pooling) = pooling(&mut rng);
        let input = Operand::new(&mut rng, element, &shape_of(2, &axes, |axis| axis.input, 3));
        let expected = Model::from_fn(&shape_of(2, &axes, |axis| axis.output, 3), |at| {
            let values = reads(&axes, at).into_iter().map(|(_, pixel)| input.model.at([pixel, vec![at[3]]].concat()));
            let values = values.rev().collect::<Option<Vec<_>>>()?.into_iter();
            let Float(format) = element else { return values.max_by_key(Int::to_i64) };
            let (nans, numbers): (Vec<_>, Vec<_>) = values.partition(|value| format.is_nan(value));
            let max = numbers.into_iter().max_by(|a, b| format.compare(a, b).unwrap());
            max.filter(|_| ignores_nans || nans.is_empty()).or(format.nan())
        });
        let nans = if ignores_nans { NanMode::Ignore } else { NanMode::Propagate };
        let op = MaxPool { pooling, order: Order { signed: true, nans } };
        expected.assert_matches(&op.apply(&input.tensor, &CONTEXT).unwrap());
    }

    #[test]
    fn resize(mut rng in model::rng(), nearest: bool) {
        let floats = [F16, BF16, F32, F64].map(|format| (Float(format), Float(format)));
        let types = [&floats[..], &[(Integer(8), Integer(32)), (Integer(16), Integer(48))]].concat();
        let (element, wide) = select_from(&mut rng, &types);
        // Input and output extents, numerator, denominator, offset and border.
        let [y, x] = [0; 2].map(|_| loop {
            let [extent, count, n, d] = [5, 7, 7, 5].map(|end| rng.random_range(1..end));
            let offset = rng.random_range(-n..2 * n);
            let border = (count - 1) * d + offset - (extent - 1) * n;
            if border < n {
                break [extent, count, n, d, offset, border];
            }
        });
        let input = Operand { zero_point: 0, ..Operand::new(&mut rng, element, &[2, y[0] as usize, x[0] as usize, 2]) };
        let samples = |[extent, _, n, d, offset, _]: [i64; 6], index: usize| {
            let point = index as i64 * d + offset;
            let (pixel, past) = (point.div_euclid(n), point.rem_euclid(n));
            let weights = match wide {
Element::Complex(_) => unreachable!("the cases are real"),
                Float(format) => {
                    let fraction = format.from_f64(past as f64 / n as f64).unwrap();
                    [format.from_f64(1.0 - format.to_f64(&fraction)).unwrap(), fraction]
                }
                Integer(width) => [n - past, past].map(|weight| Int::from_i64(width, weight)),
            };
            ([pixel, pixel + 1].map(|pixel| pixel.clamp(0, extent - 1) as usize), weights, usize::from(2 * past >= n))
        };
        let naive = Naive::default();
        let expected = Model::from_fn(&[2, y[1] as usize, x[1] as usize, 2], |at| {
            let ((rows, down, row), (columns, across, column)) = (samples(y, at[1]), samples(x, at[2]));
            if nearest {
                return input.model.at([at[0], rows[row], columns[column], at[3]]);
            }
            let term = |(i, j): (usize, usize)| {
                let value = input.read([at[0], rows[i], columns[j], at[3]], wide);
                naive.mul(wide, naive.mul(wide, value, Some(down[i].clone())), Some(across[j].clone()))
            };
            [(0, 0), (0, 1), (1, 0), (1, 1)].map(term).into_iter().reduce(|a, b| naive.add(wide, a, b))?
        });
        let (mode, output) = if nearest { (ResizeMode::Nearest, element) } else { (ResizeMode::Bilinear, wide) };
        let (scale, offset, border) = ([y[2], y[3], x[2], x[3]], [y[4], x[4]], [y[5], x[5]]);
        naive.check(&expected, Resize { mode, scale, offset, border, output, unsigned: false }.apply(&input.tensor, &CONTEXT));
    }

    #[test]
    fn fourier(mut rng in model::rng(), is_real: bool, inverse: bool) {
        let [height, width] = [0; 2].map(|_| 1_usize << rng.random_range(0..4));
        let [real, imaginary] = [0; 2].map(|_| Operand::new(&mut rng, Float(F32), &[2, height, width]));
        let op = Fourier { inverse: inverse && !is_real, local_bound: rng.random() };
        let results = if is_real { op.real(&real.tensor, &CONTEXT) } else { op.complex(&real.tensor, &imaginary.tensor, &CONTEXT) };
        let shape = [2, height, if is_real { width / 2 + 1 } else { width }];
        for (part, result) in results.unwrap().iter().enumerate() {
            prop_assert_eq!(result.shape(), shape);
            for (index, at) in coordinates(&shape).enumerate() {
                let (mut sum, mut scale, mut is_poison) = (0.0, 0.0, false);
                for pixel in coordinates(&[height, width]) {
                    let read = |operand: &Operand| operand.model.at([at[0], pixel[0], pixel[1]]).map(|bits| F32.to_f64(&bits));
                    let (re, im) = (read(&real), if is_real { Some(0.0) } else { read(&imaginary) });
                    scale += [re, im].iter().flatten().filter(|v| v.is_finite()).map(|v| v.abs()).sum::<f64>();
                    let (ay, ax) = (pixel[0] * at[1] % height, pixel[1] * at[2] % width);
                    if is_real && part == 1 && 2 * ay % height == 0 && 2 * ax % width == 0 {
                        continue;
                    }
                    is_poison |= re.is_none() || im.is_none();
                    let (re, im) = (re.unwrap_or(0.0), im.unwrap_or(0.0));
                    let turns = ay as f64 / height as f64 + ax as f64 / width as f64;
                    let (sin, cos) = (std::f64::consts::TAU * if op.inverse { -turns } else { turns }).sin_cos();
                    sum += [re * cos + im * sin, im * cos - re * sin][part];
                }
                prop_assert_eq!(result.is_poison_at(index), is_poison);
                let actual = F32.to_f64(&result.get(index));
                let is_close = (actual - sum).abs() <= 1e-7 * sum.abs() + 1e-14 * scale + 1e-44;
                let is_same = actual == f64::from(sum as f32) || actual.is_nan() && sum.is_nan();
                prop_assert!(is_poison || is_same || is_close && sum.is_finite(), "{actual} for {sum}");
            }
        }
    }
}

#[test]
fn a_sum_that_overflows_only_on_the_way_is_undefined() {
    let ints = |shape: &[usize], values: &[i64]| {
        Tensor::from_ints(Integer(32), shape, values.iter().map(|&v| Int::from_i64(32, v))).unwrap()
    };
    let ones = ints(&[1, 3, 1], &[1, 1, 1]);
    let sum = |terms| {
        MatMul { output: Integer(32) }.apply(
            (&ints(&[1, 1, 3], terms)).into(),
            (&ones).into(),
            &CONTEXT,
        )
    };
    assert_eq!(sum(&[0x7FFF_FFFF, -1, 1]), Ok(ints(&[1, 1, 1], &[0x7FFF_FFFF])));
    assert!(matches!(sum(&[0x7FFF_FFFF, 1, -1]), Err(Fault::Undefined(_))));
}

#[test]
fn unsigned_bytes_are_read_as_such() {
    let bytes = Tensor::from_blob(Integer(8), &[1, 1, 2, 1], vec![250, 100].into()).unwrap();
    let unsigned = |tensor| Quantized { tensor, zero_point: 200, unsigned: true };
    let only = |result: Result<Tensor, Fault>| result.unwrap().get(0).to_u64();
    let pooling = Pooling { kernel: [1, 2], stride: [1; 2], pad: [0; 4] };
    let order = Order { signed: false, nans: NanMode::Propagate };
    assert_eq!(only(MaxPool { pooling, order }.apply(&bytes, &CONTEXT)), Some(250));
    let average = AveragePool { pooling, accumulator: Integer(32), output_zero_point: 210 };
    assert_eq!(only(average.apply(unsigned(&bytes), &CONTEXT)), Some(185));
    let [row, column] = [[1, 1, 2], [1, 2, 1]].map(|shape| bytes.reshape(&shape).unwrap());
    let product = MatMul { output: Integer(32) }.apply(unsigned(&row), unsigned(&column), &CONTEXT);
    assert_eq!(only(product), Some(50 * 50 + 100 * 100));
}

#[test]
fn a_product_of_huge_splats_is_a_splat() {
    let splat =
        |shape: &[usize], value| Tensor::splat(Float(F32), shape, F32.from_f64(value).unwrap());
    let (a, b) = (splat(&[1 << 20, 1 << 20, 4], 1.5), splat(&[1 << 20, 4, 1 << 20], 2.0));
    let product = MatMul { output: Float(F32) }.apply((&a).into(), (&b).into(), &CONTEXT);
    assert_eq!(product, Ok(splat(&[1 << 20; 3], 12.0)));
}

#[test]
fn bad_parameters_are_undefined() {
    let image = Tensor::zeros(Float(F32), &[1, 4, 6, 1]);
    let max_pool = |kernel, stride, pad| {
        let pooling = Pooling { kernel: [kernel; 2], stride: [stride; 2], pad: [pad; 4] };
        MaxPool { pooling, order: Order { signed: true, nans: NanMode::Propagate } }
            .apply(&image, &CONTEXT)
    };
    let convolve = |pad, dilation, zero_point, biases| {
        let (kind, accumulator, output) = (ConvolutionKind::Dense, Float(F32), Float(F32));
        let op = Convolution {
            kind,
            pad: &[pad; 4],
            stride: &[1; 2],
            dilation: &[dilation; 2],
            accumulator,
            output,
        };
        let input = Quantized { zero_point, ..(&image).into() };
        op.apply(input, (&image).into(), &Tensor::zeros(output, &[biases]), &CONTEXT)
    };
    let resize = |numerator, offset| {
        let (mode, scale, output) = (ResizeMode::Nearest, [numerator, 1, 1, 1], Float(F32));
        Resize { mode, scale, offset: [offset; 2], border: [0; 2], output, unsigned: false }
            .apply(&image, &CONTEXT)
    };
    assert!(max_pool(2, 2, 0).is_ok() && convolve(0, 1, 0, 1).is_ok() && resize(2, 0).is_ok());
    for result in [
        max_pool(0, 1, 0),
        max_pool(2, 0, 0),
        max_pool(2, 3, 0),
        max_pool(2, 2, 2),
        convolve(-1, 1, 0, 1),
        convolve(0, 0, 0, 1),
        convolve(0, 3, 0, 1),
        convolve(0, 1, 1, 1),
        convolve(0, 1, 0, 2),
        resize(0, 0),
        resize(i64::MAX, 0),
        resize(2, i64::MIN),
        MatMul { output: Float(F32) }.apply((&image).into(), (&image).into(), &CONTEXT),
        Fourier { inverse: false, local_bound: false }
            .real(&image.reshape(&[1, 4, 6]).unwrap(), &CONTEXT)
            .map(|[real, _]| real),
    ] {
        assert!(matches!(result, Err(Fault::Undefined(_))), "{result:?}");
    }
}
