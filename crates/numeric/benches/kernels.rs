//! Times each kernel in each element type, on one thread, in nanoseconds per element.
//!
//! `cargo bench -p foldir-numeric -- [small] [ROW...]` runs the rows whose names contain any `ROW`.
//! Every result is read once, so a view pays for its copy; the row `copy` is the yardstick.

use std::io;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use foldir_numeric::FloatFormat::*;
use foldir_numeric::*;

static CONTEXT: LazyLock<Context> = LazyLock::new(Context::default);

const EVEN: Rounding = Rounding::NearestEven;
const ORDER: Order = Order { signed: true, nans: NanMode::Propagate };
const SUM: Reduction = Reduction::Sum { signed: true };
const MAX: Reduction = Reduction::Extreme(Extremum::Max, ORDER);
const NSW: NoWrap = NoWrap::reading(true);
const POOLING: Pooling = Pooling { kernel: [3, 3], stride: [1, 1], pad: [1; 4] };

const FLOATS: [FloatFormat; 10] =
    [F64, F32, TF32, F16, BF16, F8E4M3FN, F8E5M2FNUZ, F8E8M0FNU, F6E3M2FN, F4E2M1FN];
const INTS: [u32; 8] = [64, 48, 32, 24, 16, 8, 4, 1];

/// Operands of one type, with the shape `[1, height, width, channels]`.
struct Data {
    /// Floats near 1, or integers whose sums do not overflow.
    a: Tensor,
    /// The same, but positive, and as integers small enough to shift by.
    b: Tensor,
    /// Any bits, and as floats a NaN in about every fourth place.
    wild: Tensor,
    /// The bits of `a`, still as hex text.
    hex: Tensor,
    flags: Tensor,
    /// One index into the flattened tensor for each element.
    indices: Tensor,
}

type Kernel = fn(&Data) -> Result<Tensor, Fault>;

const KERNELS: &[(&str, Kernel)] = &[
    ("copy", |d| {
        Tensor::concat(&[&d.a, &corner(&d.b, [1, 1, usize::MAX, usize::MAX])?], 1, &CONTEXT)
    }),
    ("hex", |d| Ok(d.hex.clone())),
    ("add", |d| add(&d.a, &d.b)),
    ("add wild", |d| add(&d.wild, &d.wild)),
    ("add scalar", |d| add(&d.a, &corner(&d.b, [1; 4])?)),
    ("add row", |d| add(&d.a, &corner(&d.b, [1, 1, 1, usize::MAX])?)),
    ("add column", |d| add(&d.a, &corner(&d.b, [1, usize::MAX, usize::MAX, 1])?)),
    ("add short row", |d| add(&rows(&d.a, 3)?, &rows(&corner(&d.b, [1, 1, 1, 3])?, 3)?)),
    ("add upward", |d| FloatOp::Add(Rounding::Upward).apply(&d.a, &d.b, &CONTEXT)),
    ("add nsw", |d| IntOp::Add(NSW).apply(&d.a, &d.b, &CONTEXT)),
    ("add nsw wild", |d| IntOp::Add(NSW).apply(&d.wild, &d.wild, &CONTEXT)),
    ("mul", |d| either(FloatOp::Mul(EVEN), IntOp::Mul(NoWrap::NONE), &d.a, &d.b)),
    ("mul high", |d| IntOp::MulHigh { signed: true }.apply(&d.wild, &d.wild, &CONTEXT)),
    ("div", |d| either(FloatOp::Div(EVEN), IntOp::FloorDiv, &d.a, &d.b)),
    ("div to zero", |d| FloatOp::Div(Rounding::TowardZero).apply(&d.a, &d.b, &CONTEXT)),
    ("rem wild", |d| either(FloatOp::Rem, IntOp::Rem { signed: false }, &d.wild, &d.b)),
    ("shift", |d| IntOp::Shr { signed: true, exact: false }.apply(&d.a, &d.b, &CONTEXT)),
    ("pow", |d| FloatOp::Pow.apply(&d.b, &d.a, &CONTEXT)),
    ("max wild", |d| Extremum::Max.apply(&d.wild, &d.b, ORDER, &CONTEXT)),
    ("clamp wild", |d| {
        Operation::Clamp([d.b.get(0), d.b.get(0)], ORDER).apply(&[&d.wild], &CONTEXT)
    }),
    ("abs", |d| {
        FloatUnary::Abs.apply(&d.a, &CONTEXT).or_else(|_| IntUnary::Abs.apply(&d.a, &CONTEXT))
    }),
    ("floor wild", |d| FloatUnary::Floor.apply(&d.wild, &CONTEXT)),
    ("rsqrt", |d| FloatUnary::Rsqrt.apply(&d.b, &CONTEXT)),
    ("exp", |d| FloatUnary::Exp.apply(&d.a, &CONTEXT)),
    ("log wild", |d| FloatUnary::Log.apply(&d.wild, &CONTEXT)),
    ("erf", |d| FloatUnary::Erf.apply(&d.a, &CONTEXT)),
    ("compare wild", |d| Predicate::LT.apply(&d.wild, &d.b, true, &CONTEXT)),
    ("select", |d| d.flags.select(&d.a, &d.b, &CONTEXT)),
    ("cast wild to f32", |d| cast(&d.wild, Element::Float(F32))),
    ("cast wild to f16", |d| cast(&d.wild, Element::Float(F16))),
    ("cast wild to poison", |d| {
        Cast::FloatToInt { signed: true }.apply(&d.wild, Element::Int(8), &CONTEXT)
    }),
    ("cast downward", |d| {
        Cast::Float(Rounding::Downward).apply(&d.a, Element::Float(F8E5M2), &CONTEXT)
    }),
    ("rescale", |d| rescale(&d.a, &d.b)),
    ("table", |d| d.wild.look_up(&table(&d.b)?, &CONTEXT)),
    ("sum outer", |d| SUM.apply(&d.a, 1, &CONTEXT)),
    ("sum inner", |d| SUM.apply(&d.a, 3, &CONTEXT)),
    ("sum short", |d| SUM.apply(&rows(&d.a, 3)?, 1, &CONTEXT)),
    ("sum all", |d| SUM.apply(&flat(&d.a)?, 0, &CONTEXT)),
    ("sum wild", |d| SUM.apply(&d.wild, 2, &CONTEXT)),
    ("product", |d| Reduction::Product.apply(&d.a, 2, &CONTEXT)),
    ("greatest wild", |d| MAX.apply(&d.wild, 3, &CONTEXT)),
    ("greatest of all", |d| MAX.apply(&flat(&d.a)?, 0, &CONTEXT)),
    ("argmax", |d| Reduction::ArgMax(ORDER).apply(&d.a, 3, &CONTEXT)),
    ("transpose 2", |d| rows(&d.a, d.a.shape()[2] * 9)?.transpose(&[1, 0])),
    ("transpose 2 hex", |d| rows(&d.hex, d.a.shape()[2] * 9)?.transpose(&[1, 0])),
    ("transpose 2 thin", |d| rows(&d.a, 3)?.transpose(&[1, 0])),
    ("transpose 2 flat", |d| rows(&d.a, d.a.len() / 3)?.transpose(&[1, 0])),
    ("transpose 3", |d| d.a.transpose(&[0, 2, 1, 3])),
    ("transpose 4", |d| rank_5(&d.a)?.transpose(&[0, 1, 3, 4, 2])),
    ("transpose 5", |d| rank_5(&d.a)?.transpose(&[2, 0, 4, 1, 3])),
    ("slice", |d| corner(&d.a, [1, usize::MAX, usize::MAX, 44])),
    ("slice hex", |d| corner(&d.hex, [1, usize::MAX, usize::MAX, 44])),
    ("concat thin", |d| Tensor::concat(&[&rows(&d.a, 1)?, &rows(&d.b, 1)?], 1, &CONTEXT)),
    ("pad", |d| d.a.pad(&[[0, 0], [1, 1], [1, 1], [1, 2]], &corner(&d.b, [1; 4])?, &CONTEXT)),
    ("tile", |d| d.a.tile(&[1, 1, 1, 2])),
    ("reverse", |d| d.a.reverse(3)),
    ("gather", |d| {
        flat(&d.a)?.gather(&d.indices, Indexing { batch_dims: 0, dims: &[0] }, &CONTEXT)
    }),
    ("matmul", |d| matmul(&d.a, &d.b)),
    ("convolution", |d| convolve(ConvolutionKind::Dense, &d.a, &d.b, [16, 3, 3, usize::MAX])),
    ("depthwise", |d| convolve(ConvolutionKind::Depthwise, &d.a, &d.b, [3, 3, usize::MAX, 1])),
    ("max pool", |d| MaxPool { pooling: POOLING, order: ORDER }.apply(&d.a, &CONTEXT)),
    ("average pool", |d| {
        let accumulator = accumulator(&d.a);
        AveragePool { pooling: POOLING, accumulator, output_zero_point: 0 }
            .apply((&d.a).into(), &CONTEXT)
    }),
    ("resize nearest", |d| resize(ResizeMode::Nearest, &d.a, d.a.element())),
    ("resize bilinear", |d| resize(ResizeMode::Bilinear, &d.a, accumulator(&d.a))),
];

fn either(float: FloatOp, int: IntOp, a: &Tensor, b: &Tensor) -> Result<Tensor, Fault> {
    if matches!(a.element(), Element::Float(_)) {
        float.apply(a, b, &CONTEXT)
    } else {
        int.apply(a, b, &CONTEXT)
    }
}

fn add(a: &Tensor, b: &Tensor) -> Result<Tensor, Fault> {
    either(FloatOp::Add(EVEN), IntOp::Add(NoWrap::NONE), a, b)
}

fn cast(tensor: &Tensor, to: Element) -> Result<Tensor, Fault> {
    Cast::tosa((tensor.element(), true), (to, true)).apply(tensor, to, &CONTEXT)
}

/// The first `shape` of each dimension, or all that it has.
fn corner(tensor: &Tensor, shape: [usize; 4]) -> Result<Tensor, Fault> {
    tensor.slice(&[0, 1, 2, 3].map(|dim| Span::new(0, shape[dim].min(tensor.shape()[dim]))))
}

fn flat(tensor: &Tensor) -> Result<Tensor, Fault> {
    tensor.reshape(&[tensor.len()])
}

fn rows(tensor: &Tensor, len: usize) -> Result<Tensor, Fault> {
    tensor.reshape(&[tensor.len() / len, len])
}

fn rank_5(tensor: &Tensor) -> Result<Tensor, Fault> {
    tensor.reshape(&[tensor.shape()[1], 5, tensor.shape()[2], 3, 3])
}

/// The first elements of `tensor`, in `shape`.
fn first(tensor: &Tensor, shape: &[usize]) -> Result<Tensor, Fault> {
    flat(tensor)?.slice(&[Span::new(0, shape.iter().product())])?.reshape(shape)
}

fn table(entries: &Tensor) -> Result<Tensor, Fault> {
    first(entries, &[if entries.element().width() == 8 { 256 } else { 513 }])
}

fn rescale(input: &Tensor, multipliers: &Tensor) -> Result<Tensor, Fault> {
    let rescale = Rescale {
        input_zero_point: Int::zero(input.element().width()),
        output_zero_point: Int::one(8),
        input_unsigned: false,
        output_unsigned: false,
        scale32: input.element().width() <= 32,
        double_round: false,
    };
    let width = if rescale.scale32 { 32 } else { 16 };
    let multipliers = cast(&first(multipliers, &input.shape()[3..])?, Element::Int(width))?;
    rescale.apply(
        input,
        &multipliers,
        &Tensor::scalar(Element::Int(8), Int::from_u64(8, 31)),
        &CONTEXT,
    )
}

fn accumulator(tensor: &Tensor) -> Element {
    match tensor.element() {
        Element::Int(..=8) => Element::Int(32),
        Element::Int(_) => Element::Int(64),
        Element::Float(F64 | F16) => tensor.element(),
        _ => Element::Float(F32),
    }
}

fn matmul(a: &Tensor, b: &Tensor) -> Result<Tensor, Fault> {
    let depth = a.shape()[3];
    let (a, b) = (a.reshape(&[1, a.len() / depth, depth])?, first(b, &[1, depth, depth])?);
    MatMul { output: accumulator(&a) }.apply((&a).into(), (&b).into(), &CONTEXT)
}

fn convolve(
    kind: ConvolutionKind,
    input: &Tensor,
    weights: &Tensor,
    shape: [usize; 4],
) -> Result<Tensor, Fault> {
    let weights = first(weights, &shape.map(|extent| extent.min(input.shape()[3])))?;
    let (accumulator, ones) = (accumulator(input), &[1; 4]);
    let (pad, stride, dilation) = (ones, &ones[..2], &ones[..2]);
    let convolution = Convolution { kind, pad, stride, dilation, accumulator, output: accumulator };
    convolution.apply(input.into(), (&weights).into(), &Tensor::zeros(accumulator, &[1]), &CONTEXT)
}

fn resize(mode: ResizeMode, input: &Tensor, output: Element) -> Result<Tensor, Fault> {
    let (scale, offset, border) = ([2, 1, 1, 2], [0; 2], [0; 2]);
    Resize { mode, scale, offset, border, output, unsigned: false }.apply(input, &CONTEXT)
}

impl Data {
    fn new(element: Element, shape: &[usize]) -> Result<Self, Fault> {
        let (len, width) = (shape.iter().product(), element.width());
        let draw = |element, shape: &[usize], value: &dyn Fn() -> Int| {
            Tensor::from_ints(element, shape, std::iter::repeat_with(value).take(len))
        };
        let bits = || Int::from_u64(width, fastrand::u64(..));
        let near_one = |format: FloatFormat| format.from_f64(0.5 + fastrand::f64()).unwrap();
        let a = draw(element, shape, &|| match element {
            Element::Int(_) => bits().ashr(width.min(18)).wrapping_add(&bits().lshr(width - 1)),
            Element::Float(format) | Element::Complex(format) => {
                let value = near_one(format);
                format.negate(&value).filter(|_| fastrand::bool()).unwrap_or(value)
            }
        })?;
        let b = draw(element, shape, &|| match element {
            Element::Int(_) => Int::from_u64(width, fastrand::u64(1..width.max(2).into())),
            Element::Float(format) | Element::Complex(format) => near_one(format),
        })?;
        let wild = draw(element, shape, &|| match element {
            Element::Float(format) if fastrand::u8(..4) == 0 => format.nan().unwrap_or_else(bits),
            _ => bits(),
        })?;
        let mut digits = Vec::new();
        write_pieces([Piece::TensorHex(&a)], &mut digits).unwrap();
        let hex = Tensor::from_blob(element, shape, Blob::scan_hex(&digits.into(), 0).0).unwrap();
        let flags = draw(Element::BOOL, shape, &|| Int::from_bool(fastrand::bool()))?;
        let index = || Int::from_u64(32, fastrand::u64(..len as u64));
        Ok(Self { a, b, wild, hex, flags, indices: draw(Element::Int(32), &[len, 1], &index)? })
    }

    /// Prints the best of several runs, or a dash if the kernel does not apply.
    fn time(&self, kernel: impl Fn(&Self) -> Result<Tensor, Fault>) {
        let (start, mut best) = (Instant::now(), Duration::MAX);
        for _ in (0..).take_while(|&runs| runs < 2 || start.elapsed() < Duration::from_millis(5)) {
            let run = Instant::now();
            let Ok(result) = kernel(self) else { return print!("{:>7}", "-") };
            result.write_bytes(&mut io::sink()).unwrap();
            best = best.min(run.elapsed());
        }
        print!("{:7.2}", best.as_nanos() as f64 / self.a.len() as f64);
    }
}

fn name(element: Element) -> String {
    match element {
        Element::Int(width) => format!("i{width}"),
        Element::Float(format) | Element::Complex(format) => {
            format.name().chars().take(6).collect()
        }
    }
}

fn sweep() {
    let mut wanted: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let is_small = wanted.extract_if(.., |arg| arg == "small").count() > 0;
    let shape = if is_small { [1, 7, 9, 45] } else { [1, 101, 127, 45] };
    let elements: Vec<_> =
        FLOATS.map(Element::Float).into_iter().chain(INTS.map(Element::Int)).collect();
    let data: Vec<_> = elements.iter().map(|&kind| Data::new(kind, &shape).unwrap()).collect();
    let row = |name: &str, kernel: &dyn Fn(&Data) -> Result<Tensor, Fault>| {
        if wanted.is_empty() || wanted.iter().any(|part| name.contains(part)) {
            print!("\n{name:20}");
            data.iter().for_each(|data| data.time(kernel));
        }
    };
    print!("{:20}", "");
    elements.iter().for_each(|&element| print!("{:>7}", name(element)));
    KERNELS.iter().for_each(|(name, kernel)| row(name, kernel));
    for &to in &elements {
        row(&format!("cast to {}", name(to)), &|data| cast(&data.b, to));
    }
    println!();
}

fn main() {
    fastrand::seed(0);
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(sweep);
}
