//! Work that a convolution or a pool can take over, or that it need not do.

use foldir_ir::{Matched, Op, Rewrite, require};
use foldir_numeric::{Element, FloatOp, IntOp, NoWrap, Pooling, Rounding};

use super::pool::{constant_pooling, pads_less_than};
use crate::common::extent::extent;
use crate::common::window::AbsorbablePad;
use crate::{
    Add, AvgPool2d, AvgPool2dAdaptive, Binary, Conv3d, MaxPool2d, MaxPool2dAdaptive,
    NanPropagation, PlanarConvolution, TransposeConv2d,
};

/// `conv(x, w, 0) + c` → `conv(x, w, c)`, and likewise for `-`. For integers any bias will do
pub(crate) fn offset_into_bias(op: Binary, rewrite: &mut Rewrite) -> Matched {
    let is_convolution =
        |op: &Op| op.is::<PlanarConvolution>() || op.is::<Conv3d>() || op.is::<TransposeConv2d>();
    let convolution = op.lhs().defining_op().filter(is_convolution)?;
    require(op.lhs().has_one_use() && op.lhs().ty() == op.ty())?;
    // Sinking it into a loop would repeat it.
    require(convolution.block() == op.block())?;
    let (ty, bias) = (op.ty(), convolution.operand(2));
    let [ref others @ .., count] = *op.rhs().ty().shape()? else { return None };
    require(others.iter().all(|&extent| extent == 1) && bias.ty().element() == ty.element())?;
    require(count == 1 || count == extent(ty, others.len()))?;
    let (old, offset) = (bias.constant()?, op.rhs().constant()?.reshape(&[count as usize]).ok()?);
    let (signed, nearest) = (NoWrap::reading(true), Rounding::NearestEven);
    let new = match (old.element(), op.is::<Add>()) {
        (Element::Complex(_), _) => return None,
        (Element::Float(format), _) if !format.is_zero(&old.splat_value()?) => return None,
        (Element::Float(_), true) => FloatOp::Add(nearest).apply(&old, &offset, rewrite.context()),
        (Element::Float(_), false) => FloatOp::Sub(nearest).apply(&old, &offset, rewrite.context()),
        (Element::Int(_), true) => {
            IntOp::Add(signed).apply_strictly(&old, &offset, rewrite.context())
        }
        (Element::Int(_), false) => {
            IntOp::Sub(signed).apply_strictly(&old, &offset, rewrite.context())
        }
    };
    let new = new.ok()?;
    let mut biased = convolution.to_new();
    biased.operands[2] = rewrite.constant(bias.ty().with_extents(new.shape())?, new)?.id();
    rewrite.replace_with(biased)?;
    rewrite.erase(convolution)
}

fn is_one_pixel(kernel: [i64; 2], stride: [i64; 2]) -> bool {
    kernel == [1, 1] && stride == [1, 1]
}

/// `max_pool2d(x)` → `x`, if each window is one pixel
pub(super) fn maximum_of_each_pixel(op: MaxPool2d, rewrite: &mut Rewrite) -> Matched {
    require(is_one_pixel(op.kernel(), op.stride()))?;
    rewrite.replace(op.input())
}

/// `avg_pool2d(x)` → `x`, if each window is one integer and the zero point stays
pub(super) fn mean_of_each_pixel(op: AvgPool2d, rewrite: &mut Rewrite) -> Matched {
    // A sum of floats starts from +0, and so turns -0 into +0.
    require(is_one_pixel(op.kernel(), op.stride()) && !op.ty().element().is_float())?;
    require(op.input_zp().splat_bits()? == op.output_zp().splat_bits()?)?;
    rewrite.replace(op.input())
}

/// `max_pool2d(pad(x, -∞))` → `max_pool2d(x)` with more padding of its own, if NaNs propagate
pub(super) fn absorb_infinite_pad(op: MaxPool2d, rewrite: &mut Rewrite) -> Matched {
    let AbsorbablePad { input, fill, padding } = AbsorbablePad::find(op.input(), op.pad())?;
    require(fill.splat_bits()? == op.ty().element().float_format()?.infinity(true)?)?;
    let (kernel, nans) = (op.kernel(), op.nan_mode());
    require(nans == NanPropagation::Propagate && pads_less_than(kernel, padding))?;
    rewrite.replace_with(MaxPool2d::new(input, kernel, op.stride(), padding, nans, op.ty()))
}

/// `max_pool2d_adaptive(x, constants…)` → `max_pool2d(x)`
pub(super) fn fix_max_pool_window(op: MaxPool2dAdaptive, rewrite: &mut Rewrite) -> Matched {
    let Pooling { kernel, stride, pad } = constant_pooling(*op)?;
    rewrite.replace_with(MaxPool2d::new(op.input(), kernel, stride, pad, op.nan_mode(), op.ty()))
}

/// `avg_pool2d_adaptive(x, constants…)` → `avg_pool2d(x)`
pub(super) fn fix_average_pool_window(op: AvgPool2dAdaptive, rewrite: &mut Rewrite) -> Matched {
    let Pooling { kernel, stride, pad } = constant_pooling(*op)?;
    let (input, from, to, sum) = (op.input(), op.input_zp(), op.output_zp(), op.acc_type());
    rewrite.replace_with(AvgPool2d::new(input, from, to, kernel, stride, pad, sum, op.ty()))
}
