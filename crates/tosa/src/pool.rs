//! Pooling.

use foldir_ir::{
    DYNAMIC, Defaulted, Eval, Evaluated, InferredTypes, Matched, Op, Rewrite, Type, Verified,
    ensure, one, op, require,
};
use foldir_numeric::{AveragePool, Fault, FloatFormat, MaxPool, Order, Pooling};
use smallvec::smallvec;

use crate::constraints::{
    Accumulator, FORMAT, FORMAT_WITH_ENUMS, I64x2, I64x4, SCALAR_INT_OR_FLOAT, TENSOR_4D,
};
use crate::extent::{extent, verify_same_elements};
use crate::types::{is_signed, stored_element};
use crate::window::{AbsorbablePad, Travel, verify_at_least};
use crate::zero_point::{quantized, verify_zero_point, zero_point_of};
use crate::{NanPropagation, TOSA};

op! {
    /// The mean of each window of `[N, H, W, C]` images. Padding does not count.
    AvgPool2d = "tosa.avg_pool2d" in TOSA {
        operands: (input: TENSOR_4D, input_zp: SCALAR_INT_OR_FLOAT, output_zp: SCALAR_INT_OR_FLOAT),
        attributes: (kernel: I64x2, stride: I64x2, pad: I64x4, acc_type: Accumulator),
        results: (output: TENSOR_4D),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        verify: verify_average,
        infer: |op: AvgPool2d| infer(*op, op.pooling()),
        evaluate: evaluate_average,
    }
}

op! {
    /// The largest value in each window of `[N, H, W, C]` images.
    MaxPool2d = "tosa.max_pool2d" in TOSA {
        operands: (input: TENSOR_4D),
        attributes: (kernel: I64x2, stride: I64x2, pad: I64x4, nan_mode: Defaulted<NanPropagation>),
        results: (output: TENSOR_4D),
        traits: PURE,
        format: FORMAT_WITH_ENUMS,
        verify: |op: MaxPool2d| {
            verify_same_elements(op.input().ty(), op.ty())?;
            verify_window(*op, op.pooling())
        },
        infer: |op: MaxPool2d| infer(*op, op.pooling()),
        evaluate: evaluate_maximum,
        rules: [max_pool_of_one_pixel, absorb_pad_into_max_pool],
    }
}

impl AvgPool2d<'_> {
    fn pooling(self) -> Pooling {
        Pooling { kernel: self.kernel(), stride: self.stride(), pad: self.pad() }
    }
}

impl MaxPool2d<'_> {
    fn pooling(self) -> Pooling {
        Pooling { kernel: self.kernel(), stride: self.stride(), pad: self.pad() }
    }
}

fn travel(op: Op<'_>, Pooling { kernel, stride, pad }: Pooling, axis: usize) -> Option<Travel> {
    let extents = [extent(op.operand(0).ty(), axis), kernel[axis - 1]];
    Travel::of_kernel(extents, pad.as_chunks().0[axis - 1], stride[axis - 1], 1)
}

/// Whether every window reaches the image.
fn pads_less_than(kernel: [i64; 2], [top, bottom, left, right]: [i64; 4]) -> bool {
    top.max(bottom) < kernel[0] && left.max(right) < kernel[1]
}

fn verify_window(op: Op<'_>, pooling: Pooling) -> Verified {
    let Pooling { kernel, stride, pad } = pooling;
    verify_at_least("kernel", &kernel, 1)?;
    verify_at_least("stride", &stride, 1)?;
    verify_at_least("pad", &pad, 0)?;
    ensure!(pads_less_than(kernel, pad), "needs its pad {pad:?} to be less than its kernel");
    let Some(result) = op.ty().shape() else { return Ok(()) };
    [1, 2].into_iter().try_for_each(|axis| {
        travel(op, pooling, axis).map_or(Ok(()), |travel| travel.verify(axis, result[axis]))
    })
}

fn verify_average(op: AvgPool2d) -> Verified {
    verify_window(*op, op.pooling())?;
    let (input, accumulator) = (stored_element(op.input().ty()), op.acc_type());
    let is_suitable = match input.float_format() {
        Some(FloatFormat::F16) => accumulator.is_float(),
        Some(FloatFormat::BF16 | FloatFormat::F32) => accumulator == Type::F32,
        _ => !input.is_int() || accumulator == Type::I32,
    };
    ensure!(is_suitable, "cannot sum an input of {input} in {accumulator}");
    verify_zero_point(op.input().ty(), op.input_zp())?;
    verify_zero_point(op.ty(), op.output_zp())
}

fn infer(op: Op<'_>, pooling: Pooling) -> InferredTypes {
    let input = op.operand(0).ty();
    let along = |axis| travel(op, pooling, axis).map_or(DYNAMIC, Travel::extent);
    Some(smallvec![op.ty().with_shape(&[extent(input, 0), along(1), along(2), extent(input, 3)])])
}

/// Accounts for the work of a pool, which must keep its input's type.
fn prepare(op: Op<'_>, pooling: Pooling, eval: &mut Eval) -> Result<(), Fault> {
    if stored_element(op.operand(0).ty()) != stored_element(op.ty()) {
        return Err(Fault::undefined("a pool cannot change the type of its elements"));
    }
    let [input] = eval.operands();
    eval.machine().charge(pooling.work(input.shape()))
}

fn evaluate_average(op: AvgPool2d, eval: &mut Eval) -> Evaluated {
    let ([input, input_zp, output_zp], pooling) = (eval.operands(), op.pooling());
    prepare(*op, pooling, eval)?;
    let output_zero_point = zero_point_of(op.ty(), output_zp)?;
    let pool =
        AveragePool { pooling, accumulator: eval.element(op.acc_type())?, output_zero_point };
    one(pool.apply(quantized(op.input().ty(), input, input_zp)?))
}

fn evaluate_maximum(op: MaxPool2d, eval: &mut Eval) -> Evaluated {
    let ([input], pooling) = (eval.operands(), op.pooling());
    prepare(*op, pooling, eval)?;
    let order = Order { signed: is_signed(op.ty()), nans: op.nan_mode().into() };
    one(MaxPool { pooling, order }.apply(input))
}

/// `max_pool2d(x)` → `x`, if both are one pixel
fn max_pool_of_one_pixel(op: MaxPool2d, rewrite: &mut Rewrite) -> Matched {
    require(op.ty().has_static_shape() && matches!(op.ty().shape()?, [_, 1, 1, _]))?;
    require(op.input().ty() == op.ty())?;
    rewrite.replace(op.input())
}

/// `max_pool2d(pad(x, least integer))` → `max_pool2d(x)` with more padding of its own
fn absorb_pad_into_max_pool(op: MaxPool2d, rewrite: &mut Rewrite) -> Matched {
    let AbsorbablePad { input, fill, padding } = AbsorbablePad::find(op.input(), op.pad())?;
    let (ty, fill) = (op.input().ty(), fill.splat_bits()?);
    require(stored_element(ty).is_int() && pads_less_than(op.kernel(), padding))?;
    require(if is_signed(ty) { fill.is_signed_min() } else { fill.is_zero() })?;
    let (kernel, stride) = (op.kernel(), op.stride());
    rewrite.replace_with(MaxPool2d::new(input, kernel, stride, padding, op.nan_mode(), op.ty()))
}
