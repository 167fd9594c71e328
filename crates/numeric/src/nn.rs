//! TOSA's neural-network operators, on plain parameters.
//!
//! Each follows the specification's pseudocode: a failed `REQUIRE` or `ERROR_IF` is
//! [`Fault::Undefined`]. Sums run in the pseudocode's order and round to the accumulator after
//! every step, with vectors laid across outputs, so the bits depend on neither CPU nor threads. A
//! NaN sum is the positive quiet NaN. An output is poison if it reads a poison element.

mod accumulator;
mod convolution;
mod fourier;
mod matmul;
mod pool;
mod product;
mod resize;
mod window;

pub use self::convolution::{Convolution, ConvolutionKind};
pub use self::fourier::Fourier;
pub use self::matmul::MatMul;
pub use self::pool::{AveragePool, MaxPool};
pub use self::resize::{Resize, ResizeMode};
pub use self::window::Pooling;
use crate::tensor::{Output, element_count};
use crate::{Context, Element, Fault, FloatFormat, Tensor};

const F32: Element = Element::Float(FloatFormat::F32);
const F64: Element = Element::Float(FloatFormat::F64);

/// A tensor, and how to read it if it holds integers.
#[derive(Clone, Copy, Debug)]
pub struct Quantized<'a> {
    /// The stored values.
    pub tensor: &'a Tensor,
    /// The stored value that stands for zero. It must be 0 unless the elements are 8-bit integers.
    pub zero_point: i64,
    /// Whether the stored values are unsigned.
    pub unsigned: bool,
}

impl<'a> From<&'a Tensor> for Quantized<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        Self { tensor, zero_point: 0, unsigned: false }
    }
}

impl Quantized<'_> {
    fn check_zero_point(self) -> Result<(), Fault> {
        let allowed = match (self.tensor.element(), self.unsigned) {
            (Element::Int(8), false) => -128..=127,
            (Element::Int(8), true) => 0..=255,
            _ => 0..=0,
        };
        require(allowed.contains(&self.zero_point), "only 8-bit integers can have a zero point")
    }
}

fn require(condition: bool, cause: &'static str) -> Result<(), Fault> {
    condition.then_some(()).ok_or(Fault::undefined(cause))
}

fn dimensions<const RANK: usize>(shape: &[usize]) -> Result<[usize; RANK], Fault> {
    shape.try_into().map_err(|_| Fault::undefined("an operand has the wrong rank"))
}

/// The work of `steps` for each element of `shape`, saturating.
fn work(shape: &[usize], steps: usize) -> u64 {
    (element_count(shape) as u64).saturating_mul(steps.max(1) as u64)
}

/// Makes `result` poison wherever it depends on poison in `operands`.
///
/// NaN spreads through arithmetic just as poison does. So `rerun` is asked to do the same
/// computation in `f32` on stand-ins that are NaN where the operands are poison and 0 elsewhere.
fn spread_poison<const N: usize>(
    result: Tensor,
    operands: [&Tensor; N],
    rerun: impl FnOnce(&[Tensor]) -> Result<Tensor, Fault>,
    context: &Context,
) -> Result<Tensor, Fault> {
    if !operands.iter().any(|operand| operand.has_poison()) {
        return Ok(result);
    }
    let stand_in = |operand: &&Tensor| {
        map(
            &operand.poison_flags(),
            F32,
            |flag: u8| if flag == 0 { 0.0 } else { f32::NAN },
            context,
        )
    };
    let spread = rerun(&operands.iter().map(stand_in).collect::<Result<Vec<_>, _>>()?)?;
    result.add_poison(&map(&spread, Element::BOOL, |value: f32| u8::from(value.is_nan()), context)?)
}

/// Applies `convert` to each lane. The result has no poison.
fn map<From: bytemuck::Pod, To: bytemuck::Pod>(
    tensor: &Tensor,
    element: Element,
    convert: impl Fn(From) -> To + Sync,
    context: &Context,
) -> Result<Tensor, Fault> {
    let mut output = Output::new(element, tensor.shape(), &[tensor], context)?;
    let tensor = tensor.streamable(context)?;
    output.fill(8192, 1, |start, out: &mut [To]| {
        let lanes = tensor.lanes::<From>(start..start + out.len());
        out.iter_mut().zip(lanes.iter()).for_each(|(to, &from)| *to = convert(from));
        Ok(())
    })?;
    Ok(output.finish())
}
