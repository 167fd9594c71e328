//! The draft's ops on blocks of narrow numbers that share a scale. They are not evaluated.

use foldir_ir::{
    DYNAMIC, InferredTypes, Shape, Type, Verified, ensure, extents_agree, op, shapes_agree,
};
use smallvec::smallvec;

use crate::constraints::{
    BLOCK_DATA, BLOCK_DATA_3D, BLOCK_SCALE, BLOCK_SCALE_3D, FORMAT_WITH_ENUMS, TENSOR_3D,
    TENSOR_WITH_AXIS,
};
use crate::extent::{
    common_extent, extent, first_known, known, shaped_like_input, tensor_like, verify_same_elements,
};
use crate::{BlockSize, TOSA};

op! {
    /// Multiplies each block along the last axis by its scale.
    CastFromBlockScaled = "tosa.cast_from_block_scaled" in TOSA {
        operands: (input_data: BLOCK_DATA, input_scale: BLOCK_SCALE),
        attributes: (block_size: BlockSize),
        results: (output_data: TENSOR_WITH_AXIS),
        traits: PURE,
        format: FORMAT_WITH_ENUMS,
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
        format: FORMAT_WITH_ENUMS,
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
        format: FORMAT_WITH_ENUMS,
        verify: verify_matmul,
        infer: infer_matmul,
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
    last.map_or(Ok(()), |&last| verify_whole_blocks(last, size))
}

fn verify_scales(data: Type, scales: Type, size: BlockSize) -> Verified {
    let shapes = scales_shape(data, size).zip(scales.shape());
    ensure!(
        shapes.is_none_or(|(needed, given)| shapes_agree(&needed, given)),
        "needs one scale for each block of {data}, not {scales}"
    );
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
    Some(smallvec![op.ty().with_shape(&shape)])
}
