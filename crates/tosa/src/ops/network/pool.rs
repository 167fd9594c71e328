//! Pooling.

use foldir_ir::{
    DYNAMIC, Defaulted, Eval, Evaluated, InferredTypes, Latitude, Linear, Matched, Op, Rewrite,
    Shape, Type, Verified, Version, ensure, one, op, require,
};
use foldir_numeric::{AveragePool, Fault, FloatFormat, MaxPool, Order, Pooling};

use super::peepholes::{
    absorb_infinite_pad, fix_average_pool_window, fix_max_pool_window, maximum_of_each_pixel,
    mean_of_each_pixel,
};
use crate::common::checks::{
    verify_accumulator, verify_at_least, verify_not_block_scaled, verify_same_elements,
    verify_shape_operands,
};
use crate::common::extent::{constant_shape, extent, extents_of};
use crate::common::inference::inferred;
use crate::common::window::{AbsorbablePad, Travel};
use crate::common::zero_point::{quantized, verify_zero_point, zero_point_of};
use crate::constraints::{FORMAT, SCALAR_INT_OR_FLOAT, SHAPE_2, SHAPE_4, TENSOR_4D};
use crate::types::{is_signed, stored_element};
use crate::{Accumulator, I64x2, I64x4, NanPropagation, TOSA};

op! {
    /// The mean of each window of `[N, H, W, C]` images. Padding does not count.
    AvgPool2d = "tosa.avg_pool2d" in TOSA {
        operands: (input: TENSOR_4D, input_zp: SCALAR_INT_OR_FLOAT, output_zp: SCALAR_INT_OR_FLOAT),
        attributes: (kernel: I64x2, stride: I64x2, pad: I64x4, acc_type: Accumulator),
        results: (output: TENSOR_4D),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [
            Latitude = Latitude::Rounding,
            Linear = Linear::keeping([Some(0), None, None, Some(3)]),
        ],
        verify: |op: AvgPool2d| {
            verify_window(*op, op.pooling())?;
            verify_average(*op, op.acc_type())
        },
        infer: |op: AvgPool2d| infer(*op, Some(op.pooling())),
        evaluate: |op: AvgPool2d, eval: &mut Eval| {
            evaluate_average(*op, op.pooling(), op.acc_type(), eval)
        },
        peepholes: [mean_of_each_pixel],
    }
}

op! {
    /// The largest value in each window of `[N, H, W, C]` images.
    MaxPool2d = "tosa.max_pool2d" in TOSA {
        operands: (input: TENSOR_4D),
        attributes: (kernel: I64x2, stride: I64x2, pad: I64x4, nan_mode: Defaulted<NanPropagation>),
        results: (output: TENSOR_4D),
        traits: PURE,
        format: FORMAT,
        interfaces: [Latitude = Latitude::ZeroSigns],
        verify: |op: MaxPool2d| {
            verify_same_elements(op.input().ty(), op.ty())?;
            verify_window(*op, op.pooling())
        },
        infer: |op: MaxPool2d| infer(*op, Some(op.pooling())),
        evaluate: |op: MaxPool2d, eval: &mut Eval| {
            evaluate_maximum(*op, op.pooling(), op.nan_mode(), eval)
        },
        rules: [max_pool_of_one_pixel, absorb_pad_into_max_pool],
        peepholes: [maximum_of_each_pixel, absorb_infinite_pad],
    }
}

op! {
    /// A `tosa.avg_pool2d` whose window is given by shapes.
    AvgPool2dAdaptive = "tosa.avg_pool2d_adaptive" in TOSA {
        operands: (
            input: TENSOR_4D,
            input_zp: SCALAR_INT_OR_FLOAT,
            output_zp: SCALAR_INT_OR_FLOAT,
            kernel: SHAPE_2,
            stride: SHAPE_2,
            pad: SHAPE_4,
        ),
        attributes: (acc_type: Accumulator),
        results: (output: TENSOR_4D),
        traits: PURE | CHECKS_CONSTANTS | SINCE_24,
        format: FORMAT,
        interfaces: [Latitude = Latitude::Rounding],
        verify: |op: AvgPool2dAdaptive| {
            verify_adaptive_window(*op)?;
            verify_average(*op, op.acc_type())
        },
        infer: |op: Op| infer(op, constant_pooling(op)),
        evaluate: |op: AvgPool2dAdaptive, eval: &mut Eval| {
            evaluate_average(*op, given_pooling(eval)?, op.acc_type(), eval)
        },
        peepholes: [fix_average_pool_window],
    }
}

op! {
    /// A `tosa.max_pool2d` whose window is given by shapes.
    MaxPool2dAdaptive = "tosa.max_pool2d_adaptive" in TOSA {
        operands: (input: TENSOR_4D, kernel: SHAPE_2, stride: SHAPE_2, pad: SHAPE_4),
        attributes: (nan_mode: Defaulted<NanPropagation>),
        results: (output: TENSOR_4D),
        traits: PURE | CHECKS_CONSTANTS | SINCE_24,
        format: FORMAT,
        interfaces: [Latitude = Latitude::ZeroSigns],
        verify: |op: MaxPool2dAdaptive| {
            verify_same_elements(op.input().ty(), op.ty())?;
            verify_adaptive_window(*op)
        },
        infer: |op: Op| infer(op, constant_pooling(op)),
        evaluate: |op: MaxPool2dAdaptive, eval: &mut Eval| {
            evaluate_maximum(*op, given_pooling(eval)?, op.nan_mode(), eval)
        },
        peepholes: [fix_max_pool_window],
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

/// The window that an adaptive pool's last three operands give, if they are all known.
fn pooling_of(mut backwards: impl Iterator<Item = Option<Shape>>) -> Option<Pooling> {
    Some(Pooling {
        pad: backwards.next()??[..].try_into().ok()?,
        stride: backwards.next()??[..].try_into().ok()?,
        kernel: backwards.next()??[..].try_into().ok()?,
    })
}

pub(super) fn constant_pooling(op: Op<'_>) -> Option<Pooling> {
    pooling_of(op.operands().rev().map(constant_shape))
}

fn given_pooling(eval: &Eval) -> Result<Pooling, Fault> {
    let pooling = pooling_of(eval.all_operands().iter().rev().map(extents_of));
    pooling.ok_or(Fault::undefined("a window has the wrong number of sizes"))
}

fn travel(op: Op<'_>, Pooling { kernel, stride, pad }: Pooling, axis: usize) -> Option<Travel> {
    let extents = [extent(op.operand(0).ty(), axis), kernel[axis - 1]];
    Travel::of_kernel(extents, pad.as_chunks().0[axis - 1], stride[axis - 1], 1)
}

/// Whether every window reaches the image.
pub(super) fn pads_less_than(kernel: [i64; 2], [top, bottom, left, right]: [i64; 4]) -> bool {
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

fn verify_adaptive_window(op: Op<'_>) -> Verified {
    verify_shape_operands(op)?;
    for (shape, (name, least)) in
        op.operands().rev().zip([("pad", 0), ("stride", 1), ("kernel", 1)])
    {
        verify_at_least(name, &constant_shape(shape).unwrap_or_default(), least)?;
    }
    constant_pooling(op).map_or(Ok(()), |pooling| verify_window(op, pooling))
}

fn verify_average(op: Op<'_>, accumulator: Type) -> Verified {
    verify_accumulator(op, accumulator)?;
    verify_not_block_scaled(op)?;
    if op.version() >= Version::Llvm24 {
        verify_same_elements(op.operand(0).ty(), op.ty())?;
    }
    let input = stored_element(op.operand(0).ty());
    let is_suitable = match input.float_format() {
        Some(FloatFormat::F16) => accumulator == input || accumulator == Type::F32,
        Some(FloatFormat::BF16 | FloatFormat::F32) => accumulator == Type::F32,
        _ => !input.is_int() || accumulator == Type::I32,
    };
    ensure!(is_suitable, "cannot sum an input of {input} in {accumulator}");
    verify_zero_point(input, op.operand(1))?;
    verify_zero_point(op.ty(), op.operand(2))
}

fn infer(op: Op<'_>, pooling: Option<Pooling>) -> InferredTypes {
    let input = op.operand(0).ty();
    let along =
        |axis| pooling.and_then(|own| travel(op, own, axis)).map_or(DYNAMIC, Travel::extent);
    inferred(op.ty(), Some([extent(input, 0), along(1), along(2), extent(input, 3)]))
}

/// Accounts for the work of a pool, which must keep its input's type.
fn prepare(op: Op<'_>, pooling: Pooling, eval: &Eval) -> Result<(), Fault> {
    if stored_element(op.operand(0).ty()) != stored_element(op.ty()) {
        return Err(Fault::undefined("a pool cannot change the type of its elements"));
    }
    let [input] = eval.operands();
    eval.charge(pooling.work(input.shape()))
}

fn evaluate_average(op: Op<'_>, pooling: Pooling, sum: Type, eval: &mut Eval) -> Evaluated {
    let [input, input_zp, output_zp] = eval.operands();
    prepare(op, pooling, eval)?;
    let output_zero_point = zero_point_of(op.ty(), output_zp)?;
    let pool = AveragePool { pooling, accumulator: eval.element(sum)?, output_zero_point };
    one(pool.apply(quantized(op.operand(0).ty(), input, input_zp)?, eval.context()))
}

fn evaluate_maximum(
    op: Op<'_>,
    pooling: Pooling,
    nans: NanPropagation,
    eval: &mut Eval,
) -> Evaluated {
    let [input] = eval.operands();
    prepare(op, pooling, eval)?;
    let order = Order { signed: is_signed(op.ty()), nans: nans.into() };
    one(MaxPool { pooling, order }.apply(input, eval.context()))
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
