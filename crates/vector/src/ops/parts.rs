//! Taking a part out of a vector, and putting one in.

use foldir_ir::{
    ANY, ArrayOf, DYNAMIC, I64, I64Array, INDEX, IndexList, Operands, Type, Verified, Version,
    ensure, op, same,
};

use crate::VECTOR;
use crate::common::shape::{
    Extent, extents, sizes, vector_of, vector_or_scalar, verify_lanes, verify_result,
};
use crate::constraints::{ANY_VECTOR, LANES, ROW, SCALABLE_ROW};

/// The position that stands for poison.
pub(super) const POISON: i64 = -1;

op! {
    /// The element or smaller vector at a position in the leading dimensions.
    Extract = "vector.extract" in VECTOR {
        operands: (source: ANY_VECTOR, position: [INDEX]),
        attributes: (static_position: I64Array),
        results: (result: ANY),
        traits: PURE,
        format: "$source `` index-list($position, $static_position) attr-dict
                 `:` type($result) `from` type($source)",
        verify: verify_extract,
    }
}

op! {
    /// A vector with another element or smaller vector at a position in the leading dimensions.
    Insert = "vector.insert" in VECTOR {
        operands: (value: ANY, destination: ANY_VECTOR = same(result), position: [INDEX]),
        attributes: (static_position: I64Array),
        results: (result: ANY_VECTOR),
        traits: PURE,
        format: "$value `,` $destination index-list($position, $static_position) attr-dict
                 `:` type($value) `into` type($result)",
        verify: verify_insert,
    }
}

op! {
    /// A window on the leading dimensions.
    ExtractSlice = "vector.extract_strided_slice" in VECTOR {
        operands: (source: LANES),
        attributes: (offsets: ArrayOf<I64>, sizes: ArrayOf<I64>, strides: ArrayOf<I64>),
        results: (result: LANES),
        traits: PURE,
        format: "$source `` custom<Attributes>(`,`) `:` type($source) `to` type($result)",
        verify: verify_extract_slice,
    }
}

op! {
    /// A vector with another in a window on its trailing dimensions.
    InsertSlice = "vector.insert_strided_slice" in VECTOR {
        operands: (value: LANES, destination: LANES = same(result)),
        attributes: (offsets: ArrayOf<I64>, strides: ArrayOf<I64>),
        results: (result: LANES),
        traits: PURE,
        format: "$value `,` $destination `` custom<Attributes>(`,`) `:` type($value) `into` type($result)",
        verify: verify_insert_slice,
    }
}

op! {
    /// A run of elements of a scalable vector.
    ScalableExtract = "vector.scalable.extract" in VECTOR {
        operands: (source: SCALABLE_ROW),
        attributes: (start as "pos": I64),
        results: (result: ROW),
        traits: PURE,
        format: "$source `[` $start `]` attr-dict `:` type($result) `from` type($source)",
        verify: |op: ScalableExtract| verify_run(op.ty(), op.start(), op.source().ty()),
    }
}

op! {
    /// A scalable vector with a run of other elements.
    ScalableInsert = "vector.scalable.insert" in VECTOR {
        operands: (value: ROW, destination: SCALABLE_ROW = same(result)),
        attributes: (start as "pos": I64),
        results: (result: SCALABLE_ROW),
        traits: PURE,
        format: "$value `,` $destination `[` $start `]` attr-dict `:` type($value) `into` type($result)",
        verify: |op: ScalableInsert| verify_run(op.value().ty(), op.start(), op.ty()),
    }
}

fn verify_position(numbers: &[i64], values: Operands, part: Type, whole: Type) -> Verified {
    ensure!(!part.is_vector() || part.rank() > Some(0), "needs a scalar in place of {part}");
    IndexList { numbers, values }.verify("positions", numbers.len())?;
    ensure!(numbers.len() <= sizes(whole).len(), "has more positions than {whole} has dimensions");
    for (&at, &size) in numbers.iter().zip(sizes(whole)) {
        ensure!(
            at == DYNAMIC || (POISON..size).contains(&at),
            "has the position {at} outside {whole}"
        );
    }
    Ok(())
}

fn verify_extract(op: Extract) -> Verified {
    let (whole, position) = (op.source().ty(), op.static_position());
    verify_position(position, op.position(), op.ty(), whole)?;
    match &extents(whole)[position.len()..] {
        [] if op.version() < Version::Llvm24 && sizes(op.ty()) == [1] => {
            verify_lanes(op.source(), op.ty())
        }
        rest => verify_result(*op, vector_or_scalar(rest, whole.element())),
    }
}

fn verify_insert(op: Insert) -> Verified {
    let (part, whole, position) = (op.value().ty(), op.ty(), op.static_position());
    verify_position(position, op.position(), part, whole)?;
    ensure!(
        position.len() + sizes(part).len() == sizes(whole).len(),
        "needs a position for each dimension of {whole} that {part} lacks"
    );
    verify_lanes(op.value(), whole)
}

fn verify_strides(strides: &[i64], count: usize) -> Verified {
    ensure!(
        strides.len() == count && strides.iter().all(|&own| own == 1),
        "needs {count} strides of 1"
    );
    Ok(())
}

/// Checks a window on one dimension.
fn verify_window(offset: i64, size: i64, whole: Extent) -> Verified {
    ensure!(
        offset >= 0 && size > 0 && size <= whole.size - offset,
        "cannot fit {size} elements from {offset} in a dimension of {}",
        whole.size
    );
    Ok(())
}

fn verify_extract_slice(op: ExtractSlice) -> Verified {
    let (offsets, sizes, mut kept) = (op.offsets(), op.sizes(), extents(op.source().ty()));
    ensure!(
        offsets.len() == sizes.len() && sizes.len() <= kept.len(),
        "needs as many offsets as sizes, and at most {}",
        kept.len()
    );
    verify_strides(&op.strides(), sizes.len())?;
    for ((offset, size), extent) in offsets.into_iter().zip(sizes).zip(&mut kept) {
        verify_window(offset, size, *extent)?;
        ensure!(
            !extent.is_scalable || size == extent.size,
            "must take all of a scalable dimension"
        );
        extent.size = size;
    }
    verify_result(*op, vector_of(&kept, op.source().ty().element()))
}

fn verify_insert_slice(op: InsertSlice) -> Verified {
    let (offsets, mut part, whole) = (op.offsets(), extents(op.value().ty()), extents(op.ty()));
    ensure!(offsets.len() == whole.len(), "needs {} offsets", whole.len());
    ensure!(part.len() <= whole.len(), "cannot fit {} in {}", op.value().ty(), op.ty());
    verify_strides(&op.strides(), part.len())?;
    for (offset, whole) in offsets.into_iter().zip(whole).rev() {
        let part = part.pop();
        verify_window(offset, part.map_or(1, |part| part.size), whole)?;
        let fits = |part: Extent| part == whole || !(part.is_scalable || whole.is_scalable);
        ensure!(
            part.is_none_or(fits),
            "must fill all of a scalable dimension, with a scalable one"
        );
    }
    verify_lanes(op.value(), op.ty())
}

fn verify_run(part: Type, start: i64, whole: Type) -> Verified {
    ensure!(part.element() == whole.element(), "needs {part} to have the elements of {whole}");
    ensure!(
        start.checked_rem(sizes(part)[0]) == Some(0),
        "needs a position that the size of {part} divides"
    );
    Ok(())
}
