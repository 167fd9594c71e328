//! Questions about a memref, none of which touches its elements.

use foldir_arith::index_value;
use foldir_ir::{DYNAMIC, INDEX, Index, Matched, Rewrite, Verified, ensure, op, require};

use crate::MEMREF;
use crate::common::checks::{same_elements, same_space};
use crate::constraints::{BUFFER, STRIDED, WITH_DIMENSIONS, layout_of};

op! {
    /// The extent of dimension `index`.
    Dim = "memref.dim" in MEMREF {
        operands: (source: WITH_DIMENSIONS, index: INDEX),
        results: (result: INDEX),
        traits: PURE,
        format: "attr-dict $source `,` $index `:` type($source)",
        result_name: "dim",
        rules: [static_memref_dim],
    }
}

op! {
    /// The number of dimensions.
    Rank = "memref.rank" in MEMREF {
        operands: (memref: BUFFER),
        results: (result: INDEX),
        traits: PURE,
        format: "$memref attr-dict `:` type($memref)",
        rules: [static_memref_rank],
    }
}

op! {
    /// The address of the buffer, before any offset.
    ExtractAlignedPointer = "memref.extract_aligned_pointer_as_index" in MEMREF {
        operands: (source: BUFFER),
        results: (pointer: INDEX),
        traits: PURE,
        format: "$source `:` type($source) `->` type(results) attr-dict",
        result_name: "intptr",
    }
}

op! {
    /// The buffer that `source` is a view of, and the offset, sizes and strides of the view.
    ExtractStridedMetadata = "memref.extract_strided_metadata" in MEMREF {
        operands: (source: STRIDED),
        results: (base_buffer: STRIDED, offset: INDEX, sizes: [INDEX], strides: [INDEX]),
        traits: PURE,
        format: "$source `:` type($source) `->` type(results) attr-dict",
        verify: verify_metadata,
    }
}

fn verify_metadata(op: ExtractStridedMetadata) -> Verified {
    let (source, base) = (op.source().ty(), op.base_buffer().ty());
    let is_plain = base.rank() == Some(0) && layout_of(base).is_none();
    ensure!(is_plain, "gives a base buffer of rank 0 without a layout, not {base}");
    let has_all = source.rank() == Some(op.sizes().len());
    ensure!(has_all, "gives a size and a stride for each dimension of {source}");
    same_elements(source, base).and(same_space(source, base))
}

/// `dim(m: ?x4, 1)` → `4`
fn static_memref_dim(op: Dim, rewrite: &mut Rewrite) -> Matched {
    let dimension = usize::try_from(op.index().constant_i64()?).ok()?;
    let extent = *op.source().ty().shape()?.get(dimension)?;
    require(extent != DYNAMIC)?;
    let extent = index_value(rewrite, Index::Static(extent));
    rewrite.replace(extent)
}

/// `rank(m: 2x?)` → `2`
fn static_memref_rank(op: Rank, rewrite: &mut Rewrite) -> Matched {
    let rank = index_value(rewrite, Index::Static(op.memref().ty().rank()? as i64));
    rewrite.replace(rank)
}
