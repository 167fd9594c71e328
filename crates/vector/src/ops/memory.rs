//! Loads and stores.

use foldir_ir::{
    Access, Attribute, Bool, Effects, INDEX, Implied, Op, Operands, Optional, RANKED_TENSOR, Type,
    TypeKind, Value, Verified, Version, ensure, op, ops, same,
};

use crate::common::effects::{Maskable, reads_base, unless_masked, writes_base};
use crate::common::shape::{Extent, extents, sizes};
use crate::constraints::{ANY_VECTOR, ARRAY, LANES, MASK, MEMREF, OFFSETS};
use crate::{Alignment, VECTOR};

op! {
    /// Reads a vector of neighbouring elements.
    Load = "vector.load" in VECTOR {
        operands: (base: MEMREF, indices: [INDEX]),
        attributes: (alignment: Optional<Alignment>, nontemporal: Implied<Bool>),
        results: (result: ANY_VECTOR),
        format: "$base `[` $indices `]` `` custom<Attributes>(``) `:` type($base) `,` type($result)",
        interfaces: [Effects: reads_base],
        verify: |op: Load| verify_block(op.base(), op.indices(), op.ty()),
    }
}

op! {
    /// Writes a vector to neighbouring elements.
    Store = "vector.store" in VECTOR {
        operands: (value: ANY_VECTOR, base: MEMREF, indices: [INDEX]),
        attributes: (alignment: Optional<Alignment>, nontemporal: Implied<Bool>),
        format: "$value `,` $base `[` $indices `]` `` custom<Attributes>(``) `:` type($base) `,` type($value)",
        interfaces: [Effects: effects_of_store],
        verify: |op: Store| verify_block(op.base(), op.indices(), op.value().ty()),
    }
}

ops! {
    /// Reads the elements for which a mask is true, and takes the others from a vector.
    PartialLoad in VECTOR {
        operands: (base: MEMREF, indices: [INDEX], mask: MASK, otherwise: LANES),
        attributes: (alignment: Optional<Alignment>),
        results: (result: LANES = same(otherwise)),
        format: "$base `[` $indices `]` `,` $mask `,` $otherwise `` custom<Attributes>(``)
                 `:` type($base) `,` type($mask) `,` type($otherwise) `into` type($result)",
        interfaces: [Effects: reads_base],
        verify: |op: PartialLoad| verify_elements(op.base(), op.indices(), op.ty()),
    }
    /// Reads neighbouring elements where a mask is true.
    MaskedLoad = "vector.maskedload" { verify: |op: PartialLoad| verify_shape(op.mask(), op.ty()), }
    /// Reads the next element for each place where a mask is true.
    ExpandLoad = "vector.expandload" { verify: |op: PartialLoad| verify_packing(*op, op.mask(), op.ty()), }
}

ops! {
    /// Writes the elements for which a mask is true.
    PartialStore in VECTOR {
        operands: (base: MEMREF, indices: [INDEX], mask: MASK, value: LANES),
        attributes: (alignment: Optional<Alignment>),
        format: "$base `[` $indices `]` `,` $mask `,` $value `` custom<Attributes>(``)
                 `:` type($base) `,` type($mask) `,` type($value)",
        interfaces: [Effects: writes_base],
        verify: |op: PartialStore| verify_elements(op.base(), op.indices(), op.value().ty()),
    }
    /// Writes to neighbouring elements where a mask is true.
    MaskedStore = "vector.maskedstore" { verify: |op: PartialStore| verify_shape(op.mask(), op.value().ty()), }
    /// Writes the elements where a mask is true, one after the other.
    CompressStore = "vector.compressstore" { verify: |op: PartialStore| verify_packing(*op, op.mask(), op.value().ty()), }
}

op! {
    /// Reads an element at each offset where a mask is true.
    Gather = "vector.gather" in VECTOR {
        operands: (base: ARRAY, indices: [INDEX], offsets: OFFSETS, mask: MASK, otherwise: LANES),
        attributes: (alignment: Optional<Alignment>),
        results: (result: LANES = same(otherwise)),
        format: "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $otherwise `` custom<Attributes>(``)
                 `:` type($base) `,` type($offsets) `,` type($mask) `,` type($otherwise) `into` type($result)",
        interfaces: [Maskable: masked_like_offsets, Effects: unless_masked],
        verify: |op: Gather| {
            verify_shape(op.offsets(), op.ty()).and(verify_shape(op.mask(), op.ty()))?;
            verify_elements(op.base(), op.indices(), op.ty())
        },
    }
}

op! {
    /// Writes an element at each offset where a mask is true. On a tensor, it gives the new one.
    Scatter = "vector.scatter" in VECTOR {
        operands: (base: ARRAY, indices: [INDEX], offsets: OFFSETS, mask: MASK, value: LANES),
        attributes: (alignment: Optional<Alignment>),
        results: (result: Optional<RANKED_TENSOR>),
        format: "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $value `` custom<Attributes>(``)
                 `:` type($base) `,` type($offsets) `,` type($mask) `,` type($value) (`->` type($result)^)?",
        interfaces: [Effects: writes_base],
        verify: |op: Scatter| {
            let ty = op.value().ty();
            verify_shape(op.offsets(), ty).and(verify_shape(op.mask(), ty))?;
            verify_elements(op.base(), op.indices(), ty)
        },
    }
}

fn effects_of_store(op: Store<'_>) -> Effects<'_> {
    Effects::on(op.base(), Access::Write)
}

fn masked_like_offsets(op: Gather<'_>) -> Maskable<'_> {
    Maskable { extents: extents(op.offsets().ty()), effects: reads_base(*op) }
}

pub(super) fn verify_indices(base: Value, indices: Operands) -> Verified {
    let (ty, given) = (base.ty(), indices.len());
    ensure!(ty.rank() == Some(given), "needs an index for each dimension of {ty}, not {given}");
    Ok(())
}

fn verify_elements(base: Value, indices: Operands, vector: Type) -> Verified {
    let element = base.ty().element();
    ensure!(vector.element() == element, "needs a vector of {element}, not {vector}");
    verify_indices(base, indices)
}

fn verify_shape(value: Value, vector: Type) -> Verified {
    ensure!(
        sizes(value.ty()) == sizes(vector),
        "needs {} to have the shape of {vector}",
        value.ty()
    );
    Ok(())
}

fn verify_packing(op: Op, mask: Value, vector: Type) -> Verified {
    let ty = mask.ty();
    ensure!(!ty.is_scalable() || op.version() > Version::Llvm22, "needs a mask of fixed size");
    ensure!(sizes(ty)[0] == sizes(vector)[0], "needs {ty} to be as long as {vector}");
    Ok(())
}

fn verify_block(base: Value, indices: Operands, vector: Type) -> Verified {
    let ty = base.ty();
    if let TypeKind::MemRef { layout: Some(Attribute::Strided(layout)), .. } = ty.kind() {
        let is_single = extents(vector).iter().all(|&extent| extent == Extent::fixed(1));
        ensure!(
            is_single || layout.strides.last().is_none_or(|&last| last == 1),
            "needs a last stride of 1 in {ty}"
        );
    }
    if ty.element().is_vector() {
        ensure!(ty.element() == vector, "needs a vector of type {}, not {vector}", ty.element());
        return verify_indices(base, indices);
    }
    ensure!(vector.rank() <= ty.rank(), "cannot fit {vector} in the dimensions of {ty}");
    verify_elements(base, indices, vector)
}
