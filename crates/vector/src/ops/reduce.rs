//! Combining elements along dimensions.

use foldir_arith::FastMath;
use foldir_ir::{
    ANY, Bool, Defaulted, Effects, I64, I64Array, Implied, Op, Since24, Verified, ensure, op, same,
};

use crate::common::effects::{Maskable, unless_masked};
use crate::common::shape::{extents, sizes, vector_or_scalar, verify_lanes, verify_result};
use crate::constraints::{ANY_VECTOR, LANES};
use crate::{CombiningKind, VECTOR};

op! {
    /// Combines all elements of a row, and perhaps one more.
    Reduction = "vector.reduction" in VECTOR {
        operands: (source: ANY_VECTOR, initial: Optional<ANY> = same(result)),
        attributes: (kind: CombiningKind, fastmath: Defaulted<FastMath>),
        results: (result: ANY),
        format: "$kind `,` $source (`,` $initial^)? (`fastmath` `` $fastmath^)? attr-dict
                 `:` type($source) `into` type($result)",
        interfaces: [Maskable: masked_like_source, Effects: unless_masked],
        verify: |op: Reduction| {
            ensure!(op.source().ty().rank() <= Some(1), "needs a vector of rank 0 or 1");
            verify_lanes(op.source(), op.ty())?;
            op.kind().verify(op.ty())
        },
    }
}

op! {
    /// Combines the elements along some dimensions, each with an initial one.
    MultiReduction = "vector.multi_reduction" in VECTOR {
        operands: (source: LANES, initial: ANY = same(result)),
        attributes: (kind: CombiningKind, dims as "reduction_dims": I64Array, fastmath: Since24<Implied<FastMath>>),
        results: (result: ANY),
        format: "$kind `,` $source `,` $initial (`fastmath` `` $fastmath^)? attr-dict $dims
                 `:` type($source) `to` type($result)",
        interfaces: [Maskable: masked_like_source, Effects: unless_masked],
        verify: verify_multi_reduction,
    }
}

op! {
    /// The running combinations along one dimension, and the last of them.
    Scan = "vector.scan" in VECTOR {
        operands: (source: LANES, initial: ANY_VECTOR),
        attributes: (kind: CombiningKind, dim as "reduction_dim": I64, is_inclusive as "inclusive": Bool),
        results: (dest: LANES = same(source), accumulated_value: ANY_VECTOR = same(initial)),
        traits: PURE,
        format: "$kind `,` $source `,` $initial `` custom<Attributes>(`,`) `:` type($source) `,` type($initial)",
        verify: verify_scan,
    }
}

fn masked_like_source(op: Op<'_>) -> Maskable<'_> {
    Maskable::pure(extents(op.operand(0).ty()))
}

fn verify_multi_reduction(op: MultiReduction) -> Verified {
    let from = op.source().ty();
    let mut kept = Vec::from_iter(extents(from).into_iter().map(Some));
    for &dim in op.dims() {
        // MLIR passes over a dimension that is not there.
        usize::try_from(dim).ok().and_then(|dim| kept.get_mut(dim)?.take());
    }
    verify_result(
        *op,
        vector_or_scalar(&Vec::from_iter(kept.into_iter().flatten()), from.element()),
    )
}

fn verify_scan(op: Scan) -> Verified {
    let (from, initial) = (op.source().ty(), op.initial().ty());
    let mut kept = sizes(from).to_vec();
    let dim = usize::try_from(op.dim()).ok().filter(|&dim| dim < kept.len());
    kept.remove(dim.ok_or_else(|| format!("needs a dimension of {from}, not {}", op.dim()))?);
    ensure!(kept == sizes(initial), "needs initial values of the shape {kept:?}, not {initial}");
    op.kind().verify(from)
}
