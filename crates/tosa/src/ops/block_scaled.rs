//! The draft's ops on blocks of narrow numbers that share a scale. They are not evaluated.

use foldir_ir::{
    DYNAMIC, InferredTypes, Op, Operands, Shape, Type, Verified, ensure, extents_agree, op,
    shapes_agree,
};
use smallvec::smallvec;

use crate::common::checks::{verify_at_least, verify_same_elements, verify_shape_operands};
use crate::common::extent::{common_extent, constant_shape, extent, first_known, known};
use crate::common::inference::{inferred, shaped_like_input, tensor_like};
use crate::common::window::Travel;
use crate::constraints::{
    BLOCK_DATA, BLOCK_DATA_3D, BLOCK_DATA_4D, BLOCK_SCALE, BLOCK_SCALE_3D, BLOCK_SCALE_4D, FORMAT,
    INDEX_TENSOR_2D, SCALAR_I32, SHAPE, SHAPE_2, SHAPE_4, TENSOR, TENSOR_1D, TENSOR_3D, TENSOR_4D,
    TENSOR_WITH_AXIS,
};
use crate::ops::layout::gather::verify_runs;
use crate::{BlockSize, TOSA, shape_rank};

op! {
    /// Multiplies each block along the last axis by its scale.
    CastFromBlockScaled = "tosa.cast_from_block_scaled" in TOSA {
        operands: (input_data: BLOCK_DATA, input_scale: BLOCK_SCALE),
        attributes: (block_size: BlockSize),
        results: (output_data: TENSOR_WITH_AXIS),
        traits: PURE,
        format: FORMAT,
        verify: |op: CastFromBlockScaled| {
            let data = op.input_data().ty();
            verify_cast(data, op.ty(), op.block_size())?;
            verify_scales(data, op.input_scale().ty(), op.block_size())
        },
        infer: shaped_like_input,
    }
}

op! {
    /// Finds a scale for each block along the last axis, and divides the block by it.
    CastToBlockScaled = "tosa.cast_to_block_scaled" in TOSA {
        operands: (input_data: TENSOR_WITH_AXIS),
        attributes: (block_size: BlockSize),
        results: (output_data: BLOCK_DATA, output_scale: BLOCK_SCALE),
        traits: PURE,
        format: FORMAT,
        verify: |op: CastToBlockScaled| {
            verify_cast(op.input_data().ty(), op.ty(), op.block_size())?;
            verify_scales(op.ty(), op.output_scale().ty(), op.block_size())
        },
        infer: |op: CastToBlockScaled| {
            let input = op.input_data().ty();
            let scales = scales_shape(input, op.block_size());
            let scales = tensor_like(op.output_scale().ty(), scales.as_deref());
            Some(smallvec![tensor_like(op.ty(), input.shape()), scales])
        },
    }
}

op! {
    /// `[N, H, C]` times the transpose of `[D, W, C]`, where `D` is `N` or 1.
    MatmulTBlockScaled = "tosa.matmul_t_block_scaled" in TOSA {
        operands: (
            a_data: BLOCK_DATA_3D,
            a_scale: BLOCK_SCALE_3D,
            b_data: BLOCK_DATA_3D,
            b_scale: BLOCK_SCALE_3D,
        ),
        attributes: (block_size: BlockSize),
        results: (output_data: TENSOR_3D),
        traits: PURE,
        format: FORMAT,
        verify: verify_matmul,
        infer: infer_matmul,
    }
}

op! {
    /// A `tosa.conv2d` of block-scaled `[N, H, W, IC]` images and `[OC, KH, KW, IC]` weights.
    Conv2dBlockScaled = "tosa.conv2d_block_scaled" in TOSA {
        operands: (
            input_data: BLOCK_DATA_4D,
            input_scale: BLOCK_SCALE_4D,
            weight_data: BLOCK_DATA_4D,
            weight_scale: BLOCK_SCALE_4D,
            bias: TENSOR_1D,
            pad: SHAPE_4,
            stride: SHAPE_2,
            dilation: SHAPE_2,
        ),
        attributes: (block_size: BlockSize),
        results: (output: TENSOR_4D),
        traits: PURE | CHECKS_CONSTANTS | SINCE_24,
        format: FORMAT,
        verify: verify_convolution,
    }
}

op! {
    /// A `tosa.reshape` of numbers and, unless the block size is 1, of their scales.
    ReshapeBlockScaled = "tosa.reshape_block_scaled" in TOSA {
        operands: (inputs: [TENSOR], shape: SHAPE),
        attributes: (block_size: BlockSize),
        results: (outputs: [TENSOR]),
        traits: PURE | CHECKS_CONSTANTS | SINCE_24,
        format: FORMAT,
        verify: verify_reshape,
    }
}

op! {
    /// A `tosa.row_gather` of numbers and, unless the block size is 1, of their scales.
    RowGatherBlockScaled = "tosa.row_gather_block_scaled" in TOSA {
        operands: (values: [TENSOR_3D], indices: INDEX_TENSOR_2D, row_count: SCALAR_I32),
        attributes: (block_size: BlockSize),
        results: (outputs: [TENSOR_3D]),
        traits: PURE | CHECKS_CONSTANTS | SINCE_24,
        format: FORMAT,
        verify: |op: RowGatherBlockScaled| {
            verify_moved(*op, op.values(), op.block_size())?;
            op.values().zip(op.outputs()).try_for_each(|(values, output)| {
                verify_runs(values.ty(), op.indices().ty(), op.row_count(), output.ty())
            })
        },
    }
}

fn blocks(extent: i64, size: BlockSize) -> i64 {
    known(extent).map_or(DYNAMIC, |extent| extent / size as i64)
}

fn scales_shape(data: Type, size: BlockSize) -> Option<Shape> {
    let (&last, leading) = data.shape()?.split_last()?;
    Some(leading.iter().copied().chain([blocks(last, size)]).collect())
}

fn verify_whole_blocks(extent: i64, size: BlockSize) -> Verified {
    ensure!(size == BlockSize::ThirtyTwo, "needs blocks of 32");
    let size = size as i64;
    ensure!(
        known(extent).is_none_or(|extent| extent % size == 0),
        "cannot divide {extent} elements into blocks of {size}"
    );
    Ok(())
}

fn verify_cast(input: Type, output: Type, size: BlockSize) -> Verified {
    ensure!(input.shape_agrees_with(output), "cannot change the shape of {input} to {output}");
    let last = input.shape().and_then(<[i64]>::last);
    verify_whole_blocks(last.copied().unwrap_or(DYNAMIC), size)
}

fn verify_scales(data: Type, scales: Type, size: BlockSize) -> Verified {
    let shapes = scales_shape(data, size).zip(scales.shape());
    ensure!(
        shapes.is_none_or(|(needed, given)| shapes_agree(&needed, given)),
        "needs one scale for each block of {data}, not {scales}"
    );
    Ok(())
}

/// Checks that `scales` has one element for each whole block of `data`.
fn verify_blocks(data: Type, scales: Type, size: BlockSize) -> Verified {
    verify_cast(data, data, size)?;
    verify_scales(data, scales, size)
}

/// Checks an op that gives back its `inputs`, numbers and perhaps scales, in another layout.
fn verify_moved(op: Op<'_>, inputs: Operands<'_>, size: BlockSize) -> Verified {
    let count = if size == BlockSize::One { 1 } else { 2 };
    ensure!(
        inputs.len() == count && op.results().len() == count,
        "needs {count} tensors in and out for blocks of {}",
        size as u32
    );
    for (input, output) in inputs.types().zip(op.results()) {
        verify_same_elements(input, output.ty())?;
    }
    if count == 2 {
        verify_blocks(op.operand(0).ty(), op.operand(1).ty(), size)?;
        verify_blocks(op.ty(), op.result_at(1).ty(), size)?;
    }
    Ok(())
}

fn verify_reshape(op: ReshapeBlockScaled) -> Verified {
    verify_shape_operands(*op)?;
    verify_moved(*op, op.inputs(), op.block_size())?;
    let (input, ty) = (op.operand(0).ty(), op.ty());
    let counts = input.element_count().zip(ty.element_count());
    let fits = input.element() == ty.element() && counts.is_none_or(|(from, to)| from == to);
    ensure!(fits, "cannot reshape {input} to {ty}");
    let sizes = constant_shape(op.shape()).filter(|_| shape_rank(op.shape().ty()) != Some(0));
    let fits = sizes.zip(ty.shape()).is_none_or(|(sizes, shape)| shapes_agree(&sizes, shape));
    ensure!(fits, "cannot give {ty} from its shape operand");
    Ok(())
}

fn verify_convolution(op: Conv2dBlockScaled) -> Verified {
    let (input, weight, bias, ty) =
        (op.input_data().ty(), op.weight_data().ty(), op.bias().ty(), op.ty());
    verify_shape_operands(*op)?;
    verify_same_elements(input, weight)?;
    verify_same_elements(bias, ty)?;
    verify_blocks(input, op.input_scale().ty(), op.block_size())?;
    verify_blocks(weight, op.weight_scale().ty(), op.block_size())?;
    common_extent("batch", &[extent(input, 0), extent(ty, 0)])?;
    common_extent("number of input channels", &[extent(input, 3), extent(weight, 3)])?;
    let biases = Some(extent(bias, 0)).filter(|&biases| biases != 1).unwrap_or(DYNAMIC);
    common_extent("number of output channels", &[extent(weight, 0), biases, extent(ty, 3)])?;
    let lists = [op.pad(), op.stride(), op.dilation()].map(constant_shape);
    for (list, (name, least)) in lists.iter().zip([("pad", 0), ("stride", 1), ("dilation", 1)]) {
        verify_at_least(name, list.as_deref().unwrap_or_default(), least)?;
    }
    let [Some(pad), Some(stride), Some(dilation)] = lists else { return Ok(()) };
    for (at, ((&pad, stride), dilation)) in
        pad.as_chunks().0.iter().zip(stride).zip(dilation).enumerate()
    {
        let extents = [input, weight].map(|ty| extent(ty, at + 1));
        if let Some(travel) = Travel::of_kernel(extents, pad, stride, dilation) {
            travel.verify(at + 1, extent(ty, at + 1))?;
        }
    }
    Ok(())
}

/// The extent along `axis` of each operand.
fn extents(op: MatmulTBlockScaled, axis: usize) -> [i64; 4] {
    [0, 1, 2, 3].map(|index| extent(op.operand(index).ty(), axis))
}

fn verify_matmul(op: MatmulTBlockScaled) -> Verified {
    verify_same_elements(op.a_data().ty(), op.b_data().ty())?;
    let [batches, rows, [a, a_scale, b, b_scale]] = [0, 1, 2].map(|axis| extents(op, axis));
    let (a_batches, b_batches) =
        (common_extent("batch", &batches[..2])?, common_extent("batch", &batches[2..])?);
    ensure!(
        b_batches == 1 || extents_agree(a_batches, b_batches),
        "cannot multiply {a_batches} matrices by {b_batches}"
    );
    let channels = common_extent("number of channels", &[a, b])?;
    verify_whole_blocks(channels, op.block_size())?;
    common_extent("number of blocks", &[blocks(channels, op.block_size()), a_scale, b_scale])?;
    common_extent("batch", &[first_known(&batches), extent(op.ty(), 0)])?;
    common_extent("height", &[rows[0], rows[1], extent(op.ty(), 1)])?;
    common_extent("width", &[rows[2], rows[3], extent(op.ty(), 2)]).map(drop)
}

fn infer_matmul(op: MatmulTBlockScaled) -> InferredTypes {
    let (mut batches, rows) = (extents(op, 0), extents(op, 1));
    batches[2..].iter_mut().filter(|batches| **batches == 1).for_each(|one| *one = DYNAMIC);
    let shape = [&batches[..], &rows[..2], &rows[2..]].map(first_known);
    inferred(op.ty(), Some(shape))
}
