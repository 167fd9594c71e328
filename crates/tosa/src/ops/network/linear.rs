//! How convolutions and matrix products are linear in their operands.

use foldir_ir::{DYNAMIC, Linear, Op, Shape, Subscripts, Summand, Type};

use crate::common::extent::extent;
use crate::{DepthwiseConv2d, MatMulT, MatrixProduct, TransposeConv2d};

/// The loops of a convolution. Those of the kernel come after them.
const BATCH: usize = 0;
const INPUT_CHANNEL: usize = 1;
const OUTPUT_CHANNEL: usize = 2;
const KERNEL: usize = 3;

/// The subscripts of images with this many spatial axes, and then the loops `channels`.
fn images(spatial: usize, channels: &[usize]) -> Subscripts {
    let windows = std::iter::repeat_n(None, spatial);
    Subscripts::by(
        [Some(BATCH)].into_iter().chain(windows).chain(channels.iter().map(|&c| Some(c))),
    )
}

pub(super) fn convolution(op: Op<'_>) -> Option<Linear> {
    let (&channels, outer) = op.ty().shape()?.split_last()?;
    let spatial = outer.len() - 1;
    let kernel = KERNEL..KERNEL + spatial;
    let (weight, bias, result) = if op.is::<DepthwiseConv2d>() {
        // The result's channels are `[C, M]` in one axis.
        let (both, split) =
            ([INPUT_CHANNEL, OUTPUT_CHANNEL], [2, 3].map(|axis| extent(op.operand(1).ty(), axis)));
        let shape: Shape = outer.iter().copied().chain(split).collect();
        let bias = Subscripts::by(both).reshaped(&split);
        (Subscripts::by(kernel.chain(both)), bias, images(spatial, &both).reshaped(&shape))
    } else {
        let weight =
            Subscripts::by([OUTPUT_CHANNEL].into_iter().chain(kernel).chain([INPUT_CHANNEL]));
        (weight, Subscripts::by([OUTPUT_CHANNEL]), images(spatial, &[OUTPUT_CHANNEL]))
    };
    let pad = op.attribute("pad").and_then(|pad| pad.as_dense_array(Type::I64));
    let has_gaps = op.is::<TransposeConv2d>() || pad?.iter().any(|&side| side != 0);
    let product =
        Summand { has_gaps, ..Summand::of([(0, images(spatial, &[INPUT_CHANNEL])), (1, weight)]) };
    let bias = if channels == DYNAMIC { bias } else { bias.stretched(&[channels]) };
    Some(Linear::new(result, [product, Summand::of([(2, bias)])]))
}

pub(super) fn matrix_product(op: MatrixProduct<'_>) -> Option<Linear> {
    let batches = op.ty().rank()?.checked_sub(2)?;
    let [row, column, depth] = [0, 1, 2].map(|index| batches + index);
    let matrices = |rank: usize, loops: [usize; 2]| {
        Some(Subscripts::by(((batches + 2).checked_sub(rank)?..batches).chain(loops)))
    };
    let a = matrices(op.a().ty().rank()?, [row, depth])?;
    let b = matrices(
        op.b().ty().rank()?,
        if op.is::<MatMulT>() { [column, depth] } else { [depth, column] },
    )?;
    Some(Linear::new(Subscripts::by(0..batches + 2), [Summand::of([(0, a), (1, b)])]))
}
