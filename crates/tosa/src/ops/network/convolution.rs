//! Convolutions.

use foldir_ir::{
    Attribute, Bool, DYNAMIC, Eval, Evaluated, Implied, InferredTypes, Latitude, Linear, Matched,
    Op, Rewrite, Shape, Type, Verified, Version, ensure, extents_agree, one, op, ops, require,
};
use foldir_numeric::{Convolution, ConvolutionKind, FloatFormat};
use smallvec::smallvec;

use super::linear;
use crate::common::checks::{verify_accumulator, verify_at_least};
use crate::common::extent::{extent, first_known, known};
use crate::common::inference::inferred;
use crate::common::window::{AbsorbablePad, Travel};
use crate::common::zero_point::{
    constant_zero_point, quantized, signed_element, verify_zero_point,
};
use crate::constraints::{FORMAT, SCALAR_INT_OR_FLOAT, TENSOR_1D, TENSOR_4D, TENSOR_5D};
use crate::types::block_scaled::is_block_scaled;
use crate::types::stored_element;
use crate::{Accumulator, I64x2, I64x3, I64x4, I64x6, TOSA};

ops! {
    /// A convolution of `[N, H, W, C]` images, plus a bias.
    PlanarConvolution in TOSA {
        operands: (
            input: TENSOR_4D,
            weight: TENSOR_4D,
            bias: TENSOR_1D,
            input_zp: SCALAR_INT_OR_FLOAT,
            weight_zp: SCALAR_INT_OR_FLOAT,
        ),
        attributes: (
            pad: I64x4,
            stride: I64x2,
            dilation: I64x2,
            acc_type: Accumulator,
            local_bound: Implied<Bool>,
        ),
        results: (output: TENSOR_4D),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [Latitude = Latitude::Rounding, Linear: linear::convolution],
        verify: verify,
        infer: infer,
        evaluate: evaluate,
        rules: [absorb_pad_into_convolution],
    }
    /// Each output channel sums over all input channels. The weights are `[OC, KH, KW, IC]`.
    Conv2d = "tosa.conv2d" {}
    /// Each input channel gives `M` output channels. The weights are `[KH, KW, C, M]`.
    DepthwiseConv2d = "tosa.depthwise_conv2d" {}
}

op! {
    /// A convolution of `[N, D, H, W, C]` volumes with `[OC, KD, KH, KW, IC]` weights, plus a bias.
    Conv3d = "tosa.conv3d" in TOSA {
        operands: (
            input: TENSOR_5D,
            weight: TENSOR_5D,
            bias: TENSOR_1D,
            input_zp: SCALAR_INT_OR_FLOAT,
            weight_zp: SCALAR_INT_OR_FLOAT,
        ),
        attributes: (
            pad: I64x6,
            stride: I64x3,
            dilation: I64x3,
            acc_type: Accumulator,
            local_bound: Implied<Bool>,
        ),
        results: (output: TENSOR_5D),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [Latitude = Latitude::Rounding, Linear: linear::convolution],
        verify: verify,
        infer: infer,
        evaluate: evaluate,
        peepholes: [absorb_pad_into_volume],
    }
}

op! {
    /// Spreads each pixel over the output through `[OC, KH, KW, IC]` weights, and adds a bias.
    TransposeConv2d = "tosa.transpose_conv2d" in TOSA {
        operands: (
            input: TENSOR_4D,
            weight: TENSOR_4D,
            bias: TENSOR_1D,
            input_zp: SCALAR_INT_OR_FLOAT,
            weight_zp: SCALAR_INT_OR_FLOAT,
        ),
        attributes: (
            out_pad: I64x4,
            stride: I64x2,
            acc_type: Accumulator,
            local_bound: Implied<Bool>,
        ),
        results: (output: TENSOR_4D),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [Latitude = Latitude::Rounding, Linear: linear::convolution],
        verify: verify,
        infer: infer,
        evaluate: evaluate,
    }
}

/// The attributes and types of any convolution.
struct Parts<'a> {
    kind: ConvolutionKind,
    pad: &'a [i64],
    stride: &'a [i64],
    dilation: &'a [i64],
    accumulator: Type,
    input: Type,
    weight: Type,
    bias: Type,
}

impl<'a> Parts<'a> {
    fn of(op: Op<'a>) -> Self {
        let array = |name| op.attribute(name).and_then(|list| list.as_dense_array(Type::I64));
        let kind = match op.def() {
            def if def == DepthwiseConv2d::DEF => ConvolutionKind::Depthwise,
            def if def == TransposeConv2d::DEF => ConvolutionKind::Transposed,
            _ => ConvolutionKind::Dense,
        };
        let Some(&Attribute::Type(accumulator)) = op.attribute("acc_type") else {
            unreachable!("the op's attributes have been verified")
        };
        Self {
            kind,
            pad: array("pad").or_else(|| array("out_pad")).unwrap_or_default(),
            stride: array("stride").unwrap_or_default(),
            dilation: array("dilation").unwrap_or_default(),
            accumulator,
            input: op.operand(0).ty(),
            weight: op.operand(1).ty(),
            bias: op.operand(2).ty(),
        }
    }

    /// The extent of the kernel along a spatial dimension, and the padding there.
    fn kernel(&self, dimension: usize) -> (i64, [i64; 2]) {
        let axis = dimension + usize::from(self.kind != ConvolutionKind::Depthwise);
        (extent(self.weight, axis), self.pad.as_chunks().0[dimension])
    }

    fn travel(&self, dimension: usize) -> Option<Travel> {
        let (input, stride) = (extent(self.input, dimension + 1), self.stride[dimension]);
        let (kernel, pad) = self.kernel(dimension);
        if self.kind != ConvolutionKind::Transposed {
            return Travel::of_kernel([input, kernel], pad, stride, self.dilation[dimension]);
        }
        let [input, kernel, before, after, stride] =
            [known(input)?, known(kernel)?, pad[0], pad[1], stride].map(i128::from);
        Some(Travel { distance: (input - 1) * stride + before + after + kernel - 1, step: 1 })
    }

    fn verify_element_types(&self, result: Type, version: Version) -> Verified {
        use FloatFormat::{BF16, F8E4M3, F8E4M3FN, F8E5M2, F16, F32};
        let [input, weight, bias, result] =
            [self.input, self.weight, self.bias, result].map(stored_element);
        ensure!(
            bias == result || !bias.is_float() || !result.is_float(),
            "cannot add a bias of {bias} to a result of {result}"
        );
        let is_fp8 = |ty: Type| matches!(ty.float_format(), Some(F8E5M2 | F8E4M3FN));
        let is_real = |ty: Type| ty.is_float() || is_block_scaled(ty);
        let may_mix = version >= Version::Llvm24 || !(is_fp8(input) || is_fp8(weight));
        ensure!(
            input == weight || (is_real(input) == is_real(weight) && may_mix),
            "cannot multiply an input of {input} by weights of {weight}"
        );
        let accumulator = self.accumulator;
        let is_suitable = match (input.float_format(), input.width()) {
            _ if version >= Version::Llvm24 => true,
            (None, Some(8)) => accumulator == Type::I32,
            (None, Some(16)) => accumulator.width() == Some(48),
            (Some(F8E5M2 | F8E4M3), _) => accumulator.float_format() == Some(F16),
            (Some(F16), _) => accumulator.is_float(),
            (Some(BF16 | F32), _) => accumulator == Type::F32,
            _ => true,
        };
        ensure!(is_suitable, "cannot sum an input of {input} in {accumulator}");
        Ok(())
    }

    fn verify_padding(&self) -> Verified {
        if self.kind != ConvolutionKind::Transposed {
            return verify_at_least("pad", self.pad, 0);
        }
        for (kernel, pad) in [0, 1].map(|dimension| self.kernel(dimension)) {
            if let Some(kernel) = known(kernel) {
                verify_at_least("out_pad", &pad, 1 - kernel)?;
            }
        }
        Ok(())
    }
}

fn verify(op: Op<'_>) -> Verified {
    let (parts, result) = (Parts::of(op), op.ty());
    verify_accumulator(op, parts.accumulator)?;
    parts.verify_element_types(result, op.version())?;
    verify_zero_point(parts.input, op.operand(3))?;
    verify_zero_point(parts.weight, op.operand(4))?;
    parts.verify_padding()?;
    verify_at_least("stride", parts.stride, 1)?;
    verify_at_least("dilation", parts.dilation, 1)?;
    let Some([_, image @ .., channels]) = result.shape() else { return Ok(()) };
    for (dimension, &extent) in image.iter().enumerate() {
        parts.travel(dimension).map_or(Ok(()), |travel| travel.verify(dimension + 1, extent))?;
    }
    let biases = extent(parts.bias, 0);
    ensure!(
        biases == 1 || extents_agree(biases, *channels),
        "has {biases} biases for {channels} channels"
    );
    Ok(())
}

fn infer(op: Op<'_>) -> InferredTypes {
    let parts = Parts::of(op);
    let channels = if parts.kind == ConvolutionKind::Depthwise {
        let inputs = known(first_known(&[extent(parts.input, 3), extent(parts.weight, 2)]));
        inputs.and_then(|inputs| inputs.checked_mul(known(extent(parts.weight, 3))?))
    } else {
        known(extent(parts.weight, 0))
    };
    let channels = channels.or(Some(extent(parts.bias, 0)).filter(|&biases| biases != 1));
    let along = |dimension| parts.travel(dimension).map_or(DYNAMIC, Travel::extent);
    let mut shape: Shape = smallvec![extent(parts.input, 0)];
    shape.extend((0..parts.stride.len()).map(along).chain([channels.unwrap_or(DYNAMIC)]));
    inferred(op.ty(), Some(shape))
}

fn evaluate(op: Op<'_>, eval: &mut Eval<'_>) -> Evaluated {
    let [input, weight, bias, input_zp, weight_zp] = eval.operands();
    let parts @ Parts { kind, pad, stride, dilation, .. } = Parts::of(op);
    let (accumulator, output) = (eval.element(parts.accumulator)?, signed_element(op.ty())?);
    signed_element(parts.bias)?;
    let kernel = Convolution { kind, pad, stride, dilation, accumulator, output };
    eval.charge(kernel.work(input.shape(), weight.shape()))?;
    let input = quantized(parts.input, input, input_zp)?;
    one(kernel.apply(input, quantized(parts.weight, weight, weight_zp)?, bias, eval.context()))
}

/// `conv(pad(x, zero point))` → `conv(x)` with more padding of its own
fn absorb_pad_into_convolution(op: PlanarConvolution, rewrite: &mut Rewrite) -> Matched {
    absorb_pad(*op, op.pad(), rewrite)
}

/// `conv3d(pad(x, zero point))` → `conv3d(x)` with more padding of its own
fn absorb_pad_into_volume(op: Conv3d, rewrite: &mut Rewrite) -> Matched {
    absorb_pad(*op, op.pad(), rewrite)
}

fn absorb_pad<const SIDES: usize>(op: Op, own: [i64; SIDES], rewrite: &mut Rewrite) -> Matched {
    let AbsorbablePad { input, fill, padding } = AbsorbablePad::find(op.operand(0), own)?;
    let fill = constant_zero_point(fill)?;
    require(match op.operand(0).ty().element().is_float() {
        true => fill.is_zero(),
        false => constant_zero_point(op.operand(3))? == fill,
    })?;
    let mut padded = op.to_new();
    padded.operands[0] = input.id();
    padded.set_attribute("pad", Attribute::dense_array(Type::I64, &padding));
    rewrite.replace_with(padded)
}
